//! A function's body while it is being read.
//!
//! A reader checks each instruction as it meets it, but stores the body only when it has all of it.
//! A layout thus sees the size of the body and the end of every forward reference, and can write
//! each part once. Until then the local values go by draft ids, which mean nothing to an [`Ir`].

use super::TypedValue;
use super::attachment_cache::AttachmentCache;
use super::shape_cache::ShapeCache;
use crate::ir::{Attachment, DebugRecord, Ir};
use crate::storage::tags::md;
use crate::storage::{Body, BodyOperand, BodyValue};
use crate::support::hash::Map;
use crate::support::{Invalid, limits, require};
use crate::vocabulary::{
    Kind, ListId, MetadataId, MetadataIndex, Shape, StrId, TypeId, ValueId, narrow,
};

/// The position of a value that has been named but not yet defined.
const AWAITED: u32 = u32::MAX;

/// How many links are zeroed at once.
const LINKS_AHEAD: usize = 64;

/// One serves all the functions of a module in turn.
#[derive(Default)]
pub(crate) struct Draft {
    function: Option<ValueId>,
    result: TypeId,
    body: Body,
    shapes: ShapeCache,
    lists: AttachmentCache,
    /// By the number of a draft id, the metadata that is to name it.
    cells: Vec<Option<MetadataIndex>>,
    /// The bound of the metadata when the body began.
    first_metadata: usize,
    /// For each block whose address is taken, the real block that the constant holds meanwhile.
    stand_ins: Map<ValueId, ValueId>,
    /// By position, the ids of the body that was stored last.
    ids: Vec<ValueId>,
}

#[inline]
fn set_link(links: &mut Vec<u32>, at: usize, word: u32) {
    if links.len() <= at {
        links.resize(at + LINKS_AHEAD, 0);
    }
    links[at] = word;
}

#[cold]
fn too_large() -> Invalid {
    Invalid::limit("the function would outgrow the range of 32-bit ids")
}

impl Draft {
    /// Begins the body of a function that has none, and whose arguments nothing uses.
    pub(crate) fn begin(&mut self, ir: &Ir, function: ValueId) -> Result<(), Invalid> {
        let signature = ir.signature(ir.shape(function).element);
        self.function = Some(function);
        self.result = signature.map_or(TypeId::VOID, |signature| signature.result);
        self.first_metadata = ir.metadata_bound();
        self.cells.clear();
        self.shapes.tidy(&mut self.body);
        self.body.clear();
        self.body.arguments.extend(ir.arguments(function));
        (0..narrow(self.body.arguments.len())).try_for_each(|at| self.new_id(at, false).map(drop))
    }

    /// The function whose body has been begun and not yet stored.
    #[inline]
    pub(crate) fn function(&self) -> Option<ValueId> {
        self.function
    }

    pub(crate) fn argument_count(&self) -> usize {
        self.body.arguments.len()
    }

    #[inline]
    pub(crate) fn argument(&self, ir: &Ir, index: usize) -> TypedValue {
        let ty = ir.type_of(self.body.arguments[index]);
        TypedValue { value: Body::draft_id(index, false), ty }
    }

    #[inline(always)]
    fn new_id(&mut self, position: u32, is_block: bool) -> Result<ValueId, Invalid> {
        let number = self.body.positions.len();
        if number >= Body::DRAFT_IDS {
            return Err(too_large());
        }
        self.body.positions.push(position);
        Ok(Body::draft_id(number, is_block))
    }

    /// A block that [`Self::begin_block`] must later be given.
    #[inline]
    pub(crate) fn new_block(&mut self) -> Result<ValueId, Invalid> {
        self.new_id(AWAITED, true)
    }

    /// The instructions up to the next terminator go into this block.
    #[inline(always)]
    pub(crate) fn begin_block(&mut self, block: ValueId) {
        self.body.positions[Body::number(block)] = self.push_value(Body::BLOCK_SHAPE);
    }

