#!/usr/bin/env python3
"""Times whole mxtc commands on one thread, against their targets. SGEMM is NumPy's, in the same run.

usage: commands.py [MXTC]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"
for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):  # either may force a slow kernel
    os.environ.pop(name, None)

import numpy as np  # noqa: E402

ROOT = Path(__file__).resolve().parents[2]
MXTC = Path(sys.argv[1] if len(sys.argv) > 1 else ROOT / "build/mxtc").resolve()


def best_time(action: Callable[[], object], rounds: int = 3) -> float:
    def once() -> float:
        start = time.perf_counter()
        action()
        return time.perf_counter() - start

    return min(once() for _ in range(rounds))


def mxtc(*args: object) -> None:
    subprocess.run([MXTC, *map(str, args), "--threads", "1"], check=True, stdout=subprocess.DEVNULL)


def peak_megabytes(*args: object) -> float:
    """GNU time measures it, because a child's own count starts from this large process's."""
    command = ["/usr/bin/time", "--format=%M", str(MXTC), *map(str, args)]
    done = subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    return int(done.stderr.split()[-1]) / 1000


def write_trace(gemms: list[dict[str, str]]) -> str:
    Path("trace.yaml").write_text(json.dumps({"gemms": gemms}))
    return "trace.yaml"


def make_operands(m: int, n: int, k: int) -> float:
    """Writes a and b as floats and quantized, and returns the seconds of their SGEMM."""
    rng = np.random.default_rng(1)
    a, b = (rng.standard_normal((rows, k), np.float32) for rows in (m, n))
    for name, values in (("a", a), ("b", b)):
        np.save(f"{name}.npy", values)
        mxtc("quantize", f"{name}.npy", "-o", f"{name}.npz")
    return best_time(lambda: a @ b.T)


def show(what: str, figure: str, target: str) -> None:
    print(f"{what:<58}{figure:>22}   target: {target}", flush=True)


def main() -> None:
    def gemm() -> None:
        mxtc("gemm", "a.npz", "b.npz", "-o", "d.npy")

    make_operands(4, 4, 64)
    show("gemm, 4 x 4 x 64", f"{best_time(gemm, 20) * 1000:.1f} ms", "under 30 ms")

    sgemm = make_operands(4096, 4096, 8192)
    alone = best_time(gemm)
    show("gemm, 4096 x 4096 x 8192 from quantized files", f"{sgemm / alone:.2f} x SGEMM", "2 x with VNNI")
    trace = write_trace([{"a": "a.npz", "b": "b.npz"}])
    show("run on the same files", f"{alone / best_time(lambda: mxtc('run', trace)):.0%} of gemm's rate", "70%")

    sgemm = make_operands(512, 4096, 4096)
    layer = {"a": "a.npy", "b": "b.npy"}
    widths = ["sweep", write_trace([layer]), "--vary", "accumulator.mantissa_bits=4..23", "-o"]
    sweep = best_time(lambda: mxtc(*widths, tempfile.mkdtemp(dir=".")), 2)
    show("sweep of 20 widths, 512 x 4096 x 4096, confirmed", f"{sweep / sgemm:.1f} SGEMMs", "30")

    for layers in (2, 20):
        write_trace([layer] * layers)
        figure = f"{best_time(lambda: mxtc('run', trace), 1):.2f} s, {peak_megabytes('run', trace):.0f} MB"
        show(f"run of {layers} such layers", figure, "time in proportion, level memory")

    llama = ["run", ROOT / "traces/llama-3.1-70b.json", "--phase", "prefill", "--tokens", 2048]
    figure = f"{best_time(lambda: mxtc(*llama)):.2f} s, {peak_megabytes(*llama):.0f} MB"
    show("run of Llama-3.1-70B's prefill, shapes only", figure, "5 s, 200 MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
