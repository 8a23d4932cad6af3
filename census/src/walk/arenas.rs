//! LLVM's arenas in objects that have no debug info. They are found by their layout.

use std::ops::Range;

use anyhow::Result;

use super::{Frame, Walk};
use crate::containers::cpp::BumpAllocator;
use crate::containers::{Contents, Reader};
use crate::hash::Map;
use crate::memory::BlockId;
use crate::plan::{Place, Step};
use crate::types::{Type, WORD};

impl Walk<'_, '_> {
    pub(super) fn find_bump_allocators(&mut self, stacks: &[Range<u64>]) -> Result<()> {
        let memory = self.memory;
        let blocks =
            memory.ids().map(|block| (Some(block), memory[block].start..memory[block].end()));
        let type_id =
            self.planner.program.types.add(Type::of_cpp("llvm::BumpPtrAllocator", 0, WORD));
        let mut plans = Map::default();
        let mut contents = Contents::default();
        for (holder, addresses) in blocks.chain(stacks.iter().map(|stack| (None, stack.clone()))) {
            let pairs =
                memory.words(addresses.clone()).zip(memory.words(addresses.clone()).skip(1));
            for ((next, end), address) in pairs.zip(addresses.step_by(WORD as usize)) {
                contents.clear();
                let is_arena = BumpAllocator::may_begin_with(next, end, memory)
                    && BumpAllocator.read(address, &mut self.source(), &mut contents).is_some()
                    && memory
                        .block_around(end - 1)
                        .is_some_and(|it| !self.states[it.index()].has_owner());
                if !is_arena {
                    continue;
                }
                let name = self.name_of_arena(holder);
                let plan = match plans.get(&name) {
                    Some(&plan) => plan,
                    None => self.planner.plan_by_site(
                        type_id,
                        Box::new(BumpAllocator),
                        &Place::named(&name),
                    )?,
                };
                plans.insert(name, plan);
                if let Step::Container(container) = &plan.step {
                    self.enter(container, &contents, Frame::of_root(plan, address, 1))?;
                    self.finish_tasks()?;
                }
            }
        }
        Ok(())
    }

    fn name_of_arena(&self, holder: Option<BlockId>) -> String {
        match holder.map(|block| (block, self.births.container(block))) {
            Some((_, Some(class))) => format!("an arena of {}", class.element_name()),
            Some((block, None)) => format!("an arena of an object {}", self.where_born(block)),
            None => "an arena on the stack".to_owned(),
        }
    }
}
