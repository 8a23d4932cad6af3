//! What each edge of a run brought when it was last taken. This is most of the pass's memory.

use std::cell::Cell;
use std::rc::Rc;

use super::body::Body;
use super::join::State;
use super::limits;

/// The bytes on the edges of all unfinished runs.
pub(super) type EdgeBytes = Rc<Cell<usize>>;

pub(super) struct Edges {
    states: Vec<Option<Box<State>>>,
    bytes: EdgeBytes,
    /// The edges into the blocks before this one have been let go of.
    first_kept_block: usize,
    is_past_limits: bool,
}

impl Edges {
    pub(super) fn new(body: &Body, bytes: EdgeBytes) -> Self {
        let states = vec![None; body.edges.len()];
        Self { states, bytes, first_kept_block: 0, is_past_limits: false }
    }

    pub(super) fn get(&self, edge: usize) -> Option<&State> {
        self.states[edge].as_deref()
    }

    /// Does nothing once the run is past its limits, as it is about to be given up.
    pub(super) fn set(&mut self, edge: usize, state: State) {
        self.is_past_limits |= state.memory.bytes() > limits::STATE_BYTES
            || self.bytes.get() + state.bytes() > limits::EDGE_BYTES;
        if !self.is_past_limits {
            self.release(edge);
            self.bytes.update(|bytes| bytes + state.bytes());
            self.states[edge] = Some(Box::new(state));
        }
    }

    pub(super) fn is_past_limits(&self) -> bool {
        self.is_past_limits
    }

    /// Lets go of the edges into the blocks that cannot be reached again from this one.
    pub(super) fn release_behind(&mut self, body: &Body, block: usize) {
        while self.first_kept_block < body.blocks[block].earliest {
            body.blocks[self.first_kept_block].incoming.iter().for_each(|&edge| self.release(edge));
            self.first_kept_block += 1;
        }
    }

    fn release(&mut self, edge: usize) {
        if let Some(state) = self.states[edge].take() {
            self.bytes.update(|bytes| bytes - state.bytes());
        }
    }
}

impl Drop for Edges {
    fn drop(&mut self) {
        (0..self.states.len()).for_each(|edge| self.release(edge));
    }
}
