//! The named variants of the IR, and the workloads that run on them.

#[allow(unsafe_code)]
mod flush;
mod sweep;
mod variant;
mod workloads;

pub use sweep::{sweep, tables};
pub use variant::NamedVariant;
pub use workloads::{Loaded, Reading, Run, Workload};

macro_rules! variants {
    ($($feature:literal $layout:ident $table:ident;)*) => {
        /// The cargo feature of every variant that there is, in this build or not.
        pub const FEATURES: &[&str] = &[$($feature),*];

        /// The variants in this build.
        pub fn all() -> &'static [NamedVariant] {
            const ALL: &[NamedVariant] = &[$(
                #[cfg(feature = $feature)]
                NamedVariant::new::<irweigh_core::layout::$layout, irweigh_core::table::$table>(
                    $feature,
                ),
            )*];
            ALL
        }
    };
}

variants! {
    "dyn-btree" Dyn BTree;
    "dyn-hashmap" Dyn HashMap;
    "dyn-folding" Dyn Folding;
    "dyn-dense" Dyn Dense;
    "tagged-btree" Tagged BTree;
    "tagged-hashmap" Tagged HashMap;
    "tagged-folding" Tagged Folding;
    "tagged-dense" Tagged Dense;
    "enum-btree" Enum BTree;
    "enum-hashmap" Enum HashMap;
    "enum-folding" Enum Folding;
    "enum-dense" Enum Dense;
    "packed-btree" Packed BTree;
    "packed-hashmap" Packed HashMap;
    "packed-folding" Packed Folding;
    "packed-dense" Packed Dense;
}
