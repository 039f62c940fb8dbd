"""One test for each mistake that MX software is known to have shipped."""

import numpy as np
import pytest
from tensor_files import assert_same, write_gguf, write_safetensors


@pytest.fixture
def quantized(mxtc):
    def run(row, *options):
        np.save("x.npy", np.float32([row]))
        mxtc("quantize", "x.npy", "-o", "q.npz", *options)
        return np.load("q.npz")

    return run


def test_gguf_nibbles_are_not_neighbours(values):
    write_gguf("m.gguf", {"w": (39, [32], b"\x7f\x21" + bytes(15))})
    assert_same(values("m.gguf"), [0.5] + [0] * 15 + [1] + [0] * 15)


def test_the_end_scales_are_not_zero_and_infinity(values):
    np.savez("q.npz", codes=np.uint8([[0x38], [0x38]]), scales=np.uint8([[0], [255]]), format="mxfp8_e4m3")
    assert_same(values("q.npz"), [[2.0**-127], [np.nan]])


def test_ties_go_to_even(quantized):
    q = quantized([6, 0.25, 0.75, 1.25, 1.75, 2.5, 3.5, 5])
    assert (q["scales"].tolist(), q["codes"].tolist()) == ([[127]], [[7, 0, 2, 2, 4, 4, 6, 6]])


def test_the_scale_comes_from_an_exact_logarithm(quantized, values):
    assert quantized([15.999999])["scales"].tolist() == [[128]]
    assert_same(values("q.npz"), [[12]])


def test_a_zero_block_has_a_scale_of_one(quantized):
    q = quantized([2688] + [0] * 31, "--config", "nvfp4")
    assert (q["tensor_scale"], q["scales"].tolist()) == (1, [[0x7E, 0x38]])


def test_a_global_scale_divides(values):
    arrays = {
        "weight_packed": ("U8", np.uint8([[7] + [0] * 7])),
        "weight_scale": ("F8_E4M3", np.uint8([[0x7E]])),
        "weight_global_scale": ("F32", np.float32([2688])),
    }
    assert values(write_safetensors("m.safetensors", arrays))[0, 0] == 1


def test_an_f4_shape_counts_nibbles(values):
    path = write_safetensors("m.safetensors", {"w": ("F4", np.full(8, 0x42, np.uint8), [2, 8])})
    assert_same(values(path), [[1, 2] * 4] * 2)


def test_a_short_last_block_counts(quantized, product):
    assert quantized([1] * 40)["scales"].tolist() == [[125, 125]]
    assert_same(product("q.npz", "x.npy"), [[40]])
