//! Variables, functions, aliases, indirect functions and comdats.

use std::borrow::Cow;
use std::collections::VecDeque;

use super::Reader;
use super::fields::{Fields, narrow, pick, unknown};
use super::flags::{self, alignment};
use crate::ir::{Comdat, FunctionParts, GlobalExtras, Selection};
use crate::support::hash::Map;
use crate::support::{DAMAGED, Error};
use crate::vocabulary::schema::calling_convention;
use crate::vocabulary::{
    Binding, ComdatId, DllStorage, Flags, Kind, Linkage, Shape, StrId, ThreadLocal, ValueId,
    Visibility,
};

#[derive(Default)]
pub(super) struct Globals {
    pub(super) sections: Vec<StrId>,
    pub(super) collectors: Vec<StrId>,
    /// By their numbers. Records of one name are one comdat.
    comdats: Vec<ComdatId>,
    comdats_by_name: Map<StrId, ComdatId>,
    /// The last suffix that kept two globals of one name apart.
    last_suffix: u32,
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
        let module = self.ir.module_mut(self.module);
        let known = self.globals.comdats_by_name.entry(name);
        let id = *known.or_insert_with(|| module.add_comdat(Comdat { name, selection }));
        module.comdats[id.0 as usize].selection = selection;
        self.globals.comdats.push(id);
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
        self.pass_over_rest(fields)?;
        let binding = &mut draft.shape.binding;
        if binding.linkage.is_local() {
            binding.visibility = Visibility::Default;
            binding.dll_storage = DllStorage::None;
        }

