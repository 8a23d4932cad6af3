//! The parts of a value that is held as a struct.

use std::mem::offset_of;

use irweigh_subject::KindLayout;

use crate::storage::interface::BeginsWithValue;
use crate::vocabulary::{Fields, Kind, Opcode, Shape, TypeId, Use, ValueId, Words};

/// Declares a struct that lists its own fields, so that the guard and the diagrams see a new one.
/// It aligns to 4 bytes whatever is added, as the nodes around it do.
macro_rules! described {
    ($(#[$doc:meta])* struct $name:ident { $($field:ident: $ty:ty,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        #[repr(C, packed(4))]
        pub(in crate::storage::layout) struct $name {
            $(pub(in crate::storage::layout) $field: $ty,)*
        }

        impl $name {
            pub(in crate::storage::layout) fn describe(layout: &mut KindLayout, at: usize) {
                $(
                    let offset = at + offset_of!(Self, $field);
                    layout.add_field(stringify!($field), offset, size_of::<$ty>());
                )*
            }
        }
    };
}

described! {
    /// What every value has.
    struct Header {
        first_use: Option<Use>,
        ty: TypeId,
        kind: Kind,
        opcode: Opcode,
        code: u16,
    }
}

impl Header {
    #[inline]
    pub(in crate::storage::layout) fn new(shape: &Shape) -> Self {
        let &Shape { ty, kind, opcode, code, .. } = shape;
        Self { first_use: None, ty, kind, opcode, code }
    }

    /// The shape, but for the fields of the kind.
    #[inline]
    pub(in crate::storage::layout) fn shape(&self) -> Shape {
        Shape { opcode: self.opcode, code: self.code, ..Shape::of(self.kind, self.ty) }
    }

    /// Takes all that a shape says of the header, but the kind, which never changes.
    #[inline]
    pub(in crate::storage::layout) fn assign(&mut self, shape: &Shape) {
        self.ty = shape.ty;
        self.opcode = shape.opcode;
        self.code = shape.code;
    }
}

/// What a value of the kind `K` has beyond its header, with a table whose link is `L`.
#[repr(C)]
pub(in crate::storage::layout) struct Body<K: Fields, L: Words> {
    pub(in crate::storage::layout) place: K::Place<L>,
    pub(in crate::storage::layout) fields: K,
}

impl<K: Fields, L: Words> Body<K, L> {
    #[inline]
    pub(in crate::storage::layout) fn new(shape: &Shape) -> Self {
        Self { place: Default::default(), fields: K::from_shape(shape) }
    }

    pub(in crate::storage::layout) fn describe(kind: Kind, layout: &mut KindLayout, at: usize) {
        for link in kind.family().links().iter().take(K::Place::<L>::LEN) {
            layout.add_field(
                link.name(),
                at + link.position() * size_of::<u32>(),
                size_of::<u32>(),
            );
        }
        for &(name, offset, size) in K::FIELDS {
            layout.add_field(name, at + offset_of!(Self, fields) + offset, size);
        }
    }
}

described! {
    /// An operand, which is also a link of its value's use list.
    struct Operand {
        value: ValueId,
        next: Option<Use>,
        previous: Option<Use>,
    }
}

// SAFETY: the struct has the layout of C, and `value` comes first.
unsafe impl BeginsWithValue for Operand {}
const _: () = assert!(offset_of!(Operand, value) == 0);

impl Operand {
    #[inline]
    pub(in crate::storage::layout) fn new(value: ValueId) -> Self {
        Self { value, next: None, previous: None }
    }

    pub(in crate::storage::layout) fn layout() -> KindLayout {
        let mut layout = KindLayout::new("uses", size_of::<Self>(), align_of::<Self>());
        layout.in_arena = true;
        Self::describe(&mut layout, 0);
        layout
    }
}

/// The methods of `ValueStore` that need no dispatch, for a store whose field `slots` holds values
/// with `header`, `set_first_use`, `operands` and `operands_mut`.
macro_rules! header_methods {
    () => {
        #[inline]
        fn contains(&self, id: ValueId) -> bool {
            self.slots.find(id.raw()).is_some()
        }

        fn bound(&self) -> usize {
            self.slots.bound()
        }

        #[inline]
        fn free(&mut self, id: ValueId) {
            self.slots.remove(id.raw());
        }

        #[inline]
        fn kind(&self, id: ValueId) -> Kind {
            self.slots.get(id.raw()).header().kind
        }

        #[inline]
        fn opcode(&self, id: ValueId) -> Opcode {
            self.slots.get(id.raw()).header().opcode
        }

        #[inline]
        fn ty(&self, id: ValueId) -> TypeId {
            self.slots.get(id.raw()).header().ty
        }

        #[inline]
        fn operand_count(&self, id: ValueId) -> u32 {
            self.slots.get(id.raw()).operands().len() as u32
        }

        #[inline]
        fn operands(&self, id: ValueId) -> $crate::storage::Operands<'_> {
            $crate::storage::Operands::of_structs(self.slots.get(id.raw()).operands())
        }

        #[inline]
        fn operand(&self, operand: Use) -> ValueId {
            self.held(operand).value
        }

        #[inline]
        fn set_operand(&mut self, operand: Use, value: ValueId) {
            self.detach(operand);
            self.attach(operand, value);
        }

        #[inline(always)]
        fn attach(&mut self, operand: Use, value: ValueId) {
            self.held_mut(operand).value = value;
            self.link_use(operand, value);
        }

        #[inline(always)]
        fn attach_all(&mut self, user: ValueId, operands: &[ValueId]) {
            for (&value, index) in operands.iter().zip(0..) {
                self.link_use(Use { user, index }, value);
            }
        }

        #[inline]
        fn detach_all(&mut self, user: ValueId) {
            for index in 0..self.operand_count(user) {
                self.detach(Use { user, index });
            }
        }

        #[inline]
        fn first_use(&self, id: ValueId) -> Option<$crate::storage::UseCursor> {
            self.head(id).map($crate::storage::UseCursor::from)
        }

        #[inline]
        fn next_use(
            &self,
            cursor: $crate::storage::UseCursor,
        ) -> Option<$crate::storage::UseCursor> {
            self.held(cursor.at).next.map($crate::storage::UseCursor::from)
        }

        fn add_body(
            &mut self,
            function: ValueId,
            body: &$crate::storage::Body,
            ids: &mut Vec<ValueId>,
        ) {
            self.add_value_by_value(function, body, ids);
        }

        fn shrink(&mut self) {
            self.slots.shrink();
        }
    };
}
pub(in crate::storage::layout) use header_methods;
