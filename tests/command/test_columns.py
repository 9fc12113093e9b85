"""Columns of CSV and TSV files, missing entries in text, and the formats that are refused."""

import bz2
import csv
import gzip
import io
import json
import lzma
import math
import pickle
import random
import struct
import tarfile
import unittest

from command import CommandTest, npy


class Columns(CommandTest):
    def column(self, content, name, spec="count,sum", *options):
        return self.results(spec, f"{self.file(content)}:{name}", *options)

    def test_tables_as_people_save_them(self):
        for content in [
            "a,b,c\n1,2.5,3\n4,5,\n7,8,9\n",
            "\ufeffa,b,c\r\n1,2.5,3\r\n4,5,\r\n7,8,9",
            "a,b,c\r1,2.5,3\r4,5,\r7,8,9\r",
            "a;b;c\n1,5;2.5;3,5\n4;5;\n7;8;9\n",
            "sep=;\na;b;c\n1;2.5;3\n4;5;\n7;8;9\n",
            "a\tb\tc\n\t2.5\tx, y\n4\t5\t\n7\t8\t5'10\"\n",
            '"a","b","c"\n"x,\n""y""","2.5","3"\n"4"," 5\u00a0",""\n"7","8","9"\n',
            "a, b, c\n1, 0.25D+01, 3\n\n4, +5, NA\n7, 8e0, 9\n\n",
            "Survey of 2024,,\n,,\na,b,c\n1,2.5,3\n4,5,\n7,8,9\n,,\n",
            "Survey\n\n# by hand, twice\na,b,c\n1,2.5,3\n4,5,\n7,8,9\n# end\n",
            "a,b,c\n1,2.5,3,\n4,5,,\n7,8,9,\n",
            "a,b,c,\n1,2.5,3\n4,5,\n7,8,9\n",
            ",b,c\n0,2.5,3\n1,5,\n2,8,9\n",
            "# a,b,c\n1,2.5,3\n4,5,6\n7,8,9\n",
        ]:
            for name in ["b", "2"]:
                with self.subTest(content=content, name=name):
                    self.assertEqual(self.column(content, name), ["3", "15.5"])

    def test_a_missing_cell_keeps_its_row(self):
        table = self.file("v,k,w\n10,a,1\n,b,1\n30,,1\n40,b,2\nNA,a,1\n50,b,NA\n")
        _, out, err = self.sheaf("combine", "sum,argmax", f"{table}:v", "--by", f"{table}:k")
        self.assertEqual(out, "key\tsum\targmax\na\t10\t0\nb\t90\t5\n")
        self.assertRegex(err, "2 of the 6 values are missing\n.*1 of the 6 keys is missing")
        self.assertEqual(
            self.results("weighted_sum", f"{table}:v", "--with", f"{table}:w"), ["120"]
        )
        self.assertEqual(self.column("v\n1\n\n3\n", "v", "count,argmax"), ["2", "2"])
        self.assertEqual(
            self.output("sets", "union", f"{table}:v", f"{table}:w").split(),
            "1 2 10 30 40 50".split(),
        )

    def test_a_missing_key_gets_no_row_even_if_keys_are_kept(self):
        for keys, rows in [("a,,b", "a\t1\nb\t0\n"), ("5,NA,7", "5\t1\n7\t0\n")]:
            table = self.file("v,k\n1,{}\n2,{}\n,{}\n".format(*keys.split(",")))
            out = self.output("combine", "count", f"{table}:v", "--by", f"{table}:k", "--keep-keys")
            self.assertEqual(out, "key\tcount\n" + rows)

    def test_names_and_numbers(self):
        self.assertEqual(self.column("1,2\n3,4\n", "2"), ["2", "6"])
        self.assertEqual(self.column("ant,1,7\nbee,3,8\n", "3"), ["2", "15"])
        self.assertEqual(self.column("id,3,2\nx,10,100\n", "2"), ["1", "100"])
        self.assertEqual(self.column("2019,2020\n1,2\n", "2020"), ["1", "2"])
        self.assertEqual(self.column("0,1\n5,7\n", "1", "sum", "--header", "1"), ["7"])
        self.assertEqual(self.column("ant,2\nbee,3\n", "2", "sum", "--header", "0"), ["5"])
        self.assertEqual(self.column("t: s,b\n1,2\n", "t: s"), ["1", "1"])
        self.assertEqual(self.column("a,b\n", "b"), ["0", "0"])
        self.assertEqual(self.column("a,\nb,2\nc,4\n", "2", "argmax", "--header", "0"), ["2"])
        self.assertEqual(self.column("# of birds,b\n3,4\n", "# of birds"), ["1", "3"])
        self.assertEqual(self.column("id,b\n#1,4\n#2,5\n", "b"), ["2", "9"])
        self.assertEqual(self.results("sum", "--header=1", stdin=b"2020\n5\n7\n"), ["12"])
        self.assertEqual(self.results("sum", "--decimal-comma", stdin=b"0,5\n7,5\n"), ["8"])
        self.assertEqual(self.results("sum", "-:b", stdin=b"a,b\n1,2\n"), ["2"])
        self.refuses(1, "pick one", "combine", "sum", "--header=1", stdin=b"a,b\n1,2\n")
        table = self.file("a,b\n1,2\n", "x:1")
        self.assertEqual(self.results("sum", f"{table}:b"), ["2"])
        self.assertEqual(self.results("sum", table, table, "--var", "b"), ["4"])
        self.file("5\n", "x:1:b")
        self.assertEqual(self.results("sum", f"{table}:b"), ["5"])

    def test_decimal_commas_must_be_declared(self):
        for content in ["a;b\n1;2,5\n2;1,25\n", 'a,b\n1,"2,5"\n2,"1,25"\n', "b\n2,5\n1,25\n"]:
            self.refuses(1, "line 2.*decimal comma", "combine", "sum", f"{self.file(content)}:b")
            self.assertEqual(self.column(content, "b", "sum", "--decimal-comma"), ["3.75"])

    def test_what_is_ambiguous_or_damaged_is_refused(self):
        for content, name, cause in [
            ("a,b\n1,2\n", "c", "no column 'c'.*'a', 'b'"),
            ("a,b\n1,2\n", "3", "no column '3'"),
            ("a,b\n1,2\n", "0", "no column '0'"),
            ("a,a\n1,2\n", "a", "2 columns have that name"),
            ("a,b\n1,2\n3,4\n5\n", "a", "line 4.*cut short"),
            ("a,b\n1,2\n3,4,5\n6,7\n", "a", "line 3.*3 cells"),
            ("a,b\nr1,1,2\nr2,3,4\n", "a", "line 2.*3 cells"),
            ('a,b\n1,"x\n2,"y"\n3,z\n', "a", "closing quote"),
            ('a,b\n1,2\n3,"x', "a", "cut short"),
            ('a,b\n1,"x\ny"\nten,z\n', "a", "line 4: 'ten' is not a number"),
            ("a,b\n1,2\n#N/A,3\n", "a", "'#N/A' is not a number"),
            ("a,b\n0.5,1\n9007199254740993,2\n", "a", "would be rounded"),
            ("depth\n1,5\n2,5\n", "1", "decimal comma"),
            ("", "a", "no table"),
            ("a,b\n1,2\n# 3,400\n", "b", "line 3.*may be a comment"),
            ("country,2019,2020\nx,1,2\n", "2", "header or data"),
            ("site,a,b\nb,1,20\nc,3,40\n", "c", "no column 'c'"),
            ("a b\n1 2\n", "b", "Only commas"),
            ("a,b\n1,2\n".encode("utf-16"), "a", "UTF-16"),
            (npy("<i4", [1]), "a", "no variables or columns"),
        ]:
            with self.subTest(content=content):
                self.refuses(1, cause, "combine", "sum", f"{self.file(content)}:{name}")
        self.refuses(1, "FILE:NAME", "combine", "sum", self.file("a,b\n1,2\n"))

    def test_keys_stay_text(self):
        keys = [
            "007",
            "7",
            "1e3",
            'a"b\\',
            "tab\there",
            "two\nlines",
            "\x1b[2J",
            "é",
            "\x9b",
            "nan",
        ]
        text = io.StringIO()
        csv.writer(text).writerows([("v", "k"), *enumerate(keys)])
        table = self.file(text.getvalue().encode() + b"99,caf\xe9\r\n")
        state = self.folder / "state"
        given = "combine", "sum", f"{table}:v", "--by", f"{table}:k"
        rows = json.loads(self.output(*given, "--json", "--save", state))["rows"]
        expected = {key: i for i, key in enumerate(keys)} | {"caf\\xe9": 99}
        self.assertEqual({row["key"]: row["results"][0][0] for row in rows}, expected)
        out = self.output(*given)
        self.assertEqual([line.count("\t") for line in out.splitlines()], [1] * 12)
        self.assertTrue(out.replace("\t", "").replace("\n", "").isprintable())
        self.assertEqual(self.output("merge", state), out)
        for keys, expected in [
            ("10 9", [9, 10]),
            ("0.5 2", [0.5, 2]),
            ("1.10 1.1", ["1.1", "1.10"]),
        ]:
            table = self.file("v,k\n1,{}\n1,{}\n".format(*keys.split()))
            out = self.output("combine", "sum", f"{table}:v", "--by", f"{table}:k", "--json")
            self.assertEqual([row["key"] for row in json.loads(out)["rows"]], expected)

    def test_a_long_table_is_the_same_on_any_threads_and_from_a_pipe(self):
        chance = random.Random(2)
        remarks = ["", "plain", "a,b", "1,2,3\n" * 40, '"\n']
        rows = [
            (chance.choice(remarks), chance.choice(["", chance.random()]), chance.choice("xyz"))
            for _ in range(60_000)
        ]
        text = io.StringIO()
        csv.writer(text).writerows([("remark", "v", "k"), *rows])
        content = text.getvalue().encode()
        table = self.file(content)
        expected = [
            [key, math.fsum(v for _, v, k in rows if k == key and v != "")] for key in "xyz"
        ]
        for threads, source, keys in [("1", table, table), ("3", table, table), ("5", "-", "-")]:
            given = "combine", "sum", source, "--var=v", f"--by={keys}:k"
            out = self.output(*given, stdin=content, OMP_NUM_THREADS=threads)
            found = [line.split("\t") for line in out.splitlines()[1:]]
            self.assertEqual([[key, float(total)] for key, total in found], expected)
        line = content.count(b"\n") + 1
        damaged = f"{self.file(content + b',oops,x')}:v"
        self.refuses(1, f"line {line}: 'oops'", "combine", "sum", damaged, OMP_NUM_THREADS="3")


