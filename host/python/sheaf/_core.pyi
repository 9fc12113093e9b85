"""The C extension. Handles are capsules, and types go by Sheaf's names, such as "f64"."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
# An array; any bytes, of which it is the offsets; and whether it is in CUDA memory.
View: TypeAlias = tuple[Array, Array | None, bool]
# The values, keys, mask, invert_mask, second, skip_nan, fill, valid_bits, first_valid_bit,
# index_origin and index_strides.
Batch: TypeAlias = tuple[Any, ...]

version: str

def parse(spec: str, type: str, /) -> object: ...
def function_of(state: object, /) -> object: ...
def describe(function: object, /) -> tuple[str, str, int]:
    """Its text, its input type and its number of parts."""

def describe_part(function: object, part: int, /) -> tuple[str, str, int, bool]:
    """Its name, its type, its most results, and whether it takes a second operand."""

def context(spec: str, /) -> object: ...
def stream_context(stream: int, /) -> object: ...
def combine_short(function: object, values: Array, /) -> float: ...
def combine_axes(function: object, ctx: object, batch: Batch, axes: int, out: Array, /) -> None: ...
def quantiles(
    at: Array, method: int, ctx: object, batch: Batch, axes: int, out: Array, /
) -> None: ...
def sets(ctx: object, op: int, inputs: tuple[View, ...], /, *outs: Array) -> tuple[int, int]: ...
def create(function: object, form: str | Array | None = None, /) -> object:
    """A table for a type of key, a grid for a shape, or else an accumulator."""

def form_of(state: object, /) -> str | tuple[int, ...] | None: ...
def size_of(state: object, /) -> int:
    """An accumulator's values, or a table's rows."""

def add(state: object, ctx: object, batch: Batch, axes: int, /) -> None: ...
def merge(state: object, other: object, /) -> None: ...
def decode(saved: bytes, /) -> object: ...
def grid_counts(grid: object, out: Array, /) -> None: ...

# These give the count of each output. If any is above its size, nothing was written.
def encode(state: object, out: Array, /) -> tuple[int]: ...
def extract(state: object, part: int, /, *outs: Array) -> tuple[int, int]: ...
def extract_labels(table: object, gives_windows: bool, /, *outs: Array) -> tuple[int, int]: ...
def arrow_formats(schema_or_stream: object, /) -> tuple[str, str | None]:
    """The format, and that of any dictionary."""

def arrow_next(stream: object, /) -> object | None: ...
def arrow_layout(array: object, of_dictionary: bool, /) -> tuple[int, int, int, bytes]:
    """The length, the count of nulls, the offset, and the buffers' addresses as u64."""

def dlpack_layout(tensor: object, /) -> tuple[int, int, int, int, bytes, bytes]:
    """The address; the type's code, bits and lanes; and the shape and any strides as i64."""

def gather(addresses: Array, offsets: Array, text: Array, /) -> None:
    """Copies strings end to end."""
