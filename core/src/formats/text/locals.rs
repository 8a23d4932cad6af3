//! The names of arguments, blocks and instructions, and the blocks that `blockaddress` names from
//! afar.

use std::borrow::Cow;

use hashbrown::hash_map::Entry;

use super::names::Name;
use super::numbered::Numbered;
use super::outline::Span;
use super::{Located, Reader, Result, check};
use crate::ir::TypedValue;
use crate::support::Error;
use crate::support::hash::Map;
use crate::vocabulary::{Kind, StrId, TypeId, ValueId};

#[derive(Clone, Copy)]
pub(super) struct Local {
    value: ValueId,
    ty: TypeId,
    /// Where it was first used, while it is not defined yet; then zero.
    awaited_at: u32,
}

pub(super) type Symbols<'a> = Map<Name<'a>, Local>;

/// The symbols of the function being read.
#[derive(Default)]
pub(super) struct Locals<'a> {
    numbered: Numbered<Option<Local>>,
    named: Map<Cow<'a, [u8]>, Local>,
    next_number: u64,
    awaited: usize,
}

impl<'a> Locals<'a> {
    #[inline(always)]
    fn get(&self, name: &Name) -> Option<Local> {
        match name {
            Name::Number(number) => self.numbered.get(*number),
            Name::Text(text) => self.named.get(&**text).copied(),
        }
    }

    /// Returns what the name meant before.
    #[inline(always)]
    fn insert(&mut self, name: Name<'a>, local: Local) -> Option<Local> {
        match name {
            Name::Number(number) => self.numbered.entry(number).replace(local),
            Name::Text(text) => self.named.insert(text, local),
        }
    }

    /// Gives a definition without a name its number.
    #[inline(always)]
    fn key(&mut self, name: Name<'a>, position: usize) -> Result<Name<'a>> {
        if name.text().is_empty() {
            name.take_number(&mut self.next_number, position).map(Name::Number)
        } else {
            Ok(name)
        }
    }
}

impl<'a> Reader<'a, '_> {
    pub(super) fn enter_function(&mut self, function: ValueId, span: Span) -> Result<()> {
        self.draft.begin(self.ir, function).at(span.start as usize)?;
        let text_length = span.len() as usize;
        let locals = &mut self.locals;
        locals.next_number = 0;
        locals.numbered.reset(text_length / 2);
        // Clearing takes time in step with the capacity, which one huge function must not impose on
        // all after it.
        if locals.named.capacity() > (1 << 14).max(text_length) {
            locals.named = Map::default();
        }
        locals.named.clear();
        for (name, stand_in) in self.addressed_blocks.remove(&function).into_iter().flatten() {
            let value = self.draft.new_block().at(span.start as usize)?;
            self.draft.adopt(value, stand_in.value);
            locals.insert(name, Local { value, ..stand_in });
            locals.awaited += 1;
        }
        Ok(())
    }

    pub(super) fn leave_function(&mut self) -> Result<()> {
        if self.locals.awaited == 0 {
            return Ok(());
        }
        let numbered =
            self.locals.numbered.numbers().filter_map(|number| self.locals.numbered.get(number));
        self.refuse_awaited(numbered.chain(self.locals.named.values().copied()))
    }

    /// After the last body, a block that is still awaited belongs to a declaration.
    pub(super) fn check_block_addresses(&self) -> Result<()> {
        self.refuse_awaited(self.addressed_blocks.values().flat_map(Map::values).copied())
    }

    fn refuse_awaited(&self, locals: impl Iterator<Item = Local>) -> Result<()> {
        let Some(position) = locals.map(|local| local.awaited_at).filter(|&at| at != 0).min()
        else {
            return Ok(());
        };
        let mut text = self.text;
        text.position = position as usize;
        Err(Error::at(text.position, format!("`%{}` is not defined in its function", text.name()?)))
    }

    /// The `%name` at the cursor.
    #[inline(always)]
    pub(super) fn local(&mut self, ty: TypeId) -> Result<ValueId> {
        let start = self.text.position;
        let name = self.text.name()?;
        match self.locals.get(&name) {
            Some(local) if local.ty == ty => Ok(local.value),
            known => self.await_local(name, known, ty, start),
        }
    }

