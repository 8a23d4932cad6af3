//! The records that attach nodes to globals and instructions: pairs of a kind and a node.

use smallvec::SmallVec;

use super::Reader;
use super::fields::Fields;
use crate::ir::Attachment;
use crate::support::Error;
use crate::vocabulary::{ListId, MetadataId, ValueId};

type Attachments = SmallVec<[Attachment; 16]>;

const PLACES: usize = 256;

/// The lists that records of one pair have made lately, by the kind's number and the node. Half of
/// all instructions may have one of a few hundred `!tbaa` nodes and nothing else.
#[derive(Default)]
pub(super) struct RecentLists(Vec<(u64, Option<MetadataId>, ListId)>);

impl RecentLists {
    #[inline]
    fn place(kind: u64, node: MetadataId) -> usize {
        let hash = (node.raw() ^ (kind as u32) << 24).wrapping_mul(0x9e37_79b9);
        (hash >> (u32::BITS - PLACES.ilog2())) as usize
    }

    #[inline]
    fn get(&self, kind: u64, node: MetadataId) -> Option<ListId> {
        let &(held_kind, held_node, list) = self.0.get(Self::place(kind, node))?;
        (held_kind == kind && held_node == Some(node)).then_some(list)
    }

    fn insert(&mut self, kind: u64, node: MetadataId, list: ListId) {
        self.0.resize(PLACES, Default::default());
        self.0[Self::place(kind, node)] = (kind, Some(node), list);
    }
}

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
        let list = match *fields.0 {
            [kind, node] if earlier == ListId::EMPTY => {
                let node = self.metadata.get(node)?;
                match self.recent_lists.get(kind, node) {
                    Some(list) => list,
                    None => {
                        let list = self.longer_list(instruction, earlier, fields)?;
                        // A location goes into no list, and must be set each time.
                        if list != ListId::EMPTY {
                            self.recent_lists.insert(kind, node, list);
                        }
                        list
                    }
                }
            }
            _ => self.longer_list(instruction, earlier, fields)?,
        };
        self.body.draft.set_attachments(instruction, list);
        Ok(())
    }

    #[inline(never)]
    fn longer_list(
        &mut self,
        instruction: ValueId,
        earlier: ListId,
        mut fields: Fields,
    ) -> Result<ListId, Error> {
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
        Ok(self.ir.intern_attachments(&attachments))
    }

    #[inline]
    fn attachment(&mut self, fields: &mut Fields) -> Result<Attachment, Error> {
        let kind = self.names.attachment_kinds.get(fields.next()?, self.ir)?;
        Ok(Attachment { kind, node: self.require_node(fields.next()?)? })
    }
}
