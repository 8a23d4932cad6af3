//! The `name: value` fields of debug-info nodes, read as the schema describes them.

use super::classes::Chunk;
use super::{Located, Reader, Result, check};
use crate::support::Error;
use crate::vocabulary::schema::field::{Field, FieldType};
use crate::vocabulary::schema::metadata::{MAX_FIXED_WORDS, NodeKind, field};
use crate::vocabulary::schema::{KeywordTable, dwarf};
use crate::vocabulary::{MetadataId, StrId, TypeId};

const LOCAL_TO_UNIT: u32 = dwarf::SUBPROGRAM_FLAGS.constant("DISPFlagLocalToUnit");
const DEFINITION: u32 = dwarf::SUBPROGRAM_FLAGS.constant("DISPFlagDefinition");
const OPTIMIZED: u32 = dwarf::SUBPROGRAM_FLAGS.constant("DISPFlagOptimized");

/// A node whose fields are being read.
struct Draft {
    kind: NodeKind,
    words: [u32; MAX_FIXED_WORDS],
    /// For each field that was written, the bit of its first word.
    seen: u32,
    /// What a subprogram's older fields say, which counts if it has no `spFlags`.
    old_flags: u32,
}

impl Draft {
    fn has(&self, field: Field) -> bool {
        self.seen >> field.word & 1 != 0
    }
}

impl Reader<'_, '_> {
    /// Reads up to the closing parenthesis, and pushes the node's words.
    pub(super) fn push_fields_of(
        &mut self,
        kind: NodeKind,
        distinct: bool,
        start: usize,
    ) -> Result<()> {
        let fields = kind.fields();
        let base = self.scratch.words.len();
        let mut draft = Draft { kind, words: [0; MAX_FIXED_WORDS], seen: 0, old_flags: DEFINITION };
        // The operands of a `GenericDINode` go after its fields.
        self.scratch.words.extend([0; MAX_FIXED_WORDS]);
        self.scratch.words.truncate(base + kind.field_words());
        let mut first = true;
        let mut next = 0;
        while self.text.next_item(b')', &mut first)? {
            let position = self.text.position;
            let rest = self.text.rest();
            let head = Chunk::at(rest, 0).head();
            // Fields nearly always come in the schema's order.
            let Some(index) =
                (next..fields.len()).chain(0..next).find(|&index| fields[index].labels(head, rest))
            else {
                self.unlisted_field(&mut draft)?;
                continue;
            };
            let field = &fields[index];
            self.text.advance(field.name.len() + 1);
            check(!draft.has(*field), position, "this field is given twice")?;
            draft.seen |= 1 << field.word;
            self.field(field, &mut draft.words)?;
            next = index + 1;
        }
        if draft.seen & kind.required_words() != kind.required_words() {
            let missing = fields
                .iter()
                .find(|&&field| field.required && !draft.has(field))
                .map_or("", |field| field.name);
            return Err(Error::at(
                start,
                format!("a `{}` needs the field `{missing}`", kind.name()),
            ));
        }
        self.finish_fields(&mut draft, distinct).map_err(|cause| Error::at(start, cause))?;
        self.scratch.words[base..][..kind.field_words()]
            .copy_from_slice(&draft.words[..kind.field_words()]);
        Ok(())
    }

    #[inline(always)]
    fn field(&mut self, field: &Field, words: &mut [u32]) -> Result<()> {
        let start = self.text.position;
        let value = match field.ty {
            FieldType::SizeOrNode if self.text.at_integer() => {
                match self.text.unsigned(u64::MAX)? {
                    0 => 0,
                    size => self.number_metadata(size, start)?,
                }
            }
            FieldType::BoundOrNode { min } if self.text.at_integer() => {
                let bound = self.text.integer_in(min.into(), i64::MAX.into())?;
                self.number_metadata(bound as u64, start)?
            }
            FieldType::BoundOrExpression if self.text.at_integer() => {
                let bound = self.text.integer_in(i64::MIN.into(), i64::MAX.into())?;
                let base = self.scratch.words.len();
                self.scratch.words.extend([
                    dwarf::OP_CONSTS as u32,
                    0,
                    bound as u32,
                    (bound >> 32) as u32,
                ]);
                self.pop_node(NodeKind::DIExpression, base, start)?.raw().into()
            }
            FieldType::Node
            | FieldType::SizeOrNode
            | FieldType::BoundOrNode { .. }
            | FieldType::BoundOrExpression => {
                let reference = self.nullable_metadata()?;
                check(reference != 0 || !field.non_null, start, "this field cannot be `null`")?;
                reference.into()
            }
            FieldType::String => match self.interned_string()? {
                StrId::EMPTY if !field.keeps_empty => {
                    check(!field.non_null, start, "this field cannot be empty").map(|()| 0)?
                }
                string => MetadataId::from_string(string).raw().into(),
            },
            FieldType::Bool => self.boolean()?.into(),
            FieldType::Unsigned { max } => self.text.unsigned(max)?,
            FieldType::Signed => self.text.integer_in(i32::MIN.into(), i32::MAX.into())? as u64,
            FieldType::Named { names, max } => self.name_or_number(names, max)?.into(),
            FieldType::Flags(names) => {
                let mut flags = self.name_or_number(names, u32::MAX)?;
                while self.text.eat(b'|') {
                    flags |= self.name_or_number(names, u32::MAX)?;
                }
                flags.into()
            }
            FieldType::BigInteger => {
                let integer = self.text.integer()?;
                integer.to::<i64>().unwrap_or_else(|| {
                    field.set_digits(
                        words,
                        self.ir.metadata_string(integer.decimal().as_bytes()).raw(),
                    );
                    0
                }) as u64
            }
        };
        field.set(words, value);
        Ok(())
    }

