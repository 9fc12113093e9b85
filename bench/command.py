"""Times the sheaf command against its peers, as whole processes. Usage: command.py SHEAF"""

import contextlib
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import netCDF4
import numpy as np
import polars as pl
from numpy.typing import NDArray

Command = list[str | Path]
Answer = Callable[[str], NDArray[np.float64]]
RANDOM = np.random.default_rng(1)
ROUNDS = 7


def python(code: str) -> Command:
    return [sys.executable, "-c", code]


def run(command: Command) -> tuple[float, int]:
    """Gives the seconds and the peak MiB. GNU time measures that apart from this large process."""
    with open("printed", "wb") as printed:
        start = time.perf_counter()
        done = subprocess.run(
            ["time", "-f", "%M", *command], stdout=printed, stderr=subprocess.PIPE, check=True
        )
        return time.perf_counter() - start, int(done.stderr.split()[-1]) >> 10


def printed_numbers(text: str) -> NDArray[np.float64]:
    return np.array([line.split()[-1] for line in text.splitlines()], np.float64)


def written_field(_: str) -> NDArray[np.float64]:
    with netCDF4.Dataset("mean.nc") as file:
        field = np.ma.filled(file["temp"][:], np.nan).astype(np.float64).ravel()
    Path("mean.nc").unlink()
    return np.asarray(field)


def compare(
    name: str,
    ours: Command,
    peers: dict[str, Command],
    target: float,
    answer: Answer = printed_numbers,
) -> None:
    commands = {"": ours, **peers}
    answers = {}
    for peer, command in commands.items():
        run(command)
        answers[peer] = answer(Path("printed").read_text(encoding="utf-8"))
        np.testing.assert_allclose(
            answers[peer], answers[""], 1e-5 if answer is written_field else 1e-9
        )
    runs: dict[str, list[tuple[float, int]]] = {peer: [] for peer in commands}
    for _ in range(ROUNDS):
        for peer in random.sample([*commands], len(commands)):
            runs[peer].append(run(commands[peer]))
    seconds = {peer: statistics.median(s for s, _ in own) for peer, own in runs.items()}
    memory = max(peak for _, peak in runs[""])
    for peer in peers:
        ratio = seconds[peer] / seconds[""]
        print(
            f"| {name} | {seconds['']:.2f} | {memory} | {peer} | {ratio:.2f} | {target or ''} |",
            flush=True,
        )


def compare_text(sheaf: Path) -> None:
    rows = 10_000_000
    table = pl.DataFrame({"x": RANDOM.normal(size=rows), "n": RANDOM.integers(0, 10**6, rows)})
    table = table.with_columns(site=pl.format("site {}", pl.col("n") % 100))
    for name, columns, column, target in [
        ("floats, one a line", ["x"], "", 0.8),
        ("integers, one a line", ["n"], "", 0.8),
        ("floats, as a CSV column", ["x"], ":x", 0.8),
        ("floats, one of three columns", table.columns, ":x", 0),
        ("integers, one of three columns", table.columns, ":n", 0),
    ]:
        table[columns].write_csv("table.csv", include_header=bool(column))
        chosen = f"pl.col('{column[1:]}')" if column else "pl.first()"
        scan = f"pl.scan_csv('table.csv', has_header={bool(column)})"
        polars = python(
            f"import polars as pl; print({scan}.select({chosen}.mean()).collect().item())"
        )
        compare(
            f"mean of 1e7 {name}",
            [sheaf, "combine", "mean", f"table.csv{column}"],
            {"Polars": polars},
            target,
        )


def compare_arrays(sheaf: Path) -> None:
    np.save("x.npy", RANDOM.integers(-30000, 30000, 1 << 28, np.int16))
    numpy = python("import numpy as np; print(np.load('x.npy', mmap_mode='r').sum())")
    compare("sum of 2^28 i16 in .npy", [sheaf, "combine", "sum", "x.npy"], {"NumPy": numpy}, 1)
    np.save("x.npy", RANDOM.normal(size=1_000_000))
    reprs = python("import numpy as np; print('\\n'.join(map(repr, np.load('x.npy').tolist())))")
    compare(
        "printing 1e6 floats", [sheaf, "sets", "union-all", "x.npy"], {"Python's repr": reprs}, 1
    )


def write_ocean(classic: bool, steps: int, compressed: bool) -> None:
    land = RANDOM.random((18, 36)).repeat(20, 0).repeat(20, 1) < 0.3
    with netCDF4.Dataset(
        "ocean.nc", "w", format="NETCDF3_64BIT_OFFSET" if classic else "NETCDF4"
    ) as file:
        for name, length, units in [
            ("time", steps, "days since 2000-01-01"),
            ("lat", 360, "degrees_north"),
            ("lon", 720, "degrees_east"),
        ]:
            file.createDimension(name, None if name == "time" else length)
            axis = file.createVariable(name, "f8", [name])
            axis.units = units
            axis[:] = np.arange(length) / 4
        axes = ["time", "lat", "lon"]
        temp = file.createVariable(
            "temp", "f4", axes, fill_value=1e20, zlib=compressed, complevel=1
        )
        for step in range(steps):
            temp[step] = np.where(land, 1e20, RANDOM.normal(285, 5, land.shape))


def compare_netcdf(sheaf: Path) -> None:
    ours: Command = [sheaf, "combine", "mean", "ocean.nc", "--axis", "time", "--out", "mean.nc"]
    peers: dict[str, Command] = {
        "CDO": ["cdo", "-s", "timmean", "ocean.nc", "mean.nc"],
        "xarray": python(
            "import xarray; xarray.open_dataset('ocean.nc').temp.mean('time').to_netcdf('mean.nc')"
        ),
    }
    for name, classic, steps, compressed, target in [
        ("1 GB, NetCDF-4", False, 1000, False, 1.5),
        ("1 GB, classic", True, 1000, False, 1.5),
        ("250 MB, deflated", False, 250, True, 0),
    ]:
        write_ocean(classic, steps, compressed)
        compare(f"time mean of {name}", ours, peers, target, written_field)


if __name__ == "__main__":
    program = Path(sys.argv[1]).resolve()
    print("| Work | Seconds | MiB | Peer | Ratio | Target |\n|---|--:|--:|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        compare_text(program)
        compare_arrays(program)
        compare_netcdf(program)
