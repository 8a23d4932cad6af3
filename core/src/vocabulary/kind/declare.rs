//! The macro that turns one table of kinds into the tag, a struct for each kind, the enum of them
//! all, and the dispatch.

/// Takes a `$`, which a macro cannot write itself, and then one row a kind:
/// `Name "ledger name" Family { field: Type, ... }`, where each field is one of `Shape`'s.
macro_rules! kinds {
    ($d:tt $(
        $(#[$doc:meta])* $kind:ident $name:literal $family:ident { $($field:ident: $ty:ty),* }
    )*) => {
        /// What a value is.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum Kind {
            $($(#[$doc])* $kind,)*
        }

        impl Kind {
            pub(crate) const ALL: &[Self] = &[$(Self::$kind),*];

            /// For each kind, a bit for each field that it keeps.
            const KEPT: [u16; Self::ALL.len()] = [$(0 $(| 1 << Optional::$field as u16)*),*];

            /// The name in ledgers and reports.
            pub fn name(self) -> &'static str {
                match self { $(Self::$kind => $name,)* }
            }

            #[inline]
            pub(crate) const fn family(self) -> Family {
                match self { $(Self::$kind => Family::$family,)* }
            }
        }

        /// For each kind, a struct of just the fields that it has.
        pub(crate) mod fields {
            #[allow(unused_imports, reason = "the fields' types come from the table's scope")]
            use super::*;
            $(
                #[derive(Clone, Copy)]
                pub(crate) struct $kind { $(pub(super) $field: $ty,)* }

                #[allow(unused_variables, reason = "a kind may have no fields")]
                impl Fields for $kind {
                    type Place<L: Words> = place::$family<L>;
                    const FIELDS: &[(&str, usize, usize)] = &[$(
                        (stringify!($field), std::mem::offset_of!(Self, $field), size_of::<$ty>()),
                    )*];

                    #[inline]
                    fn from_shape(shape: &Shape) -> Self {
                        Self { $($field: shape.$field,)* }
                    }

                    #[inline]
                    fn describe(&self, shape: &mut Shape) {
                        $(shape.$field = self.$field;)*
                    }
                }
            )*
        }

        /// Evaluates an expression with a type name bound to the struct of the kind at hand.
        macro_rules! for_kind {
            ($d tag:expr, $d fields:ident => $d body:expr) => {
                match $d tag {
                    $(crate::vocabulary::Kind::$kind => {
                        type $d fields = crate::vocabulary::fields::$kind;
                        $d body
                    })*
                }
            };
        }
        pub(crate) use for_kind;

        /// Hands the names of all kinds to another macro.
        macro_rules! with_kinds {
            ($d callback:ident) => { $d callback! { $($kind)* } };
        }
        pub(crate) use with_kinds;
    };
}
