"""Arrow, DuckDB and Polars. A loader puts arrays in an engine's own form, and returns the work to
time. A keyed table's arrays are values, and then either keys or their offsets and bytes."""

from collections.abc import Callable
from functools import partial
from typing import Any

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.compute as pc  # type: ignore[import-untyped]
from numpy.typing import NDArray

Array = NDArray[Any]
Work = Callable[[], Any]
PERCENTILES = np.linspace(0, 1, 101).tolist()

# Each engine's last result, whose rows are in no order. It is sorted and checked after the timing.
last_tables: dict[str, Any] = {}


def keeping_table(engine: str, query: Work) -> Work:
    return lambda: last_tables.update({engine: query()})


def table_of(values: Array, keys: Array, text: Array | None = None) -> Any:
    if text is None:
        return pa.table({"k": keys, "v": values})
    strings = pa.StringArray.from_buffers(len(values), pa.py_buffer(keys), pa.py_buffer(text))
    return pa.table({"k": strings, "v": values})


def database_of(**tables: Any) -> duckdb.DuckDBPyConnection:
    """DuckDB plans with the least and greatest keys of its own tables, which Arrow's lack."""
    database = duckdb.connect()
    for name, table in tables.items():
        database.from_arrow(table).create(name)
    return database


def arrow_group_by(function: str, table: Any) -> Work:
    options = pc.VarianceOptions(ddof=1) if function == "variance" else None
    return lambda: table.group_by("k").aggregate([("v", function, options)])


def duckdb_group_by(function: str, table: Any) -> Work:
    database = database_of(t=table)
    return lambda: database.sql(f"select k, {function}(v) from t group by k").to_arrow_table()


def polars_group_by(function: str, table: Any) -> Work:
    values = pl.col("v")
    aggregate = {"sum": values.sum, "min": values.min, "variance": values.var}[function]
    return pl.DataFrame(table).lazy().group_by("k").agg(aggregate()).collect


GROUP_BY = {"Arrow": arrow_group_by, "DuckDB": duckdb_group_by, "Polars": polars_group_by}


def group_by(engine: str, function: str, *arrays: Array) -> Work:
    return keeping_table(engine, GROUP_BY[engine](function, table_of(*arrays)))


def duckdb_intersection(left: Array, right: Array) -> Work:
    database = database_of(a=pa.table({"k": left}), b=pa.table({"k": right}))
    query = "select k from a intersect select k from b"
    return keeping_table("DuckDB", lambda: database.sql(query).to_arrow_table())


def duckdb_distinct(keys: Array) -> Work:
    database = database_of(t=pa.table({"k": keys}))
    database.execute("set threads = 1")
    return lambda: database.execute("select approx_count_distinct(k) from t").fetchall()[0][0]


def arrow_tdigest(values: Array, results: Array) -> Work:
    column = pa.array(values)
    return lambda: np.copyto(results, pc.tdigest(column, q=PERCENTILES, delta=100).to_numpy())


def count_agreeing(results: Array, keys: Array, text: Array | None = None) -> int:
    """How many engines gave the same keys as Sheaf, and the same results but for rounding."""
    ours = table_of(results, keys, text)
    agreeing = 0
    for table in last_tables.values():
        theirs = pl.DataFrame(table).sort("k")
        agreeing += bool(
            theirs["k"].equals(pl.Series(ours["k"]))
            and np.allclose(theirs[:, 1].to_numpy(), results, rtol=1e-9, atol=1e-9)
        )
    return agreeing


def is_duckdb_intersection(members: Array) -> bool:
    return np.array_equal(np.sort(last_tables["DuckDB"]["k"].to_numpy()), members)


LOADERS: dict[str, Callable[..., Work]] = {
    "duckdb_intersection": duckdb_intersection,
    "duckdb_distinct": duckdb_distinct,
    "arrow_tdigest": arrow_tdigest,
    "polars_median": lambda values: pl.Series(values).median,
    **{
        f"{engine}_{function}": partial(group_by, engine, function)
        for engine in GROUP_BY
        for function in ("sum", "min", "variance")
    },
}
CHECKS: dict[str, Callable[..., Any]] = {
    "count_agreeing": count_agreeing,
    "is_duckdb_intersection": is_duckdb_intersection,
}
