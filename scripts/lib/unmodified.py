"""The programs in scripts/programs/unmodified, and their input."""

import json
from pathlib import Path

from lib.prelude import PROGRAMS, ROOT, output_of, run

MANIFEST = PROGRAMS / "unmodified/Cargo.toml"
TARGET = ROOT / "target/unmodified"


def build(program: str, features: str = "") -> Path:
    options: list[str | Path] = ["--manifest-path", MANIFEST, "--target-dir", TARGET]
    run(
        "cargo",
        "build",
        "--locked",
        "--release",
        "--bin",
        program,
        f"--features={features}",
        *options,
    )
    return TARGET / "release" / program


def rust_files() -> list[Path]:
    """The sources of the crates that they depend on by default, whose versions are locked."""
    metadata = output_of("cargo", "metadata", "--format-version=1", "--manifest-path", MANIFEST)
    packages = [package for package in json.loads(metadata)["packages"] if package["source"]]
    folders = [Path(package["manifest_path"]).with_name("src") for package in packages]
    return sorted(file for folder in folders for file in folder.rglob("*.rs"))
