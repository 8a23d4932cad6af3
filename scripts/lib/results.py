"""What the measuring scripts share: the command's results, and Markdown tables."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lib.prelude import fail

Measurement = dict[str, Any]


@dataclass
class Module:
    name: str
    subjects: list[dict[str, Any]]
    ratios: list[dict[str, Any]]
    control: list[dict[str, Any]]

    def named(self, origin: str) -> list[str]:
        return [each["name"] for each in self.subjects if each["origin"]["kind"] == origin]

    @property
    def variants(self) -> list[str]:
        return self.named("variant")

    def of(self, subject: str, allocator: str = "system") -> Measurement:
        found = next(each for each in self.subjects if each["name"] == subject)
        measurements = found["measurements"]
        return dict(next(each for each in measurements if each["allocator"] == allocator))

    def timing(self, subject: str, name: str) -> Measurement | None:
        timings = self.of(subject).get("timings", [])
        return next((each for each in timings if benchmark(each) == name), None)

    def ratio(self, subject: str, name: str, against: str) -> dict[str, Any] | None:
        """The command's own verdict on a benchmark."""
        if self.ratios and all(each["against"] != against for each in self.ratios):
            fail(f"{self.name} was not measured with --baseline {against}")
        for each in self.ratios:
            if (each["subject"], benchmark(each), each["against"]) == (subject, name, against):
                return each
        return None


def benchmark(timed: dict[str, Any]) -> str:
    """The name of a timing or a ratio, such as `load` or `hot walk`."""
    return f"{timed.get('cache') or ''} {timed['workload']}".strip()


def half_width(ratio: dict[str, Any]) -> float:
    """Half of a ratio's interval, as a fraction of the ratio."""
    return float(ratio["high"] - ratio["low"]) / 2 / float(ratio["ratio"])


def margin(ratio: dict[str, Any]) -> str:
    return f"±{half_width(ratio):.1%}"


def mark(ratio: dict[str, Any]) -> str:
    """The sign that reports put before a ratio."""
    if ratio["clear"]:
        return ""
    return {"the": "=", "probably": "?"}.get(ratio["verdict"].split()[0], "≈")


def load(file: str | Path) -> tuple[list[Module], list[Measurement]]:
    """The modules and the sweep of a finished run."""
    results = json.loads(Path(file).read_text())
    if not results["finished"]:
        fail(f"{file} is from a run that did not finish: delete it and measure again")
    modules = []
    for each in results["modules"]:
        control = each.get("control", {}).get("ratios", [])
        modules.append(Module(Path(each["name"]).stem, each["subjects"], each["ratios"], control))
    return modules, results["sweep"]


def millions(count: float) -> str:
    return f"{count / 1e6:,.0f}" if count >= 1e8 else f"{count / 1e6:.3g}"


def print_table(heading: list[str], rows: list[list[str]]) -> None:
    for row in [heading, ["---"] + ["--:"] * (len(heading) - 1), *rows]:
        print("| " + " | ".join(row) + " |")
    print()
