"""Input past a limit is refused by name, within caps on memory and processor time."""

import resource
import struct
import unittest

from command import CommandTest, npy


class Limits(CommandTest):
    def setUp(self):
        super().setUp()
        self.numbers = self.file("1\n2\n")

    def test_specs(self):
        for spec, cause in [
            (",".join(["sum"] * 257), "256"),
            ("sum" + " " * 70000, "65536"),
            ("sum" + "(" * 30000 + ")" * 30000, "unexpected"),
            ("quantiles(1e8)", "10000000"),
            ("quantiles(3,epsilon=1e-8)", "epsilon"),
            ("top(1e9)", "100000000"),
            ("frequencies(epsilon=1e-9)", "epsilon"),
            ("tdigest(1e9)", "10000"),
            ("distinct(64)", "18"),
        ]:
            self.refuses(2, cause, "combine", spec, self.numbers)
        self.refuses(2, "4096", "combine", "sum", self.numbers, "--on", "cpu:threads=1e9")

    def test_the_largest_parameters_cost_nothing_until_values_come(self):
        spec = "quantiles(1e7),top(1e8),sample(1e8),unique(1e8),frequencies(epsilon=1e-6)"
        self.assertEqual(self.results(spec, self.numbers), ["1 2", "2 1", "1 2", "2", "1"])

    def test_files(self):
        self.refuses(1, "zero byte", "combine", "sum", "/dev/zero")
        self.refuses(1, "65536", "combine", "sum", self.file("1\n" + "9" * 10**7))
        self.refuses(1, "zero byte|libcsv", "combine", "sum", "/dev/zero:a")
        unclosed = self.file('a,b\n1,2\n3,"' + "x" * 2 * 10**7)
        self.refuses(1, "16 MiB|libcsv", "combine", "sum", f"{unclosed}:a", OMP_NUM_THREADS="1")
        self.refuses(1, "saved", "merge", "/dev/zero")
        for content, cause in [
            (npy("<f8", [1], shape=(10**15,)), "cut short"),
            (npy("<f8", [1], shape=(2**40, 2**40)), "too large"),
            (b"\x93NUMPY\2\0" + struct.pack("<I", 2**32 - 1), "64 KiB"),
        ]:
            self.refuses(1, cause, "combine", "sum", self.file(content))


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (5, 5))
    unittest.main()
