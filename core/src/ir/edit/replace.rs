//! Replacing operands and values, and what that does to the constants that use them.

use smallvec::SmallVec;

use super::LARGE;
use crate::ir::Ir;
use crate::storage::Storage;
use crate::support::hash::Set;
use crate::support::{Invalid, require};
use crate::vocabulary::{Flags, Kind, OperandChange, Use, ValueId};

pub(super) type Operands = SmallVec<[ValueId; 8]>;

impl<S: Storage + ?Sized> Ir<S> {
    /// Sets one operand of an instruction or a global to a value of the same type.
    pub fn set_operand(&mut self, operand: Use, value: ValueId) -> Result<(), Invalid> {
        let Use { user, index } = operand;
        self.require_live(user)?;
        self.require_live(value)?;
        let kind = self.kind(user);
        require(!kind.is_uniqued(), "a constant cannot be changed: ask for another")?;
        require(index < self.operand_count(user), "the value has no such operand")?;
        let old = self.store.operand(operand);
        require(self.type_of(old) == self.type_of(value), "the new operand has another type")?;
        if kind.is_global() || kind == Kind::LandingPad {
            self.require_constant(value)?;
        }
        // In these an operand's value, and not just its type, can make the instruction invalid.
        let is_case = kind == Kind::Switch && index >= 2 && index % 2 == 0;
        if is_case || (matches!(kind, Kind::GetElementPtr | Kind::ShuffleVector) && index >= 2) {
            let mut operands: Operands = self.operands(user).collect();
            operands[index as usize] = value;
            self.checked_instruction(&self.shape(user), &self.with_types(&operands))?;
        }
        self.store.set_operand(operand, value);
        Ok(())
    }

    /// Gives an instruction other operands, also more or fewer, as when a `phi` gains an entry.
    pub fn set_operands(
        &mut self,
        instruction: ValueId,
        operands: &[ValueId],
    ) -> Result<(), Invalid> {
        operands.iter().chain([&instruction]).try_for_each(|&value| self.require_live(value))?;
        let shape = self.shape(instruction);
        require(
            self.checked_instruction(&shape, &self.with_types(operands))?.ty == shape.ty,
            "the instruction would get another type",
        )?;
        if let (Kind::Return, Some(block)) = (shape.kind, self.parent(instruction)) {
            self.check_return(block, operands.first().copied())?;
        }
        self.make_room(operands.len())?;
        self.store.set_operands(instruction, operands);
        Ok(())
    }

    /// Takes back promises that an instruction makes, such as `inbounds`.
    pub(crate) fn drop_flags(&mut self, instruction: ValueId, flags: Flags) -> Result<(), Invalid> {
        self.require_live(instruction)?;
        let mut shape = self.shape(instruction);
        require(shape.kind.is_instruction(), "an instruction is needed here")?;
        if shape.flags.intersects(flags) {
            shape.flags -= flags;
            self.store.set_shape(instruction, &shape);
        }
        Ok(())
    }

    /// Makes a terminator branch to another block. The `phi`s of both blocks are left as they are.
    #[inline]
    pub fn set_successor(
        &mut self,
        terminator: ValueId,
        index: u32,
        block: ValueId,
    ) -> Result<(), Invalid> {
        self.require_live(terminator)?;
        let operand = self.successor_use(terminator, index);
        self.set_operand(
            operand.ok_or_else(|| Invalid::new("the instruction has no such successor"))?,
            block,
        )
    }

    /// Makes everything that uses `old` use `new`: instructions, globals, constants, metadata and
    /// debug records. A constant that then equals another is replaced by that one and destroyed.
    pub fn replace_all_uses_with(&mut self, old: ValueId, new: ValueId) -> Result<(), Invalid> {
        self.require_live(old)?;
        self.require_live(new)?;
        let kind = self.kind(old);
        require(!kind.is_plain(), "plain constants keep no list of their uses")?;
        require(self.type_of(old) == self.type_of(new), "the new value has another type")?;
        if old == new {
            return Ok(());
        }
        if kind.is_constant() {
            self.check_constant_replacement(old, new)?;
        }
        self.replace(old, new);
        Ok(())
    }

    fn check_constant_replacement(&self, old: ValueId, new: ValueId) -> Result<(), Invalid> {
        let kind = self.kind(new);
        require(kind.is_constant(), "a constant or a global can only be replaced by a constant")?;
        if kind != self.kind(old) {
            let accepts = |user| match self.kind(user) {
                Kind::BlockAddress => false,
                Kind::DsoLocalEquivalent | Kind::NoCfi => kind.is_global(),
                _ => true,
            };
            require(
                self.uses(old).all(|at| accepts(at.user)),
                "a constant that uses the global needs a global of its kind",
            )?;
        }
        if kind.is_uniqued() {
            let mut seen = Set::default();
            let mut stack = Operands::from_slice(&[new]);
            while let Some(constant) = stack.pop() {
                require(constant != old, "the new constant holds the old one")?;
                if self.kind(constant).is_uniqued()
                    && self.operand_count(constant) > 0
                    && seen.insert(constant)
                {
                    stack.extend(self.operands(constant));
                }
            }
        }
        Ok(())
    }

