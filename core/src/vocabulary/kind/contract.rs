//! What every kind must provide. No method has a default, so a kind that lacks one does not
//! compile.

use super::Shape;

/// A fixed number of 32-bit words: a value's links to its surroundings, or a table's link.
pub trait Words: Copy + Default + AsRef<[u32]> + AsMut<[u32]> + 'static {
    /// How many.
    const LEN: usize = size_of::<Self>() / size_of::<u32>();
}

impl<const N: usize> Words for [u32; N] where Self: Default {}

/// The data of one kind. The table of kinds implements it.
pub(crate) trait Fields: Behaviour + Copy + 'static {
    /// The links of the kind's family, given the table's link `L`.
    type Place<L: Words>: Words;
    /// Each field's name, offset and size.
    const FIELDS: &[(&str, usize, usize)];

    fn from_shape(shape: &Shape) -> Self;
    fn describe(&self, shape: &mut Shape);
}

/// The methods that differ by kind: the virtual methods, in a layout that has a vtable.
pub(crate) trait Behaviour {
    /// Which of its `operands` operands are the blocks that it may branch to.
    fn successors(&self, operands: u32) -> Successors;
    /// What must happen when one of its operands is replaced.
    fn operand_change(&self) -> OperandChange;
    /// What it must leave when it is erased from its parent.
    fn container(&self) -> Container;
}

/// `count` operands, `step` apart, from `first` on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Successors {
    pub(crate) first: u32,
    pub(crate) step: u32,
    pub(crate) count: u32,
}

/// What becomes of a value when one of its operands is replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandChange {
    /// It has an identity of its own, and just takes the new operand.
    InPlace,
    /// It is uniqued by its operands, and may now equal another constant.
    Reunique,
    /// Likewise, and it may now have a simpler form, such as `zeroinitializer`.
    Refold,
}

/// The parent in whose list a value has a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    Block,
    Function,
    /// The value has no position, or is a global.
    Neither,
}
