//! The links of doubly linked lists, for those ids or slots that have any.
//!
//! ```text
//! row    | owner 21 bits | previous 21 | next 21 | extra |
//! sparse | which of 64 have a row, the first's place | ...   | row | row | ...    what a load makes
//! dense  | pointer | ...  →  | 256 rows |                                        what an edit makes
//! ```
//!
//! A link with more bits has up to ten of them in a word beside its row.

use std::hint::cold_path;

use irweigh_subject::Row as LedgerRow;

use super::growth::{expect_growth, make_room};
use crate::vocabulary::narrow;

const SPARSE_PAGE: usize = u64::BITS as usize;
const DENSE_PAGE: usize = 4 * SPARSE_PAGE;
const LOW_BITS: usize = 21;
const HIGH_BITS: usize = 10;
const HIGH: u32 = (1 << HIGH_BITS) - 1;
const LOW: u32 = (1 << LOW_BITS) - 1;

#[derive(Clone, Copy)]
pub(super) enum Field {
    /// A value's parent, or an operand's user.
    Owner,
    Previous,
    Next,
}

#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
struct Row<X> {
    fields: u64,
    extra: X,
}

impl<X: Copy> Row<X> {
    /// The link must be short.
    #[inline(always)]
    fn set(&mut self, field: Field, link: u32) {
        let shift = field as usize * LOW_BITS;
        self.fields = self.fields & !(u64::from(LOW) << shift) | u64::from(link) << shift;
    }

    #[inline(always)]
    fn replace_extra(&mut self, extra: X) -> X {
        let old = self.extra;
        self.extra = extra;
        old
    }
}

#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
struct SparsePage {
    present: u64,
    first_row: u32,
}

/// `X` is what a row holds beside its three links. Where there is no row, all reads as 0.
#[derive(Default)]
pub(super) struct Links<X> {
    /// A dense page hides the sparse ones that it covers.
    dense: Vec<Option<Box<[Row<X>; DENSE_PAGE]>>>,
    sparse: Vec<SparsePage>,
    sparse_rows: Vec<Row<X>>,
    /// The index after the last that was given a sparse row.
    sparse_end: u32,
    /// Absent as long as all links are short.
    high: Option<Box<HighBits>>,
}

/// A word for each row. One that is not there is 0.
#[derive(Default)]
struct HighBits {
    dense: Vec<Option<Box<[u32; DENSE_PAGE]>>>,
    /// By the row's position.
    sparse: Vec<u32>,
}

impl HighBits {
    #[inline(always)]
    fn of_dense(&self, index: u32) -> u32 {
        let page = self.dense.get(index as usize / DENSE_PAGE).and_then(Option::as_ref);
        page.map_or(0, |page| page[index as usize % DENSE_PAGE])
    }

    #[inline]
    fn of_dense_mut(&mut self, index: u32) -> &mut u32 {
        let page = entry(&mut self.dense, index as usize / DENSE_PAGE);
        &mut page.get_or_insert_with(|| Box::new([0; DENSE_PAGE]))[index as usize % DENSE_PAGE]
    }
}

/// Lengthens the vector if it must.
#[inline]
fn entry<T: Default>(vector: &mut Vec<T>, at: usize) -> &mut T {
    if let Some(more) = at.checked_sub(vector.len()) {
        make_room(vector, more + 1);
        vector.resize_with(at + 1, T::default);
    }
    &mut vector[at]
}

#[cold]
fn missing(index: u32) -> ! {
    panic!("{index} has no links: it was erased, or comes from another Ir")
}

impl<X: Copy + Default> Links<X> {
    #[inline(always)]
    fn sparse_position(&self, index: u32) -> Option<usize> {
        let SparsePage { present, first_row } = *self.sparse.get(index as usize / SPARSE_PAGE)?;
        let at = index as usize % SPARSE_PAGE;
        if present == u64::MAX {
            return Some(first_row as usize + at);
        }
        let before = (present & ((1 << at) - 1)).count_ones();
        (present >> at & 1 == 1).then_some((first_row + before) as usize)
    }

