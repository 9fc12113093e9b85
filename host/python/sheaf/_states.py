"""Accumulators, grids and tables."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from threading import Lock
from typing import Any, Self, Unpack

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._batches import Axis, Input, Options
from ._chunk import Array, Shape, type_name, unpacked_strings
from ._function import Function, Part, dtype_named, parsed

_FIRST_CAPACITY = 1 << 16


def outputs_of(call: Callable[..., Sequence[int]], *rooms: tuple[int, DTypeLike]) -> list[Array]:
    """The outputs of a call, which is made again if it needs more room."""
    outs = [np.empty(size, dtype) for size, dtype in rooms]
    counts = call(*outs)
    if any(count > len(out) for out, count in zip(outs, counts, strict=False)):
        outs = [np.empty(count, out.dtype) for out, count in zip(outs, counts, strict=False)]
        call(*outs)
    for out, count in zip(outs, counts, strict=False):
        out.resize(count, refcheck=False)
    return outs


def result_dtype(part: Part, dtype: DTypeLike | None) -> np.dtype[Any]:
    if dtype is not None and np.dtype(dtype).kind not in "iuf":
        raise TypeError(f"results are integers or floats, and not {np.dtype(dtype)}")
    return part.dtype if dtype is None else dtype_named(type_name(dtype))


class State:
    """The base of Accumulator, Grid and Table. A lock lets threads share one."""

    def _begin(self, function: Function, handle: object) -> None:
        self._function = function
        self._handle = handle
        self._lock = Lock()

    @property
    def spec(self) -> str:
        """The function in full."""
        return self._function.spec

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the values."""
        return dtype_named(self._function.type_name)

    def _empty_handle(self) -> object:
        form = _core.form_of(self._handle)
        return _core.create(
            self._function.handle, np.array(form, np.uint64) if isinstance(form, tuple) else form
        )

    def _add(self, given: Input, key_type: str = "") -> None:
        """Several batches go to a temporary state, so that an error or Ctrl-C changes nothing."""
        given.check_for(self._function)
        pieces = given.pieces(given.axes)
        handle = self._handle if len(pieces) == 1 else self._empty_handle()
        with self._lock:
            for piece in pieces:
                arguments = given.arguments(piece, self._function.type_name, key_type)
                _core.add(handle, given.context, arguments, given.axis_bits)
            if handle is not self._handle:
                _core.merge(self._handle, handle)

    def merge(self, other: Self) -> None:
        """Adds all that another of the same kind and function has taken."""
        if type(other) is not type(self):
            raise TypeError(f"cannot merge {type(other).__name__} into {type(self).__name__}")
        if other is self:
            raise ValueError("cannot merge a state into itself")
        first, second = sorted([self, other], key=id)
        with first._lock, second._lock:
            _core.merge(self._handle, other._handle)

    def _each_part(
        self, extract: Callable[[int, Part, np.dtype[Any]], Any], dtype: DTypeLike | None
    ) -> Any:
        parts = enumerate(self._function.parts)
        results = tuple(extract(number, part, result_dtype(part, dtype)) for number, part in parts)
        return results[0] if len(results) == 1 else results

    def to_bytes(self) -> bytes:
        """Sheaf's saved state, which from_bytes opens, as do C, Fortran and the command."""
        with self._lock:
            return outputs_of(partial(_core.encode, self._handle), (_FIRST_CAPACITY, np.uint8))[
                0
            ].tobytes()

    def __reduce__(self) -> tuple[Any, ...]:
        return from_bytes, (self.to_bytes(),)

    def __repr__(self) -> str:
        return f"<sheaf.{type(self).__name__}: {self.spec} of {self._function.type_name}>"


class Accumulator(State):
    """A function's state for all the values that are added: Accumulator("mean,max", "f4")."""

    def __init__(self, spec: str, dtype: DTypeLike = "float64") -> None:
        function = parsed(spec, np.dtype(dtype))
        self._begin(function, _core.create(function.handle))

    def add(
        self, x: Any, *, second: Any = None, index: int = 0, **options: Unpack[Options]
    ) -> None:
        """Adds a number or an array. For argmin and argmax, its first element has that index."""
        given = Input(x, second=second, options=options)
        given.index_origin = index
        self._add(given)

    @property
    def count(self) -> int:
        """How many values it has taken."""
        with self._lock:
            return _core.size_of(self._handle)

    def _extract(self, number: int, part: Part, dtype: np.dtype[Any]) -> Any:
        (out,) = outputs_of(
            partial(_core.extract, self._handle, number), (min(part.length, _FIRST_CAPACITY), dtype)
        )
        return out if part.shape else out[0] if len(out) else None

    def result(self, dtype: DTypeLike | None = None) -> Any:
        """A number, an array, or None if there is none; for several parts, a tuple of those."""
        with self._lock:
            return self._each_part(self._extract, dtype)


