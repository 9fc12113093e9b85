"""Exact quantiles and histograms."""

import operator
from functools import partial
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._batches import Axis, Input, Options
from ._chunk import Array, type_name
from ._combine import by_blocks_of_cells, reduced, with_dims
from ._reductions import Keywords

# In the order of sheaf_quantile_method.
METHODS = (
    "inverted_cdf averaged_inverted_cdf closest_observation interpolated_inverted_cdf hazen weibull"
    " linear median_unbiased normal_unbiased lower higher midpoint nearest"
).split()
_CHOOSING = ("inverted_cdf", "closest_observation", "lower", "higher", "nearest")


def _amounts(given: Input) -> Any:
    """The count of each cell's values, or of those that have weight."""
    if given.operand("second") is None:
        return reduced("count", given, None)
    return reduced("weighted_histogram(edges=-inf:inf)", given, None)


def quantile(
    x: Any,
    p: ArrayLike,
    axis: Axis = None,
    *,
    method: str = "linear",
    weights: Any = None,
    **keywords: Unpack[Keywords],
) -> Any:
    """Exact quantiles by any of NumPy's methods. The axes of p come first in the result."""
    if method not in METHODS:
        raise ValueError(f"{method!r} is not one of the methods: {', '.join(METHODS)}")
    if weights is not None and method != "inverted_cdf":
        raise ValueError("weights need method='inverted_cdf'")
    keepdims = keywords.pop("keepdims", False)
    asked = keywords.pop("dtype", None)
    options: Options = keywords
    given = Input(x, axis, weights=weights, options=options)
    dtype = np.dtype(asked or (given.dtype if method in _CHOOSING else np.float64))
    if dtype.kind not in "iuf" or given.dtype.kind not in "iuf":
        raise TypeError("quantiles are of numbers")
    if dtype.kind != "f" and not np.all(_amounts(given)):
        raise ValueError(
            "no values are left to take a quantile of; with dtype=float that gives NaN"
        )

    # NaN sorts last, so the maximum shows whether a cell has one.
    may_have_nan = given.dtype.kind == "f" and not options.get("skipna")
    at = np.append(np.asarray(p, np.float64), [1.0] * may_have_nan)
    call = partial(_core.quantiles, at, METHODS.index(method))
    found = by_blocks_of_cells(given, type_name(given.dtype), call, at.shape, dtype)
    if may_have_nan:
        found = np.where(np.isnan(found[..., -1:]), found[..., -1:], found[..., :-1])
    found = np.moveaxis(with_dims(found, given, keepdims), -1, 0)
    return found.reshape(np.shape(p) + found.shape[1:])[()]


def median(x: Any, axis: Axis = None, *, weights: Any = None, **keywords: Unpack[Keywords]) -> Any:
    """The exact median: between the two middle values or, with weights, one of the values."""
    method = "linear" if weights is None else "inverted_cdf"
    return quantile(x, 0.5, axis, method=method, weights=weights, **keywords)


def histogram(
    x: Any,
    bins: ArrayLike = 10,
    range: tuple[float, float] | None = None,
    *,
    weights: Any = None,
    **options: Unpack[Options],
) -> tuple[Array, Array]:
    """The counts, or exact sums of the weights, and the edges. bins is a number, or edges."""
    if isinstance(bins, str):
        raise TypeError(f"bins is a number or edges, and not a rule such as {bins!r}")
    given = Input(x, weights=weights, options=options)
    name = "histogram" if weights is None else "weighted_histogram"
    if np.ndim(bins) > 0:
        edges = np.array(bins, np.float64)
        listed = ":".join(map(repr, edges.tolist()))
        return reduced(f"{name}(edges={listed})", given, None), edges
    if range is None:
        with_weights = "" if weights is None else ",weighted_sum"
        found = reduced(f"count,min,max{with_weights}", given, np.float64)
        range = found[1:3] if found[0] else (0, 1)
    low, high = map(float, range)
    if not np.isfinite([low, high]).all():
        raise ValueError(f"the range {low} to {high} is not finite: give range=, or skipna=True")
    if low == high:
        low, high = low - 0.5, high + 0.5
    number = operator.index(np.asarray(bins).item())
    counts = reduced(f"{name}({number},low={low!r},high={high!r})", given, None)
    return counts, np.linspace(low, high, number + 1)
