"""Times the Python package against its peers, in turns. Usage: python_package.py LIBSHEAF"""

import ctypes
import os
import random
import statistics
import sys
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import apache_beam as beam
import bottleneck
import numbagg
import numpy as np
import sheaf
from apache_beam.testing.util import assert_that
from apache_beam.transforms.stats import ApproximateQuantiles
from sheaf.beam import CombineFn

Work = Callable[[], Any]
RANDOM = np.random.default_rng(1)


def compare(
    name: str, ours: Work, peers: dict[str, Work], target: float, calls: int = 1, rounds: int = 9
) -> None:
    """The target is for the first peer."""
    answer = ours()
    for peer in peers.values():
        np.testing.assert_allclose(answer, peer(), rtol=1e-4, atol=1e-5)
    works = [ours, *peers.values()]
    times: dict[Work, list[float]] = {work: [] for work in works}
    for _ in range(rounds):
        for work in random.sample(works, len(works)):
            times[work].append(timeit.timeit(work, number=calls) / calls)
    own = statistics.median(times[ours])
    for peer_name, peer in peers.items():
        theirs = statistics.median(times[peer])
        print(
            f"| {name} | {own:.3g} | {peer_name} | {theirs / own:.2f} | {target or ''} |",
            flush=True,
        )
        if path := os.environ.get("SHEAF_RESULTS"):
            with open(path, "a", encoding="utf-8") as rows:
                print("From Python", name, peer_name, 1, own, theirs, target, sep="\t", file=rows)
        target = 0


def compare_sums(library: ctypes.CDLL) -> None:
    few = RANDOM.normal(size=10)
    compare("sum of 10", partial(sheaf.sum, few), {"ndarray.sum": few.sum}, 0.67, calls=20000)
    many = RANDOM.normal(size=1 << 25)

    def from_c() -> float:
        total = ctypes.c_double()
        data = ctypes.c_void_p(many.ctypes.data)
        library.sheaf_sum_f64(data, ctypes.c_size_t(many.size), ctypes.byref(total))
        return total.value

    compare("sum of 2^25", partial(sheaf.sum, many), {"sheaf_sum_f64": from_c}, 0.95, calls=3)


def compare_missing() -> None:
    x = RANDOM.normal(size=(120, 129600)).astype(np.float32)
    x[RANDOM.random(x.shape) < 0.3] = np.nan
    for name in ["mean", "std", "median"]:
        options = {"ddof": 0} if name == "std" else {}
        peers: dict[str, Work] = {
            module.__name__: partial(getattr(module, f"nan{name}"), x, axis=0, **options)
            for module in (np, bottleneck, numbagg)
        }
        ours = partial(getattr(sheaf, name), x, 0, skipna=True)
        compare(f"nan{name} along axis 0", ours, peers, 3, rounds=5)


def run_pipeline(make: Callable[[], Any], as_lists: bool) -> int:
    """Workers draw the batches, so that neither side spends time serialising them. The pipeline
    checks all 101 quantiles itself."""

    def batch(seed: int) -> Any:
        values = np.random.default_rng(seed).random(10000)
        return values.tolist() if as_lists else values

    def check(outputs: list[Any]) -> None:
        np.testing.assert_allclose(outputs[0], np.linspace(0, 1, 101), atol=0.012)

    with beam.Pipeline("FnApiRunner") as pipeline:
        assert_that(pipeline | beam.Create(range(2000)) | beam.Map(batch) | make(), check)
    return 0


def compare_pipelines() -> None:
    ours = partial(run_pipeline, lambda: beam.CombineGlobally(CombineFn("quantiles(101)")), False)
    theirs = partial(ApproximateQuantiles.Globally, 101, input_batched=True)
    peers: dict[str, Work] = {"ApproximateQuantiles": partial(run_pipeline, theirs, True)}
    compare("a Beam pipeline of 2,000 batches", ours, peers, 10, rounds=3)


if __name__ == "__main__":
    print("| Work | Seconds | Peer | Ratio | Target |\n|---|--:|---|--:|--:|")
    compare_sums(ctypes.CDLL(sys.argv[1]))
    compare_missing()
    compare_pipelines()
