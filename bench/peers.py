"""The benchmark's Python peers. Each line of input names one, and the arrays that it is to take."""

import functools
import sys
from collections.abc import Callable
from typing import Any

import datasketches  # type: ignore[import-untyped]
import duckdb
import numpy as np
import polars as pl
import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.compute as pc  # type: ignore[import-untyped]
from numpy.typing import NDArray

Array = NDArray[Any]
ONE_THREAD = duckdb.connect(config={"threads": 1})


@functools.cache
def mapped(name: str) -> Array:
    kind, path = name.split(":")
    return np.asarray(np.memmap(path, dtype={"f64": np.float64, "i64": np.int64}[kind], mode="r+"))


def forget() -> int:
    mapped.cache_clear()
    return 0


def kll_median(k: int, values: Array) -> Any:
    sketch = datasketches.kll_doubles_sketch(k)
    sketch.update(values)
    return sketch.get_quantiles(np.linspace(0, 1, 101).tolist())[50]


def duckdb_sums(keys: Array, values: Array) -> int:
    rows = duckdb.from_arrow(pa.table({"k": keys, "v": values}))
    return len(rows.aggregate("k, sum(v)").fetchnumpy()["k"])


def polars_sums(keys: Array, values: Array) -> int:
    return len(pl.DataFrame({"k": keys, "v": values}).group_by("k").sum())


def arrow_sums(keys: Array, values: Array) -> int:
    return len(pa.table({"k": keys, "v": values}).group_by("k").aggregate([("v", "sum")]))


def duckdb_intersection(left: Array, right: Array) -> int:
    duckdb.register("a", pa.table({"k": left}))
    duckdb.register("b", pa.table({"k": right}))
    return len(duckdb.table("a").intersect(duckdb.table("b")).fetchnumpy()["k"])


def duckdb_distinct(keys: Array) -> Any:
    rows = ONE_THREAD.from_arrow(pa.table({"k": keys}))
    return rows.aggregate("approx_count_distinct(k)").fetchall()[0][0]


PEERS: dict[str, Callable[..., Any]] = {
    "forget": forget,
    "min": np.min,
    "max": np.max,
    "sum": np.sum,
    "var": functools.partial(np.var, ddof=1),
    "duckdb": duckdb_sums,
    "polars": polars_sums,
    "arrow": arrow_sums,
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
        peer, *arrays = line.split()
        print(float(PEERS[peer](*map(mapped, arrays))), flush=True)


if __name__ == "__main__":
    main()
