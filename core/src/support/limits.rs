//! Every limit on input. Each lies well above real use.

/// Bytes in one input, after decompression. Every offset into an input fits in 32 bits.
pub const INPUT_BYTES: u64 = u32::MAX as u64;

/// How many times larger compressed data may become. Real modules stay under 30, but for the text
/// of a large array that is mostly zeros.
pub const EXPANSION: u64 = 200;

/// Bytes that may be decompressed before [`EXPANSION`] applies.
pub const EXPANSION_GRACE_BYTES: u64 = 400 << 20;

/// Bytes in a zstd window, which is the most that `zstd --long` makes.
pub(crate) const ZSTD_WINDOW_BYTES: u64 = 1 << 31;

/// Bytes that any input may gain when what it abbreviates, such as a `splat`, is written out.
pub(crate) const WRITTEN_OUT_BYTES: u64 = 128 << 20;

/// And more of them for each byte of the input.
pub(crate) const WRITTEN_OUT_RATIO: u64 = 16;

/// Containers within one another: an object in an archive in a gzip file makes three.
pub const CONTAINER_DEPTH: u32 = 8;

/// Types, constants or inline metadata within one another, wherever code recurses to follow them.
pub const NESTING: u32 = 256;

/// Bits in an integer type, which is LLVM's own limit.
pub const INTEGER_BITS: u32 = 1 << 23;

/// Characters in a floating-point literal, which takes quadratic time to round. Any `fp128` can be
/// written exactly in half as many.
pub(crate) const FLOAT_LITERAL_BYTES: usize = 1 << 15;

/// Fields in one bitcode abbreviation. A field may take no bits, so only this bounds a record's
/// cost.
pub const ABBREVIATION_FIELDS: u64 = 128;

/// Parameters of one function or call that may have attributes in bitcode.
pub const ATTRIBUTED_PARAMETERS: u32 = 1 << 16;

/// The oldest major version of LLVM whose bitcode is read.
pub const OLDEST_LLVM: u32 = 15;

/// The newest major version of LLVM whose bitcode is read.
pub const NEWEST_LLVM: u32 = 23;

/// Entries, or bytes of an arena, in any one store. Ids have 32 bits; the half that is left over
/// takes what is added between two checks.
pub const IDS: usize = 1 << 31;

/// Elements in a `splat` of a fixed vector, which is held written out.
pub const SPLAT_ELEMENTS: u32 = 1 << 20;
