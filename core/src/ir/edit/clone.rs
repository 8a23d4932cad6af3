//! Cloning an instruction or a function.

use crate::ir::{Assignment, Attachment, DebugRecord, Ir, Metadata};
use crate::storage::Storage;
use crate::support::hash::Map;
use crate::support::{Invalid, require};
use crate::vocabulary::schema::metadata::NodeKind;
use crate::vocabulary::{Kind, Link, MetadataId, Use, ValueId};

impl<S: Storage + ?Sized> Ir<S> {
    /// A copy of an instruction with its operands, location and attachments, but with no name, no
    /// position and no debug records.
    #[inline]
    pub fn clone_instruction(&mut self, instruction: ValueId) -> Result<ValueId, Invalid> {
        self.require_live(instruction)?;
        require(self.kind(instruction).is_instruction(), "an instruction is needed here")?;
        self.make_room(1 + self.operand_count(instruction) as usize)?;
        let copy = self.store.duplicate(instruction);
        self.store.set_location(copy, self.store.location(instruction));
        self.store.set_attachments(copy, self.store.attachments(instruction));
        Ok(copy)
    }
}

/// What each value and each piece of metadata of the original is in the copy.
#[derive(Default)]
struct Copies {
    values: Map<ValueId, ValueId>,
    metadata: Map<MetadataId, MetadataId>,
}

impl Copies {
    fn of(&self, id: MetadataId) -> MetadataId {
        self.metadata.get(&id).copied().unwrap_or(id)
    }
}

impl Ir {
    /// A copy of a function at the end of its module, in no comdat. The copy has its own
    /// subprogram, scopes and variables in the debug info, and its own block addresses; a call of
    /// the original stays one.
    pub fn clone_function(&mut self, function: ValueId, name: &[u8]) -> Result<ValueId, Invalid> {
        self.require_live(function)?;
        let module = self.module_of(function).filter(|_| self.kind(function) == Kind::Function);
        let module = module.ok_or_else(|| Invalid::new("a function in a module is needed here"))?;
        let copy = self.add_global(module, &self.shape(function), name)?;
        self.set_function_parts(copy, self.function_parts(function))?;
        let mut pairs: Vec<_> = self.arguments(function).zip(self.arguments(copy)).collect();
        let mut copies = Copies::default();
        for block in self.blocks(function).collect::<Vec<_>>() {
            let block_copy = self.create_block()?;
            self.store.insert(copy, Link::FirstBlock, block_copy, None);
            pairs.push((block, block_copy));
            let address = self
                .uses(block)
                .map(|at| at.user)
                .find(|&user| self.kind(user) == Kind::BlockAddress);
            if let Some(address) = address {
                copies.values.insert(address, self.block_address(copy, block_copy)?);
            }
            for instruction in self.instructions(block).collect::<Vec<_>>() {
                let instruction_copy = self.clone_instruction(instruction)?;
                self.store.insert(block_copy, Link::FirstInstruction, instruction_copy, None);
                pairs.push((instruction, instruction_copy));
            }
        }
        copies.values.extend(pairs.iter().copied());
        self.copy_metadata(function, &mut copies)?;
        self.copy_attachments(function, copy, &copies);
        for (original, copy) in pairs {
            self.set_local_name(copy, self.name_id(original));
            if self.kind(original).is_instruction() {
                self.redirect(original, copy, &copies)?;
            }
        }
        Ok(copy)
    }

    fn copy_attachments(&mut self, original: ValueId, copy: ValueId, copies: &Copies) {
        let attachments =
            self.attachments(original).map(|old| Attachment { node: copies.of(old.node), ..old });
        self.set_attachments(copy, &attachments.collect::<Vec<_>>());
    }

