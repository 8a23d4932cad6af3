//! Variables, functions, aliases, indirect functions and comdats.

use std::collections::VecDeque;

use super::Reader;
use super::fields::{Fields, narrow, pick, unknown};
use super::flags::{self, alignment};
use crate::ir::{Comdat, FunctionParts, GlobalExtras, Selection};
use crate::support::Error;
use crate::vocabulary::schema::calling_convention;
use crate::vocabulary::{
    ComdatId, DllStorage, Flags, Kind, Linkage, Shape, StrId, ThreadLocal, ValueId, Visibility,
};

#[derive(Default)]
pub(super) struct Globals {
    pub(super) sections: Vec<StrId>,
    pub(super) collectors: Vec<StrId>,
    /// The functions whose bodies are still to come, in order.
    pub(super) bodies: VecDeque<ValueId>,
    /// The constants that globals hold come after them. Each is a value's number from 1, or 0.
    operands: Vec<(ValueId, [u32; 3])>,
}

/// A global's record, decoded.
struct Draft {
    shape: Shape,
    extras: GlobalExtras,
    comdat: u64,
    /// The initializer, or a function's personality, prefix and prologue.
    operands: [u32; 3],
    has_body: bool,
}

impl<'a> Reader<'a> {
    pub(super) fn comdat(&mut self, mut fields: Fields) -> Result<(), Error> {
        let name = self.symbol(&mut fields)?;
        let name = self.ir.intern(name);
        let code = fields.next()?;
        let selection = Selection::from_number(code.wrapping_sub(1));
        let selection = selection.ok_or_else(|| unknown("comdat selection", code))?;
        self.ir.expand(self.ir.string(name).len())?;
        self.ir.module_mut(self.module).add_comdat(Comdat { name, selection });
        Ok(())
    }

    pub(super) fn global(&mut self, kind: Kind, mut fields: Fields) -> Result<(), Error> {
        let name = self.symbol(&mut fields)?;
        let shape = Shape::global(kind, self.ty(&mut fields)?);
        let extras = GlobalExtras::default();
        let mut draft = Draft { shape, extras, comdat: 0, operands: [0; 3], has_body: false };
        match kind {
            Kind::Variable => self.variable(&mut draft, &mut fields)?,
            Kind::Function => self.function(&mut draft, &mut fields)?,
            _ => self.alias(&mut draft, &mut fields)?,
        }
        fields.finish()?;

        draft.shape.list = self.ir.intern_extras(draft.extras);
        let global = self.ir.add_global(self.module, &draft.shape, name)?;
        self.values.push(Some(global), draft.shape.ty);
        if let Some(index) = draft.comdat.checked_sub(1) {
            pick(&self.ir.module(self.module).comdats, index, "comdat")?;
            self.ir.set_comdat(global, Some(ComdatId(index as u32)));
        }
        if draft.operands != [0; 3] {
            self.globals.operands.push((global, draft.operands));
        }
        if draft.has_body {
            self.globals.bodies.push_back(global);
        }
        Ok(())
    }

    fn variable(&mut self, draft: &mut Draft, fields: &mut Fields) -> Result<(), Error> {
        const CODE_MODELS: [&str; 6] = ["", "tiny", "small", "kernel", "medium", "large"];
        let shape = &mut draft.shape;
        let packed = fields.next()?;
        shape.flags.set(Flags::CONSTANT, packed & 1 != 0);
        shape.ty = self.ir.pointer_type(narrow(packed >> 2)?)?;
        draft.operands[0] = fields.narrow()?;
        shape.binding.linkage = linkage(fields.next()?)?;
        shape.access.align = alignment(fields.next()?)?;
        draft.extras.section = optional_name(&self.globals.sections, fields.next()?, "section")?;
        // A plain variable ends here.
        shape.binding.visibility = fields.choice(Visibility::from_number, "visibility")?;
        shape.binding.thread_local = fields.choice(ThreadLocal::from_number, "thread model")?;
        shape.flags |= unnamed_address(fields.or_zero())?;
        shape.flags.set(Flags::EXTERNALLY_INITIALIZED, fields.or_zero() != 0);
        shape.binding.dll_storage = fields.choice(DllStorage::from_number, "DLL storage")?;
        draft.comdat = fields.or_zero();
        shape.attributes = self.attributes(fields.or_zero())?;
        shape.flags.set(Flags::DSO_LOCAL, fields.or_zero() != 0);
        draft.extras.partition = self.partition(fields)?;
        shape.flags |= flags::decode(fields.or_zero(), flags::SANITIZER)?;
        let code_model = pick(&CODE_MODELS, fields.or_zero(), "code model")?;
        draft.extras.code_model = self.ir.intern(code_model.as_bytes());
        Ok(())
    }

