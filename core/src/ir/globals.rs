//! Globals: making them, naming them, and their places in a module.

use smallvec::SmallVec;

use super::expansion::VALUE_BYTES;
use super::{Ir, Type};
use crate::storage::Storage;
use crate::support::hash::hash_bytes;
use crate::support::{Invalid, require};
use crate::vocabulary::schema::attribute::AttributeKind;
use crate::vocabulary::{
    Align, ComdatId, DllStorage, Flags, Kind, Link, Linkage, ListId, ModuleId, Shape, StrId,
    TypeId, ValueId, Visibility,
};

/// What few globals have, held in `Shape::list`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct GlobalExtras {
    pub(crate) section: StrId,
    pub(crate) partition: StrId,
    /// A function's garbage collector.
    pub(crate) collector: StrId,
    /// A variable's code model, as it is written: `small`, `large` and so on.
    pub(crate) code_model: StrId,
    /// A function's `prefalign`.
    pub(crate) preferred_align: Option<Align>,
}

/// A function's own operands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct FunctionParts {
    pub(crate) personality: Option<ValueId>,
    pub(crate) prefix: Option<ValueId>,
    pub(crate) prologue: Option<ValueId>,
}

const PART_FLAGS: [Flags; 3] = [Flags::HAS_PERSONALITY, Flags::HAS_PREFIX, Flags::HAS_PROLOGUE];

fn head_of(kind: Kind) -> usize {
    kind as usize - Kind::Variable as usize
}

impl<S: Storage + ?Sized> Ir<S> {
    /// Checks a global's shape, and sets the `dso_local` that its linkage or visibility implies.
    pub(crate) fn checked_global_shape(&self, shape: &Shape) -> Result<Shape, Invalid> {
        let (mut shape, binding) = (shape.trimmed(), shape.binding);
        require(shape.kind.is_global(), "the shape is not a global's")?;
        require(self.address_space(shape.ty).is_some(), "a global's own type is a pointer")?;
        match (shape.kind, self.ty(shape.element)) {
            (Kind::Function, Type::Function(_)) => {}
            (Kind::Function, _) => return Err(Invalid::new("a function needs a function type")),
            (
                Kind::Variable,
                Type::Function(_) | Type::Void | Type::Label | Type::Metadata | Type::Token,
            ) => {
                return Err(Invalid::new("a global variable cannot have this type"));
            }
            _ => {}
        }
        let local = binding.linkage.is_local();
        let visible = binding.visibility == Visibility::Default;
        require(!local || visible, "a global with local linkage must have default visibility")?;
        require(
            !local || binding.dll_storage == DllStorage::None,
            "a global with local linkage cannot have a DLL storage class",
        )?;
        if local || (!visible && binding.linkage != Linkage::ExternWeak) {
            shape.flags |= Flags::DSO_LOCAL;
        }
        Ok(shape)
    }

    /// Adds a global to the end of a module, with no initializer, aliasee or body yet. A function
    /// gets its arguments. The name may be empty.
    pub fn add_global(
        &mut self,
        module: ModuleId,
        shape: &Shape,
        name: &[u8],
    ) -> Result<ValueId, Invalid> {
        let mut shape = self.checked_global_shape(shape)?;
        shape.flags -= Flags::from_iter(PART_FLAGS);
        self.require_free_name(module, name)?;
        let attributes = self.function_attributes(shape.attributes);
        if shape.kind == Kind::Function
            && name.starts_with(b"llvm.")
            && self.find_attribute(attributes, AttributeKind::MustProgress).is_some()
        {
            // Optimisers add it to intrinsics, and LLVM takes it off whenever it reads a module. If
            // it stayed, bitcode and its `llvm-dis` would differ.
            self.expand_attributes(attributes)?;
            let others = self.without_attribute(attributes, AttributeKind::MustProgress);
            shape.attributes = self.with_function_attributes(shape.attributes, others);
        }
        let parameters = self.signature(shape.element).filter(|_| shape.kind == Kind::Function);
        let parameters = parameters.map_or(0, |signature| signature.parameters.len());
        // In bitcode, globals share their signatures, and their names may overlap.
        self.expand(name.len() + parameters * VALUE_BYTES)?;
        self.make_room(1 + name.len() + parameters)?;
        let global = self.store.create(&shape, &[]);
        let name = self.intern(name);
        self.store.set_name(global, name);
        for at in 0..parameters {
            let ty = self
                .signature(shape.element)
                .map_or(TypeId::VOID, |signature| signature.parameters[at]);
            let argument = self.store.create(&Shape::of(Kind::Argument, ty), &[]);
            self.store.insert(global, Link::FirstArgument, argument, None);
        }
        self.enter_module(module, global, None);
        Ok(global)
    }

