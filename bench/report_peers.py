"""Turns the benchmark's rows into JSON and plots. Usage: report_peers.py RESULTS.tsv FOLDER"""

import csv
import json
import sys
from collections import defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path

from matplotlib.figure import Figure


@dataclass
class Row:
    title: str
    work: str
    peer: str
    items: int
    seconds: float
    peer_seconds: float
    target: float
    ratio: float


def read_rows(path: str) -> list[Row]:
    rows = []
    with open(path, newline="", encoding="utf-8") as file:
        for title, work, peer, items, *numbers in csv.reader(file, delimiter="\t"):
            ours, theirs, target = map(float, numbers)
            rows.append(Row(title, work, peer, int(items), ours, theirs, target, theirs / ours))
    return rows


def middle_passes(rows: list[Row]) -> list[Row]:
    """For each comparison, the pass that gave the median ratio."""
    passes: dict[tuple[str, str, str], list[Row]] = defaultdict(list)
    for row in rows:
        passes[row.title, row.work, row.peer].append(row)
    return [sorted(same, key=lambda row: row.ratio)[len(same) // 2] for same in passes.values()]


def plot_sizes(rows: list[Row]) -> Figure:
    figure = Figure(figsize=(12, 4), layout="constrained")
    works = ["min", "exact sum", "quantiles"]
    for axes, work in zip(figure.subplots(1, len(works), sharey=True), works, strict=True):
        lines: dict[str, dict[int, float]] = defaultdict(dict)
        for row in (row for row in rows if row.title.startswith("1e")):
            if row.work == work:
                lines[row.peer][row.items] = row.peer_seconds
            elif row.work == f"{work}, all threads":
                lines["Sheaf, one thread"][row.items] = row.peer_seconds
                lines["Sheaf, all threads"][row.items] = row.seconds
        for name in sorted(lines, key=lambda name: not name.startswith("Sheaf")):
            rates = [size / seconds for size, seconds in lines[name].items()]
            axes.loglog(list(lines[name]), rates, marker="o", markersize=3, label=name)
        axes.set(title=work, xlabel="f64 values", ylabel="values a second")
        axes.label_outer()
        axes.legend(fontsize="small", loc="lower right")
    return figure


def plot_distributions(rows: list[Row]) -> Figure:
    figure = Figure(figsize=(12, 3.5), layout="constrained")
    panels = [
        ("exact sum", "xsum"),
        ("exact sum", "NumPy sum"),
        ("quantiles, epsilon 0.01", "KLL, k=269"),
        ("binned quantiles", "KLL, k=269"),
    ]
    measured = {row.title for row in rows if row.peer == "xsum"}
    all_axes = figure.subplots(1, len(panels), sharey=True)
    for axes, (work, peer) in zip(all_axes, panels, strict=True):
        own = [
            row
            for row in reversed(rows)
            if row.title in measured and (row.work, row.peer) == (work, peer)
        ]
        bars = axes.barh([row.title.split()[-3] for row in own], [row.ratio for row in own])
        axes.bar_label(bars, fmt=" %.1f")
        axes.axvline(1, color="grey")
        axes.margins(x=0.15)
        axes.set(title=work, xlabel=f"times as fast as {peer}")
    return figure


def main(results: str, folder: str) -> None:
    rows = middle_passes(read_rows(results))
    text = json.dumps([asdict(row) for row in rows], indent=1)
    Path(folder, "peers.json").write_text(text, encoding="utf-8")
    if any(row.title.startswith("1e") for row in rows):
        plot_sizes(rows).savefig(Path(folder, "sizes.png"), dpi=80)
    if any(row.peer == "xsum" for row in rows):
        plot_distributions(rows).savefig(Path(folder, "distributions.png"), dpi=80)


if __name__ == "__main__":
    main(*sys.argv[1:])
