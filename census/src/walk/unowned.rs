//! The blocks for which no owner with a type was found. Their allocation sites stand in for one.

use std::rc::Rc;

use anyhow::Result;

use super::{BranchId, Frame, State, Walk};
use crate::containers::{Contents, Lone, Objects, Reader, Role};
use crate::hash::{Map, Set};
use crate::memory::BlockId;
use crate::plan::{Cause, Place, Plan, Site, Step, inner_plans};
use crate::types::{Language, Shape, TypeId, WORD};

/// Each round takes the blocks that no other leads to. What is then left has cycles.
const ROUNDS: usize = 3;

/// How the type of a block is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Knowledge {
    /// From its owner, or not at all.
    NotFromSite,
    /// From its site, and its values are counted.
    Counted,
    /// From its site, but not how many of its slots are in use.
    Uncounted,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Via {
    /// The id of its site.
    Pointer(u32),
    Birth(usize),
}

#[derive(Default)]
pub(super) struct Unowned<'p> {
    /// By the container's type, and by the raw pointer that leads to the block or else its birth.
    plans: Map<(TypeId, Via), &'p Plan<'p>>,
    /// What the pointers of C++ are declared to lead to.
    declared: Map<(TypeId, Objects), Rc<Lone>>,
    /// The bytes of the blocks with an unknown number of each element.
    uncounted: Map<u32, (&'p Plan<'p>, u64)>,
}

/// A raw pointer that is taken to own a block.
#[derive(Clone, Copy)]
pub(super) struct Holder<'p> {
    pub(super) site: &'p Site,
    pub(super) branch: BranchId,
    pub(super) within: Option<BlockId>,
    /// Whether it points to the block's first byte.
    pub(super) is_at_start: bool,
}

