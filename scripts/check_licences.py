"""Checks that every dependency has a licence text to go out with the binary, and can gather them.

Which licences are allowed is for deny.toml to say.
"""

import argparse
import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import TypedDict

ROOT = Path(__file__).resolve().parent.parent
NOTICE = re.compile(r"licen[cs]e|copying|copyright|notice", re.IGNORECASE)
CODE = {".c", ".h", ".py", ".rs", ".sh"}
PREFACE = """\
corrobora is built with the crates below. The list covers every platform and the build's own tools,
so no one binary holds them all. None is modified, and the source of each is at the address given.
"""


class Crate(TypedDict):
    id: str
    name: str
    version: str
    authors: list[str]
    license: str | None
    repository: str | None
    manifest_path: str


def dependencies() -> list[Crate]:
    """Those of every feature and target, without what only the tests use."""
    command = ["cargo", "metadata", "--locked", "--all-features", "--format-version", "1"]
    cargo = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=False)
    if cargo.returncode:
        sys.exit(cargo.returncode)
    metadata = json.loads(cargo.stdout)
    edges = {node["id"]: node["deps"] for node in metadata["resolve"]["nodes"]}
    reached, waiting = set(), [metadata["resolve"]["root"]]
    while waiting:
        for edge in edges[waiting.pop()]:
            if edge["pkg"] not in reached and any(use["kind"] != "dev" for use in edge["dep_kinds"]):
                reached.add(edge["pkg"])
                waiting.append(edge["pkg"])
    return [crate for crate in metadata["packages"] if crate["id"] in reached]


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace").strip()


def own_texts(crate: Crate) -> list[str]:
    """Subfolders count too: fonts, tables and C code come with licences of their own."""
    folder = Path(crate["manifest_path"]).parent
    paths = sorted(path for path in folder.rglob("*") if NOTICE.search(str(path.relative_to(folder))))
    return [read(path) for path in paths if path.is_file() and path.suffix not in CODE]


def standard_texts(known: list[str]) -> dict[str, str]:
    """By SPDX identifier, and with nobody's copyright line."""
    mit, apache = read(ROOT / "LICENSE-MIT"), read(ROOT / "LICENSE-APACHE")
    texts = {
        "MIT": mit[mit.index("Permission is hereby granted") :],
        "Apache-2.0": apache.partition("APPENDIX")[0].strip(),
    }
    if mpl := next((text for text in known if text.startswith("Mozilla Public License Version 2.0")), None):
        texts["MPL-2.0"] = mpl
    for text in known:
        _, opening, terms = text.partition("Redistribution and use in source and binary forms")
        if "3. Neither the name of the copyright holder" in terms and len(terms) < 1600:
            texts["BSD-3-Clause"] = opening + terms
    return texts


def borrowed_texts(crate: Crate, rest: list[tuple[Crate, list[str]]], standard: dict[str, str]) -> list[str]:
    """For a crate published with none: a sibling's under the same licence, or else the standard text."""
    family = (crate["repository"], crate["license"])
    for other, texts in rest:
        if texts and crate["repository"] and (other["repository"], other["license"]) == family:
            return texts
    choices = re.split(r" OR |/", crate["license"] or "")
    return [standard[choice] for choice in choices if choice in standard][:1]


def heading(crate: Crate) -> str:
    name, version, authors = crate["name"], crate["version"], ", ".join(crate["authors"])
    by = f"\n  by {authors}" if authors else ""
    return f"{name} {version} ({crate['license']}){by}\n  https://crates.io/crates/{name}/{version}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notices", type=Path, metavar="FILE", help="write the texts here")
    notices = parser.parse_args().notices

    crates = [(crate, own_texts(crate)) for crate in dependencies()]
    standard = standard_texts([text for _, texts in crates for text in texts])
    users: defaultdict[str, list[str]] = defaultdict(list)
    missing = []
    for crate, own in crates:
        texts = own or borrowed_texts(crate, crates, standard)
        if not texts:
            missing.append(f"{crate['name']} {crate['version']} ({crate['license']})")
        for text in dict.fromkeys(texts):
            users[text].append(heading(crate))
    if missing:
        sys.exit(f"No licence text was found for {', '.join(missing)}. Add one to standard_texts.")

    if notices:
        sections = ["\n".join(["=" * 80, *names, "-" * 80, text, ""]) for text, names in users.items()]
        notices.write_text("\n".join([PREFACE, *sections]), encoding="utf-8")
    print(f"Each of {len(crates)} crates has a licence text.")


if __name__ == "__main__":
    main()
