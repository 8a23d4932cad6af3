//! Finds a type's declaration in the source.
//!
//! rustc's debug info gives a type its module, but no file or line. So this goes from the root of
//! its crate to the file that the module has by convention, and looks there.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::files::DebugInfo;
use crate::hash::Map;

/// Generated code may declare one name in thousands of modules. The search looks at the first few.
const MOST_NAMESAKES: usize = 100;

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
    files: RefCell<Map<PathBuf, SourceFile>>,
}

#[derive(Default)]
struct SourceFile {
    lines: Vec<String>,
    /// The indices of the lines that declare a type of each name, rising.
    types: Map<String, Vec<usize>>,
    /// Likewise for modules and functions.
    scopes: Map<String, Vec<usize>>,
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

        let mut files = self.files.borrow_mut();
        let source = files.entry(file.clone()).or_insert_with(|| {
            SourceFile::new(&String::from_utf8_lossy(&std::fs::read(&file).unwrap_or_default()))
        });
        let index = source.line_of(inline, name)?;
        let here = std::env::current_dir().unwrap_or_default();
        let location =
            format!("{}:{}", file.strip_prefix(here).unwrap_or(&file).display(), index + 1);
        Some(Declaration { location, repr: repr_of(&source.lines[..=index]) })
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

impl SourceFile {
    fn new(text: &str) -> Self {
        let mut file = Self { lines: text.lines().map(str::to_owned).collect(), ..Self::default() };
        for (index, line) in text.lines().enumerate() {
            let code = line.split("//").next().unwrap_or_default();
            let words = code.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
            let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
            for pair in words.windows(2) {
                let declared = match pair[0] {
                    "struct" | "enum" | "union" => &mut file.types,
                    "mod" | "fn" => &mut file.scopes,
                    _ => continue,
                };
                declared.entry(pair[1].to_owned()).or_default().push(index);
            }
        }
        file
    }

    /// The index of the line that declares a type, within these inline modules or functions.
    fn line_of(&self, scopes: &[&str], name: &str) -> Option<usize> {
        fn from(start: usize, lines: &[usize]) -> &[usize] {
            &lines[lines.partition_point(|&index| index < start)..]
        }
        let mut start = 0;
        for &scope in scopes.iter().filter(|scope| !scope.starts_with('{')) {
            start = *from(start, self.scopes.get(scope)?).first()?;
        }
        let candidates = from(start, self.types.get(name)?).iter().take(MOST_NAMESAKES);
        // A type of the same name in a module further in is indented more.
        candidates.copied().min_by_key(|&index| {
            let indent = |line: &str| line.len() - line.trim_start().len();
            let own_indent = indent(&self.lines[index]);
            let is_outside = !scopes.is_empty() && own_indent <= indent(&self.lines[start]);
            (is_outside, own_indent)
        })
    }
}

/// What the `repr` attributes of the declaration in the last line list.
fn repr_of(lines: &[String]) -> Vec<String> {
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
        let file = SourceFile::new(SOURCE);
        let lines = &file.lines;
        assert_eq!(file.line_of(&[], "Span"), Some(8));
        assert_eq!(file.line_of(&["inner"], "Span"), Some(3));
        assert_eq!(file.line_of(&["other"], "Span"), None);
        assert_eq!(repr_of(&lines[..=8]), ["C", "align(16)"]);
        assert_eq!(repr_of(&lines[..=3]), ["u8"]);
        assert!(repr_of(lines).is_empty());
    }

    #[test]
    fn a_package_folder_names_its_library() {
        let found = library_of(Path::new("/a/toml-edit-0.23.1/src/parser/mod.rs"));
        assert_eq!(found, Some(("toml_edit".into(), "/a/toml-edit-0.23.1/src/lib.rs".into())));
    }
}
