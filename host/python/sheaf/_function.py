"""Functions and contexts, which are made once and shared."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._chunk import DTYPES, Shape, type_name

_LISTS = ("quantiles", "histogram", "tdigest", "top", "bottom", "sample")


class Part(NamedTuple):
    name: str
    type_name: str
    length: int
    wants_second: bool

    @property
    def dtype(self) -> np.dtype[Any]:
        return dtype_named(self.type_name)

    @property
    def shape(self) -> Shape:
        """Of one cell's results."""
        return (self.length,) if self.name.endswith(_LISTS) else ()


class Function:
    def __init__(self, handle: object) -> None:
        self.handle = handle
        self.spec, self.type_name, count = _core.describe(handle)
        self.parts = [Part(*_core.describe_part(handle, part)) for part in range(count)]
        self.wants_second = any(part.wants_second for part in self.parts)


def dtype_named(name: str) -> np.dtype[Any]:
    if name not in DTYPES:
        raise TypeError(f"the Python package has no type for Sheaf's {name}")
    return DTYPES[name]


@lru_cache(maxsize=256)
def parsed(spec: str, dtype: np.dtype[Any]) -> Function:
    return Function(_core.parse(spec, type_name(dtype)))


@lru_cache(maxsize=16)
def context(place: str | int | None) -> object:
    """For a spec or a CUDA stream."""
    if place is None:
        return None
    return _core.context(place) if isinstance(place, str) else _core.stream_context(place)
