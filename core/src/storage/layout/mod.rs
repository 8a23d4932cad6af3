//! The layouts. Each file opens with what a value looks like in it.

#[cfg(any(feature = "layout-dyn", feature = "layout-tagged"))]
mod boxed;
#[cfg(feature = "layout-enum")]
mod enumerated;
#[cfg(any(feature = "layout-dyn", feature = "layout-tagged", feature = "layout-enum"))]
mod heap;
#[cfg(feature = "layout-packed")]
mod packed;

#[cfg(feature = "layout-dyn")]
pub use boxed::Dyn;
#[cfg(feature = "layout-tagged")]
pub use boxed::Tagged;
#[cfg(feature = "layout-enum")]
pub use enumerated::Enum;
#[cfg(feature = "layout-packed")]
pub use packed::Packed;
