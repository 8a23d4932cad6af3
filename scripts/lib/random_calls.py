"""Writes random C++ programs that build, link, alias, copy, retype and call through objects.

Every pointer is valid at all times and every run ends, so what a program prints is defined.
"""

import random
import re
from collections.abc import Iterator

PRELUDE = """
struct Object;
struct Table { void (*method)(Object *); };
struct Object { const Table *table; Object *next; long count; };
extern "C" {
void *malloc(unsigned long) noexcept __attribute__((malloc));
void note(int) noexcept;
bool toss() noexcept;
int pick() noexcept;
void fail();
void keep(Object *) noexcept;
Object *kept() noexcept;
void retype(Object *) noexcept;
void retype_kept() noexcept;
extern const Table foreign;
}
"""

# What the pass does not see.
RUNTIME = (
    PRELUDE
    + """
#include <cstdio>
void start(int);
extern const int starts;
static unsigned state, digest;
static Object spare, *held;
extern "C" {
void note(int event) noexcept { digest = digest * 31 + event; }
bool toss() noexcept { return (state = state * 1664525 + 1013904223) >> 31; }
int pick() noexcept { return toss(), state >> 29; }
void fail() { if (toss()) throw 0; }
void keep(Object *object) noexcept { held = object; }
Object *kept() noexcept { return held; }
void retype(Object *object) noexcept { object->table = &foreign; }
void retype_kept() noexcept { retype(toss() ? held : held->next); }
const Table foreign = {[](Object *) { note(9); }};
}
int main() {
  for (int index = 0; index < starts; ++index) {
    for (unsigned seed = 0; seed < 512; ++seed) {
      state = seed * 2654435761u;
      spare = {&foreign, &spare, 0};
      held = &spare;
      try { start(index); } catch (int) { note(8); }
    }
    std::printf("%d %u\\n", index, digest);
  }
}
"""
)

CLASSES = """
extern const Table tables[3];
static void first(Object *) { note(1); }
static void second(Object *object) { object->count++; note(2); }
static void third(Object *object) { object->next->table = &tables[0]; note(3); }
const Table tables[3] = {{first}, {second}, {third}};
static Object ground, *global;
static int fuel;
static Object *make(int kind) {
  Object *object = (Object *)malloc(sizeof(Object));
  *object = {&tables[kind], &ground, 0};
  return object;
}
"""

# A, B and C stand for pointers, V for a variable, K for a class and H for a helper.
SIMPLE = {
    "A->table->method(A);": 4,
    "V = make(K);": 6,
    "V = A;": 5,
    "V = toss() ? make(1) : make(1);": 2,
    "V = toss() ? A : B;": 2,
    "V = A->count & 1 ? B : C;": 1,
    "A->table = &tables[K];": 14,
    "A->table = B->table;": 2,
    "A->next = B;": 8,
    "A->next->table = &tables[K];": 4,
    "if (toss()) A->next = B;": 3,
    "fail(); A->table = &tables[K]; fail();": 2,
    "A->count = K;": 2,
    "__builtin_memmove(A, B, sizeof(Object));": 2,
    "__builtin_memmove(&A->next, &B->next, toss() ? 8 : 16);": 1,
    "*(long *)&A->next = *(long *)&B->next;": 1,
    "V = (Object *)((long)A ^ (fuel > 99));": 1,
    "{ Object *two[] = {A, B}; V = two[toss()]; }": 1,
    "{ Object *two[] = {A, B}; two[toss()] = C; V = two[0]; }": 1,
    "{ Object **either = toss() ? &V : &V; *either = A; }": 1,
    "{ Object *maybe = toss() ? A : nullptr; if (maybe) V = maybe; }": 1,
    "{ Object *maybe = nullptr; if (toss()) maybe = make(K); if (maybe) V = maybe; }": 1,
    "if (A->table == &tables[K]) B->table->method(B);": 1,
    "global = A;": 1,
    "V = global;": 1,
    "keep(A);": 1,
    "V = kept();": 1,
    "retype(A);": 1,
    "retype_kept();": 2,
    "fail();": 2,
    "if (toss()) return A;": 1,
    "V = H(A, B, K);": 10,
    "if (fuel-- > 0) V = H(A, B, depth);": 3,
    "if (fuel-- > 0) { H(A, B, depth); C->table = &tables[K]; }": 3,
}
NESTED = {
    "if (toss()) { S }": 4,
    "if (toss()) { S } else { S }": 4,
    "if (A == B) { S } else { S }": 1,
    "if (toss()) { a = make(1); S } else { a = make(1); S }": 2,
    "{ Object *const was = make(1); a = toss() ? was : make(1); S was->table = &tables[K]; }": 2,
    "try { H(A, B, K); } catch (int) { C->table->method(C); }": 3,
    "if (depth == K) { S } else { S }": 2,
    "if (A->count == K) { S } else { S }": 1,
    "while (toss()) { S }": 3,
    "for (int i = 0; i < 2; ++i) { S }": 2,
    "try { S } catch (int) { S }": 2,
}
HELPERS = 2
# Each run ends with one call, so that one which stays indirect hides nothing from the others.
PROBES = ["a", "b", "c", "(&local)", "was_b", "was_c", "a->next", "local.next"]


