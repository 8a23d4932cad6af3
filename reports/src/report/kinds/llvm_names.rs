//! Which of the variants' kinds answers to a class of LLVM.

/// Those that the rule in [`own_name`] does not give. Where several classes share one kind of ours,
/// a common one stands for them.
const COUNTERPARTS: [(&str, &str); 20] = [
    ("AtomicCmpXchgInst", "cmpxchg"),
    ("BasicBlock", "block"),
    ("BinaryOperator", "binary"),
    ("BranchInst", "br"),
    ("CleanupReturnInst", "cleanupret"),
    ("ConstantDataArray", "data"),
    ("ConstantExpr", "expression"),
    ("ConstantFP", "float"),
    ("ConstantInt", "integer"),
    ("ConstantStruct", "aggregate"),
    ("DbgVariableRecord", "debug-record"),
    ("GlobalAlias", "alias"),
    ("GlobalVariable", "variable"),
    ("ICmpInst", "compare"),
    ("PHINode", "phi"),
    ("PoisonValue", "poison"),
    ("ReturnInst", "ret"),
    ("UnaryOperator", "unary"),
    ("UndefValue", "undef"),
    ("ZExtInst", "cast"),
];

/// Such as `call` for `CallInst`. The variants need not have a kind of that name.
pub(super) fn own_name(class: &str) -> String {
    match COUNTERPARTS.iter().find(|(theirs, _)| *theirs == class) {
        Some((_, ours)) => (*ours).to_owned(),
        None => class.trim_end_matches("Inst").to_lowercase(),
    }
}