    /// Returns its position. Its operands are to follow.
    #[inline(always)]
    fn push_value(&mut self, shape: u32) -> u32 {
        let body = &mut self.body;
        let position = body.arguments.len() + body.values.len();
        body.values.push(BodyValue { shape, first_operand: body.operands.len() as u32 });
        position as u32
    }

    /// Stands for a value that is used before it is defined. It must be resolved.
    #[inline]
    pub(crate) fn placeholder(&mut self) -> Result<ValueId, Invalid> {
        self.new_id(AWAITED, false)
    }

    /// Makes a placeholder mean the instruction that has just been appended.
    #[inline]
    pub(crate) fn resolve(&mut self, placeholder: ValueId, instruction: ValueId) {
        let number = Body::number(instruction);
        self.body.positions[Body::number(placeholder)] = self.body.positions[number];
        if let Some(cell) = self.cells.get_mut(Body::number(placeholder)).and_then(Option::take) {
            *self.cell(number) = Some(cell);
        }
    }

    /// Checks an instruction, and puts it at the end of the block that was begun last.
    #[inline(never)]
    pub(crate) fn append(
        &mut self,
        ir: &mut Ir,
        shape: &Shape,
        operands: &[TypedValue],
    ) -> Result<TypedValue, Invalid> {
        self.append_inline(ir, shape, operands)
    }

    /// The same for where the kind is known, so that only its own rule is left.
    #[inline(always)]
    pub(crate) fn append_inline(
        &mut self,
        ir: &mut Ir,
        shape: &Shape,
        operands: &[TypedValue],
    ) -> Result<TypedValue, Invalid> {
        let shape = ir.checked_instruction_inline(shape, operands)?;
        if shape.kind == Kind::Return {
            super::check_result(self.result, operands.first().map(|operand| operand.ty))?;
        }
        let number = self.shapes.number(&mut self.body, &shape, operands.len() as u32);
        let user = self.body.values.len() as u32;
        let position = self.push_value(number);
        for operand in operands {
            self.body.operands.push(BodyOperand { value: operand.value, user });
        }
        Ok(TypedValue { value: self.new_id(position, false)?, ty: shape.ty })
    }

    /// Where a block or an instruction that has been defined is among the values.
    #[inline]
    fn place(&self, local: ValueId) -> usize {
        self.body.positions[Body::number(local)] as usize - self.body.arguments.len()
    }

    /// Names a local value that has been defined.
    #[inline]
    pub(crate) fn set_name(&mut self, ir: &mut Ir, local: ValueId, name: StrId) {
        if let Some(&argument) = self.body.arguments.get(Body::number(local)) {
            return ir.set_local_name(argument, name);
        }
        let at = self.place(local);
        set_link(&mut self.body.names, at, name.0);
    }

    #[inline]
    pub(crate) fn set_location(&mut self, instruction: ValueId, location: Option<MetadataId>) {
        let at = self.place(instruction);
        set_link(&mut self.body.locations, at, MetadataId::raw_or_zero(location));
    }

    #[inline]
    pub(crate) fn attachments(&self, instruction: ValueId) -> ListId {
        ListId(self.body.attachments.get(self.place(instruction)).copied().unwrap_or(0))
    }

    /// Replaces an instruction's attachments, among which `!dbg` must not be.
    #[inline]
    pub(crate) fn attach(&mut self, ir: &mut Ir, instruction: ValueId, attachments: &[Attachment]) {
        if let &[only] = attachments
            && self.attach_again(instruction, only)
        {
            return;
        }
        let list = ir.intern_attachments(attachments);
        if let &[only] = attachments {
            self.lists.insert(only, list);
        }
        self.set_attachments(instruction, list);
    }

    /// The same for one attachment, if another instruction has just had it. Says whether it did.
    #[inline(always)]
    pub(crate) fn attach_again(&mut self, instruction: ValueId, attachment: Attachment) -> bool {
        self.lists.get(attachment).map(|list| self.set_attachments(instruction, list)).is_some()
    }

