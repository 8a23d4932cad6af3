"""Writes a Rust program that uses all that a crate exports. It is to be compiled, and never run.

Each line relies on one promise, so that the compiler's error shows which was broken.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from lib.prelude import Json
from lib.rustdoc import Crate, Unnameable, angled, tagged

# rustdoc lists these, but stable Rust cannot name them.
UNSTABLE_TRAITS = {"Freeze", "StructuralPartialEq", "TrivialClone", "UnsafeUnpin"}


@dataclass
class Generics:
    """The generic parameters that are in scope, as Rust spells them."""

    lifetimes: list[str] = field(default_factory=list)
    declarations: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    predicates: list[str] = field(default_factory=list)

    def __add__(self, inner: "Generics") -> "Generics":
        return Generics(
            self.lifetimes + inner.lifetimes,
            self.declarations + inner.declarations,
            self.names + inner.names,
            self.predicates + inner.predicates,
        )

    def function(self, signature: str, body: str, name: str = "user") -> str:
        parameters = angled(self.lifetimes + self.declarations)
        where = f" where {', '.join(self.predicates)}" if self.predicates else ""
        return f"fn {name}{parameters}{signature}{where} {{ {body} }}"


def generics_of(crate: Crate, item: Json) -> Generics:
    generics = Generics()
    for parameter in item["generics"]["params"]:
        name = parameter["name"]
        kind, inner = tagged(parameter["kind"])
        if kind == "lifetime":
            generics.lifetimes.append(name)
        elif kind == "const":
            generics.declarations.append(f"const {name}: {crate.type(inner['type'])}")
            generics.names.append(name)
        elif not inner["is_synthetic"]:
            generics.declarations.append(f"{name}: {crate.bounds(inner['bounds'])}")
            generics.names.append(name)
    for predicate in item["generics"]["where_predicates"]:
        bounded = predicate["bound_predicate"]
        generics.predicates.append(
            f"{crate.type(bounded['type'])}: {crate.bounds(bounded['bounds'])}"
        )
    return generics


def call(crate: Crate, path: str, function: Json, outer: Generics) -> str:
    """A function with the same signature that hands its arguments on."""
    own = generics_of(crate, function)
    inputs = function["sig"]["inputs"]
    types = [crate.type(ty) for _, ty in inputs]
    output = crate.type(function["sig"]["output"] or {"tuple": []})
    if inputs and inputs[0][0] == "self" and types[0].startswith("&'_"):
        # Only a method's result borrows from `self` without saying so.
        types[0] = types[0].replace("'_", "'this", 1)
        output = output.replace("'_", "'this")
        own.lifetimes.append("'this")
    names = [f"a{at}" for at in range(len(types))]
    parameters = ", ".join(f"{name}: {ty}" for name, ty in zip(names, types, strict=True))
    body = f"{path}::<{', '.join(own.names)}>({', '.join(names)})"
    if function["header"]["is_unsafe"]:
        body = f"unsafe {{ {body} }}"
    qualifier = "const " if function["header"]["is_const"] else ""
    return qualifier + (outer + own).function(f"({parameters}) -> {output}", body)


def member(crate: Crate, path: str, item: Json, outer: Generics) -> str:
    """A use of a function or a constant, free or associated."""
    kind, inner = tagged(item["inner"])
    if kind == "function":
        return call(crate, path, inner, outer)
    if kind == "assoc_type":
        return outer.function(f"(_: &{path})", "")
    return outer.function("()", f"let _: {crate.type(inner['type'])} = {path};")


def members(crate: Crate, ids: list[int], owner: str, this: str, outer: Generics) -> Iterator[str]:
    """Uses of the items of a trait or an `impl`, in which `Self` is `this`."""
    for item in map(crate.item, ids):
        path = f"{owner}::{item['name']}"
        try:
            line = member(crate, path, item, outer)
        except Unnameable:
            line = outer.function("()", f"let _ = {path};")
        yield re.sub(r"\bSelf\b", this, line)


def implementation(crate: Crate, impl: Json) -> Iterator[str]:
    if impl["blanket_impl"] or impl["is_negative"]:
        return
    if impl["trait"] and crate.defined_at(impl["trait"]["id"])[-1] in UNSTABLE_TRAITS:
        return
    # A user cannot rely on an `impl` of a private trait, or for a private type.
    with suppress(Unnameable):
        generics = generics_of(crate, impl)
        this = crate.type(impl["for"])
        if not impl["trait"]:
            yield from members(crate, impl["items"], f"<{this}>", this, generics)
            return
        demand = Generics(predicates=[f"{this}: {crate.path(impl['trait'])}".replace("'_", "'any")])
        demand.lifetimes.append("'any")
        needs = (generics + demand).function("()", "", name="needs")
        yield generics.function("()", f"{needs} needs::<{', '.join(generics.names)}>()")


def fields_of(crate: Crate, shape: Json | str) -> tuple[dict[str, str], bool]:
    """The public fields of a struct or a variant with their types, and whether those are all."""
    kind, inner = tagged(shape)
    ids = list(inner) if kind == "tuple" else inner.get("fields", [])
    items = [crate.item(each) for each in ids if each is not None]
    fields = {item["name"]: crate.type(item["inner"]["struct_field"]) for item in items}
    has_private = None in ids if kind == "tuple" else inner.get("has_stripped_fields")
    return fields, not has_private


def record(crate: Crate, path: str, item: Json, this: str, generics: Generics) -> Iterator[str]:
    """Reads the fields of a struct or a variant, and builds one if a user can."""
    fields, are_all = fields_of(crate, tagged(item["inner"])[1]["kind"])
    for name, ty in fields.items():
        body = f"if let {path} {{ {name}: field, .. }} = it {{ let _: &{ty} = field; }}"
        yield generics.function(f"(it: &{this})", body)
    yield generics.function(f"(it: &{this})", f"if let {path} {{ .. }} = it {{}}")
    if are_all and "non_exhaustive" not in item["attrs"]:
        values = ", ".join(f"{name}: todo!()" for name in fields)
        yield generics.function(f"() -> {this}", f"{path} {{ {values} }}")


def enumeration(
    crate: Crate, path: str, item: Json, this: str, generics: Generics
) -> Iterator[str]:
    variants = [crate.item(each) for each in item["inner"]["enum"]["variants"]]
    paths = [f"{path}::{variant['name']}" for variant in variants]
    for variant_path, variant in zip(paths, variants, strict=True):
        yield from record(crate, variant_path, variant, this, generics)
    if "non_exhaustive" not in item["attrs"]:
        patterns = " | ".join(f"{each} {{ .. }}" for each in paths)
        yield generics.function(f"(it: &{this})", f"match it {{ {patterns} => {{}} }}")
    shapes = [variant["inner"]["variant"] for variant in variants]
    if all(shape["kind"] == "plain" for shape in shapes):
        value = -1
        for variant_path, shape in zip(paths, shapes, strict=True):
            value = int(shape["discriminant"]["value"]) if shape["discriminant"] else value + 1
            yield f"assert!({variant_path} as i128 == {value});"


def uses(crate: Crate, path: str, item: Json) -> Iterator[str]:
    kind, inner = tagged(item["inner"])
    if kind in ("function", "constant"):
        yield member(crate, path, item, Generics())
    if kind not in ("struct", "enum", "trait"):
        return
    generics = generics_of(crate, inner)
    this = path + angled(generics.lifetimes + generics.names)
    if kind == "trait":
        sized = " + ?Sized" if inner["is_dyn_compatible"] else ""
        generics += Generics(declarations=[f"This: {this}{sized}"], names=["This"])
        yield from members(crate, inner["items"], f"<This as {this}>", "This", generics)
        if inner["is_dyn_compatible"]:
            yield generics.function(f"(_: &dyn {this})", "")
    elif kind == "struct":
        yield from record(crate, path, item, this, generics)
    else:
        yield from enumeration(crate, path, item, this, generics)
    for impl in inner["implementations" if kind == "trait" else "impls"]:
        yield from implementation(crate, crate.item(impl)["inner"]["impl"])


def program(crate: Crate) -> Iterator[str]:
    """The lines of the program."""
    for path, item_id in crate.exports:
        yield f"const _: () = {{ use {path}; }};"
        if str(item_id) in crate.document["index"]:
            for line in uses(crate, path, crate.item(item_id)):
                yield f"const _: () = {{ {line} }};"
