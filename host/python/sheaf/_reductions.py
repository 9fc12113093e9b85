"""The functions that NumPy has too. All take the keywords that the package's docstring lists."""

import math
import operator
from functools import lru_cache
from typing import Any, Unpack

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._batches import Axis, Input, Options
from ._combine import reduced, with_dims
from ._function import parsed

_LONGEST_SHORT = 4096
# The specs of the extremes, and their names in messages.
_EXTREMES = {
    "min(defaults=no)": "min",
    "max(defaults=no)": "max",
    "argmin": "argmin",
    "argmax": "argmax",
}


class Keywords(Options, total=False):
    keepdims: bool
    dtype: DTypeLike | None


@lru_cache(maxsize=256)
def _short_form(spec: str, dtype: np.dtype[Any]) -> tuple[object, type] | None:
    if dtype.kind not in "biuf" or not dtype.isnative:
        return None
    function = parsed(spec, dtype)
    return function.handle, function.parts[0].dtype.type


def _check_extremes(name: str, result: Any, given: Input, dtype: DTypeLike | None) -> Any:
    """A cell with no values gives NaN as a float. No integer could mean that, so it is an error."""
    if math.prod(given.shape[axis] for axis in given.axes) == 0:
        raise ValueError(f"there are no values to take the {name} of")
    is_index = name in ("argmin", "argmax")
    kind: np.dtype[Any] = np.dtype(dtype or (np.int64 if is_index else given.dtype))
    if kind.kind == "f":
        return kind.type(np.nan) if result is None else result
    absent = -1 if is_index else 0
    may_drop = given.options or any(batch.has_masks() for batch in given.batches)
    if result is None or (
        may_drop and np.any(result == absent) and not np.all(reduced("count", given, None))
    ):
        raise ValueError(f"no values are left to take a {name} of; with dtype=float that gives NaN")
    return result


def _reduce(spec: str, x: Any, axis: Axis, keywords: Keywords, weights: Any = None) -> Any:
    if axis is None and not keywords and weights is None and type(x) is np.ndarray:
        if 0 < x.size <= _LONGEST_SHORT and (short := _short_form(spec, x.dtype)):
            return short[1](_core.combine_short(short[0], x))
    keepdims = keywords.pop("keepdims", False)
    dtype = keywords.pop("dtype", None)
    options: Options = keywords
    given = Input(x, axis, weights=weights, options=options)
    if given.dtype.kind == "O" and spec != "count":
        raise TypeError("x must be numbers, and not strings")
    result = reduced(spec, given, dtype)
    if spec in _EXTREMES:
        result = _check_extremes(_EXTREMES[spec], result, given, dtype)
    return with_dims(result, given, keepdims)


def sum(x: Any, axis: Axis = None, **keywords: Unpack[Keywords]) -> Any:
    """The exact sum: rounded once for floats, and an OverflowError beyond 64 bits for integers."""
    return _reduce("sum", x, axis, keywords)


def count(x: Any, axis: Axis = None, **keywords: Unpack[Keywords]) -> Any:
    """How many elements are taken."""
    return _reduce("count", x, axis, keywords)


def min(x: Any, axis: Axis = None, **keywords: Unpack[Keywords]) -> Any:
    """The least value, or NaN if there is one."""
    return _reduce("min(defaults=no)", x, axis, keywords)


def max(x: Any, axis: Axis = None, **keywords: Unpack[Keywords]) -> Any:
    """The greatest value, or NaN if there is one."""
    return _reduce("max(defaults=no)", x, axis, keywords)


def argmin(x: Any, axis: Axis = None, **keywords: Unpack[Keywords]) -> Any:
    """The first position of the minimum, in C order of the axes that are combined."""
    return _reduce("argmin", x, axis, keywords)


def argmax(x: Any, axis: Axis = None, **keywords: Unpack[Keywords]) -> Any:
    """The first position of the maximum, in C order of the axes that are combined."""
    return _reduce("argmax", x, axis, keywords)


def norm(x: Any, axis: Axis = None, *, ord: float = 2, **keywords: Unpack[Keywords]) -> Any:
    """The exact vector norm of order 1, 2 or inf."""
    specs = {1: "norm1", 2: "norm2", math.inf: "max_abs"}
    if ord not in specs:
        raise ValueError(f"ord must be 1, 2 or inf, and not {ord!r}")
    return _reduce(specs[ord], x, axis, keywords)


def mean(x: Any, axis: Axis = None, *, weights: Any = None, **keywords: Unpack[Keywords]) -> Any:
    """The exact mean. Weights are as in numpy.average, and may also broadcast."""
    return _reduce("mean" if weights is None else "weighted_mean", x, axis, keywords, weights)


def _spread(name: str, ddof: int, weights: Any) -> str:
    if weights is not None and ddof != 0:
        raise ValueError("with weights, ddof must be 0")
    return f"{name}(ddof={operator.index(ddof)})" if weights is None else "weighted_variance"


def var(
    x: Any, axis: Axis = None, *, ddof: int = 0, weights: Any = None, **keywords: Unpack[Keywords]
) -> Any:
    """The exact variance."""
    return _reduce(_spread("variance", ddof, weights), x, axis, keywords, weights)


def std(
    x: Any, axis: Axis = None, *, ddof: int = 0, weights: Any = None, **keywords: Unpack[Keywords]
) -> Any:
    """The exact standard deviation. With weights, it is the root of the rounded variance."""
    result = _reduce(_spread("stddev", ddof, weights), x, axis, keywords, weights)
    return result if weights is None else np.sqrt(result)


def dot(x: Any, y: Any, *, dtype: DTypeLike | None = None, **options: Unpack[Options]) -> Any:
    """The exact dot product of two vectors, rounded once to a float."""
    given = Input(x, second=y, options=options)
    if len(given.shape) != 1 or given.stretches_second:
        raise ValueError("dot takes two vectors of one length")
    return reduced("weighted_sum", given, dtype)
