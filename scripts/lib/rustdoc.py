"""Reads rustdoc's JSON, and spells its types as a user of the crates would."""

from collections.abc import Iterator

from lib.prelude import Json

STANDARD_CRATES = {"core", "alloc", "std"}


class Unnameable(Exception):
    """A type or trait has no public path, as that which seals a trait has not."""


def tagged(value: Json | str) -> tuple[str, Json]:
    """The variant and the content of an enum, as serde writes one."""
    return (value, {}) if isinstance(value, str) else next(iter(value.items()))


def angled(parts: list[str]) -> str:
    return f"<{', '.join(parts)}>" if parts else ""


class Crate:
    """One crate's items. `public_paths` is shared by all crates, and each adds its own to it."""

    def __init__(self, document: Json, public_paths: dict[str, str]) -> None:
        self.document = document
        self.public_paths = public_paths
        root = self.item(document["root"])
        self.exports = list(self.exports_of(root, root["name"]))
        for path, item_id in self.exports:
            public_paths.setdefault("::".join(self.defined_at(item_id)), path)

    def item(self, item_id: int | str) -> Json:
        found: Json = self.document["index"][str(item_id)]
        return found

    def defined_at(self, item_id: int) -> list[str]:
        return list(self.document["paths"][str(item_id)]["path"])

    def exports_of(self, module: Json, prefix: str) -> Iterator[tuple[str, int]]:
        """Each public path below a module, and its item."""
        for item_id in module["inner"]["module"]["items"]:
            item = self.item(item_id)
            kind, inner = tagged(item["inner"])
            if kind != "use":
                yield f"{prefix}::{item['name']}", item_id
            elif inner["is_glob"]:
                yield from self.exports_of(self.item(inner["id"]), prefix)
            else:
                yield f"{prefix}::{inner['name']}", inner["id"]
            if kind == "module":
                yield from self.exports_of(item, f"{prefix}::{item['name']}")

    def path(self, path: Json) -> str:
        parts = self.defined_at(path["id"])
        crate = parts[0]
        # rustdoc knows where another crate defines an item, but not where it exports it.
        if crate == "bitflags":
            raise Unnameable("::".join(parts))
        if crate in STANDARD_CRATES:
            name = f"std::{parts[1]}::{parts[-1]}"
        elif not crate.startswith("irweigh"):
            name = f"{crate.removesuffix('_core')}::{parts[-1]}"
        elif not (name := self.public_paths.get("::".join(parts), "")):
            raise Unnameable("::".join(parts))
        return name + self.arguments(path["args"])

    def arguments(self, arguments: Json | None) -> str:
        if not arguments:
            return ""
        kind, inner = tagged(arguments)
        if kind == "parenthesized":
            return self.call(inner["inputs"], inner["output"])
        parts = [self.argument(argument) for argument in inner["args"]]
        for constraint in inner["constraints"]:
            parts.append(
                f"{constraint['name']} = {self.argument(constraint['binding']['equality'])}"
            )
        return angled(parts)

    def argument(self, argument: Json) -> str:
        if "type" in argument:
            return self.type(argument["type"])
        return str(argument.get("lifetime") or argument["const"]["expr"])

    def call(self, inputs: list[Json], output: Json | None) -> str:
        result = f" -> {self.type(output)}" if output else ""
        return f"({', '.join(map(self.type, inputs))}){result}"

    def type(self, ty: Json) -> str:
        match ty:
            case {"generic": str(name)} | {"primitive": str(name)}:
                return "!" if name == "never" else name
            case {"resolved_path": path}:
                return self.path(path)
            case {"tuple": members}:
                return "(" + "".join(f"{self.type(member)}, " for member in members) + ")"
            case {"slice": element}:
                return f"[{self.type(element)}]"
            case {"array": {"type": element, "len": length}}:
                return f"[{self.type(element)}; {length}]"
            case {"borrowed_ref": {"type": target, "lifetime": lifetime, "is_mutable": mutable}}:
                elided = "'_"
                return f"&{lifetime or elided} {'mut ' if mutable else ''}{self.type(target)}"
            case {"raw_pointer": {"type": target, "is_mutable": mutable}}:
                return f"*{'mut' if mutable else 'const'} {self.type(target)}"
            case {"function_pointer": {"sig": {"inputs": inputs, "output": output}}}:
                return "fn" + self.call([each for _, each in inputs], output)
            case {"impl_trait": bounds}:
                return f"impl {self.bounds(bounds)}"
            case {"dyn_trait": {"traits": traits, "lifetime": lifetime}}:
                parts = [self.path(each["trait"]) for each in traits]
                return f"(dyn {' + '.join(filter(None, [*parts, lifetime]))})"
            case {"qualified_path": {"self_type": owner, "trait": trait, "name": name}}:
                return f"<{self.type(owner)} as {self.path(trait)}>::{name}"
        raise NotImplementedError(f"this kind of type is not spelled yet: {ty}")

    def bound(self, bound: Json) -> str:
        match bound:
            case {"trait_bound": {"trait": trait, "modifier": modifier}}:
                return ("?" if modifier == "maybe" else "") + self.path(trait)
            case {"use": captured}:
                return f"use<{', '.join(str(tagged(each)[1]) for each in captured)}>"
        return str(bound["outlives"])

    def bounds(self, bounds: list[Json]) -> str:
        return " + ".join(map(self.bound, bounds))
