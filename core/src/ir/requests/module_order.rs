//! The uniqued types, constants and metadata that going through a module in order meets. LLVM's
//! probe collects the same.

use crate::ir::{Ir, Metadata, Type};
use crate::vocabulary::schema::metadata::NodeKind;
use crate::vocabulary::{Kind, MetadataId, TypeId, ValueId};

pub(super) enum Uniqued<'a> {
    /// A function type, an array or a literal struct.
    Type(TypeId),
    Integer(ValueId, u64),
    Aggregate(ValueId),
    /// A tuple or a location, with its words.
    Node(MetadataId, NodeKind, &'a [u32]),
}

impl Ir {
    pub(super) fn for_each_uniqued(&self, mut visit: impl FnMut(Uniqued)) {
        let mut words = Vec::new();
        let functions = self.all_globals(Kind::Function);
        for instruction in functions.flat_map(|function| self.body(function)) {
            let shape = self.shape(instruction);
            let is_asked_for = match self.ty(shape.element) {
                Type::Function(_) => matches!(shape.kind, Kind::Call | Kind::Invoke),
                Type::Array { .. } => true,
                Type::Struct(ty) => ty.name.is_none(),
                _ => false,
            };
            if is_asked_for {
                visit(Uniqued::Type(shape.element));
            }
            for operand in self.operands(instruction) {
                if let Some(number) = self.integer_value(operand) {
                    visit(Uniqued::Integer(operand, number));
                } else if self.kind(operand) == Kind::Aggregate {
                    visit(Uniqued::Aggregate(operand));
                }
            }
            let tuples = self.attachments(instruction).map(|each| (each.node, NodeKind::Tuple));
            let location = self.location(instruction).map(|node| (node, NodeKind::DILocation));
            for (node, kind) in tuples.chain(location) {
                if self.node_words(node, &mut words) == (Metadata::Node { kind, distinct: false }) {
                    visit(Uniqued::Node(node, kind, &words));
                }
            }
        }
        let variables = self.all_globals(Kind::Variable);
        let initializers = variables.filter_map(|variable| self.initializer(variable));
        for aggregate in initializers.filter(|&value| self.kind(value) == Kind::Aggregate) {
            visit(Uniqued::Aggregate(aggregate));
        }
    }
}
