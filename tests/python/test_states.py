"""Accumulators, grids and tables: merged, saved, shared and interrupted."""

import pickle
import re
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import sheaf
from oracles import along, drawn, exact_mean, exact_sum, same

TESTS = Path(__file__).parent.parent


def pickled(state):
    assert state.to_bytes() in pickle.dumps(state)
    return pickle.loads(pickle.dumps(state))


def test_an_accumulator(batches):
    x = drawn("f8", 90)
    acc, other = (sheaf.Accumulator("sum,argmin,bottom(2)") for _ in range(2))
    assert acc.result()[:2] == (0, None)
    acc.add(x[:40])
    other.add(x[40:89], index=40)
    other.add(x[89], index=89)
    acc.merge(pickled(other))
    total, place, least = acc.result()
    assert (total, place, acc.count) == (float(exact_sum(x.tolist())), x.argmin(), 90)
    same(least, np.sort(x)[:2])


def test_a_grid(batches):
    x = drawn("f4", (8, 3, 5))
    grid, other = (sheaf.Grid("mean,argmax", "f4", (3, 5)) for _ in range(2))
    for step in range(3):
        grid.add(x[step], index=step)
    other.add(x[3:], 0, index=3)
    grid = pickled(grid)
    grid.merge(other)
    same(grid.result()[0], along(exact_mean, x, 0))
    same(grid.result()[1], x.argmax(0))
    same(grid.counts(), np.full((3, 5), 8))
    with pytest.raises(ValueError, match="shape|axis|axes"):
        grid.add(x[0, 0])


def test_a_table():
    table = sheaf.Table("sum", "i8", str)
    assert [each.tolist() for each in table.result()] == [[], []]
    table.add([], [])
    table.add([1, 4], ["b" * 99] * 2)
    table.add(2, "a")
    table.merge(pickled(table))
    assert [each.tolist() for each in table.result()] == [["a", "b" * 99], [4, 10]]
    assert len(table) == 2


def test_values_are_converted_only_if_they_stay_the_same(batches):
    acc = sheaf.Accumulator("sum", "i4")
    acc.add([1.0, 2.0])
    for lossy in [[1] * 30 + [0.5], [2**31], [np.nan], np.array([2**32 - 1], "u4")]:
        with pytest.raises(TypeError, match="exactly"):
            acc.add(lossy)
    assert acc.result() == 3
    with pytest.raises(TypeError, match="exactly"):
        sheaf.Accumulator("sum").add(2**53 + 1)


def test_what_is_left_out_need_not_fit(batches):
    acc = sheaf.Accumulator("sum", "i8")
    acc.add(np.float32([1, 1e20, np.nan, 0.5]), fill=1e20, skipna=True, where=np.arange(4) < 3)
    acc.add(np.uint8([255]), fill=-1)
    assert acc.result() == 256
    assert sheaf.sum(np.float16([np.inf, 1]), fill=1e20) == np.inf


def test_misuse():
    acc = sheaf.Accumulator("sum")
    with pytest.raises(ValueError, match="mean"):
        acc.merge(sheaf.Accumulator("mean"))
    with pytest.raises(TypeError, match="Grid"):
        acc.merge(sheaf.Grid("sum", "f8", 2))
    with pytest.raises(ValueError, match="damaged|cut"):
        sheaf.from_bytes(acc.to_bytes()[:-1])


def test_it_opens_what_c_saved():
    def opened(name):
        return sheaf.from_bytes((TESTS / "golden" / f"{name}.sheaf").read_bytes())

    assert opened("1-moments-i32").result()[:4] == (3001, sum(range(-1000, 2001)), -1000, 2000)
    sessions = opened("1-sessions-i64")
    starts, ends = sessions.windows()
    assert len(starts) == len(sessions.result()[0]) > 0
    assert np.all(starts < ends)


def test_threads_may_share_and_merge_both_ways():
    x = drawn("i4", 20000)
    shared, empty, other = (sheaf.Accumulator("sum,distinct,quantiles(3)", "i4") for _ in range(3))

    def work(turn):
        shared.add(x)
        shared.merge(empty)
        other.merge(empty) if turn % 2 else empty.merge(other)
        return shared.result()[0] % x.sum()

    with ThreadPoolExecutor(4) as pool:
        assert not any(pool.map(work, range(200)))
    assert shared.result()[0] == 200 * x.sum()


@pytest.mark.parametrize("axis", [None, 0, 1])
def test_ctrl_c_from_another_thread_stops_a_long_call(axis):
    endless = np.broadcast_to(np.arange(1000.0), (1 << 24, 1000))
    acc = sheaf.Accumulator("variance")
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
        acc.add(endless) if axis is None else sheaf.var(endless, axis)
    assert acc.count == 0


def run_examples(uses_extras):
    page = (TESTS.parent / "docs/python.md").read_text()
    examples = re.findall(r"^```python\n(.*?)^```", page, re.M | re.S)
    chosen = [code for code in examples if uses_extras == bool(re.search("beam|dask", code))]
    assert chosen
    for code in chosen:
        exec(code, {})


def test_the_manuals_examples():
    run_examples(False)
