//! Constant expressions that LLVM has retired since version 15, such as `icmp` and `zext`.
//!
//! Text can no longer spell them. Like LLVM, the reader turns each use into instructions, and gives
//! those the names that LLVM does, so that both hold the same module.

use super::Reader;
use super::fields::unknown;
use crate::ir::expansion::{OPERAND_BYTES, VALUE_BYTES};
use crate::ir::{Position, TypedValue};
use crate::support::Error;
use crate::support::hash::Map;
use crate::vocabulary::{Kind, ListId, Opcode, Shape, TypeId, ValueId};

/// What the current function has had expanded.
#[derive(Default)]
pub(super) struct Expansions {
    /// The predecessor for which an operand of a `phi` is being read.
    pub(super) incoming: Option<ValueId>,
    /// A `phi` cannot have instructions before it, so they go into a new block on the edge.
    edges: Vec<Edge>,
    edge_blocks: Map<(ValueId, ValueId), ValueId>,
    /// A `phi` that names one predecessor twice must have the same value for both.
    phi_operands: Map<(usize, ValueId), TypedValue>,
    names_taken: Vec<&'static str>,
    last_suffix: u32,
}

/// Its ends are blocks of the draft. The block on it is a real one, and in no function yet.
struct Edge {
    from: ValueId,
    to: ValueId,
    block: ValueId,
}

impl Reader<'_> {
    /// Computes a constant in instructions, just before the instruction that is being read.
    #[cold]
    pub(super) fn expand(&mut self, number: u32) -> Result<TypedValue, Error> {
        let to = self.current_block()?;
        let Some(from) = self.body.expansions.incoming else {
            return self.expand_into(None, number, &mut Map::default());
        };
        let use_site = (self.body.instructions.len(), from);
        if let Some(&value) = self.body.expansions.phi_operands.get(&use_site) {
            return Ok(value);
        }
        let block = match self.body.expansions.edge_blocks.get(&(from, to)) {
            Some(&block) => block,
            None => {
                let block = self.ir.create_block()?;
                self.name_expansion(TypedValue::block(block), "phi.constexpr");
                self.body.expansions.edge_blocks.insert((from, to), block);
                self.body.expansions.edges.push(Edge { from, to, block });
                block
            }
        };
        let value = self.expand_into(Some(block), number, &mut Map::default())?;
        self.body.expansions.phi_operands.insert(use_site, value);
        Ok(value)
    }

    /// Recurses no deeper than constants may nest.
    fn expand_into(
        &mut self,
        edge_block: Option<ValueId>,
        number: u32,
        made: &mut Map<u32, TypedValue>,
    ) -> Result<TypedValue, Error> {
        if let (Some(value), ty) = self.values.get(number.into())? {
            return Ok(TypedValue { value, ty });
        }
        if let Some(&known) = made.get(&number) {
            return Ok(known);
        }
        let (shape, numbers) =
            self.constants.get(number).ok_or_else(|| unknown("value", number.into()))?;
        let numbers = numbers.to_vec();
        let operands = numbers.into_iter().map(|number| self.expand_into(edge_block, number, made));
        let operands = operands.collect::<Result<Vec<_>, _>>()?;
        // Every use gets instructions of its own, and an aggregate one for each element.
        self.ir.expand(operands.len() * (VALUE_BYTES + OPERAND_BYTES))?;
        let result = if shape.kind == Kind::Aggregate {
            self.expand_aggregate(edge_block, shape.ty, &operands)?
        } else {
            let shape = Shape { list: ListId::EMPTY, ..shape };
            self.append_expansion(edge_block, &shape, &operands, "constexpr")?
        };
        made.insert(number, result);
        Ok(result)
    }

    fn expand_aggregate(
        &mut self,
        edge_block: Option<ValueId>,
        ty: TypeId,
        elements: &[TypedValue],
    ) -> Result<TypedValue, Error> {
        let mut whole = TypedValue { value: self.ir.poison(ty)?, ty };
        for (&element, index) in elements.iter().zip(0..) {
            let mut shape = Shape::new(Opcode::InsertValue);
            let mut operands = vec![whole, element];
            if self.ir.lanes(ty).1.is_some() {
                shape = Shape::new(Opcode::InsertElement);
                let lane = self.ir.integer(TypeId::I32, index.into())?;
                operands.push(TypedValue { value: lane, ty: TypeId::I32 });
            } else {
                shape.list = self.ir.intern_list(&[index]);
            }
            whole = self.append_expansion(edge_block, &shape, &operands, "constexpr.ins")?;
        }
        Ok(whole)
    }

    /// Makes an instruction in the block on an edge, or else in the draft.
    fn append_expansion(
        &mut self,
        edge_block: Option<ValueId>,
        shape: &Shape,
        operands: &[TypedValue],
        stem: &'static str,
    ) -> Result<TypedValue, Error> {
        let result = if let Some(block) = edge_block {
            let operands = Vec::from_iter(operands.iter().map(|operand| operand.value));
            let value = self.ir.create_instruction(shape, &operands)?;
            self.ir.insert(value, Position::End(block))?;
            TypedValue { value, ty: self.ir.type_of(value) }
        } else {
            self.body.draft.append(self.ir, shape, operands)?
        };
        self.name_expansion(result, stem);
        Ok(result)
    }

    fn name_expansion(&mut self, local: TypedValue, stem: &'static str) {
        let expansions = &mut self.body.expansions;
        let name = if expansions.names_taken.contains(&stem) {
            expansions.last_suffix += 1;
            format!("{stem}{}", expansions.last_suffix)
        } else {
            expansions.names_taken.push(stem);
            stem.to_owned()
        };
        let name = self.ir.intern(name.as_bytes());
        if local.is_drafted() {
            self.body.draft.set_name(self.ir, local.value, name);
        } else {
            self.ir.set_local_name(local.value, name);
        }
    }

    /// Leads each edge through its new block, now that the body has been stored.
    #[inline]
    pub(super) fn finish_expansions(&mut self) -> Result<(), Error> {
        if self.body.expansions.names_taken.is_empty() {
            return Ok(());
        }
        let ir = &mut *self.ir;
        for Edge { from, to, block } in std::mem::take(&mut self.body.expansions).edges {
            let from = self.body.draft.id(from);
            let to = self.body.draft.id(to);
            let branch = ir.create_instruction(&Shape::new(Opcode::Br), &[to])?;
            ir.insert(branch, Position::End(block))?;
            ir.insert(block, Position::Before(to))?;
            if let Some(branch) = ir.last_instruction(from) {
                let redirect = |operand| if operand == to { block } else { operand };
                ir.set_operands(branch, &Vec::from_iter(ir.operands(branch).map(redirect)))?;
            }
            let phis = ir.instructions(to).take_while(|&id| ir.kind(id) == Kind::Phi);
            for phi in Vec::from_iter(phis) {
                // However many edges there were, there is now one.
                let mut entries = Vec::from_iter(ir.operands(phi)).as_chunks::<2>().0.to_vec();
                if let Some(first) = entries.iter_mut().find(|entry| entry[1] == from) {
                    first[1] = block;
                }
                entries.retain(|entry| entry[1] != from);
                ir.set_operands(phi, entries.as_flattened())?;
            }
        }
        Ok(())
    }
}
