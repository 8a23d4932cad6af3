//! Metadata. A node gets its number when it is first named, and joins the queue of nodes to define,
//! so a chain of any length is printed without recursion.

use super::Printer;
use super::out::Out;
use super::repeats::Part;
use crate::ir::{DebugRecord, Metadata};
use crate::vocabulary::schema::dwarf;
use crate::vocabulary::schema::field::{Field, FieldType};
use crate::vocabulary::schema::metadata::NodeKind;
use crate::vocabulary::{MetadataId, StrId, ValueId, narrow};

pub(super) struct NodeNumbers {
    /// By a node's index: its number plus one, or 0.
    numbers: Vec<u32>,
    queue: Vec<MetadataId>,
}

impl NodeNumbers {
    pub(super) fn new(bound: usize) -> Self {
        Self { numbers: vec![0; bound], queue: Vec::new() }
    }

    pub(super) fn clear(&mut self) {
        self.queue
            .drain(..)
            .filter_map(MetadataId::index)
            .for_each(|index| self.numbers[index.position()] = 0);
    }

    #[inline]
    fn known(&self, id: MetadataId) -> Option<u32> {
        self.numbers[id.index()?.position()].checked_sub(1)
    }

    fn add(&mut self, id: MetadataId) -> u32 {
        self.queue.push(id);
        let count = narrow(self.queue.len());
        self.numbers[id.index().expect("a node has an index").position()] = count;
        count - 1
    }
}

