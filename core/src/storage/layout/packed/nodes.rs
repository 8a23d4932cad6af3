//! Types, strings, lists or metadata, end to end in one arena.
//!
//! ```text
//! offsets | column |      arena | tag, length | body ... | tag, length | body ... |
//! ```

use irweigh_subject::{KindLayout, Ledger};

use super::column::Column;
use super::growth::{expect_growth, make_room};
use super::header;
use crate::storage::interface::{Element, Labels, NodeStore};
use crate::vocabulary::narrow;

pub struct PackedNodes<E> {
    /// It begins with the empty node, where the offset 0 of an id without a node leads.
    arena: Vec<E>,
    offsets: Column,
    chains: Column,
    last: u32,
    /// Elements of nodes that were replaced.
    dead: usize,
}

impl<E: Element> Default for PackedNodes<E> {
    fn default() -> Self {
        let mut arena = Vec::new();
        header::write(0, 0, &mut arena);
        // Types are few, and every check of an instruction reads some.
        let offsets = Column::plain_up_to(if size_of::<E>() > 1 { 1 << 14 } else { 1 << 10 });
        Self { arena, offsets, chains: Column::default(), last: 0, dead: 0 }
    }
}

impl<E: Element> PackedNodes<E> {
    /// The node's elements, its header included; none if the id has no node.
    #[inline]
    fn span(&self, id: u32) -> std::ops::Range<usize> {
        let at = self.offsets.get(id) as usize;
        if at == 0 {
            return 0..0;
        }
        let (_, len, header) = header::read(&self.arena[at..]);
        at..at + header + len
    }

    /// Returns where the node begins.
    #[inline(always)]
    fn append(&mut self, tag: u8, body: &[E]) -> usize {
        make_room(&mut self.arena, header::MOST + body.len().max(SHORT));
        let at = self.arena.len();
        header::write(tag, body.len(), &mut self.arena);
        extend_briefly(&mut self.arena, body);
        at
    }

    /// Closes the gaps that replaced nodes left, in place.
    #[cold]
    fn compact(&mut self) {
        let mut ids: Vec<u32> = (1..=self.last).filter(|&id| self.offsets.get(id) != 0).collect();
        ids.sort_unstable_by_key(|&id| self.offsets.get(id));
        let mut end = header::read(&self.arena).2;
        for id in ids {
            let span = self.span(id);
            self.offsets.set(id, narrow(end));
            self.arena.copy_within(span.clone(), end);
            end += span.len();
        }
        self.arena.truncate(end);
        self.dead = 0;
    }
}

/// A body of 4 to so many elements is copied in three parts that overlap, and not by a call.
const SHORT: usize = 12;

#[inline(always)]
fn extend_briefly<E: Element>(arena: &mut Vec<E>, body: &[E]) {
    if !(4..=SHORT).contains(&body.len()) {
        return arena.extend_from_slice(body);
    }
    let start = arena.len();
    arena.extend_from_slice(&[E::from(0); SHORT]);
    let last = body.len() - 4;
    for at in [0, last / 2, last] {
        arena[start..][at..at + 4].copy_from_slice(&body[at..at + 4]);
    }
    arena.truncate(start + body.len());
}

impl<E: Element> NodeStore<E> for PackedNodes<E> {
    #[inline]
    fn reserve(&mut self) -> u32 {
        self.last = narrow(self.last as usize + 1);
        self.last
    }

    #[inline(always)]
    fn push(&mut self, tag: u8, body: &[E]) -> u32 {
        let id = self.reserve();
        let at = self.append(tag, body);
        self.offsets.set(id, narrow(at));
        id
    }

    fn set(&mut self, id: u32, tag: u8, body: &[E]) {
        if self.dead > self.arena.len() / 4 {
            self.compact();
        }
        let old = self.span(id);
        let mut at = self.append(tag, body);
        self.dead += old.len();
        let len = self.arena.len() - at;
        if len <= old.len() {
            self.arena.copy_within(at.., old.start);
            self.arena.truncate(at);
            self.dead -= len;
            at = old.start;
        }
        self.offsets.set(id, narrow(at));
    }

    #[inline(always)]
    fn get(&self, id: u32) -> (u8, &[E]) {
        let node = &self.arena[self.offsets.get(id) as usize..];
        let (tag, len, header) = header::read(node);
        (tag, &node[header..header + len])
    }

    #[inline]
    fn chain(&self, id: u32) -> u32 {
        self.chains.get(id)
    }

    #[inline]
    fn set_chain(&mut self, id: u32, next: u32) {
        self.chains.set(id, next);
    }

    fn bound(&self) -> u32 {
        self.last + 1
    }

    fn extent(&self) -> usize {
        self.arena.len().max(self.last as usize)
    }

    fn expect_growth(&mut self, factor: f32) {
        expect_growth(&mut self.arena, factor);
        self.offsets.expect_growth(factor);
    }

    fn shrink(&mut self) {
        if self.dead > self.arena.len() / 64 {
            self.compact();
        }
        self.arena.shrink_to_fit();
        self.offsets.shrink();
        self.chains.shrink();
    }

    fn account(&self, ledger: &mut Ledger, labels: &Labels) {
        let mut tags = [(0, 0); 256];
        for id in (1..=self.last).filter(|&id| self.offsets.get(id) != 0) {
            let (count, bits) = &mut tags[usize::from(self.get(id).0)];
            let columns = self.offsets.bits_of(id) + self.chains.bits_of(id);
            *count += 1;
            *bits += (self.span(id).len() * size_of::<E>()) as u64 * 8 + columns;
        }
        let tags = tags.map(|(count, bits)| (count, bits / 8));
        for (tag, (count, bytes)) in (0..=u8::MAX).zip(tags).filter(|(_, (count, _))| *count > 0) {
            let row = labels.kind_row(ledger, tag);
            row.in_arena = true;
            row.count += count;
            row.split.fields += bytes;
        }
        let row = labels.store_row(ledger, "arena");
        row.add_arena(&self.arena);
        row.split.spare += size_of_val(self.arena.as_slice()) as u64;
        self.offsets.account(row);
        self.chains.account(row);
        row.split.spare -= tags.iter().map(|(_, bytes)| bytes).sum::<u64>();
    }

    fn layout(_: &str, _: &[(&str, usize)]) -> Option<KindLayout> {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_room_of_replaced_nodes_is_used_again() {
        let mut nodes = PackedNodes::<u8>::default();
        let mut random = fastrand::Rng::with_seed(3);
        let mut model = vec![Vec::new(); 50];
        let ids: Vec<u32> = model.iter().map(|_| nodes.reserve()).collect();
        for _ in 0..5000 {
            let at = random.usize(..model.len());
            model[at] = vec![random.u8(..); random.usize(..300)];
            nodes.set(ids[at], 9, &model[at]);
        }
        assert!(ids.iter().zip(&model).all(|(&id, body)| nodes.get(id) == (9, body)));
        assert!(nodes.arena.len() < 2 * 50 * 300);
    }
}
