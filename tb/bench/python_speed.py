#!/usr/bin/env python3
"""Times mxtc.gemm from floats against NumPy's float32 matmul and torchao's emulation, on one thread.

Needs the mxtc package, torch, torchao and threadpoolctl. Exits with 1 if MXFP4 misses a target.
"""

import argparse
import os
import sys
import time
import timeit
from collections.abc import Callable
from functools import partial

# These would hold NumPy to a slower kernel than the one it picks. OpenBLAS reads them as it loads.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)

import mxtc
import numpy as np
import threadpoolctl
import torch
from torchao.prototype.mx_formats.mx_tensor import MXTensor

TARGET_RATIOS = {"NumPy float32": 2, "torchao mxfp4": 3}
TARGET_TINY_SECONDS = 20e-6


def best_times(calls: dict[str, Callable[[], object]], rounds: int, number: int = 1) -> dict[str, float]:
    """The least CPU time of each call. They take turns, so that a busy spell does not favour one."""
    timers = [timeit.Timer(call, timer=time.process_time) for call in calls.values()]
    times = [[timer.timeit(number) / number for timer in timers] for _ in range(rounds)]
    return dict(zip(calls, np.min(times, axis=0), strict=True))


def emulate(a: torch.Tensor, b: torch.Tensor, element: torch.dtype) -> torch.Tensor:
    return torch.mm(MXTensor.to_mx(a, element, 32), MXTensor.to_mx(b, element, 32).t())


def time_large(m: int, n: int, k: int, rounds: int) -> bool:
    a, b = torch.randn(m, k), torch.randn(n, k)
    x, w = a.numpy(), b.numpy()
    gemm = partial(mxtc.gemm, threads=1)
    times = best_times(
        {
            "NumPy float32": lambda: x @ w.T,
            "torchao mxfp4": partial(emulate, a, b, torch.float4_e2m1fn_x2),
            "torchao mxfp8_e4m3": partial(emulate, a, b, torch.float8_e4m3fn),
            "mxtc mxfp4": partial(gemm, x, w),
            "mxtc mxfp4, bfloat16 tensors": partial(gemm, a.bfloat16(), b.bfloat16()),
            "mxtc mxfp4, quantized": partial(gemm, mxtc.quantize(x), mxtc.quantize(w)),
            "mxtc mxfp8_e4m3": partial(gemm, x, w, config="mxfp8_e4m3"),
        },
        rounds,
    )
    print(f"\n{m} x {n} x {k}, best of {rounds}")
    for name, seconds in times.items():
        print(f"  {name:30} {seconds * 1e3:8.1f} ms  {times['NumPy float32'] / seconds:5.2f} x NumPy")
    ratios = {name: times[name] / times["mxtc mxfp4"] for name in TARGET_RATIOS}
    for name, ratio in ratios.items():
        print(f"  mxtc mxfp4 is {ratio:.2f} x {name}; the target is {TARGET_RATIOS[name]}")
    return all(ratio >= TARGET_RATIOS[name] for name, ratio in ratios.items())


def time_tiny(rounds: int) -> bool:
    row, rows = torch.randn(1, 32), torch.randn(4, 32)
    calls: dict[str, Callable[[], object]] = {
        "gemm 1 x 1 x 32": partial(mxtc.gemm, row.numpy(), row.numpy()),
        "gemm 4 x 4 x 32": partial(mxtc.gemm, rows.numpy(), rows.numpy()),
        "gemm 4 x 4 x 32, tensors": partial(mxtc.gemm, rows, rows),
        "quantize 4 x 32": partial(mxtc.quantize, rows.numpy(), "mxfp4"),
    }
    times = best_times(calls, 50 * rounds, number=100)
    print(f"\nTiny calls; the target is {TARGET_TINY_SECONDS * 1e6:.0f} us")
    for name, seconds in times.items():
        print(f"  {name:30} {seconds * 1e6:8.1f} us")
    return max(times.values()) < TARGET_TINY_SECONDS


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shape", type=int, nargs=3, default=[2048] * 3, metavar=("M", "N", "K"))
    parser.add_argument("--rounds", type=int, default=7)
    args = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    threadpoolctl.threadpool_limits(1)
    for library in threadpoolctl.threadpool_info():
        if library["user_api"] == "blas":
            print(f"NumPy {np.__version__}: {library['internal_api']}, kernel {library.get('architecture')}")
    m, n, k = args.shape
    return 0 if all([time_large(m, n, k, args.rounds), time_tiny(args.rounds)]) else 1


if __name__ == "__main__":
    sys.exit(main())