impl Printer<'_> {
    /// Metadata as an operand.
    pub(super) fn metadata(&mut self, id: Option<MetadataId>) -> &mut Out {
        let Some(id) = id else { return self.out.text("null") };
        if let Some(number) = self.nodes.known(id) {
            return self.out.text("!").number(number);
        }
        match self.ir.metadata(id) {
            Metadata::String(string) => {
                self.out.text("!");
                self.shared_string(string, Out::string)
            }
            Metadata::Value(value) => self.typed_value(value),
            Metadata::Node { kind: NodeKind::DIExpression | NodeKind::DIArgList, .. } => {
                self.shared(Part::InlineNode(id), |printer| _ = printer.node(id, false))
            }
            Metadata::Node { .. } | Metadata::Pending => {
                self.out.text("!").number(self.nodes.add(id))
            }
        }
    }

    /// Each `!kind !12` of a value, after the separator.
    #[inline]
    pub(super) fn attachments(&mut self, separator: &str, value: ValueId) {
        for attachment in self.ir.attachments(value) {
            self.out.text(separator);
            self.shared_string(attachment.kind, Out::metadata_name).text(" ");
            self.metadata(Some(attachment.node));
        }
    }

    pub(super) fn debug_record(&mut self, record: &DebugRecord) {
        let assignment =
            record.assignment.iter().flat_map(|it| [it.id, it.address, it.address_expression]);
        let operands = [record.value, record.variable, record.expression].into_iter().flatten();
        self.out.text("    #").text(record.kind.keyword()).text("(");
        self.list(operands.chain(assignment).chain(record.location), |printer, id| {
            _ = printer.metadata(Some(id))
        })
        .text(")\n");
    }

    pub(super) fn named_metadata(&mut self, name: StrId, nodes: impl Iterator<Item = MetadataId>) {
        self.out.metadata_name(self.ir.string(name)).text(" = !{");
        self.list(nodes, |printer, node| _ = printer.metadata(Some(node))).text("}");
    }

    pub(super) fn node_definitions(&mut self) {
        if !self.nodes.queue.is_empty() {
            self.begin_section();
        }
        let mut number = 0;
        while let Some(&id) = self.nodes.queue.get(number) {
            self.out.text("!").number(number).text(" = ");
            self.node(id, true);
            self.end_line();
            number += 1;
        }
    }

    fn node(&mut self, id: MetadataId, is_definition: bool) -> &mut Out {
        let mut words = self.spare_words.pop().unwrap_or_default();
        let (kind, distinct) = match self.ir.node_words(id, &mut words) {
            Metadata::Node { kind, distinct } => (kind, distinct),
            // Only a load that failed leaves a node undefined.
            _ => (NodeKind::Tuple, false),
        };
        self.out.text_if(distinct && is_definition, "distinct ").text("!");
        if kind == NodeKind::Tuple {
            self.out.text("{");
            self.references(&words).text("}");
        } else {
            self.out.text(kind.name()).text("(");
            match kind {
                NodeKind::DIExpression => self.out.debug_expression(&words),
                NodeKind::DIArgList => self.references(&words),
                _ => self.fields(kind, &words),
            }
            .text(")");
        }
        self.spare_words.push(words);
        &mut self.out
    }

    fn references(&mut self, words: &[u32]) -> &mut Out {
        self.list(words, |printer, &word| _ = printer.metadata(MetadataId::from_raw(word)))
    }

    fn fields(&mut self, kind: NodeKind, words: &[u32]) -> &mut Out {
        let shown =
            kind.fields().iter().filter(|field| field.always_printed || !field.is_default(words));
        self.list(shown, |printer, field| _ = printer.field(field, words));
        if let operands @ [_, ..] = &words[kind.field_words()..] {
            self.out.text(", operands: {");
            self.references(operands).text("}");
        }
        &mut self.out
    }

    fn field(&mut self, field: &Field, words: &[u32]) -> &mut Out {
        let ir = self.ir;
        let value = field.get(words);
        let reference = MetadataId::from_raw(value as u32);
        let text = |id: Option<MetadataId>| id.and_then(MetadataId::as_string).unwrap_or_default();
        self.out.text(field.name).text(": ");
        match field.ty {
            FieldType::Node => self.metadata(reference),
            FieldType::String => self.shared_string(text(reference), Out::string),
            FieldType::SizeOrNode
            | FieldType::BoundOrNode { .. }
            | FieldType::BoundOrExpression => {
                match reference.and_then(|id| self.bare_number(id, field.ty)) {
                    Some(number) => self.out.number(number),
                    None => self.metadata(reference),
                }
            }
            FieldType::Bool => self.out.boolean(value != 0),
            FieldType::Unsigned { .. } => self.out.number(value),
            FieldType::Signed => self.out.number(value as i32),
            FieldType::Named { names, .. } => self.out.named(names, value),
            FieldType::Flags(names) => self.out.flags(names, value as u32, " | "),
            FieldType::BigInteger => {
                match ir.string(text(MetadataId::from_raw(field.digits(words)))) {
                    [] => self.out.number(value as i64),
                    digits => self.out.text(&String::from_utf8_lossy(digits)),
                }
            }
        }
    }

    /// The number that a field of this type writes in place of this metadata, if it does.
    fn bare_number(&self, id: MetadataId, ty: FieldType) -> Option<i128> {
        match (self.ir.metadata(id), ty) {
            (Metadata::Value(value), FieldType::SizeOrNode) => {
                self.ir.integer_bits(self.ir.type_of(value))?;
                self.ir.integer_value(value).map(i128::from)
            }
            (Metadata::Value(value), FieldType::BoundOrNode { min }) => {
                self.ir.signed_value(value).filter(|&bound| bound >= min).map(i128::from)
            }
            (Metadata::Node { kind: NodeKind::DIExpression, .. }, FieldType::BoundOrExpression) => {
                let mut words = Vec::new();
                self.ir.node_words(id, &mut words);
                let [operation, 0, low, high] = words[..] else { return None };
                (u64::from(operation) == dwarf::OP_CONSTS)
                    .then(|| i128::from(high as i32) << 32 | i128::from(low))
            }
            _ => None,
        }
    }
}

impl Out {
    fn debug_expression(&mut self, words: &[u32]) -> &mut Self {
        let mut operation = 0;
        let mut arguments = 0;
        for (index, &[low, high]) in words.as_chunks().0.iter().enumerate() {
            let element = u64::from(high) << 32 | u64::from(low);
            self.comma(index);
            if arguments == 0 {
                operation = element;
                arguments = dwarf::argument_count(element);
                self.named(&dwarf::OPERATIONS, element);
                continue;
            }
            arguments -= 1;
            let is_encoding = operation == dwarf::OP_CONVERT && arguments == 0;
            if is_encoding {
                self.named(&dwarf::ENCODINGS, element)
            } else {
                self.number(element)
            };
        }
        self
    }
}
