//! One field of a debug-info node, and how it is laid into the node's words.
//!
//! A node whose words are all zero has every field at its default, so a reader starts from zeros
//! and calls [`Field::set`] for what it finds. Both readers must give the same words for the same
//! node.

use super::KeywordTable;

/// What a field holds.
#[derive(Clone, Copy, Debug)]
pub(crate) enum FieldType {
    /// A reference to any metadata, or 0 for `null`.
    Node,
    /// A reference to a string. The empty string is stored as 0, unless the field [keeps
    /// it](Field::keeps_empty).
    String,
    /// A reference to a node or to an `i64` constant, which is written as a bare unsigned number.
    /// The constant zero is stored as 0, since text cannot tell it from an absent field.
    SizeOrNode,
    /// A reference to a node or to an integer constant, which is written as a bare signed number,
    /// at least `min`.
    BoundOrNode {
        min: i64,
    },
    /// A reference to a node. A bare number in text stands for `!DIExpression(DW_OP_consts, n)`.
    BoundOrExpression,
    Bool,
    /// One word, or two when `max` needs them.
    Unsigned {
        max: u64,
    },
    /// An `i32`.
    Signed,
    /// A number that may have a name.
    Named {
        names: &'static KeywordTable,
        max: u32,
    },
    /// Named bits, joined by `|`.
    Flags(&'static KeywordTable),
    /// An integer of any size, in three words. If its value fits an `i64`, the first two hold it
    /// ([`Field::set`]); if not, they are zero and the third refers to a string of its decimal
    /// digits, with a `-` if negative ([`Field::set_digits`]).
    BigInteger,
}

/// One field of one kind of node.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Field {
    /// The label in text.
    pub(crate) name: &'static str,
    /// The first eight bytes of the label with its colon, little-endian, and which bits of a word
    /// they fill.
    head: (u64, u64),
    pub(crate) ty: FieldType,
    /// The index of the field's first word.
    pub(crate) word: u8,
    /// Text must give the field.
    pub(crate) required: bool,
    /// Printed even when it has its default.
    pub(crate) always_printed: bool,
    /// Text may not give `null` or `""`.
    pub(crate) non_null: bool,
    /// `""` is held as a string, and differs from an absent field.
    pub(crate) keeps_empty: bool,
    /// Subtracted from a one-word number before it is stored.
    pub(crate) default: u32,
    rare: bool,
}

impl Field {
    pub(super) const fn new(name: &'static str, ty: FieldType) -> Self {
        let required = false;
        let always_printed = false;
        let non_null = false;
        let keeps_empty = false;
        let rare = false;
        Self {
            name,
            head: label_head(name),
            ty,
            word: 0,
            required,
            always_printed,
            non_null,
            keeps_empty,
            default: 0,
            rare,
        }
    }

    pub(super) const fn required(self) -> Self {
        Self { required: true, ..self.printed() }
    }

    pub(super) const fn printed(self) -> Self {
        Self { always_printed: true, ..self }
    }

    pub(super) const fn non_null(self) -> Self {
        Self { non_null: true, ..self }
    }

    pub(super) const fn keep_empty(self) -> Self {
        Self { keeps_empty: true, ..self }
    }

    pub(super) const fn default(self, default: u32) -> Self {
        Self { default, ..self }
    }

    /// For a number whose absence differs from zero. Leave it unset when it is absent.
    pub(super) const fn optional(self) -> Self {
        self.default(u32::MAX)
    }

    /// Stored after the other fields, where a zero costs nothing.
    pub(super) const fn rare(self) -> Self {
        Self { rare: true, ..self }
    }

    /// Whether `text`, whose first eight bytes are `head`, begins with the field's label and colon.
    #[inline]
    pub(crate) fn labels(&self, head: u64, text: &[u8]) -> bool {
        head & self.head.1 == self.head.0
            && (self.name.len() < 8
                || text
                    .strip_prefix(self.name.as_bytes())
                    .is_some_and(|rest| rest.starts_with(b":")))
    }

    /// How many words the field takes.
    pub(crate) const fn width(&self) -> usize {
        match self.ty {
            FieldType::BigInteger => 3,
            FieldType::Unsigned { max } if max > u32::MAX as u64 => 2,
            _ => 1,
        }
    }

    /// The word of this field that holds a reference, if one does.
    pub(crate) const fn reference_word(&self) -> Option<usize> {
        use FieldType::*;
        match self.ty {
            Node | String | SizeOrNode | BoundOrNode { .. } | BoundOrExpression => {
                Some(self.word as usize)
            }
            BigInteger => Some(self.word as usize + 2),
            Bool | Unsigned { .. } | Signed | Named { .. } | Flags(_) => None,
        }
    }

    /// Stores a number (a signed one in two's complement) or a raw reference, cut to the field's
    /// width.
    #[inline(always)]
    pub(crate) fn set(&self, words: &mut [u32], value: u64) {
        let word = usize::from(self.word);
        words[word] = (value as u32).wrapping_sub(self.default);
        if self.width() > 1 {
            words[word + 1] = (value >> 32) as u32;
        }
    }

    /// Stores the reference to the digits of a [`FieldType::BigInteger`].
    pub(crate) fn set_digits(&self, words: &mut [u32], string: u32) {
        words[usize::from(self.word) + 2] = string;
    }

    /// The inverse of [`Self::set_digits`].
    pub(crate) fn digits(&self, words: &[u32]) -> u32 {
        words[usize::from(self.word) + 2]
    }

    /// The inverse of [`Self::set`]. Missing trailing words count as zero.
    #[inline(always)]
    pub(crate) fn get(&self, words: &[u32]) -> u64 {
        let word = |offset| words.get(usize::from(self.word) + offset).copied().unwrap_or(0);
        let high = if self.width() > 1 { word(1) } else { 0 };
        u64::from(word(0).wrapping_add(self.default)) | u64::from(high) << 32
    }

    #[inline]
    pub(crate) fn is_default(&self, words: &[u32]) -> bool {
        words.iter().skip(self.word.into()).take(self.width()).all(|&word| word == 0)
    }
}

const fn label_head(name: &str) -> (u64, u64) {
    let mut bytes = [0; 8];
    let mut mask = [0; 8];
    let mut index = 0;
    while index < 8 && index <= name.len() {
        bytes[index] = if index < name.len() { name.as_bytes()[index] } else { b':' };
        mask[index] = u8::MAX;
        index += 1;
    }
    (u64::from_le_bytes(bytes), u64::from_le_bytes(mask))
}

/// Gives each field its words: in the order listed, but the rare ones last.
pub(super) const fn lay_out<const N: usize>(mut fields: [Field; N]) -> [Field; N] {
    let mut step = 0;
    let mut word = 0;
    while step < 2 * N {
        let field = &mut fields[step % N];
        if field.rare == (step >= N) {
            field.word = word;
            word += field.width() as u8;
        }
        step += 1;
    }
    fields
}
