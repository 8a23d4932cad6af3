//! Every attribute that has a keyword. String attributes (`"key"="value"`) need no description.

use super::KeywordTable;

/// What an attribute carries besides its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Payload {
    None,
    Integer(IntegerSyntax),
    /// `byval(i32)`
    Type,
    /// `range(i8 0, 10)`
    Range,
    /// `initializes((0, 4), (8, 12))`
    RangeList,
}

/// How an integer payload is spelled. The integer itself is always the one that LLVM 23 writes into
/// bitcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum IntegerSyntax {
    /// `align 8`, in bytes.
    Alignment,
    /// `alignstack(8)`, in bytes.
    StackAlignment,
    /// `dereferenceable(8)`
    Bytes,
    /// `allockind("alloc,zeroed")`: bits of [`ALLOC_KINDS`].
    AllocKind,
    /// `allocsize(0, 1)`: the first argument in the high half, the second or `u32::MAX` in the low
    /// half.
    AllocSize,
    /// `captures(address, ret: provenance)`: bits of [`CAPTURE_COMPONENTS`], those for `ret` in the
    /// low four.
    Captures,
    /// `dead_on_return(8)`, in bytes. Without a number it is [`ALL_BYTES`].
    DeadBytes,
    /// `denormal_fpenv(ieee|dynamic, float: preservesign)`: two bits of [`DENORMAL_MODES`] for
    /// results and two for operands, and above them the same for `float`.
    Denormals,
    /// `memory(read, argmem: write)`: two bits of [`MEMORY_ACCESSES`] for each of
    /// [`MEMORY_LOCATIONS`].
    Memory,
    /// `nofpclass(nan inf)`: bits of [`FLOAT_CLASSES`].
    FloatClasses,
    /// `uwtable(sync)` is 1, plain `uwtable` 2.
    UnwindTable,
    /// `vscale_range(1, 16)`: the minimum in the high half, the maximum or 0 in the low half.
    VScaleRange,
}

/// Where an attribute may stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Function = 1,
    Parameter = 2,
    Return = 4,
}

const FUNCTION: u8 = Place::Function as u8;
const PARAMETER: u8 = Place::Parameter as u8;
const RETURN: u8 = Place::Return as u8;

macro_rules! attributes {
    (@payload) => { Payload::None };
    (@payload $form:ident $($syntax:ident)?) => { Payload::$form $((IntegerSyntax::$syntax))? };
    ($($name:ident $keyword:literal $code:literal $($place:ident)|+ $(, $form:ident $(($syntax:ident))?)?;)*) => {
        /// An attribute that has a keyword. The order is the one in which a set of them is printed.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub(crate) enum AttributeKind { $($name),* }

        static KEYWORDS: KeywordTable = KeywordTable::new("attribute", &[$(($keyword, AttributeKind::$name as u32)),*]);

        impl AttributeKind {
            /// Every kind, indexed by its discriminant.
            pub(crate) const ALL: &[Self] = &[$(Self::$name),*];

            pub(crate) fn keyword(self) -> &'static str {
                match self { $(Self::$name => $keyword),* }
            }

            /// The kind that has this code in bitcode.
            pub(crate) fn from_code(code: u64) -> Option<Self> {
                match code { $($code => Some(Self::$name),)* _ => None }
            }

            pub(crate) fn payload(self) -> Payload {
                match self { $(Self::$name => attributes!(@payload $($form $($syntax)?)?)),* }
            }

            pub(crate) fn may_stand(self, place: Place) -> bool {
                place as u8 & match self { $(Self::$name => $($place)|+),* } != 0
            }
        }
    };
}

impl AttributeKind {
    pub(crate) fn from_u8(discriminant: u8) -> Option<Self> {
        Self::ALL.get(usize::from(discriminant)).copied()
    }

