//! The kinds of metadata node and their fields.
//!
//! A node is its kind, whether it is distinct, and a row of 32-bit words. Four kinds have rows of
//! any length:
//!
//! | Kind | Words |
//! |---|---|
//! | `Tuple`, `DIArgList` | one reference for each element |
//! | `DIExpression` | two for each element: low, high |
//! | `GenericDINode` | its two fields, then one reference for each operand |

use super::KeywordTable;
use super::dwarf::*;
use super::field::{Field, FieldType, lay_out};
use super::keyword_table::same_name;

/// No kind with a fixed number of words has more than this.
pub(crate) const MAX_FIXED_WORDS: usize = 32;

macro_rules! node_kinds {
    ($($kind:ident { $($name:ident: $ty:expr $(=> $($option:ident $(($argument:expr))?)+)?),* $(,)? })*) => {
        /// What a metadata node is.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub(crate) enum NodeKind { $($kind),* }

        static NAMES: KeywordTable =
            KeywordTable::new("kind of metadata node", &[$((stringify!($kind), NodeKind::$kind as u32)),*]);

        const FIELDS: &[&[Field]] = &[$(
            &lay_out([$(Field::new(stringify!($name), $ty) $($(.$option($($argument)?))+)?),*])
        ),*];

        impl NodeKind {
            /// Every kind, indexed by its discriminant.
            pub(crate) const ALL: &[Self] = &[$(Self::$kind),*];

            pub(crate) const fn name(self) -> &'static str {
                match self { $(Self::$kind => stringify!($kind)),* }
            }
        }
    };
}

/// `field!(DILocation.line)` is that [`Field`], found at compile time.
macro_rules! field {
    ($kind:ident . $name:ident) => {
        const { $crate::vocabulary::schema::metadata::NodeKind::$kind.field(stringify!($name)) }
    };
}
pub(crate) use field;

/// What the fields of one kind add up to. Each mask has a bit for each word.
#[derive(Clone, Copy)]
struct Summary {
    words: u8,
    references: u32,
    required: u32,
}

static SUMMARIES: [Summary; FIELDS.len()] = {
    let mut summaries = [Summary { words: 0, references: 0, required: 0 }; FIELDS.len()];
    let mut kind = 0;
    while kind < FIELDS.len() {
        let summary = &mut summaries[kind];
        let mut fields = FIELDS[kind];
        while let [field, rest @ ..] = fields {
            summary.words += field.width() as u8;
            summary.required |= (field.required as u32) << field.word;
            if let Some(word) = field.reference_word() {
                summary.references |= 1 << word;
            }
            fields = rest;
        }
        assert!(summary.words as usize <= MAX_FIXED_WORDS);
        kind += 1;
    }
    summaries
};

impl NodeKind {
    #[inline]
    pub(crate) fn from_u8(discriminant: u8) -> Option<Self> {
        Self::ALL.get(usize::from(discriminant)).copied()
    }

    /// The kind that text writes as `!name(...)`.
    #[inline]
    pub(crate) fn from_name(name: &[u8]) -> Option<Self> {
        NAMES.value(name).map(|index| Self::ALL[index as usize]).filter(|&kind| kind != Self::Tuple)
    }

    /// The fields, in the order in which they are printed.
    #[inline]
    pub(crate) const fn fields(self) -> &'static [Field] {
        FIELDS[self as usize]
    }

    /// The field of that name. Use it through [`field!`], which makes a wrong name a compile error.
    pub(crate) const fn field(self, name: &str) -> Field {
        let mut index = 0;
        while !same_name(self.fields()[index].name, name) {
            index += 1;
        }
        self.fields()[index]
    }

    /// How many words the named fields take.
    #[inline]
    pub(crate) const fn field_words(self) -> usize {
        SUMMARIES[self as usize].words as usize
    }

    /// For each field that text must give, the bit of its first word.
    #[inline]
    pub(crate) const fn required_words(self) -> u32 {
        SUMMARIES[self as usize].required
    }

    /// How many words every node of this kind has, unless that varies.
    #[inline]
    pub(crate) const fn fixed_words(self) -> Option<usize> {
        match self {
            Self::Tuple | Self::DIArgList | Self::DIExpression | Self::GenericDINode => None,
            _ => Some(self.field_words()),
        }
    }

    /// Whether the word at this index holds a raw `MetadataId`.
    #[inline]
    pub(crate) const fn is_reference(self, word_index: usize) -> bool {
        let Summary { words, references, .. } = SUMMARIES[self as usize];
        if word_index < words as usize {
            references >> word_index & 1 != 0
        } else {
            matches!(self, Self::Tuple | Self::DIArgList | Self::GenericDINode)
        }
    }
}

