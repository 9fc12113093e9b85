"""Sheaf's functions in Apache Beam pipelines."""

from collections.abc import Iterable
from typing import Any

import apache_beam as beam
import numpy as np
from numpy.typing import DTypeLike

from ._function import parsed
from ._states import Accumulator, from_bytes

_MOST_WAITING = 1024
_NUMBERS = (int, float, str, bytes, np.generic)


class _Buffered:
    """An accumulator, and the single elements that wait to be added together."""

    def __init__(self, accumulator: Accumulator) -> None:
        self.accumulator = accumulator
        self.values: list[Any] = []
        self.seconds: list[Any] = []
        self.types: tuple[type, ...] = ()

    def flushed(self) -> Accumulator:
        if self.values:
            self.accumulator.add(self.values, second=self.seconds or None)
            self.values, self.seconds = [], []
        return self.accumulator

    def __reduce__(self) -> tuple[Any, ...]:
        return _Buffered, (self.flushed(),)


class _Coder(beam.coders.Coder):
    def encode(self, value: _Buffered) -> bytes:
        return value.flushed().to_bytes()

    def decode(self, encoded: bytes) -> _Buffered:
        return _Buffered(from_bytes(encoded))


def _plain(result: Any) -> Any:
    """Beam's coders are compact and deterministic for Python's own numbers and lists."""
    if isinstance(result, tuple):
        return tuple(map(_plain, result))
    return None if result is None else result.tolist()


class CombineFn(beam.CombineFn):
    """A function given as text, such as "mean,quantiles(5)".

    An element is a number or a whole array. If the function takes weights or a y, it is a pair of
    those.
    """

    def __init__(self, spec: str, dtype: DTypeLike = "float64") -> None:
        super().__init__()
        self._spec = spec
        self._dtype = np.dtype(dtype)
        function = parsed(spec, self._dtype)
        self._takes_pairs = function.wants_second
        if any(part.name.startswith("arg") for part in function.parts):
            raise ValueError("a PCollection has no order, so it has no argmin or argmax")

    def default_label(self) -> str:
        return f"Sheaf({self._spec})"

    def display_data(self) -> dict[str, str]:
        return {"spec": self._spec, "dtype": str(self._dtype)}

    def get_accumulator_coder(self) -> _Coder:
        return _Coder()

    def create_accumulator(self) -> _Buffered:
        return _Buffered(Accumulator(self._spec, self._dtype))

    def add_input(self, state: _Buffered, element: Any) -> _Buffered:
        value, second = element if self._takes_pairs else (element, None)
        if not isinstance(value, _NUMBERS):
            state.accumulator.add(value, second=second)
            return state
        # A list of mixed types would be rounded to one of them.
        types = type(value), type(second)
        if len(state.values) == _MOST_WAITING or types != state.types:
            state.flushed()
            state.types = types
        state.values.append(value)
        if self._takes_pairs:
            state.seconds.append(second)
        return state

    def merge_accumulators(self, states: Iterable[_Buffered]) -> _Buffered:
        merged = self.create_accumulator()
        for state in states:
            merged.accumulator.merge(state.flushed())
        return merged

    def compact(self, state: _Buffered) -> _Buffered:
        state.flushed()
        return state

    def extract_output(self, state: _Buffered) -> Any:
        return _plain(state.flushed().result())
