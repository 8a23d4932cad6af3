//! Finds a type's declaration in the source.
//!
//! rustc's debug info gives a type its module, but no file or line. So this goes from the root of
//! its crate to the file that the module has by convention, and looks there.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::declarations::{Declarations, Repr};
use super::files::DebugInfo;
use crate::hash::Map;

pub(crate) struct Declaration {
    /// `FILE:LINE`.
    pub(crate) location: String,
    pub(crate) repr: Repr,
}

#[derive(Default)]
pub(crate) struct Sources {
    /// The root files of the crates, by their names. In an incremental build a name may be empty.
    roots: Map<String, BTreeSet<PathBuf>>,
    /// Empty for a file that cannot be read.
    files: RefCell<Map<PathBuf, Rc<Declarations>>>,
    /// What each macro says of the types that it declares, by the folder of its use and its name.
    macros: RefCell<Map<(PathBuf, String), Option<Repr>>>,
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

        let declarations = self.read(&file);
        let mut found = declarations.find(inline, name)?;
        for name in &found.macros {
            let own = declarations.repr_in_macro(name);
            found.repr.add_macro(own.or_else(|| self.repr_in_macro(name, &file, root)));
        }
        let location = format!("{}:{}", from_here(&file).display(), found.line);
        Some(Declaration { location, repr: found.repr })
    }

    fn read(&self, file: &Path) -> Rc<Declarations> {
        let parse = || Rc::new(Declarations::new(&text_of(file)));
        self.files.borrow_mut().entry(file.to_owned()).or_insert_with(parse).clone()
    }

    /// Looks for a macro's definition in the folders from a file up to its crate's root.
    fn repr_in_macro(&self, name: &str, user: &Path, root: &Path) -> Option<Repr> {
        let search = || {
            let in_crate = |folder: &&Path| root.parent().is_some_and(|it| folder.starts_with(it));
            let folders = user.ancestors().skip(1).take_while(in_crate);
            let folders = folders.flat_map(|folder| [folder.to_owned(), folder.join("macros")]);
            let entries = folders.filter_map(|folder| folder.read_dir().ok()).flatten();
            let mut files: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
            files.sort();
            files.retain(|file| file.extension().is_some_and(|extension| extension == "rs"));
            files.retain(|file| text_of(file).contains(&format!("macro_rules! {name}")));
            files.iter().find_map(|file| self.read(file).repr_in_macro(name))
        };
        let key = (user.parent()?.to_owned(), name.to_owned());
        self.macros.borrow_mut().entry(key).or_insert_with(search).clone()
    }
}

fn text_of(file: &Path) -> String {
    String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default()).into_owned()
}

/// A location as the user would type it.
pub(crate) fn from_here(path: &Path) -> &Path {
    path.strip_prefix(std::env::current_dir().unwrap_or_default()).unwrap_or(path)
}

/// The name and the root of the library that cargo would build from the package of this file.
fn library_of(file: &Path) -> Option<(String, PathBuf)> {
    let sources = file.ancestors().find(|folder| folder.ends_with("src"))?;
    let package = sources.parent()?.file_name()?.to_str()?;
    let is_name = |word: &&str| !word.contains('.');
    let words: Vec<&str> = package.split('-').take_while(is_name).collect();
    Some((words.join("_"), sources.join("lib.rs")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_package_folder_names_its_library() {
        let found = library_of(Path::new("/a/toml-edit-0.23.1/src/parser/mod.rs"));
        assert_eq!(found, Some(("toml_edit".into(), "/a/toml-edit-0.23.1/src/lib.rs".into())));
    }
}