    #[inline(always)]
    fn dense_row(&self, index: u32) -> Option<&Row<X>> {
        let page = self.dense.get(index as usize / DENSE_PAGE)?.as_ref()?;
        Some(&page[index as usize % DENSE_PAGE])
    }

    #[inline(always)]
    fn dense_row_mut(&mut self, index: u32) -> Option<&mut Row<X>> {
        let page = self.dense.get_mut(index as usize / DENSE_PAGE)?.as_mut()?;
        Some(&mut page[index as usize % DENSE_PAGE])
    }

    #[inline(always)]
    fn row(&self, index: u32) -> Option<&Row<X>> {
        match self.dense_row(index) {
            None => self.sparse_rows.get(self.sparse_position(index)?),
            dense => dense,
        }
    }

    fn row_mut(&mut self, index: u32) -> &mut Row<X> {
        if self.dense_row(index).is_none() {
            let at = self.sparse_position(index).unwrap_or_else(|| missing(index));
            return &mut self.sparse_rows[at];
        }
        self.dense_row_mut(index).expect("it has just been seen")
    }

    // A read is wholly in line, since even a call that is never made costs a walk its registers. A
    // write has only the case of a dense row and short links in line.

    /// All three links, in the order of [`Field`].
    #[inline(always)]
    pub(super) fn all(&self, index: u32) -> [u32; 3] {
        let mut links = unpack(self.row(index).map_or(0, |row| row.fields));
        if self.high.is_some() {
            cold_path();
            let high = self.high_word(index).unwrap_or(0);
            for (field, link) in links.iter_mut().enumerate() {
                *link |= (high >> (field * HIGH_BITS) & HIGH) << LOW_BITS;
            }
        }
        links
    }

    #[inline(always)]
    fn high_word(&self, index: u32) -> Option<u32> {
        let high = self.high.as_ref()?;
        match self.dense_row(index) {
            Some(_) => Some(high.of_dense(index)),
            None => high.sparse.get(self.sparse_position(index)?).copied(),
        }
    }

    /// The index must have a row.
    #[inline(always)]
    fn high_word_mut(&mut self, index: u32) -> &mut u32 {
        let position = self.dense_row(index).is_none().then(|| self.sparse_position(index));
        let high = self.high.get_or_insert_default();
        match position.flatten() {
            Some(position) => entry(&mut high.sparse, position),
            None => high.of_dense_mut(index),
        }
    }

    #[inline(always)]
    pub(super) fn get(&self, index: u32, field: Field) -> u32 {
        self.all(index)[field as usize]
    }

    #[inline(always)]
    pub(super) fn set(&mut self, index: u32, field: Field, link: u32) {
        let is_short = link <= LOW && self.high.is_none();
        match self.dense_row_mut(index) {
            Some(row) if is_short => row.set(field, link),
            _ => self.set_any(index, field, link),
        }
    }

    #[inline(never)]
    fn set_any(&mut self, index: u32, field: Field, link: u32) {
        self.row_mut(index).set(field, link & LOW);
        if link > LOW || self.high.is_some() {
            let shift = field as usize * HIGH_BITS;
            let word = self.high_word_mut(index);
            *word = *word & !(HIGH << shift) | link >> LOW_BITS << shift;
        }
    }

    #[inline(always)]
    pub(super) fn set_all(&mut self, index: u32, [owner, previous, next]: [u32; 3]) {
        let is_short = owner | previous | next <= LOW && self.high.is_none();
        match self.dense_row_mut(index) {
            Some(row) if is_short => row.fields = pack([owner, previous, next]),
            _ => self.set_all_of_any(index, owner, previous, next),
        }
    }

