//! Which field of a debug-info node each slot of its record holds.
//!
//! LLVM only ever appends slots, so one list serves every version: a shorter record leaves the
//! last fields at their defaults. Slot 0 holds flags, of which the lowest says `distinct`.

use crate::vocabulary::schema::field::{Field, FieldType};
use crate::vocabulary::schema::metadata::NodeKind;

/// What to do with a slot, worked out from the schema at compile time.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    /// A reference, counted from 1, for this word.
    Reference(u8),
    /// A reference to a string, which comes before any node.
    String { word: u8, keeps_empty: bool },
    /// A number for this word, which stores it less `default`.
    Number { word: u8, default: u32 },
    /// A number for this word and the next.
    Wide(u8),
    /// A number until LLVM 20, and a reference since.
    Size(u8),
    /// Unused, or encoded in a way of its own that the reader knows.
    Other,
}

pub(super) struct NodeRecord {
    pub(super) kind: NodeKind,
    /// From slot 1 on.
    pub(super) slots: &'static [Slot],
}

impl Slot {
    const fn of(kind: NodeKind, name: &str) -> Self {
        if let [b'_', ..] = name.as_bytes() {
            return Self::Other;
        }
        let field: Field = kind.field(name);
        match field.ty {
            FieldType::SizeOrNode => Self::Size(field.word),
            FieldType::String => Self::String { word: field.word, keeps_empty: field.keeps_empty },
            _ if field.reference_word().is_some() => Self::Reference(field.word),
            _ if field.width() == 2 => Self::Wide(field.word),
            _ => Self::Number { word: field.word, default: field.default },
        }
    }
}

macro_rules! node_records {
    ($($code:literal $kind:ident: $($name:ident)*;)*) => {
        impl NodeRecord {
            #[inline]
            pub(super) fn of(code: u64) -> Option<&'static Self> {
                match code {
                    $($code => Some(&const {
                        let kind = NodeKind::$kind;
                        Self { kind, slots: &const { [$(Slot::of(NodeKind::$kind, stringify!($name))),*] } }
                    }),)*
                    _ => None,
                }
            }
        }
    };
}

// A name that starts with `_` is a `Slot::Other`.
node_records! {
    7 DILocation: line _column _scope inlinedAt isImplicitCode atomGroup atomRank;
    12 GenericDINode: tag _version header;
    13 DISubrange: count lowerBound upperBound stride;
    14 DIEnumerator: _bits name;
    15 DIBasicType: tag name size align encoding flags num_extra_inhabitants dataSize file line
        scope;
    16 DIFile: filename directory checksumkind checksum source;
    17 DIDerivedType: tag name file line scope baseType size align offset flags extraData
        _addressSpace annotations _pointerAuthentication;
    18 DICompositeType: tag name file line scope baseType size align offset flags elements
        runtimeLang vtableHolder templateParams identifier discriminator dataLocation associated
        allocated rank annotations num_extra_inhabitants specification enumKind bitStride;
    19 DISubroutineType: flags types cc;
    20 DICompileUnit: _language file producer isOptimized flags runtimeVersion splitDebugFilename
        emissionKind enums retainedTypes _subprograms globals imports dwoId macros
        splitDebugInlining debugInfoForProfiling nameTableKind rangesBaseAddress sysroot sdk
        sourceLanguageVersion dialect;
    21 DISubprogram: scope name linkageName file line type scopeLine containingType spFlags
        virtualIndex flags unit templateParams declaration retainedNodes thisAdjustment thrownTypes
        annotations targetFuncName keyInstructions;
    22 DILexicalBlock: scope file line _column;
    23 DILexicalBlockFile: scope file discriminator;
    24 DINamespace: scope name;
    25 DITemplateTypeParameter: name type defaulted;
    26 DITemplateValueParameter: tag name type defaulted value;
    27 DIGlobalVariable: scope name linkageName file line type isLocal isDefinition declaration
        templateParams align annotations;
    28 DILocalVariable: scope name file line type arg flags align annotations;
    30 DIObjCProperty: name file line setter getter attributes type;
    31 DIImportedEntity: tag scope entity line name file elements;
    32 DIModule: file scope name configMacros includePath apinotes line isDecl;
    33 DIMacro: type line name value;
    34 DIMacroFile: type line file nodes;
    37 DIGlobalVariableExpression: var expr;
    40 DILabel: scope name file line column coroSuspendIdx;
    41 DIStringType: tag name stringLength stringLengthExpression stringLocationExpression size
        align encoding;
    44 DICommonBlock: scope declaration name file line;
    45 DIGenericSubrange: count lowerBound upperBound stride;
    47 DIAssignID: ;
    48 DISubrangeType: name file line scope size align flags baseType lowerBound upperBound stride
        bias;
    49 DIFixedPointType: tag name size align encoding flags kind factor;
}
