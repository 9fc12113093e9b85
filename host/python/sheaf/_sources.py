"""Finds the chunks of whatever a user passes."""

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
    """There is at least one. Several have one axis each, and lie end to end."""
    if isinstance(source, np.ndarray):
        return [_numpy_chunk(source)]
    # A pandas column that NumPy holds would be copied on its way to Arrow.
    dtype = getattr(source, "dtype", None)
    is_numpy = isinstance(dtype, np.dtype) and dtype.kind != "O"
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
    if isinstance(source, list | tuple):
        kinds = set(map(type, source))
        if any(issubclass(kind, np.ma.MaskedArray) for kind in kinds):
            return [_numpy_chunk(np.ma.array(source))]
        if str in kinds or bytes in kinds:
            return [packed_strings(source)]
    return [_numpy_chunk(np.asanyarray(source))]
