"""Modules of any size, each in a shape on which a careless algorithm is quadratic."""

from collections.abc import Iterator

Lines = Iterator[str]


def leaf(name: int, number: int) -> str:
    return (
        f"define internal i64 @f{name}(i64 %x) unnamed_addr {{\n"
        f"%y = xor i64 %x, {number}\n%z = mul i64 %y, %x\nret i64 %z\n}}"
    )


def pointers(size: int) -> str:
    return ", ".join(f"ptr @f{at}" for at in range(size))


def diamonds(size: int, after: str) -> Lines:
    """Writes to one local after another, with a fork after each."""
    yield "declare i1 @toss()\ndefine void @main(ptr %callback) {"
    yield from (f"%local{at} = alloca i64" for at in range(size))
    yield "br label %head0"
    for at in range(size):
        yield f"head{at}:\nstore i64 {at}, ptr %local{at}\n%toss{at} = call i1 @toss()"
        yield f"br i1 %toss{at}, label %arm{at}, label %head{at + 1}"
        yield f"arm{at}:\nbr label %head{at + 1}"
    yield f"head{size}:\ncall void %callback()\n{after}\n}}"


def locals_and_forks(size: int) -> Lines:
    return diamonds(size, "ret void")


def locals_and_forks_in_a_loop(size: int) -> Lines:
    return diamonds(size, "br label %head0")


def choices_of_allocations(size: int) -> Lines:
    yield "declare noalias ptr @new()\ndeclare void @method()"
    yield "define void @main(i1 %toss) {\nbr label %head0"
    for at in range(size):
        yield f"head{at}:\nbr i1 %toss, label %left{at}, label %right{at}"
        for side in f"left{at}", f"right{at}":
            yield f"{side}:\n%from_{side} = call ptr @new()"
            yield f"store ptr @method, ptr %from_{side}\nbr label %join{at}"
        yield f"join{at}:"
        yield f"%one{at} = phi ptr [%from_left{at}, %left{at}], [%from_right{at}, %right{at}]"
        yield f"%method{at} = load ptr, ptr %one{at}\ncall void %method{at}()"
        yield f"store ptr null, ptr %one{at}\nbr label %head{at + 1}"
    yield f"head{size}:\nret void\n}}"


def one_metadata_name(size: int) -> Lines:
    for at in range(size):
        yield f"!all = !{{!{at}}}\n!{at} = !{{i64 {at}}}"


def many_metadata_names(size: int) -> Lines:
    yield "!0 = !{}"
    yield from (f"!name{at} = !{{!0}}" for at in range(size))


