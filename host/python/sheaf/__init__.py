"""Exact, reproducible summaries of large arrays.

Arrays from NumPy, xarray, Arrow, pandas, Polars and CUDA are read where they lie. Masked elements
and nulls are left out. The functions share these keywords:

where     booleans that broadcast to x; only the true places are taken
skipna    leave out NaN
fill      leave out this value
keepdims  keep the combined axes, with length one
dtype     the type of the result, into which it is rounded once
on        where to run, such as "cpu:threads=4" or "cpu+cuda"
"""

from ._combine import combine
from ._core import version as __version__
from ._distributions import histogram, median, quantile
from ._reductions import argmax, argmin, count, dot, max, mean, min, norm, std, sum, var
from ._sets import difference, intersect, union
from ._states import Accumulator, Grid, Table, from_bytes

__all__ = [
    "Accumulator",
    "Grid",
    "Table",
    "__version__",
    "argmax",
    "argmin",
    "combine",
    "count",
    "difference",
    "dot",
    "from_bytes",
    "histogram",
    "intersect",
    "max",
    "mean",
    "median",
    "min",
    "norm",
    "quantile",
    "std",
    "sum",
    "union",
    "var",
]
