#!/usr/bin/env python3
"""Fail if a kernel has stopped being inlined or vectorised on x86-64, or has a masked store on AVX2.

It reads objdump's disassembly of a release build, so a busy machine cannot upset it.
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# How each back end's functions are named, and its registers.
BACKENDS = {
    "AVX-512": (re.compile(r"^<[^<]*>::vectorize::vectorize_avx512::<"), "zmm"),
    "AVX2": (re.compile(r"^<[^<]*>::vectorize::vectorize_avx2::<"), "ymm"),
    "portable": (re.compile(r"^planetoid::simd::portable::\w+::run::<"), "xmm"),
}
LOOPS = re.compile(
    r"sweep::Sweep<|march::Round<|TileTask<|short::Band<"
    r"|StagedLists<.*>::fill::|Visits>::scan::|Members<.*>::select::|Accumulator<.*>::add::"
)
# A function of lanes that exists on its own was not inlined. Each `concrete` is a public entry,
# and the other two that are left out are scalar.
LANES = re.compile(
    r"^<*(planetoid::(math|kernels|simd::pair|grid::projection"
    r"|terrain::rays::(step|line|ray|flat|clip)|neighbors::search::(view|walk::nearest))::"
    r"|core::core_arch::)(?!.*::(concrete|largest_radius|diagonal_squared))"
    r"|^planetoid::(grid|terrain)::\w+::(locate|cell_center|scatter|normal)::<"
    r"|^planetoid::routes::(update::\w+|lookup::(heading|angle_to))::<"
    r"| as planetoid::neighbors::search::pair_test::PairTest<\w+>>::\w+::<.*>$"
)
# Only these enter a back end on purpose. Any other entry is a `snippet!` that was left as a call.
ENTRIES = re.compile(
    r"x86::enter<|ListNearest<|nearest::Job<|hot_loop<|pair_loop<|SortedLists<|::(weigh|remove_half_turns)\b"
)
PACKED = re.compile(r"\sv?(mul|sub|add|fn?m(add|sub)\d+)p[sd] ")
SCALAR = re.compile(r"\sv?(sub|add|sqrt|fn?m(add|sub)\d+)s[sd] ")


# Many times slower than a plain store on AMD's processors before Zen 4.
MASKED_STORE = re.compile(r"\svp?maskmov\w+ +%[xy]mm\d+,%[xy]mm\d+,")


def run(*command: str) -> str:
    """What the command prints."""
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def build() -> str:
    """The path of the library."""
    # Built for an example, it has the same features as for all the others, and is compiled only once.
    options = ["--release", "--example=minimal", "--quiet", "--message-format=json"]
    artifacts = [json.loads(line) for line in run("cargo", "build", *options).splitlines()]
    files = [file for artifact in artifacts for file in artifact.get("filenames", [])]
    library: str = next(file for file in files if re.search(r"libplanetoid\b.*\.rlib$", file))
    return library


def functions(library: str) -> Iterator[tuple[str, list[str]]]:
    """Each function's name and instructions."""
    listing = run("objdump", "--disassemble", "--demangle=rust", "--no-show-raw-insn", library)
    for block in listing.split("\n\n"):
        if header := re.match(r"[0-9a-f]+ <(.*)>:\n", block):
            yield header[1], block.splitlines()[1:]


def main() -> None:
    faults, loops = [], dict.fromkeys(BACKENDS, 0)
    for name, instructions in functions(build()):
        entry = next((entry for entry, (start, _) in BACKENDS.items() if start.match(name)), None)
        if entry == "AVX2" and any(map(MASKED_STORE.search, instructions)):
            faults.append(f"a masked store: {name}")
        if entry not in (None, "portable") and not ENTRIES.search(name):
            faults.append(f"not inlined: {name}")
        elif entry is None:
            if LANES.search(name) or "::snippet::<" in name:
                faults.append(f"not inlined: {name}")
        elif LOOPS.search(name):
            loops[entry] += 1
            packed = sum(bool(PACKED.search(i)) and BACKENDS[entry][1] in i for i in instructions)
            scalar = sum(bool(SCALAR.search(i)) for i in instructions)
            if packed < 4 * max(scalar, 1):
                faults.append(f"{packed} full-width and {scalar} scalar instructions: {name}")

    sources = "".join(path.read_text() for path in (ROOT / "src/kernels").glob("*.rs"))
    expected = 2 * len(re.findall(r"^operation!", sources, re.MULTILINE))
    faults += [f"only {n} loops in {entry}" for entry, n in loops.items() if n < expected]
    if faults:
        sys.exit("\n".join(faults))
    print(f"{sum(loops.values())} loops are inlined and vectorised")


if __name__ == "__main__":
    main()
