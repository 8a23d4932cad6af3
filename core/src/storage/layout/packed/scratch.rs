//! The vectors that folding works in.

use irweigh_subject::Row;

use super::form::Form;

/// Room to work in, which is kept until the load ends.
#[derive(Default)]
pub(super) struct Scratch {
    /// For each of the body's shapes, its number here and the form of a value that has it.
    pub(super) shapes: Vec<(u32, Form)>,
    /// For each operand, its value's position.
    pub(super) targets: Vec<u32>,
    /// For each position, how many uses it has, and later where they end.
    pub(super) ends: Vec<u32>,
    /// What is about to go into a column, and into another.
    pub(super) entries: Vec<u32>,
    pub(super) more_entries: Vec<u32>,
}

impl Scratch {
    pub(super) fn account(&self, row: &mut Row) {
        row.add_vec(&self.shapes);
        let vectors = [&self.targets, &self.ends, &self.entries, &self.more_entries];
        vectors.into_iter().for_each(|vector| row.add_vec(vector));
    }
}
