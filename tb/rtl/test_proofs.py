"""One proof of each kind holds, and fails once its RTL has a fault. prove.py runs them all."""

from pathlib import Path

import pytest
from common import overrides
from prove import all_proofs, holds


@pytest.mark.parametrize(
    ("name", "file", "old", "new"),
    [
        ("lane e2m1 e2m1", "mxtc_multiplier.sv", "16'h6420", "16'h6421"),
        ("lane e5m2 int8", "mxtc_multiplier.sv", "infinite && zero_o", "1'b0"),
        ("rounder X=4", "mxtc_float_rounder.sv", "(sticky || truncated[0])", "sticky"),
        ("float_adder X=4 M=1", "mxtc_float_adder.sv", "{trailing >> shift, sticky}", "{trailing >> shift, 1'b0}"),
        ("fixed_adder", "mxtc_fixed_adder.sv", "overflow = huge_q ||", "overflow ="),
        ("aligner InBits=8 OutBits=15 Down=1", "mxtc_aligner.sv", "Down &&", "1'b0 &&"),
        ("adder Bits=34", "mxtc_adder.sv", "generates || carry_in &&", "generates || 1'b0 &&"),
        ("largest", "mxtc_largest.sv", "running = live_i", "running = '1"),
        ("group_sum Lanes=2", "mxtc_group_sum.sv", "- (SumBits", "+ (SumBits"),
    ],
)
def test_a_proof_holds_and_can_fail(mxtc, name, file, old, new):
    proof = next(proof for proof in all_proofs() if proof.name.startswith(name))
    mxtc("rtl", "-o", "out", *overrides(proof.settings))
    assert holds(proof, Path("out"))
    source = Path("out", file)
    source.write_text(source.read_text().replace(old, new))
    assert not holds(proof, Path("out"))
