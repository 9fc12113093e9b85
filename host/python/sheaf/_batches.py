"""Lines the operands of a call up, and cuts them into batches for the C library."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, TypedDict

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from ._chunk import Array, Box, Chunk, Shape, joined
from ._function import Function, context, dtype_named
from ._sources import chunks_of

Axis = int | tuple[int, ...] | None

# Python sees Ctrl-C between batches.
LONGEST_BATCH = 1 << 26


class Options(TypedDict, total=False):
    """The keywords that choose which elements are taken, and where the work runs."""

    where: Any
    skipna: bool
    fill: float | None
    on: str | None


@dataclass(slots=True, repr=False, eq=False)
class Batch:
    operands: dict[str, Chunk]  # "x", and any of "where", "second" and "by", all of one shape
    start: Shape  # in the whole input

    @property
    def shape(self) -> Shape:
        return self.operands["x"].shape

    def cut(self, axis: int, begin: int, end: int) -> "Batch":
        box = tuple(
            slice(begin, end) if a == axis else slice(0, n) for a, n in enumerate(self.shape)
        )
        return Batch(
            {name: chunk.cut(box) for name, chunk in self.operands.items()},
            tuple(first + span.start for first, span in zip(self.start, box, strict=True)),
        )

    def box(self, axes: Sequence[int]) -> Box:
        return tuple(slice(self.start[a], self.start[a] + self.shape[a]) for a in axes)

    def pieces(self, axes: Sequence[int]) -> Iterator["Batch"]:
        """Cuts a long batch along only those axes, starting with the outermost in memory."""
        size = math.prod(self.shape)
        long_axes = [axis for axis in axes if self.shape[axis] > 1]
        if size <= LONGEST_BATCH or not long_axes:
            yield self
            return
        axis = max(long_axes, key=lambda a: abs(self.operands["x"].array.strides[a]))
        extent = self.shape[axis]
        step = max(extent * LONGEST_BATCH // size, 1)
        for begin in range(0, extent, step):
            yield from self.cut(axis, begin, min(begin + step, extent)).pieces(axes)

    def check_keys(self) -> None:
        keys, where = self.operands.get("by"), self.operands.get("where")
        missing = keys.all_missing() if keys else None
        if missing is not None and np.any(
            missing, where=where is None or where.device is not None or where.array != 0
        ):
            raise ValueError("some keys are missing: fill them, or leave their rows out")

    def has_masks(self) -> bool:
        return "where" in self.operands or any(
            c.missing is not None or c.valid_bits is not None for c in self.operands.values()
        )

    def mask(self) -> tuple[Chunk | None, bool]:
        """All the operands' masks joined into one, and whether a set flag drops its element."""
        where = self.operands.get("where")
        flags = [c.missing if name == "x" else c.all_missing() for name, c in self.operands.items()]
        drops = [each for each in flags if each is not None]
        if not drops:
            return where, False
        if where is not None:
            if where.device is not None:
                raise TypeError(
                    "where= is on a device, and cannot be joined with a mask on the host"
                )
            drops.append(np.logical_not(where.array))
        return Chunk(drops[0] if len(drops) == 1 else np.logical_or.reduce(drops)), True


def _dropped(
    x: Chunk, mask: Chunk | None, inverts: bool, skipna: bool, fill: Array | None
) -> Array:
    """Flags every element that the C library would leave out. The arrays are on the host."""
    dropped = np.zeros(x.shape, bool)
    if (nulls := x.all_missing()) is not None:
        dropped |= nulls
    if mask is not None:
        dropped |= (mask.array != 0) == inverts
    if fill is not None:
        dropped |= x.array == fill[0]
    if skipna or (fill is not None and np.isnan(fill[0])):
        dropped |= np.isnan(x.array)
    return dropped


def _shape_of(chunks: list[Chunk]) -> Shape:
    return chunks[0].shape if len(chunks) == 1 else (sum(chunk.shape[0] for chunk in chunks),)


def _recut(chunks: list[Chunk], bounds: list[int]) -> Iterator[Chunk]:
    """Cuts the chunks at the bounds, which must include the ends of every chunk."""
    spans = pairwise(bounds)
    for chunk in chunks:
        done = 0
        while done < chunk.shape[0]:
            begin, end = next(spans)
            yield chunk.cut((slice(done, done + end - begin),))
            done += end - begin


def _aligned(columns: dict[str, list[Chunk]], shape: Shape) -> list[Batch]:
    for name, chunks in columns.items():
        if _shape_of(chunks) != shape:
            columns[name] = [
                joined(chunks).stretched(shape, name.replace("second", "weights= or second="))
            ]
    if all(len(chunks) == 1 for chunks in columns.values()):
        return [Batch({name: chunks[0] for name, chunks in columns.items()}, (0,) * len(shape))]
    ends = {end for chunks in columns.values() for end in accumulate(c.shape[0] for c in chunks)}
    bounds = sorted({0, *ends})
    cuts = {name: list(_recut(chunks, bounds)) for name, chunks in columns.items()}
    return [
        Batch({name: chunks[i] for name, chunks in cuts.items()}, (begin,))
        for i, begin in enumerate(bounds[:-1])
    ]