    #[inline(never)]
    fn set_all_of_any(&mut self, index: u32, owner: u32, previous: u32, next: u32) {
        self.row_mut(index).fields = pack([owner & LOW, previous & LOW, next & LOW]);
        if owner | previous | next > LOW || self.high.is_some() {
            let with_field = |word: u32, link: u32| word << HIGH_BITS | link >> LOW_BITS;
            *self.high_word_mut(index) = [next, previous, owner].into_iter().fold(0, with_field);
        }
    }

    #[inline(always)]
    pub(super) fn replace_all(&mut self, index: u32, links: [u32; 3]) -> [u32; 3] {
        let old = self.all(index);
        self.set_all(index, links);
        old
    }

    #[inline(always)]
    pub(super) fn extra(&self, index: u32) -> X {
        self.row(index).map_or_else(X::default, |row| row.extra)
    }

    #[inline(always)]
    pub(super) fn replace_extra(&mut self, index: u32, extra: X) -> X {
        match self.dense_row_mut(index) {
            Some(row) => row.replace_extra(extra),
            None => self.replace_extra_of_any(index, extra),
        }
    }

    #[inline(never)]
    fn replace_extra_of_any(&mut self, index: u32, extra: X) -> X {
        self.row_mut(index).replace_extra(extra)
    }

    /// Gives a row, and no room for others, to an index that is above all that have one.
    #[inline]
    pub(super) fn push(&mut self, index: u32, links: [u32; 3]) {
        debug_assert!(index >= self.sparse_end);
        if let Some(Some(_)) = self.dense.get(index as usize / DENSE_PAGE) {
            return self.set_all(index, links);
        }
        let number = index as usize / SPARSE_PAGE;
        if self.sparse.len() <= number {
            self.add_sparse_pages(number + 1);
        }
        self.sparse[number].present |= 1 << (index as usize % SPARSE_PAGE);
        make_room(&mut self.sparse_rows, 1);
        self.sparse_rows.push(Row { fields: pack(links), extra: X::default() });
        self.sparse_end = index + 1;
        let [owner, previous, next] = links;
        if owner | previous | next > LOW {
            self.set_all_of_any(index, owner, previous, next);
        }
    }

    fn add_sparse_pages(&mut self, count: usize) {
        let more = count - self.sparse.len();
        make_room(&mut self.sparse, more);
        let first_row = narrow(self.sparse_rows.len());
        self.sparse.resize(count, SparsePage { present: 0, first_row });
    }

    /// Gives a row to each of these indices that has none, and to their neighbours.
    #[inline]
    pub(super) fn fill(&mut self, indices: std::ops::Range<u32>) {
        let first = indices.start as usize / DENSE_PAGE;
        for number in first..(indices.end as usize).div_ceil(DENSE_PAGE) {
            if !matches!(self.dense.get(number), Some(Some(_))) {
                self.make_dense(number);
            }
        }
    }

    #[cold]
    fn make_dense(&mut self, number: usize) {
        let mut rows = Box::new([Row::default(); DENSE_PAGE]);
        let sparse = self.sparse.iter().skip(number * DENSE_PAGE / SPARSE_PAGE);
        for (start, page) in (0..DENSE_PAGE).step_by(SPARSE_PAGE).zip(sparse) {
            let SparsePage { mut present, first_row } = *page;
            for position in (first_row as usize..).take(present.count_ones() as usize) {
                let at = start + present.trailing_zeros() as usize;
                present &= present - 1;
                rows[at] = self.sparse_rows[position];
                if let Some(high) = &mut self.high
                    && let Some(&word @ 1..) = high.sparse.get(position)
                {
                    *high.of_dense_mut(narrow(number * DENSE_PAGE + at)) = word;
                }
            }
        }
        *entry(&mut self.dense, number) = Some(rows);
    }

    /// Moves the rows that are still sparse to dense pages, and frees the sparse ones.
    pub(super) fn drop_sparse(&mut self) {
        for number in 0..self.sparse.len() {
            if self.sparse[number].present != 0 {
                let first = narrow(number * SPARSE_PAGE);
                self.fill(first..first + 1);
            }
        }
        self.sparse = Vec::new();
        self.sparse_rows = Vec::new();
        self.high.iter_mut().for_each(|high| high.sparse = Vec::new());
    }

