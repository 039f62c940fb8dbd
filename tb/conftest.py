"""Fixtures for the tests that drive the built command."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("MXTC_BUILD", ROOT / "build"))
sys.path.insert(0, str(BUILD / "python"))  # the package, as -DMXTC_PYTHON=ON builds it


@pytest.fixture
def mxtc(tmp_path, monkeypatch):
    """Runs the command in an empty folder and checks its exit status."""
    monkeypatch.chdir(tmp_path)

    def run(*args, status=0, **options):
        done = subprocess.run([BUILD / "mxtc", *map(str, args)], capture_output=True, text=True, check=False, **options)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def refused(mxtc):
    """Runs the command, expects status 2 with one line and no new file, and returns the line."""

    def run(*args):
        before = set(Path().rglob("*"))
        lines = mxtc(*args, status=2).stderr.splitlines()
        assert len(lines) == 1, lines
        assert set(Path().rglob("*")) == before
        return lines[0]

    return run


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


@pytest.fixture
def browse(tmp_path):
    """Loads a page in headless Chromium with no network, expects a silent console, and returns the DOM."""

    def load(page):
        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--enable-logging=stderr", "--dump-dom"]
        offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        command = [
            "chromium",
            *flags,
            *offline,
            f"--user-data-dir={tmp_path / 'browser'}",
            Path(page).resolve().as_uri(),
        ]
        done = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120)
        assert ":CONSOLE" not in done.stderr, done.stderr
        return done.stdout

    return load