    fn number_metadata(&mut self, number: u64, start: usize) -> Result<u64> {
        let constant = self.ir.integer(TypeId::I64, number).at(start)?;
        Ok(self.ir.value_metadata(constant).at(start)?.raw().into())
    }

    fn boolean(&mut self) -> Result<bool> {
        let value = self.text.eat_word("true");
        if value || self.text.eat_word("false") {
            Ok(value)
        } else {
            Err(self.text.expected("`true` or `false`"))
        }
    }

    #[inline]
    fn name_or_number(&mut self, names: &KeywordTable, max: u32) -> Result<u32> {
        if self.text.at_integer() {
            self.text.unsigned(max.into()).map(|number| number as u32)
        } else {
            self.text.one_of(names)
        }
    }

    /// A label that is not among the kind's fields.
    fn unlisted_field(&mut self, draft: &mut Draft) -> Result<()> {
        let start = self.text;
        let position = self.text.position;
        let label = self.text.eat_key().filter(|label| start.peek_at(label.len()) == b':');
        let label = label.ok_or_else(|| start.expected("a field, such as `line:`"))?;
        let (mask, value) = match (draft.kind, label) {
            (NodeKind::GenericDINode, b"operands") => {
                check(draft.seen >> 31 == 0, position, "this field is given twice")?;
                draft.seen |= 1 << 31;
                return self.push_elements();
            }
            (NodeKind::DISubprogram, b"isLocal") => {
                (LOCAL_TO_UNIT, u32::from(self.boolean()?) * LOCAL_TO_UNIT)
            }
            (NodeKind::DISubprogram, b"isDefinition") => {
                (DEFINITION, u32::from(self.boolean()?) * DEFINITION)
            }
            (NodeKind::DISubprogram, b"isOptimized") => {
                (OPTIMIZED, u32::from(self.boolean()?) * OPTIMIZED)
            }
            (NodeKind::DISubprogram, b"virtuality") => {
                (3, self.name_or_number(&dwarf::VIRTUALITIES, 2)?)
            }
            _ => {
                let label = String::from_utf8_lossy(label);
                return Err(Error::at(
                    position,
                    format!("a `{}` has no field `{label}`", draft.kind.name()),
                ));
            }
        };
        draft.old_flags = draft.old_flags & !mask | value;
        Ok(())
    }

    /// The rules that span several fields.
    #[inline]
    fn finish_fields(
        &self,
        draft: &mut Draft,
        distinct: bool,
    ) -> std::result::Result<(), &'static str> {
        let require = |condition: bool, cause| if condition { Ok(()) } else { Err(cause) };
        match draft.kind {
            NodeKind::DISubprogram => {
                let flags = field!(DISubprogram.spFlags);
                if !draft.has(flags) {
                    flags.set(&mut draft.words, draft.old_flags.into());
                }
                let defines = flags.get(&draft.words) as u32 & DEFINITION != 0;
                require(
                    distinct || !defines,
                    "a `DISubprogram` that is a definition must be `distinct`",
                )
            }
            NodeKind::DICompileUnit => {
                let named = draft.has(field!(DICompileUnit.sourceLanguageName));
                require(distinct, "a `DICompileUnit` must be `distinct`")?;
                let versioned = draft.has(field!(DICompileUnit.sourceLanguageVersion));
                require(named || !versioned, "`sourceLanguageVersion` needs `sourceLanguageName`")?;
                let one = named != draft.has(field!(DICompileUnit.language));
                require(one, "a `DICompileUnit` needs either `language` or `sourceLanguageName`")
            }
            NodeKind::DIAssignID => require(distinct, "a `DIAssignID` must be `distinct`"),
            NodeKind::DIFile => {
                let paired =
                    draft.has(field!(DIFile.checksumkind)) == draft.has(field!(DIFile.checksum));
                require(paired, "`checksumkind` and `checksum` must be given together")
            }
            NodeKind::DIEnumerator if field!(DIEnumerator.isUnsigned).get(&draft.words) != 0 => {
                let value = field!(DIEnumerator.value);
                let digits = MetadataId::from_raw(value.digits(&draft.words))
                    .and_then(MetadataId::as_string);
                let negative = (value.get(&draft.words) as i64) < 0
                    || digits.is_some_and(|id| self.ir.string(id)[0] == b'-');
                require(!negative, "an unsigned enumerator cannot be negative")
            }
            // LLVM keeps the other fields of pointer authentication only beside a key.
            NodeKind::DIDerivedType
                if field!(DIDerivedType.ptrAuthKey).is_default(&draft.words) =>
            {
                draft.words[usize::from(field!(DIDerivedType.ptrAuthKey).word)..].fill(0);
                Ok(())
            }
            _ => Ok(()),
        }
    }
}
