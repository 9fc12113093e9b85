"""Finds the chunks of whatever a user passes."""

import sys
from typing import Any

import numpy as np

from . import _core
from ._arrow import arrow_chunks
from ._chunk import DTYPES, Array, Chunk, array_at, packed_strings, type_name

_HOST_DEVICES = (1, 3)  # DLPack's numbers: the CPU, and pinned memory
_CUDA_DEVICES = (2, 13)  # a card, and managed memory
_DLPACK_KINDS = {0: "i", 1: "u", 2: "f", 6: "u"}
_DEFAULT_STREAM = 1


def _numpy_chunk(given: Array) -> Chunk:
    name = type_name(given.dtype)
    missing = np.ma.getmaskarray(given) if np.ma.getmask(given) is not np.ma.nomask else None
    array = np.asarray(given)
    if name != "string":
        return Chunk(
            array.view(DTYPES[name]) if array.dtype.isnative else array.astype(DTYPES[name]),
            missing=missing,
        )
    strings = packed_strings(
        (array if missing is None else np.ma.filled(given, "")).ravel().tolist(), missing
    )
    if array.ndim != 1:
        raise ValueError(f"strings must have one axis, and these have shape {array.shape}")
    return strings


def _has_masks(items: Any) -> bool:
    kinds = set(map(type, items))
    return any(issubclass(kind, np.ma.MaskedArray) for kind in kinds) or (
        bool(kinds & {list, tuple})
        and any(_has_masks(i) for i in items if isinstance(i, list | tuple))
    )


def _stacked(items: Any) -> Any:
    return np.ma.stack(list(map(_stacked, items))) if isinstance(items, list | tuple) else items


def _list_chunk(items: list[Any]) -> Chunk:
    """NumPy alone would drop masks, print numbers that lie among strings, and round integers."""
    if _has_masks(items):
        return _numpy_chunk(_stacked(items))
    array = np.asarray(items)
    if array.dtype.kind in "SU":
        array = np.array(items, object)
    elif array.dtype == np.float64 and (is_large := np.abs(array) >= 2**53).any():
        given = np.array(items, object)
        if all(isinstance(item, int | np.integer) and item >= 0 for item in given.flat):
            array = given.astype(np.uint64)
        elif any(isinstance(n, int | np.integer) and int(n) != float(n) for n in given[is_large]):
            raise TypeError("no one type holds all the numbers of this list exactly")
    return _numpy_chunk(array)


def _dlpack_chunk(source: Any, card: int) -> Chunk:
    # The capsule stays unconsumed, so its producer frees the tensor when the chunk has gone.
    capsule = source.__dlpack__(stream=_DEFAULT_STREAM)
    address, code, bits, lanes, extents, steps = _core.dlpack_layout(capsule)
    dtype = DTYPES.get(f"{_DLPACK_KINDS.get(code)}{bits}")
    if dtype is None or lanes != 1:
        raise TypeError(f"Sheaf has no type for DLPack's code {code} with {lanes} x {bits} bits")
    shape = tuple(np.frombuffer(extents, np.int64).tolist())
    strides = tuple((np.frombuffer(steps, np.int64) * dtype.itemsize).tolist())
    return Chunk(array_at(address, dtype, shape, capsule, strides or None), device=f"cuda:{card}")


def _cuda_chunk(source: Any) -> Chunk:
    interface = source.__cuda_array_interface__
    dtype = np.dtype(interface["typestr"])
    if dtype.kind not in "biuf" or not dtype.isnative:
        raise TypeError(f"Sheaf cannot read {dtype} on a device")
    if interface.get("mask") is not None:
        raise TypeError("pass the mask of a CUDA array as where=")
    array = array_at(
        interface["data"][0],
        DTYPES[type_name(dtype)],
        tuple(interface["shape"]),
        source,
        interface.get("strides"),
    )
    stream = interface.get("stream")
    return Chunk(array, device="cuda:0" if stream in (None, _DEFAULT_STREAM) else stream)


def chunks_of(source: Any) -> list[Chunk]:
    """Gives at least one chunk. If there are several, each has one axis, and they are in order."""
    if isinstance(source, np.ndarray):
        return [_numpy_chunk(source)]
    # A pandas column that NumPy holds would be copied on its way to Arrow.
    dtype = getattr(source, "dtype", None)
    is_numpy = isinstance(dtype, np.dtype) and dtype.kind != "O"
    # Only a Series exports its nulls; an Index or an extension array would turn them into NaN.
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(dtype, pandas.api.extensions.ExtensionDtype):
        source = pandas.Series(source, copy=False)
    if not is_numpy and (
        hasattr(source, "__arrow_c_array__") or hasattr(source, "__arrow_c_stream__")
    ):
        return arrow_chunks(source)
    if hasattr(source, "__dlpack_device__"):
        kind, card = source.__dlpack_device__()
        if kind in _CUDA_DEVICES:
            return [_dlpack_chunk(source, card)]
        if kind not in _HOST_DEVICES:
            raise TypeError(f"Sheaf reads host and CUDA memory, and not DLPack's device {kind}")
        return [_numpy_chunk(np.from_dlpack(source))]
    if hasattr(source, "__cuda_array_interface__"):
        return [_cuda_chunk(source)]
    if isinstance(source, list | tuple | set | frozenset):
        return [_list_chunk(list(source))]
    array = np.asanyarray(source)
    if array.shape == () and array.dtype.kind == "O":
        raise TypeError(f"Sheaf takes arrays and numbers of up to 64 bits, and not {source!r:.40}")
    return [_numpy_chunk(array)]