impl<'p> Walk<'p, '_> {
    fn unowned_blocks(&self) -> Vec<BlockId> {
        self.memory.ids().filter(|block| !self.states[block.index()].has_owner()).collect()
    }

    /// What a block holds by its site, if its size fits that.
    fn read_by_site(&mut self, block: BlockId, contents: &mut Contents) -> Option<Knowledge> {
        self.read_as(self.births.container(block)?, block, contents)
    }

    fn read_as(
        &mut self,
        container: &Rc<Lone>,
        block: BlockId,
        contents: &mut Contents,
    ) -> Option<Knowledge> {
        contents.clear();
        container.read(self.memory[block].start, &mut self.source(), contents)?;
        Some(if contents.is_length_unknown { Knowledge::Uncounted } else { Knowledge::Counted })
    }

    /// In C++, a block whose site tells nothing is what a pointer to it says, if that fills it: one
    /// object, or any number of them if they are numbers, pointers, or from `new[]`.
    fn declared_by(&mut self, pointer: Holder, block: BlockId) -> Option<Rc<Lone>> {
        let types = &mut self.planner.program.types;
        let of_pointer = &types[pointer.site.type_id];
        let (Shape::Pointer(class), Language::Cpp) = (&of_pointer.shape, of_pointer.language)
        else {
            return None;
        };
        let (class, size) = (*class, self.memory[block].size);
        let objects = match types[class].shape {
            _ if !pointer.is_at_start || types[class].size == 0 => return None,
            Shape::Scalar | Shape::Pointer(_) => Objects::Array { cookie: 0 },
            _ if self.births.of(block).is_array => Objects::Array { cookie: 0 },
            _ => (types[class].size == size).then_some(Objects::One)?,
        };
        let new = || {
            let mut container = Lone::of_objects(types, class, objects);
            container.is_declared = true;
            Rc::new(container)
        };
        Some(self.unowned.declared.entry((class, objects)).or_insert_with(new).clone())
    }

    /// Claims a block as its site describes it, if that tells as much as is wanted.
    pub(super) fn adopt(
        &mut self,
        block: BlockId,
        holder: Option<Holder<'p>>,
        wanted: Knowledge,
    ) -> Result<()> {
        if self.states[block.index()].has_owner() {
            return Ok(());
        }
        let born = self.births.container(block).cloned();
        let Some(lone) = born.or_else(|| self.declared_by(holder?, block)) else { return Ok(()) };
        if lone.is_node() && holder.is_some() {
            return Ok(());
        }
        let mut contents = std::mem::take(&mut self.contents);
        if self.read_as(&lone, block, &mut contents) == Some(wanted) {
            let plan = self.plan_by_site(&lone, block, holder.map(|holder| holder.site))?;
            let Step::Container(container) = &plan.step else {
                unreachable!("it is a container's")
            };
            let mut frame = Frame::of_root(plan, self.memory[block].start, 1);
            if let Some(Holder { branch, within, .. }) = holder {
                frame = Frame { branch, within, ..frame };
            }
            self.enter(container, &contents, frame)?;
            if !lone.is_declared {
                self.knowledge[block.index()] = wanted;
            }
            if wanted == Knowledge::Uncounted {
                let element = container.site.elements[0];
                let element = self.planner.plan_within(container, Role::Element, element)?;
                let entry = self.unowned.uncounted.entry(element.id).or_insert((element, 0));
                entry.1 += self.memory[block].size;
            }
        }
        self.contents = contents;
        self.finish_tasks()
    }

    fn plan_by_site(
        &mut self,
        container: &Rc<Lone>,
        block: BlockId,
        pointer: Option<&Site>,
    ) -> Result<&'p Plan<'p>> {
        let via =
            pointer.map_or(Via::Birth(self.births.index(block)), |site| Via::Pointer(site.id));
        let key = (container.type_id, via);
        if let Some(plan) = self.unowned.plans.get(&key) {
            return Ok(plan);
        }
        let place = match pointer {
            Some(site) => site.place.as_type(container.element_name()),
            None => Place::named(&format!("{} {}", container.name, self.where_born(block))),
        };
        let plan =
            self.planner.plan_by_site(container.type_id, Box::new(container.clone()), &place)?;
        self.unowned.plans.insert(key, plan);
        Ok(plan)
    }

    pub(super) fn where_born(&self, block: BlockId) -> String {
        match &*self.births.of(block).function {
            "" => "allocated at an unknown site".to_owned(),
            function => format!("allocated in {function}"),
        }
    }

    /// Walks from the blocks whose values can be counted. One that another of them leads to is left
    /// for that one to own.
    pub(super) fn adopt_countable_blocks(&mut self) -> Result<()> {
        let mut contents = Contents::default();
        let mut blocks = self.unowned_blocks();
        blocks.retain(|&block| self.read_by_site(block, &mut contents) == Some(Knowledge::Counted));
        let is_node =
            |&block: &BlockId| self.births.container(block).is_some_and(|it| it.is_node());
        let (nodes, mut blocks): (Vec<_>, Vec<_>) = blocks.into_iter().partition(is_node);
        for round in 1..=ROUNDS {
            let has_parent = if round < ROUNDS { self.led_to_by(&blocks) } else { Vec::new() };
            for &block in blocks.iter().filter(|it| has_parent.get(it.index()) != Some(&true)) {
                self.adopt(block, None, Knowledge::Counted)?;
                self.follow_raw_pointers()?;
            }
            blocks.retain(|block| !self.states[block.index()].has_owner());
        }
        for node in nodes {
            self.adopt(node, None, Knowledge::Counted)?;
            self.follow_raw_pointers()?;
        }
        Ok(())
    }

    /// For each block, whether a word in another of these points into it.
    fn led_to_by(&self, blocks: &[BlockId]) -> Vec<bool> {
        let mut is_led_to = vec![false; self.states.len()];
        for &block in blocks.iter().filter(|&&block| self.may_hold_pointers(block)) {
            let words = self.memory.words(self.memory[block].start..self.memory[block].end());
            let targets = words.filter_map(|word| self.memory.block_near(word));
            targets.filter(|&it| it != block).for_each(|target| is_led_to[target.index()] = true);
        }
        is_led_to
    }

    fn may_hold_pointers(&self, block: BlockId) -> bool {
        self.births.container(block).is_none_or(|container| container.element.size >= WORD)
    }

    /// Looks for the vector of each block that has no owner. Stale copies show by disagreeing.
    pub(super) fn find_lengths(&mut self, stacks: &[std::ops::Range<u64>]) {
        let memory = self.memory;
        let mut lengths = std::mem::take(&mut self.found_lengths);
        // In C++, a block that has an owner may hide a vector in a union.
        let (address_at, searched) = match self.planner.program.language {
            Language::Rust => (1, self.unowned_blocks()),
            Language::Cpp => (0, memory.ids().collect()),
        };
        let holders = searched.iter().filter(|&&block| self.may_hold_pointers(block));
        let holders = holders.map(|&block| memory[block].start..memory[block].end());
        for addresses in holders.chain(stacks.iter().cloned()) {
            let mut window = [0; 3];
            for word in memory.words(addresses) {
                window = [window[1], window[2], word];
                let Some(block) = memory.block_near(window[address_at]) else { continue };
                if memory[block].start != window[address_at]
                    || self.states[block.index()].has_owner()
                {
                    continue;
                }
                let container = self.births.container(block);
                if let Some(length) = container.and_then(|it| it.length_in(window, memory[block])) {
                    let known = lengths.entry(block).or_insert(Some(length));
                    *known = known.filter(|&known| known == length);
                }
            }
        }
        self.found_lengths = lengths;
    }

    pub(super) fn adopt_uncountable_blocks(&mut self) -> Result<()> {
        self.unowned_blocks()
            .into_iter()
            .try_for_each(|it| self.adopt(it, None, Knowledge::Uncounted))
    }

    /// Tells each type that may have more instances in blocks of unknown length.
    pub(super) fn note_uncounted_types(&self) {
        for &(element, bytes) in self.unowned.uncounted.values() {
            let mut seen = Set::default();
            let mut unseen = vec![element];
            while let Some(plan) = unseen.pop() {
                if let Some(kind) = plan.kind.filter(|kind| seen.insert(kind.id)) {
                    kind.uncounted_bytes.update(|before| before + bytes);
                }
                unseen.extend(inner_plans(&plan.step));
            }
        }
    }

    /// Books what is left to the function that allocated it.
    pub(super) fn claim_remainder(&mut self) {
        let mut by_birth = Map::default();
        for block in self.unowned_blocks() {
            let (gap, branch) = *by_birth.entry(self.births.index(block)).or_insert_with(|| {
                let site = self.planner.site_without_type(&Place::named(&self.where_born(block)));
                (self.gap(site, Cause::NoOwner), self.tree.branch(BranchId::ROOT, site, false))
            });
            self.take_untyped(block, gap, branch);
        }
    }

    /// For a root, whose census only lists the other blocks.
    pub(super) fn type_unreached_blocks(&mut self) {
        let mut contents = Contents::default();
        for block in self.memory.ids().filter(|_| self.births.are_known()) {
            if self.states[block.index()] == State::Unseen
                && self.read_by_site(block, &mut contents).is_some()
            {
                self.knowledge[block.index()] = Knowledge::Uncounted;
            }
        }
    }
}
