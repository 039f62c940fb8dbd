#!/usr/bin/env python3
"""Put single faults into the dot unit's RTL, and count how many `mxtc cosim` catches.

A fault changes one operator or constant of one statement. It is tried on each corner design that
elaborates that line, until one shows it. equivalent_mutants.txt lists the faults that cannot change
anything that the design outputs, with the reason for each.

Examples:
  tb/rtl/mutate.py --faults 250
  tb/rtl/mutate.py --only mxtc_float_rounder.sv
"""

import os
import random
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from common import CORNERS, HERE, cosim, make_parser, mxtc, run, run_all

CHANGES = {
    r" && ": " || ",
    r" \|\| ": " && ",
    r" & ": " | ",
    r" \| ": " & ",
    r" \^ ": " | ",
    r" \+ ": " - ",
    r" - ": " + ",
    r" \* ": " + ",
    r" == ": " != ",
    r" != ": " == ",
    r" > ": " >= ",
    r" << ": " >> ",
    r" >> ": " << ",
    r" >>> ": " >> ",
    r"!(?!=)": "",
    r"~": "",
    r"(?<![& ])&(?!&)|(?<= )&(?=[\w(])": "|",
    r"(?<!\w)'0": "'1",
    r"(?<!\w)'1": "'0",
    r"1'b0": "1'b1",
    r"1'b1": "1'b0",
    r"load_i(\[\w+\])?(?=\))": "1'b1",
}
# Lines that set widths or choose a structure, where a change breaks the build and not the arithmetic.
STRUCTURE = re.compile(r"\s*(parameter|localparam|logic|input|output|for |\.[A-Z])|.*(begin : |unused)")
LEAST_CAUGHT = 0.98


@dataclass(frozen=True)
class Fault:
    file: str
    line: int
    changed: str  # the whole line

    def name(self) -> str:
        return f"{self.file}: {self.changed.split('//')[0].strip()}"


def find_faults(path: Path) -> Iterator[Fault]:
    for number, line in enumerate(path.read_text().splitlines(), 1):
        code = line.split("//")[0]
        if STRUCTURE.match(code):
            continue
        for pattern, replacement in CHANGES.items():
            for match in re.finditer(pattern, code):
                before = code[: match.start()]
                if before.count("[") == before.count("]"):  # not within an index
                    yield Fault(path.name, number, before + replacement + line[match.end() :])


def elaborated_lines(export: Path) -> set[tuple[str, int]]:
    run("verilator", "--xml-output", "design.xml", "-f", "files.f", "--top-module", "mxtc_dot_top", cwd=export)
    tree = ElementTree.parse(export / "design.xml")
    names = {file.attrib["id"]: file.attrib["filename"] for file in tree.iter("file")}
    places = (node.attrib["loc"].split(",") for node in tree.iter() if "loc" in node.attrib)
    return {(names[place[0]], int(place[1])) for place in places}


def try_fault(fault: Fault, exports: list[Path], steps: int) -> str:
    """The stage that showed it, or `survived`, or `invalid` if it does not build."""
    for export in exports:
        with tempfile.TemporaryDirectory() as scratch:
            mutant = Path(shutil.copytree(export, Path(scratch, "rtl")))
            lines = (mutant / fault.file).read_text().splitlines()
            lines[fault.line - 1] = fault.changed
            (mutant / fault.file).write_text("\n".join(lines) + "\n")
            report = cosim("--rtl", mutant, "--steps", steps)
        if "error" in report:
            return "invalid"
        if report["mismatches"]:
            return str(report["failure"]["stage"])
    return "survived"


def read_equivalents() -> set[str]:
    lines = (HERE / "equivalent_mutants.txt").read_text().splitlines()
    return {line for line in lines if line and not line.startswith("#")}


def main() -> int:
    parser = make_parser(__doc__)
    parser.add_argument("--faults", type=int, default=250, help="how many to draw")
    parser.add_argument("--steps", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="*.sv", metavar="FILES", help="a pattern of file names")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MXTC_CACHE"] = str(Path(scratch, "cache"))  # no mutant's build is wanted again
        live = {}
        for design in CORNERS:
            export = Path(scratch, design.stem)
            mxtc("rtl", "--config", design, "-o", export)
            if cosim("--rtl", export, "--steps", args.steps).get("mismatches") != 0:
                raise SystemExit(f"{design.stem} fails with no fault in it")
            live[export] = elaborated_lines(export)

        def exports_with(fault: Fault) -> list[Path]:
            found = [export for export, lines in live.items() if (fault.file, fault.line) in lines]
            return sorted(found, key=lambda export: len(live[export]))

        sources = sorted(next(iter(live)).glob(args.only))
        faults = [fault for source in sources for fault in find_faults(source) if exports_with(fault)]
        drawn = random.Random(args.seed).sample(faults, min(args.faults, len(faults)))
        print(f"{len(drawn)} of {len(faults)} possible faults", flush=True)

        equivalents = read_equivalents()
        counts: Counter[str] = Counter()
        outcomes = run_all(lambda fault: try_fault(fault, exports_with(fault), args.steps), drawn, args.jobs)
        for fault, outcome in zip(drawn, outcomes, strict=True):
            if outcome == "survived" and fault.name() in equivalents:
                outcome = "equivalent"
            if outcome in ("survived", "equivalent", "invalid"):
                print(f"{outcome:<10} line {fault.line:<3} {fault.name()}", flush=True)
            counts[outcome] += 1

    print(", ".join(f"{outcome} {count}" for outcome, count in sorted(counts.items())))
    real = len(drawn) - counts["equivalent"] - counts["invalid"]
    caught = real - counts["survived"]
    print(f"caught {caught} of the {real} faults that build and are not equivalent")
    return 0 if real and caught >= LEAST_CAUGHT * real else 1


if __name__ == "__main__":
    sys.exit(main())
