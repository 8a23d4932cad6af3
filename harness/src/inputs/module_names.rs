//! What results and baselines call the modules that the user names.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{self, Path, PathBuf};

use irweigh_core::Folder;

use crate::process::console;

/// Stands for the module that is built into the binary.
pub(crate) const SAMPLE: &str = ":sample";
/// Stands for the installed Rust toolchain's standard library.
pub(crate) const STD: &str = ":std";
pub(crate) const STDIN: &str = "-";

/// A module that has been asked for, and the name that results give it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Named {
    pub(crate) name: String,
    /// Never empty. Several are loaded into one context.
    pub(crate) files: Vec<PathBuf>,
    /// Whether it is built from a Cargo project, and so changes with that project's code.
    pub(crate) is_from_cargo: bool,
}

impl Named {
    pub(crate) fn new(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        let name = match path.to_str() {
            Some(SAMPLE) => "sample".into(),
            Some(STD) => "rust-std".into(),
            Some(STDIN) => "stdin".into(),
            _ => path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned(),
        };
        Self { name, files: vec![path], is_from_cargo: false }
    }

    /// Its file, or the first of them.
    pub(crate) fn path(&self) -> &Path {
        &self.files[0]
    }

    /// Each file once, with folders replaced by the modules in them, and the folders that could
    /// not be listed. Files of one name are told apart by their paths: from `root` if there is
    /// one, and otherwise as they were given.
    pub(crate) fn all(paths: &[PathBuf], root: Option<&Path>) -> (Vec<Self>, Vec<anyhow::Error>) {
        let mut files = Vec::new();
        let mut errors = Vec::new();
        for path in paths {
            match path.is_dir().then(|| Folder::scan(path)) {
                None => files.push(path.clone()),
                Some(Ok(folder)) => {
                    let others = folder.passed_over.iter().map(|file| file.display().to_string());
                    note_passed_over(&path.display().to_string(), &others.collect::<Vec<_>>());
                    files.extend(folder.modules);
                }
                Some(Err(error)) => errors.push(error.into()),
            }
        }
        let mut seen = BTreeSet::new();
        files.retain(|file| seen.insert(file.clone()));
        let mut all: Vec<_> = files.into_iter().map(Self::new).collect();
        tell_apart(&mut all, root);
        (all, errors)
    }

    /// Gives a number to each name that an earlier module has.
    pub(crate) fn number_namesakes(all: &mut [Self]) {
        let mut taken = BTreeSet::new();
        for named in all {
            let wanted = named.name.clone();
            let mut number = 1;
            while !taken.insert(named.name.clone()) {
                number += 1;
                named.name = format!("{wanted} ({number})");
            }
        }
    }
}

fn tell_apart(all: &mut [Named], root: Option<&Path>) {
    let mut bearers = BTreeMap::<String, usize>::new();
    for named in all.iter() {
        *bearers.entry(named.name.clone()).or_default() += 1;
    }
    for named in all.iter_mut().filter(|named| bearers[&named.name] > 1) {
        let inside = root.and_then(|root| path_from(root, named.path()));
        named.name = inside.unwrap_or_else(|| spelled_out(named.path()));
    }
    // Two spellings of one path can still meet here.
    Named::number_namesakes(all);
}

/// The way from `root` to a file that is named through it, with `/` on every system.
fn path_from(root: &Path, file: &Path) -> Option<String> {
    let file = path::absolute(file).ok()?;
    let root = Path::new(".").join(root);
    let spellings = [path::absolute(&root), root.canonicalize()];
    let inside = spellings.iter().flatten().find_map(|root| file.strip_prefix(root).ok())?;
    let parts: Vec<_> = inside.iter().map(|part| spelled_out(part.as_ref())).collect();
    Some(parts.join("/"))
}

/// A path as text, with each byte that is not UTF-8 as `\xNN`.
fn spelled_out(path: &Path) -> String {
    let chunks = path.as_os_str().as_encoded_bytes().utf8_chunks();
    chunks.map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}

pub(crate) fn note_passed_over(place: &str, names: &[String]) {
    let more = match names.len() {
        0 => return,
        1..=3 => String::new(),
        all => format!(" and {} more", all - 3),
    };
    let first = names[..names.len().min(3)].join(", ");
    console::note(format!("{place}: passed over, for holding no LLVM IR: {first}{more}"));
}

#[cfg(all(test, unix))]
mod tests {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    use super::*;

    fn names(paths: &[&[u8]], root: Option<&str>) -> Vec<String> {
        let paths: Vec<PathBuf> = paths.iter().map(|path| OsStr::from_bytes(path).into()).collect();
        let (all, _) = Named::all(&paths, root.map(Path::new));
        all.into_iter().map(|named| named.name).collect()
    }

    #[test]
    fn no_two_files_get_one_name() {
        assert_eq!(names(&[b"a\xff.ll", b"a\xfe.ll"], None), [r"a\xff.ll", r"a\xfe.ll"]);
        let alike = names(&[b"a\xff/m.ll", br"a\xff/m.ll"], None);
        assert_eq!(alike, [r"a\xff/m.ll", r"a\xff/m.ll (2)"]);
    }

    #[test]
    fn a_path_from_the_root_does_not_depend_on_how_the_root_is_spelled() {
        for root in ["", ".", "../project", "/work/project"] {
            let paths = ["a/m.ll", "./b/m.ll"].map(|file| Path::new(root).join(file));
            let paths = paths.each_ref().map(|path| path.as_os_str().as_bytes());
            assert_eq!(names(&paths, Some(root)), ["a/m.ll", "b/m.ll"], "{root}");
        }
    }
}
