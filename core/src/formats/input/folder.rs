//! The modules in a folder.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::file_type::FileType;
use super::object_file::HOW_TO_EMBED;
use super::{Input, compression, plain_text, unreadable};
use crate::support::Error;

/// Enough of a file to tell what it is, even when it is compressed.
const HEAD_BYTES: usize = 1 << 20;

/// The files under a folder, at any depth and in the order of their names, but for hidden ones.
#[derive(Clone, Debug, Default)]
pub struct Folder {
    /// Files that hold modules, and those that claim to by ending in `.ll` or `.bc`.
    pub modules: Vec<PathBuf>,
    /// All other files, such as source code and objects without bitcode.
    pub passed_over: Vec<PathBuf>,
}

impl Folder {
    /// Looks into each file. A folder without any module is an error.
    pub fn scan(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let name = path.display().to_string();
        let visible = |entry: &DirEntry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        let mut folder = Self::default();
        for entry in WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(visible) {
            let file = entry.map_err(|why| unreadable(why).in_file(&name))?.into_path();
            if file.is_file() {
                let list =
                    if holds_module(&file) { &mut folder.modules } else { &mut folder.passed_over };
                list.push(file);
            }
        }
        if folder.modules.is_empty() {
            let error = Error::new("no file in this folder holds LLVM IR");
            return Err(error.with_help(HOW_TO_EMBED).in_file(&name));
        }
        Ok(folder)
    }
}

/// A damaged module counts, so that its error is reported when it is opened.
fn holds_module(path: &Path) -> bool {
    let claims = |extension| path.extension().is_some_and(|e| e.eq_ignore_ascii_case(extension));
    if claims("ll") || claims("bc") {
        return true;
    }
    let Some(head) = decompressed_head(path) else { return true };
    match FileType::of(&head) {
        FileType::Bitcode | FileType::Compressed(_) => true,
        FileType::Archive | FileType::Object => {
            Input::open(path).err().is_none_or(|error| error.help() != Some(HOW_TO_EMBED))
        }
        FileType::Foreign { .. } => false,
        FileType::None => plain_text::decode(head).is_ok_and(|text| starts_as_ir(&text)),
    }
}

fn decompressed_head(path: &Path) -> Option<Vec<u8>> {
    let mut head = Vec::new();
    File::open(path).ok()?.take(4 * HEAD_BYTES as u64).read_to_end(&mut head).ok()?;
    match FileType::of(&head) {
        FileType::Compressed(codec) => compression::decompress(codec, &head, HEAD_BYTES).ok(),
        _ => Some(head),
    }
}

/// Notes and scripts may quote IR further down, so only the first line of substance counts.
fn starts_as_ir(text: &[u8]) -> bool {
    text.split(|&byte| byte == b'\n')
        .map(<[u8]>::trim_ascii)
        .find(|line| !line.is_empty() && !line.starts_with(b";"))
        .is_some_and(plain_text::resembles_ir)
}
