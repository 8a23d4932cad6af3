//! Editing, written once for all layouts. An edit that returns an error has changed nothing.

mod clone;
mod follow;
mod globals;
mod large_aggregates;
mod placement;
mod replace;

pub(super) use follow::Holders;
pub(super) use large_aggregates::{LARGE, LargeAggregates};
pub use placement::Position;
