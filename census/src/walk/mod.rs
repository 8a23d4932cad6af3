//! The walk from a root, or from all of a program's variables: first through all that is owned,
//! then through references.
//!
//! A value in a block that was just claimed is seen once, and needs no bookkeeping. Any other may
//! be reached again, as a whole or in part, and is looked up by its type and address.

mod arenas;
mod buffers;
mod co_owners;
mod gaps;
mod sharing;
mod tree;
mod unowned;
mod values;
mod variables;
mod visit;
mod visited;

use std::ops::Range;

use anyhow::{Result, bail};
use buffers::Entry;
pub(crate) use buffers::{State, Totals};
use co_owners::CoOwners;
pub(crate) use gaps::Gap;
use sharing::Sharing;
pub(crate) use tree::{BranchId, Tree};
pub(crate) use unowned::Knowledge;
use values::Values;
use visit::Task;
use visited::Visited;

use crate::births::Births;
use crate::containers::{Contents, Ownership, Role, Run, Source};
use crate::hash::Map;
use crate::memory::{BlockId, Memory};
use crate::plan::{Booked, Cause, Container, Place, Plan, Planner, Site, Step};
use crate::program::{Trust, Variable};
use crate::types::{Language, TypeId};

/// The row of a root that lies in the heap itself.
pub const ROOT_ITSELF: &str = "the root itself";

/// Values side by side.
#[derive(Clone, Copy)]
struct Frame<'p> {
    plan: &'p Plan<'p>,
    address: u64,
    count: u64,
    /// The field that owns their memory.
    branch: BranchId,
    /// Whether nothing else leads to them.
    is_exclusive: bool,
    /// The nearest block on the way to them that several `Rc`s or `Weak`s lead to.
    within: Option<BlockId>,
    trust: Trust,
}

impl<'p> Frame<'p> {
    fn of_root(plan: &'p Plan<'p>, address: u64, count: u64) -> Self {
        let branch = BranchId::ROOT;
        Self { plan, address, count, branch, is_exclusive: false, within: None, trust: Trust::Sure }
    }
}

pub(crate) struct Walk<'p, 'data> {
    pub(crate) memory: &'p Memory,
    pub(crate) births: &'p Births,
    pub(crate) planner: Planner<'p, 'data>,
    /// Without a root, nothing is borrowed and every block is reached.
    pub(crate) is_whole_program: bool,
    pub(crate) tree: Tree<'p>,
    /// For each block.
    pub(crate) states: Vec<State>,
    /// Likewise.
    pub(crate) knowledge: Vec<Knowledge>,
    /// For each block, whether its owner was reached only through a reference.
    is_borrowed: Vec<bool>,
    has_other_threads: bool,
    pub(crate) totals: Totals,
    pub(crate) gaps: Vec<Gap<'p>>,
    /// An explicit stack, since a list may be a million boxes long.
    tasks: Vec<Task<'p>>,
    /// The references that are yet to be followed.
    references: Vec<Frame<'p>>,
    /// False until all that is owned has been claimed.
    follows_references: bool,
    /// The same, but only where there is a root.
    is_borrowing: bool,
    /// All that has been booked to owning fields so far.
    booked: Booked,
    values: Values,
    pub(crate) co_owners: CoOwners,
    visited: Visited,
    views: buffers::Views,
    /// The owners of the arenas' chunks and of the untyped blocks.
    untyped_blocks: Map<BlockId, buffers::UntypedBlock>,
    suspects: gaps::Suspects,
    sharing: Sharing,
    unowned: unowned::Unowned<'p>,
    found_lengths: Map<BlockId, Option<u64>>,
    /// Kept for its capacity.
    contents: Contents,
}

impl<'p, 'data> Walk<'p, 'data> {
    pub(crate) fn new(
        memory: &'p Memory,
        births: &'p Births,
        planner: Planner<'p, 'data>,
        has_other_threads: bool,
    ) -> Self {
        Self {
            memory,
            births,
            planner,
            is_whole_program: false,
            tree: Tree::new(),
            states: vec![State::Unseen; memory.blocks().len()],
            knowledge: vec![Knowledge::NotFromSite; memory.blocks().len()],
            is_borrowed: vec![false; memory.blocks().len()],
            has_other_threads,
            totals: Totals::default(),
            gaps: Vec::new(),
            tasks: Vec::new(),
            references: Vec::new(),
            follows_references: false,
            is_borrowing: false,
            booked: Booked::default(),
            values: Values::default(),
            co_owners: CoOwners::default(),
            visited: Visited::default(),
            views: buffers::Views::default(),
            untyped_blocks: Map::default(),
            suspects: gaps::Suspects::default(),
            sharing: Sharing::default(),
            unowned: unowned::Unowned::default(),
            found_lengths: Map::default(),
            contents: Contents::default(),
        }
    }

