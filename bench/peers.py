"""The benchmark's Python peers. A line of input has a name, the repeats, and the arrays to take."""

import functools
import os
import sys
from collections.abc import Callable
from typing import Any

import datasketches  # type: ignore[import-untyped]
import duckdb
import fast_histogram  # type: ignore[import-untyped]
import keyed_peers
import numpy as np
import polars as pl
import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.compute as pc  # type: ignore[import-untyped]
import xsum  # type: ignore[import-not-found]
from numpy.typing import NDArray

Array = NDArray[Any]
ONE_THREAD = duckdb.connect(config={"threads": 1})


@functools.cache
def mapped(name: str) -> Array:
    kind, path, *shape = name.split(":")
    flat = np.asarray(np.memmap(path, dtype=f"{kind[0]}{int(kind[1:]) // 8}", mode="r+"))
    return flat.reshape([int(length) for length in shape] or [-1])


def forget() -> int:
    mapped.cache_clear()
    keyed_peers.forget()
    return 0


def kll_median(k: int, values: Array) -> Any:
    sketch = datasketches.kll_doubles_sketch(k)
    sketch.update(values)
    return sketch.get_quantiles(np.linspace(0, 1, 101).tolist())[50]


def duckdb_intersection(left: Array, right: Array) -> int:
    duckdb.register("a", pa.table({"k": left}))
    duckdb.register("b", pa.table({"k": right}))
    return len(duckdb.execute("select k from a intersect select k from b").fetchnumpy()["k"])


def duckdb_distinct(keys: Array) -> Any:
    rows = ONE_THREAD.from_arrow(pa.table({"k": keys}))
    return rows.aggregate("approx_count_distinct(k)").fetchall()[0][0]


def exact_sum(values: Array) -> Any:
    total = xsum.xsum_large_accumulator()
    xsum.xsum_add(total, values)
    return xsum.xsum_round(total)


def along(reduce: Callable[..., Array], axis: int, values: Array, results: Array) -> Any:
    """The results go where the benchmark can compare them all with its own."""
    return reduce(values, axis=axis, out=results)[0]


def histogram(values: Array, results: Array) -> Any:
    results[:] = fast_histogram.histogram1d(values, bins=len(results), range=(-4, 4))
    return results[0]


def whole_median(values: Array, results: Array) -> Any:
    results[0] = np.median(values)
    return results[0]


def weighted_median(values: Array, weights: Array, results: Array) -> Any:
    results[:] = np.quantile(values, 0.5, axis=0, weights=weights, method="inverted_cdf")
    return results[0]


def sorted_quantiles(values: Array, results: Array) -> Any:
    indices = np.linspace(0, len(values) - 1, len(results))
    ordered = np.sort(values)
    low = indices.astype(np.intp)
    high = np.minimum(low + 1, len(values) - 1)
    results[:] = ordered[low] + (ordered[high] - ordered[low]) * (indices - low)
    return results[0]


def add_field(field: Array, sums: Array) -> int:
    sums += field
    return 0


def scatter(values: Array, cells: Array, sums: Array) -> Any:
    sums[:] = np.bincount(cells, weights=values, minlength=len(sums))
    return sums[0]


def fill_from(name: str, values: Array) -> int:
    """Repeats a real data set, less its NaNs, until the array is full."""
    data = np.load(f"{os.environ['SHEAF_DATA_DIR']}/{name}.npy")
    values[:] = np.resize(data[~np.isnan(data)], len(values))
    return 0


ALONG_AXES: dict[str, Callable[..., Any]] = {
    "mean": np.mean,
    "variance": functools.partial(np.var, ddof=1),
    "max": np.max,
    "median": np.median,
    "nanmedian": np.nanmedian,
}
PEERS: dict[str, Callable[..., Any]] = {
    "forget": forget,
    "etopo40_elevation": functools.partial(fill_from, "etopo40_elevation"),
    "flights_arr_delay": functools.partial(fill_from, "flights_arr_delay"),
    "xsum": exact_sum,
    "min": np.min,
    "max": np.max,
    "sum": np.sum,
    "var": functools.partial(np.var, ddof=1),
    "nanmax": np.nanmax,
    "histogram": histogram,
    "whole_median": whole_median,
    "weighted_median": weighted_median,
    "sorted_quantiles": sorted_quantiles,
    "add_field": add_field,
    "scatter": scatter,
    **{
        f"{name}{axis}": functools.partial(along, reduce, axis)
        for name, reduce in ALONG_AXES.items()
        for axis in range(2)
    },
    **keyed_peers.PEERS,
    "intersect": duckdb_intersection,
    "duckdb_distinct": duckdb_distinct,
    "tdigest": lambda values: pc.tdigest(pa.array(values), q=0.5, delta=100)[0].as_py(),
    "median": np.median,
    "polars_median": lambda values: pl.Series(values).median(),
    "kll269": functools.partial(kll_median, 269),
    "kll2900": functools.partial(kll_median, 2900),
}


def main() -> None:
    for line in sys.stdin:
        peer, repeats, *names = line.split()
        work = functools.partial(PEERS[peer], *map(mapped, names))
        answers = [work() for _ in range(int(repeats))]
        print(float(answers[-1]), flush=True)


if __name__ == "__main__":
    main()
