"""Seeded arrays, and right answers from fractions."""

from fractions import Fraction

import numpy as np

DTYPES = "i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8".split()


def drawn(dtype, shape, seed=1):
    random = np.random.default_rng(seed)
    if np.dtype(dtype).kind == "f":
        return (random.normal(size=shape) * 2.0 ** random.integers(-9, 9, shape)).astype(dtype)
    limits = np.iinfo(dtype)
    return random.integers(max(limits.min, -(2**50)), min(limits.max, 2**50), shape).astype(dtype)


def exact_sum(values):
    return sum(map(Fraction, values), Fraction())


def exact_mean(values):
    return exact_sum(values) / len(values)


def exact_var(values):
    mean = exact_mean(values)
    return exact_mean([(Fraction(value) - mean) ** 2 for value in values])


def along(function, x, axis, where=True):
    """The function of each cell's list of values, rounded to float64."""
    axes = tuple(range(x.ndim)) if axis is None else np.atleast_1d(axis).tolist()
    last = range(-len(axes), 0)
    values = np.moveaxis(x, axes, last)
    taken = np.moveaxis(np.broadcast_to(where, x.shape), axes, last)
    out = np.empty(values.shape[: x.ndim - len(axes)])
    for cell in np.ndindex(out.shape):
        out[cell] = function(values[cell][taken[cell]].tolist())
    return out


def same(actual, expected):
    assert np.shape(actual) == np.shape(expected)
    np.testing.assert_array_equal(actual, expected)
