"""Sheaf's functions on dask arrays. Each block becomes saved state, and those merge in a tree."""

from functools import partial
from typing import Any

import dask.array as da
import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import DTypeLike

from ._batches import Axis, Input, Options
from ._chunk import Array, Shape
from ._function import Part, parsed
from ._states import Grid, from_bytes, result_dtype


def _boxed(grid: Grid, rank: int) -> Array:
    box = np.empty((1,) * rank, object)
    box.flat[0] = grid.to_bytes()
    return box


def _state_of_block(
    spec: str, axes: Shape, options: Options, x: Array, second: Any = None, block_info: Any = None
) -> Array:
    given = Input(x, axes, second=second, options=options)
    given.index_strides = given.strides_among(block_info[0]["shape"])
    places = zip(block_info[0]["array-location"], given.index_strides, strict=True)
    given.index_origin = sum(begin * stride for (begin, _), stride in places)
    grid = Grid(spec, given.dtype, given.cells)
    grid._add(given)
    return _boxed(grid, x.ndim)


def _same(states: Array, axis: Shape, keepdims: bool) -> Array:
    return states


def _merged(states: Array, axis: Shape, keepdims: bool) -> Array:
    grid, *others = map(from_bytes, states.flat)
    for other in others:
        grid.merge(other)
    return _boxed(grid, states.ndim if keepdims else states.ndim - len(axis))


def _result_of_block(number: int, part: Part, dtype: np.dtype[Any], state: Array) -> Any:
    return from_bytes(state.item())._extract(number, part, dtype)


def combine(
    spec: str,
    x: Any,
    axis: Axis = None,
    *,
    second: Any = None,
    skipna: bool = False,
    fill: float | None = None,
    dtype: DTypeLike | None = None,
    on: str | None = None,
) -> Any:
    """As sheaf.combine, but lazy: it gives a dask array, or a tuple of them for several parts.

    Exact functions give the same bits for any chunks. Blocks may be masked arrays. Results are
    those of a Grid, even with no axis, so a short list is padded.
    """
    x = da.asanyarray(x)
    function = parsed(spec, x.dtype)
    axes = tuple(range(x.ndim)) if axis is None else normalize_axis_tuple(axis, x.ndim)
    if np.isnan(x.shape).any():
        raise ValueError("the chunks' sizes are unknown: call compute_chunk_sizes() first")
    operands = [x]
    if second is not None:
        # Broadcasting a masked array would drop its mask.
        parts = da.ma.getdata(second), da.ma.getmaskarray(second)
        operands.append(
            da.ma.masked_array(*(da.broadcast_to(p, x.shape).rechunk(x.chunks) for p in parts))
        )
    states = da.map_blocks(
        partial(_state_of_block, spec, axes, Options(skipna=skipna, fill=fill, on=on)),
        *operands,
        chunks=tuple((1,) * blocks for blocks in x.numblocks),
        meta=np.empty((0,) * x.ndim, object),
    )
    kept = tuple(chunks for a, chunks in enumerate(x.chunks) if a not in axes)
    if axes:
        meta = np.empty((0,) * len(kept), object)
        states = da.reduction(states, _same, _merged, axes, dtype=object, meta=meta)
    results = []
    for number, part in enumerate(function.parts):
        chunks = kept + tuple((length,) for length in part.shape)
        meta = np.empty((0,) * len(chunks), result_dtype(part, dtype))
        extract = partial(_result_of_block, number, part, meta.dtype)
        new_axis = [len(kept)] if part.shape else None
        results.append(da.map_blocks(extract, states, chunks=chunks, new_axis=new_axis, meta=meta))
    return results[0] if len(results) == 1 else tuple(results)