class MissingInText(CommandTest):
    def test_blank_lines_never_shift_one_file_against_another(self):
        for values, keys in [("10\n\n30\n40\n", "1\n2\n\n2\n"), ("\n20\n30\n", "1\n2\n\n")]:
            self.refuses(
                1, "blank lines", "combine", "sum", self.file(values), "--by", self.file(keys)
            )
        for values, keys in [
            ("10\n\n30\n", "1\n\n2\n\n"),
            ("10\n\n30\n", "1\n2\n"),
            ("10\n30\n\n\n", "1\n2\n\n"),
        ]:
            out = self.output("combine", "sum", self.file(values), "--by", self.file(keys))
            self.assertEqual(out, "key\tsum\n1\t10\n2\t30\n")

    def test_a_mask_of_nan_keeps_nothing(self):
        for mask in [
            "1\nnan\n0\n",
            "1\nNA\n0\n",
            npy("<f4", [1, math.nan, 0]),
            npy("<f2", [1, math.nan, -0.0]),
        ]:
            self.assertEqual(
                self.results("sum", self.file("1\n20\n300\n"), "--mask", self.file(mask)), ["1"]
            )

    def test_what_stands_for_a_number_is_no_title(self):
        self.assertEqual(self.results("count,argmax", stdin=b"NA\nNA\n4\n6\n"), ["2", "3"])
        self.assertEqual(self.results("argmax", stdin=b"****\nNa\n****\n4\n6\n"), ["1"])
        self.assertEqual(self.results("argmax", stdin=b"Title\n*****\nid\n--\n4\n6\n"), ["1"])
        self.assertEqual(self.results("argmax", stdin=b'x\n5\n""\n9\n'), ["2"])
        for content in [b"********\n4\n6\n", b"depth\n****\n4\n"]:
            self.refuses(1, "stars", "combine", "argmax", stdin=content)
        self.refuses(1, "'-' is not a number", "combine", "argmax", stdin=b"-\n4\n")

    def test_fortran_exponents_of_three_digits(self):
        found = self.results("min,max", stdin=b"1.5\n2.500000-103\n0.10+301\n")
        self.assertEqual(found, ["2.5e-103", "1e+300"])
        self.refuses(1, "not a number", "combine", "min", stdin=b"1\n10-100\n")

    def test_wide_integers_beside_nan(self):
        content = f"{2**60 + 1}\nnan\n{2**60 + 3}\n".encode()
        self.assertEqual(
            self.results("min,max", "--skip-nan", stdin=content), [str(2**60 + 1), str(2**60 + 3)]
        )
        out = self.output("combine", "min", "--skip-nan", "--json", stdin=b"1\nnan\n")
        self.assertEqual(json.loads(out)["input_type"], "f64")

    def test_a_fill_value_is_rounded_as_each_file_is(self):
        files = [self.file(npy(code, [1, -999.9, 2])) for code in ["<f2", ">f4", "<f8"]]
        files += [self.file("-999.9\n3\n"), self.file(npy("<i2", [-999]))]
        self.assertEqual(self.results("count,sum", *files, "--fill", "-999.9"), ["8", "-987"])
        large = self.file(npy("<u8", [5, 2**64 - 1]))
        self.assertEqual(self.results("max", large, "--fill", str(2**64 - 1)), ["5"])
        self.assertEqual(self.results("sum", "--fill", "nan", stdin=b"1\nnan\n"), ["1"])
        self.assertIn("no value equals", self.sheaf("combine", "sum", files[2], "--fill", "-1")[2])
        self.refuses(2, "--fill must be a number", "combine", "sum", large, "--fill", "none")


