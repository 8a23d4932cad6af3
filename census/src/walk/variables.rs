//! The walk from a program's variables.
//!
//! A local variable may have been moved from, or its place given to another. So it is believed only
//! where it names a block exactly, that block has no owner yet, and its allocation site agrees.

use anyhow::Result;

use super::{BranchId, Frame, State, Walk};
use crate::containers::{Contents, Ownership, Role};
use crate::hash::{Map, Set};
use crate::memory::BlockId;
use crate::plan::{Container, Place, Step};
use crate::program::{Trust, Variable};
use crate::types::TypeId;

/// What a look at a local variable found, before anything is counted.
#[derive(Default)]
struct Trial<'p> {
    owns_a_block: bool,
    /// The references in it that lead into the heap.
    references: Vec<Frame<'p>>,
    /// The values on the stack that its references lead to.
    referred: Vec<Frame<'p>>,
}

impl<'p> Walk<'p, '_> {
    pub(super) fn enter_variables(&mut self, variables: &[Variable]) -> Result<()> {
        let mut types_at = Map::<u64, Set<TypeId>>::default();
        for variable in variables {
            types_at.entry(variable.address).or_default().insert(variable.type_id);
        }
        let mut tried = Set::default();
        let mut referred = Vec::new();
        for Variable { name, type_id, address, trust, .. } in variables {
            let plan = self.planner.plan(*type_id, &Place::named(name))?;
            let frame = Frame { trust: *trust, ..Frame::of_root(plan, *address, 1) };
            if *trust == Trust::Sure {
                self.push(frame);
                self.finish_tasks()?;
            } else if tried.insert((plan.id, *address)) {
                let may_refer = *trust == Trust::InScope || types_at[address].len() == 1;
                referred.extend(self.enter_local(frame, may_refer)?);
            }
        }
        // Only now, so that a block is booked to the variable that owns it, if that is known.
        while let Some(frame) = referred.pop() {
            if tried.insert((frame.plan.id, frame.address)) {
                referred.extend(self.enter_local(frame, true)?);
            }
        }
        Ok(())
    }

    /// One that owns nothing may be a stale copy, and is not counted. Returns the values on the
    /// stack that it refers to.
    fn enter_local(&mut self, local: Frame<'p>, may_refer: bool) -> Result<Vec<Frame<'p>>> {
        let mut trial = Trial::default();
        self.try_out(local, &mut trial)?;
        if trial.owns_a_block {
            self.push(local);
            self.finish_tasks()?;
        } else if may_refer {
            self.references.append(&mut trial.references);
        }
        Ok(if local.trust == Trust::InScope { trial.referred } else { Vec::new() })
    }

    fn try_out(&mut self, values: Frame<'p>, trial: &mut Trial<'p>) -> Result<()> {
        let plan = values.plan;
        for index in (0..values.count).take_while(|_| plan.can_own) {
            let value = Frame { address: values.address + index * plan.size, count: 1, ..values };
            let parts = match &plan.step {
                Step::Struct(parts) => Some(parts),
                Step::Enum(cases) => {
                    self.variant(cases, value.address).map(|it| &cases.variants[it])
                }
                Step::Array { element, length } => {
                    self.try_out(Frame { plan: element, count: *length, ..value }, trial)?;
                    None
                }
                Step::Container(container) => {
                    self.try_out_container(container, value, trial)?;
                    Some(&container.other_fields)
                }
                Step::Nothing | Step::Stop { .. } => None,
            };
            for part in parts.iter().flat_map(|parts| &parts.fields) {
                let field =
                    Frame { plan: part.plan, address: value.address + part.offset, ..value };
                self.try_out(field, trial)?;
            }
        }
        Ok(())
    }

    fn try_out_container(
        &mut self,
        container: &Container<'p>,
        holder: Frame<'p>,
        trial: &mut Trial<'p>,
    ) -> Result<()> {
        let mut contents = Contents::default();
        if container.reader.read(holder.address, &mut self.source(), &mut contents).is_none() {
            self.dispute_sites(container, holder);
            return Ok(());
        }
        let buffer = contents.buffers.first().copied();
        if let Some(buffer) = buffer.filter(|it| self.memory.block_around(it.address).is_some()) {
            let is_whole_block = self.memory.block(buffer.address, buffer.size).is_some();
            match self.is_credible(container, &contents, holder.trust) {
                true if is_whole_block && !container.site.is_reference() => {
                    trial.owns_a_block = true
                }
                true => trial.references.push(holder),
                false => {}
            }
            return Ok(());
        }
        let is_on_stack = buffer.is_some_and(|buffer| {
            container.site.is_reference()
                && self.memory.bytes(buffer.address, buffer.size).is_some()
                && !self.planner.program.is_static(buffer.address)
        });
        for run in contents.runs.iter().filter(|run| run.role != Role::Allocator) {
            let plan = self.planner.plan_within(container, run.role, run.type_id)?;
            let values = Frame { plan, address: run.address, count: run.count, ..holder };
            if buffer.is_none() {
                self.try_out(values, trial)?;
            } else if is_on_stack {
                trial.referred.push(Frame { branch: BranchId::ROOT, ..values });
            }
        }
        Ok(())
    }

    /// A vector whose length was optimised away still says what its elements are. If its block was
    /// allocated for others, `collect` has reused that, and nothing is counted by the site.
    fn dispute_sites(&mut self, container: &Container, holder: Frame<'p>) {
        let Some(&element) =
            container.site.elements.first().filter(|_| holder.trust == Trust::InScope)
        else {
            return;
        };
        let name = &self.planner.program.types[element].name;
        let words = self.memory.words(holder.address..holder.address + holder.plan.size);
        for block in words.filter_map(|word| self.memory.block_around(word)) {
            let born = self.births.container(block).filter(|_| !container.site.is_reference());
            if born.is_some_and(|born| !born.element_name().contains(name)) {
                self.found_lengths.insert(block, None);
            }
        }
    }

    /// Whether a container in a local variable is believed.
    pub(super) fn is_credible(
        &self,
        container: &Container,
        contents: &Contents,
        trust: Trust,
    ) -> bool {
        let Some(buffer) = contents.buffers.first() else { return true };
        let Some(block) = self.memory.block_around(buffer.address) else { return false };
        let is_unowned = !self.states[block.index()].has_owner();
        let is_whole_block = self.memory.block(buffer.address, buffer.size).is_some();
        match container.site.ownership {
            _ if self.found_lengths.get(&block) == Some(&None) => false,
            // An `Rc` that is being dropped has one of these, and was whole at the moment shown.
            _ if contents.counts.is_some_and(|counts| counts.is_weak_pointer) => false,
            Some(Ownership::Owned | Ownership::Placed) if is_whole_block => {
                let element = contents.concrete.or(container.site.elements.first().copied());
                is_unowned
                    && self.site_agrees(block, element, trust)
                    && (trust == Trust::InScope
                        || self.has_likely_length(container, contents, block))
            }
            Some(Ownership::Arena) => is_unowned && is_whole_block,
            // Only values that no owner accounts for are taken from a reference.
            Some(Ownership::Borrowed | Ownership::Placed) => {
                self.states[block.index()] != State::Walked
                    && (is_unowned || self.untyped_blocks.contains_key(&block))
                    && self.births.container(block).is_none_or(|it| it.element.size == 1)
            }
            _ => false,
        }
    }

    /// The place of a variable that is out of scope may hold the address and the capacity of
    /// another vector, whose length is in a register.
    fn has_likely_length(
        &self,
        container: &Container,
        contents: &Contents,
        block: BlockId,
    ) -> bool {
        let born = self.births.container(block);
        if born.is_none_or(|born| born.tells_its_length()) {
            return true;
        }
        let types = &self.planner.program.types;
        let is_deque = |id: TypeId| types[id].path().ends_with("::VecDeque");
        born.is_some_and(|born| is_deque(born.type_id) == is_deque(container.site.type_id))
            && contents.lengths.is_some_and(|(length, capacity)| length > capacity / 2)
    }

    fn site_agrees(&self, block: BlockId, element: Option<TypeId>, trust: Trust) -> bool {
        let (Some(born), Some(element)) = (self.births.container(block), element) else {
            return trust == Trust::InScope;
        };
        let types = &self.planner.program.types;
        let element = &types[element];
        if born.element_name().contains(&element.name) {
            return true;
        }
        let is_merged = !self.births.of(block).is_certain && element.size == born.element.size;
        // `collect` may put the new elements into the block of the old ones.
        let is_reused = born.capacity_as_vec(self.memory[block]).is_some()
            && element.size <= born.element.size
            && element.align == types[born.element.type_id].align;
        trust == Trust::InScope && (is_merged || is_reused)
    }
}