    /// Makes the copy of an instruction name the copies of what the original names.
    fn redirect(
        &mut self,
        original: ValueId,
        copy: ValueId,
        copies: &Copies,
    ) -> Result<(), Invalid> {
        for index in 0..self.operand_count(copy) {
            let operand = self.operand(copy, index);
            let wrapped = self.metadata_of(operand).map(|id| self.metadata_value(copies.of(id)));
            if let Some(value) = wrapped.or_else(|| copies.values.get(&operand).copied()) {
                self.store.set_operand(Use { user: copy, index }, value);
            }
        }
        self.set_location(copy, self.location(original).map(|id| copies.of(id)));
        self.copy_attachments(original, copy, copies);
        for old in self.records(original).collect::<Vec<_>>() {
            let [value, variable, location] =
                [old.value, old.variable, old.location].map(|id| id.map(|id| copies.of(id)));
            let assignment = old.assignment.map(|old| Assignment {
                id: copies.of(old.id),
                address: copies.of(old.address),
                ..old
            });
            self.push_record(copy, &DebugRecord { value, variable, location, assignment, ..old })?;
        }
        Ok(())
    }

    /// All the metadata that a function names directly.
    fn metadata_roots(&self, function: ValueId) -> Vec<MetadataId> {
        let mut roots: Vec<_> =
            self.attachments(function).map(|attachment| attachment.node).collect();
        for instruction in self.body(function) {
            roots.extend(self.location(instruction));
            roots.extend(self.attachments(instruction).map(|attachment| attachment.node));
            roots
                .extend(self.operands(instruction).filter_map(|operand| self.metadata_of(operand)));
            for record in self.records(instruction) {
                roots
                    .extend([record.value, record.variable, record.location].into_iter().flatten());
                roots.extend(
                    record
                        .assignment
                        .into_iter()
                        .flat_map(|assignment| [assignment.id, assignment.address]),
                );
            }
        }
        roots
    }

    /// Copies the metadata that belongs to a function: its subprogram, its assignment ids, its
    /// values, and the local nodes from which one of those can be reached.
    fn copy_metadata(&mut self, function: ValueId, copies: &mut Copies) -> Result<(), Invalid> {
        use NodeKind::*;
        let subprogram =
            self.attachment(function, b"dbg").filter(|_| !self.is_declaration(function));
        let mut stack = self.metadata_roots(function);
        let mut words = Vec::new();
        let mut owned = Vec::new();
        let mut holders = Map::<MetadataId, Vec<MetadataId>>::default();
        let mut seen = crate::support::hash::Set::default();
        while let Some(id) = stack.pop() {
            if !seen.insert(id) {
                continue;
            }
            let kind = match self.node_words(id, &mut words) {
                Metadata::Value(value) if copies.values.contains_key(&value) => {
                    copies.metadata.insert(id, self.value_metadata(copies.values[&value])?);
                    owned.push(id);
                    continue;
                }
                Metadata::Node { kind, .. } => kind,
                _ => continue,
            };
            if kind == DIAssignID || Some(id) == subprogram {
                owned.push(id);
            } else if !matches!(
                kind,
                Tuple
                    | DIArgList
                    | DILocation
                    | DILexicalBlock
                    | DILexicalBlockFile
                    | DILocalVariable
                    | DILabel
                    | DIImportedEntity
            ) {
                continue;
            }
            let references = words.iter().enumerate().filter(|&(at, _)| kind.is_reference(at));
            for part in references.filter_map(|(_, &word)| MetadataId::from_raw(word)) {
                holders.entry(part).or_default().push(id);
                stack.push(part);
            }
        }
        let mut nodes = Vec::new();
        while let Some(id) = owned.pop() {
            if !copies.metadata.contains_key(&id) {
                copies.metadata.insert(id, self.reserve_node()?);
                nodes.push(id);
            }
            owned.extend(holders.remove(&id).into_iter().flatten());
        }
        for id in nodes {
            if let Metadata::Node { kind, distinct } = self.node_words(id, &mut words) {
                for (_, word) in
                    words.iter_mut().enumerate().filter(|&(at, _)| kind.is_reference(at))
                {
                    *word = MetadataId::raw_or_zero(
                        MetadataId::from_raw(*word).map(|part| copies.of(part)),
                    );
                }
                self.define_node(copies.of(id), kind, distinct, &words)?;
            }
        }
        Ok(())
    }
}
