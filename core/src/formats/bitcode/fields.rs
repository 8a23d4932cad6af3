//! The fields of one record, taken from the front.

use super::chunks::AT_ONCE;
use crate::support::Error;

/// Where a record is decoded to. It keeps its greatest length, so nothing is cleared between
/// records.
#[derive(Default)]
pub(super) struct Record {
    room: Vec<u64>,
    len: usize,
}

impl Record {
    #[inline]
    pub(super) fn clear(&mut self) {
        self.len = 0;
    }

    /// Appends `count` fields, for the caller to fill.
    #[inline(always)]
    pub(super) fn grow(&mut self, count: usize) -> &mut [u64] {
        &mut self.grow_with_spare(count)[..count]
    }

    /// The same with a few more behind them, which the caller may overwrite.
    #[inline(always)]
    pub(super) fn grow_with_spare(&mut self, count: usize) -> &mut [u64] {
        let start = self.len;
        self.len += count;
        if self.len + AT_ONCE > self.room.len() {
            self.enlarge();
        }
        &mut self.room[start..]
    }

    #[cold]
    pub(super) fn append_bytes(&mut self, bytes: &[u8]) {
        for (field, &byte) in self.grow(bytes.len()).iter_mut().zip(bytes) {
            *field = byte.into();
        }
    }

    #[cold]
    fn enlarge(&mut self) {
        self.room.resize((self.len + AT_ONCE).max(256), 0);
    }
}

impl std::ops::Deref for Record {
    type Target = [u64];

    #[inline]
    fn deref(&self) -> &[u64] {
        &self.room[..self.len]
    }
}

#[derive(Clone, Copy)]
pub(super) struct Fields<'r>(pub(super) &'r [u64]);

impl<'r> Fields<'r> {
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub(super) fn next(&mut self) -> Result<u64, Error> {
        self.optional().ok_or_else(too_short)
    }

    /// A field that older producers, or plainer records, leave out.
    #[inline]
    pub(super) fn optional(&mut self) -> Option<u64> {
        self.0.split_off_first().copied()
    }

    #[inline]
    pub(super) fn or_zero(&mut self) -> u64 {
        self.optional().unwrap_or(0)
    }

    #[inline]
    pub(super) fn narrow<T: TryFrom<u64>>(&mut self) -> Result<T, Error> {
        narrow(self.next()?)
    }

    #[inline]
    pub(super) fn flag(&mut self) -> Result<bool, Error> {
        Ok(self.next()? != 0)
    }

    /// One of a few numbered things. A field that is left out is the first of them.
    #[inline]
    pub(super) fn choice<T>(
        &mut self,
        decode: impl Fn(u64) -> Option<T>,
        what: &str,
    ) -> Result<T, Error> {
        let code = self.or_zero();
        decode(code).ok_or_else(|| unknown(what, code))
    }

    /// Takes a field from the back.
    pub(super) fn last(&mut self) -> Result<u64, Error> {
        self.0.split_off_last().copied().ok_or_else(too_short)
    }

    /// All that remain, each of which must fit in a word.
    pub(super) fn words<'b>(&mut self, buffer: &'b mut Vec<u32>) -> Result<&'b [u32], Error> {
        buffer.clear();
        for &field in self.rest() {
            buffer.push(narrow(field)?);
        }
        Ok(buffer)
    }

    #[inline]
    pub(super) fn take(&mut self, count: u64) -> Result<&'r [u64], Error> {
        self.0.split_off(..narrow::<usize>(count)?).ok_or_else(too_short)
    }

    /// A length, and then that many fields.
    pub(super) fn counted(&mut self) -> Result<&'r [u64], Error> {
        let count = self.next()?;
        self.take(count)
    }

    /// The fields before a zero.
    pub(super) fn terminated(&mut self) -> Result<&'r [u64], Error> {
        let length = self.0.iter().position(|&field| field == 0).ok_or_else(too_short)?;
        Ok(&self.take(length as u64 + 1)?[..length])
    }

    #[inline]
    pub(super) fn rest(&mut self) -> &'r [u64] {
        std::mem::take(&mut self.0)
    }

    /// Ends a record in which LLVM allows no further fields.
    #[inline]
    pub(super) fn finish(self) -> Result<(), Error> {
        if self.is_empty() { Ok(()) } else { Err(Error::new("a record has too many fields")) }
    }
}

#[cold]
pub(super) fn overrun() -> Error {
    Error::new("a record runs past the end of its block")
}

#[cold]
fn too_short() -> Error {
    Error::new("a record has too few fields")
}

#[cold]
pub(super) fn unknown(what: &str, code: u64) -> Error {
    Error::new(format!("unknown {what} {code}"))
}

#[inline]
pub(super) fn narrow<T: TryFrom<u64>>(field: u64) -> Result<T, Error> {
    T::try_from(field).map_err(|_| out_of_range(field))
}

#[cold]
fn out_of_range(field: u64) -> Error {
    Error::new(format!("the number {field} is out of range"))
}

/// The entry that a field selects from a list of `what`.
#[inline]
pub(super) fn pick<T: Copy>(list: &[T], index: u64, what: &str) -> Result<T, Error> {
    let entry = usize::try_from(index).ok().and_then(|index| list.get(index));
    entry.copied().ok_or_else(|| unknown(what, index))
}

/// Undoes the encoding that moves the sign to the lowest bit.
#[inline]
pub(super) fn signed(field: u64) -> i64 {
    match (field >> 1) as i64 {
        magnitude if field & 1 == 0 => magnitude,
        0 => i64::MIN,
        magnitude => -magnitude,
    }
}

/// Text that is stored one byte a field.
#[inline]
pub(super) fn text<'b>(fields: &[u64], buffer: &'b mut Vec<u8>) -> &'b [u8] {
    buffer.clear();
    buffer.extend(fields.iter().map(|&field| field as u8));
    buffer
}
