"""The benchmark's Python peers. A line of input has a verb, a peer's name and its arrays.

prepare  does the work that is not timed, and answers with how many calls a run will make
run      makes those calls, and answers with what the last one returned
once     makes one call, with nothing prepared
forget   has no name or arrays, and drops all that was prepared
"""

import os
import sys
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import datasketches  # type: ignore[import-untyped]
import engine_peers
import fast_histogram  # type: ignore[import-untyped]
import numpy as np
import xsum  # type: ignore[import-not-found]
from engine_peers import PERCENTILES, Array, Work

# A run on a short array is repeated to last this long, so that the pipe adds little to its time.
SHORT_ARRAY = 1 << 21
RUN_SECONDS = 0.01


def mapped(name: str) -> Array:
    kind, path, *shape = name.split(":")
    dtype = f"{kind[0]}{int(kind[1:]) // 8}"
    return np.asarray(np.memmap(path, dtype=dtype, mode="r+", shape=tuple(map(int, shape))))


def kll_quantiles(k: int, values: Array, results: Array) -> None:
    sketch = datasketches.kll_doubles_sketch(k)
    sketch.update(values)
    results[:] = sketch.get_quantiles(PERCENTILES)


def exact_sum(values: Array) -> Any:
    total = xsum.xsum_large_accumulator()
    xsum.xsum_add(total, values)
    return xsum.xsum_round(total)


def along(reduce: Callable[..., Array], axis: int, values: Array, results: Array) -> None:
    reduce(values, axis=axis, out=results)


def histogram(values: Array, results: Array) -> None:
    results[:] = fast_histogram.histogram1d(values, bins=len(results), range=(-4, 4))


def median_by_partition(values: Array) -> Any:
    """np.median asks for three ranks at once, but NumPy's vector selection serves only one."""
    middle = len(values) // 2
    parted = np.partition(values, middle)
    return parted[middle] if len(values) % 2 else (parted[:middle].max() + parted[middle]) / 2


def medians_by_sorting(skips_nan: bool, values: Array, results: Array) -> None:
    """Along axis 0, with NumPy's vector sort, which puts NaNs last."""
    ordered = np.sort(values, axis=0)
    counts = len(values) - (np.isnan(values).sum(axis=0) if skips_nan else 0)
    columns = np.arange(values.shape[1])
    results[:] = (ordered[(counts - 1) // 2, columns] + ordered[counts // 2, columns]) / 2


def weighted_median(values: Array, weights: Array, results: Array) -> None:
    results[:] = np.quantile(values, 0.5, axis=0, weights=weights, method="inverted_cdf")


def quantiles_by_sorting(values: Array, results: Array) -> None:
    indices = np.linspace(0, len(values) - 1, len(results))
    ordered = np.sort(values)
    low = indices.astype(np.intp)
    high = np.minimum(low + 1, len(values) - 1)
    results[:] = ordered[low] + (ordered[high] - ordered[low]) * (indices - low)


def add_field(field: Array, sums: Array) -> None:
    sums += field


def scatter(values: Array, cells: Array, sums: Array) -> None:
    sums[:] = np.bincount(cells, weights=values, minlength=len(sums))


def fill_from(name: str, values: Array) -> None:
    """Repeats a real data set, less its NaNs, until the array is full."""
    data = np.load(f"{os.environ['SHEAF_DATA_DIR']}/{name}.npy")
    values[:] = np.resize(data[~np.isnan(data)], len(values))


# "max" reduces a whole array, and "max0" reduces along axis 0 into an array of results.
REDUCTIONS: dict[str, Callable[..., Any]] = {
    "sum": np.sum,
    "mean": np.mean,
    "variance": partial(np.var, ddof=1),
    "max": np.max,
    "nanmax": np.nanmax,
    "min": np.min,
    "median": np.median,
    "nanmedian": np.nanmedian,
}
PEERS: dict[str, Callable[..., Any]] = {
    **REDUCTIONS,
    **{
        f"{name}{axis}": partial(along, reduce, axis)
        for name, reduce in REDUCTIONS.items()
        for axis in range(2)
    },
    "etopo40_elevation": partial(fill_from, "etopo40_elevation"),
    "flights_arr_delay": partial(fill_from, "flights_arr_delay"),
    "xsum": exact_sum,
    "histogram": histogram,
    "median_by_partition": median_by_partition,
    "medians_by_sorting": partial(medians_by_sorting, False),
    "nanmedians_by_sorting": partial(medians_by_sorting, True),
    "weighted_median": weighted_median,
    "quantiles_by_sorting": quantiles_by_sorting,
    "add_field": add_field,
    "scatter": scatter,
    "kll269": partial(kll_quantiles, 269),
    "kll2900": partial(kll_quantiles, 2900),
    **engine_peers.CHECKS,
}
prepared: dict[tuple[str, ...], tuple[Work, int]] = {}


def prepare(peer: str, *names: str) -> tuple[Work, int]:
    arrays = [mapped(name) for name in names]
    loader = engine_peers.LOADERS.get(peer)
    work = loader(*arrays) if loader else partial(PEERS[peer], *arrays)
    if arrays[0].size > SHORT_ARRAY:
        return work, 1
    return work, 1 + int(RUN_SECONDS / min(timeit.repeat(work, repeat=2, number=1)))


def answer(verb: str, *request: str) -> Any:
    if verb == "forget":
        prepared.clear()
        engine_peers.last_tables.clear()
        return None
    if verb == "once":
        return PEERS[request[0]](*map(mapped, request[1:]))
    if verb == "prepare":
        if request not in prepared:
            prepared[request] = prepare(*request)
        return prepared[request][1]
    work, calls = prepared[request]
    for _ in range(calls - 1):
        work()
    return work()


if __name__ == "__main__":
    for line in sys.stdin:
        print(float(answer(*line.split()) or 0), flush=True)