    /// Replaces without any check, and without recursion, however deep the constants nest.
    pub(crate) fn replace(&mut self, old: ValueId, new: ValueId) {
        // The replacements that wait for a constant among their users to be replaced in turn.
        let mut waiting = SmallVec::<[(ValueId, ValueId); 4]>::new();
        let mut old = old;
        let mut new = new;
        loop {
            if let Some((operand, change)) = self.store.move_uses(old, new) {
                if let Some(equal) = self.handle_operand_change(operand, change, new) {
                    waiting.push((old, new));
                    old = operand.user;
                    new = equal;
                }
                continue;
            }
            self.follow_replacement(old, new);
            let Some(outer) = waiting.pop() else { return };
            self.store.destroy(old);
            (old, new) = outer;
        }
    }

    /// Updates a constant in place and uniques it again. If it would equal another constant, that
    /// one is returned; this one is then out of the table, and the caller replaces and destroys it.
    fn handle_operand_change(
        &mut self,
        operand: Use,
        change: OperandChange,
        new: ValueId,
    ) -> Option<ValueId> {
        let constant = operand.user;
        if change == OperandChange::Refold && self.operand_count(constant) as usize >= LARGE {
            return self.change_large_aggregate(operand, new);
        }
        let old = self.store.operand(operand);
        let shape = self.shape(constant);
        let mut operands: Operands = self.operands(constant).collect();
        self.store.withdraw_value(constant, &shape, &operands);
        for (operand, index) in operands.iter_mut().zip(0..).filter(|(operand, _)| **operand == old)
        {
            *operand = new;
            self.store.set_operand(Use { user: constant, index }, new);
        }
        let simpler = (change == OperandChange::Refold)
            .then(|| self.fold_aggregate(shape.ty, &operands))
            .flatten();
        simpler
            .or_else(|| Some(self.store.reinstate_value(constant, &shape, &operands)))
            .filter(|&equal| equal != constant)
    }

    /// Destroys a constant and the constants that use it, and takes them out of their table.
    /// It is an error if an instruction or a global uses any of them.
    pub fn destroy_constant(&mut self, constant: ValueId) -> Result<(), Invalid> {
        self.require_live(constant)?;
        let kind = self.kind(constant);
        require(kind.is_uniqued(), "only a constant can be destroyed; other values are erased")?;
        require(
            !kind.is_plain(),
            "plain constants keep no list of their uses, and last as long as the context",
        )?;
        require(self.only_used_by(constant, |_| false), "the constant is still in use")?;
        self.destroy_with_users(constant);
        Ok(())
    }

    /// Destroys the constants that use a value and that nothing else needs.
    pub fn remove_dead_constant_users(&mut self, value: ValueId) -> Result<(), Invalid> {
        self.require_live(value)?;
        let users: Operands = self
            .uses(value)
            .map(|at| at.user)
            .filter(|&user| self.kind(user).is_uniqued())
            .collect();
        for user in users {
            // Destroying makes plain constants at most, so a user's id cannot have gone to another
            // user.
            if self.contains(user)
                && !self.kind(user).is_plain()
                && self.only_used_by(user, |_| false)
            {
                self.destroy_with_users(user);
            }
        }
        Ok(())
    }

    /// Whether every instruction and global that uses the value, also through constants, is
    /// `allowed`.
    pub(crate) fn only_used_by(&self, value: ValueId, allowed: impl Fn(ValueId) -> bool) -> bool {
        let mut seen = Set::default();
        let mut stack = Operands::from_slice(&[value]);
        while let Some(used) = stack.pop() {
            for Use { user, .. } in self.uses(used) {
                if !self.kind(user).is_uniqued() {
                    if !allowed(user) {
                        return false;
                    }
                } else if self.is_used(user) && seen.insert(user) {
                    stack.push(user);
                }
            }
        }
        true
    }

    /// Destroys a constant that only constants use, and those first.
    pub(super) fn destroy_with_users(&mut self, constant: ValueId) {
        let mut stack = Operands::from_slice(&[constant]);
        while let Some(&top) = stack.last() {
            if let Some(Use { user, .. }) = self.first_use(top) {
                stack.push(user);
                continue;
            }
            stack.pop();
            if !self.withdraw_large_aggregate(top) {
                let operands: Operands = self.operands(top).collect();
                self.store.withdraw_value(top, &self.shape(top), &operands);
            }
            self.discard(top);
        }
    }

    /// Frees a value that nothing uses and that is in no list or table. Metadata lets go of it.
    #[inline]
    pub(super) fn discard(&mut self, value: ValueId) {
        self.follow_erasure(value);
        self.store.destroy(value);
    }
}
