//! Finds a type's declaration in the source.
//!
//! rustc's debug info gives a type its module, but no file or line. So this goes from the root of
//! its crate to the file that the module has by convention, and looks there.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::files::DebugInfo;
use crate::hash::Map;

pub(crate) struct Declaration {
    /// `FILE:LINE`.
    pub(crate) location: String,
    pub(crate) repr: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Sources {
    /// The root files of the crates, by their names. In an incremental build a name may be empty.
    roots: Map<String, BTreeSet<PathBuf>>,
    /// Empty for a file that cannot be read.
    texts: RefCell<Map<PathBuf, String>>,
}

impl Sources {
    /// A unit that cannot be read only leaves its types without a location.
    pub(super) fn new(info: &DebugInfo) -> Self {
        let mut sources = Self::default();
        let mut files = BTreeSet::new();
        for unit in 0..info.unit_count() {
            files.extend(info.source_files(unit).unwrap_or_default());
            let name = info.unit_name(unit).unwrap_or_default();
            if let Some((root, own_name)) = name.to_string_lossy().split_once("/@/") {
                let name = own_name.split_once('.').map_or("", |(name, _)| name);
                sources.roots.entry(name.to_owned()).or_default().insert(root.into());
            }
        }
        // A library whose code is all generic or inlined has no unit.
        for (name, root) in files.iter().filter_map(|file| library_of(file)) {
            sources.roots.entry(name).or_default().insert(root);
        }
        sources
    }

    /// `path` has no generic arguments. There is no answer if several crates could have the type.
    pub(crate) fn declaration(&self, path: &str) -> Option<Declaration> {
        let segments: Vec<&str> = path.split("::").collect();
        let [krate, modules @ .., name] = &segments[..] else { return None };
        let in_roots_of = |krate: &str| -> Vec<Declaration> {
            let roots = self.roots.get(krate).into_iter().flatten();
            roots.filter_map(|root| self.in_crate(root, modules, name)).collect()
        };
        let mut found = in_roots_of(krate);
        if found.is_empty() {
            found = in_roots_of("");
        }
        found.dedup_by(|a, b| a.location == b.location);
        found.pop().filter(|_| found.is_empty())
    }

    /// The modules that have no file of their own are inline in that of the one before.
    fn in_crate(&self, root: &Path, modules: &[&str], name: &str) -> Option<Declaration> {
        let mut file = root.to_owned();
        let mut folder = root.parent()?.to_owned();
        let mut inline = modules;
        for (index, module) in modules.iter().enumerate() {
            folder.push(module);
            let own = [folder.with_extension("rs"), folder.join("mod.rs")];
            if let Some(own) = own.into_iter().find(|own| own.is_file()) {
                file = own;
                inline = &modules[index + 1..];
            }
        }

        let mut texts = self.texts.borrow_mut();
        let read = |file: &PathBuf| {
            String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default()).into_owned()
        };
        let lines: Vec<&str> = texts.entry(file.clone()).or_insert_with_key(read).lines().collect();
        let index = line_of(&lines, inline, name)?;
        let here = std::env::current_dir().unwrap_or_default();
        let location =
            format!("{}:{}", file.strip_prefix(here).unwrap_or(&file).display(), index + 1);
        Some(Declaration { location, repr: repr_of(&lines[..=index]) })
    }
}

/// The name and the root of the library that cargo would build from the package of this file.
fn library_of(file: &Path) -> Option<(String, PathBuf)> {
    let sources = file.ancestors().find(|folder| folder.ends_with("src"))?;
    let package = sources.parent()?.file_name()?.to_str()?;
    let is_name = |word: &&str| !word.contains('.');
    let words: Vec<&str> = package.split('-').take_while(is_name).collect();
    Some((words.join("_"), sources.join("lib.rs")))
}

/// The index of the line that declares a type, within these inline modules or functions.
fn line_of(lines: &[&str], scopes: &[&str], name: &str) -> Option<usize> {
    let next = |start: usize, keywords: &[&str], name: &str| {
        (start..lines.len()).find(|&index| declares(lines[index], keywords, name))
    };
    let mut start = 0;
    for scope in scopes.iter().filter(|scope| !scope.starts_with('{')) {
        start = next(start, &["mod", "fn"], scope)?;
    }
    let candidates = (start..lines.len())
        .filter(|&index| declares(lines[index], &["struct", "enum", "union"], name));
    // A type of the same name in a module further in is indented more.
    candidates.min_by_key(|&index| {
        let indent = |line: &str| line.len() - line.trim_start().len();
        let is_outside = !scopes.is_empty() && indent(lines[index]) <= indent(lines[start]);
        (is_outside, indent(lines[index]))
    })
}

fn declares(line: &str, keywords: &[&str], name: &str) -> bool {
    if !line.contains(name) {
        return false;
    }
    let code = line.split("//").next().unwrap_or_default();
    let words = code.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    words.windows(2).any(|pair| keywords.contains(&pair[0]) && pair[1] == name)
}

/// What the `repr` attributes of the declaration in the last line list.
fn repr_of(lines: &[&str]) -> Vec<String> {
    let mut upwards = lines.iter().rev().map(|line| line.split("//").next().unwrap_or_default());
    let declaration = upwards.next();
    let attributes = upwards.take_while(|code| !code.trim_end().ends_with(['{', '}', ';']));
    let lists = attributes.chain(declaration).flat_map(|code| code.split("#[repr(").skip(1));
    let hints =
        lists.filter_map(|rest| rest.split_once(")]")).flat_map(|(list, _)| list.split(','));
    hints.map(|hint| hint.trim().to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = "\
/// Not a struct Span.
mod inner {
    #[repr(u8)]
    pub enum Span { Empty }
}
#[repr(C, align(16))]
/// Ends in a brace }
#[derive(Clone)]
pub(crate) struct Span<'a>(&'a str);
struct Spans;";

    #[test]
    fn a_declaration_is_found_in_its_module_with_its_repr() {
        let lines: Vec<_> = SOURCE.lines().collect();
        assert_eq!(line_of(&lines, &[], "Span"), Some(8));
        assert_eq!(line_of(&lines, &["inner"], "Span"), Some(3));
        assert_eq!(line_of(&lines, &["other"], "Span"), None);
        assert_eq!(repr_of(&lines[..=8]), ["C", "align(16)"]);
        assert_eq!(repr_of(&lines[..=3]), ["u8"]);
        assert!(repr_of(&lines).is_empty());
    }

    #[test]
    fn a_package_folder_names_its_library() {
        let found = library_of(Path::new("/a/toml-edit-0.23.1/src/parser/mod.rs"));
        assert_eq!(found, Some(("toml_edit".into(), "/a/toml-edit-0.23.1/src/lib.rs".into())));
    }
}
