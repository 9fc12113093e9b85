"""Exact quantiles and histograms against NumPy itself. SHEAF_LIBRARY is the library under test."""

import ctypes
import os
import unittest

import numpy as np

SHEAF = ctypes.CDLL(os.environ["SHEAF_LIBRARY"])
SHEAF.sheaf_last_error.restype = ctypes.c_char_p
TYPES = {"int32": 1, "int64": 2, "float32": 3, "float64": 4}
METHODS = """inverted_cdf averaged_inverted_cdf closest_observation interpolated_inverted_cdf hazen
weibull linear median_unbiased normal_unbiased lower higher midpoint nearest""".split()


class View(ctypes.Structure):
    _fields_ = (("private", ctypes.c_uint64 * 20),)


class Output(ctypes.Structure):
    _fields_ = (
        ("type", ctypes.c_int),
        ("data", ctypes.c_void_p),
        ("capacity", ctypes.c_size_t),
        ("count", ctypes.c_size_t),
    )


class Options(ctypes.Structure):
    _fields_ = (
        ("size", ctypes.c_size_t),
        ("mask", ctypes.c_void_p),
        ("second", ctypes.POINTER(View)),
        ("skip_nan", ctypes.c_uint64),
    )


SHEAF.sheaf_strided.restype = View


def check(status):
    assert status == 0, SHEAF.sheaf_last_error()


def view(x):
    shape, strides = x.ctypes.shape, x.ctypes.strides
    data = ctypes.c_void_p(x.ctypes.data)
    return SHEAF.sheaf_strided(TYPES[x.dtype.name], data, ctypes.c_size_t(x.ndim), shape, strides)


def output(results):
    return ctypes.byref(Output(TYPES["float64"], results.ctypes.data, results.size))


def options(weights, skip_nan=False):
    second = None if weights is None else ctypes.pointer(view(weights))
    return ctypes.byref(Options(ctypes.sizeof(Options), None, second, skip_nan))


def quantile(x, p, axis, method, weights=None, skip_nan=False):
    p = np.asarray(p, dtype=float)
    results = np.empty((*np.delete(x.shape, axis), len(p)))
    asked = ctypes.c_void_p(p.ctypes.data), ctypes.c_size_t(len(p)), METHODS.index(method)
    axes = sum(1 << a for a in axis)
    given = options(weights, skip_nan)
    check(SHEAF.sheaf_exact_quantiles_axes(None, view(x), axes, given, *asked, output(results)))
    return np.moveaxis(results, -1, 0)


def combine(spec, x, count, weights=None):
    fn, acc, results = ctypes.c_void_p(), ctypes.c_void_p(), np.empty(count)
    check(SHEAF.sheaf_fn_parse(spec.encode(), TYPES[x.dtype.name], ctypes.byref(fn)))
    check(SHEAF.sheaf_acc_create(fn, ctypes.byref(acc)))
    check(SHEAF.sheaf_acc_add_with(None, acc, view(x), options(weights)))
    check(SHEAF.sheaf_acc_extract(acc, output(results)))
    SHEAF.sheaf_acc_free(acc)
    SHEAF.sheaf_fn_free(fn)
    return results


class AgainstNumPy(unittest.TestCase):
    def setUp(self):
        self.random = np.random.default_rng(int(os.environ.get("SHEAF_SEED", "1")))

    def probabilities(self):
        """NumPy's ranks are not moved by rounding at multiples of 1/64, or at random points."""
        return np.concatenate([np.arange(65) / 64, self.random.random(20)])

    def test_every_method_at_every_short_length(self):
        for n in [*range(1, 40), 64, 129, 600, 140000]:
            x, p = self.random.normal(size=(n, 2)), self.probabilities()
            for method in METHODS:
                expected = np.quantile(x, p, axis=0, method=method)
                found = quantile(x, p, [0], method)
                np.testing.assert_allclose(found, expected, 0, 1e-12, err_msg=f"{method} of {n}")

    def test_any_axes_of_any_type(self):
        for dtype in TYPES:
            x = (self.random.normal(size=(7, 20, 18)) * 1000).astype(dtype)[::-1].swapaxes(0, 2)
            for axis in [(0,), (1,), (2,), (0, 2), (0, 1, 2)]:
                p = self.probabilities()
                expected = np.quantile(x.astype(float), p, axis=axis)
                np.testing.assert_array_equal(quantile(x, p, axis, "linear"), expected)

    def test_skipping_nan(self):
        x, p = self.random.normal(size=(30, 50)), self.probabilities()
        x[1:][self.random.random((29, 50)) < 0.3] = np.nan
        for method in METHODS:
            expected = np.nanquantile(x, p, axis=0, method=method)
            found = quantile(x, p, [0], method, skip_nan=True)
            np.testing.assert_allclose(found, expected, 0, 1e-12, err_msg=method)

    def test_weights(self):
        for n in [1, 2, 8, 100, 3000, 140000]:
            x, p = self.random.normal(size=(3, n)), self.probabilities()
            weights = self.random.integers(0, 4, x.shape)
            weights[:, 0] = 1
            expected = np.quantile(x, p, axis=1, weights=weights, method="inverted_cdf")
            np.testing.assert_array_equal(quantile(x, p, [1], "inverted_cdf", weights), expected)

    def test_a_decimal_wins_where_rounding_moves_numpys_rank(self):
        for method, n, expected in [
            ("inverted_cdf", 25, 7),
            ("averaged_inverted_cdf", 25, 7.5),
            ("higher", 26, 8),
            ("midpoint", 26, 8),
            ("linear", 26, 8),
            ("weibull", 24, 7),
        ]:
            self.assertEqual(quantile(np.arange(1.0, n + 1), [0.28], [0], method), [expected])

    def test_histograms(self):
        for _ in range(50):
            bins = int(self.random.integers(1, 300))
            low, high = sorted(self.random.normal(size=2).round(2).tolist())
            edges = np.linspace(low, high + 1, bins + 1)
            x = np.concatenate([edges, np.nextafter(edges, -9), np.nextafter(edges, 9)])
            weights = self.random.integers(-9, 9, len(x))
            spec = f"histogram({bins},low={low},high={high + 1})"
            for name, given in [(spec, None), (f"weighted_{spec}", weights)]:
                expected, _ = np.histogram(x, bins, (low, high + 1), weights=given)
                np.testing.assert_array_equal(combine(name, x, bins, given), expected, name)


if __name__ == "__main__":
    unittest.main()
