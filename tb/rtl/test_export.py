"""mxtc rtl: the export's files, and what other tools make of them."""

import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from common import presets


def tool(*words, cwd="out"):
    done = subprocess.run([str(word) for word in words], cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def parameters():
    text = Path("out/mxtc_cfg.sv").read_text()
    return {name: int(value) for name, value in re.findall(r"localparam int (\w+) = (-?\d+);", text)}


def packed(fields, bits):
    return sum(int(field) << (bits * index) for index, field in enumerate(np.ravel(fields)))


def test_export_is_whole_and_repeatable(mxtc):
    folder = Path("a folder/é")
    report = json.loads(mxtc("rtl", "--config", "hopper", "-o", folder, "--json", "-").stdout)
    files = {path.name: path.read_text() for path in folder.iterdir()}
    assert sorted(report["files"]) == sorted(files)
    assert sorted(files["files.f"].split()) == sorted(name for name in files if name.endswith(".sv"))
    assert "parameter" not in files["mxtc_dot_top.sv"] + files["mxtc_core_top.sv"]

    mxtc("rtl", "--config", folder / "config.yaml", "-o", "again")
    assert {path.name: path.read_text() for path in Path("again").iterdir()} == files


def test_export_replaces_no_input_and_no_file(mxtc, refused):
    mxtc("rtl", "-o", "out")
    assert "is an input" in refused("rtl", "--config", "out/config.yaml", "-o", "out")
    assert "cannot make the folder" in refused("rtl", "-o", "out/files.f")
    assert "lanes" in refused("rtl", "--set", "datapath.lanes=3", "-o", "new")


@pytest.mark.parametrize("preset", presets())
def test_icarus_gives_the_bits_of_gemm(mxtc, preset):
    columns, blocks, steps = 2, 3, 5
    mxtc("rtl", "--config", preset, "--set", "array.rows=1", "--set", f"array.columns={columns}", "-o", "out")
    cfg = parameters()
    lanes, step_blocks = cfg["Lanes"], cfg["Blocks"]

    codes, scales = {}, {}
    for name, rows in (("a", 1), ("b", blocks * columns)):
        np.save("x.npy", np.random.default_rng(rows).standard_normal((rows, steps * lanes), np.float32))
        mxtc("quantize", "x.npy", "--config", preset, "-o", "q.npz")
        fields = {key: value for key, value in np.load("q.npz").items() if key != "tensor_scale"}
        np.savez(name, **fields)
        codes[name] = fields["codes"].reshape(rows, steps, lanes)
        scales[name] = fields.get("scales", np.zeros((rows, steps), np.uint8)).reshape(rows, steps, step_blocks)
    mxtc("gemm", "a.npz", "b.npz", "--config", preset, "-o", "d.npy")

    with Path("out/operands.hex").open("w") as lines:
        for block, step in np.ndindex(blocks, steps):
            rows = slice(block * columns, (block + 1) * columns)
            word = packed([*scales["a"][0, step], *scales["b"][rows, step].ravel()], 8)
            word = word << (cfg["BBits"] * lanes * columns) | packed(codes["b"][rows, step], cfg["BBits"])
            word = word << (cfg["ABits"] * lanes) | packed(codes["a"][0, step], cfg["ABits"])
            print(f"{word:x}", file=lines)
    sizes = f"-Picarus_bench.TileBlocks={blocks}", f"-Picarus_bench.Steps={steps}"
    bench = Path(__file__).with_name("icarus_bench.sv")
    tool("iverilog", "-g2012", "-s", "icarus_bench", *sizes, "-c", "files.f", bench)
    words = [int(digits, 16) for digits in re.findall(r"result (\w+)", tool("vvp", "-n", "a.out"))]

    # Every preset's state begins with a float that has FP32's exponent field.
    bits = cfg["StateBits"]
    states = [word >> (bits * unit) & (2**bits - 1) for word in words for unit in range(columns)]
    assert [state << 32 >> bits for state in states] == np.load("d.npy").view(np.uint32).ravel().tolist()


@pytest.mark.parametrize("design", ["aligned_down_promoted", "fixed_two_blocks"])
def test_yosys_finds_no_latch_and_no_loop(mxtc, design):
    config = Path(__file__).parent / "designs" / f"{design}.yaml"
    mxtc("rtl", "--config", config, "--set", "array.rows=1", "--set", "array.columns=1", "-o", "out")
    sources = " ".join(Path("out/files.f").read_text().split())
    script = (
        f"read_verilog -sv {sources}; prep -flatten -top mxtc_core_top; check -assert; select -assert-none t:*latch*"
    )
    tool("yosys", "-q", "-p", script)
