#!/usr/bin/env python3
"""Co-simulate every preset, or random designs. Fails on a mismatch or an empty bin.

Examples:
  tb/rtl/campaign.py presets --steps 10000000
  tb/rtl/campaign.py random --designs 50 --steps 100000
  tb/rtl/campaign.py presets --coverage line
"""

import random
import shlex
import sys

from common import CORNERS, ELEMENTS, cosim, make_parser, overrides, presets, run_all

# Designs that cannot take one branch of the rounder. Without E8M0 scales no step is large enough to overflow
# FP32's exponent, and under the highest floor every sum is zero or overflows.
NEVER_OVERFLOW = ["ada", "hopper", "fp8_e4m3", "fp8_e5m2", "nvfp4"]
WAIVERS = dict.fromkeys(NEVER_OVERFLOW, "mxtc_float_rounder.sv:42 elsif") | {
    "extreme_floor": "mxtc_float_rounder.sv:43 else"
}


def random_operands(draw: random.Random) -> tuple[dict[str, object], int]:
    """The settings, and the most lanes that share a scale."""
    if draw.random() < 0.2:
        return {f"operands.{side}": draw.choice(["fp8_e4m3", "fp8_e5m2"]) for side in "ab"}, 256
    block = 8 << draw.randrange(5)
    scale = draw.choice(["e8m0", "e4m3"])
    formats = [f"{{element: {draw.choice(ELEMENTS)}, block: {block}, scale: {scale}}}" for _ in "ab"]
    return {"operands.a": formats[0], "operands.b": formats[1]}, block


def random_accumulator(draw: random.Random, lanes: int) -> dict[str, object]:
    kind = draw.choice(["float", "float", "float", "fixed", "fixed", "exact"])
    keys: dict[str, object] = {"kind": kind, "promote_every": lanes * draw.choice([0, 0, 0, 1, draw.randint(2, 5)])}
    if kind != "exact":
        keys["rounding"] = draw.choice(["nearest_even", "nearest_away", "toward_zero", "down", "to_odd"])
    if kind == "float":
        keys["exponent_bits"] = draw.randint(4, 8)
        keys["mantissa_bits"] = draw.choice([1, 23, draw.randint(1, 23), draw.randint(1, 23)])
        keys["subnormals"] = draw.choice(["true", "false"])
        keys["overflow"] = draw.choice(["infinity", "saturate"])
    if kind == "fixed":
        keys["bits"] = draw.choice([8, 128, draw.randint(8, 48), draw.randint(8, 128)])
        keys["fraction_bits"] = draw.choice([draw.randint(-64, 128), draw.randint(-4, 30), draw.randint(-4, 30)])
        keys["overflow"] = draw.choice(["saturate", "wrap"])
    return {f"accumulator.{key}": value for key, value in keys.items()}


def random_design(seed: int) -> list[str]:
    draw = random.Random(seed)
    settings, block = random_operands(draw)
    lanes = 1 << draw.choice([draw.randrange(9), draw.randrange(6)])
    largest_group = min(lanes, block)
    settings["datapath.lanes"] = lanes
    settings["datapath.group"] = draw.choice([1, largest_group, 1 << draw.randrange(largest_group.bit_length())])
    if draw.random() < 0.6:
        settings["datapath.align_bits"] = draw.choice([draw.randint(1, 12), draw.randint(1, 48)])
        settings["datapath.align_rounding"] = draw.choice(["toward_zero", "down"])
        settings["datapath.align_floor"] = draw.choice(["none", -133, draw.randint(-30, 5), draw.randint(-300, 300)])
        settings["datapath.align_accumulator"] = draw.choice(["true", "true", "false"])
    return overrides(settings | random_accumulator(draw, lanes))


def main() -> int:
    parser = make_parser(__doc__)
    parser.add_argument("suite", choices=["presets", "corners", "random"])
    parser.add_argument("--steps", type=int, default=100_000)
    parser.add_argument("--designs", type=int, default=50, help="how many random ones")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--coverage", default="functional", help="as for mxtc cosim")
    args = parser.parse_args()
    if args.suite == "random":
        designs = {f"random {seed}": random_design(seed) for seed in range(args.seed, args.seed + args.designs)}
    elif args.suite == "corners":
        designs = {path.stem: ["--config", str(path)] for path in CORNERS}
    else:
        designs = {name: ["--config", name] for name in presets()}

    def check(name: str) -> tuple[bool, str]:
        report = cosim(*designs[name], "--steps", args.steps, "--seed", args.seed, "--coverage", args.coverage)
        if report.get("mismatches") != 0:
            return False, f"{name}: {report.get('failure') or report['error']}"
        coverage = report["coverage"]
        line = f"{name:<22} {report['steps']} steps in {report['seconds']:5.1f} s"
        line += "".join(f", {kind} {points['hit']}/{points['total']}" for kind, points in coverage.items())
        # Some bits are constants, so toggles are reported but not required.
        missed = [each for kind in ("functional", "line") for each in coverage.get(kind, {}).get("missed", [])]
        missed = [each for each in missed if each != WAIVERS.get(name)]
        if missed:
            line += f"\n  not hit: {'; '.join(missed[:6])}\n  design: {shlex.join(designs[name])}"
        return not missed, line

    failures = 0
    for passed, line in run_all(check, designs, args.jobs):
        print(line, flush=True)
        failures += not passed
    print(f"{len(designs) - failures} of {len(designs)} designs passed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
