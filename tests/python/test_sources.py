"""Each kind of array is read rightly, and in place."""

import tracemalloc
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sheaf
import xarray as xr
from oracles import DTYPES, along, drawn, exact_mean, exact_sum, same

NAMES = ["short", "é", "", "a name that is too long for a view to hold"]


def chunked(values, cuts, dtype=None):
    """Its chunks begin at offsets that are no multiple of 8."""
    whole = pa.array(values, dtype)
    ends = [*cuts, len(values)]
    return pa.chunked_array([whole[a:b] for a, b in zip([0, *cuts], ends, strict=True)])


def test_odd_numpy_arrays(tmp_path):
    x = drawn("f8", 50)
    records = np.zeros(50, [("flag", "u1"), ("x", "f8")])
    records["x"] = x
    np.save(tmp_path / "x.npy", x)
    exporter = SimpleNamespace(__dlpack__=x.__dlpack__, __dlpack_device__=x.__dlpack_device__)
    mapped = np.load(tmp_path / "x.npy", mmap_mode="r")
    for form in [x.astype(">f8"), records["x"], mapped, exporter, x.tolist(), memoryview(x)]:
        assert sheaf.sum(form) == float(exact_sum(x.tolist()))
    assert sheaf.sum([np.ma.array([1, 2], mask=[0, 1]), [4, 8]]) == 13
    assert sheaf.sum([[np.ma.array([1, 2], mask=[0, 1])]]) == 1
    assert sheaf.sum([[2**63 + 1, 5]]) == 2**63 + 6


@pytest.mark.parametrize("dtype", [*DTYPES, "?"])
def test_arrow_numbers_with_nulls(dtype, batches):
    x = drawn("i1" if dtype == "?" else dtype, 70).astype(dtype)
    is_null = drawn("f8", 70, 2) > 1
    whole = pa.array(x, mask=is_null)
    kept = np.ma.array(x, mask=is_null)
    cut = pa.chunked_array([whole[:3], whole[3:3], whole[3:41], whole[41:]])
    for column in [whole, cut, *([] if dtype == "f2" else [cut.dictionary_encode()])]:
        assert sheaf.sum(column, dtype=float) == float(exact_sum(kept.compressed().tolist()))
        assert sheaf.argmax(column) == kept.argmax()
        assert sheaf.quantile(column, 0, method="lower") == kept.min()


def test_columns_with_unlike_chunks_stay_aligned(batches):
    x = [None if i % 7 == 0 else i for i in range(40)]
    y = [None if i % 5 == 0 else i % 3 for i in range(40)]
    where = np.arange(40) % 4 > 0
    expected = sum(a * b for a, b, w in zip(x, y, where, strict=True) if a and b and w)
    assert sheaf.dot(chunked(x, [9, 20]), chunked(y, [3, 20, 31]), where=where) == expected


@pytest.mark.parametrize(
    "make",
    [
        lambda keys: chunked(keys, [5, 17]),
        lambda keys: chunked(keys, [3], pa.large_string()),
        lambda keys: chunked(keys, [3], pa.string_view()),
        lambda keys: chunked(keys, [9]).dictionary_encode(),
        lambda keys: pl.concat([pl.Series(keys[:9]), pl.Series(keys[9:])], rechunk=False),
        lambda keys: pl.Series(keys, dtype=pl.Categorical),
        pd.Series,
        lambda keys: pd.Series(keys, dtype="category"),
    ],
)
def test_string_keys(make, batches):
    keys = [NAMES[i * i % 7 % 4] for i in range(40)] + NAMES
    x = np.arange(len(keys))
    found = sheaf.combine("sum", chunked(x, [11]), by=make(keys))
    assert dict(zip(*found, strict=True)) == {k: x[np.array(keys) == k].sum() for k in NAMES}
    assert sheaf.union(make([*keys, None]), ["z"]).tolist() == sorted([*NAMES, "z"])
    with pytest.raises(ValueError, match="keys are missing"):
        sheaf.combine("count", 1 + np.append(x, 0), by=make([*keys, None]))


def test_frames():
    assert sheaf.sum(pd.Series([1, None, 4], dtype="Int64")) == 5
    for nullable in (pd.array, pd.Index):
        assert sheaf.sum(nullable([2**60, None, 1], dtype="Int64")) == 2**60 + 1
    keys = pa.array(["a", None, "a"])
    assert sheaf.combine("sum", [1, 2, 4], by=keys, where=[True, False, True])[1].tolist() == [5]
    with pytest.raises(TypeError, match="extension"):
        sheaf.mean(pd.Series(pd.period_range("2020", periods=3, freq="M")))
    assert sheaf.sum(pl.Series([1, None, 4])) == 5
    assert sheaf.sum(pa.chunked_array([], pa.int32())) == 0
    same(sheaf.sum(pd.Series([1, np.nan])), np.nan)
    with pytest.raises(TypeError, match="one column"):
        sheaf.sum(pl.DataFrame({"x": [1]}))
    with pytest.raises(TypeError, match="Arrow type 'ts"):
        sheaf.max(pa.array([1], pa.timestamp("s")))


def test_xarray_reduces_with_them():
    field = xr.DataArray(drawn("f4", (6, 3, 4)), dims=["time", "y", "x"])
    same(field.reduce(sheaf.mean, ["time", "x"]), along(exact_mean, field.values, (0, 2)))
    same(field.reduce(sheaf.max, "y", skipna=True), field.max("y"))
    assert field.reduce(sheaf.sum) == sheaf.sum(field) == along(exact_sum, field.values, None)


def test_xarray_operands_line_up_by_name():
    x = xr.DataArray([[1.0, 2], [4, 8]], dims=["a", "b"])
    assert sheaf.sum(x, where=xr.DataArray([True, False], dims="a")) == 3
    same(sheaf.mean(x, 1, weights=xr.DataArray([[1, 0], [0, 1]], dims=["b", "a"])), [1, 8])


def test_nothing_is_copied():
    x = drawn("f8", 1 << 20)
    nulls = pa.array(x, mask=x > 9)
    forms = [x.reshape(1024, -1).T[::-1], np.ma.masked_greater(x, 9), nulls, pd.Series(x)]
    forms += [pa.chunked_array([nulls, nulls[5:]]), pl.from_arrow(nulls), xr.DataArray(x)]
    for form in forms:
        sheaf.max(form)
        tracemalloc.start()
        sheaf.max(form)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert peak < x.size / 16


def test_arrow_memory_is_released():
    before = pa.total_allocated_bytes()
    assert sheaf.sum(chunked(list(range(1000)), [10])) == 499500
    assert pa.total_allocated_bytes() == before
