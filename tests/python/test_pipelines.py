"""Real Beam pipelines and dask graphs, which need the package's extras."""

import apache_beam as beam
import dask
import dask.array as da
import numpy as np
import pytest
import sheaf
import sheaf.beam
import sheaf.dask
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms.stats import ApproximateQuantiles
from dask.distributed import Client, LocalCluster
from oracles import along, drawn, exact_mean, exact_sum, exact_var, same
from sheaf.beam import CombineFn
from test_states import run_examples


@pytest.mark.parametrize(("mode", "workers"), [("in_memory", 1), ("multi_processing", 2)])
def test_beam(mode, workers):
    numbers = drawn("i4", 3000).astype(float).tolist()
    awkward = [1e100, 0.5, np.array([-1e100, 0.25]), [1, 2], 4]
    options = PipelineOptions([], direct_running_mode=mode, direct_num_workers=workers)
    with beam.Pipeline("FnApiRunner", options) as pipeline:
        values = pipeline | beam.Create(numbers)
        ours = values | beam.CombineGlobally(CombineFn("mean,top(3),binned_quantiles(2)"))
        theirs = [
            values | beam.combiners.Mean.Globally(),
            values | beam.combiners.Top.Largest(3),
            values | "quantiles" >> ApproximateQuantiles.Globally(2),
        ]
        sides = map(beam.pvalue.AsSingleton, theirs)
        agree = ours | beam.Map(lambda found, *expected: found == expected, *sides)
        assert_that(agree, equal_to([True]), label="beside Beam's")

        mixed = pipeline | "mixed" >> beam.Create(awkward) | beam.CombineGlobally(CombineFn("sum"))
        assert_that(mixed, equal_to([7.75]), label="numbers and arrays")

        keyed = values | beam.Map(lambda x: (x > 2e9, x))
        hot = keyed | beam.CombinePerKey(CombineFn("variance(ddof=0)")).with_hot_key_fanout(5)
        groups = {key: [x for x in numbers if (x > 2e9) == key] for key in (False, True)}
        assert_that(
            hot, equal_to([(k, float(exact_var(v))) for k, v in groups.items()]), label="hot"
        )

        windowed = (
            pipeline
            | "times" >> beam.Create(range(25))
            | beam.Map(lambda t: beam.window.TimestampedValue((t, 2), t))
            | beam.WindowInto(beam.window.FixedWindows(10))
            | beam.CombineGlobally(CombineFn("count,weighted_sum", "int64")).without_defaults()
        )
        assert_that(windowed, equal_to([(10, 90), (10, 290), (5, 220)]), label="windows")


def test_the_coder_writes_saved_state():
    function = CombineFn("sum")
    state = function.add_inputs(function.create_accumulator(), [0.5] * 2500)
    coder = function.get_accumulator_coder()
    saved = coder.encode(state)
    assert len(saved) < 50
    assert sheaf.from_bytes(saved).result() == function.extract_output(coder.decode(saved)) == 1250
    function = CombineFn("weighted_sum")
    state = function.add_inputs(
        function.create_accumulator(), [(1.0, 2**53 + 1), (1.0, -(2.0**53))]
    )
    assert function.extract_output(state) == 1
    with pytest.raises(ValueError, match="no order"):
        CombineFn("argmax")


@pytest.mark.parametrize("axis", [None, 0, -1, (0, 2), ()])
@pytest.mark.parametrize("chunks", [-1, (2, 3, 2), ((1, 0, 8), 2, 1)])
def test_dask_gives_the_same_bits_for_any_chunks(axis, chunks):
    x = drawn("f8", (9, 4, 5))
    spec = "sum,variance(ddof=0),argmax,top(1)"
    lazy = sheaf.dask.combine(spec, da.from_array(x, chunks), axis)
    found = dask.compute(*lazy, scheduler="threads")
    same(found[0], along(exact_sum, x, axis))
    same(found[1], along(exact_var, x, axis))
    same(found[2], along(np.argmax, x, axis))
    same(found[3], np.expand_dims(x.max(axis), -1))
    assert [(a.shape, a.dtype) for a in lazy] == [(a.shape, a.dtype) for a in found]


def test_dask_on_a_cluster():
    x = np.ma.masked_greater(drawn("f4", (40, 6)), 9)
    blocks = da.from_array(x, (3, 4), asarray=False)
    with (
        LocalCluster(n_workers=2, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster),
    ):
        same(sheaf.dask.combine("mean", blocks, 0).compute(), along(exact_mean, x.data, 0, ~x.mask))
        weights = np.ma.masked_equal([2, 2, 9, 2, 2, 2], 9)
        doubled = sheaf.dask.combine("weighted_sum", blocks, second=weights)
        assert doubled.compute() == 2 * along(exact_sum, x.data, None, ~x.mask & ~weights.mask)


def test_the_manuals_examples():
    run_examples(True)
