"""Runs the steps of action.yml as a runner of GitHub Actions would, with mocks of other actions.

It knows only the parts of the expression language that action.yml uses.
"""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from lib.prelude import ROOT, Json, fail, run

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())


@dataclass
class Job:
    """`origin` is the repository on GitHub, and `cache` outlives the job."""

    folder: Path
    origin: Path
    cache: Path
    environment: dict[str, str]
    status: int = 0
    log: str = ""
    steps_run: list[str] = field(default_factory=list)
    context: dict[str, str] = field(default_factory=dict)

    @property
    def workspace(self) -> Path:
        return self.folder / "workspace"

    @property
    def summary(self) -> str:
        return (self.folder / "summary").read_text()

    def run_action(self, **inputs: str) -> None:
        for name, declared in ACTION["inputs"].items():
            self.context[f"inputs.{name}"] = inputs.get(name, declared["default"])
        self.context["github.token"] = "a-token"
        for name in ["workspace", "temp"]:
            (self.folder / name).mkdir(parents=True, exist_ok=True)
        for name in ["summary", "path"]:
            (self.folder / name).touch()
        for step in ACTION["runs"]["steps"]:
            if self.holds(step.get("if", "")):
                self.steps_run.append(step["name"])
                outputs = self.use(step) if "uses" in step else self.run_script(step)
                for name, value in outputs.items():
                    self.context[f"steps.{step['id']}.outputs.{name}"] = value

    def holds(self, condition: str) -> bool:
        terms = condition.removeprefix("${{").removesuffix("}}").split("&&")
        terms = [term.strip() for term in terms if term.strip()]
        if "!cancelled()" in terms:
            terms.remove("!cancelled()")
        elif self.status != 0:
            return False
        for term in terms:
            name, operator, text = term.split()
            if (self.context.get(name, "") == text.strip("'")) != (operator == "=="):
                return False
        return True

    def expand(self, text: object) -> str:
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda found: self.context[found[1]], str(text))

    def check_out(self, depth: str) -> None:
        commit = self.environment["GITHUB_SHA"]
        run("git", "init", self.workspace)
        git: list[str | Path] = ["git", "-C", self.workspace]
        run(*git, "remote", "add", "origin", self.origin.as_uri())
        run(*git, "fetch", f"--depth={depth}", "origin", commit)
        run(*git, "checkout", commit)

    def use(self, step: Json) -> dict[str, str]:
        given = {name: self.expand(value) for name, value in step["with"].items()}
        match step["uses"].split("@")[0]:
            case "actions/checkout":
                self.check_out(given["fetch-depth"])
            case "actions/cache/save":
                shutil.copytree(given["path"], self.cache / given["key"])
            case "actions/cache/restore":
                if (self.cache / given["key"]).exists():
                    shutil.copytree(self.cache / given["key"], given["path"])
                    return {"cache-hit": "true"}
            case other:
                fail(f"there is no mock of {other}")
        return {}

    def run_script(self, step: Json) -> dict[str, str]:
        outputs = self.folder / "outputs"
        outputs.write_text("")
        added = (self.folder / "path").read_text().split()
        environment = {
            **os.environ,
            **self.environment,
            **{name: self.expand(value) for name, value in step.get("env", {}).items()},
            "PATH": os.pathsep.join([*added, os.environ["PATH"]]),
            "GITHUB_ACTION_PATH": str(ROOT),
            "GITHUB_OUTPUT": str(outputs),
            "GITHUB_PATH": str(self.folder / "path"),
            "GITHUB_STEP_SUMMARY": str(self.folder / "summary"),
            "GITHUB_WORKSPACE": str(self.workspace),
            "RUNNER_TEMP": str(self.folder / "temp"),
        }
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", self.expand(step["run"])],
            cwd=self.workspace / self.expand(step.get("working-directory", ".")),
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        self.log += done.stdout
        self.status = self.status or done.returncode
        return dict(line.split("=", 1) for line in outputs.read_text().splitlines())
