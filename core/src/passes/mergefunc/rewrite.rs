//! Carries out the plan for one class.

use super::plan::{Action, Plan, Rules};
use super::replacements::Replacements;
use crate::ir::{Attachment, Ir, Position};
use crate::support::Invalid;
use crate::vocabulary::schema::attribute::AttributeKind;
use crate::vocabulary::{AttributeSetId, Flags, Kind, Linkage, Opcode, Shape, TypeId, ValueId};

pub(super) struct Rewriter<'a> {
    pub(super) ir: &'a mut Ir,
    pub(super) rules: &'a Rules,
    pub(super) replacements: &'a mut Replacements,
    /// Gathers the functions in which a call was redirected.
    pub(super) changed: &'a mut Vec<ValueId>,
}

impl Rewriter<'_> {
    /// Returns the function that has the body.
    pub(super) fn carry_out(&mut self, plan: &Plan) -> Result<ValueId, Invalid> {
        let mut survivor = plan.donor;
        if plan.internalises {
            self.internalise(survivor)?;
        } else if let Some(action) = plan.moves_body {
            survivor = self.move_body(plan.donor)?;
            self.give_way(plan.donor, action, survivor)?;
        }
        plan.others
            .iter()
            .try_for_each(|&(other, action)| self.give_way(other, action, survivor))?;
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
        let ir = &mut *self.ir;
        let module = self.rules.module;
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
        let all_but = |kind: &[u8]| -> Vec<Attachment> {
            ir.attachments(from).filter(|attachment| ir.string(attachment.kind) != kind).collect()
        };
        // The subprogram describes the body, and the GUID identifies the symbol.
        let moved = all_but(b"guid");
        let left = all_but(b"dbg");
        ir.set_attachments(to, &moved);
        ir.set_attachments(from, &left);
        self.internalise(to)?;
        Ok(to)
    }

    fn give_way(
        &mut self,
        function: ValueId,
        action: Action,
        survivor: ValueId,
    ) -> Result<(), Invalid> {
        let interposable =
            self.ir.shape(function).is_interposable(self.rules.semantic_interposition);
        if !interposable {
            self.redirect_calls(function, survivor)?;
        }
        match action {
            Action::Keep => Ok(()),
            Action::Thunk => self.make_thunk(function, survivor),
            Action::Alias => {
                let alias = self.make_alias(function, survivor)?;
                self.retire(function, if interposable { alias } else { survivor })
            }
            Action::Erase => self.retire(function, survivor),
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

    fn retire(&mut self, function: ValueId, replacement: ValueId) -> Result<(), Invalid> {
        self.replacements.push(function, replacement);
        self.ir.delete_body(function)
    }

    /// An alias that takes the function's name, and that the linker sees as it saw the function.
    fn make_alias(&mut self, function: ValueId, target: ValueId) -> Result<ValueId, Invalid> {
        let Shape { ty, element, binding, .. } = self.ir.shape(function);
        let shape = Shape { ty, binding, ..Shape::global(Kind::Alias, element) };
        let name = self.ir.name(function).to_vec();
        self.ir.set_name(function, b"")?;
        let alias = self.ir.add_global(self.rules.module, &shape, &name)?;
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
