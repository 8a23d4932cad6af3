//! LLVM's `BumpPtrAllocator`. Its layout is so distinctive that it is found without debug info too.
//!
//! ```text
//! | next free byte | end of the last slab | slabs, four inline | larger slabs, with their sizes |
//! ```

use crate::containers::{BoxedReader, Buffer, Contents, Ownership, Reader, Source};
use crate::memory::Memory;
use crate::types::{Integer, TypeId, Types, WORD};

const SMALLEST_SLAB: u64 = 4096;
const SLABS: u64 = 2 * WORD;
const LARGER_SLABS: u64 = 8 * WORD;
/// That of a `SmallVector`.
const LENGTH: Integer = Integer { offset: WORD, size: 4 };

pub(crate) struct BumpAllocator;

pub(super) fn reader(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let offset = |name| Some(types.find(id, name)?.offset);
    let is_known = [offset("CurPtr")?, offset("Slabs")?, offset("CustomSizedSlabs")?]
        == [0, SLABS, LARGER_SLABS];
    is_known.then(|| Box::new(BumpAllocator) as _)
}

impl BumpAllocator {
    /// Whether one may begin with these two words.
    pub(crate) fn may_begin_with(next: u64, end: u64, memory: &Memory) -> bool {
        let slab = (next != 0 && next <= end).then(|| memory.block_near(next - 1)).flatten();
        slab.is_some_and(|slab| memory[slab].end() == end && memory[slab].size >= SMALLEST_SLAB)
    }
}

/// The blocks that the elements of a `SmallVector` begin with a pointer to.
fn slabs(list: u64, step: u64, memory: &Memory) -> Option<Vec<Buffer>> {
    let first = memory.word(list)?;
    let slab = |index: u64| {
        let address = memory.word(first.checked_add(index * step)?)?;
        let block = memory[memory.block_around(address)?];
        (block.start == address).then_some(Buffer {
            address,
            size: block.size,
            ..Buffer::default()
        })
    };
    (0..memory.integer(list, LENGTH)?).map(slab).collect()
}

impl Reader for BumpAllocator {
    fn elements(&self) -> Vec<TypeId> {
        Vec::new()
    }

    fn ownership(&self) -> Ownership {
        Ownership::Arena
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        let memory = source.memory;
        contents.buffers = slabs(at + SLABS, WORD, memory)?;
        match (contents.buffers.last_mut(), memory.word(at)?) {
            (Some(last), next) => {
                last.spare =
                    (last.address + last.size).checked_sub(next).filter(|&it| it <= last.size)?;
            }
            (None, 0) => {}
            (None, _) => return None,
        }
        contents.buffers.extend(slabs(at + LARGER_SLABS, 2 * WORD, memory)?);
        Some(())
    }
}
