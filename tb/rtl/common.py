"""What the RTL campaigns share: the built command, the designs, and a way to run jobs."""

import argparse
import json
import os
import subprocess
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

HERE = Path(__file__).resolve().parent
MXTC = Path(os.environ.get("MXTC_BUILD", HERE.parents[1] / "build")) / "mxtc"
# Small designs that between them reach every branch of the RTL.
CORNERS = sorted((HERE / "designs").glob("*.yaml"))
ELEMENTS = [f"e{x}m{y}" for x in range(2, 7) for y in range(1, 8 - x)] + [f"int{n}" for n in range(2, 9)]

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")


def run(*words: object, cwd: Path | None = None) -> subprocess.CompletedProcess[str]:
    return subprocess.run([str(word) for word in words], cwd=cwd, capture_output=True, text=True, check=False)


def mxtc(*words: object) -> str:
    done = run(MXTC, *words)
    if done.returncode:
        raise SystemExit(done.stderr)
    return done.stdout


def presets() -> list[str]:
    return mxtc("config", "--presets").split()


def overrides(settings: dict[str, object]) -> list[str]:
    return [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]


def cosim(*options: object) -> dict[str, Any]:
    """The JSON report, or just an `error` if there is none."""
    done = run(MXTC, "cosim", "--json", "-", *options)
    report: dict[str, Any] = json.loads(done.stdout) if done.returncode in (0, 1) else {"error": done.stderr.strip()}
    return report


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    return parser


def run_all(work: Callable[[Job], Outcome], jobs: Iterable[Job], at_once: int) -> Iterator[Outcome]:
    with ThreadPoolExecutor(at_once) as pool:
        yield from pool.map(work, jobs)
