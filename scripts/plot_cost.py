#!/usr/bin/env python3
"""Plots estimates against synthesis, from the JSON of `mxtc refit --check N`. Needs matplotlib.

Example:
    mxtc refit --check 30 --json check.json
    scripts/plot_cost.py check.json docs/cost.svg
"""

import argparse
import json
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

FIGURES = {"area_ge": "Area, GE", "delay_ns": "Delay, ns", "energy_pj_per_mac": "Energy, pJ per MAC"}
MARKERS = {"dot_unit": "o", "core": "s"}


def plot(check: Path, output: Path) -> None:
    blocks = json.loads(check.read_text())["check"]
    figure = Figure(figsize=(9, 3.2), layout="constrained")
    for index, (key, title) in enumerate(FIGURES.items()):
        axes = figure.add_subplot(1, len(FIGURES), index + 1)
        for block, group in blocks.items():
            measured, estimated = ([d[side][key] for d in group["designs"]] for side in ("measured", "estimated"))
            axes.loglog(measured, estimated, MARKERS[block], markersize=4, label=block.replace("_", " "))
        ends = (min(axes.get_xlim()[0], axes.get_ylim()[0]), max(axes.get_xlim()[1], axes.get_ylim()[1]))
        axes.plot(ends, ends, color="grey", linewidth=0.8, zorder=0)
        axes.set(title=title, xlabel="synthesized", ylabel="estimated", xlim=ends, ylim=ends)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(LogLocator(subs=(1, 2, 5) if ends[1] > 8 * ends[0] else (1, 1.5, 2, 3, 4, 6, 8)))
            axis.set_major_formatter("{x:g}")
            axis.set_minor_locator(NullLocator())
    figure.axes[0].legend(frameon=False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        figure.savefig(output, metadata={"Date": None})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("check", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    plot(arguments.check, arguments.output)
