//! Naming values, and removing, erasing and copying between globals.

use super::replace::Operands;
use crate::ir::{FunctionParts, GlobalExtras, Ir};
use crate::storage::Storage;
use crate::support::{Invalid, require};
use crate::vocabulary::{Binding, Flags, Kind, Link, Linkage, ModuleId, TypeId, ValueId};

impl<S: Storage + ?Sized> Ir<S> {
    fn require_global(&self, value: ValueId) -> Result<(), Invalid> {
        self.require_live(value)?;
        require(self.kind(value).is_global(), "a global is needed here")
    }

    /// Names a global, an argument, a block or an instruction; the empty name takes its name away.
    /// A global's name must be free in its module. Local names that clash are told apart in print.
    pub fn set_name(&mut self, value: ValueId, name: &[u8]) -> Result<(), Invalid> {
        self.require_live(value)?;
        require(self.kind(value).is_placed(), "a constant cannot have a name")?;
        require(
            name.is_empty() || self.type_of(value) != TypeId::VOID,
            "an instruction with no result cannot have a name",
        )?;
        // `memcmp` can be very slow on the dangling address of an empty slice.
        if self.name(value).iter().eq(name) {
            return Ok(());
        }
        self.make_room(name.len())?;
        let module = self.module_of(value);
        if let Some(module) = module {
            self.require_free_name(module, name)?;
            self.leave_symbol(module, value);
        }
        let name = self.intern(name);
        self.store.set_name(value, name);
        module.into_iter().for_each(|module| self.enter_symbol(module, value));
        Ok(())
    }

    /// Takes a global out of its module and its comdat, and keeps it, with its name and its uses.
    pub fn remove_global(&mut self, global: ValueId) -> Result<(), Invalid> {
        self.require_global(global)?;
        let module =
            self.module_of(global).ok_or_else(|| Invalid::new("the global is in no module"))?;
        self.leave_module(module, global);
        self.set_comdat(global, None);
        Ok(())
    }

    /// Puts a removed global into a module: before another of its kind, or at the end.
    pub fn insert_global(
        &mut self,
        module: ModuleId,
        global: ValueId,
        before: Option<ValueId>,
    ) -> Result<(), Invalid> {
        self.require_global(global)?;
        require(self.module_of(global).is_none(), "the global is already in a module")?;
        self.require_free_name(module, self.name(global))?;
        if let Some(before) = before {
            self.require_global(before)?;
            let fits =
                self.kind(before) == self.kind(global) && self.module_of(before) == Some(module);
            require(fits, "a global goes before one of its own kind in the same module")?;
        }
        self.enter_module(module, global, before);
        Ok(())
    }

    /// Erases a global that nothing but itself uses, with its body and the constants that named it.
    pub fn erase_global(&mut self, global: ValueId) -> Result<(), Invalid> {
        self.require_global(global)?;
        let own = |user| user == global || self.function_of(user) == Some(global);
        require(self.only_used_by(global, own), "the global is still in use")?;
        if self.kind(global) == Kind::Function {
            self.require_closed_body(global)?;
            self.discard_body(global);
            let arguments: Operands = self.arguments(global).collect();
            arguments.into_iter().for_each(|argument| self.discard(argument));
        }
        self.store.set_operands(global, &[]);
        while let Some(at) = self.first_use(global) {
            self.destroy_with_users(at.user);
        }
        if let Some(module) = self.module_of(global) {
            self.leave_module(module, global);
        }
        self.discard(global);
        Ok(())
    }

    /// Erases a function's blocks, with its personality, prefix, prologue and attachments. Its
    /// linkage and comdat stay, for the caller to give it another body or make it external.
    pub fn delete_body(&mut self, function: ValueId) -> Result<(), Invalid> {
        self.require_live(function)?;
        require(self.kind(function) == Kind::Function, "a function is needed here")?;
        self.require_closed_body(function)?;
        self.discard_body(function);
        self.set_attachments(function, &[]);
        self.set_function_parts(function, FunctionParts::default())
    }

    /// Fails if an instruction outside the function, such as a removed one, uses one of its values.
    fn require_closed_body(&self, function: ValueId) -> Result<(), Invalid> {
        let inside = |user| {
            self.kind(user) == Kind::BlockAddress || self.function_of(user) == Some(function)
        };
        let mut locals =
            self.arguments(function).chain(self.blocks(function)).chain(self.body(function));
        require(
            locals.all(|local| self.uses(local).all(|at| inside(at.user))),
            "a value of the function is still in use outside it",
        )
    }

    fn discard_body(&mut self, function: ValueId) {
        let blocks: Vec<ValueId> = self.blocks(function).collect();
        blocks.iter().for_each(|&block| self.drop_operands(block));
        self.store.set_linked(function, Link::FirstBlock, None);
        blocks.into_iter().for_each(|block| self.discard_block(block));
    }

    /// Sets a global's linkage. A local one resets its visibility and DLL storage.
    pub fn set_linkage(&mut self, global: ValueId, linkage: Linkage) -> Result<(), Invalid> {
        self.require_global(global)?;
        let mut shape = self.shape(global);
        shape.binding = relinked(shape.binding, linkage);
        self.set_global_shape(global, &shape)
    }

    /// Copies all that describes a global but its name, type, linkage, comdat, constness, metadata
    /// and content. Between globals of different kinds, it copies what both have.
    pub fn copy_attributes(&mut self, from: ValueId, to: ValueId) -> Result<(), Invalid> {
        self.require_global(from)?;
        self.require_global(to)?;
        let (source, mut target) = (self.shape(from), self.shape(to));
        let alike = source.kind == target.kind;
        let objects = [source.kind, target.kind]
            .iter()
            .all(|kind| matches!(kind, Kind::Variable | Kind::Function));
        if alike && source.kind == Kind::Function {
            let fits = source.element == target.element
                || self.attribute_sets(source.attributes).len() <= 1;
            require(
                fits,
                "the attributes of the result and the parameters need a function of the same type",
            )?;
        }
        let (theirs, mut extras) = (self.extras(&source), self.extras(&target));
        extras = GlobalExtras { partition: theirs.partition, ..extras };
        if objects {
            extras.section = theirs.section;
            target.access = source.access;
        }
        let mut copied = Flags::DSO_LOCAL | Flags::UNNAMED_ADDR | Flags::LOCAL_UNNAMED_ADDR;
        let mut binding = Binding { thread_local: target.binding.thread_local, ..source.binding };
        if alike {
            extras = theirs;
            binding = source.binding;
            copied = Flags::all() - Flags::CONSTANT;
            target.attributes = source.attributes;
            target.code = source.code;
        }
        target.binding = relinked(binding, target.binding.linkage);
        target.flags = (target.flags - copied) | (source.flags & copied);
        target.list = self.intern_extras(extras);
        self.set_global_shape(to, &target)?;
        if alike && source.kind == Kind::Function {
            self.set_function_parts(to, self.function_parts(from))?;
        }
        Ok(())
    }
}

fn relinked(binding: Binding, linkage: Linkage) -> Binding {
    let kept = if linkage.is_local() {
        Binding { thread_local: binding.thread_local, ..Binding::default() }
    } else {
        binding
    };
    Binding { linkage, ..kept }
}
