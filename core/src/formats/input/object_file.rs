//! The bitcode that compilers embed in ELF, Mach-O, COFF and WebAssembly files.

use object::{Object, ObjectSection};

use super::damaged;
use super::file_type::FileType;
use crate::support::Error;

/// Written by `-fembed-bitcode` and rustc, by `-ffat-lto-objects`, and for Mach-O.
const SECTIONS: [&[u8]; 3] = [b".llvmbc", b".llvm.lto", b"__bitcode"];

pub(super) const HOW_TO_EMBED: &str = "compile with clang's -flto, -fembed-bitcode or -emit-llvm, \
    or with rustc's -C embed-bitcode=yes or --emit=llvm-bc";

/// The section that holds bitcode. `-fembed-bitcode=marker` leaves one that holds none.
pub(super) fn embedded_bitcode(bytes: &[u8]) -> Result<Option<&[u8]>, Error> {
    let section = if bytes.starts_with(b"\0asm") {
        wasm_section(bytes).ok_or_else(|| damaged("a WebAssembly section runs past the end"))?
    } else {
        native_section(bytes).map_err(|why| damaged(format!("bad object file: {why}")))?
    };
    Ok((FileType::of(section) == FileType::Bitcode).then_some(section))
}

/// Why an object is of no use, when [`embedded_bitcode`] finds nothing.
pub(super) fn without_bitcode(bytes: &[u8]) -> Error {
    let cause = match memchr::memmem::find(bytes, b".gnu.lto_") {
        Some(_) => "this object holds GCC's own IR, and no LLVM bitcode",
        None => "this object holds machine code, and no LLVM bitcode",
    };
    Error::new(cause).with_help(HOW_TO_EMBED)
}

fn native_section(bytes: &[u8]) -> object::Result<&[u8]> {
    object::File::parse(bytes)?
        .sections()
        .find(|section| section.name_bytes().is_ok_and(|name| SECTIONS.contains(&name)))
        .map_or(Ok(&[]), |section| section.data())
}

/// `object` would need a whole WebAssembly parser for this list of sized sections.
fn wasm_section(bytes: &[u8]) -> Option<&[u8]> {
    const CUSTOM: u8 = 0;
    let mut rest = bytes.get(8..)?;
    while let Some(&id) = rest.split_off_first() {
        let mut section = sized(&mut rest)?;
        if id == CUSTOM && SECTIONS.contains(&sized(&mut section)?) {
            return Some(section);
        }
    }
    Some(&[])
}

/// Takes a LEB128 length, and then that many bytes.
fn sized<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let digits = rest.split_off(..=rest.iter().take(5).position(|byte| byte & 0x80 == 0)?)?;
    let length = digits.iter().rfold(0, |length, digit| length << 7 | usize::from(digit & 0x7f));
    rest.split_off(..length)
}
