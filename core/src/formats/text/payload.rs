//! The integer payloads of attributes, each of which has a syntax of its own.

use super::Result;
use super::scanner::Scanner;
use crate::vocabulary::Align;
use crate::vocabulary::schema::KeywordTable;
use crate::vocabulary::schema::attribute::{
    ALL_BYTES, ALLOC_KINDS, ASYNCHRONOUS_TABLE, CAPTURE_COMPONENTS, DENORMAL_MODES, FLOAT_CLASSES,
    IntegerSyntax, MEMORY_ACCESSES, MEMORY_LOCATIONS, OTHER_MEMORY, TARGET_MEMORY,
};

impl Scanner<'_> {
    /// What follows the attribute's keyword. Inside `attributes #0 = { ... }`, alignments are
    /// written `align=8`.
    #[inline]
    pub(super) fn integer_payload(&mut self, syntax: IntegerSyntax, in_group: bool) -> Result<u64> {
        match syntax {
            IntegerSyntax::Alignment | IntegerSyntax::StackAlignment if in_group => {
                self.expect(b'=')?;
                return self.alignment().map(Align::bytes);
            }
            IntegerSyntax::Alignment if self.peek() != b'(' => {
                return self.alignment().map(Align::bytes);
            }
            IntegerSyntax::UnwindTable if self.peek() != b'(' => return Ok(ASYNCHRONOUS_TABLE),
            IntegerSyntax::DeadBytes if self.peek() != b'(' => return Ok(ALL_BYTES),
            _ => self.expect(b'(')?,
        }
        let start = *self;
        let value = match syntax {
            IntegerSyntax::Alignment | IntegerSyntax::StackAlignment => self.alignment()?.bytes(),
            IntegerSyntax::Bytes | IntegerSyntax::DeadBytes => match self.unsigned(u64::MAX)? {
                0 => return Err(start.error("the number of bytes cannot be zero")),
                bytes => bytes,
            },
            IntegerSyntax::AllocKind => self.allocation_kinds()?,
            IntegerSyntax::AllocSize => match self.one_or_two()? {
                (size, count) if Some(size) == count => {
                    return Err(start.error("`allocsize` names one argument twice"));
                }
                (size, count) => size << 32 | count.unwrap_or(u32::MAX.into()),
            },
            IntegerSyntax::VScaleRange => {
                self.one_or_two().map(|(min, max)| min << 32 | max.unwrap_or(min))?
            }
            IntegerSyntax::Captures => self.captures()?,
            IntegerSyntax::Denormals => self.denormals()?.into(),
            IntegerSyntax::Memory => self.memory_effects()?,
            IntegerSyntax::FloatClasses => self.float_classes()?,
            IntegerSyntax::UnwindTable if self.eat_word("sync") => 1,
            IntegerSyntax::UnwindTable if self.eat_word("async") => ASYNCHRONOUS_TABLE,
            IntegerSyntax::UnwindTable => return Err(self.expected("`sync` or `async`")),
        };
        self.expect(b')').map(|()| value)
    }

    /// The number after `align`.
    #[inline(always)]
    pub(super) fn alignment(&mut self) -> Result<Align> {
        let start = *self;
        Align::from_bytes(self.unsigned(u64::MAX)?).ok_or_else(|| {
            start.error("an alignment must be a power of two, and at most 4294967296")
        })
    }

    /// The value of the name at the cursor.
    #[inline]
    pub(super) fn one_of(&mut self, names: &KeywordTable) -> Result<u32> {
        self.eat_keyword(|word| names.value(word))
            .ok_or_else(|| self.expected(&format!("a known {}", names.noun)))
    }

    fn one_or_two(&mut self) -> Result<(u64, Option<u64>)> {
        let first = self.unsigned32()?.into();
        Ok((first, if self.eat(b',') { Some(self.unsigned32()?.into()) } else { None }))
    }

    fn allocation_kinds(&mut self) -> Result<u64> {
        let start = *self;
        self.string()?.split(|&byte| byte == b',').try_fold(0, |kinds, name| {
            match ALLOC_KINDS.value(name) {
                Some(kind) => Ok(kinds | u64::from(kind)),
                None => Err(start
                    .error(format!("`{}` is no allocation kind", String::from_utf8_lossy(name)))),
            }
        })
    }

    fn captures(&mut self) -> Result<u64> {
        let mut other = None;
        let mut current = None;
        loop {
            let start = *self;
            match self.eat_key() {
                Some(b"ret") if other.is_none() => other = Some(current.take().unwrap_or(0)),
                Some(_) => {
                    return Err(start.error("`captures` takes one `ret:` and no other label"));
                }
                None => {}
            }
            current = match (current, self.one_of(&CAPTURE_COMPONENTS)?) {
                (Some(0), _) | (Some(_), 0) => {
                    return Err(start.error("`none` cannot be joined with other components"));
                }
                (before, component) => Some(before.unwrap_or(0) | component),
            };
            if !self.eat(b',') {
                let returned = current.unwrap_or(0);
                return Ok(u64::from(other.unwrap_or(returned) << 4 | returned));
            }
        }
    }

    /// `ieee`, `float: dynamic` or both. `float` follows the other types unless it is named.
    fn denormals(&mut self) -> Result<u32> {
        let mut general = 0;
        if self.run_at(0) != b"float" {
            general = self.denormal_modes()?;
            if !self.eat(b',') {
                return Ok(general << 4 | general);
            }
        }
        let start = *self;
        if self.eat_key() != Some(b"float") {
            return Err(start.expected("`float:`"));
        }
        Ok(self.denormal_modes()? << 4 | general)
    }

    /// `results|operands`, or one mode for both.
    fn denormal_modes(&mut self) -> Result<u32> {
        let results = self.one_of(&DENORMAL_MODES)?;
        let operands = if self.eat(b'|') { self.one_of(&DENORMAL_MODES)? } else { results };
        Ok(operands << 2 | results)
    }

    fn memory_effects(&mut self) -> Result<u64> {
        let mut effects = 0;
        let mut seen_location = false;
        loop {
            let start = *self;
            if let Some(key) = self.eat_key() {
                let locations = match MEMORY_LOCATIONS.value(key) {
                    Some(shift) => 1 << shift,
                    None if key == b"target_mem" => TARGET_MEMORY,
                    None => return Err(start.expected("a known memory location")),
                };
                let access = self.one_of(&MEMORY_ACCESSES)?;
                effects = effects & !(3 * locations) | (access * locations);
                seen_location = true;
            } else if seen_location {
                return Err(
                    start.error("the default kind of access must come before the locations")
                );
            } else {
                let access = self.one_of(&MEMORY_ACCESSES)?;
                effects = MEMORY_LOCATIONS
                    .entries
                    .iter()
                    .fold(access << OTHER_MEMORY, |all, entry| all | access << entry.1);
            }
            if !self.eat(b',') {
                return Ok(effects.into());
            }
        }
    }

    fn float_classes(&mut self) -> Result<u64> {
        if self.at_integer() {
            return self
                .integer_in(1, FLOAT_CLASSES.constant("all").into())
                .map(|classes| classes as u64);
        }
        let mut classes = self.one_of(&FLOAT_CLASSES)?;
        while self.peek() != b')' {
            classes |= self.one_of(&FLOAT_CLASSES)?;
        }
        Ok(classes.into())
    }
}
