"""Plots the offload experiment. Usage: plot_offload.py RESULTS.csv PLOT.png"""

import csv
import math
import sys
from collections import defaultdict
from itertools import pairwise

from matplotlib.axes import Axes
from matplotlib.figure import Figure

Times = dict[int, float]
VALUE_BYTES = 8


def break_even(cpu: Times, other: Times) -> float | None:
    """The size from which `other` stays ahead, interpolated on logarithmic axes."""
    leads = [(size, math.log(cpu[size] / other[size])) for size in sorted(cpu)]
    if leads[-1][1] <= 0:
        return None
    for (larger, ahead), (smaller, behind) in pairwise(reversed(leads)):
        if behind <= 0:
            return smaller * math.pow(larger / smaller, behind / (behind - ahead))
    return leads[0][0]


def draw(axes: Axes, work: str, places: dict[str, Times], read_rate: float) -> None:
    for place, times in places.items():
        rates = [size / seconds for size, seconds in times.items()]
        [line] = axes.loglog(list(times), rates, marker="o", markersize=3, label=place)
        if not place.startswith("device"):
            continue
        size = break_even(places["CPU"], times)
        verdict = f"breaks even at {size:.1e}" if size else "never breaks even"
        line.set_label(f"{place}: {verdict}")
        print(f"{work}, {place}: {verdict}")
        if size:
            axes.axvline(size, color=line.get_color(), linestyle=":")
    label = f"device read: {read_rate * VALUE_BYTES / 1e9:.0f} GB/s"
    axes.axhline(read_rate, color="grey", linestyle="--", label=label)
    axes.set(title=work, xlabel="f64 values")
    axes.legend(fontsize="x-small", loc="lower right")


def main(results: str, plot: str) -> None:
    works: dict[str, dict[str, Times]] = defaultdict(lambda: defaultdict(dict))
    with open(results, newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            works[row["work"]][row["place"]][int(row["size"])] = float(row["seconds"])
    [read] = works.pop("read").values()
    [(size, seconds)] = read.items()

    figure = Figure(figsize=(4.2 * len(works), 4), layout="constrained")
    all_axes = figure.subplots(1, len(works), sharey=True, squeeze=False)[0]
    for axes, (work, places) in zip(all_axes, works.items(), strict=True):
        draw(axes, work, places, size / seconds)
    all_axes[0].set_ylabel("values a second")
    figure.savefig(plot, dpi=90)


if __name__ == "__main__":
    main(*sys.argv[1:])
