"""mxtc explain."""

import json
import re

import numpy as np
import pytest


@pytest.fixture
def explain(mxtc):
    random = np.random.default_rng(1)
    for name, shape in {"a": (2, 3, 300), "b": (4, 300), "c": (4,)}.items():
        np.save(f"{name}.npy", random.standard_normal(shape).astype(np.float32))
    return lambda *args: mxtc("explain", "a.npy", "b.npy", "--c", "c.npy", *args).stdout


def shown_steps(text):
    return [int(step) for step in re.findall(r"(?m)^step (\d+):", text)]


@pytest.mark.parametrize("preset", ["mxfp4", "nvfp4", "hopper_promoted", "blackwell_fp4"])
def test_it_accounts_for_the_output_of_gemm(mxtc, explain, preset):
    options = ["--config", preset, "--set", "output.format=bf16"]
    mxtc("gemm", "a.npy", "b.npy", "--c", "c.npy", "-o", "d.npy", *options)
    report = json.loads(explain("--at", "1,2,-1", "--steps", "all", "--json", "-", *options))
    assert report["d"]["value"] == np.load("d.npy")[1, 2, 3]
    assert report["exact"]["value"] == pytest.approx(report["d"]["value"], rel=2**-7)

    def total(state):
        return state["accumulator"]["value"] + state["outer"]["value"]

    before = total(report["start"])
    for step in report["steps"]:
        assert all(
            lane["a"]["value"] * lane["b"]["value"] == lane["product"]["value"] for lane in step["multiplier_array"]
        )
        assert sum(term["kept"]["value"] for term in step["adder_tree"]["terms"]) == step["adder_tree"]["sum"]["value"]
        before += step["exact_sum"]["value"] + sum(error["value"] for error in step["errors"].values())
        assert before == total(step["after"])


def test_it_shows_what_alignment_loses(mxtc):
    np.savez("x.npz", codes=np.array([[0x78, 0x09]], np.uint8))  # 256 and 9/512
    text = mxtc("explain", "x.npz", "x.npz", "--at", "0,0", "--config", "hopper").stdout
    assert "E = 16; each term is cut toward_zero to a multiple of 2^3" in text
    assert re.search(r"1 +-12 +0.000308990478515625 +0 +all: lost", text)
    assert re.search(r"d +65536 +0x47800000", text)


def test_steps_can_be_picked(explain):
    assert shown_steps(explain("--at", "0,0", "--steps", "last, 1..3")) == [1, 2, 3, 9]
    assert shown_steps(explain("--at", "0,0", "--steps", "none")) == []
    steps = json.loads(explain("--at", "0,0", "--config", "hopper", "--json", "-"))["steps"]
    worst = max(steps, key=lambda step: abs(sum(error["value"] for error in step["errors"].values())))
    assert shown_steps(explain("--at", "0,0", "--config", "hopper")) == [worst["step"]]


def test_the_worst_step_is_the_first_special(mxtc):
    x = np.ones((1, 65536), np.float32)
    x[0, 40000] = np.nan
    np.save("x.npy", x)
    text = mxtc("explain", "x.npy", "x.npy", "--at", "0,0").stdout
    assert shown_steps(text) == [40000 // 32]
    assert len(text.splitlines()) < 200


def test_no_products_give_c(mxtc):
    np.save("x.npy", np.ones((1, 0), np.float32))
    np.save("c.npy", np.float32(2.5))
    report = json.loads(mxtc("explain", "x.npy", "x.npy", "--c", "c.npy", "--at", "0,0", "--json", "-").stdout)
    assert (report["d"]["value"], report["steps"]) == (2.5, [])


@pytest.mark.parametrize("options", ["--at 1", "--at 3,0", "--at 0,0,0,0", "--at i,j", "--at 0,0 --steps 10"])
@pytest.mark.usefixtures("explain")
def test_explain_refuses(refused, options):
    assert options.split()[-2] in refused("explain", "a.npy", "b.npy", *options.split())