    fn await_local(
        &mut self,
        name: Name<'a>,
        known: Option<Local>,
        ty: TypeId,
        start: usize,
    ) -> Result<ValueId> {
        if let Some(known) = known {
            return Err(self.mistyped(start, &format!("`%{name}`"), known.ty, ty));
        }
        check(self.ir.is_first_class(ty), start, "a value cannot have this type")?;
        let draft = &mut self.draft;
        let value = if ty == TypeId::LABEL { draft.new_block() } else { draft.placeholder() };
        let value = value.at(start)?;
        self.locals.insert(name, Local { value, ty, awaited_at: start as u32 });
        self.locals.awaited += 1;
        Ok(value)
    }

    /// Names an argument or an instruction.
    #[inline(always)]
    pub(super) fn define_local(
        &mut self,
        name: Name<'a>,
        TypedValue { value, ty }: TypedValue,
        position: usize,
    ) -> Result<()> {
        if !name.text().is_empty() {
            let text = self.ir.intern(name.text());
            self.draft.set_name(self.ir, value, text);
        }
        let key = self.locals.key(name, position)?;
        match self.locals.insert(key, Local { value, ty, awaited_at: 0 }) {
            None => Ok(()),
            Some(earlier) => {
                self.settle(earlier, ty, position)?;
                let is_block = earlier.ty == TypeId::LABEL;
                check(!is_block, position, "this name was used earlier for a block")?;
                self.draft.resolve(earlier.value, value);
                Ok(())
            }
        }
    }

    /// Checks a definition against what its name meant before.
    fn settle(&mut self, earlier: Local, ty: TypeId, position: usize) -> Result<()> {
        check(earlier.awaited_at != 0, position, "this name is defined twice in its function")?;
        if earlier.ty != ty {
            return Err(self.mistyped(earlier.awaited_at as usize, "this value", ty, earlier.ty));
        }
        self.locals.awaited -= 1;
        Ok(())
    }

    /// Begins the next block of the function.
    pub(super) fn define_block(&mut self, name: Name<'a>, position: usize) -> Result<()> {
        let text = self.ir.intern(name.text());
        let key = self.locals.key(name, position)?;
        let value = match self.locals.get(&key) {
            Some(earlier) => {
                self.settle(earlier, TypeId::LABEL, position).map(|()| earlier.value)?
            }
            None => self.draft.new_block().at(position)?,
        };
        self.locals.insert(key, Local { value, ty: TypeId::LABEL, awaited_at: 0 });
        self.draft.begin_block(value);
        if text != StrId::EMPTY {
            self.draft.set_name(self.ir, value, text);
        }
        Ok(())
    }

    /// The `%name` at the cursor, as a block of any function.
    pub(super) fn block_of(&mut self, function: ValueId) -> Result<ValueId> {
        let start = self.text.position;
        if self.draft.function() == Some(function) && self.text.peek() == b'%' {
            let block = self.local(TypeId::LABEL)?;
            return self.draft.stand_in(self.ir, block).at(start);
        }
        let name = self.text.name_after(b'%', "the name of a block")?;
        check(self.ir.kind(function) == Kind::Function, start, "only a function has blocks")?;
        let ir = &mut *self.ir;
        let blocks = self.addressed_blocks.entry(function).or_insert_with(|| {
            let name = |block| Name::Text(Cow::Owned(ir.name(block).to_vec()));
            let named = ir.blocks(function).filter(|&block| !ir.name(block).is_empty());
            named
                .map(|value| (name(value), Local { value, ty: TypeId::LABEL, awaited_at: 0 }))
                .collect()
        });
        match blocks.entry(name) {
            Entry::Occupied(known) => Ok(known.get().value),
            Entry::Vacant(new) => {
                check(
                    ir.is_declaration(function),
                    start,
                    "the function has no such block, and after its body a number cannot name one",
                )?;
                let value = ir.create_block().at(start)?;
                Ok(new.insert(Local { value, ty: TypeId::LABEL, awaited_at: start as u32 }).value)
            }
        }
    }
}