    pub(crate) fn require_free_name(&self, module: ModuleId, name: &[u8]) -> Result<(), Invalid> {
        require((module.0 as usize) < self.modules.len(), "there is no such module")?;
        match self.find_global(module, name) {
            Some(_) => {
                Err(Invalid::new(format!("a global is already named @{}", name.escape_ascii())))
            }
            None => Ok(()),
        }
    }

    /// Links a global into its list and the symbol table.
    pub(crate) fn enter_module(
        &mut self,
        module: ModuleId,
        global: ValueId,
        before: Option<ValueId>,
    ) {
        let head = &mut self.modules[module.0 as usize].heads[head_of(self.store.kind(global))];
        *head = Some(self.store.splice_in(*head, global, before));
        self.store.set_module(global, module);
        self.enter_symbol(module, global);
    }

    pub(crate) fn leave_module(&mut self, module: ModuleId, global: ValueId) {
        self.leave_symbol(module, global);
        let head = &mut self.modules[module.0 as usize].heads[head_of(self.store.kind(global))];
        *head = head.and_then(|first| self.store.splice_out(first, global));
    }

    pub(crate) fn enter_symbol(&mut self, module: ModuleId, global: ValueId) {
        let store = &self.store;
        let name = |id: ValueId| store.string(store.name(id));
        if !name(global).is_empty() {
            let hash = |id: &ValueId| hash_bytes(0, name(*id));
            self.modules[module.0 as usize].symbols.insert_unique(hash(&global), global, hash);
        }
    }

    pub(crate) fn leave_symbol(&mut self, module: ModuleId, global: ValueId) {
        let hash = hash_bytes(0, self.name(global));
        if let Ok(entry) = self.module_mut(module).symbols.find_entry(hash, |&id| id == global) {
            entry.remove();
        }
    }

    /// The global of this name.
    #[inline]
    pub fn find_global(&self, module: ModuleId, name: &[u8]) -> Option<ValueId> {
        let named = |&id: &ValueId| self.string(self.store.name(id)) == name;
        self.module(module).symbols.find(hash_bytes(0, name), named).copied()
    }

    /// The module that a global is in.
    pub fn module_of(&self, global: ValueId) -> Option<ModuleId> {
        if !self.kind(global).is_global() {
            return None;
        }
        self.store.module(global)
    }

