//! What the linker and the rest of the program allow the analysis to believe of a module's globals.

use std::cell::OnceCell;

use super::callers::{Callers, is_opaque};
use super::limits;
use super::linking::Linking;
use super::scalar::{Class, Scalar};
use super::synchronisation::synchronising_functions;
use super::value::{Object, Origin, Pointer, Value};
use crate::ir::data_layout::DataLayout;
use crate::ir::{CallSite, Data, Ir, Type};
use crate::support::hash::{Map, Set};
use crate::vocabulary::schema::attribute::AttributeKind;
use crate::vocabulary::{Flags, Kind, Linkage, ModuleId, Opcode, TypeId, Use, ValueId};

/// The personalities of Windows' structured exception handling.
const ASYNCHRONOUS_PERSONALITIES: [&[u8]; 3] =
    [b"__C_specific_handler", b"_except_handler3", b"_except_handler4"];

/// One module, with its variables and functions numbered in order.
pub(super) struct Program<'a> {
    pub(super) ir: &'a Ir,
    pub(super) callers: Callers<'a>,
    pub(super) linking: Linking,
    module: ModuleId,
    pub(super) layout: DataLayout,
    pub(super) globals: Vec<ValueId>,
    objects: Map<ValueId, Object>,
    semantic_interposition: bool,
    null_is_valid: bool,
    /// Whether the module asks that any instruction may raise an exception, as MSVC's `/EHa` does.
    has_asynchronous_exceptions: bool,
    synchronising: OnceCell<Set<ValueId>>,
}

impl<'a> Program<'a> {
    /// None if the sizes of the module's types are not known.
    pub(super) fn new(
        ir: &'a Ir,
        module: ModuleId,
        named_in_assembly: &'a Set<ValueId>,
    ) -> Option<Self> {
        let layout = DataLayout::of(ir, module).filter(|it| it.pointers(0).index_bits >= 32)?;
        let functions = ir.globals(module, Kind::Function);
        let null_is_valid = functions.clone().any(|function| {
            let attributes = ir.function_attributes(ir.shape(function).attributes);
            ir.has_attribute(attributes, AttributeKind::NullPointerIsValid)
        });
        let mut program = Self {
            ir,
            callers: Callers { ir, named_in_assembly },
            linking: Linking::of(ir, module),
            module,
            layout,
            globals: functions.chain(ir.globals(module, Kind::Variable)).collect(),
            objects: Map::default(),
            semantic_interposition: ir.has_semantic_interposition(module),
            null_is_valid,
            has_asynchronous_exceptions: ir.has_module_flag(module, b"eh-asynch"),
            synchronising: OnceCell::new(),
        };
        let numbered = program.globals.iter().enumerate();
        program.objects =
            numbered.filter_map(|(index, &it)| Some((it, program.classify(it, index)?))).collect();
        (program.globals.len() < Object::BOUND).then_some(program)
    }

    /// None for a global that is not worth following, such as a string.
    fn classify(&self, global: ValueId, index: usize) -> Option<Object> {
        let ir = self.ir;
        let shape = self.ir.shape(global);
        let is_constant = shape.flags.contains(Flags::CONSTANT);
        let origin = if shape.kind() == Kind::Function {
            return Some(Object::new(
                Origin::Constant,
                index,
                shape.binding.linkage != Linkage::ExternWeak,
            ));
        } else if is_constant
            && matches!(ir.ty(shape.element), Type::Array { element: TypeId::I8, .. })
        {
            return None;
        } else if is_constant
            || (self.callers.is_only_used_here(global) && self.is_only_read(global))
        {
            Origin::Constant
        } else if self.is_defined(global) && shape.is_exact_definition(self.semantic_interposition)
        {
            Origin::Variable
        } else {
            Origin::Foreign
        };
        Some(Object::new(origin, index, shape.binding.linkage != Linkage::ExternWeak))
    }

    /// Whether all that is done with a variable's address is to load from it.
    fn is_only_read(&self, variable: ValueId) -> bool {
        let ir = self.ir;
        let mut addresses = vec![variable];
        while let Some(address) = addresses.pop() {
            for Use { user, .. } in ir.uses(address) {
                if ir.gep(user).is_some_and(|gep| gep.base == address) {
                    addresses.push(user);
                } else if ir.kind(user) != Kind::Load {
                    return false;
                }
            }
        }
        !ir.shape(variable).flags.contains(Flags::EXTERNALLY_INITIALIZED)
    }

    /// Whether the module's body or initializer is the one that will be used, or a correct copy of
    /// it, and may be looked into.
    pub(super) fn is_defined(&self, global: ValueId) -> bool {
        let shape = self.ir.shape(global);
        let is_filled_later = shape.binding.linkage == Linkage::Appending
            || (shape.kind() == Kind::Variable
                && shape.flags.contains(Flags::EXTERNALLY_INITIALIZED));
        !(self.ir.is_declaration(global)
            || shape.is_interposable(self.semantic_interposition)
            || is_filled_later
            || is_opaque(self.ir, global))
    }

    /// Whether a function, or an alias of one, must be taken to synchronise with another thread.
    pub(super) fn synchronises(&self, callee: ValueId) -> bool {
        let find = || synchronising_functions(self.ir, self.module, &self.linking);
        self.synchronising.get_or_init(find).contains(&callee)
    }

