//! A function's body: its blocks, and around each instruction its name, attachments and debug
//! records.

use super::names::Name;
use super::outline::Span;
use super::{Located, Reader, Result, check};
use crate::ir::{Assignment, Attachment, DebugRecord, RecordKind};
use crate::vocabulary::{MetadataId, TypeId, ValueId};

impl<'a> Reader<'a, '_> {
    pub(super) fn body(
        &mut self,
        function: ValueId,
        arguments: &[(Name<'a>, usize)],
        span: Span,
    ) -> Result<()> {
        self.text.expect(b'{')?;
        self.enter_function(function, span)?;
        for (index, (name, position)) in arguments.iter().enumerate() {
            self.define_local(name.clone(), self.draft.argument(self.ir, index), *position)?;
        }
        check(
            self.text.peek() != b'}',
            self.text.position,
            "a function's body needs at least one block",
        )?;
        while self.text.peek() != b'}' && !self.text.at_word("uselistorder") {
            let position = self.text.position;
            let name = self.text.eat_label()?.unwrap_or(Name::NONE);
            self.define_block(name, position)?;
            while !self.statement()? {}
        }
        while self.text.eat_word("uselistorder") {
            self.skip_use_list_order()?;
        }
        self.text.expect(b'}')?;
        self.leave_function()?;
        self.draft.store(self.ir).at(span.start as usize)
    }

    fn skip_use_list_order(&mut self) -> Result<()> {
        self.typed_value()?;
        self.text.expect(b',')?;
        self.text.skip_brackets(b'{', b'}')
    }

    /// One instruction with all that belongs to it. Says whether it ends the block.
    #[inline]
    fn statement(&mut self) -> Result<bool> {
        while self.text.peek() == b'#' {
            let record = self.debug_record()?;
            self.scratch.records.push(record);
        }
        let start = self.text.position;
        let is_named = self.text.peek() == b'%';
        let name = if is_named { self.text.name()? } else { Name::NONE };
        if is_named {
            self.text.expect(b'=')?;
        }
        let (kind, result) = self.instruction()?;
        let instruction = result.value;
        if result.ty == TypeId::VOID {
            check(!is_named, start, "this instruction has no value, so it cannot have a name")?;
        } else {
            self.define_local(name, result, start)?;
        }
        if self.text.peek() == b',' {
            self.instruction_attachments(instruction)?;
        }
        if !self.scratch.records.is_empty() {
            for record in self.scratch.records.drain(..) {
                self.draft.push_record(self.ir, instruction, &record).at(start)?;
            }
        }
        Ok(kind.is_terminator())
    }

    fn instruction_attachments(&mut self, instruction: ValueId) -> Result<()> {
        self.scratch.attachments.clear();
        while self.text.eat(b',') {
            if self.text.eat_word("!dbg") {
                let location = self.node()?;
                self.draft.set_location(instruction, Some(location));
            } else {
                self.push_attachment()?;
            }
        }
        if !self.scratch.attachments.is_empty() {
            self.draft.attach(self.ir, instruction, &self.scratch.attachments);
        }
        Ok(())
    }

    /// `!kind !12`
    pub(super) fn push_attachment(&mut self) -> Result<()> {
        if !self.text.at_metadata_name() {
            return Err(self.text.expected("a metadata attachment, such as `!dbg !1`"));
        }
        let kind = self.attachment_kind();
        let node = self.node()?;
        self.scratch.attachments.push(Attachment { kind, node });
        Ok(())
    }

    #[inline]
    pub(super) fn note_debug_form(&mut self, record: bool, position: usize) -> Result<()> {
        let mixed = self.uses_records.replace(record) == Some(!record);
        check(!mixed, position, "a module cannot have both debug records and calls of `llvm.dbg.*`")
    }

    /// `#dbg_value(i32 %x, !1, !DIExpression(), !2)`
    fn debug_record(&mut self) -> Result<DebugRecord> {
        self.note_debug_form(true, self.text.position)?;
        let word = self.text.run_at(1);
        let kind = RecordKind::from_keyword(word)
            .ok_or_else(|| self.text.expected("a debug record or an instruction"))?;
        self.text.advance(1 + word.len());
        self.text.expect(b'(')?;
        let mut record = DebugRecord { kind, ..DebugRecord::default() };
        if kind == RecordKind::Label {
            record.variable = Some(self.record_node()?);
        } else {
            record.value = Some(self.record_value()?);
            record.variable = Some(self.record_node()?);
            record.expression = Some(self.record_node()?);
        }
        if kind == RecordKind::Assign {
            let id = self.record_node()?;
            let address = self.record_value()?;
            let address_expression = self.record_node()?;
            record.assignment = Some(Assignment { id, address, address_expression });
        }
        record.location = Some(self.node()?);
        self.text.expect(b')').map(|()| record)
    }

    #[inline]
    fn record_node(&mut self) -> Result<MetadataId> {
        let node = self.node()?;
        self.text.expect(b',').map(|()| node)
    }

    #[inline]
    fn record_value(&mut self) -> Result<MetadataId> {
        let value = self.local_metadata()?;
        self.text.expect(b',').map(|()| value)
    }
}
