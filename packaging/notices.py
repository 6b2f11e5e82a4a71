"""Gathers the licences of everything that is built into the program.

Each crate's own files are used, since they name its copyright holders and cover the fonts that it bundles.
"""

import json
import re
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
# The standard texts, for a crate that is published without any of its own.
STANDARD_TEXTS = PROJECT / "packaging" / "licenses"
LICENCE_NAME = re.compile(r"licen[cs]e|copying|copyright|notice", re.IGNORECASE)
# These folders of a crate are not built in.
UNUSED_FOLDERS = {"tests", "examples", "benches"}
RULE = "=" * 80
INTRODUCTION = """\
Wobblebox is built with the software and the fonts below, each under its own licence. The source of each crate is on
crates.io, under the name and the version given. Where a crate offers a choice, any one of the licences suffices.
"""


@dataclass(frozen=True)
class Component:
    """Something that is built in, with the files that hold its licence."""

    title: str
    files: tuple[Path, ...]


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked"], cwd=PROJECT, encoding="utf-8")


def crates(triple: str) -> list[Component]:
    """The crates that are linked into the program for this platform."""
    tree = cargo("tree", "--target", triple, "--edges", "normal,no-proc-macro", "--prefix", "none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    components = []
    for package in json.loads(cargo("metadata", "--format-version", "1", "--filter-platform", triple))["packages"]:
        name, version, licence = package["name"], package["version"], package["license"]
        if package["source"] is not None and (name, f"v{version}") in linked:
            authors = ", ".join(package["authors"]) or f"the authors of {name}"
            files = licence_files(Path(package["manifest_path"]).parent, licence or "")
            components.append(Component(f"{name} {version} ({licence}), by {authors}", files))
    return components


def licence_files(crate: Path, licence: str) -> tuple[Path, ...]:
    def is_licence(file: Path) -> bool:
        is_used = file.is_file() and not UNUSED_FOLDERS.intersection(file.relative_to(crate).parts)
        return is_used and file.suffix != ".rs" and LICENCE_NAME.search(file.name) is not None

    own = {file for file in crate.rglob("*") if is_licence(file)} | set(crate.glob("fonts/*.txt"))
    if any(file.parent == crate for file in own):
        return tuple(sorted(own))
    standard = [text for text in sorted(STANDARD_TEXTS.iterdir()) if text.stem in re.split(r"[ ()/]", licence)]
    if not standard:
        raise SystemExit(f"error: {crate.name} has no licence file; add the text of {licence} to {STANDARD_TEXTS}")
    return (*standard, *sorted(own))


def text(components: list[Component]) -> str:
    """Gives each distinct licence once, under the names of all that use it."""
    users: dict[str, list[str]] = defaultdict(list)
    for component in sorted(components, key=lambda component: component.title):
        for file in component.files:
            users[file.read_text(encoding="utf-8", errors="replace").strip()].append(component.title)
    sections = ("\n".join([RULE, *dict.fromkeys(titles), RULE, "", licence, ""]) for licence, titles in users.items())
    return "\n".join([INTRODUCTION, *sections])