    #[inline]
    fn set_attachments(&mut self, instruction: ValueId, attachments: ListId) {
        let at = self.place(instruction);
        set_link(&mut self.body.attachments, at, attachments.0);
    }

    /// Adds a record after the others that stand before an instruction.
    #[inline]
    pub(crate) fn push_record(
        &mut self,
        ir: &mut Ir,
        instruction: ValueId,
        record: &DebugRecord,
    ) -> Result<(), Invalid> {
        let position = self.body.positions[Body::number(instruction)];
        self.body.records.push((position, ir.record_words(record)?));
        Ok(())
    }

    #[inline]
    fn cell(&mut self, number: usize) -> &mut Option<MetadataIndex> {
        if self.cells.len() <= number {
            self.cells.resize(self.body.positions.len(), None);
        }
        &mut self.cells[number]
    }

    /// [`Ir::value_metadata`] for a value that may be local. That of a local one is only reserved
    /// until the body is stored.
    #[inline]
    pub(crate) fn value_metadata(
        &mut self,
        ir: &mut Ir,
        value: ValueId,
    ) -> Result<MetadataId, Invalid> {
        ir.make_room(2)?;
        if !Body::is_draft(value) {
            return ir.value_metadata(value);
        }
        let cell = self.cell(Body::number(value));
        Ok(MetadataId::from_index(*cell.get_or_insert_with(|| ir.store.reserve_metadata())))
    }

    /// A real block for a constant to hold in the place of a block of this body.
    pub(crate) fn stand_in(&mut self, ir: &mut Ir, block: ValueId) -> Result<ValueId, Invalid> {
        require(Body::is_draft_block(block), "a block address needs a function and a block")?;
        if let Some(&known) = self.stand_ins.get(&block) {
            return Ok(known);
        }
        let stand_in = ir.create_block()?;
        self.adopt(block, stand_in);
        Ok(stand_in)
    }

    /// Takes a real block that constants have held since before the body began as a stand-in.
    pub(crate) fn adopt(&mut self, block: ValueId, stand_in: ValueId) {
        self.stand_ins.insert(block, stand_in);
    }

    /// Gives the function its body. Every block must have ended, and every placeholder be resolved.
    pub(crate) fn store(&mut self, ir: &mut Ir) -> Result<(), Invalid> {
        let function = self.function.take().expect("a body has been begun");
        let body = &self.body;
        debug_assert!(!body.positions.contains(&AWAITED));
        if body.operands.len() >= limits::IDS / 2 {
            return Err(too_large());
        }
        ir.make_room(body.values.len() + body.operands.len() + body.records.len())?;
        self.ids.clone_from(&body.arguments);
        ir.store.add_body(function, body, &mut self.ids);
        self.define_cells(ir);

        let mut stand_ins = Vec::from_iter(std::mem::take(&mut self.stand_ins));
        stand_ins.sort_unstable();
        for (block, stand_in) in stand_ins {
            ir.replace(stand_in, self.id(block));
            ir.store.destroy(stand_in);
        }
        Ok(())
    }

    fn define_cells(&self, ir: &mut Ir) {
        for (&cell, &position) in self.cells.iter().zip(&self.body.positions) {
            if cell.is_some() {
                let value = self.ids[position as usize];
                ir.named_by_metadata.insert(value.index());
                let defined = ir.store.intern_metadata(md::VALUE, &[value.raw()], cell);
                debug_assert_eq!(Some(defined), cell, "no metadata has named the value before");
            }
        }
        if !self.cells.is_empty() {
            ir.note_holders_from(self.first_metadata);
        }
    }

    /// What a draft id of the body that was stored last has become.
    pub(crate) fn id(&self, local: ValueId) -> ValueId {
        self.ids[self.body.positions[Body::number(local)] as usize]
    }
}
