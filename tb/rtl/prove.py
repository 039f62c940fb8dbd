#!/usr/bin/env python3
"""Prove parts of the RTL against the specifications in proofs/, with Yosys and the SAT solver CaDiCaL.

Examples:
  tb/rtl/prove.py
  tb/rtl/prove.py 'rounder*' 'lane e2m1 *'
"""

import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import product
from pathlib import Path

from common import ELEMENTS, HERE, make_parser, mxtc, overrides, run, run_all

MODES = range(5)  # as mxtc_pkg numbers them
NEAREST_EVEN = 0
SATISFIABLE, UNSATISFIABLE = 10, 20  # a solver's exit status


@dataclass
class Proof:
    name: str
    file: str
    top: str
    parameters: dict[str, int] = field(default_factory=dict)
    settings: dict[str, object] = field(default_factory=dict)  # of the export


def on_module(file: str, top: str, **parameters: int) -> Proof:
    return Proof(" ".join([top, *(f"{key}={value}" for key, value in parameters.items())]), file, top, parameters)


def all_proofs() -> Iterator[Proof]:
    for a, b in product(ELEMENTS, repeat=2):
        yield Proof(f"lane {a} {b}", "lane.sv", "lane", {}, {"operands.a.element": a, "operands.b.element": b})

    for mode, subnormals, saturates in product(MODES, (1, 0), (0, 1)):
        options = {"Rounding": mode, "Subnormals": subnormals, "Saturates": saturates}
        yield on_module("floats.sv", "rounder", X=4, M=3, SumBits=8, Lowest=-8, Span=28, **options)
    for mode in MODES:
        yield on_module("floats.sv", "float_adder", X=4, M=1, TermBits=3, Rounding=mode)
    yield on_module("floats.sv", "float_adder", X=4, M=3, TermBits=7, Rounding=NEAREST_EVEN)
    yield on_module("floats.sv", "rounder", X=5, M=10, SumBits=16, Lowest=-16, Span=56, Rounding=NEAREST_EVEN)

    for bits, mode, saturates in product((8, 16), MODES, (1, 0)):
        yield on_module("integers.sv", "fixed_adder", Bits=bits, Rounding=mode, Saturates=saturates)
    for (in_bits, out_bits), down in product(((8, 15), (8, 27), (14, 14), (24, 14), (24, 26)), (0, 1)):
        yield on_module("integers.sv", "aligner", InBits=in_bits, OutBits=out_bits, Down=down)
    for bits in (28, 34, 130, 300):
        yield on_module("integers.sv", "adder", Bits=bits)
    yield on_module("integers.sv", "largest", Count=32, Bits=5)
    for lanes in (1, 2):
        yield on_module("integers.sv", "group_sum", Lanes=lanes)


def holds(proof: Proof, export: Path) -> bool:
    """Whether the assertions hold for all inputs. Any trouble other than a counterexample raises."""
    shutil.copytree(HERE / "proofs", export, dirs_exist_ok=True)
    sources = (export / "files.f").read_text().split()
    # Yosys takes no negative number here, but does take its two's complement.
    parameters = " ".join(f"-set {key} 32'sh{value % 2**32:x}" for key, value in proof.parameters.items())
    to_gates = f"""read_verilog -sv -formal -defer {" ".join(sources)} {proof.file}
        chparam {parameters} $abstract\\{proof.top}
        hierarchy -top {proof.top}; proc; flatten; opt -nodffe -nosdff -keepdc
        techmap -map registers_as_wires.v; opt -keepdc; wreduce -keepdc; opt_clean; techmap
        setundef -undriven -anyseq; aigmap; write_aiger proof.aig"""
    (export / "proof.ys").write_text(to_gates)
    # One output, which is high when any assertion fails.
    to_clauses = "read proof.aig; orpos; dc2; write_cnf proof.cnf"
    (export / "proof.cnf").unlink(missing_ok=True)
    for words in (("yosys", "-q", "proof.ys"), ("yosys-abc", "-c", to_clauses), ("cadical", "-q", "proof.cnf")):
        done = run(*words, cwd=export)
        if done.returncode not in (0, SATISFIABLE, UNSATISFIABLE):
            raise SystemExit(f"{proof.name}: {done.stderr}")
    return done.returncode == UNSATISFIABLE


def attempt(proof: Proof) -> tuple[bool, float]:
    began = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        mxtc("rtl", "-o", scratch, *overrides(proof.settings))
        return holds(proof, Path(scratch)), time.monotonic() - began


def main() -> int:
    parser = make_parser(__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], metavar="NAME")
    args = parser.parse_args()
    proofs = [proof for proof in all_proofs() if any(fnmatchcase(proof.name, each) for each in args.patterns)]
    failures = 0
    for proof, (proved, seconds) in zip(proofs, run_all(attempt, proofs, args.jobs), strict=True):
        print(f"{'proved' if proved else 'FAILED'} {seconds:6.1f} s  {proof.name}", flush=True)
        failures += not proved
    print(f"{len(proofs) - failures} of {len(proofs)} proved")
    return 1 if failures or not proofs else 0


if __name__ == "__main__":
    sys.exit(main())
