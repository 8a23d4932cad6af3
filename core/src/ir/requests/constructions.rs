//! Asks again for what a module holds, through the constructors and their checks, as a client of
//! the IR would.

use std::ops::Range;

use super::module_order::Uniqued;
use crate::ir::{Ir, Type};
use crate::storage::Storage;
use crate::support::{Invalid, require};
use crate::vocabulary::schema::metadata::NodeKind;
use crate::vocabulary::{MetadataId, TypeId, ValueId, narrow};

/// Calls of constructors, with their arguments laid out beforehand.
#[derive(Debug, Default)]
pub struct Constructions {
    calls: Vec<Call>,
    types: Vec<TypeId>,
    values: Vec<ValueId>,
    metadata: Vec<Option<MetadataId>>,
    words: Vec<u32>,
    /// Of the ids that the module holds.
    expected_sum: u64,
}

/// A range is a list of arguments, in the vector of their type.
#[derive(Debug)]
enum Call {
    FunctionType { result: TypeId, parameters: Range<u32>, variadic: bool },
    ArrayType { element: TypeId, len: u64 },
    StructType { fields: Range<u32>, packed: bool },
    Integer { ty: TypeId, number: u64 },
    Aggregate { ty: TypeId, elements: Range<u32> },
    Tuple { elements: Range<u32> },
    Location { words: Range<u32> },
}

fn append<T>(all: &mut Vec<T>, list: impl IntoIterator<Item = T>) -> Range<u32> {
    let start = narrow(all.len());
    all.extend(list);
    start..narrow(all.len())
}

#[inline]
fn list<'a, T>(all: &'a [T], range: &Range<u32>) -> &'a [T] {
    &all[range.start as usize..range.end as usize]
}

impl Constructions {
    /// One for each uniqued type, constant and node that the instructions and initializers use.
    pub fn in_module_order(ir: &Ir) -> Self {
        let mut all = Self::default();
        ir.for_each_uniqued(|uniqued| {
            let (id, call) = all.call_for(ir, uniqued);
            all.expected_sum = all.expected_sum.wrapping_add(id.into());
            all.calls.push(call);
        });
        all
    }

    fn call_for(&mut self, ir: &Ir, uniqued: Uniqued) -> (u32, Call) {
        match uniqued {
            Uniqued::Type(ty) => (ty.0, self.call_for_type(ir.ty(ty))),
            Uniqued::Integer(value, number) => {
                (value.raw(), Call::Integer { ty: ir.type_of(value), number })
            }
            Uniqued::Aggregate(value) => {
                let elements = append(&mut self.values, ir.operands(value));
                (value.raw(), Call::Aggregate { ty: ir.type_of(value), elements })
            }
            Uniqued::Node(node, NodeKind::Tuple, words) => {
                let elements = words.iter().map(|&word| MetadataId::from_raw(word));
                (node.raw(), Call::Tuple { elements: append(&mut self.metadata, elements) })
            }
            Uniqued::Node(node, _, words) => {
                let words = append(&mut self.words, words.iter().copied());
                (node.raw(), Call::Location { words })
            }
        }
    }

    fn call_for_type(&mut self, ty: Type) -> Call {
        let mut types = |list: &[TypeId]| append(&mut self.types, list.iter().copied());
        match ty {
            Type::Function(signature) => Call::FunctionType {
                result: signature.result,
                parameters: types(signature.parameters),
                variadic: signature.variadic,
            },
            Type::Array { element, len } => Call::ArrayType { element, len },
            Type::Struct(ty) => Call::StructType { fields: types(ty.fields), packed: ty.packed },
            _ => unreachable!("no other type is asked for"),
        }
    }

    /// How many calls there are.
    pub fn count(&self) -> usize {
        self.calls.len()
    }

    /// Puts these calls in the opposite order.
    pub fn reverse(&mut self, calls: Range<usize>) {
        self.calls[calls].reverse();
    }

    /// Makes every call. Fails unless the answers are what `ir` holds.
    pub fn check(&self, ir: &mut Ir) -> Result<(), Invalid> {
        let sum = self.run(ir, 0..self.count())?;
        require(sum == self.expected_sum, "a lookup did not find the node that the module holds")
    }

    /// Makes these calls. Returns a sum of the ids, so that no lookup can be optimised away.
    pub fn run<S: Storage + ?Sized>(
        &self,
        ir: &mut Ir<S>,
        calls: Range<usize>,
    ) -> Result<u64, Invalid> {
        let mut sum = 0_u64;
        for call in &self.calls[calls] {
            let id = match call {
                Call::FunctionType { result, parameters, variadic } => {
                    ir.function_type(*result, list(&self.types, parameters), *variadic)?.0
                }
                Call::ArrayType { element, len } => ir.array_type(*element, *len)?.0,
                Call::StructType { fields, packed } => {
                    ir.struct_type(list(&self.types, fields), *packed)?.0
                }
                Call::Integer { ty, number } => ir.integer(*ty, *number)?.raw(),
                Call::Aggregate { ty, elements } => {
                    ir.aggregate(*ty, list(&self.values, elements))?.raw()
                }
                Call::Tuple { elements } => ir.tuple(list(&self.metadata, elements))?.raw(),
                Call::Location { words } => {
                    ir.node(NodeKind::DILocation, false, list(&self.words, words))?.raw()
                }
            };
            sum = sum.wrapping_add(id.into());
        }
        Ok(sum)
    }
}