    /// Walks from a snapshot's reference to its root, which has this type and address.
    pub(crate) fn root(&mut self, reference: TypeId, address: u64) -> Result<()> {
        self.enter_root(reference, address)?;
        self.finish_tasks()?;
        self.follow_raw_pointers()?;
        self.adopt_uncountable_suspects()?;
        self.is_borrowing = true;
        self.follow_references()?;
        self.adopt_uncountable_suspects()?;
        self.claim_untyped();
        self.book_interior_pointers();
        self.total_shared();
        self.scan_gaps_conservatively();
        self.note_uncounted_types();
        self.type_unreached_blocks();
        self.describe_sources()
    }

    /// Claims every block, by the best knowledge that there is of it.
    pub(crate) fn whole_program(
        &mut self,
        variables: &[Variable],
        stacks: &[Range<u64>],
    ) -> Result<()> {
        self.is_whole_program = true;
        self.enter_variables(variables)?;
        self.follow_raw_pointers()?;
        self.find_lengths(stacks);
        self.adopt_countable_blocks()?;
        if self.planner.program.language == Language::Cpp {
            self.find_bump_allocators(stacks)?;
        }
        self.follow_references()?;
        self.adopt_uncountable_suspects()?;
        self.adopt_uncountable_blocks()?;
        self.claim_untyped();
        self.claim_remainder();
        self.book_interior_pointers();
        self.total_shared();
        self.note_uncounted_types();
        self.describe_sources()
    }

    /// A block that `collect` took over has the size that the elements of its first vector gave it.
    /// So their types are listed too, though no instance may be left.
    fn describe_sources(&mut self) -> Result<()> {
        let mut sources = Vec::new();
        for tally in self.planner.sites.iter().flat_map(|site| &site.tallies) {
            sources.extend(tally.borrow().lists.keys().filter_map(|list| list.source));
        }
        sources.sort_by_key(|&source| &self.planner.program.types[source].name);
        sources.dedup();
        for source in sources {
            self.planner.plan(source, &Place::named("collected"))?;
        }
        Ok(())
    }

    fn follow_references(&mut self) -> Result<()> {
        self.follows_references = true;
        while !self.references.is_empty() {
            for frame in std::mem::take(&mut self.references) {
                if let Step::Container(container) = &frame.plan.step {
                    self.open(container, frame)?;
                    self.finish_tasks()?;
                }
            }
            self.follow_raw_pointers()?;
        }
        Ok(())
    }

    fn enter_root(&mut self, reference: TypeId, address: u64) -> Result<()> {
        let mut contents = Contents::default();
        let reader = self.planner.reader(reference)?;
        let read =
            reader.and_then(|reader| reader.read(address, &mut self.source(), &mut contents));
        if read.is_none() {
            bail!("the type behind `{}` is not known", self.planner.program.types[reference].name);
        }
        let elements = contents.runs.last().map(|run| run.type_id).into_iter().collect();
        let site = self.planner.root_site(reference, ROOT_ITSELF, elements);
        site.tallies[0].borrow_mut().containers = 1;
        let branch = self.tree.branch(BranchId::ROOT, site, false);
        if let Some(&buffer) = contents.buffers.first() {
            self.view(buffer, branch, true);
        }
        for Run { type_id, address, count, .. } in contents.runs {
            let plan = self.planner.plan(type_id, &Place::named("root"))?;
            self.push(Frame::of_root(plan, address, count));
        }
        Ok(())
    }

    fn source(&mut self) -> Source<'_, 'data> {
        let Self { memory, births, found_lengths, .. } = self;
        Source { memory, program: self.planner.program, sites: *births, found_lengths }
    }

