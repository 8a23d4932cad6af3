//! The opcodes, and the predicates of comparisons.

use crate::vocabulary::Kind;

macro_rules! opcodes {
    ($($opcode:ident = $keyword:literal => $kind:ident,)*) => {
        keywords! {
            /// What an instruction or a constant expression does.
            Opcode { #[default] None = "", $($opcode = $keyword,)* }
        }

        impl Opcode {
            /// The kind of the instructions with this opcode.
            #[inline]
            pub(crate) fn kind(self) -> Option<Kind> {
                match self { Self::None => None, $(Self::$opcode => Some(Kind::$kind),)* }
            }
        }
    };
}

// The casts stand in the order of their numbers in bitcode.
opcodes! {
    Ret = "ret" => Return,
    Br = "br" => Branch,
    Switch = "switch" => Switch,
    IndirectBr = "indirectbr" => IndirectBranch,
    Invoke = "invoke" => Invoke,
    Resume = "resume" => Resume,
    Unreachable = "unreachable" => Unreachable,
    CleanupRet = "cleanupret" => CleanupReturn,
    CatchRet = "catchret" => CatchReturn,
    CatchSwitch = "catchswitch" => CatchSwitch,
    CallBr = "callbr" => CallBranch,
    FNeg = "fneg" => Unary,
    Add = "add" => Binary,
    FAdd = "fadd" => Binary,
    Sub = "sub" => Binary,
    FSub = "fsub" => Binary,
    Mul = "mul" => Binary,
    FMul = "fmul" => Binary,
    UDiv = "udiv" => Binary,
    SDiv = "sdiv" => Binary,
    FDiv = "fdiv" => Binary,
    URem = "urem" => Binary,
    SRem = "srem" => Binary,
    FRem = "frem" => Binary,
    Shl = "shl" => Binary,
    LShr = "lshr" => Binary,
    AShr = "ashr" => Binary,
    And = "and" => Binary,
    Or = "or" => Binary,
    Xor = "xor" => Binary,
    Trunc = "trunc" => Cast,
    ZExt = "zext" => Cast,
    SExt = "sext" => Cast,
    FpToUi = "fptoui" => Cast,
    FpToSi = "fptosi" => Cast,
    UiToFp = "uitofp" => Cast,
    SiToFp = "sitofp" => Cast,
    FpTrunc = "fptrunc" => Cast,
    FpExt = "fpext" => Cast,
    PtrToInt = "ptrtoint" => Cast,
    IntToPtr = "inttoptr" => Cast,
    BitCast = "bitcast" => Cast,
    AddrSpaceCast = "addrspacecast" => Cast,
    PtrToAddr = "ptrtoaddr" => Cast,
    Alloca = "alloca" => Alloca,
    Load = "load" => Load,
    Store = "store" => Store,
    GetElementPtr = "getelementptr" => GetElementPtr,
    Fence = "fence" => Fence,
    CmpXchg = "cmpxchg" => CmpXchg,
    AtomicRmw = "atomicrmw" => AtomicRmw,
    CleanupPad = "cleanuppad" => Pad,
    CatchPad = "catchpad" => Pad,
    ICmp = "icmp" => Compare,
    FCmp = "fcmp" => Compare,
    VaArg = "va_arg" => VaArg,
    Phi = "phi" => Phi,
    Call = "call" => Call,
    Select = "select" => Select,
    ExtractElement = "extractelement" => ExtractElement,
    InsertElement = "insertelement" => InsertElement,
    ShuffleVector = "shufflevector" => ShuffleVector,
    ExtractValue = "extractvalue" => ExtractValue,
    InsertValue = "insertvalue" => InsertValue,
    LandingPad = "landingpad" => LandingPad,
    Freeze = "freeze" => Freeze,
}

impl Opcode {
    /// Whether LLVM still has constant expressions with this opcode.
    pub(crate) fn makes_constants(self) -> bool {
        use Opcode::*;
        let cast =
            matches!(self, Trunc | PtrToInt | PtrToAddr | IntToPtr | BitCast | AddrSpaceCast);
        let vector = matches!(self, ExtractElement | InsertElement | ShuffleVector);
        cast || vector || matches!(self, Add | Sub | Xor | GetElementPtr)
    }
}

/// What an `icmp` or an `fcmp` asks, by its number in bitcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Predicate(u16);

const FLOAT_PREDICATES: [&str; 16] = [
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult",
    "ule", "une", "true",
];
const INTEGER_PREDICATES: [&str; 10] =
    ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];
const FIRST_INTEGER_PREDICATE: u16 = 32;

impl Predicate {
    /// `icmp eq`
    pub const EQUAL: Self = Self(FIRST_INTEGER_PREDICATE);
    /// `icmp ne`
    pub const NOT_EQUAL: Self = Self(FIRST_INTEGER_PREDICATE + 1);

    fn table(opcode: Opcode) -> (u16, &'static [&'static str]) {
        match opcode {
            Opcode::ICmp => (FIRST_INTEGER_PREDICATE, &INTEGER_PREDICATES),
            Opcode::FCmp => (0, &FLOAT_PREDICATES),
            _ => (0, &[]),
        }
    }

    /// The predicate of this comparison that is written `word`.
    pub fn from_keyword(opcode: Opcode, word: &[u8]) -> Option<Self> {
        let (first, words) = Self::table(opcode);
        words.iter().position(|known| known.as_bytes() == word).map(|at| Self(first + at as u16))
    }

    /// The predicate of this comparison that [`Shape::code`](crate::Shape::code) holds.
    #[inline]
    pub fn from_code(opcode: Opcode, code: u16) -> Option<Self> {
        let (first, words) = Self::table(opcode);
        (usize::from(code.wrapping_sub(first)) < words.len()).then_some(Self(code))
    }

    /// The number for [`Shape::code`](crate::Shape::code).
    pub fn code(self) -> u16 {
        self.0
    }

    /// The keyword in the text form.
    pub fn keyword(self) -> &'static str {
        match self.0.checked_sub(FIRST_INTEGER_PREDICATE) {
            Some(at) => INTEGER_PREDICATES[usize::from(at)],
            None => FLOAT_PREDICATES[usize::from(self.0)],
        }
    }
}
