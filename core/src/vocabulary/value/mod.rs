//! What describes a value in every layout: its [`Shape`] and the small types inside it.

/// Declares an enum whose variants have a keyword in the text form and a dense number.
macro_rules! keywords {
    ($(#[$doc:meta])* $name:ident { $($(#[$mark:meta])* $variant:ident = $keyword:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        #[allow(unreachable_pub, reason = "some of these enums are not exported")]
        pub enum $name {
            $(#[doc = concat!("Written \"", $keyword, "\".")] $(#[$mark])* $variant,)*
        }

        #[allow(dead_code, unreachable_pub, reason = "each enum needs its own few of these")]
        impl $name {
            pub(crate) const ALL: &[Self] = &[$(Self::$variant),*];

            /// The keyword in the text form; empty for a default that is left unwritten.
            #[inline]
            pub fn keyword(self) -> &'static str {
                match self { $(Self::$variant => $keyword,)* }
            }

            #[inline]
            pub(crate) fn from_keyword(word: &[u8]) -> Option<Self> {
                #[allow(non_upper_case_globals, reason = "named after the variants")]
                mod words { $(pub(super) const $variant: &[u8] = $keyword.as_bytes();)* }
                match word { $(words::$variant => Some(Self::$variant),)* _ => None }
            }

            /// The variant whose discriminant is `number`.
            #[inline]
            pub(crate) fn from_number(number: u64) -> Option<Self> {
                Self::ALL.get(usize::try_from(number).ok()?).copied()
            }
        }
    };
}
pub(crate) use keywords;

mod access;
mod binding;
mod flags;
mod opcode;
mod shape;

pub use access::{Access, Align, Ordering, RmwOperation};
pub use binding::{Binding, DllStorage, Linkage, ThreadLocal, Visibility};
pub use flags::Flags;
pub use opcode::{Opcode, Predicate};
pub use shape::Shape;
