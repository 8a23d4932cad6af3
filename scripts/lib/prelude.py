"""What every Python script starts with: where things are, and how a command is run."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "scripts/programs"
IRWEIGH = os.environ.get("IRWEIGH", str(ROOT / "target/release/irweigh"))

Json = dict[str, Any]


def fail(message: str) -> NoReturn:
    sys.exit(f"{sys.argv[0]}: {message}")


def expect(holds: bool, promise: str) -> None:
    if not holds:
        fail(f"does not hold: {promise}")
    print(f"ok: {promise}")


@contextmanager
def scratch_folder() -> Iterator[Path]:
    # A browser's children may still be writing when the folder is removed.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield Path(folder).resolve()


def run(
    *words: str | Path, stdin: str = "", status: int = 0, env: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    """Runs a command, with `env` added to the environment. Any other exit status is a failure."""
    done = subprocess.run(
        words,
        input=stdin,
        env={**os.environ, **(env or {})},
        capture_output=True,
        errors="backslashreplace",
        check=False,
    )
    if done.returncode != status:
        command = " ".join(map(str, words))
        fail(f"{command} ended with status {done.returncode}\n{done.stderr}")
    return done


def output_of(*words: str | Path, stdin: str = "") -> str:
    return run(*words, stdin=stdin).stdout
