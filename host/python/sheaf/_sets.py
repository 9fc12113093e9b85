"""Beam's sets. The inputs are flattened, and what is missing from them is left out."""

from functools import partial
from typing import Any

import numpy as np

from . import _core
from ._chunk import Array, Chunk, joined, packed_strings, unpacked_strings
from ._function import context
from ._sources import chunks_of
from ._states import outputs_of

# The numbers of sheaf_set_op. Adding 1 gives the form that keeps copies.
_INTERSECT, _EXCEPT, _UNION = 1, 3, 5


def _members(source: Any) -> Chunk:
    chunk = joined(chunks_of(source))
    missing = chunk.all_missing()
    if chunk.device is not None:
        raise TypeError("sets are on the CPU, and this array is on a device")
    if missing is None:
        return chunk
    if chunk.text is None:
        return Chunk(chunk.array[~missing])
    return packed_strings(unpacked_strings(chunk.text, chunk.array)[~missing].tolist())


def _operate(op: int, inputs: tuple[Any, ...], on: str | None) -> Array:
    chunks = [_members(source) for source in inputs]
    dtype = np.result_type(*[c.dtype for c in chunks if c.shape != (0,)] or [chunks[0].dtype])
    if dtype.kind == "f" and all(chunk.dtype.kind in "iu" for chunk in chunks):
        dtype = np.dtype(np.uint64)  # with signed integers, which must then not be negative
    chunks = [chunk.converted(dtype, "an input") for chunk in chunks]
    call = partial(_core.sets, context(on), op, tuple(chunk.view() for chunk in chunks))
    bounding = chunks if op >= _UNION else chunks[:1]
    most = sum(chunk.array.size for chunk in bounding)
    if dtype.kind != "O":
        return outputs_of(call, (most, dtype))[0]
    most_bytes = sum(len(chunk.text) for chunk in bounding if chunk.text is not None)
    return unpacked_strings(*outputs_of(call, (most_bytes, np.uint8), (most, np.int64)))


def intersect(first: Any, *others: Any, copies: bool = False, on: str | None = None) -> Array:
    """What all of them have, ascending. With copies, a member comes as often as in the fewest."""
    return _operate(_INTERSECT + bool(copies), (first, *others), on)


def difference(first: Any, *others: Any, copies: bool = False, on: str | None = None) -> Array:
    """What only the first has, ascending. With copies, each copy in another takes one away."""
    return _operate(_EXCEPT + bool(copies), (first, *others), on)


def union(first: Any, *others: Any, copies: bool = False, on: str | None = None) -> Array:
    """What any of them has, ascending. With copies, it is the inputs one after another."""
    return _operate(_UNION + bool(copies), (first, *others), on)