    fn open(&mut self, container: &Container<'p>, frame: Frame<'p>) -> Result<()> {
        let mut contents = std::mem::take(&mut self.contents);
        contents.clear();
        if container.reader.read(frame.address, &mut self.source(), &mut contents).is_none() {
            let is_dyn = container.site.elements.is_empty()
                && container.site.ownership != Some(Ownership::Arena);
            let cause = if is_dyn { Cause::UnknownConcreteType } else { Cause::Declined };
            self.read_bytes(frame);
            self.stop(container.site, cause, frame);
        } else if frame.trust != Trust::Sure && !self.is_credible(container, &contents, frame.trust)
        {
            // It is a stale copy, or its block has a better owner.
            self.read_bytes(frame);
        } else if contents.is_owned_by_others() && !self.follows_references {
            self.read_bytes(frame);
            self.count_pointer(&contents, frame);
            self.references.push(frame);
        } else {
            self.enter(container, &contents, frame)?;
        }
        self.contents = contents;
        Ok(())
    }

    fn enter(
        &mut self,
        container: &Container<'p>,
        contents: &Contents,
        holder: Frame<'p>,
    ) -> Result<()> {
        let site = match contents.concrete {
            Some(concrete) => self.planner.concrete_site(container, concrete),
            None => container.site,
        };
        let mut has_raw_storage = contents.runs.is_empty();
        for run in &contents.runs {
            let plan = self.planner.plan_within(container, run.role, run.type_id)?;
            has_raw_storage |= plan.has_raw_storage || (plan.kind.is_none() && plan.size > 0);
        }
        let counted = self.count_pointer(contents, holder);
        let owner = Frame { within: counted.or(holder.within), ..holder };
        let entry = self.book(site, contents, owner, has_raw_storage);
        if let Entry::Refused(cause) = entry {
            self.stop(site, cause, holder);
        }
        for words in &contents.unread {
            self.search(site, Cause::Undescribed, words.clone(), holder);
        }
        self.read_container(site, contents, entry, holder);

        for &Run { role, type_id, address, count } in contents.runs.iter().rev() {
            let plan = self.planner.plan_within(container, role, type_id)?;
            let is_inline = matches!(entry, Entry::Inline) || role == Role::Allocator;
            let trust = if is_inline { owner.trust } else { Trust::Sure };
            let frame = Frame { plan, address, count, trust, ..owner };
            match entry {
                _ if role == Role::Allocator => {
                    self.push(Frame { branch: BranchId::ROOT, ..frame })
                }
                Entry::CountedElsewhere | Entry::OutsideHeap | Entry::Refused(_) => {}
                Entry::Inline => self.push(frame),
                Entry::Exclusive(branch) => {
                    self.push(Frame { branch, is_exclusive: true, ..frame });
                }
                Entry::Shared(branch) => {
                    self.push_unvisited(Frame { branch, is_exclusive: false, ..frame });
                }
            }
        }
        Ok(())
    }

    /// A container is compared by its length and its elements. If it does not have those to itself,
    /// it is compared by where they are.
    fn read_container(
        &mut self,
        site: &Site,
        contents: &Contents,
        entry: Entry,
        holder: Frame<'p>,
    ) {
        let is_shared = contents.counts.is_some_and(|counts| counts.strong > 1);
        let is_visited = matches!(entry, Entry::Inline | Entry::Exclusive(_) | Entry::Shared(_));
        if is_shared || !is_visited || !contents.unread.is_empty() {
            self.read_bytes(holder);
            self.tasks.push(Task::Restore(self.values.digest));
        } else {
            self.values.add_number(contents.elements());
            contents.concrete.inspect(|_| self.values.add_number(site.id.into()));
        }
    }

    /// For an `Rc` or a `Weak` of the root's, notes it and returns its block, unless it is the only
    /// pointer to that.
    fn count_pointer(&mut self, contents: &Contents, holder: Frame<'p>) -> Option<BlockId> {
        let counts = contents.counts.filter(|it| it.strong.saturating_add(it.weak) > 1)?;
        let buffer =
            contents.buffers.first().filter(|_| !self.is_borrowing && !self.is_whole_program)?;
        let block = self.memory.block(buffer.address, buffer.size)?;
        self.sharing.add_pointer(holder.within, block, counts);
        Some(block)
    }

    /// Many references to one long slice, or to its tails, must not each walk all of it.
    fn push_unvisited(&mut self, frame: Frame<'p>) {
        let Frame { plan, address, count, .. } = frame;
        if count < visited::LONG || plan.size == 0 {
            return self.push(frame);
        }
        for part in self.visited.new_parts(plan.id, address..address + count * plan.size) {
            let count = (part.end - part.start) / plan.size;
            self.push(Frame { address: part.start, count, ..frame });
        }
    }
}
