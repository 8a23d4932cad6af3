//! What a file is, going by its first bytes.

use object::FileKind;

pub(super) const BITCODE: &[u8] = b"BC\xc0\xde";
pub(super) const WRAPPER: &[u8] = b"\xde\xc0\x17\x0b";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FileType {
    /// Bare, or in Apple's wrapper.
    Bitcode,
    Compressed(Compression),
    Archive,
    Object,
    /// A format that may well hold modules, but is not unpacked here.
    Foreign {
        what: &'static str,
        help: &'static str,
    },
    /// Text has no signature.
    None,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Compression {
    Gzip,
    Zstd,
}

impl FileType {
    pub(super) fn of(bytes: &[u8]) -> Self {
        let starts = |magic: &[u8]| bytes.starts_with(magic);
        let packed = |what| Self::Foreign { what, help: "unpack it first" };
        match bytes {
            _ if starts(BITCODE) || starts(WRAPPER) => Self::Bitcode,
            [0x1f, 0x8b, ..] => Self::Compressed(Compression::Gzip),
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                Self::Compressed(Compression::Zstd)
            }
            _ if starts(b"!<arch>\n") || starts(b"!<thin>\n") => Self::Archive,
            _ if starts(b"\x7fELF") || starts(b"\0asm") => Self::Object,
            [0xca, 0xfe, 0xba, 0xbe | 0xbf, ..] => Self::Foreign {
                what: "a universal binary, which holds several architectures",
                help: "take one out with `lipo -thin ARCH`",
            },
            _ if starts(b"\xfd7zXZ\0") => packed("an xz file"),
            _ if starts(b"BZh") => packed("a bzip2 file"),
            _ if starts(b"PK\x03\x04") => packed("a zip file"),
            _ if matches!(bytes.get(257..263), Some(b"ustar\0" | b"ustar ")) && bytes[99] == 0 => {
                packed("a tar file")
            }
            _ if FileKind::parse(bytes).is_ok() => Self::Object,
            _ => Self::None,
        }
    }
}
