//! Carries out the plan for one class.

use super::fate::{Fate, Plan, Rules};
use crate::edit::Position;
use crate::hash::Set;
use crate::ids::{AttributeSetId, TypeId, ValueId};
use crate::invalid::Invalid;
use crate::ir::{Attachment, Ir};
use crate::kind::Kind;
use crate::schema::attribute::AttributeKind;
use crate::value::{Flags, Linkage, Opcode, Shape};

pub(super) struct Rewriter<'a> {
    ir: &'a mut Ir,
    rules: &'a Rules,
    /// The functions in which something was replaced.
    changed: Vec<ValueId>,
}

impl<'a> Rewriter<'a> {
    pub(super) fn new(ir: &'a mut Ir, rules: &'a Rules) -> Self {
        Self { ir, rules, changed: Vec::new() }
    }

    pub(super) fn into_changed(self) -> Vec<ValueId> {
        self.changed
    }

    /// Returns the function that has the body.
    pub(super) fn carry_out(&mut self, plan: &Plan) -> Result<ValueId, Invalid> {
        let mut survivor = plan.donor;
        if plan.internalises {
            self.internalise(survivor)?;
        } else if let Some(fate) = plan.moves_body {
            survivor = self.move_body(plan.donor)?;
            self.give_way(plan.donor, fate, survivor)?;
        }
        plan.others.iter().try_for_each(|&(other, fate)| self.give_way(other, fate, survivor))?;
        Ok(survivor)
    }

    /// For a function that no other module needs and whose address means nothing.
    fn internalise(&mut self, function: ValueId) -> Result<(), Invalid> {
        self.ir.set_comdat(function, None);
        self.ir.set_linkage(function, Linkage::Internal)?;
        let mut shape = self.ir.shape(function);
        shape.flags = (shape.flags - Flags::LOCAL_UNNAMED_ADDR) | Flags::UNNAMED_ADDR;
        self.ir.set_global_shape(function, &shape)
    }

    /// Moves a body, with its debug info, into a new internal function just before its old one.
    fn move_body(&mut self, from: ValueId) -> Result<ValueId, Invalid> {
        let (ir, module) = (&mut *self.ir, self.rules.module);
        let mut name = ir.name(from).to_vec();
        while ir.find_global(module, &name).is_some() {
            name.extend_from_slice(b".merged");
        }
        let to = ir.add_global(module, &ir.shape(from), &name)?;
        ir.remove_global(to)?;
        ir.insert_global(module, to, Some(from))?;
        ir.set_function_parts(to, ir.function_parts(from))?;
        for (old, new) in ir.arguments(from).zip(ir.arguments(to)).collect::<Vec<_>>() {
            ir.set_local_name(new, ir.name_id(old));
            ir.replace_all_uses_with(old, new)?;
        }
        for block in ir.blocks(from).collect::<Vec<_>>() {
            ir.move_to(block, Position::End(to))?;
        }
        let mut attachments: Vec<Attachment> = ir.attachments(from).collect();
        ir.set_attachments(to, &attachments);
        attachments.retain(|attachment| ir.string(attachment.kind) != b"dbg");
        ir.set_attachments(from, &attachments);
        self.internalise(to)?;
        Ok(to)
    }

    fn give_way(
        &mut self,
        function: ValueId,
        fate: Fate,
        survivor: ValueId,
    ) -> Result<(), Invalid> {
        let interposable =
            self.ir.shape(function).is_interposable(self.rules.semantic_interposition);
        if !interposable {
            self.redirect_calls(function, survivor)?;
        }
        match fate {
            Fate::Keep => Ok(()),
            Fate::Thunk => self.make_thunk(function, survivor),
            Fate::Alias => {
                let (name, alias) =
                    (self.ir.name(function).to_vec(), self.make_alias(function, survivor)?);
                self.replace_and_erase(function, if interposable { alias } else { survivor })?;
                self.ir.set_name(alias, &name)
            }
            Fate::Erase => self.replace_and_erase(function, survivor),
        }
    }

    fn redirect_calls(&mut self, from: ValueId, to: ValueId) -> Result<(), Invalid> {
        let ir = &mut *self.ir;
        for callee in ir.uses(from).filter(|&at| ir.is_callee(at)).collect::<Vec<_>>() {
            ir.set_operand(callee, to)?;
            ir.locate_call(callee.user)?;
            self.changed.extend(ir.function_of(callee.user));
        }
        Ok(())
    }

    fn replace_and_erase(&mut self, function: ValueId, heir: ValueId) -> Result<(), Invalid> {
        let ir = &mut *self.ir;
        let (mut seen, mut stack) = (Set::default(), vec![function]);
        while let Some(value) = stack.pop() {
            for user in ir.uses(value).map(|at| at.user) {
                match ir.kind(user) {
                    kind if kind.is_uniqued() => stack.extend(seen.insert(user).then_some(user)),
                    Kind::Function => self.changed.push(user),
                    _ => self.changed.extend(ir.function_of(user)),
                }
            }
        }
        ir.replace_all_uses_with(function, heir)?;
        ir.erase_global(function)
    }

    /// An alias with no name yet, which the linker sees as it saw the function.
    fn make_alias(&mut self, function: ValueId, target: ValueId) -> Result<ValueId, Invalid> {
        let Shape { ty, element, binding, .. } = self.ir.shape(function);
        let shape = Shape { ty, binding, ..Shape::global(Kind::Alias, element) };
        let alias = self.ir.add_global(self.rules.module, &shape, b"")?;
        self.ir.copy_attributes(function, alias)?;
        self.ir.set_initializer(alias, Some(target))?;
        Ok(alias)
    }

    /// The thunk keeps the function's subprogram, so that a debugger still finds it by its name.
    fn make_thunk(&mut self, function: ValueId, target: ValueId) -> Result<(), Invalid> {
        let ir = &mut *self.ir;
        let attachments: Vec<Attachment> = ir.attachments(function).collect();
        ir.delete_body(function)?;
        ir.set_attachments(function, &attachments);
        let Shape { code, element, attributes, .. } = ir.shape(function);
        // `tail` promises that the callee reads nothing in this frame, where a `byval` copy lies.
        let in_frame = ir
            .attribute_sets(attributes)
            .iter()
            .any(|&set| ir.has_attribute(set, AttributeKind::ByVal));
        let flags = if in_frame { Flags::empty() } else { Flags::TAIL };
        let attributes = ir.with_function_attributes(attributes, AttributeSetId::EMPTY);
        let operands: Vec<ValueId> = [target].into_iter().chain(ir.arguments(function)).collect();
        let block = ir.create_block()?;
        ir.insert(block, Position::End(function))?;
        let call = ir.create_instruction(
            &Shape { code, element, attributes, flags, ..Shape::new(Opcode::Call) },
            &operands,
        )?;
        let result = Some(call).filter(|&call| ir.type_of(call) != TypeId::VOID);
        let end = ir.create_instruction(&Shape::new(Opcode::Ret), result.as_slice())?;
        [call, end].into_iter().try_for_each(|instruction| {
            ir.insert(instruction, Position::End(block))?;
            ir.locate_at_line_zero(instruction)
        })
    }
}
