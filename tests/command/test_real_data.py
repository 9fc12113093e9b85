"""Public data with known answers, from the folder in SHEAF_DATA_DIR. Arguments are the contexts."""

import array
import bisect
import json
import math
import os
import sys
import unittest
from fractions import Fraction
from pathlib import Path

from command import CommandTest

DATA = Path(os.environ.get("SHEAF_DATA_DIR", ""))
CONTEXTS = sys.argv[1:]
SKIPPED = 77


def load(name, code):
    content = (DATA / name).read_bytes()
    return array.array(code, content[10 + int.from_bytes(content[8:10], "little") :])


class RealData(CommandTest):
    def test_relief_of_the_earth(self):
        ordered = sorted(load("etopo40_elevation.npy", "f"))
        for context in CONTEXTS:
            spec = "sum,min,max,argmin,argmax,quantiles(5)"
            path = DATA / "etopo40_elevation.npy"
            found = json.loads(self.output("combine", spec, path, "--on", context, "--json"))
            *exact, quartiles = [part["values"] for part in found["results"]]
            self.assertEqual(exact, [[-276434411.875], [-8214.3125], [5874.1875], [83349], [96217]])
            self.assertLessEqual(found["rank_error"], len(ordered) / 100)
            for i, value in enumerate(array.array("f", quartiles)):
                aim = max(i * len(ordered) // 4 - 1, 0)
                self.assertLessEqual(bisect.bisect_left(ordered, value), aim + found["rank_error"])
                self.assertGreater(bisect.bisect_right(ordered, value), aim - found["rank_error"])

    def test_exact_percentiles_of_the_relief(self):
        ordered = sorted(load("etopo40_elevation.npy", "f"))
        expected = [ordered[max(-(-i * len(ordered) // 100) - 1, 0)] for i in range(101)]
        for context in CONTEXTS:
            arguments = [DATA / "etopo40_elevation.npy", "--exact", "--on", context]
            [found] = self.results("quantiles(101)", *arguments)
            self.assertEqual(list(array.array("f", map(float, found.split()))), expected)

    def test_mean_depth_of_the_ocean(self):
        names = [f"etopo40_{name}.npy" for name in ["elevation", "cell_area", "ocean_mask"]]
        cells = zip(*map(load, names, "fdB"), strict=True)
        ocean = [(Fraction(depth), Fraction(area)) for depth, area, wet in cells if wet]
        expected = float(sum(depth * area for depth, area in ocean) / sum(a for _, a in ocean))
        self.assertAlmostEqual(expected, -3694.65, places=2)
        files = [DATA / names[0], "--with", DATA / names[1], "--mask", DATA / names[2]]
        for context in CONTEXTS:
            [mean] = self.results("weighted_mean", *files, "--on", context)
            self.assertEqual(float(mean), expected)

    def test_flight_delays(self):
        for context in CONTEXTS:
            arguments = [DATA / "flights_arr_delay.npy", "--skip-nan", "--on", context]
            found = self.results("count,sum,min,max,quantiles(3,epsilon=0.001)", *arguments)
            self.assertEqual(found, ["327346", "2257174", "-86", "1272", "-86 -5 1272"])

    def test_flight_delays_by_key(self):
        for name in ["flights_month.npy", "flights_number.npy"]:
            delays = {}
            for key, delay in zip(load(name, "i"), load("flights_arr_delay.npy", "f"), strict=True):
                if not math.isnan(delay):
                    delays.setdefault(key, []).append(int(delay))
            expected = [[k, len(v), sum(v) / len(v), max(v)] for k, v in sorted(delays.items())]
            for context in CONTEXTS:
                files = [DATA / "flights_arr_delay.npy", "--by", DATA / name]
                out = self.output(
                    "combine", "count,mean,max", *files, "--skip-nan", "--on", context
                )
                rows = [[*map(float, line.split())] for line in out.splitlines()[1:]]
                self.assertEqual(rows, expected)

    def test_ocean_basins(self):
        path = DATA / "basin_mask.nc"
        self.assertEqual(self.results("count,sum,min,max", path), ["1155196", "7188283", "1", "58"])
        for context in CONTEXTS:
            rows = self.output("combine", "count", path, "--axis=X,Y", "--on", context).splitlines()
            self.assertEqual([rows[1], rows[-1]], ["0\t41456", "5500\t5384"])

    def test_penguins(self):
        path = DATA / "penguins_raw.csv"
        out = self.output(
            "combine", "count,sum", f"{path}:Body Mass (g)", "--by", f"{path}:Species"
        )
        rows = [(line.split()[0], *line.split()[-2:]) for line in out.splitlines()[1:]]
        expected = [
            ("Adelie", "151", "558800"),
            ("Chinstrap", "68", "253850"),
            ("Gentoo", "123", "624350"),
        ]
        self.assertEqual(rows, expected)

    def test_nist_reference_sets(self):
        lines = (DATA / "nist" / "certified.txt").read_text().splitlines()
        rows = [line.split() for line in lines if line and not line.startswith("#")]
        self.assertEqual(len(rows), 9)
        for name, count, _, _, mean, deviation in rows:
            for context in CONTEXTS:
                path = DATA / "nist" / f"{name}.txt"
                found = self.results("count,mean,stddev", path, "--on", context)
                self.assertEqual([*map(float, found)], [*map(float, [count, mean, deviation])])


if __name__ == "__main__":
    if not (DATA / "etopo40_elevation.npy").exists():
        print("SHEAF_DATA_DIR does not name the data")
        sys.exit(SKIPPED)
    unittest.main(argv=sys.argv[:1])
