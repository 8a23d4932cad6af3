//! Instructions.

use super::Printer;
use super::out::Out;
use crate::ir::Type;
use crate::vocabulary::schema::flag;
use crate::vocabulary::{
    Flags, Kind, Opcode, Ordering, Predicate, RmwOperation, Shape, TypeId, ValueId,
};

/// Begins a further line of one instruction.
const CONTINUED: &str = "\n          ";

impl Printer<'_> {
    pub(super) fn instruction(&mut self, id: ValueId, in_variadic_function: bool) {
        let ir = self.ir;
        let shape = self.ir.shape(id);
        self.out.text(" ");
        if shape.ty != TypeId::VOID {
            self.name(" %", id).text(" =");
        }
        let atomic = matches!(shape.kind, Kind::Load | Kind::Store)
            && shape.access.ordering != Ordering::NotAtomic;
        self.out
            .flag_words(&flag::TAIL_CALL, shape.flags)
            .word(shape.opcode.keyword())
            .text_if(atomic, " atomic");
        self.out.flag_words(&flag::INSTRUCTION, shape.flags);
        if shape.kind.is_call() {
            self.call(id, in_variadic_function);
        } else {
            self.operands(id, &shape);
        }
        if let Some(location) = ir.location(id) {
            self.out.text(", !dbg ");
            self.metadata(Some(location));
        }
        self.attachments(", ", id);
    }

    fn operands(&mut self, id: ValueId, shape: &Shape) -> &mut Out {
        let ir = self.ir;
        let operands = self.ir.operands(id);
        let operand = |index| ir.operand(id, index);
        self.out.text_if(!matches!(shape.kind, Kind::Unreachable | Kind::Fence), " ");
        match shape.kind {
            Kind::Return if operands.len() == 0 => self.out.text("void"),
            Kind::Binary | Kind::Compare => {
                if let Some(predicate) = Predicate::from_code(shape.opcode, shape.code) {
                    self.out.text(predicate.keyword()).text(" ");
                }
                self.typed_value(operand(0)).text(", ");
                self.value(operand(1))
            }
            Kind::Cast | Kind::VaArg => {
                self.typed_value(operand(0)).text(if shape.kind == Kind::Cast {
                    " to "
                } else {
                    ", "
                });
                self.ty(shape.ty)
            }
            Kind::GetElementPtr => {
                self.ty(shape.element).text(", ");
                self.typed_values(operands)
            }
            Kind::Load | Kind::Store | Kind::Fence | Kind::CmpXchg | Kind::AtomicRmw => {
                self.access(id, shape)
            }
            Kind::Alloca => {
                self.ty(shape.element);
                if ir.type_of(operand(0)) != TypeId::I32 || ir.integer_value(operand(0)) != Some(1)
                {
                    self.out.text(", ");
                    self.typed_value(operand(0));
                }
                let space = ir.address_space(shape.ty).unwrap_or(0);
                self.out
                    .alignment(", align ", shape)
                    .text_if(space != 0, ",")
                    .address_space(space, 0)
            }
            Kind::Phi => {
                self.ty(shape.ty).text_if(operands.len() > 0, " ");
                self.list(0..ir.operand_count(id) / 2, |printer, entry| {
                    printer.out.text("[ ");
                    printer.value(operand(2 * entry)).text(", ");
                    printer.value(operand(2 * entry + 1)).text(" ]");
                })
            }
            Kind::Switch => {
                self.typed_values(operands.take(2)).text(" [");
                for case in 1..ir.operand_count(id) / 2 {
                    self.out.text("\n    ");
                    self.typed_values([operand(2 * case), operand(2 * case + 1)]);
                }
                self.out.text("\n  ]")
            }
            Kind::IndirectBranch => {
                self.typed_value(operand(0)).text(", [");
                self.typed_values(operands.skip(1)).text("]")
            }
            Kind::ExtractValue | Kind::InsertValue => ir
                .list(shape.list)
                .iter()
                .fold(self.typed_values(operands), |out, &index| out.text(", ").number(index)),
            Kind::LandingPad => self.landing_pad(id, shape),
            Kind::Pad | Kind::CatchSwitch | Kind::CatchReturn | Kind::CleanupReturn => {
                self.funclet(id, shape)
            }
            _ => self.typed_values(operands),
        }
    }

    fn access(&mut self, id: ValueId, shape: &Shape) -> &mut Out {
        if shape.kind == Kind::Load {
            self.ty(shape.ty).text(", ");
        } else if shape.opcode == Opcode::AtomicRmw {
            self.out
                .text(RmwOperation::from_number(shape.code.into()).unwrap_or_default().keyword())
                .text(" ");
        }
        self.typed_values(self.ir.operands(id));
        let access = shape.access;
        if access.scope != 0 && access.ordering != Ordering::NotAtomic {
            self.out.text(" syncscope(");
            self.shared_string(self.ir.sync_scope_name(access.scope), Out::string).text(")");
        }
        self.out
            .word(access.ordering.keyword())
            .word(access.failure.keyword())
            .alignment(", align ", shape)
    }

    fn landing_pad(&mut self, id: ValueId, shape: &Shape) -> &mut Out {
        self.ty(shape.ty);
        if shape.flags.contains(Flags::CLEANUP) {
            self.out.text(CONTINUED).text("cleanup");
        }
        for clause in self.ir.operands(id) {
            let is_filter = matches!(self.ir.ty(self.ir.type_of(clause)), Type::Array { .. });
            self.out.text(CONTINUED).text(if is_filter { "filter " } else { "catch " });
            self.typed_value(clause);
        }
        &mut self.out
    }

    /// The instructions of Windows' exception handling, which all begin with a pad.
    fn funclet(&mut self, id: ValueId, shape: &Shape) -> &mut Out {
        let mut rest = self.ir.operands(id).skip(1);
        let returns = matches!(shape.kind, Kind::CatchReturn | Kind::CleanupReturn);
        self.out.text(if returns { "from " } else { "within " });
        self.value(self.ir.operand(id, 0));
        if shape.kind == Kind::CatchReturn {
            self.out.text(" to ");
            return self.typed_values(rest);
        }
        let unwind = if returns || shape.flags.contains(Flags::UNWINDS_TO_BLOCK) {
            rest.next()
        } else {
            None
        };
        if !returns {
            self.out.text(" [");
            self.typed_values(rest).text("]");
        }
        if shape.kind != Kind::Pad {
            self.out.text(if unwind.is_some() { " unwind " } else { " unwind to caller" });
        }
        self.typed_values(unwind)
    }

    fn call(&mut self, id: ValueId, in_variadic_function: bool) {
        let ir = self.ir;
        let call = ir.call_site(id).expect("the instruction is a call");
        let shape = call.shape;
        let arguments = call.argument_count as usize;
        let sets = ir.attribute_sets(shape.attributes);
        let set = |index: usize| sets.get(index).copied().unwrap_or_default();
        self.out.calling_convention(shape.code);
        self.attributes(set(1));
        if shape.kind != Kind::CallBranch {
            self.out.address_space(
                ir.address_space(ir.type_of(call.callee)).unwrap_or(0),
                self.program_space,
            );
        }
        let variadic = ir.signature(shape.element).is_some_and(|signature| signature.variadic);
        self.out.text(" ");
        self.ty(if variadic { shape.element } else { shape.ty }).text(" ");
        self.value(call.callee).text("(");
        let mut operands = ir.operands(id).skip(1);
        self.list(operands.by_ref().take(arguments).enumerate(), |printer, (index, argument)| {
            printer.ty(ir.type_of(argument));
            printer.attributes(set(index + 2)).text(" ");
            printer.value(argument);
        });
        self.out
            .ellipsis(in_variadic_function && shape.flags.contains(Flags::MUST_TAIL), arguments)
            .text(")");
        self.attribute_group(set(0));
        if ir.bundles(&shape).next().is_some() {
            self.out.text(" [ ");
            let bundle = |printer: &mut Self, (tag, count)| {
                printer.shared_string(tag, Out::string).text("(");
                printer.typed_values(operands.by_ref().take(count as usize)).text(")");
            };
            self.list(ir.bundles(&shape), bundle).text(" ]");
        }
        if let Some(normal) = operands.next() {
            let (open, close) =
                if shape.kind == Kind::Invoke { (" unwind ", "") } else { (" [", "]") };
            self.out.text(CONTINUED).text("to ");
            self.typed_value(normal).text(open);
            self.typed_values(operands).text(close);
        }
    }
}
