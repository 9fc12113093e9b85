"""The functions against NumPy, and against fractions where NumPy rounds."""

import numpy as np
import pytest
import sheaf
from oracles import DTYPES, along, drawn, exact_mean, exact_sum, exact_var, same
from sheaf._distributions import METHODS

AXES = [None, 0, -1, (2, 0), (), (0, 1, 2)]


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("axis", AXES)
def test_reductions(dtype, axis, batches):
    x = drawn(dtype, (5, 8, 3)).transpose(2, 0, 1)[:, ::-1, ::2]
    same(sheaf.sum(x, axis, dtype=float), along(exact_sum, x, axis))
    same(sheaf.mean(x, axis), along(exact_mean, x, axis))
    same(sheaf.var(x, axis), along(exact_var, x, axis))
    same(sheaf.norm(x, axis, ord=1, dtype=float), along(exact_sum, np.abs(x), axis))
    for ours, theirs in [(sheaf.min, np.min), (sheaf.max, np.max)]:
        same(ours(x, axis, keepdims=True), theirs(x, axis, keepdims=True))
        assert ours(x, axis).dtype == x.dtype
    if not isinstance(axis, tuple):
        same(sheaf.argmin(x, axis), np.argmin(x, axis))
        same(sheaf.argmax(x, axis, keepdims=True), np.argmax(x, axis, keepdims=True))


@pytest.mark.parametrize("dtype", [*DTYPES, "?"])
def test_short_arrays_give_what_others_do(dtype):
    x = drawn(dtype if dtype != "?" else "i1", 9).astype(dtype)
    for name in "sum count min max argmin argmax norm mean var std".split():
        short, general = getattr(sheaf, name)(x), getattr(sheaf, name)(x, 0)
        assert (short, type(short)) == (general, type(general))


def test_sums_are_exact():
    assert sheaf.sum([1e100, 1.0, -1e100]) == 1
    assert sheaf.sum(np.array([2**62, 2**62, -(2**62) + 1])) == 2**62 + 1
    assert sheaf.sum(np.array([2**63, 5], "u8")) == 2**63 + 5
    assert sheaf.sum([2.0**24, 1, 2.0**-60], dtype="f4") == 2**24 + 2
    assert sheaf.dot([1e200, 3, -1e200], [1e200, 2, 1e200]) == 6
    assert sheaf.norm([3 * 2.0**600, 4 * 2.0**600]) == 5 * 2.0**600
    assert sheaf.std([1, 3, 5], ddof=1) == 2
    assert sheaf.sum(np.float32(2)) == 2
    with pytest.raises(OverflowError):
        sheaf.sum(np.array([2**62, 2**62]))


@pytest.mark.parametrize("axis", [None, 0, 1])
def test_each_way_to_leave_values_out(axis, batches):
    x = drawn("f8", (9, 7))
    x[1, 2], x[3, 4] = np.nan, -999
    mask = drawn("f8", x.shape, 2) > 1
    where = np.arange(7) != 5
    found = sheaf.sum(np.ma.array(x, mask=mask), axis, where=where, skipna=True, fill=-999)
    same(found, along(exact_sum, x, axis, ~mask & where & ~np.isnan(x) & (x != -999)))
    same(sheaf.count(np.ma.array(x, mask=mask), axis), np.sum(~mask, axis))


def test_weights_lie_along_the_axis_or_broadcast(batches):
    x = drawn("i2", (4, 4, 3))
    w = np.array([1.0, 2, 4, 1])
    same(sheaf.mean(x[..., 0], 0, weights=w), np.average(x[..., 0], 0, w))
    same(sheaf.mean(x, 1, weights=w[:, None]), np.average(x, 1, w))
    both = np.outer([1, 1, 2], w)
    same(sheaf.mean(x, (2, 0), weights=both), np.average(x, (2, 0), both))
    same(sheaf.mean(x[0], (1, 0), weights=both), np.average(x[0], (1, 0), both))
    assert sheaf.std([0, 4, 9], weights=np.ma.array([1, 1, 5], mask=[0, 0, 1])) == 2


def test_no_values():
    nothing = np.empty((0, 2))
    same(sheaf.sum(nothing, 0), [0, 0])
    same(sheaf.max(nothing, 1), [])
    same(sheaf.mean([]), np.nan)
    same(sheaf.median([]), np.nan)
    same(sheaf.min([np.nan], skipna=True), np.nan)
    gaps = np.ma.array([[0, 7], [0, 8]], mask=[[0, 1], [0, 1]])
    same(sheaf.max(gaps, 0, dtype=float), [0, np.nan])
    same(sheaf.min(gaps, 1), [0, 0])
    for call in [
        lambda: sheaf.min(nothing),
        lambda: sheaf.argmax(nothing, 0),
        lambda: sheaf.max(gaps, 0),
        lambda: sheaf.argmin(gaps, 0),
        lambda: sheaf.quantile(gaps, 0.5, 0, method="lower"),
        lambda: sheaf.median([1, 2], weights=[0, 0]),
    ]:
        with pytest.raises(ValueError, match="no values"):
            call()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("axis", [None, 1, (0, -1)])
