"""Prints LICENSE-THIRD-PARTY: the licence notices of the crates that are linked into a wheel.

Run it again after a change to the crates in Cargo.lock.
"""

import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

MANIFEST = Path(__file__).parent.parent / "Cargo.toml"
NOTICE = re.compile(r"LICEN[CS]E|COPYING|COPYRIGHT|NOTICE", re.IGNORECASE)
HEADING = """\
The native module of planetoid contains code from the Rust crates below. It also contains parts of
the Rust standard library, which is copyright The Rust Project Contributors, and is used under the
Apache License, Version 2.0: see LICENSE-APACHE.
"""


def linked_crates() -> list[dict[str, Any]]:
    """Those of any platform, without the ones that run only during the build, and without ours."""
    command = ["cargo", "metadata", "--quiet", "--locked", "--format-version=1"]
    metadata = json.loads(subprocess.check_output([*command, f"--manifest-path={MANIFEST}"]))
    packages = {package["id"]: package for package in metadata["packages"]}
    needs = {node["id"]: node["deps"] for node in metadata["resolve"]["nodes"]}
    linked, pending = {}, [metadata["resolve"]["root"]]
    while pending:
        package = packages[pending.pop()]
        is_macro = any("proc-macro" in target["kind"] for target in package["targets"])
        if package["id"] not in linked and not is_macro:
            linked[package["id"]] = package
            for need in needs[package["id"]]:
                if any(use["kind"] is None for use in need["dep_kinds"]):
                    pending.append(need["pkg"])
    return sorted((crate for crate in linked.values() if crate["source"]), key=lambda c: c["name"])


def main() -> None:
    crates = linked_crates()
    users: dict[str, list[str]] = defaultdict(list)
    for crate in crates:
        files = sorted(Path(crate["manifest_path"]).parent.iterdir())
        notices = [file for file in files if NOTICE.match(file.name) and file.is_file()]
        if not notices:
            sys.exit(f"{crate['name']} comes with no licence notice")
        for notice in notices:
            users[notice.read_text(encoding="utf-8").strip()].append(crate["name"])
    print(HEADING)
    for crate in crates:
        print(f"{crate['name']}: {crate['license']}")
    for text, names in users.items():
        print(f"\n{'=' * 80}\n{', '.join(names)}\n{'=' * 80}\n\n{text}")


if __name__ == "__main__":
    main()
