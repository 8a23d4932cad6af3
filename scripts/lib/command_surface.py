"""What a build of the command offers: the command lines that it accepts and its outputs' keys."""

import csv
import json
import re
import subprocess
import tomllib
from collections.abc import Iterator
from pathlib import Path

from lib.prelude import ROOT, output_of, run, scratch_folder

COMMAND_LINES = ROOT / "scripts/release/command-lines.txt"
OUTPUT_KEYS = ROOT / "scripts/release/output-keys.txt"

VARIANT = "tagged-folding"
# For the flags whose help lists no values. Any other takes a number, a path or a name: "1".
SAMPLE_VALUES = {
    "--allocator": "system",
    "--baseline": VARIANT,
    "--grow": "use=8",
    "--llvm": "llvm-config-22",
    "--shrink": "use=8",
    "--subject": "mine=true",
    "--subjects": "old,new",
    "--variant": VARIANT,
    "--variants": VARIANT,
}
# The keys of these tables in a baseline are names of things, and no part of the format.
TABLES_BY_NAME = {"subjects", "modules", "rows", "kinds"}
JSON_TYPES = {bool: "boolean", int: "number", float: "number", str: "string"}


def accepts(irweigh: str, line: str) -> bool:
    """The words before `--help` are parsed, but nothing is run."""
    words = [irweigh, *line.split(), "--help"]
    return subprocess.run(words, capture_output=True, check=False).returncode == 0


def listed(label: str, entry: str) -> list[str]:
    """The items of a note in the help such as `[alias: a, b]`."""
    found = re.search(rf"\[(?:{label}): (.*?)\]", entry)
    return found[1].split(", ") if found else []


def lines_of_flag(command: str, entry: str) -> Iterator[str]:
    """Each spelling of a flag, and the first spelling with each of its values."""
    heading = re.match(r"((?:-\w, )?--[\w-]+)( <)?", entry)
    assert heading, entry
    starts = [
        f"{command} {flag}" for flag in heading[1].split(", ") + listed("alias|aliases", entry)
    ]
    if not heading[2]:
        yield from starts
        return
    values = listed("possible values", entry)
    sample = values[0] if values else SAMPLE_VALUES.get(heading[1], "1")
    yield from (f"{start} {sample}" for start in starts)
    yield from (f"{starts[0]} {value}" for value in values)


def command_lines(irweigh: str) -> set[str]:
    """A line for each subcommand, flag and listed value in the help."""
    lines = {"--version", "-V"}
    overview = output_of(irweigh, "-h").partition("Commands:\n")[2].partition("\n\n")[0]
    for command in set(re.findall(r"^  (\S+)", overview, re.MULTILINE)) - {"help"}:
        lines.add(command)
        # An entry's later lines are indented further than any first line.
        unwrapped = re.sub(r"\n {8,}", " ", output_of(irweigh, command, "-h"))
        for entry in re.findall(r"^ +([-<[].*)", unwrapped, re.MULTILINE):
            if entry.startswith("-"):
                lines.update(lines_of_flag(command, entry))
            else:
                lines.update(f"{command} {value}" for value in listed("possible values", entry))
    return lines


def keys(value: object, path: str, by_name: set[str]) -> Iterator[str]:
    """The path and type of each plain value in a JSON or TOML document."""
    if isinstance(value, dict):
        is_by_name = path.rpartition(".")[2] in by_name
        for key, inner in value.items():
            yield from keys(inner, f"{path}.{'*' if is_by_name else key}", by_name)
    elif isinstance(value, list):
        for inner in value:
            yield from keys(inner, f"{path}[]", by_name)
    elif value is not None:
        yield f"{path}: {JSON_TYPES[type(value)]}"


def json_keys(name: str, text: str) -> Iterator[str]:
    return keys(json.loads(text), f"{name} ", set())


def report_keys(folder: Path) -> Iterator[str]:
    yield from json_keys("results.json", (folder / "results.json").read_text())
    for file in folder.glob("*.csv"):
        heading = next(csv.reader(file.read_text().splitlines()))
        yield from (f"{file.name} column {at:02}: {name}" for at, name in enumerate(heading, 1))


def output_keys(irweigh: str) -> set[str]:
    variants = re.findall(r"^\S+", output_of(irweigh, "variants"), re.MULTILINE)
    found = {f"variants: {variant}" for variant in variants}
    with scratch_folder() as scratch:
        timed = ["--variant", VARIANT, "--runs", "1", "--workloads", "load,churn"]
        found.update(json_keys("measure", output_of(irweigh, "measure", ":sample", *timed)))

        # Some keys are there only for LLVM, or for a module or a subject that failed.
        broken = scratch / "broken.ll"
        broken.write_text("define void @f() {")
        others = ["--llvm", "llvm-config-22", "--subject", "failing=false", "--sweep", "1000"]
        report = scratch / "report"
        run(irweigh, "compare", ":sample", broken, *timed, *others, "--out", report, status=2)
        found.update(report_keys(report))

        change = ["--no-llvm", "--variant", VARIANT, "--grow", "value=8", "--json"]
        found.update(json_keys("what-if", output_of(irweigh, "what-if", ":sample", *change)))

        baseline = scratch / "baseline.toml"
        bless = [irweigh, "guard", ":sample", "--bless", "--variants", VARIANT]
        run(*bless, "--baseline", baseline, env={"GITHUB_STEP_SUMMARY": ""})
        found.update(keys(tomllib.loads(baseline.read_text()), "baseline ", TABLES_BY_NAME))
    return found
