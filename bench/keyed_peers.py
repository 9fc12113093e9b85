"""The engines' group-by. The arrays are values, and then keys or their offsets and bytes."""

import functools
from collections.abc import Callable
from typing import Any

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.compute as pc  # type: ignore[import-untyped]
from numpy.typing import NDArray

Array = NDArray[Any]
inputs: dict[str, Any] = {}
answers: dict[str, Any] = {}


def forget() -> None:
    inputs.clear()
    answers.clear()


def table_of(values: Array, keys: Array, text: Array | None = None) -> Any:
    if text is None:
        return pa.table({"k": keys, "v": values})
    strings = pa.StringArray.from_buffers(len(values), pa.py_buffer(keys), pa.py_buffer(text))
    return pa.table({"k": strings, "v": values})


def with_arrow(work: str, table: Any) -> Any:
    how = ("v", work, pc.VarianceOptions(ddof=1)) if work == "variance" else ("v", work)
    return table.group_by("k").aggregate([how])


def with_duckdb(work: str, table: Any) -> Any:
    return duckdb.from_arrow(table).aggregate(f"k, {work}(v)").to_arrow_table()


def with_polars(work: str, frame: pl.DataFrame) -> pl.DataFrame:
    values = pl.col("v")
    how = {"sum": values.sum, "min": values.min, "variance": values.var}[work]
    return frame.lazy().group_by("k").agg(how()).collect()


ENGINES: dict[str, Callable[[str, Any], Any]] = {
    "Arrow": with_arrow,
    "DuckDB": with_duckdb,
    "Polars": with_polars,
}


def group_by(engine: str, work: str, *arrays: Array) -> int:
    """The first call, which is not timed, puts the input in the engine's own form."""
    if engine not in inputs:
        table = table_of(*arrays)
        inputs[engine] = pl.from_arrow(table) if engine == "Polars" else table
    answers[engine] = ENGINES[engine](work, inputs[engine])
    return len(answers[engine])


def count_agreeing(rows: Array, results: Array, keys: Array, text: Array | None = None) -> int:
    """The engines whose every key and result is the same as Sheaf's, but for their rounding."""
    count = rows[0]
    ours = table_of(results[:count], keys[: count + (text is not None)], text)
    agreeing = 0
    for answer in answers.values():
        theirs = pl.DataFrame(answer).sort("k")
        agreeing += bool(
            theirs["k"].equals(pl.Series(ours["k"]))
            and np.allclose(theirs[:, 1].to_numpy(), ours["v"], rtol=1e-9, atol=1e-9)
        )
    return agreeing


PEERS: dict[str, Callable[..., int]] = {
    "count_agreeing": count_agreeing,
    **{
        f"{engine}_{work}": functools.partial(group_by, engine, work)
        for engine in ENGINES
        for work in ("sum", "min", "variance")
    },
}
