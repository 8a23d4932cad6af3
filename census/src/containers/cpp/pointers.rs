//! `std::unique_ptr`, `std::shared_ptr` and `std::weak_ptr`. Each may point to a class that derives
//! from the one that it names, and into the midst of that.

use crate::containers::{
    BoxedReader, Buffer, Contents, Element, Reader, ReferenceCounts, Role, Source,
};
use crate::memory::BlockId;
use crate::types::{Integer, Shape, TypeId, Types, WORD};

/// A control block has a vtable, the number of owners, and that of weak pointers.
const OWNERS: Integer = Integer { offset: WORD, size: 4 };
const WEAK: Integer = Integer { offset: WORD + 4, size: 4 };
const CONTROL_BYTES: u64 = 2 * WORD;

/// What a pointer is declared to point to.
#[derive(Clone, Copy)]
struct Declared {
    element: Element,
    is_array: bool,
}

impl Declared {
    fn new(types: &Types, pointer: TypeId) -> Option<Self> {
        let target = types[pointer].parameter("_Tp")?;
        Some(match types[target].shape {
            Shape::Array { element, .. } => {
                Self { element: Element::new(types, element), is_array: true }
            }
            _ => Self { element: Element::new(types, target), is_array: false },
        })
    }

    /// Adds a block that holds nothing but what is pointed to, at this address.
    fn read_block(
        self,
        id: BlockId,
        address: u64,
        source: &Source,
        contents: &mut Contents,
    ) -> Option<()> {
        let block = source.memory[id];
        let (element, start) = match source.sites.element(id) {
            _ if self.is_array => (self.element, address),
            Some(made) if made.size == block.size => (made, block.start),
            _ => Some((self.element, block.start)).filter(|_| self.element.size == block.size)?,
        };
        let count = (block.end() - start).checked_div(element.size)?;
        contents.add_buffer(Buffer {
            address: block.start,
            size: block.size,
            spare: 0,
            slots: count,
        });
        self.add_run(element, start, count, source, contents);
        Some(())
    }

    fn add_run(
        self,
        element: Element,
        address: u64,
        count: u64,
        source: &Source,
        contents: &mut Contents,
    ) {
        let types = &source.program.types;
        let is_declared = types[element.type_id].name == types[self.element.type_id].name;
        let type_id = if is_declared { self.element.type_id } else { element.type_id };
        contents.concrete = Some(type_id).filter(|_| !is_declared);
        contents.add_run(Role::Element, type_id, address, count);
    }
}

struct Unique(Declared);

/// One whose deleter has a state is left to be walked as a raw pointer.
pub(super) fn unique(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let declared = Declared::new(types, id).filter(|_| types[id].size == WORD)?;
    Some(Box::new(Unique(declared)))
}

impl Reader for Unique {
    fn elements(&self) -> Vec<TypeId> {
        vec![self.0.element.type_id]
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        match source.memory.word(at)? {
            0 => Some(()),
            address => {
                self.0.read_block(source.memory.block_around(address)?, address, source, contents)
            }
        }
    }
}

struct Shared {
    declared: Declared,
    is_weak_pointer: bool,
}

pub(super) fn shared(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let declared = Declared::new(types, id).filter(|_| types[id].size == 2 * WORD)?;
    Some(Box::new(Shared { declared, is_weak_pointer: types[id].path() == "std::weak_ptr" }))
}

impl Shared {
    /// The class of what `make_shared` has put into a control block.
    fn class_within(&self, control: BlockId, source: &mut Source) -> Option<Element> {
        let block = source.memory[control];
        let first_word = source.memory.word(block.start + CONTROL_BYTES);
        let by_vtable = first_word.and_then(|word| source.program.class_with_vtable(word));
        let mut classes = by_vtable.map(|class| class.described.clone()).unwrap_or_default();
        let types = &source.program.types;
        classes.extend(source.sites.element(control).map(|it| it.type_id));
        classes.push(self.declared.element.type_id);
        let fills_block =
            |it: &Element| (CONTROL_BYTES + it.size).next_multiple_of(WORD) == block.size;
        classes.into_iter().map(|class| Element::new(types, class)).find(fills_block)
    }
}

impl Reader for Shared {
    fn elements(&self) -> Vec<TypeId> {
        vec![self.declared.element.type_id]
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        let memory = source.memory;
        let (address, control_address) = (memory.word(at)?, memory.word(at + WORD)?);
        if control_address == 0 {
            return Some(());
        }
        let control = memory
            .block_around(control_address)
            .filter(|&it| memory[it].start == control_address)?;
        let strong = memory.integer(control_address, OWNERS)?;
        // The owners together count as one more weak pointer.
        let weak = memory.integer(control_address, WEAK)?.saturating_sub(u64::from(strong > 0));
        contents.counts =
            Some(ReferenceCounts { strong, weak, is_weak_pointer: self.is_weak_pointer });

        let is_alive = strong > 0 || !self.is_weak_pointer;
        let mut buffer =
            Buffer { address: control_address, size: memory[control].size, ..Buffer::default() };
        match memory.block_around(address) {
            Some(block) if block == control => {
                let class = self.class_within(control, source)?;
                buffer.slots = 1;
                let object = control_address + CONTROL_BYTES;
                self.declared.add_run(class, object, is_alive.into(), source, contents);
            }
            Some(block) if is_alive => {
                self.declared.read_block(block, address, source, contents)?
            }
            _ => {}
        }
        contents.add_buffer(buffer);
        Some(())
    }
}