class Raw(CommandTest):
    def test_big_endian(self):
        raw = self.file(struct.pack(">2f", 1.5, 2.5))
        self.assertEqual(self.results("sum", raw, "--type", "f32", "--big-endian"), ["4"])

    def test_fortran_records_are_not_taken_for_values(self):
        for layout, marker in [("<i3ii", 12), (">i3ii", 12), ("<q3iq", 12)]:
            content = struct.pack(layout, marker, 1, 2, 3, marker)
            self.refuses(
                1, "record markers.*--raw", "combine", "sum", self.file(content), "--type", "i32"
            )
            self.refuses(1, "record markers", "combine", "sum", "--type", "i32", stdin=content * 3)
        record = struct.pack("<5i", 12, 1, 2, 3, 12)
        self.assertEqual(self.results("sum", "--type", "i32", "--raw", stdin=record), ["30"])
        self.assertEqual(self.results("sum", "--type", "i32", stdin=record + bytes(4)), ["30"])
        self.assertEqual(self.results("count", "--type", "i32", stdin=bytes(16)), ["4"])

    def test_other_formats_are_refused_by_name(self):
        raw = struct.pack("<3f", 1, 2, 3)
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w") as tar:
            tar.addfile(tarfile.TarInfo("empty"))
        for content, name in [
            (lzma.compress(raw), "xz"),
            (lzma.compress(raw, lzma.FORMAT_ALONE), "lzma"),
            (bz2.compress(raw), "bzip2"),
            (gzip.compress(raw), "gzip"),
            (archive.getvalue(), "tar"),
            (pickle.dumps([1.0, 2.0]), "pickle"),
            (b"GRIB\0\0\0\2" + raw, "GRIB"),
            (b"PAR1" + raw, "Parquet"),
        ]:
            for options in [[], ["--type", "u8"], ["--var", "x"]]:
                self.refuses(1, name, "combine", "sum", self.file(content), *options)
        self.assertEqual(self.results("sum", stdin=b"GRIB export\n1\n"), ["1"])
        self.refuses(1, "does not begin", "combine", "sum", self.file("", "empty.nc"))


if __name__ == "__main__":
    unittest.main()
