//! The layout `enum`: every value is one plain Rust `enum` in a vector.
//!
//! ```text
//! | header 16 | operands: pointer 8, length 8 | tag | links and fields of the widest kind |
//!               └─> | operand 20 × n |
//! ```
//!
//! It gains safe code, values side by side, and an id that is just an index. It pays for the
//! widest kind in every slot, and a block for each list of operands.

use std::collections::BTreeMap;
use std::mem::offset_of;

use irweigh_subject::{Group, KindLayout, Ledger};

use super::heap::{
    Body, Header, HeapNodes, HeapRecords, Operand, PlainWords, Slots, UseLists, header_methods,
    use_list_methods,
};
use crate::storage::interface::{Element, Layout, Parts, ValueStore, kind_row, uses_row};
use crate::vocabulary::{
    Behaviour, Container, Fields, Kind, Link, Opcode, OperandChange, Shape, Successors, TypeId,
    Use, ValueId, Words, fields, narrow, with_kinds,
};

/// The layout `enum`: one plain Rust `enum` in an arena.
pub struct Enum;

impl Layout for Enum {
    const NAME: &str = "enum";
}

impl Parts for Enum {
    type Values<L: Words> = EnumValues<L>;
    type Nodes<E: Element, L: Words> = HeapNodes<E, L>;
    type Metadata = PlainWords;
    type Records = HeapRecords;
}

const ARENA: &str = "value arena";

macro_rules! declare_enum {
    ($($kind:ident)*) => {
        enum Any<L: Words> {
            $($kind(Body<fields::$kind, L>),)*
        }

        /// Evaluates an expression with a name bound to the body, whatever its kind.
        macro_rules! each {
            ($any:expr, $body:ident => $result:expr) => {
                match $any { $(Any::$kind($body) => $result,)* }
            };
        }

        impl<L: Words> Any<L> {
            #[inline]
            fn new(shape: &Shape) -> Self {
                match shape.kind { $(Kind::$kind => Self::$kind(Body::new(shape)),)* }
            }
        }
    };
}
with_kinds!(declare_enum);

struct Value<L: Words> {
    header: Header,
    operands: Box<[Operand]>,
    any: Any<L>,
}

impl<L: Words> Value<L> {
    #[inline]
    fn header(&self) -> &Header {
        &self.header
    }

    #[inline]
    fn set_first_use(&mut self, first: Option<Use>) {
        self.header.first_use = first;
    }

    #[inline]
    fn operands(&self) -> &[Operand] {
        &self.operands
    }

    #[inline]
    fn operands_mut(&mut self) -> &mut [Operand] {
        &mut self.operands
    }

    fn layout(kind: Kind) -> KindLayout {
        fn describe<K: Fields, L: Words>(
            body: &Body<K, L>,
            kind: Kind,
            layout: &mut KindLayout,
            base: usize,
        ) {
            Body::<K, L>::describe(kind, layout, std::ptr::from_ref(body).addr() - base);
        }
        let mut layout =
            KindLayout::new(kind.name(), size_of::<Option<Self>>(), align_of::<Self>());
        layout.in_arena = true;
        layout.shared_arena = Some(ARENA.to_owned());
        Header::describe(&mut layout, offset_of!(Self, header));
        layout.add_field("operands", offset_of!(Self, operands), size_of::<Box<[Operand]>>());
        // Stable Rust gives no offsets within an enum, so they are read off a value.
        let any = Any::<L>::new(&Shape::of(kind, TypeId::VOID));
        let base = std::ptr::from_ref(&any).addr() - offset_of!(Self, any);
        layout.add_field("tag", offset_of!(Self, any), 1);
        each!(&any, body => describe(body, kind, &mut layout, base));
        layout
    }
}

#[inline]
fn operand_block(operands: &[ValueId]) -> Box<[Operand]> {
    operands.iter().copied().map(Operand::new).collect()
}

#[derive(Default)]
pub struct EnumValues<L: Words> {
    slots: Slots<Value<L>>,
}

impl<L: Words> UseLists for EnumValues<L> {
    use_list_methods!();
}

impl<L: Words> ValueStore for EnumValues<L> {
    header_methods!();

    #[inline]
    fn allocate(&mut self, shape: &Shape, operands: &[ValueId]) -> ValueId {
        let value = Value {
            header: Header::new(shape),
            operands: operand_block(operands),
            any: Any::new(shape),
        };
        ValueId::from_index(self.slots.insert(value) as usize)
    }

    fn reallocate(&mut self, id: ValueId, operands: &[ValueId]) {
        self.slots.get_mut(id.raw()).operands = operand_block(operands);
    }

    #[inline]
    fn shape(&self, id: ValueId) -> Shape {
        let value = self.slots.get(id.raw());
        let mut shape = value.header.shape();
        each!(&value.any, body => body.fields.describe(&mut shape));
        shape
    }

    fn set_shape(&mut self, id: ValueId, shape: &Shape) {
        let value = self.slots.get_mut(id.raw());
        value.header.assign(shape);
        each!(&mut value.any, body => body.fields = Fields::from_shape(shape));
    }

    #[inline(always)]
    fn successors(&self, id: ValueId) -> Successors {
        let value = self.slots.get(id.raw());
        let operands = narrow(value.operands.len());
        each!(&value.any, body => body.fields.successors(operands))
    }

    #[inline]
    fn operand_change(&self, id: ValueId) -> OperandChange {
        each!(&self.slots.get(id.raw()).any, body => body.fields.operand_change())
    }

    #[inline]
    fn container(&self, id: ValueId) -> Container {
        each!(&self.slots.get(id.raw()).any, body => body.fields.container())
    }

    #[inline]
    fn link(&self, id: ValueId, link: Link) -> u32 {
        let place: &[u32] = each!(&self.slots.get(id.raw()).any, body => body.place.as_ref());
        place[link.position()]
    }

    #[inline]
    fn set_link(&mut self, id: ValueId, link: Link, word: u32) {
        let place: &mut [u32] =
            each!(&mut self.slots.get_mut(id.raw()).any, body => body.place.as_mut());
        place[link.position()] = word;
    }

    fn account(&self, ledger: &mut Ledger) {
        let mut kinds = [0; Kind::ALL.len()];
        let mut lists = BTreeMap::<usize, usize>::new();
        for value in self.slots.iter() {
            kinds[value.header.kind as usize] += 1;
            *lists.entry(value.operands.len()).or_default() += 1;
        }
        for (&kind, count) in Kind::ALL.iter().zip(kinds) {
            let row = kind_row(ledger, kind);
            let layout = Value::<L>::layout(kind);
            row.count += count;
            row.in_arena = true;
            row.split.fields += count * (layout.size - layout.padding());
            row.split.padding += count * layout.padding();
        }
        let row = uses_row(ledger);
        for (operands, count) in lists {
            row.count += (operands * count) as u64;
            row.add_blocks(operands * size_of::<Operand>(), count, operands);
            row.split.fields += (operands * count * size_of::<Operand>()) as u64;
        }
        self.slots.account_arena(ledger.row(Group::Values, ARENA));
    }

    fn kinds(&self) -> Vec<KindLayout> {
        Kind::ALL.iter().map(|&kind| Value::<L>::layout(kind)).chain([Operand::layout()]).collect()
    }
}