    /// The bits of each link, and of the extra.
    pub(super) fn bits_of(&self, index: u32) -> ([u64; 3], u64) {
        if self.row(index).is_none() {
            return ([0; 3], 0);
        }
        let high = if self.high_word(index).is_some_and(|word| word != 0) { HIGH_BITS } else { 0 };
        ([(LOW_BITS + high) as u64; 3], 8 * size_of::<X>() as u64)
    }

    pub(super) fn expect_growth(&mut self, factor: f32) {
        expect_growth(&mut self.sparse_rows, factor);
    }

    pub(super) fn shrink(&mut self) {
        self.dense.shrink_to_fit();
        self.sparse.shrink_to_fit();
        self.sparse_rows.shrink_to_fit();
        self.high.iter_mut().for_each(|high| high.sparse.shrink_to_fit());
    }

    /// Lists the blocks, and counts the rows as spare: the caller takes off what other rows count.
    pub(super) fn account(&self, row: &mut LedgerRow) {
        let page_bytes = size_of::<[Row<X>; DENSE_PAGE]>();
        let pages = self.dense.iter().flatten().count();
        row.add_blocks(page_bytes, pages, 0);
        row.add_vec(&self.dense);
        row.add_vec(&self.sparse);
        row.add_arena(&self.sparse_rows);
        row.split.spare += (pages * page_bytes + size_of_val(self.sparse_rows.as_slice())) as u64;
        if let Some(high) = &self.high {
            row.add_blocks(size_of_val(&**high), 1, 0);
            row.split.fields += size_of_val(&**high) as u64;
            let page_bytes = size_of::<[u32; DENSE_PAGE]>();
            let pages = high.dense.iter().flatten().count();
            row.add_blocks(page_bytes, pages, 0);
            row.add_vec(&high.dense);
            row.add_arena(&high.sparse);
            row.split.spare += (pages * page_bytes + size_of_val(high.sparse.as_slice())) as u64;
        }
    }
}

/// Each link must be short.
#[inline(always)]
fn pack([owner, previous, next]: [u32; 3]) -> u64 {
    u64::from(owner) | u64::from(previous) << LOW_BITS | u64::from(next) << (2 * LOW_BITS)
}

#[inline(always)]
fn unpack(fields: u64) -> [u32; 3] {
    [fields as u32 & LOW, (fields >> LOW_BITS) as u32 & LOW, (fields >> (2 * LOW_BITS)) as u32]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_of_any_size_survive_the_move_from_sparse_to_dense() {
        let mut random = fastrand::Rng::with_seed(1);
        for bits in [20, 21, 22, 31] {
            let mut links = Links::<u32>::default();
            let mut model = vec![([0; 3], 0); 3000];
            let link = |random: &mut fastrand::Rng| random.u32(..) >> (32 - bits);
            let mut present = Vec::new();
            for index in 0..3000 {
                if index < 200 || random.u8(..4) == 0 {
                    model[index as usize].0 = [(); 3].map(|()| link(&mut random));
                    links.push(index, model[index as usize].0);
                    present.push(index);
                }
                if index % 500 == 499 {
                    let first = random.u32(..=index);
                    links.fill(first..first + 1);
                }
                let index = *random.choice(&present).unwrap();
                let field = random.choice([Field::Owner, Field::Previous, Field::Next]).unwrap();
                let (held, extra) = &mut model[index as usize];
                held[field as usize] = link(&mut random);
                links.set(index, field, held[field as usize]);
                assert_eq!(links.replace_extra(index, index), std::mem::replace(extra, index));
            }
            for _ in 0..2 {
                let held = (0..3000).map(|index| (links.all(index), links.extra(index)));
                assert!(held.eq(model.iter().copied()));
                links.drop_sparse();
            }
        }
    }
}
