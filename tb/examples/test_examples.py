"""Each example passes, fails once its unit is broken, and lints."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import BUILD, ROOT

EXAMPLES = Path(__file__).parent
KIT = sorted((ROOT / "model/capi").glob("*.sv"))


def run(*command, passes=True, **options):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False, **options)
    assert (done.returncode == 0) == passes, done.stdout
    return done.stdout


def sources(example):
    return sorted((EXAMPLES / example).glob("*.sv"))


@pytest.mark.parametrize("example", ["vectors", "dpi", "cocotb"])
def test_lint(example):
    run("verilator", "--lint-only", "-Wall", "--timing", *(KIT if example == "dpi" else []), *sources(example))


def test_the_library_exports_the_header_alone_and_needs_no_systemc():
    exported = re.findall(r"(?m) (\w+)$", run("nm", "--dynamic", "--defined-only", BUILD / "libmxtc.so"))
    header = ROOT / "model/capi/mxtc.h"
    assert set(exported) == set(re.findall(r"(mxtc_\w+)\(", header.read_text()))
    assert "systemc" not in run("ldd", BUILD / "libmxtc.so")
    run("cc", "-std=c99", "-Wall", "-Wpedantic", "-Werror", "-fsyntax-only", header)


def test_vectors_through_icarus(mxtc):
    run("iverilog", "-g2012", "-o", "bench", *sources("vectors"))
    vectors = mxtc("vectors", "--config", EXAMPLES / "vectors/design.yaml", "--count", 3000).stdout
    check = ["check", "--ignore-nan-payload"]
    mxtc(*check, input=run("vvp", "bench", input=vectors))

    Path("vectors.hex").write_text(vectors)
    answers = run("vvp", "bench", "+file=vectors.hex", "+count=3000")
    mxtc(*check, "--config", EXAMPLES / "vectors/design.yaml", "--count", 3000, input=answers)

    report = mxtc(*check, "--shrink", "vvp bench +fault", input=run("vvp", "bench", "+fault", input=vectors), status=1)
    replay = shlex.split(re.search(r"mxtc (vectors .*)", report.stdout)[1])
    assert replay[-1].count(":") <= 2
    mxtc(*check, input=run("vvp", "bench", "+fault", "+waves=w.vcd", input=mxtc(*replay).stdout), status=1)
    assert "d_o" in Path("w.vcd").read_text()


def test_dpi_through_verilator(tmp_path):
    (tmp_path / "lib").symlink_to(BUILD)  # Verilator's makefile takes no path with a space
    link = f"-L{tmp_path}/lib -Wl,-rpath,{tmp_path}/lib -lmxtc"
    build = ["verilator", "--binary", "-Wall", "--top-module", "bench", "--Mdir", tmp_path, "-LDFLAGS", link]
    for source in KIT + sources("dpi"):
        (tmp_path / source.name).write_bytes(source.read_bytes())
        build.append(source.name)
    run(*build, cwd=tmp_path)

    bench = tmp_path / "Vbench"
    assert re.search(r"PASS.* 1000\d\d checked, 0 errors", run(bench, "+results=100000", "+probes"), re.S)
    assert "replay: mxtc vectors" in run(bench, "+fault=1", passes=False, cwd=tmp_path)
    assert "adder_tree: tree_sum[0] should be" in run(bench, "+fault=2", "+probes", passes=False, cwd=tmp_path)


def test_x_and_z_are_caught(tmp_path):
    """Under Icarus, because Verilator has two states."""
    (tmp_path / "bench.sv").write_text("""
        module bench;
          logic clk = 0, matters;
          logic [3:0] value;
          int errors;
          mxtc_known #(4) u_known (clk, matters, value, errors);
          task put(input logic [4:0] bits);
            {matters, value} = bits;
            #1 clk = 1;
            #1 clk = 0;
            $display("errors %0d", errors);
          endtask
          initial begin
            put(5'b1_0101);
            put(5'b0_xxxx);
            put(5'b1_01x1);
            put(5'b1_z101);
          end
        endmodule
    """)
    run("iverilog", "-g2012", "-o", "bench", "bench.sv", ROOT / "model/capi/mxtc_known.sv", cwd=tmp_path)
    assert re.findall(r"errors (\d)", run("vvp", "bench", cwd=tmp_path)) == ["0", "0", "1", "2"]


def test_cocotb_through_icarus(tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "PYTEST_CURRENT_TEST"}
    environment.update(MXTC_LIBRARY=str(BUILD / "libmxtc.so"), PYTHONDONTWRITEBYTECODE="1")
    bench = [sys.executable, EXAMPLES / "cocotb/bench.py"]
    assert "PASS=1" in run(*bench, cwd=tmp_path, env=environment)
    assert "AssertionError: expected" in run(*bench, "--fault", passes=False, cwd=tmp_path, env=environment)
