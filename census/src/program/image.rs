//! The program's file as it is loaded: its addresses, its constants and its symbols.

use std::cell::OnceCell;
use std::ffi::CStr;
use std::ops::Range;
use std::path::Path;
use std::time::SystemTime;

use anyhow::Result;
use object::{Object, ObjectSection, ObjectSegment, ObjectSymbol, RelocationTarget, SymbolKind};

use crate::hash::Map;
use crate::types::WORD;

/// What is known of a program's file from when it ran.
pub(super) struct AsItRan<'a> {
    pub(super) path: &'a Path,
    /// Its first page.
    pub(super) header: &'a [u8],
    /// When it was still at that path, if it was.
    pub(super) seen: Option<SystemTime>,
}

pub(super) struct Image<'data> {
    bytes: &'data [u8],
    program: object::File<'data>,
    /// The file that has the debug info and the symbols, if the program has not.
    linked: Option<object::File<'data>>,
    /// All that the program takes up.
    pub(super) addresses: Range<u64>,
    /// The pointers that the loader fills in, by their addresses. The file may have zeros there.
    relocated: OnceCell<Map<u64, u64>>,
    function_names: OnceCell<Map<u64, Vec<&'data str>>>,
    /// Those of C++, by address, each with its symbol.
    vtables: OnceCell<Vec<(Range<u64>, &'data str)>>,
}

impl<'data> Image<'data> {
    pub(super) fn new(
        bytes: &'data [u8],
        program: object::File<'data>,
        linked: Option<object::File<'data>>,
    ) -> Self {
        let start = program.segments().map(|segment| segment.address()).min();
        let end = program.segments().map(|segment| segment.address() + segment.size()).max();
        Self {
            bytes,
            program,
            linked,
            addresses: start.unwrap_or(0)..end.unwrap_or(0),
            relocated: OnceCell::new(),
            function_names: OnceCell::new(),
            vtables: OnceCell::new(),
        }
    }

    /// Whether this is the file that ran. Its build id tells. Without one, the file
    /// must not have been touched since.
    pub(super) fn is_build_of(&self, AsItRan { path, header, seen }: AsItRan) -> Result<bool> {
        let own_header = &self.bytes[..header.len().min(self.bytes.len())];
        let id = self.program.build_id()?.filter(|id| !id.is_empty() && contains(own_header, id));
        Ok(match id {
            Some(id) => contains(header, id),
            None => Some(last_change(path)?) <= seen,
        })
    }

    pub(super) fn has_symbols(&self) -> bool {
        self.program.symbols().next().is_some()
    }

    pub(super) fn has_shared_std(&self) -> bool {
        let names = self.program.section_by_name(".dynstr").and_then(|it| it.data().ok());
        names.is_some_and(|names| contains(names, b"\0libstd-"))
    }

    /// The address that the debug info uses for this byte of the file.
    pub(super) fn address_of(&self, in_file: u64) -> Option<u64> {
        self.program.segments().find_map(|segment| {
            let (start, length) = segment.file_range();
            let offset = in_file.checked_sub(start).filter(|&offset| offset < length)?;
            Some(segment.address() + offset)
        })
    }

    /// The word of this index in a constant. An address in it is one of the file.
    pub(super) fn word(&self, constant: u64, index: u64) -> Option<u64> {
        let address = constant.checked_add(index * WORD)?;
        let relocated = self.relocated.get_or_init(|| {
            let all = self.program.dynamic_relocations().into_iter().flatten();
            let relative = all.filter(|(_, it)| it.target() == RelocationTarget::Absolute);
            relative.map(|(address, it)| (address, it.addend().cast_unsigned())).collect()
        });
        relocated.get(&address).copied().or_else(|| {
            let mut segments = self.program.segments();
            let bytes = segments.find_map(|segment| segment.data_range(address, WORD).ok()?)?;
            Some(u64::from_ne_bytes(bytes.try_into().ok()?))
        })
    }

    /// The symbol of the C++ vtable that an object points into. A stripped file may still have the
    /// name of the class for `typeid`, from which that follows.
    pub(super) fn vtable_symbol(&self, address: u64) -> Option<String> {
        const PREFIX: &str = "_ZTV";
        let vtables = self.vtables.get_or_init(|| {
            let own = self.linked.as_ref().unwrap_or(&self.program).symbols();
            let all = own.chain(self.program.dynamic_symbols()).filter(|it| it.is_definition());
            let named = all
                .filter_map(|it| Some((it.address()..it.address() + it.size(), it.name().ok()?)));
            let mut vtables: Vec<_> = named.filter(|(_, name)| name.starts_with(PREFIX)).collect();
            vtables.sort_by_key(|(addresses, _)| addresses.start);
            vtables
        });
        // The pointer is past the vtable's first words, and so may be at its very end.
        let before = vtables[..vtables.partition_point(|(it, _)| it.start < address)].last();
        if let Some((_, symbol)) = before.filter(|(addresses, _)| address <= addresses.end) {
            return Some((*symbol).to_owned());
        }
        let header = address.checked_sub(2 * WORD).filter(|&it| self.word(it, 0) == Some(0))?;
        let name = self.word(self.word(header, 1).filter(|&it| it != 0)?, 1)?;
        let mut segments = self.program.segments();
        let text = segments
            .find_map(|it| it.data().ok()?.get(name.checked_sub(it.address())? as usize..))?;
        let name = CStr::from_bytes_until_nul(text).ok()?.to_str().ok()?.trim_start_matches('*');
        let is_of_class =
            name.starts_with(|letter: char| letter.is_ascii_digit() || "NSZ".contains(letter));
        is_of_class.then(|| format!("{PREFIX}{name}"))
    }

    /// The mangled names of the functions at this address. Those that were folded have several.
    pub(super) fn function_names(&self, address: u64) -> &[&'data str] {
        let names = self.function_names.get_or_init(|| {
            let mut names = Map::<_, Vec<_>>::default();
            let symbols = self.linked.as_ref().unwrap_or(&self.program).symbols();
            for symbol in symbols.filter(|it| it.kind() == SymbolKind::Text && it.is_definition()) {
                names.entry(symbol.address()).or_default().extend(symbol.name());
            }
            names
        });
        names.get(&address).map_or(&[], Vec::as_slice)
    }
}

fn contains(bytes: &[u8], part: &[u8]) -> bool {
    bytes.windows(part.len()).any(|window| window == part)
}

/// Unlike the time of the last write, this also moves when another file is renamed to the path.
#[cfg(unix)]
fn last_change(file: &Path) -> Result<SystemTime> {
    use std::os::unix::fs::MetadataExt;
    let metadata = file.metadata()?;
    let since_epoch =
        std::time::Duration::new(metadata.ctime().try_into()?, metadata.ctime_nsec().try_into()?);
    Ok(SystemTime::UNIX_EPOCH + since_epoch)
}

#[cfg(not(unix))]
fn last_change(file: &Path) -> Result<SystemTime> {
    Ok(file.metadata()?.modified()?)
}