    /// A module's globals of one kind, in order.
    pub fn globals(
        &self,
        module: ModuleId,
        kind: Kind,
    ) -> impl Iterator<Item = ValueId> + Clone + '_ {
        self.chain(kind.is_global().then(|| self.module(module).heads[head_of(kind)]).flatten())
    }

    /// A module's globals of every kind, in the order in which text has them.
    pub(crate) fn globals_of(&self, module: ModuleId) -> impl Iterator<Item = ValueId> + '_ {
        let kinds = [Kind::Variable, Kind::Alias, Kind::IFunc, Kind::Function];
        kinds.into_iter().flat_map(move |kind| self.globals(module, kind))
    }

    /// The globals of one kind in all modules.
    pub fn all_globals(&self, kind: Kind) -> impl Iterator<Item = ValueId> + '_ {
        self.modules().flat_map(move |module| self.globals(module, kind))
    }

    /// A variable's initializer, an alias's aliasee or an indirect function's resolver.
    pub fn initializer(&self, global: ValueId) -> Option<ValueId> {
        let kind = self.kind(global);
        if !kind.is_global() || kind == Kind::Function {
            return None;
        }
        self.operands(global).next()
    }

    /// Sets what [`Self::initializer`] gives.
    pub fn set_initializer(
        &mut self,
        global: ValueId,
        value: Option<ValueId>,
    ) -> Result<(), Invalid> {
        self.require_live(global)?;
        let shape = self.shape(global);
        require(
            shape.kind.is_global() && shape.kind != Kind::Function,
            "only a variable, an alias or an ifunc has an initializer",
        )?;
        if let Some(value) = value {
            self.require_constant(value)?;
            let ty = self.type_of(value);
            match shape.kind {
                Kind::Variable => {
                    require(ty == shape.element, "the initializer's type is not the variable's")?
                }
                Kind::Alias => require(
                    ty == shape.ty,
                    "the aliasee must be a pointer of the alias's address space",
                )?,
                _ => require(self.address_space(ty).is_some(), "the resolver must be a pointer")?,
            }
        }
        self.store.set_operands(global, value.as_slice());
        Ok(())
    }

    /// Whether it is a function without a body or a variable without an initializer.
    pub fn is_declaration(&self, global: ValueId) -> bool {
        match self.kind(global) {
            Kind::Function => self.blocks(global).next().is_none(),
            kind => kind == Kind::Variable && self.operand_count(global) == 0,
        }
    }

    pub(crate) fn function_parts(&self, function: ValueId) -> FunctionParts {
        let flags = self.shape(function).flags;
        let mut operands = self.operands(function);
        let [personality, prefix, prologue] =
            PART_FLAGS.map(|flag| flags.contains(flag).then(|| operands.next())?);
        FunctionParts { personality, prefix, prologue }
    }

    pub(crate) fn set_function_parts(
        &mut self,
        function: ValueId,
        parts: FunctionParts,
    ) -> Result<(), Invalid> {
        let mut shape = self.shape(function);
        require(
            shape.kind == Kind::Function,
            "only a function has a personality, a prefix or a prologue",
        )?;
        let parts = [parts.personality, parts.prefix, parts.prologue];
        let operands: SmallVec<[ValueId; 3]> = parts.into_iter().flatten().collect();
        operands.iter().try_for_each(|&operand| self.require_constant(operand))?;
        PART_FLAGS
            .into_iter()
            .zip(parts)
            .for_each(|(flag, part)| shape.flags.set(flag, part.is_some()));
        self.store.set_shape(function, &shape);
        self.store.set_operands(function, &operands);
        Ok(())
    }

    /// Changes a global's linkage, flags, attributes and the like, but not its kind or its types.
    pub(crate) fn set_global_shape(
        &mut self,
        global: ValueId,
        shape: &Shape,
    ) -> Result<(), Invalid> {
        let old = self.shape(global);
        let mut new = self.checked_global_shape(shape)?;
        let same = (old.kind, old.ty, old.element) == (new.kind, new.ty, new.element);
        require(same, "a global's kind and types cannot change")?;
        let parts = Flags::from_iter(PART_FLAGS);
        new.flags = (new.flags - parts) | (old.flags & parts);
        self.store.set_shape(global, &new);
        Ok(())
    }

    /// Whether the global is in a comdat.
    pub fn has_comdat(&self, global: ValueId) -> bool {
        self.comdat(global).is_some()
    }

    pub(crate) fn comdat(&self, global: ValueId) -> Option<ComdatId> {
        if !self.kind(global).is_global() {
            return None;
        }
        self.store.comdat(global)
    }

    /// The comdat must be one of the global's own module.
    pub(crate) fn set_comdat(&mut self, global: ValueId, comdat: Option<ComdatId>) {
        self.store.set_comdat(global, comdat);
    }

    /// The list is four strings, and then the logarithm of the preferred alignment if there is one.
    pub(crate) fn intern_extras(&mut self, extras: GlobalExtras) -> ListId {
        if extras == GlobalExtras::default() {
            return ListId::EMPTY;
        }
        let strings = [extras.section, extras.partition, extras.collector, extras.code_model];
        let mut words = SmallVec::<[u32; 5]>::from_slice(&strings.map(|string| string.0));
        words.extend(extras.preferred_align.map(|align| align.bytes().ilog2()));
        self.intern_list(&words)
    }

    pub(crate) fn extras(&self, global: &Shape) -> GlobalExtras {
        let Some((strings, rest)) = self.list(global.list).split_first_chunk() else {
            return GlobalExtras::default();
        };
        let [section, partition, collector, code_model] = strings.map(StrId);
        let preferred_align = rest.first().and_then(|&log2| Align::from_log2(log2.into()));
        GlobalExtras { section, partition, collector, code_model, preferred_align }
    }
}