def _along(weights: list[Chunk], shape: Shape, axes: Shape) -> list[Chunk]:
    """As in numpy.average, weights may have the shape of just the axes that are combined."""
    own = _shape_of(weights)
    if own == shape or own != tuple(shape[axis] for axis in axes):
        return weights
    kept = tuple(axis for axis in range(len(shape)) if axis not in axes)
    return [
        joined(weights).rearranged(lambda w: np.expand_dims(w.transpose(np.argsort(axes)), kept))
    ]


def _by_name(operand: Any, x: Any) -> Any:
    """Two of xarray's arrays line up by the names of their dimensions."""
    are_labelled = all(hasattr(each, "dims") and hasattr(each, "variable") for each in (operand, x))
    return operand.variable.set_dims(dict(x.sizes)).data if are_labelled else operand


def _fill_for(fill: float | None, dtype: np.dtype[Any]) -> Array | None:
    """The fill value, rounded to the dtype as a stored one was. None if no element can equal it."""
    if fill is None:
        return None
    if dtype.kind in "iu":
        fits = np.iinfo(dtype).min <= fill <= np.iinfo(dtype).max and fill == int(fill)
        return np.array([fill], dtype) if fits else None
    with np.errstate(over="ignore"):
        rounded = np.array([fill], dtype)
    return None if math.isfinite(fill) and math.isinf(rounded[0]) else rounded


class Input:
    """All the operands of one call."""

    def __init__(
        self,
        x: Any,
        axis: Axis = None,
        *,
        second: Any = None,
        weights: Any = None,
        by: Any = None,
        options: Options,
    ) -> None:
        if unknown := options.keys() - Options.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        given = {"where": options.get("where"), "second": second, "by": by}
        columns = {"x": chunks_of(x)}
        columns |= {n: chunks_of(_by_name(v, x)) for n, v in given.items() if v is not None}
        self.shape = _shape_of(columns["x"])
        self.dtype = columns["x"][0].dtype
        rank = len(self.shape)
        self.axes: Shape = tuple(range(rank)) if axis is None else normalize_axis_tuple(axis, rank)
        self.kept = tuple(a for a in range(rank) if a not in self.axes)
        if weights is not None:
            columns["second"] = _along(chunks_of(_by_name(weights, x)), self.shape, self.axes)
        if "where" in columns and columns["where"][0].dtype != np.uint8:
            raise TypeError(f"where= must be booleans, and not {columns['where'][0].dtype}")
        self.stretches_second = _shape_of(columns.get("second", columns["x"])) != self.shape
        self.batches = _aligned(columns, self.shape)
        for batch in self.batches:
            batch.check_keys()
        self.options = options
        self.index_origin = 0
        self.index_strides = self.strides_among(self.shape)

        places = {chunks[0].device for chunks in columns.values()} - {None}
        if len(places) > 1:
            raise ValueError(f"the arrays are on different cards or streams: {places}")
        if places and options.get("on") is not None:
            raise ValueError("an array on a device is read there, so leave out on=")
        self.context = context(places.pop() if places else options.get("on"))

    def strides_among(self, shape: Shape) -> Shape:
        """The index strides that number the elements of the combined axes in C order."""
        return tuple(
            math.prod(shape[later] for later in self.axes if later > axis) * (axis in self.axes)
            for axis in range(len(shape))
        )

    @property
    def cells(self) -> Shape:
        return tuple(self.shape[axis] for axis in self.kept)

    @property
    def axis_bits(self) -> int:
        return sum(1 << axis for axis in self.axes)

    def operand(self, name: str) -> Chunk | None:
        """The operand's first chunk, or None if it was not given."""
        return self.batches[0].operands.get(name)

    def join(self) -> None:
        """Joins all the batches into one."""
        names = self.batches[0].operands
        whole = {name: joined([batch.operands[name] for batch in self.batches]) for name in names}
        self.batches = [Batch(whole, self.batches[0].start)]

    def check_for(self, function: Function) -> None:
        if function.wants_second != (self.operand("second") is not None):
            need = "needs" if function.wants_second else "does not use"
            raise ValueError(f"{function.spec} {need} second=")

    def pieces(self, axes: Sequence[int]) -> list[Batch]:
        return [piece for batch in self.batches for piece in batch.pieces(axes)]

    def arguments(self, batch: Batch, type_name: str, key_type: str = "") -> tuple[Any, ...]:
        """The batch as the tuple that the extension takes, with the values in that type."""
        skipna = bool(self.options.get("skipna"))
        fill = _fill_for(self.options.get("fill"), self.dtype)
        values = batch.operands["x"]
        second = batch.operands.get("second")
        mask, inverts = batch.mask()
        if self.dtype != (dtype := dtype_named(type_name)):
            if mask and mask.device is not None:
                raise TypeError(f"with where= on a device, x must be {dtype}")
            if values.text is None and values.device is None:
                # Dropped elements are found first, since they need not fit the new type.
                dropped = _dropped(values, mask, inverts, skipna, fill)
                values, mask, inverts = Chunk(values.array, missing=dropped), Chunk(dropped), True
            values, fill = values.converted(dtype, "x"), None
        return (
            values.view(),
            batch.operands["by"].converted(dtype_named(key_type), "by").view()
            if key_type
            else None,
            mask and mask.view(),
            inverts,
            second and second.view(),
            skipna,
            fill,
            values.valid_bits,
            0 if values.valid_bits is None else values.first_bit,
            self.index_origin
            + sum(a * b for a, b in zip(batch.start, self.index_strides, strict=True)),
            self.index_strides,
        )
