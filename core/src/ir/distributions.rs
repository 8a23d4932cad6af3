//! How long an IR's lists are. The names are those that the LLVM probe gives its own.

use irweigh_subject::Distribution;

use super::{Ir, Metadata, Type};
use crate::support::hash::Map;
use crate::vocabulary::schema::metadata::NodeKind;
use crate::vocabulary::{Kind, MetadataId, MetadataIndex, TypeId, ValueId, narrow};

impl Ir {
    /// The lengths of its use lists, operand lists and keys. They are the same in every variant.
    pub fn distributions(&self) -> Vec<Distribution> {
        let values = |is_wanted: fn(Kind) -> bool| {
            self.values().filter(move |&value| is_wanted(self.kind(value)))
        };
        let operands = |value: ValueId| self.operand_count(value) as usize;
        let uses = values(Kind::is_placed).map(|value| self.uses(value).count());
        let aggregates = values(|kind| kind == Kind::Aggregate);

        let mut node_operands = Vec::new();
        let mut tuple_keys = Vec::new();
        self.for_each_node(|kind, distinct, references| {
            // LLVM does not count a list of arguments among its nodes.
            if kind != NodeKind::DIArgList {
                node_operands.push(references.len());
            }
            if kind == NodeKind::Tuple && !distinct {
                tuple_keys.push(references.len());
            }
        });
        vec![
            Distribution::new("uses per value", uses),
            Distribution::new(
                "operands per instruction",
                values(Kind::is_instruction).map(operands),
            ),
            Distribution::new("operands per metadata node", node_operands),
            Distribution::new("entries per metadata use map", self.use_map_lengths()),
            Distribution::new("elements per type key", self.type_key_lengths()),
            Distribution::new("elements per constant key", aggregates.map(operands)),
            Distribution::new("elements per tuple key", tuple_keys),
        ]
    }

    /// Shows each node's kind, whether it is distinct, and its references, the null ones too.
    fn for_each_node(&self, mut visit: impl FnMut(NodeKind, bool, &[u32])) {
        let indices = (1..narrow(self.metadata_bound())).filter_map(MetadataIndex::from_raw);
        let ids = indices.map(MetadataId::from_index);
        let mut words = Vec::new();
        let mut references = Vec::new();
        // An id that forwards to another would count that node twice.
        for id in ids.filter(|&id| self.resolve(id.raw()) == Some(id)) {
            let Metadata::Node { kind, distinct } = self.node_words(id, &mut words) else {
                continue;
            };
            let places = (0..words.len()).filter(|&at| kind.is_reference(at));
            references.clear();
            references.extend(places.map(|at| words[at]));
            visit(kind, distinct, &references);
        }
    }

    /// No variant keeps use maps. This counts the references that LLVM would keep in them.
    fn use_map_lengths(&self) -> impl Iterator<Item = usize> {
        let mut entries = Map::<MetadataId, usize>::default();
        let mut refer_to = |id: MetadataId| {
            if let Metadata::Value(_)
            | Metadata::Node { kind: NodeKind::DIArgList | NodeKind::DIAssignID, .. } =
                self.metadata(id)
            {
                *entries.entry(id).or_default() += 1;
            }
        };
        self.for_each_node(|_, _, references| {
            references.iter().filter_map(|&raw| self.resolve(raw)).for_each(&mut refer_to);
        });
        for value in self.values() {
            self.metadata_of(value).into_iter().for_each(&mut refer_to);
            self.attachments(value).for_each(|attachment| refer_to(attachment.node));
            for record in self.records(value) {
                record.value.into_iter().for_each(&mut refer_to);
                if let Some(assignment) = record.assignment {
                    refer_to(assignment.id);
                    refer_to(assignment.address);
                }
            }
        }
        entries.into_values()
    }

    fn type_key_lengths(&self) -> impl Iterator<Item = usize> {
        (0..narrow(self.type_bound())).filter_map(|index| match self.ty(TypeId(index)) {
            Type::Function(signature) => Some(signature.parameters.len()),
            Type::Struct(literal) if literal.name.is_none() => Some(literal.fields.len()),
            _ => None,
        })
    }
}
