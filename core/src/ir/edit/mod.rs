//! Editing, written once for all layouts. An edit that returns an error has changed nothing.

mod clone;
mod follow;
mod globals;
mod placement;
mod replace;

pub use placement::Position;
