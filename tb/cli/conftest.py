"""Fixtures that return what a command computes."""

import json

import numpy as np
import pytest


@pytest.fixture
def values(mxtc):
    """The float32 values of any tensor."""

    def read(tensor, *options):
        mxtc("dequantize", tensor, "-o", "values.npy", *options)
        return np.load("values.npy")

    return read


@pytest.fixture
def product(mxtc):
    """The result of mxtc gemm."""

    def run(*args):
        mxtc("gemm", *args, "-o", "product.npy")
        return np.load("product.npy")

    return run


@pytest.fixture
def simulate(mxtc):
    """The JSON report of mxtc run."""
    return lambda *args: json.loads(mxtc("run", *args, "--json", "-").stdout)