    fn function(&mut self, draft: &mut Draft, fields: &mut Fields) -> Result<(), Error> {
        let shape = &mut draft.shape;
        shape.code = convention(fields.next()?)?;
        draft.has_body = !fields.flag()?;
        shape.binding.linkage = linkage(fields.next()?)?;
        shape.attributes = self.attributes(fields.next()?)?;
        shape.access.align = alignment(fields.next()?)?;
        draft.extras.section = optional_name(&self.globals.sections, fields.next()?, "section")?;
        shape.binding.visibility = fields.choice(Visibility::from_number, "visibility")?;
        draft.extras.collector =
            optional_name(&self.globals.collectors, fields.next()?, "collector")?;
        shape.flags |= unnamed_address(fields.next()?)?;
        let prologue = fields.narrow()?;
        shape.binding.dll_storage = fields.choice(DllStorage::from_number, "DLL storage")?;
        draft.comdat = fields.next()?;
        let prefix = fields.narrow()?;
        let personality = fields.narrow()?;
        draft.operands = [personality, prefix, prologue];
        shape.flags.set(Flags::DSO_LOCAL, fields.or_zero() != 0);
        shape.ty = self.ir.pointer_type(narrow(fields.or_zero())?)?;
        draft.extras.partition = self.partition(fields)?;
        Ok(())
    }

    fn alias(&mut self, draft: &mut Draft, fields: &mut Fields) -> Result<(), Error> {
        let shape = &mut draft.shape;
        shape.ty = self.ir.pointer_type(fields.narrow()?)?;
        draft.operands[0] = fields.narrow::<u32>()?.saturating_add(1);
        shape.binding.linkage = linkage(fields.next()?)?;
        shape.binding.visibility = fields.choice(Visibility::from_number, "visibility")?;
        if shape.kind == Kind::Alias {
            shape.binding.dll_storage = fields.choice(DllStorage::from_number, "DLL storage")?;
            shape.binding.thread_local = fields.choice(ThreadLocal::from_number, "thread model")?;
            shape.flags |= unnamed_address(fields.or_zero())?;
        }
        shape.flags.set(Flags::DSO_LOCAL, fields.or_zero() != 0);
        draft.extras.partition = self.partition(fields)?;
        Ok(())
    }

    /// An offset and a length in the file's table of names.
    fn symbol(&self, fields: &mut Fields) -> Result<&'a [u8], Error> {
        let (offset, length): (usize, usize) = (fields.narrow()?, fields.narrow()?);
        let name = self.symbols.get(offset..).and_then(|rest| rest.get(..length));
        name.ok_or_else(|| Error::new("a name lies outside the table of names"))
    }

    fn partition(&mut self, fields: &mut Fields) -> Result<StrId, Error> {
        let name = if fields.is_empty() { &[] } else { self.symbol(fields)? };
        Ok(self.ir.intern(name))
    }

    /// Gives the globals their constants, once those have been read.
    pub(super) fn initialize_globals(&mut self) -> Result<(), Error> {
        for (global, numbers) in std::mem::take(&mut self.globals.operands) {
            let [first, prefix, prologue] = numbers.map(|number| {
                number.checked_sub(1).map(|number| self.constant(number.into())).transpose()
            });
            if self.ir.kind(global) == Kind::Function {
                let parts =
                    FunctionParts { personality: first?, prefix: prefix?, prologue: prologue? };
                self.ir.set_function_parts(global, parts)?;
            } else {
                self.ir.set_initializer(global, first?)?;
            }
        }
        Ok(())
    }

    pub(super) fn finish_globals(&mut self) -> Result<(), Error> {
        self.initialize_globals()?;
        if let Some(&function) = self.globals.bodies.front() {
            let name = self.ir.name(function).escape_ascii();
            return Err(Error::new(format!("the body of @{name} is missing")));
        }
        if !self.body.awaited_blocks.is_empty() {
            return Err(Error::new("a block address names a block that does not exist"));
        }
        Ok(())
    }
}

fn optional_name(names: &[StrId], number: u64, what: &str) -> Result<StrId, Error> {
    number.checked_sub(1).map_or(Ok(StrId::EMPTY), |index| pick(names, index, what))
}

fn unnamed_address(code: u64) -> Result<Flags, Error> {
    pick(&[Flags::empty(), Flags::UNNAMED_ADDR, Flags::LOCAL_UNNAMED_ADDR], code, "unnamed_addr")
}

fn convention(code: u64) -> Result<u16, Error> {
    let known = code <= calling_convention::MAX.into();
    known.then_some(code as u16).ok_or_else(|| unknown("calling convention", code))
}

fn linkage(code: u64) -> Result<Linkage, Error> {
    Ok(match code {
        0 => Linkage::External,
        2 => Linkage::Appending,
        3 => Linkage::Internal,
        7 => Linkage::ExternWeak,
        8 => Linkage::Common,
        9 => Linkage::Private,
        12 => Linkage::AvailableExternally,
        16 => Linkage::Weak,
        17 => Linkage::WeakOdr,
        18 => Linkage::LinkOnce,
        19 => Linkage::LinkOnceOdr,
        _ => return Err(unknown("linkage", code)),
    })
}