def function_table(size: int) -> Lines:
    """Each function has one equal."""
    yield from (leaf(at, at // 2) for at in range(size))
    yield f"@table = global [{size} x ptr] [{pointers(size)}]"


def table_of_equal_functions(size: int) -> Lines:
    yield from (leaf(at, 7) for at in range(size))
    yield f"@table = global [{size} x ptr] [{pointers(size)}]"
    yield f"@nearly = global [{size} x ptr] [{pointers(size - 1)}, ptr null]"


def function_tuple(size: int) -> Lines:
    yield from (leaf(at, at // 2) for at in range(size))
    yield f"@anchor = global i1 false, !functions !{{{pointers(size)}}}"


def chain_of_equal_functions(size: int) -> Lines:
    """Two functions are equal only once the two before them have become one."""
    yield from (leaf(at, 0) for at in range(2))
    for at in range(2, size):
        yield f"define internal ptr @f{at}() unnamed_addr {{\nret ptr @f{at - 2}\n}}"
    yield f"@table = global [{size} x ptr] [{pointers(size)}], !functions !{{{pointers(size)}}}"


def one_long_function(size: int) -> Lines:
    """Each block uses the argument, a global, and a value that is defined after it."""
    yield "@g = global i32 0\ndefine i32 @f(i32 %x) {\nb0:"
    for at in range(10 * size):
        yield f"%v{at} = add i32 %x, %v{at + 1}\nstore i32 %v{at}, ptr @g"
        yield f"br label %b{at + 1}\nb{at + 1}:"
    yield f"%v{10 * size} = add i32 %x, 1\nret i32 %v0\n}}"


def block_addresses(size: int) -> Lines:
    addresses = ", ".join(f"ptr blockaddress(@f, %b{at})" for at in range(size))
    yield f"@table = constant [{size} x ptr] [{addresses}]"
    yield "define i32 @f(ptr %a) {"
    yield f"indirectbr ptr %a, [{', '.join(f'label %b{at}' for at in range(size))}]"
    for at in range(size):
        yield f"b{at}: ret i32 {at}"
    yield "}"


def many_tiny_functions(size: int) -> Lines:
    for at in range(10 * size):
        yield f"define i32 @f{at}(i32 %x) {{ %y = call i32 @f0(i32 %x) ret i32 %y }}"


def long_splats(size: int) -> Lines:
    for at in range(size):
        yield f"@g{at} = global <1000000 x ptr> splat (ptr @g{at})"


def wide_numbers(size: int) -> Lines:
    yield from (f"@g{at} = global i8000000 -{at + 1}" for at in range(size))


def doubling_types(size: int) -> Lines:
    depth = 100
    yield "%0 = type i1"
    yield from (f"%{at + 1} = type [1 x {{ %{at}, %{at} }}]" for at in range(depth))
    yield from (f"@g{at} = external global %{depth}" for at in range(size))


def inline_constructors(size: int) -> Lines:
    """Each call is made direct by a private copy of a constructor of its own."""
    yield "declare void @method()"
    for at in range(size):
        yield f"define linkonce_odr void @construct{at}(ptr %object) {{"
        yield "store ptr @method, ptr %object\nret void\n}"
        yield f"define void @f{at}(ptr %object) {{\ncall void @construct{at}(ptr %object)"
        yield "%method = load ptr, ptr %object\ncall void %method()\nret void\n}"


def described_function(name: str, parameters: str, body: Lines, arguments: str) -> Lines:
    """Ends with a debug record of these arguments."""
    yield f"define void @{name}({parameters}) !dbg !2 {{"
    yield from body
    yield f"#dbg_value(!DIArgList({arguments}), !3, !DIExpression(), !DILocation(scope: !2))"
    yield "ret void\n}"
    yield '!llvm.dbg.cu = !{!0}\n!1 = !DIFile(filename: "shape", directory: "")'
    yield "!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)"
    yield "!2 = distinct !DISubprogram(unit: !0, spFlags: DISPFlagDefinition)"
    yield "!3 = !DILocalVariable(scope: !2)"


def argument_list_of_locals(size: int) -> Lines:
    """Erasing the function changes each argument in turn."""
    body = (f"%v{at} = xor i8 %x, {at % 100}" for at in range(size))
    return described_function("f", "i8 %x", body, ", ".join(f"i8 %v{at}" for at in range(size)))


def argument_list_of_functions(size: int) -> Lines:
    yield from (leaf(at, at // 2) for at in range(size))
    yield from described_function("holder", "", iter([]), pointers(size))


def attribute_group(size: int) -> str:
    return "attributes #0 = { norecurse " + " ".join(f'"key{at}"' for at in range(size)) + " }"


def functions_with_one_long_group(size: int) -> Lines:
    """Each function has one equal, and each pair has a list of attributes of its own."""
    yield attribute_group(size)
    for at in range(size):
        yield f"define void @f{at}(ptr dereferenceable({at // 2 + 1}) %callback) #0 {{"
        yield "call void %callback()\ncall void %callback()\nret void\n}"


def calls_with_one_long_group(size: int) -> Lines:
    yield attribute_group(size)
    yield "declare void @method(ptr) #0"
    for at in range(size):
        yield f"define void @f{at}(ptr dereferenceable({at + 1}) %object) {{"
        yield "store ptr @method, ptr %object\n%method = load ptr, ptr %object"
        yield f"call void %method(ptr dereferenceable({at + 1}) %object) #0\nret void\n}}"


def additions_to_one_long_group(size: int) -> Lines:
    yield attribute_group(size)
    yield from (f'declare void @f{at}() "own{at}" #0' for at in range(size))


def shared_expression(size: int) -> Lines:
    """Text may give an expression a number, but it is printed at every use."""
    yield "!0 = !DIExpression(" + ", ".join(["DW_OP_deref"] * size) + ")"
    yield "!all = !{!1}\n!1 = !{" + ", ".join(["!0"] * size) + "}"


def shared_type(size: int) -> Lines:
    yield "%long = type [1 x { " + ", ".join(["ptr"] * size) + " }]"
    yield from (f"@g{at} = external global %long" for at in range(size))


def doubling_sum(depth: int) -> Lines:
    """Once it is folded, each level of the constant holds the one below twice."""
    yield "@g = global i8 0\ndefine i64 @f() {\n%sum0 = ptrtoint ptr @g to i64"
    yield from (f"%sum{at + 1} = add i64 %sum{at}, %sum{at}" for at in range(depth))
    yield f"ret i64 %sum{depth}\n}}"


def functions_as_arguments(size: int) -> Lines:
    """One call passes them all, each to a parameter with attributes of its own."""
    for at in range(size):
        yield f"define internal void @f{at}(ptr %callback) {{\ncall void %callback()\nret void\n}}"
    parameters = ", ".join(f"ptr dereferenceable({at + 1})" for at in range(size))
    yield f"define internal void @take({parameters}) {{\nret void\n}}"
    yield f"define void @main() {{\ncall void @take({pointers(size)})\nret void\n}}"


def loops_with_one_long_node(size: int) -> Lines:
    yield "!0 = distinct !{!0, " + ", ".join(f"!{{i32 {at}}}" for at in range(size)) + "}"
    for at in range(size):
        yield f"define void @f{at}() {{\nbr label %loop\nloop:\nbr label %loop, !llvm.loop !0\n}}"