class Grid(State):
    """An accumulator for each cell of a shape."""

    def __init__(self, spec: str, dtype: DTypeLike, shape: int | Shape) -> None:
        function = parsed(spec, np.dtype(dtype))
        extents = np.array(np.broadcast_shapes(shape), np.uint64)
        self._begin(function, _core.create(function.handle, extents))

    @property
    def shape(self) -> Shape:
        form = _core.form_of(self._handle)
        assert isinstance(form, tuple)
        return form

    def add(
        self,
        x: Any,
        axis: Axis = (),
        *,
        second: Any = None,
        index: int = 0,
        **options: Unpack[Options],
    ) -> None:
        """Without those axes, x has the grid's shape. Give the time step as the index."""
        given = Input(x, axis, second=second, options=options)
        given.index_origin = index
        if given.kept:
            given.join()
        self._add(given)

    def counts(self) -> Array:
        """How many values each cell has taken."""
        counts = np.empty(self.shape, np.int64)
        with self._lock:
            _core.grid_counts(self._handle, counts)
        return counts

    def _extract(self, number: int, part: Part, dtype: np.dtype[Any]) -> Any:
        out = np.empty(self.shape + part.shape, dtype)
        _core.extract(self._handle, number, out)
        return out

    def result(self, dtype: DTypeLike | None = None) -> Any:
        """An array, with one more axis for a part that gives a list; for several parts, a tuple."""
        with self._lock:
            return self._each_part(self._extract, dtype)


class Table(State):
    """An accumulator for each key. Keys are numbers, or str."""

    def __init__(self, spec: str, dtype: DTypeLike, key_dtype: DTypeLike) -> None:
        function = parsed(spec, np.dtype(dtype))
        self._begin(function, _core.create(function.handle, type_name(key_dtype)))

    @property
    def _key_type(self) -> str:
        return str(_core.form_of(self._handle))

    def add(
        self, x: Any, by: Any, *, second: Any = None, index: int = 0, **options: Unpack[Options]
    ) -> None:
        """Adds each value to the key at the same place."""
        if by is None:
            raise TypeError("a table needs keys")
        if isinstance(by, str | bytes) and np.isscalar(x):
            x, by = [x], [by]
        given = Input(x, by=by, second=second, options=options)
        given.index_origin = index
        self._add(given, self._key_type)

    def __len__(self) -> int:
        with self._lock:
            return _core.size_of(self._handle)

    def _keys(self) -> Array:
        rows = _core.size_of(self._handle)
        extract = partial(_core.extract_labels, self._handle, False)
        if self._key_type == "string":
            return unpacked_strings(
                *outputs_of(extract, (16 * rows, np.uint8), (rows + 1, np.int64))
            )
        if self._key_type == "unknown":
            return np.full(rows, None)
        return outputs_of(extract, (rows, dtype_named(self._key_type)))[0]

    def _extract(self, number: int, part: Part, dtype: np.dtype[Any]) -> Any:
        rows = _core.size_of(self._handle)
        room = rows * min(math.prod(part.shape), 128)
        out, offsets = outputs_of(
            partial(_core.extract, self._handle, number), (room, dtype), (rows + 1, np.int64)
        )
        if not part.shape and len(out) == rows:
            return out
        padded = np.ma.array(np.zeros((rows, part.length), dtype), mask=True)
        padded[np.arange(part.length) < np.diff(offsets)[:, np.newaxis]] = out
        return padded.reshape(rows, *part.shape)

    def result(self, dtype: DTypeLike | None = None) -> tuple[Array, Any]:
        """The keys, ascending, and their results. Lists come as the rows of a masked array."""
        with self._lock:
            return self._keys(), self._each_part(self._extract, dtype)

    def windows(self) -> tuple[Array, Array]:
        """The start and the end of each row, for a table of windows that another program saved."""
        with self._lock:
            room = (_core.size_of(self._handle), np.int64)
            starts, ends = outputs_of(partial(_core.extract_labels, self._handle, True), room, room)
        return starts, ends


def from_bytes(saved: bytes) -> Any:
    """The Accumulator, Grid or Table that any Sheaf program saved."""
    handle = _core.decode(saved)
    form = _core.form_of(handle)
    kind: type[State] = Accumulator if form is None else Grid if isinstance(form, tuple) else Table
    state = kind.__new__(kind)
    state._begin(Function(_core.function_of(handle)), handle)
    return state
