//! A `DILocation` in about eight bytes. There is one for nearly every instruction.
//!
//! ```text
//! | widths 5 bits | column 8 | line 7 to 19 | scope 15 to 24 | atom 0 to 23 | inlinedAt 0 to 26 |
//! atom: | width 2 | rank 3 | group 6 to 18 |      inlinedAt: its distance from the scope
//! ```
//!
//! The bytes of zeros at the end are left out. A location that does not fit, or that is implicit
//! code, is stored as other nodes are.

use std::hint::select_unpredictable;

use crate::vocabulary::schema::metadata::NodeKind;

pub(super) const WORDS: usize = NodeKind::DILocation.field_words();

const _: () = {
    let fields = ["line", "column", "scope", "inlinedAt", "atomGroup"];
    let mut word = 0;
    while word < fields.len() {
        assert!(NodeKind::DILocation.field(fields[word]).word as usize == word);
        word += 1;
    }
    assert!(NodeKind::DILocation.field("atomRank").word == 6);
};

const LINE: Widths = Widths { least: 7, step: 4 };
const SCOPE: Widths = Widths { least: 15, step: 3 };
const GROUP: Widths = Widths { least: 6, step: 4 };
const CODE_BITS: u32 = 2;
const COLUMN_BITS: u32 = 8;
const RANK_BITS: u32 = 3;

/// A field's width is the least, and a step more for each of the codes 1 to 3.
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
    fn most(self) -> u32 {
        self.bits(3)
    }

    #[inline(always)]
    fn code(self, number: u32) -> u32 {
        (0..3).map(|code| u32::from(number >= 1 << self.bits(code))).sum()
    }
}

/// Puts a field below those that have been gathered.
#[inline(always)]
fn before(later: u64, field: u32, bits: u32) -> u64 {
    later << bits | u64::from(field)
}

/// The bytes, and how many of them count.
#[inline(always)]
pub(super) fn encode(words: &[u32; WORDS]) -> Option<([u8; 16], usize)> {
    let [line, column, scope, inlined_at, group, high_group, rank, is_implicit] = *words;
    // A reference to a node is twice its index.
    let references = scope | inlined_at;
    let unfit = line >> LINE.most() | column >> COLUMN_BITS | references >> (SCOPE.most() + 1);
    let unfit = unfit | references & 1 | is_implicit;
    if unfit | group >> GROUP.most() | high_group | rank >> RANK_BITS != 0 {
        return None;
    }

    // Signed numbers of small size become small numbers, and 0 stays free for none.
    let distance = inlined_at as i32 - scope as i32;
    let distance = (distance ^ distance >> 31) as u32 + 1;
    let mut tail = u64::from(select_unpredictable(inlined_at == 0, 0, distance));
    let has_atom = group | rank != 0;
    if has_atom {
        let code = GROUP.code(group);
        tail = before(tail, group, GROUP.bits(code));
        tail = before(tail, rank, RANK_BITS);
        tail = before(tail, code, CODE_BITS);
    }

    let line_code = LINE.code(line);
    let scope_code = SCOPE.code(scope / 2);
    let mut head = before(u64::from(scope / 2), line, LINE.bits(line_code));
    head = before(head, column, COLUMN_BITS);
    head = before(head, has_atom.into(), 1);
    head = before(head, scope_code, CODE_BITS);
    head = before(head, line_code, CODE_BITS);
    let head_bits = 2 * CODE_BITS + 1 + COLUMN_BITS + LINE.bits(line_code) + SCOPE.bits(scope_code);

    let all = u128::from(head) | u128::from(tail) << (head_bits % u64::BITS);
    Some((all.to_le_bytes(), (u128::BITS - all.leading_zeros()).div_ceil(8) as usize))
}

pub(super) fn decode(bytes: &[u8]) -> [u32; WORDS] {
    let mut rest = bytes.iter().rfold(0, |all, &byte| all << 8 | u128::from(byte));
    let mut take = |bits: u32| {
        let field = rest as u32 & ((1 << bits) - 1);
        rest >>= bits;
        field
    };
    let line_code = take(CODE_BITS);
    let scope_code = take(CODE_BITS);
    let has_atom = take(1) == 1;
    let column = take(COLUMN_BITS);
    let line = take(LINE.bits(line_code));
    let scope = 2 * take(SCOPE.bits(scope_code));
    let mut rank = 0;
    let mut group = 0;
    if has_atom {
        let code = take(CODE_BITS);
        rank = take(RANK_BITS);
        group = take(GROUP.bits(code));
    }
    let inlined_at = match take(31).checked_sub(1) {
        None => 0,
        Some(distance) if distance % 2 == 0 => scope + distance,
        Some(distance) => scope - distance - 1,
    };
    [line, column, scope, inlined_at, group, 0, rank, 0]
}
