//! Use lists that run through the operands themselves, and storing a body one value at a time.

use smallvec::SmallVec;

use super::Operand;
use crate::storage::interface::{Body, ValueStore};
use crate::vocabulary::{Link, Use, ValueId};

pub(in crate::storage::layout) trait UseLists: ValueStore {
    /// None for an id that names no value.
    fn head(&self, id: ValueId) -> Option<Use>;
    fn set_head(&mut self, id: ValueId, head: Option<Use>);
    fn held(&self, operand: Use) -> Operand;
    fn held_mut(&mut self, operand: Use) -> &mut Operand;

    #[inline(always)]
    fn link_use(&mut self, operand: Use, value: ValueId) {
        if self.kind(value).is_plain() {
            return;
        }
        let next = self.head(value);
        self.set_head(value, Some(operand));
        if let Some(next) = next {
            self.held_mut(operand).next = Some(next);
            self.held_mut(next).previous = Some(operand);
        }
    }

    /// Leaves the operand with no links.
    #[inline]
    fn detach(&mut self, operand: Use) {
        let Operand { value, next, previous } = self.held(operand);
        if self.kind(value).is_plain() {
            return;
        }
        *self.held_mut(operand) = Operand::new(value);
        match previous {
            Some(previous) => self.held_mut(previous).next = next,
            None => self.set_head(value, next),
        }
        if let Some(next) = next {
            self.held_mut(next).previous = previous;
        }
    }

    /// [`ValueStore::add_body`]. An operand may name a later value, so all are made first.
    fn add_value_by_value(&mut self, function: ValueId, body: &Body, ids: &mut Vec<ValueId>) {
        let mut operands = SmallVec::<[ValueId; 16]>::new();
        for &value in &body.values {
            let (shape, drafted) = body.parts(value);
            operands.clear();
            operands.extend(drafted.iter().map(|operand| operand.value));
            ids.push(self.allocate(shape, &operands));
        }
        let made = &ids[body.arguments.len()..];
        let mut block = function;
        for (&id, value) in made.iter().zip(&body.values) {
            if value.shape == Body::BLOCK_SHAPE {
                block = id;
                self.append(function, Link::FirstBlock, block);
            } else {
                self.append(block, Link::FirstInstruction, id);
            }
        }
        for (drafted, at) in body.operands.iter().zip(0..) {
            let (is_local, position) = Body::locate(&body.positions, drafted.value);
            let value = if is_local { ids[position as usize] } else { drafted.value };
            let index = at - body.values[drafted.user as usize].first_operand;
            let operand = Use { user: made[drafted.user as usize], index };
            self.attach(operand, value);
        }
        for (link, words) in body.side_links() {
            for (&id, &word) in made.iter().zip(words).filter(|&(_, &word)| word != 0) {
                self.set_link(id, link, word);
            }
        }
    }

    /// Puts a value that is in no list at the end of that of `parent` which `head` begins.
    #[inline]
    fn append(&mut self, parent: ValueId, head: Link, id: ValueId) {
        self.set_link(id, Link::Parent, parent.raw());
        let Some(first) = ValueId::from_raw(self.link(parent, head)) else {
            self.set_link(parent, head, id.raw());
            return self.set_link(id, Link::Previous, id.raw());
        };
        let last = self.link(first, Link::Previous);
        self.set_link(id, Link::Previous, last);
        self.set_link(ValueId::from_index(last as usize), Link::Next, id.raw());
        self.set_link(first, Link::Previous, id.raw());
    }
}

/// The methods that [`UseLists`] needs, for a store with the `header_methods`.
macro_rules! use_list_methods {
    () => {
        #[inline]
        fn head(&self, id: ValueId) -> Option<Use> {
            self.slots.find(id.raw())?.header().first_use
        }

        #[inline]
        fn set_head(&mut self, id: ValueId, head: Option<Use>) {
            self.slots.get_mut(id.raw()).set_first_use(head);
        }

        #[inline]
        fn held(&self, operand: Use) -> Operand {
            self.slots.get(operand.user.raw()).operands()[operand.index as usize]
        }

        #[inline]
        fn held_mut(&mut self, operand: Use) -> &mut Operand {
            &mut self.slots.get_mut(operand.user.raw()).operands_mut()[operand.index as usize]
        }
    };
}
pub(in crate::storage::layout) use use_list_methods;
