"""--axis, broadcasting, --out to .npy, --plot and saved grids, against NumPy."""

import io
import itertools
import json
import os
import unittest
from pathlib import Path

import numpy as np
from command import CommandTest
from numpy.testing import assert_array_equal

GOLDEN = Path(__file__).parent.parent / "golden"


class ArrayTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.chance = np.random.default_rng(3)

    def array(self, values):
        content = io.BytesIO()
        np.save(content, values)
        return self.file(content.getvalue())

    def written(self, spec, *arguments, **options):
        out = self.folder / "out.npy"
        self.assertEqual(self.output("combine", spec, *arguments, "--out", out, **options), "")
        return np.load(out)


class Axes(ArrayTest):
    def test_every_set_of_axes_in_both_orders_and_over_several_files(self):
        x = self.chance.integers(-9, 9, (5, 1, 3, 4))
        for count in range(1, 5):
            for axes in itertools.combinations(range(4), count):
                rest = [axis for axis in range(4) if axis not in axes]
                columns = x.transpose(*rest, *axes).reshape(*(x.shape[a] for a in rest), -1)
                expected = np.stack([columns.sum(-1), columns.min(-1), columns.argmax(-1)], -1)
                for parts in [[x], [np.asfortranarray(x[:2]), x[:0], x[2:].astype(">i2")]]:
                    given = *map(self.array, parts), "--axis", ",".join(map(str, axes))
                    assert_array_equal(self.written("sum,min,argmax", *given), expected)

    def test_more_cells_than_one_chunk(self):
        x = self.chance.integers(0, 100, (2, 1100, 2000), dtype=np.int8)
        keep = self.chance.random((1100, 1)) < 0.9
        path, mask = self.array(x), self.array(keep)
        for axis in range(3):
            assert_array_equal(
                self.written("sum", path, f"--axis={axis}", "--mask", mask), (x * keep).sum(axis)
            )
        assert_array_equal(self.written("argmax", "--axis=0", stdin=path.read_bytes()), x.argmax(0))

    def test_companions_broadcast(self):
        x = self.chance.integers(1, 9, (4, 2, 3))
        for shape, order in itertools.product([(), (3,), (2, 1), (4, 1, 3), (4, 2, 3)], "CF"):
            w = np.array(self.chance.integers(0, 3, shape), order=order)
            for values in [[x], [np.asfortranarray(x)], [x[:1], x[1:]]]:
                files, other = [*map(self.array, values)], self.array(w)
                assert_array_equal(
                    self.written("weighted_sum", *files, "--with", other, "--axis=-1"),
                    (x * w).sum(-1),
                )
                self.assertEqual(
                    self.results("sum", *files, "--mask", other), [str((x * (w != 0)).sum())]
                )
        path, keys = self.array(x), self.array(np.array([[7], [8]]))
        out = self.output("combine", "sum", path, "--by", keys)
        self.assertEqual(out.split()[2:], ["7", str(x[:, 0].sum()), "8", str(x[:, 1].sum())])
        piped = self.written("weighted_sum", path, "--with=-", "--axis=1", stdin=keys.read_bytes())
        assert_array_equal(piped, 7 * x[:, 0] + 8 * x[:, 1])

    def test_text_goes_with_an_array(self):
        x = np.arange(6).reshape(2, 3)
        for values in [x, np.asfortranarray(x)]:
            given = self.array(values), "--axis", "1", "--with"
            assert_array_equal(
                self.written("weighted_sum", *given, self.file("1\nNA\n10\n")), [20, 53]
            )
            assert_array_equal(
                self.written("weighted_sum", *given, self.file("1\n0\n0\n0\n0\n2\n")), [0, 10]
            )
        weights = self.array(np.asfortranarray(x))
        self.assertEqual(
            self.results("weighted_sum", self.file("0\n1\n0\n0\n0\n0\n"), "--with", weights), ["1"]
        )

    def test_exact_quantiles(self):
        x = self.chance.normal(size=(3000, 2, 3)).astype(np.float32)
        x[self.chance.random(x.shape) < 0.2] = np.nan
        x[:, 0, 0] = np.nan
        files = self.array(x[:1000]), self.array(np.asfortranarray(x[1000:]))
        found = self.written("quantiles(at=0.9:0.5)", *files, "--axis=0", "--exact", "--skip-nan")
        with self.assertWarns(RuntimeWarning):
            expected = np.nanquantile(x, [0.9, 0.5], 0, method="inverted_cdf")
        assert_array_equal(found, np.moveaxis(expected, 0, -1))
        found = self.written("quantiles(3)", self.file("3\n1\n2\n9\n"), "--axis=0", "--exact")
        assert_array_equal(found, [1, 2, 9])

    def test_exact_quantiles_of_more_than_memory_holds(self):
        x = self.chance.integers(0, 1 << 30, (2, 4_300_000), dtype=np.uint32)
        found = self.written("quantiles(at=0.5),count", self.array(x), "--axis=1", "--exact")
        assert_array_equal(found, [[np.sort(row)[len(row) // 2 - 1], len(row)] for row in x])
        x = x.reshape(2000, -1)
        files = self.array(x[:1500]), self.array(x[1500:])
        for axis in range(2):
            found = self.written("quantiles(at=0.5)", *files, f"--axis={axis}", "--exact")
            assert_array_equal(found, np.quantile(x, 0.5, axis, method="inverted_cdf"))

    def test_an_absent_integer_is_not_shown_as_zero(self):
        given = (
            "combine",
            "min,top(2)",
            self.array(np.array([[5, -1], [-1, -1]])),
            "--axis=1",
            "--fill=-1",
        )
        self.assertEqual(self.output(*given), "axis_0\tmin\ttop\n0\t5\t5 NA\n1\tNA\tNA NA\n")
        found = json.loads(self.output(*given, "--json"))
        self.assertEqual((found["shape"], found["counts"]), ([2], [1, 0]))
        self.assertEqual(found["results"][0]["values"], [5, None])
        self.assertIn("no min, and hold 0", self.sheaf(*given, "--out", self.folder / "o.npy")[2])
        assert_array_equal(self.written("min,mean", *given[2:]), [[5, 5], [np.nan, np.nan]])

    def test_what_cannot_be_done_is_refused(self):
        x, out = self.array(np.zeros((2, 3))), self.folder / "x.npy"
        os.link(x, out)
        for code, cause, *arguments in [
            (2, r"no axis '2'.*\(2, 3\)", "--axis=2"),
            (2, "no axis 'time'", "--axis=time"),
            (2, "no axis ''", "--axis="),
            (2, "twice", "--axis=0,-2"),
            (2, "--by does not go", "--axis=0", "--by", x),
            (1, "does not join", self.array(np.zeros((2, 4))), "--axis=0"),
            (1, "does not broadcast", "--mask", self.array(np.zeros(2))),
            (2, "ends in .npy or .nc", "--out", self.folder / "out.txt"),
            (2, "replace the input", "--out", out),
            (2, "same file", "--out", self.folder / "o.npy", "--save", f"{self.folder}/./o.npy"),
            (2, "--plot needs", "--plot"),
        ]:
            self.refuses(code, cause, "combine", "sum", x, *arguments)
        self.refuses(1, "up to 7", "combine", "sum", self.array(np.zeros((1,) * 8)), "--axis=0")

    def test_what_may_mislead_gets_a_note(self):
        short = self.array(np.array([[1, 2, -1]])), "--axis=1", "--fill=-1"
        assert_array_equal(self.written("quantiles(5)", *short, "--exact"), [[1, 1, 1, 2, 2]])
        self.assertIn("1 cells have fewer", self.sheaf("combine", "quantiles(5)", *short)[2])
        self.assertIn(
            "1 values are outside", self.sheaf("combine", "histogram(edges=0:1)", *short)[2]
        )
        long = self.array(np.arange(2000)), "--axis=0"
        self.assertIn("are estimates", self.sheaf("combine", "quantiles(5)", *long)[2])
        self.refuses(
            1, "has 3 elements, fewer", "combine", "sum", "--mask", short[0], stdin=b"1\n" * 4
        )

    def test_a_failed_write_leaves_the_old_file(self):
        out, values = self.file("old", "out.npy"), self.array(np.array([2**60 + 1]))
        self.refuses(1, "cannot hold", "combine", "max,mean", values, "--out", out)
        self.assertEqual((out.read_text(), len(os.listdir(self.folder))), ("old", 2))


class Merge(ArrayTest):
    def test_grids(self):
        x = self.chance.normal(size=(6, 2, 3))
        states = [self.folder / name for name in "abc"]
        for state, part in zip(states, [x[:2], x[2:], x[:, :1]], strict=True):
            self.output("combine", "mean,max", self.array(part), "--axis=0", "--save", state)
        self.output("merge", *states[:2], "--out", self.folder / "merged.npy")
        assert_array_equal(
            np.load(self.folder / "merged.npy"), self.written("mean,max", self.array(x), "--axis=0")
        )
        self.refuses(1, "shape", "merge", states[0], states[2])
        self.refuses(1, "a grid", "merge", states[0], GOLDEN / "1-moments-f64.sheaf")

    def test_every_saved_file_prints_as_text_and_json(self):
        overflowing = GOLDEN / "2-moments-u64.sheaf"
        self.refuses(1, "does not fit", "merge", overflowing)
        for path in sorted({*GOLDEN.glob("*.sheaf")} - {overflowing}):
            found, lines = (
                json.loads(self.output("merge", path, "--json")),
                self.output("merge", path).splitlines(),
            )
            self.assertEqual(len({line.count("\t") for line in lines}), 1, path)
            if "windows" in path.name or "sessions" in path.name:
                names = lines[0].split("\t")
                ends = [int(line.split("\t")[names.index("end")]) for line in lines[1:]]
                self.assertEqual([row["end"] for row in found["rows"]], ends)
                self.assertTrue(ends and all(row["start"] < row["end"] for row in found["rows"]))


class Plots(ArrayTest):
    def test_bars_are_in_proportion(self):
        out = self.output(
            "combine", "histogram(3,low=0,high=3)", "--plot", stdin=b"0\n0\n2\n0\n0\n"
        )
        rows = out.splitlines()[-3:]
        self.assertEqual(
            [row.split("│")[0].split() for row in rows],
            [["0", "to", "1", "4"], ["1", "to", "2", "0"], ["2", "to", "3", "1"]],
        )
        self.assertEqual([row.count("█") for row in rows], [69, 0, 17])

    def test_quantiles_have_their_probabilities(self):
        for spec in ["quantiles(at=0:0.5:1)", "binned_quantiles(3)", "tdigest(q=3)"]:
            rows = self.output("combine", spec, "--plot", stdin=b"1\n2\n3\n").splitlines()[-3:]
            self.assertEqual(
                [row.split()[:2] for row in rows], [["0%", "1"], ["50%", "2"], ["100%", "3"]]
            )

    def test_a_sparkline_leaves_a_gap_for_nan(self):
        given = "combine", "max", self.array(np.array([[0, 3, np.nan, 7]])), "--plot"
        self.assertEqual(
            self.output(*given, "--axis=0").splitlines()[-2:],
            ["max from 0 to 7, along axis_1 0 to 3", "▁▄ █"],
        )
        long = self.array(np.arange(800.0).reshape(-1, 1))
        line = self.output("combine", "max", long, "--plot", "--axis=1").splitlines()[-1]
        self.assertEqual((len(line), line), (80, "".join(sorted(line))))


if __name__ == "__main__":
    unittest.main()