    /// Whether a function's handlers also catch hardware faults, as Windows' `__except` does.
    pub(super) fn catches_faults(&self, function: ValueId) -> bool {
        let ir = self.ir;
        let Some(mut personality) = ir.function_parts(function).personality else { return false };
        for _ in 0..limits::CONSTANT_DEPTH {
            // A name may begin with a byte that asks for no mangling.
            let name = ir.name(personality);
            if ASYNCHRONOUS_PERSONALITIES.iter().any(|known| name.ends_with(known)) {
                return true;
            }
            match ir.kind(personality) {
                Kind::Alias | Kind::Expression => match ir.operands(personality).next() {
                    Some(inner) => personality = inner,
                    None => break,
                },
                _ => return self.has_asynchronous_exceptions,
            }
        }
        true
    }

    pub(super) fn pointer_size(&self) -> u32 {
        self.layout.pointers(0).bits.div_ceil(8)
    }

    /// The number of one of the module's functions.
    pub(super) fn number(&self, function: ValueId) -> Option<usize> {
        let is_function = self.ir.kind(function) == Kind::Function;
        self.objects.get(&function).filter(|_| is_function).map(|object| object.index())
    }

    /// The number of the function that a value points to.
    pub(super) fn function_at(&self, value: Value) -> Option<usize> {
        let pointer = value.pointer().filter(|it| it.object.is_global() && it.offset == Some(0))?;
        let index = pointer.object.index();
        (self.ir.kind(self.globals[index]) == Kind::Function).then_some(index)
    }

    /// Whether a call passes its arguments in the way that the function takes them.
    pub(super) fn fits(&self, call: &CallSite, function: ValueId) -> bool {
        let ir = self.ir;
        let shape = self.ir.shape(function);
        let copied = |list, index| {
            ir.find_attribute(ir.parameter_attributes(list, index), AttributeKind::ByVal)
        };
        (call.shape.element, call.shape.code) == (shape.element, shape.code)
            && (0..ir.arguments(function).count()).all(|index| {
                copied(call.shape.attributes, index) == copied(shape.attributes, index)
            })
    }

    /// What a load from a constant global reads.
    pub(super) fn load(&self, from: Pointer, scalar: Scalar) -> Value {
        let global = self.globals[from.object.index()];
        let initializer = self.ir.initializer(global).filter(|_| self.is_defined(global));
        let offset = from.offset.and_then(|offset| u64::try_from(offset).ok());
        let value = initializer.zip(offset).and_then(|(it, offset)| self.read(it, offset, scalar));
        value.unwrap_or(Value::Unknown)
    }

    /// The scalar that lies at an offset of a constant.
    pub(super) fn read(
        &self,
        mut constant: ValueId,
        mut offset: u64,
        scalar: Scalar,
    ) -> Option<Value> {
        let ir = self.ir;
        let size = u64::from(scalar.size?);
        loop {
            let ty = ir.type_of(constant);
            let available = self.layout.store_size(ir, ty)?;
            if offset + size > available {
                return None;
            }
            match (ir.kind(constant), scalar.class) {
                (Kind::Null, _) if ir.address_space(ty).is_some_and(|space| space != 0) => {
                    return None;
                }
                (Kind::Null, Class::Integer(_)) => return Some(Value::Integer(0)),
                (Kind::Null, Class::Pointer) => {
                    return (!self.null_is_valid).then_some(Value::Null);
                }
                (Kind::Aggregate, _) => {
                    let index = self.layout.element_at(ir, ty, offset)?;
                    offset -= self.layout.element(ir, ty, index)?.1;
                    constant = ir.operand(constant, index.try_into().ok()?);
                }
                (Kind::Data, Class::Integer(_)) => {
                    let data = ir.data_of(constant)?;
                    let whole = ir.integer_bits(data.element).is_some()
                        && data.width as u64 == size
                        && offset.is_multiple_of(size);
                    let rest = Data { bytes: &data.bytes[offset as usize..], ..data };
                    let number = rest.numbers().next().filter(|_| whole)?;
                    return scalar.class.read(Value::Integer(number));
                }
                _ if size != available => return None,
                (Kind::Integer, Class::Integer(bits)) if ir.integer_bits(ty) == Some(bits) => {
                    return ir.integer_value(constant).map(Value::Integer);
                }
                // A vtable holds its offsets as pointers.
                (Kind::Expression, Class::Integer(_))
                    if ir.opcode(constant) == Opcode::IntToPtr =>
                {
                    constant = ir.subject(constant);
                }
                (_, Class::Pointer) => return self.address(constant).map(Value::Pointer),
                _ => return None,
            }
        }
    }

    fn address(&self, mut constant: ValueId) -> Option<Pointer> {
        let ir = self.ir;
        let mut offset = 0i64;
        let mut through_alias = false;
        let mut exact = true;
        for _ in 0..limits::CONSTANT_DEPTH {
            if ir.type_of(constant) != TypeId::PTR {
                return None;
            }
            if let Some(gep) = ir.gep(constant) {
                offset = offset.checked_add(self.layout.address(ir, &gep)?.constant()?)?;
                constant = gep.base;
            } else if ir.opcode(constant) == Opcode::BitCast {
                constant = ir.subject(constant);
            } else if ir.kind(constant) == Kind::Alias && self.is_defined(constant) {
                through_alias = true;
                exact &= ir.shape(constant).is_exact_definition(self.semantic_interposition);
                constant = ir.initializer(constant)?;
            } else {
                let object = *self.objects.get(&constant)?;
                // An alias names this module's definition, which the name itself may not.
                let is_same = !through_alias
                    || match object.origin() {
                        Origin::Constant => self.is_defined(constant),
                        origin => exact && origin == Origin::Variable,
                    };
                return is_same.then(|| Pointer::to(object).moved(Some(offset)));
            }
        }
        None
    }
}