class Family:
    """A few helpers and the function that starts them, with their own choice of statements."""

    def __init__(self, index: int, chance: random.Random) -> None:
        self.index = index
        self.chance = chance
        forms = SIMPLE | NESTED
        self.forms = {
            form: weight for form, weight in forms.items() if chance.random() < weight / 8 + 0.2
        }
        self.level = 0

    def statements(self, count: int, nesting: int) -> str:
        forms = [form for form in self.forms if nesting or form in SIMPLE]
        chosen = self.chance.choices(forms, [self.forms[form] for form in forms], k=count)
        return " ".join(self.fill(form, nesting) for form in chosen)

    def fill(self, form: str, nesting: int) -> str:
        choose = self.chance.choice
        # Only a call that spends fuel may go back up.
        callees = range(HELPERS if "fuel--" in form else self.level)
        if "H(" in form and not callees:
            return ""
        pointers = {letter: choose("abc") + choose(["", "", "", "->next"]) for letter in "ABC"}
        parts = {
            "V": lambda: choose("abc"),
            "K": lambda: choose("012"),
            "H": lambda: f"helper{self.index}_{choose(callees)}",
            "S": lambda: self.statements(self.chance.randint(1, 2), nesting - 1),
        }
        return "".join(
            parts[letter]() if letter in parts else pointers.get(letter, letter) for letter in form
        )

    def text(self) -> str:
        heads = [
            f"static Object *helper{self.index}_{at}(Object *a, Object *b, int depth)"
            for at in range(HELPERS)
        ]
        lines = [f"{head};" for head in heads]
        for self.level, head in enumerate(heads):
            body = self.statements(self.chance.randint(1, 3), 1)
            lines.append(f"{head} {{ Object *c = a; {body} return {self.chance.choice('abc')}; }}")
        self.level = HELPERS
        probes = " ".join(
            f"case {at}: {it}->table->method({it}); break;" for at, it in enumerate(PROBES)
        )
        lines.append(
            f"Object *start{self.index}(int depth) {{ Object local = {{&tables[0], &ground, 0}};"
            f" Object *a = &local, *b = make(1), *c = make(0), *was_b = b, *was_c = c;"
            " ground = {&tables[0], &ground, 0}; global = &ground; fuel = 4;"
            f" {self.statements(self.chance.randint(2, 6), 2)}"
            f" switch (pick()) {{ {probes} }} return nullptr; }}"
        )
        return "\n".join(lines) + "\n"


def family_texts(families: int, chance: random.Random) -> Iterator[str]:
    """Some families repeat an earlier one, exactly or but for one class, for mergefunc to find."""
    seeds: list[float] = []
    for index in range(families):
        repeats = bool(seeds) and chance.random() < 0.25
        seeds.append(chance.choice(seeds) if repeats else chance.random())
        text = Family(index, random.Random(seeds[-1])).text()
        if repeats and chance.random() < 0.5:
            at = chance.choice([found.end() for found in re.finditer(r"tables\[", text)])
            text = text[:at] + chance.choice("012") + text[at + 1 :]
        yield text


def program(seed: int, families: int) -> str:
    chance = random.Random(seed)
    starts = ", ".join(f"start{index}" for index in range(families))
    return (
        PRELUDE
        + CLASSES
        + "".join(family_texts(families, chance))
        + f"extern const int starts = {families};\n"
        + f"void start(int index) {{ Object *(*const all[])(int) = {{{starts}}};"
        + " all[index](toss()); }\n"
    )


def with_inline_functions(text: str) -> str:
    """Makes all that is static inline, but for one helper in most families. Each call of a method
    first says which table it goes through, and the method checks that."""

    def linkage(head: re.Match[str]) -> str:
        family, helper = map(int, head.groups())
        return (
            head[0] if family % 3 == helper else f"[[gnu::used]] inline{head[0][len('static') :]}"
        )

    def checking(method: re.Match[str]) -> str:
        return f"if (expected != &tables[{int(method[1]) - 1}]) __builtin_trap(); {method[0]}"

    classes = re.sub(r"note\((\d)\);", checking, CLASSES).replace("static ", "inline ")
    classes = classes.replace("\nconst Table tables", "\ninline const Table tables")
    classes = "inline const Table *volatile expected;\n" + classes
    text = re.sub(r"static Object \*helper(\d+)_(\d+)", linkage, text.replace(CLASSES, classes))
    return re.sub(
        r"->table->method\((.*?)\);", r"->table->method((expected = \1->table, \1));", text
    )


def program_and_other_copies(seed: int, families: int) -> tuple[str, str]:
    """A program, and a unit in which its inline helpers have other bodies."""
    others = "".join(family_texts(families, random.Random(f"other {seed}")))
    other = PRELUDE + CLASSES + others.replace("Object *start", "static Object *start")
    return with_inline_functions(program(seed, families)), with_inline_functions(other)
