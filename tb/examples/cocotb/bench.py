"""Checks int8_dot's accumulator after every step, under cocotb and Icarus.

MXTC_LIBRARY=build/libmxtc.so python bench.py [--fault]
"""

import sys
from pathlib import Path
from typing import Any

import cocotb
import golden
from cocotb.clock import Clock
from cocotb.runner import get_results, get_runner
from cocotb.triggers import FallingEdge

STEPS = 5000
SETTINGS = """
    datapath.lanes=8
    accumulator.kind=fixed; accumulator.bits=32; accumulator.fraction_bits=16
    accumulator.rounding=down; accumulator.overflow=saturate
"""


@cocotb.test()
async def follows_the_model(dut: Any) -> None:
    model = golden.Model("mxint8", SETTINGS)
    model.ignore(golden.IGNORE_NAN_PAYLOAD)  # the unit goes on adding under its NaN flag
    model.seed(cocotb.RANDOM_SEED, most_steps=16, with_c=False)
    await cocotb.start(Clock(dut.clk_i, 2, "ns").start())
    await FallingEdge(dut.clk_i)

    first, state = True, 0
    for _ in range(STEPS):
        step, _, last = model.draw()
        dut.valid_i.value, dut.first_i.value = 1, int(first)
        dut.a_i.value, dut.b_i.value, dut.a_scale_i.value, dut.b_scale_i.value = step
        await FallingEdge(dut.clk_i)

        before = 0 if first else state
        state = model.step(step, before)
        got = int(dut.nan_o.value) << 32 | int(dut.sum_o.value)  # int() refuses X and Z
        difference = model.difference(state, got)
        assert not difference, f"{difference}\n{model.explain(step, before)}"
        first = last


def main() -> int:
    runner = get_runner("icarus")
    runner.build(
        sources=[Path(__file__).with_name("int8_dot.sv")],
        hdl_toplevel="int8_dot",
        parameters={"Fault": int("--fault" in sys.argv)},
        timescale=("1ns", "1ns"),
        always=True,
    )
    tests, failures = get_results(runner.test(test_module="bench", hdl_toplevel="int8_dot", seed=1))
    return 0 if tests and not failures else 1


if __name__ == "__main__":
    sys.exit(main())
