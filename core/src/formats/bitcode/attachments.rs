//! The records that attach nodes to globals and instructions: pairs of a kind and a node.

use smallvec::SmallVec;

use super::Reader;
use super::fields::Fields;
use crate::ir::Attachment;
use crate::support::Error;
use crate::vocabulary::{ListId, ValueId};

type Attachments = SmallVec<[Attachment; 16]>;

impl Reader<'_> {
    pub(super) fn attach_to_global(
        &mut self,
        global: ValueId,
        mut fields: Fields,
    ) -> Result<(), Error> {
        let mut attachments = Attachments::from_iter(self.ir.attachments(global));
        self.ir.expand(size_of_val(&*attachments))?;
        while !fields.is_empty() {
            attachments.push(self.attachment(&mut fields)?);
        }
        self.ir.make_room(2 * attachments.len())?;
        self.ir.set_attachments(global, &attachments);
        Ok(())
    }

    #[inline]
    pub(super) fn attach_to_instruction(
        &mut self,
        instruction: ValueId,
        fields: Fields,
    ) -> Result<(), Error> {
        let earlier = self.body.draft.attachments(instruction);
        // What another instruction has had has been checked.
        if let [kind, node] = *fields.0
            && earlier == ListId::EMPTY
        {
            let kind = self.names.attachment_kinds.get(kind, self.ir)?;
            let attachment = Attachment { kind, node: self.metadata.get(node)? };
            if self.body.draft.attach_again(instruction, attachment) {
                return Ok(());
            }
        }
        self.attach_any(instruction, earlier, fields)
    }

    #[inline(never)]
    fn attach_any(
        &mut self,
        instruction: ValueId,
        earlier: ListId,
        mut fields: Fields,
    ) -> Result<(), Error> {
        let mut attachments = Attachments::new();
        if earlier != ListId::EMPTY {
            attachments.extend(self.ir.attachments_in(earlier));
            self.ir.expand(size_of_val(&*attachments))?;
        }
        while let Some(&number) = fields.0.first() {
            let attachment = self.attachment(&mut fields)?;
            if self.names.attachment_kinds.bytes_of(number) == b"dbg" {
                self.body.draft.set_location(instruction, Some(attachment.node));
            } else {
                attachments.push(attachment);
            }
        }
        self.ir.make_room(2 * attachments.len())?;
        self.body.draft.attach(self.ir, instruction, &attachments);
        Ok(())
    }

    #[inline]
    fn attachment(&mut self, fields: &mut Fields) -> Result<Attachment, Error> {
        let kind = self.names.attachment_kinds.get(fields.next()?, self.ir)?;
        Ok(Attachment { kind, node: self.require_node(fields.next()?)? })
    }
}
