//! A `DILocation` in about eight bytes. There is one for nearly every instruction.
//!
//! ```text
//! | widths 4 bits | column 8 | line 7 to 19 | scope 15 to 24 | inlinedAt, from the scope 0 to 26 |
//! ```
//!
//! The bytes of zeros at the end are left out. A location that does not fit, or that has any other
//! field, is stored as other nodes are.

use crate::vocabulary::schema::metadata::NodeKind;

pub(super) const WORDS: usize = NodeKind::DILocation.field_words();

const _: () = {
    let kind = NodeKind::DILocation;
    assert!(kind.field("line").word == 0 && kind.field("column").word == 1);
    assert!(kind.field("scope").word == 2 && kind.field("inlinedAt").word == 3);
};

/// A width is the least, and a step more for each of 0 to 3.
const LINE: Widths = Widths { least: 7, step: 4 };
const SCOPE: Widths = Widths { least: 15, step: 3 };
const LINE_START: u32 = 12;

#[derive(Clone, Copy)]
struct Widths {
    least: u32,
    step: u32,
}

impl Widths {
    #[inline(always)]
    fn bits(self, code: u32) -> u32 {
        self.least + self.step * code
    }

    #[inline(always)]
    fn code(self, number: u32) -> u32 {
        (0..3).map(|code| u32::from(number >= 1 << self.bits(code))).sum()
    }
}

/// The bytes, and how many of them count.
#[inline(always)]
pub(super) fn encode(words: &[u32; WORDS]) -> Option<([u8; 16], usize)> {
    let [line, column, scope, inlined_at, rest @ ..] = *words;
    // A reference to a node is twice its index.
    let too_large =
        line >> LINE.bits(3) | column >> 8 | (scope | inlined_at) >> (SCOPE.bits(3) + 1);
    if rest.into_iter().fold(too_large | (scope | inlined_at) & 1, |all, word| all | word) != 0 {
        return None;
    }
    let distance = inlined_at as i32 - scope as i32;
    // Signed numbers of small size become small numbers, and 0 stays free for none.
    let distance = if inlined_at == 0 { 0 } else { (distance ^ distance >> 31) as u32 + 1 };
    let line_code = LINE.code(line);
    let scope_code = SCOPE.code(scope / 2);
    let scope_start = LINE_START + LINE.bits(line_code);
    let head = line_code | scope_code << 2 | column << 4 | line << LINE_START;
    let references = u64::from(scope / 2) | u64::from(distance) << SCOPE.bits(scope_code);
    let all = u128::from(head) | u128::from(references) << (scope_start % 32);
    Some((all.to_le_bytes(), (u128::BITS - all.leading_zeros()).div_ceil(8) as usize))
}

pub(super) fn decode(bytes: &[u8]) -> [u32; WORDS] {
    let mut rest = bytes.iter().rfold(0, |all, &byte| all << 8 | u128::from(byte));
    let mut take = |bits: u32| {
        let field = rest as u32 & ((1 << bits) - 1);
        rest >>= bits;
        field
    };
    let line_code = take(2);
    let scope_code = take(2);
    let column = take(8);
    let line = take(LINE.bits(line_code));
    let scope = 2 * take(SCOPE.bits(scope_code));
    let inlined_at = match take(31).checked_sub(1) {
        None => 0,
        Some(distance) if distance % 2 == 0 => scope + distance,
        Some(distance) => scope - distance - 1,
    };
    let mut words = [0; WORDS];
    words[..4].copy_from_slice(&[line, column, scope, inlined_at]);
    words
}
