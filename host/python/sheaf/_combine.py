"""Any function, over a whole array, along axes or by key."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, Unpack

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._batches import LONGEST_BATCH, Axis, Input, Options
from ._chunk import Array, Shape
from ._function import parsed
from ._states import Accumulator, Grid, Table, result_dtype

# A long input with no more cells than this is cut along the combined axes, and goes to a grid.
_FEW_CELLS = 1 << 16


def by_blocks_of_cells(
    given: Input, type_name: str, call: Callable[..., None], shape: Shape, dtype: DTypeLike
) -> Array:
    """Makes a call along the axes, for which each cell gives results of that shape."""
    given.join()
    out = np.empty(given.cells + shape, dtype)
    for piece in given.pieces(given.kept):
        box: Any = (*piece.box(given.kept), ...)
        block = out[box]
        room = block if block.flags.c_contiguous else np.empty(block.shape, dtype)
        call(given.context, given.arguments(piece, type_name), given.axis_bits, room)
        if room is not block:
            block[...] = room
    return out


def reduced(spec: str, given: Input, dtype: DTypeLike | None) -> Any:
    function = parsed(spec, given.dtype)
    part = function.parts[0]
    is_tall = math.prod(given.shape) > LONGEST_BATCH and math.prod(given.cells) <= _FEW_CELLS
    if given.kept and len(function.parts) == 1 and not is_tall:
        given.check_for(function)
        call = partial(_core.combine_axes, function.handle)
        return by_blocks_of_cells(
            given, function.type_name, call, part.shape, result_dtype(part, dtype)
        )
    if given.kept:
        given.join()
    state = Grid(spec, given.dtype, given.cells) if given.kept else Accumulator(spec, given.dtype)
    state._add(given)
    return state.result(dtype)


def with_dims(result: Any, given: Input, keepdims: bool) -> Any:
    if isinstance(result, tuple):
        return tuple(with_dims(each, given, keepdims) for each in result)
    return np.expand_dims(result, given.axes) if keepdims and result is not None else result


def combine(
    spec: str,
    x: Any,
    axis: Axis = None,
    *,
    by: Any = None,
    second: Any = None,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
    **options: Unpack[Options],
) -> Any:
    """Computes a function given as text, such as "count,mean,quantiles(5)", in one read of x.

    A function of one part gives its result, and one of several a tuple. With by=, it gives the
    distinct keys and their results. second= is the weights, or y.
    """
    given = Input(x, axis, second=second, by=by, options=options)
    keys = given.operand("by")
    if keys is None:
        return with_dims(reduced(spec, given, dtype), given, keepdims)
    if given.kept or keepdims:
        raise ValueError("by= groups all the elements, so leave out axis= and keepdims=")
    table = Table(spec, given.dtype, keys.dtype)
    table._add(given, table._key_type)
    return table.result(dtype)
