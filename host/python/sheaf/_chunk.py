"""A chunk is a piece of input that is read in place, with the mask of its missing elements."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array: TypeAlias = NDArray[Any]
Shape: TypeAlias = tuple[int, ...]
Box: TypeAlias = tuple[slice, ...]

TEXT = np.dtype(object)
DTYPES = {
    f"{kind}{bits}": np.dtype(f"{kind}{bits // 8}")
    for kind in "iuf"
    for bits in (8, 16, 32, 64)
    if (kind, bits) != ("f", 8)
} | {"string": TEXT}
_NAMES = {dtype: name for name, dtype in DTYPES.items()} | {np.dtype(bool): "u8"}


def type_name(dtype: DTypeLike) -> str:
    """Sheaf's name for the type in which such elements are read."""
    given = np.dtype(dtype)
    name = "string" if given.kind in "OSTU" else _NAMES.get(given.newbyteorder("="))
    if name is None:
        raise TypeError(f"Sheaf takes integers and floats of up to 64 bits, and not {given}")
    return name


def array_at(
    address: int, dtype: DTypeLike, shape: Shape, owner: object, strides: Shape | None = None
) -> Array:
    """An array over foreign memory. It keeps the owner alive, and so the memory valid."""
    if 0 in shape:
        return np.empty(shape, dtype)
    interface = {
        "data": (address, True),
        "typestr": np.dtype(dtype).str,
        "shape": shape,
        "strides": strides,
        "version": 3,
    }
    return np.asarray(SimpleNamespace(__array_interface__=interface, owner=owner))


# It has no repr, since that would read an array that may be on a device.
@dataclass(slots=True, repr=False, eq=False)
class Chunk:
    array: Array  # the numbers, or the offsets of strings
    text: Array | None = None
    missing: Array | None = None  # as in a masked array
    valid_bits: Array | None = None  # as in Arrow
    first_bit: int = 0
    # A CUDA context's spec, or a stream. NumPy then only keeps the shape and the strides.
    device: str | int | None = None

    @property
    def shape(self) -> Shape:
        return self.array.shape if self.text is None else (len(self.array) - 1,)

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.array.dtype if self.text is None else TEXT

    def view(self) -> tuple[Array, Array | None, bool]:
        return self.array, self.text, self.device is not None

    def all_missing(self) -> Array | None:
        if self.valid_bits is None:
            return self.missing
        byte, bit = divmod(self.first_bit, 8)
        flags = np.unpackbits(self.valid_bits[byte:], count=bit + self.shape[0], bitorder="little")
        return np.logical_not(flags[bit:])

    def rearranged(self, change: Callable[[Array], Array]) -> "Chunk":
        if self.text is not None:
            raise ValueError(f"strings have the one shape {self.shape}, and do not broadcast")
        missing = self.all_missing()
        return Chunk(
            change(self.array),
            missing=None if missing is None else change(missing),
            device=self.device,
        )

    def stretched(self, shape: Shape, name: str) -> "Chunk":
        if self.shape == shape:
            return self
        try:
            return self.rearranged(lambda array: np.broadcast_to(array, shape))
        except ValueError:
            raise ValueError(
                f"{name} has shape {self.shape}, which does not broadcast to {shape}"
            ) from None

    def cut(self, box: Box) -> "Chunk":
        first = box[0]
        return replace(
            self,
            array=self.array[box if self.text is None else slice(first.start, first.stop + 1)],
            missing=None if self.missing is None else self.missing[box],
            first_bit=self.first_bit + first.start,
        )

    def converted(self, dtype: np.dtype[Any], name: str) -> "Chunk":
        """The chunk with elements of that type, which must hold every value exactly."""
        if self.dtype == dtype:
            return self
        if self.shape == (0,):
            return packed_strings([]) if dtype == TEXT else Chunk(np.empty(0, dtype))
        if self.device is not None or TEXT in (dtype, self.dtype):
            raise TypeError(f"{name} is {type_name(self.dtype)}, and must be {type_name(dtype)}")
        with np.errstate(all="ignore"):
            array = self.array.astype(dtype)
            kept = (array.astype(self.dtype) == self.array) & (array == self.array)
        kept |= np.isnan(array)
        missing = self.all_missing()
        if not np.all(kept if missing is None else kept | missing):
            raise TypeError(f"{name} is {self.dtype}, with values that {dtype} cannot hold exactly")
        return replace(self, array=array)


def offsets_of(lengths: Array) -> Array:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def packed_strings(strings: Sequence[object], missing: Array | None = None) -> Chunk:
    items = []
    for item in strings:
        if not isinstance(item, str | bytes):
            raise TypeError(
                f"an array of objects must hold only strings, and this has {item!r:.40}"
            )
        items.append(item.encode(errors="surrogateescape") if isinstance(item, str) else item)
    lengths = np.fromiter(map(len, items), np.int64)
    return Chunk(offsets_of(lengths), np.frombuffer(b"".join(items), np.uint8), missing)


def unpacked_strings(text: Array, offsets: Array) -> Array:
    data = text.tobytes()
    strings = [data[a:b].decode(errors="surrogateescape") for a, b in pairwise(offsets.tolist())]
    return np.array(strings, TEXT)


def joined(chunks: Sequence[Chunk]) -> Chunk:
    """Several chunks are copied into one."""
    if len(chunks) == 1:
        return chunks[0]
    flags = [chunk.all_missing() for chunk in chunks]
    missing = None
    if any(each is not None for each in flags):
        pairs = zip(chunks, flags, strict=True)
        missing = np.concatenate([np.zeros(c.shape, bool) if f is None else f for c, f in pairs])
    texts = [c.text[c.array[0] : c.array[-1]] for c in chunks if c.text is not None]
    if not texts:
        return Chunk(np.concatenate([chunk.array for chunk in chunks]), missing=missing)
    lengths = np.concatenate([np.diff(chunk.array) for chunk in chunks])
    return Chunk(offsets_of(lengths), np.concatenate(texts), missing)
