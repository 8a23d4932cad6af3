//! Inserting, moving, removing and erasing instructions and blocks.

use crate::ir::Ir;
use crate::storage::Storage;
use crate::support::{Invalid, require};
use crate::vocabulary::{Container, Kind, Link, Opcode, Shape, TypeId, ValueId};

const NO_POSITION: &str = "only an instruction or a block has a position";

/// Where an instruction or a block goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// Before this instruction and its debug records, or before this block.
    Before(ValueId),
    /// At the end of this block or this function.
    End(ValueId),
}

impl<S: Storage + ?Sized> Ir<S> {
    /// For an instruction or a block: the kind of its parent, and that one's link to the first
    /// child.
    #[inline]
    fn nesting(&self, value: ValueId) -> Result<(Kind, Link), Invalid> {
        self.require_live(value)?;
        match self.kind(value) {
            Kind::Block => Ok((Kind::Function, Link::FirstBlock)),
            kind if kind.is_instruction() => Ok((Kind::Block, Link::FirstInstruction)),
            _ => Err(Invalid::new(NO_POSITION)),
        }
    }

    /// Checks that the value can go there, and returns its parent and the one after it.
    #[inline]
    fn target(
        &self,
        value: ValueId,
        position: Position,
    ) -> Result<(ValueId, Option<ValueId>), Invalid> {
        let (parent_kind, head) = self.nesting(value)?;
        let (parent, before) = match position {
            Position::End(parent) => (self.require_live(parent).map(|()| parent)?, None),
            Position::Before(other) => {
                require(
                    self.nesting(other)?.1 == head,
                    "an instruction goes before an instruction, a block before a block",
                )?;
                let parent = self.store.linked(other, Link::Parent);
                (
                    parent
                        .ok_or_else(|| Invalid::new("the position is in no block or function"))?,
                    Some(other),
                )
            }
        };
        require(
            self.kind(parent) == parent_kind,
            "an instruction goes into a block, a block into a function",
        )?;
        if self.kind(value) == Kind::Return {
            self.check_return(parent, self.operands(value).next())?;
        }
        Ok((parent, before))
    }

    /// Puts an instruction or a block that has no position into one, in constant time.
    #[inline]
    pub fn insert(&mut self, value: ValueId, position: Position) -> Result<(), Invalid> {
        let (parent, before) = self.target(value, position)?;
        require(
            self.store.linked(value, Link::Parent).is_none(),
            "the value already has a position: move it",
        )?;
        self.link_in(value, parent, before);
        Ok(())
    }

    /// Moves an instruction or a block, in constant time. Debug records stay where they were.
    #[inline]
    pub fn move_to(&mut self, value: ValueId, position: Position) -> Result<(), Invalid> {
        let (parent, before) = self.target(value, position)?;
        if before != Some(value) {
            self.link_out(value);
            self.link_in(value, parent, before);
        }
        Ok(())
    }

    /// Takes an instruction or a block out of its position and keeps it, in constant time.
    #[inline]
    pub fn remove(&mut self, value: ValueId) -> Result<(), Invalid> {
        self.nesting(value)?;
        require(self.store.linked(value, Link::Parent).is_some(), "the value has no position")?;
        self.link_out(value);
        Ok(())
    }

    #[inline]
    fn link_in(&mut self, value: ValueId, parent: ValueId, before: Option<ValueId>) {
        if self.kind(value) == Kind::Block {
            return self.store.insert(parent, Link::FirstBlock, value, before);
        }
        self.store.insert(parent, Link::FirstInstruction, value, before);
        if before.is_none() {
            self.move_records((parent, Link::TrailingRecords), (value, Link::Records));
        }
    }

    #[inline]
    fn link_out(&mut self, value: ValueId) {
        let Some(parent) = self.store.linked(value, Link::Parent) else { return };
        if self.kind(value) == Kind::Block {
            return self.store.remove(parent, Link::FirstBlock, value);
        }
        let next_hook = self
            .store
            .next(value)
            .map_or((parent, Link::TrailingRecords), |next| (next, Link::Records));
        self.move_records((value, Link::Records), next_hook);
        self.store.remove(parent, Link::FirstInstruction, value);
    }

    /// Erases an instruction that nothing else uses, in time in step with its operands; or a block
    /// with its instructions, if nothing outside it uses any of them.
    #[inline]
    pub fn erase(&mut self, value: ValueId) -> Result<(), Invalid> {
        self.require_live(value)?;
        match self.store.container(value) {
            Container::Block => {}
            Container::Function => return self.erase_block(value),
            Container::Neither => return Err(Invalid::new(NO_POSITION)),
        }
        require(self.uses(value).all(|at| at.user == value), "the instruction is still in use")?;
        self.link_out(value);
        self.discard(value);
        Ok(())
    }

    fn erase_block(&mut self, block: ValueId) -> Result<(), Invalid> {
        let inside = |user| self.kind(user).is_instruction() && self.parent(user) == Some(block);
        require(self.only_used_by(block, inside), "the block is still in use")?;
        let contained = self
            .instructions(block)
            .all(|instruction| self.uses(instruction).all(|at| inside(at.user)));
        require(contained, "an instruction of the block is still in use outside it")?;
        self.drop_operands(block);
        self.link_out(block);
        self.discard_block(block);
        Ok(())
    }

    /// Makes a block's instructions use nothing, so that they can be freed in any order.
    pub(super) fn drop_operands(&mut self, block: ValueId) {
        let mut next = self.instructions(block).next();
        while let Some(instruction) = next {
            if self.operands(instruction).any(|operand| !self.kind(operand).is_plain()) {
                self.store.set_operands(instruction, &[]);
            }
            next = self.store.next(instruction);
        }
    }

    /// Frees a block that is in no function and that only block addresses use, with its
    /// instructions.
    pub(super) fn discard_block(&mut self, block: ValueId) {
        while let Some(address) = self.first_use(block).map(|at| at.user) {
            if self.is_used(address) {
                // As in LLVM, the address of a block that is gone is `inttoptr (i32 1)`.
                let cast = Shape { ty: self.type_of(address), ..Shape::new(Opcode::IntToPtr) };
                let one = self.integer(TypeId::I32, 1).expect("i32 is an integer type");
                let stand_in =
                    self.store.intern_value(&Shape { kind: Kind::Expression, ..cast }, &[one]);
                self.replace(address, stand_in);
            }
            self.destroy_with_users(address);
        }
        self.drop_records((block, Link::TrailingRecords));
        let mut next = self.instructions(block).next();
        while let Some(instruction) = next {
            next = self.store.next(instruction);
            self.drop_records((instruction, Link::Records));
            self.discard(instruction);
        }
        self.discard(block);
    }
}
