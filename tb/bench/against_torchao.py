"""Times torchao's MX quantizer and mxtc's in one run, each on one thread and 4096 x 4096 floats.

    python tb/bench/against_torchao.py build/mxtc_bench

It needs torch and torchao, which the project otherwise does without.
"""

import argparse
import subprocess
import time

import torch
from torchao.prototype.mx_formats import constants
from torchao.prototype.mx_formats.mx_tensor import to_mx

SIZE = 4096
REPEATS = 5
TARGET = 2
ELEMENTS = {
    "mxfp4": torch.float4_e2m1fn_x2,
    "mxfp6_e2m3": constants.DTYPE_FP6_E2M3,
    "mxfp6_e3m2": constants.DTYPE_FP6_E3M2,
    "mxfp8_e4m3": torch.float8_e4m3fn,
    "mxfp8_e5m2": torch.float8_e5m2,
}


def torchao_rate(x: torch.Tensor, element: torch.dtype | str) -> float:
    """The best rate in G elements/s, on the clock that mxtc_bench uses."""
    times = []
    for _ in range(REPEATS):
        start = time.thread_time()
        to_mx(x, element, 32)
        times.append(time.thread_time() - start)
    return float(x.numel()) / min(times) * 1e-9


def mxtc_rates(bench: str) -> dict[str, float]:
    table = subprocess.run([bench, "--only", "^quantize"], check=True, capture_output=True, text=True).stdout
    rows = [line.rsplit(maxsplit=2) for line in table.splitlines() if line.startswith("quantize")]
    return {name.removeprefix("quantize "): float(rate) for name, rate, _ in rows}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("bench", help="the path of mxtc_bench")
    bench = parser.parse_args().bench

    torch.set_num_threads(1)
    x = torch.randn(SIZE, SIZE, generator=torch.Generator().manual_seed(1))
    theirs = {name: torchao_rate(x, element) for name, element in ELEMENTS.items()}
    print(f"{'':44}{'G elem/s':>9}  times torchao's best (target {TARGET})")
    for name, rate in theirs.items():
        print(f"torchao {name:36}{rate:9.3f}")
    for name, rate in mxtc_rates(bench).items():
        ratio = rate / max(theirs.values())
        print(f"mxtc {name:39}{rate:9.3f}{ratio:7.1f}{' MISSED' if ratio < TARGET else ''}")


if __name__ == "__main__":
    main()
