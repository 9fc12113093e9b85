"""Arrays that come through Arrow's C interface."""

from dataclasses import replace
from typing import Any

import numpy as np

from . import _core
from ._chunk import Array, Chunk, array_at, offsets_of, packed_strings

_NUMBERS = dict(zip("cCsSiIlLefg", "i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8".split(), strict=True))
_OFFSETS = {"u": "i4", "z": "i4", "U": "i8", "Z": "i8"}
_VIEWS = ("vu", "vz")
_LONGEST_INLINE = 12


def _gathered(addresses: Array, lengths: Array, missing: Array | None) -> Chunk:
    offsets = offsets_of(lengths if missing is None else np.where(missing, 0, lengths))
    text = np.empty(offsets[-1], np.uint8)
    _core.gather(addresses, offsets, text)
    return Chunk(offsets, text, missing)


def _viewed_strings(views: Array, buffers: Array, missing: Array | None) -> Chunk:
    """A string view has a length, then either a short string or a prefix, buffer and offset."""
    lengths = views[:, 0]
    addresses = views.ctypes.data + 4 + 16 * np.arange(len(views))
    is_long = lengths > _LONGEST_INLINE
    if missing is not None:
        is_long &= ~missing
    addresses[is_long] = buffers[views[is_long, 2]] + views[is_long, 3]
    return _gathered(addresses, lengths, missing)


def _chunk(owner: object, form: str, of_dictionary: bool = False) -> Chunk:
    length, nulls, offset, addresses = _core.arrow_layout(owner, of_dictionary)
    if length == 0:
        return _empty(form)
    buffers = np.frombuffer(addresses, np.int64)
    end = offset + length

    def buffer(number: int, dtype: str, *shape: int) -> Array:
        return array_at(int(buffers[number]), dtype, shape, owner)

    bits = buffer(0, "u1", (end + 7) // 8) if nulls != 0 and buffers[0] else None
    if form in _OFFSETS:
        offsets = buffer(1, _OFFSETS[form], end + 1)[offset:]
        return Chunk(offsets, buffer(2, "u1", int(offsets[-1])), None, bits, offset)
    if form in _VIEWS:
        views = buffer(1, "i4", end, 4)[offset:]
        return _viewed_strings(
            views, buffers[2:], Chunk(views, None, None, bits, offset).all_missing()
        )
    if form == "b":
        values = np.unpackbits(buffer(1, "u1", (end + 7) // 8), count=end, bitorder="little")
    else:
        values = buffer(1, _NUMBERS[form], end)
    return Chunk(values[offset:], None, None, bits, offset)


def _looked_up(indices: Chunk, dictionary: Chunk) -> Chunk:
    missing = indices.all_missing()
    if dictionary.shape == (0,):
        nothing = np.zeros(indices.shape[0] + (dictionary.text is not None), dictionary.array.dtype)
        return replace(dictionary, array=nothing, missing=missing)
    at = indices.array if missing is None else np.where(missing, 0, indices.array)
    if (nulls := dictionary.all_missing()) is not None:
        missing = nulls[at] if missing is None else missing | nulls[at]
    if dictionary.text is None:
        return Chunk(dictionary.array[at], missing=missing)
    starts = dictionary.text.ctypes.data + dictionary.array.astype(np.int64)
    return _gathered(starts[at], np.diff(starts)[at], missing)


def _empty(form: str) -> Chunk:
    is_text = form in _OFFSETS or form in _VIEWS
    return packed_strings([]) if is_text else Chunk(np.empty(0, _NUMBERS.get(form, "u1")))


def arrow_chunks(source: Any) -> list[Chunk]:
    is_stream = not hasattr(source, "__arrow_c_array__")
    schema, *arrays = [source.__arrow_c_stream__()] if is_stream else source.__arrow_c_array__()
    form, dictionary_form = _core.arrow_formats(schema)
    value_form = dictionary_form if dictionary_form and form in _NUMBERS else form
    if value_form not in (*_NUMBERS, *_OFFSETS, *_VIEWS, "b"):
        advice = ": pass one column" if form == "+s" else ""
        raise TypeError(
            f"Sheaf takes numbers and strings, and not the Arrow type {value_form!r}{advice}"
        )
    while is_stream and (array := _core.arrow_next(schema)) is not None:
        arrays.append(array)
    chunks = [_chunk(array, form) for array in arrays]
    if dictionary_form:
        pairs = zip(chunks, arrays, strict=True)
        chunks = [_looked_up(c, _chunk(a, dictionary_form, True)) for c, a in pairs]
    return [chunk for chunk in chunks if chunk.shape != (0,)] or [_empty(value_form)]