    /// The `memory` payload that an older attribute of a function stands for. Several of them
    /// intersect.
    pub(crate) fn memory_effects(self) -> Option<u64> {
        match self {
            Self::ReadNone => Some(0),
            Self::ReadOnly => Some(0x555),
            Self::WriteOnly => Some(0xaaa),
            Self::ArgMemOnly => Some(0b0011),
            Self::InaccessibleMemOnly => Some(0b1100),
            Self::InaccessibleMemOrArgMemOnly => Some(0b1111),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn from_keyword(word: &[u8]) -> Option<Self> {
        KEYWORDS.value(word).map(|index| Self::ALL[index as usize])
    }
}

// Name, keyword, code in bitcode, places, payload.
attributes! {
    AllocAlign "allocalign" 80 PARAMETER;
    AllocatedPointer "allocptr" 81 PARAMETER;
    AlwaysInline "alwaysinline" 2 FUNCTION;
    Builtin "builtin" 35 FUNCTION;
    Cold "cold" 36 FUNCTION;
    Convergent "convergent" 43 FUNCTION;
    CoroDestroyOnlyWhenComplete "coro_only_destroy_when_complete" 90 FUNCTION;
    CoroElideSafe "coro_elide_safe" 98 FUNCTION;
    DeadOnReturn "dead_on_return" 103 PARAMETER, Integer(DeadBytes);
    DeadOnUnwind "dead_on_unwind" 91 PARAMETER;
    DisableSanitizerInstrumentation "disable_sanitizer_instrumentation" 78 FUNCTION;
    Flatten "flatten" 108 FUNCTION;
    FnRetThunkExtern "fn_ret_thunk_extern" 84 FUNCTION;
    Hot "hot" 72 FUNCTION;
    HybridPatchable "hybrid_patchable" 95 FUNCTION;
    ImmArg "immarg" 60 PARAMETER;
    InReg "inreg" 5 PARAMETER | RETURN;
    InlineHint "inlinehint" 4 FUNCTION;
    JumpTable "jumptable" 40 FUNCTION;
    MinSize "minsize" 6 FUNCTION;
    MustProgress "mustprogress" 70 FUNCTION;
    Naked "naked" 7 FUNCTION;
    Nest "nest" 8 PARAMETER;
    NoAlias "noalias" 9 PARAMETER | RETURN;
    NoBuiltin "nobuiltin" 10 FUNCTION;
    NoCallback "nocallback" 71 FUNCTION;
    NoCfCheck "nocf_check" 56 FUNCTION;
    NoCreateUndefOrPoison "nocreateundeforpoison" 105 FUNCTION;
    NoDivergenceSource "nodivergencesource" 100 FUNCTION;
    NoDuplicate "noduplicate" 12 FUNCTION;
    NoExt "noext" 99 PARAMETER | RETURN;
    NoFree "nofree" 62 FUNCTION | PARAMETER;
    NoImplicitFloat "noimplicitfloat" 13 FUNCTION;
    NoInline "noinline" 14 FUNCTION;
    NoIpa "noipa" 109 FUNCTION;
    NoMerge "nomerge" 66 FUNCTION;
    NoOutline "nooutline" 107 FUNCTION;
    NoProfile "noprofile" 73 FUNCTION;
    NoRecurse "norecurse" 48 FUNCTION;
    NoRedZone "noredzone" 16 FUNCTION;
    NoReturn "noreturn" 17 FUNCTION;
    NoSanitizeBounds "nosanitize_bounds" 79 FUNCTION;
    NoSanitizeCoverage "nosanitize_coverage" 76 FUNCTION;
    NoSync "nosync" 63 FUNCTION;
    NoUndef "noundef" 68 PARAMETER | RETURN;
    NoUnwind "nounwind" 18 FUNCTION;
    NonLazyBind "nonlazybind" 15 FUNCTION;
    NonNull "nonnull" 39 PARAMETER | RETURN;
    NullPointerIsValid "null_pointer_is_valid" 67 FUNCTION;
    OptForFuzzing "optforfuzzing" 57 FUNCTION;
    OptimizeForDebugging "optdebug" 88 FUNCTION;
    OptimizeForSize "optsize" 19 FUNCTION;
    OptimizeNone "optnone" 37 FUNCTION;
    PresplitCoroutine "presplitcoroutine" 83 FUNCTION;
    ReadNone "readnone" 20 FUNCTION | PARAMETER;
    ReadOnly "readonly" 21 FUNCTION | PARAMETER;
    Returned "returned" 22 PARAMETER;
    ReturnsTwice "returns_twice" 23 FUNCTION;
    SExt "signext" 24 PARAMETER | RETURN;
    SafeStack "safestack" 44 FUNCTION;
    SanitizeAddress "sanitize_address" 30 FUNCTION;
    SanitizeAllocToken "sanitize_alloc_token" 104 FUNCTION;
    SanitizeHWAddress "sanitize_hwaddress" 55 FUNCTION;
    SanitizeMemTag "sanitize_memtag" 64 FUNCTION;
    SanitizeMemory "sanitize_memory" 32 FUNCTION;
    SanitizeNumericalStability "sanitize_numerical_stability" 93 FUNCTION;
    SanitizeRealtime "sanitize_realtime" 96 FUNCTION;
    SanitizeRealtimeBlocking "sanitize_realtime_blocking" 97 FUNCTION;
    SanitizeThread "sanitize_thread" 31 FUNCTION;
    SanitizeType "sanitize_type" 101 FUNCTION;
    ShadowCallStack "shadowcallstack" 58 FUNCTION;
    SkipProfile "skipprofile" 85 FUNCTION;
    Speculatable "speculatable" 53 FUNCTION;
    SpeculativeLoadHardening "speculative_load_hardening" 59 FUNCTION;
    StackProtect "ssp" 26 FUNCTION;
    StackProtectReq "sspreq" 27 FUNCTION;
    StackProtectStrong "sspstrong" 28 FUNCTION;
    StrictFP "strictfp" 54 FUNCTION;
    SwiftAsync "swiftasync" 75 PARAMETER;
    SwiftError "swifterror" 47 PARAMETER;
    SwiftSelf "swiftself" 46 PARAMETER;
    WillReturn "willreturn" 61 FUNCTION;
    Writable "writable" 89 PARAMETER;
    WriteOnly "writeonly" 52 FUNCTION | PARAMETER;
    ZExt "zeroext" 34 PARAMETER | RETURN;
    ByRef "byref" 69 PARAMETER, Type;
    ByVal "byval" 3 PARAMETER, Type;
    ElementType "elementtype" 77 PARAMETER | RETURN, Type;
    InAlloca "inalloca" 38 PARAMETER, Type;
    Preallocated "preallocated" 65 FUNCTION | PARAMETER, Type;
    StructRet "sret" 29 PARAMETER, Type;
    Alignment "align" 1 PARAMETER | RETURN, Integer(Alignment);
    AllocKind "allockind" 82 FUNCTION, Integer(AllocKind);
    AllocSize "allocsize" 51 FUNCTION, Integer(AllocSize);
    Captures "captures" 102 PARAMETER, Integer(Captures);
    DenormalFpEnv "denormal_fpenv" 106 FUNCTION, Integer(Denormals);
    Dereferenceable "dereferenceable" 41 PARAMETER | RETURN, Integer(Bytes);
    DereferenceableOrNull "dereferenceable_or_null" 42 PARAMETER | RETURN, Integer(Bytes);
    Memory "memory" 86 FUNCTION, Integer(Memory);
    NoFPClass "nofpclass" 87 PARAMETER | RETURN, Integer(FloatClasses);
    StackAlignment "alignstack" 25 FUNCTION | PARAMETER | RETURN, Integer(StackAlignment);
    UWTable "uwtable" 33 FUNCTION, Integer(UnwindTable);
    VScaleRange "vscale_range" 74 FUNCTION, Integer(VScaleRange);
    Range "range" 92 PARAMETER | RETURN, Range;
    Initializes "initializes" 94 PARAMETER, RangeList;
    // Older spellings of `memory` and `captures`.
    ArgMemOnly "argmemonly" 45 FUNCTION;
    InaccessibleMemOnly "inaccessiblememonly" 49 FUNCTION;
    InaccessibleMemOrArgMemOnly "inaccessiblemem_or_argmemonly" 50 FUNCTION;
    NoCapture "nocapture" 11 PARAMETER;
}

keyword_table!(ALLOC_KINDS, "allocation kind", "", {
    alloc = 1, realloc = 2, free = 4, uninitialized = 8, zeroed = 16, aligned = 32,
});

keyword_table!(CAPTURE_COMPONENTS, "capture component", "", {
    none = 0, address = 3, address_is_null = 1, provenance = 12, read_provenance = 4,
});

/// What `dead_on_return` holds when it speaks of the whole object.
pub(crate) const ALL_BYTES: u64 = u64::MAX;

/// What `uwtable` holds when it names no kind.
pub(crate) const ASYNCHRONOUS_TABLE: u64 = 2;

keyword_table!(DENORMAL_MODES, "treatment of denormals", "", {
    ieee = 0, preservesign = 1, positivezero = 2, dynamic = 3,
});

keyword_table!(MEMORY_ACCESSES, "kind of access", "", {
    none = 0, read = 1, write = 2, readwrite = 3,
});

// Each value is the position of the location's two bits.
keyword_table!(MEMORY_LOCATIONS, "memory location", "", {
    argmem = 0, inaccessiblemem = 2, errnomem = 4, target_mem0 = 8, target_mem1 = 10,
});

/// The position of the two bits for all memory that has no name in [`MEMORY_LOCATIONS`].
pub(crate) const OTHER_MEMORY: u32 = 6;

/// The lower bit of each location that belongs to the target, which `target_mem` names at once.
pub(crate) const TARGET_MEMORY: u32 =
    1 << MEMORY_LOCATIONS.constant("target_mem0") | 1 << MEMORY_LOCATIONS.constant("target_mem1");

keyword_table!(FLOAT_CLASSES, "floating-point class", "", {
    all = 0x3ff, nan = 0x3, snan = 0x1, qnan = 0x2, inf = 0x204, ninf = 0x4, pinf = 0x200, zero = 0x60, nzero = 0x20,
    pzero = 0x40, sub = 0x90, nsub = 0x10, psub = 0x80, norm = 0x108, nnorm = 0x8, pnorm = 0x100,
});
