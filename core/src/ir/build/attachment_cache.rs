//! The lists that single attachments have been given lately. Half of all instructions may have one
//! of a few hundred `!tbaa` nodes, and nothing else.

use crate::ir::Attachment;
use crate::vocabulary::ListId;

const PLACES: usize = 256;

/// Each attachment has one place, and takes it from whichever had it.
#[derive(Default)]
pub(super) struct AttachmentCache(Vec<(Option<Attachment>, ListId)>);

impl AttachmentCache {
    #[inline]
    fn place(Attachment { kind, node }: Attachment) -> usize {
        let hash = (node.raw() ^ kind.0.rotate_left(20)).wrapping_mul(0x9e37_79b9);
        (hash >> (u32::BITS - PLACES.ilog2())) as usize
    }

    #[inline]
    pub(super) fn get(&self, attachment: Attachment) -> Option<ListId> {
        let &(held, list) = self.0.get(Self::place(attachment))?;
        (held == Some(attachment)).then_some(list)
    }

    pub(super) fn insert(&mut self, attachment: Attachment, list: ListId) {
        self.0.resize(PLACES, Default::default());
        self.0[Self::place(attachment)] = (Some(attachment), list);
    }
}