def test_quantiles(method, axis, batches):
    x = drawn("i2", (3, 17, 4)).astype(float)
    x[1, 5, 2] = np.nan if axis else 0
    for p, keepdims in [(0.375, False), ([[0, 0.25], [0.875, 1]], True)]:
        found = sheaf.quantile(x, p, axis, method=method, keepdims=keepdims)
        expected = np.quantile(x, p, axis, method=method, keepdims=keepdims)
        assert np.shape(found) == np.shape(expected)
        np.testing.assert_allclose(found, expected, atol=1e-9)


def test_medians():
    x = drawn("f4", (9, 6))
    w = np.arange(9.0)
    same(sheaf.median(x, 0, weights=w), np.quantile(x, 0.5, 0, weights=w, method="inverted_cdf"))
    x[2:4, 3] = np.nan
    same(sheaf.median(x, 0, skipna=True), np.nanmedian(x, 0))
    same(sheaf.median([1, np.nan, 2]), np.nan)
    assert sheaf.quantile([2**62 + 1, 0], 1, method="lower") == 2**62 + 1


@pytest.mark.parametrize("bins", [(7, None), (5, (-2, 3)), ([-9, 0, 0.1, 50], None)])
@pytest.mark.parametrize("x", [drawn("f8", (20, 9)), drawn("i1", 50), np.ones(3), np.empty(0)])
def test_histograms(x, bins):
    for weights in [None, drawn("i2", x.shape).astype(float)]:
        ours, theirs = (m.histogram(x, *bins, weights=weights) for m in (sheaf, np))
        same(ours[0], theirs[0])
        same(ours[1], theirs[1])


def test_combine(batches):
    x = drawn("i4", (30, 4))
    count, top, mean = sheaf.combine("count,top(2),mean", x, 0, keepdims=True)
    same(count, [[30] * 4])
    same(top, [np.sort(x, 0)[:-3:-1].T])
    same(mean, [along(exact_mean, x, 0)])
    keys, (sums, places) = sheaf.combine("sum,argmax", x, by=[7, 3, 7, 9])
    same(keys, [3, 7, 9])
    same(sums, [x[:, 1].sum(), x[:, ::2].sum(), x[:, 3].sum()])
    assert x.flat[places[0]] == x[:, 1].max()
    keys, lists = sheaf.combine("top(2)", [1, 5, 2], by=["é", "a", "é"])
    assert (keys.tolist(), lists.tolist()) == (["a", "é"], [[5, None], [2, 1]])
    assert sheaf.combine("correlation", [1, 2, 3], second=[5, 3, 1]) == -1
    assert sheaf.combine("unique(16)", ["a", "b", "a"]) == 2


def test_sets():
    a, b = drawn("i1", (9, 20)), drawn("i2", 300) // 200
    same(sheaf.intersect(a, b), np.intersect1d(a, b))
    same(sheaf.difference(a, b), np.setdiff1d(a, b))
    same(sheaf.union(a, b, []), np.union1d(a, b))
    same(sheaf.difference([1, 1, 1, 2], np.ma.array([1, 2], mask=[0, 1]), copies=True), [1, 1, 2])
    assert sheaf.intersect(np.array([2**60 + 1], "u8"), {2**60 + 1}).tolist() == [2**60 + 1]
    assert sheaf.union(["b", "a"], np.array(["c", "a"])).tolist() == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("error", "cause", "call"),
    [
        (np.exceptions.AxisError, "axis 1", lambda: sheaf.sum([1], 1)),
        (ValueError, "repeated", lambda: sheaf.sum([[1]], (0, 0))),
        (ValueError, "where has shape", lambda: sheaf.sum([1, 2], where=[True] * 3)),
        (TypeError, "booleans", lambda: sheaf.sum([1, 2], where=[0.5, 1])),
        (TypeError, "'skip_na'", lambda: sheaf.sum([1], skip_na=True)),
        (TypeError, "'second'", lambda: sheaf.sum([1], second=[1])),
        (TypeError, "complex", lambda: sheaf.sum(np.ones(2, complex))),
        (TypeError, "datetime", lambda: sheaf.max(np.ones(2, "M8[s]"))),
        (TypeError, "array of objects", lambda: sheaf.sum([1, None])),
        (TypeError, "strings", lambda: sheaf.sum(["1"])),
        (TypeError, "only strings", lambda: sheaf.combine("sum", [1, 2], by=["a", 1])),
        (TypeError, "no one type", lambda: sheaf.sum([2**53 + 1, 0.0])),
        (TypeError, "generator", lambda: sheaf.sum(x for x in [1])),
        (TypeError, "exactly", lambda: sheaf.union([2**62 + 1], [0.5])),
        (ValueError, "axes|rank", lambda: sheaf.sum(np.ones((1,) * 8))),
        (ValueError, "does not use second", lambda: sheaf.combine("sum", [1], second=[1])),
        (ValueError, "needs second", lambda: sheaf.combine("covariance", [1])),
        (ValueError, "summ", lambda: sheaf.combine("summ", [1])),
        (ValueError, "one length", lambda: sheaf.dot([1, 2], [1])),
        (ValueError, "1.5", lambda: sheaf.quantile([1], 1.5)),
        (ValueError, "not finite", lambda: sheaf.histogram([1, np.nan])),
        (ValueError, "gpu", lambda: sheaf.sum([1], on="gpu")),
    ],
)
def test_errors_name_the_cause(error, cause, call):
    with pytest.raises(error, match=cause):
        call()