        draft.shape.list = self.ir.intern_extras(draft.extras);
        let name = self.free_name(name)?;
        let global = self.ir.add_global(self.module, &draft.shape, &name)?;
        self.values.push(Some(global), draft.shape.ty);
        if let Some(index) = draft.comdat.checked_sub(1) {
            self.ir.set_comdat(global, Some(pick(&self.globals.comdats, index, "comdat")?));
        }
        if draft.operands != [0; 3] {
            self.globals.operands.push((global, draft.operands));
        }
        if draft.has_body {
            self.globals.bodies.push_back(global);
        }
        Ok(())
    }

    /// Like LLVM, gives a number to a global whose name is taken.
    fn free_name(&mut self, wanted: &'a [u8]) -> Result<Cow<'a, [u8]>, Error> {
        let mut name = Cow::Borrowed(wanted);
        while self.ir.find_global(self.module, &name).is_some() {
            self.ir.expand(wanted.len())?;
            self.globals.last_suffix += 1;
            name = [wanted, format!(".{}", self.globals.last_suffix).as_bytes()].concat().into();
        }
        Ok(name)
    }

    fn variable(&mut self, draft: &mut Draft, fields: &mut Fields) -> Result<(), Error> {
        const CODE_MODELS: [&str; 6] = ["", "tiny", "small", "kernel", "medium", "large"];
        let shape = &mut draft.shape;
        let packed = fields.next()?;
        shape.flags.set(Flags::CONSTANT, packed & 1 != 0);
        shape.ty = self.ir.pointer_type(narrow(packed >> 2)?)?;
        draft.operands[0] = fields.narrow()?;
        shape.binding = binding(fields.next()?)?;
        shape.access.align = alignment(fields.next()?)?;
        draft.extras.section = optional_name(&self.globals.sections, fields.next()?, "section")?;
        // A plain variable ends here.
        shape.binding.visibility = fields.choice(Visibility::from_number, "visibility")?;
        shape.binding.thread_local = fields.choice(ThreadLocal::from_number, "thread model")?;
        shape.flags |= unnamed_address(fields.or_zero())?;
        shape.flags.set(Flags::EXTERNALLY_INITIALIZED, fields.or_zero() != 0);
        dll_storage(&mut shape.binding, fields)?;
        draft.comdat = fields.or_zero();
        shape.attributes = self.attributes(fields.or_zero())?;
        shape.flags.set(Flags::DSO_LOCAL, fields.or_zero() != 0);
        draft.extras.partition = self.partition(fields)?;
        shape.flags |= flags::decode(fields.or_zero(), flags::SANITIZER);
        let code_model = pick(&CODE_MODELS, fields.or_zero(), "code model")?;
        draft.extras.code_model = self.ir.intern(code_model.as_bytes());
        Ok(())
    }

    fn function(&mut self, draft: &mut Draft, fields: &mut Fields) -> Result<(), Error> {
        let shape = &mut draft.shape;
        shape.code = convention(fields.next()?)?;
        draft.has_body = !fields.flag()?;
        shape.binding = binding(fields.next()?)?;
        shape.attributes = self.attributes(fields.next()?)?;
        shape.access.align = alignment(fields.next()?)?;
        draft.extras.section = optional_name(&self.globals.sections, fields.next()?, "section")?;
        shape.binding.visibility = fields.choice(Visibility::from_number, "visibility")?;
        // The record may end anywhere from here on.
        draft.extras.collector =
            optional_name(&self.globals.collectors, fields.or_zero(), "collector")?;
        shape.flags |= unnamed_address(fields.or_zero())?;
        let prologue = narrow(fields.or_zero())?;
        dll_storage(&mut shape.binding, fields)?;
        draft.comdat = fields.or_zero();
        let prefix = narrow(fields.or_zero())?;
        let personality = narrow(fields.or_zero())?;
        draft.operands = [personality, prefix, prologue];
        shape.flags.set(Flags::DSO_LOCAL, fields.or_zero() != 0);
        shape.ty = match fields.optional() {
            Some(space) => self.ir.pointer_type(narrow(space)?)?,
            None => self.code_pointer,
        };
        draft.extras.partition = self.partition(fields)?;
        draft.extras.preferred_align = alignment(fields.or_zero())?;
        Ok(())
    }

    fn alias(&mut self, draft: &mut Draft, fields: &mut Fields) -> Result<(), Error> {
        let shape = &mut draft.shape;
        shape.ty = self.ir.pointer_type(fields.narrow()?)?;
        draft.operands[0] = fields.narrow::<u32>()?.saturating_add(1);
        shape.binding = binding(fields.next()?)?;
        shape.binding.visibility = fields.choice(Visibility::from_number, "visibility")?;
        if shape.kind == Kind::Alias {
            dll_storage(&mut shape.binding, fields)?;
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
        if length == 0 {
            return Ok(&[]);
        }
        let table = self.symbols.ok_or_else(|| {
            Error::new("the bitcode ends before its table of names").with_help(DAMAGED)
        })?;
        let name = table.get(offset..).and_then(|rest| rest.get(..length));
        name.ok_or_else(|| Error::new("a name lies outside the table of names"))
    }

    fn partition(&mut self, fields: &mut Fields) -> Result<StrId, Error> {
        let name = if fields.len() < 2 { &[] } else { self.symbol(fields)? };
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

    pub(super) fn require_all_bodies(&self) -> Result<(), Error> {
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

/// The binding that a linkage's number stands for. Most linkages have had several numbers.
fn binding(code: u64) -> Result<Binding, Error> {
    let linkage = match code {
        0 | 5 | 6 | 15 => Linkage::External,
        2 => Linkage::Appending,
        3 => Linkage::Internal,
        7 => Linkage::ExternWeak,
        8 => Linkage::Common,
        9 | 13 | 14 => Linkage::Private,
        12 => Linkage::AvailableExternally,
        1 | 16 => Linkage::Weak,
        10 | 17 => Linkage::WeakOdr,
        4 | 18 => Linkage::LinkOnce,
        11 | 19 => Linkage::LinkOnceOdr,
        _ => return Err(unknown("linkage", code)),
    };
    let dll_storage = match code {
        5 => DllStorage::Import,
        6 => DllStorage::Export,
        _ => DllStorage::None,
    };
    Ok(Binding { linkage, dll_storage, ..Binding::default() })
}

/// Where the record has the field, that overrides what the linkage's number says.
fn dll_storage(binding: &mut Binding, fields: &mut Fields) -> Result<(), Error> {
    if !fields.is_empty() {
        binding.dll_storage = fields.choice(DllStorage::from_number, "DLL storage")?;
    }
    Ok(())
}