const NODE: FieldType = FieldType::Node;
const STRING: FieldType = FieldType::String;
const BOOL: FieldType = FieldType::Bool;
const SIZE: FieldType = FieldType::SizeOrNode;
const BOUND: FieldType = FieldType::BoundOrNode { min: i64::MIN };
const U16: FieldType = up_to(u16::MAX as u64);
const U32: FieldType = up_to(u32::MAX as u64);
const U64: FieldType = up_to(u64::MAX);
const TAG: FieldType = named(&TAGS, 0xffff);
const ENCODING: FieldType = named(&ENCODINGS, 0xff);
const LANGUAGE: FieldType = named(&LANGUAGES, 0xffff);
const MACRO_KIND: FieldType = named(&MACRO_KINDS, 0xff);
const DI_FLAGS: FieldType = FieldType::Flags(&FLAGS);

const fn up_to(max: u64) -> FieldType {
    FieldType::Unsigned { max }
}

const fn named(names: &'static KeywordTable, max: u32) -> FieldType {
    FieldType::Named { names, max }
}

node_kinds! {
    Tuple {}
    DIArgList {}
    DIExpression {}
    GenericDINode { tag: TAG => required, header: STRING }
    DILocation {
        line: U32 => printed, column: U16, scope: NODE => required non_null, inlinedAt: NODE,
        isImplicitCode: BOOL => rare, atomGroup: U64, atomRank: up_to(0xff),
    }
    DIAssignID {}
    DIGlobalVariableExpression { var: NODE => required, expr: NODE => required }
    DISubrange { count: FieldType::BoundOrNode { min: -1 } => non_null, lowerBound: BOUND, upperBound: BOUND, stride: BOUND }
    DIGenericSubrange {
        count: FieldType::BoundOrExpression, lowerBound: FieldType::BoundOrExpression,
        upperBound: FieldType::BoundOrExpression, stride: FieldType::BoundOrExpression,
    }
    DIEnumerator { name: STRING => required, value: FieldType::BigInteger => required rare, isUnsigned: BOOL }
    DIBasicType {
        tag: TAG => default(TAGS.constant("DW_TAG_base_type")) rare, name: STRING,
        scope: NODE => rare, file: NODE => rare, line: U32 => rare, size: SIZE, align: U32 => rare,
        dataSize: U32 => rare, encoding: ENCODING, num_extra_inhabitants: U32 => rare,
        flags: DI_FLAGS => rare,
    }
    DIFixedPointType {
        tag: TAG => default(TAGS.constant("DW_TAG_base_type")), name: STRING, scope: NODE => rare,
        file: NODE => rare, line: U32 => rare, size: SIZE, align: U32, encoding: ENCODING,
        flags: DI_FLAGS, kind: named(&FIXED_POINT_KINDS, 2) => printed, factor: FieldType::Signed,
        numerator: FieldType::BigInteger, denominator: FieldType::BigInteger,
    }
    DIStringType {
        tag: TAG => default(TAGS.constant("DW_TAG_string_type")), name: STRING, stringLength: NODE,
        stringLengthExpression: NODE, stringLocationExpression: NODE, size: SIZE, align: U32, encoding: ENCODING,
    }
    DISubrangeType {
        name: STRING, scope: NODE, file: NODE, line: U32, size: SIZE, align: U32, flags: DI_FLAGS, baseType: NODE,
        lowerBound: BOUND, upperBound: BOUND, stride: BOUND, bias: BOUND,
    }
    DIDerivedType {
        tag: TAG => required, name: STRING, scope: NODE, file: NODE, line: U32, baseType: NODE => required,
        size: SIZE, align: U32, offset: SIZE, flags: DI_FLAGS, extraData: NODE, dwarfAddressSpace: U32 => optional,
        annotations: NODE, ptrAuthKey: up_to(7), ptrAuthIsAddressDiscriminated: BOOL, ptrAuthExtraDiscriminator: U16,
        ptrAuthIsaPointer: BOOL, ptrAuthAuthenticatesNullValues: BOOL,
    }
    DICompositeType {
        tag: TAG => required, name: STRING, scope: NODE, file: NODE, line: U32, baseType: NODE, size: SIZE, align: U32,
        offset: SIZE => rare, num_extra_inhabitants: U32 => rare, flags: DI_FLAGS, elements: NODE,
        runtimeLang: LANGUAGE => rare, vtableHolder: NODE => rare, templateParams: NODE, identifier: STRING,
        discriminator: NODE, dataLocation: NODE => rare, associated: NODE => rare, allocated: NODE => rare,
        rank: BOUND => rare, annotations: NODE => rare, specification: NODE => rare,
        enumKind: named(&ENUM_KINDS, 1) => optional rare, bitStride: NODE => rare,
    }
    DISubroutineType { flags: DI_FLAGS => rare, cc: named(&CONVENTIONS, 0xff) => rare, types: NODE => required }
    DIFile {
        filename: STRING => required, directory: STRING => required, checksumkind: named(&CHECKSUM_KINDS, 3),
        checksum: STRING, source: STRING => keep_empty,
    }
    DICompileUnit {
        language: LANGUAGE => optional,
        sourceLanguageName: named(&LANGUAGE_NAMES, u32::MAX - 1) => optional,
        sourceLanguageVersion: U32, file: NODE => required non_null, producer: STRING,
        isOptimized: BOOL => printed, flags: STRING, runtimeVersion: U32 => printed,
        splitDebugFilename: STRING, emissionKind: named(&EMISSION_KINDS, 3) => printed, enums: NODE,
        retainedTypes: NODE, globals: NODE, imports: NODE, macros: NODE, dwoId: U64,
        splitDebugInlining: BOOL => default(1), debugInfoForProfiling: BOOL,
        nameTableKind: named(&NAME_TABLE_KINDS, 3), rangesBaseAddress: BOOL, sysroot: STRING,
        sdk: STRING, dialect: named(&DIALECTS, 2),
    }
    DISubprogram {
        name: STRING, linkageName: STRING, scope: NODE => printed, file: NODE, line: U32, type: NODE, scopeLine: U32,
        containingType: NODE => rare, virtualIndex: U32 => rare, thisAdjustment: FieldType::Signed => rare,
        flags: DI_FLAGS, spFlags: FieldType::Flags(&SUBPROGRAM_FLAGS) => printed, unit: NODE, templateParams: NODE,
        declaration: NODE, retainedNodes: NODE, thrownTypes: NODE => rare, annotations: NODE => rare,
        targetFuncName: STRING => rare, keyInstructions: BOOL,
    }
    DILexicalBlock { scope: NODE => required non_null, file: NODE, line: U32, column: U16 }
    DILexicalBlockFile { scope: NODE => required non_null, file: NODE, discriminator: U32 => required }
    DINamespace { name: STRING, scope: NODE => required, exportSymbols: BOOL }
    DICommonBlock { scope: NODE => required, declaration: NODE => printed, name: STRING, file: NODE, line: U32 }
    DIModule {
        scope: NODE => required, name: STRING => required, configMacros: STRING, includePath: STRING,
        apinotes: STRING, file: NODE, line: U32, isDecl: BOOL,
    }
    DITemplateTypeParameter { name: STRING, type: NODE => required, defaulted: BOOL }
    DITemplateValueParameter {
        tag: TAG => default(TAGS.constant("DW_TAG_template_value_parameter")) rare, name: STRING, type: NODE,
        defaulted: BOOL => rare, value: NODE => required,
    }
    DIGlobalVariable {
        name: STRING => non_null, linkageName: STRING, scope: NODE => printed, file: NODE, line: U32, type: NODE,
        isLocal: BOOL => printed, isDefinition: BOOL => default(1) printed, declaration: NODE, templateParams: NODE,
        align: U32, annotations: NODE,
    }
    DILocalVariable {
        name: STRING, arg: U16, scope: NODE => required non_null, file: NODE, line: U32, type: NODE, flags: DI_FLAGS,
        align: U32, annotations: NODE,
    }
    DILabel {
        scope: NODE => required non_null, name: STRING => required, file: NODE => required, line: U32 => required,
        column: U16, isArtificial: BOOL, coroSuspendIdx: U32 => optional,
    }
    DIObjCProperty { name: STRING, file: NODE, line: U32, setter: STRING, getter: STRING, attributes: U32, type: NODE }
    DIImportedEntity {
        tag: TAG => required, name: STRING => rare, scope: NODE => required, entity: NODE, file: NODE, line: U32,
        elements: NODE => rare,
    }
    DIMacro { type: MACRO_KIND => required, line: U32, name: STRING => required, value: STRING }
    DIMacroFile {
        type: MACRO_KIND => default(MACRO_KINDS.constant("DW_MACINFO_start_file")), line: U32,
        file: NODE => required, nodes: NODE,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fields_of_a_kind_share_no_word_and_leave_no_gap() {
        for kind in NodeKind::ALL {
            let spans = kind
                .fields()
                .iter()
                .map(|field| usize::from(field.word)..usize::from(field.word) + field.width());
            let mut words: Vec<_> = spans.flatten().collect();
            words.sort_unstable();
            assert!(words.into_iter().eq(0..kind.field_words()), "{kind:?}");
        }
    }

    #[test]
    fn a_location_starts_with_the_four_fields_that_most_have() {
        let fields = [
            field!(DILocation.line),
            field!(DILocation.column),
            field!(DILocation.scope),
            field!(DILocation.inlinedAt),
        ];
        assert_eq!(fields.map(|field| field.word), [0, 1, 2, 3]);
        assert_eq!(
            [0, 1, 2, 3].map(|word| NodeKind::DILocation.is_reference(word)),
            [false, false, true, true]
        );
    }

    #[test]
    fn an_optional_zero_differs_from_an_absent_field() {
        let field = field!(DIDerivedType.dwarfAddressSpace);
        let mut words = [0; MAX_FIXED_WORDS];
        field.set(&mut words, 0);
        assert!(!field.is_default(&words));
        assert_eq!(field.get(&words), 0);
    }
}
