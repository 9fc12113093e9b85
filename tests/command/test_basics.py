"""The sheaf command: its formats, options and messages."""

import json
import os
import random
import re
import struct
import unittest
from pathlib import Path

from command import CODES, CommandTest, npy


class Output(CommandTest):
    def test_a_line_for_each_function(self):
        out = self.output("combine", "count,sum(mode=fast),quantiles(3)", self.file("3\n1.5\n2\n"))
        self.assertEqual(out, "count\t3\nsum\t6.5\nquantiles\t1.5 2 3\n")

    def test_floats_are_as_short_as_pythons(self):
        chance = random.Random(1)
        values = [chance.uniform(-1, 1) * 10.0 ** chance.randint(-320, 308) for _ in range(300)]
        values += [2.0**power for power in range(-1074, 1024, 3)]
        values += [0.1, 100.0, 1e15, 1e16, 1e-4, 1e-5, 123456.789, 1e23]
        [line] = self.results("quantiles(2000)", self.file(npy("<f8", values)))
        self.assertEqual(line.split(), [repr(v).removesuffix(".0") for v in sorted(values)])

    def test_f32_prints_as_f32_and_its_sum_as_f64(self):
        results = self.results("min,sum", self.file(npy("<f4", [0.1])))
        self.assertEqual(results, ["0.1", "0.10000000149011612"])

    def test_json(self):
        path = self.file("-inf\n-0.0\nnan\n")
        found = json.loads(self.output("combine", "quantiles(3)", path, "--json", "--report"))
        self.assertEqual(found["results"][0]["values"], ["-inf", 0, "nan"])
        self.assertEqual((found["count"], found["rank_error"]), (3, 0))
        self.assertEqual(found["report"][0]["values"], 3)
        self.assertEqual(json.loads(self.output("devices", "--json"))[0]["context"], "cpu")

    def test_an_overflow_prints_no_part(self):
        self.refuses(1, "does not fit in i64", "combine", "count,sum", self.file(f"{2**63 - 1}\n1"))


class Binary(CommandTest):
    def test_every_type_and_byte_order(self):
        for code in CODES:
            values = [1, 0, 1] if code == "b1" else [100, 0, 1] if code[0] == "u" else [-100, 0, 1]
            for version, order in enumerate("<>|", start=1):
                with self.subTest(code=code, order=order):
                    path = self.file(npy(order + code, values, version=version))
                    expected = [str(sum(values)), str(min(values))]
                    self.assertEqual(self.results("sum,min", path), expected)

    def test_narrow_files_print_and_save_the_four_wide_types(self):
        wide = {"f2": "f4", "u4": "i8", "u8": "i8"}
        for code in ["b1", "i1", "u1", "i2", "u2", "u4", "u8", "f2"]:
            size = struct.calcsize(CODES[code])
            noise = bytearray(random.Random(1).randbytes(size * 70_001))
            if code == "u8":
                noise[7::8] = bytes(byte // 2 for byte in noise[7::8])
            values = [value for (value,) in struct.iter_unpack("<" + CODES[code], noise)]
            states = [self.folder / name for name in ["narrow", "wide"]]
            for descr, state in zip([code, wide.get(code, "i4")], states, strict=True):
                path = self.file(npy("<" + descr, values))
                self.output("combine", "mean,argmin,distinct", path, "--save", state)
            self.assertEqual(states[0].read_bytes(), states[1].read_bytes(), code)

    def test_a_narrow_type_can_be_asked_for(self):
        raw = self.file(struct.pack("<3h", -300, 7, 9))
        self.assertEqual(self.results("sum,min", raw, "--type", "i16", "--raw"), ["-284", "-300"])
        large, state = self.file(npy("<u8", [1, 2**64 - 1])), self.folder / "state"
        self.refuses(1, "--type u64", "combine", "max", large)
        self.output("combine", "max", large, "--type", "u64", "--save", state)
        self.assertEqual(self.output("merge", state), f"max\t{2**64 - 1}\n")
        self.assertEqual(self.results("sum", "--type", "u8", stdin=b"200\n255\n"), ["455"])
        for text, name in [("256", "u8"), ("-1", "u32"), ("1.5", "i8"), ("65520", "f16")]:
            path = self.file(text + "\n")
            self.refuses(1, f"does not fit in {name}", "combine", "sum", path, "--type", name)
        found = self.results("top(4)", "--type", "f16", stdin=b"0.1\n2049\n6e-8\n65519\n")
        self.assertEqual(found, ["65500 2048 0.1 6e-08"])

    def test_wide_integers_stay_exact_or_are_refused(self):
        self.assertEqual(self.results("max", self.file(npy("<u4", [2**32 - 1]))), ["4294967295"])
        self.refuses(1, "element 1 .* i64", "combine", "max", self.file(npy("<u8", [1, 2**63])))
        files = [self.file(npy("<i8", [2**53 + 1])), self.file(npy("<f4", [0.5]))]
        self.refuses(1, "9007199254740993", "combine", "max", *files)
        self.assertEqual(self.results("max", *files, "--type", "f64"), ["9007199254740992"])

    def test_scalars_and_empty_arrays(self):
        files = [self.file(npy("<i4", [7], ())), self.file(npy("<f8", [], (3, 0), fortran=True))]
        self.assertEqual(self.results("count,sum", *files), ["1", "7"])

    def test_fortran_order_keeps_numpys_indices_and_pairs(self):
        for shape in [(2, 3, 4), (2,) * 9, (1500, 1450)]:
            strides = [1] * len(shape)
            for axis in range(len(shape) - 1, 0, -1):
                strides[axis - 1] = strides[axis] * shape[axis]
            indices = [0]
            for length, stride in zip(shape, strides, strict=True):
                indices = [i + k * stride for k in range(length) for i in indices]
            last_kept = len(indices) - 3
            values = self.file(npy("<i4", indices, shape, fortran=True))
            mask = self.file(npy("|b1", [i <= last_kept for i in range(len(indices))], shape))
            self.assertEqual(
                self.results("max,argmax", values, "--mask", mask), [f"{last_kept}"] * 2
            )
            by_rows = self.file(npy("<i4", range(len(indices)), shape))
            squares = sum(i * i for i in indices)
            [found] = self.results("weighted_sum", by_rows, "--with", values)
            self.assertEqual(float(found), float(squares))

    def test_raw_pipes_and_several_files(self):
        raw = struct.pack("<3d", 1, 9, 2)
        path = self.file(raw)
        self.assertEqual(self.results("sum", "--type", "f64", stdin=raw), ["12"])
        self.assertEqual(self.results("sum", stdin=npy(">i2", [1, 2])), ["3"])
        found = self.results("count,argmax", path, "-", path, "--type", "f64", stdin=b"10\n")
        self.assertEqual(found, ["7", "3"])
        self.assertEqual(
            self.results("sum", "--type", "i32", "--raw", stdin=b"111\n"), ["170996017"]
        )

    def test_a_type_does_not_make_text_or_archives_raw(self):
        for content, total in [
            (b"3.141592", "3.141592"),
            (b"inf\ninf\n", "inf"),
            (b"1\r\n2.5\r\x1a", "3.5"),
        ]:
            self.assertEqual(self.results("sum", "--type=f64", stdin=content), [total])
        self.refuses(1, "UTF-16", "combine", "sum", "--type=f64", stdin="1.5".encode("utf-16"))
        self.refuses(1, "archive", "combine", "sum", "--type=f64", stdin=b"PK\3\4" + bytes(4))

    def test_damage_is_named(self):
        good = npy("<f8", [1, 2])
        for content, cause in [
            (good[:-1], "cut short"),
            (good[:20], "cut short"),
            (good + bytes(8), "goes on after"),
            (good.replace(b"<f8", b"<c8"), "'<c8'"),
            (good.replace(b"'<f8'", b"[(1)]"), "records"),
            (good.replace(b"(2,)", b"(-2)"), "shape"),
            (npy("<f8", [], (2**40, 2**40)), "too large"),
        ]:
            self.refuses(1, cause, "combine", "sum", self.file(content))
            self.refuses(1, cause, "combine", "sum", stdin=content)
        self.refuses(1, "not a whole number of f64", "combine", "sum", "--type=f64", stdin=bytes(9))
        self.refuses(1, "does not begin", "combine", "sum", self.file("1\n", "fake.npy"))
        self.refuses(1, "No such file", "combine", "sum", self.folder / "absent")
        self.refuses(1, "directory", "combine", "sum", self.folder)


class Text(CommandTest):
    def test_text_as_people_save_it(self):
        for content in [
            "1.5\n-2\n30",
            "\ufeff1.5\r\n-2\r\n30\r\n",
            "1.5\r-2\r30\r",
            "# metres\n\n  1.5  # first\n\t-2\n\n+30\u00a0\n\n",
            "1.5D+00\n-0.2d1\n3E1\n",
            '"1.5",,\n"-2";\n,,\n30,\n',
        ]:
            with self.subTest(content=content):
                found = self.sheaf("combine", "count,sum", self.file(content))
                self.assertEqual(found, (0, "count\t3\nsum\t29.5\n", ""))

    def test_titles_are_skipped_with_a_note(self):
        code, out, err = self.sheaf("combine", "sum", stdin=b"2024 \x1b[2J info\ninflow\n1\n2\n")
        self.assertEqual((code, out), (0, "sum\t3\n"))
        self.assertRegex(err, r"^sheaf: standard input: skipped 2 title lines.*\\x1b\[2J info'\n$")

    def test_what_is_ambiguous_is_refused(self):
        for content, cause in [
            ("1\n2,5\n", "line 2: '2,5' has a decimal comma"),
            ("2,5\n1\n", "line 1: '2,5' has a decimal comma"),
            ("1 2\n3 4\n", "line 1: '1 2' has a second column"),
            ("nan\t2\n", "line 1.* second column"),
            ("1\n\ntotal\n", "line 3: 'total' is not a number"),
            ("1.5x\n2\n", "line 1: '1.5x' is not a number"),
            ("\u22121\n2\n", "line 1.* is not a number"),
            ("1\n#N/A\n", "line 2.* error value"),
            ("1\n#SPILL!\n", "line 2.* error value"),
            ("12.5 sec\n13\n", "line 1.* not a number"),
            ("5,abc\n13\n", "line 1.* second column"),
            ("1.#INF\n", "line 1.* write inf"),
            ("1e999\n", "does not fit in f64"),
            ("only words\n", "no number follows"),
            ("0.5\n9007199254740993\n", "line 2.* would be rounded"),
            ("1\n".encode("utf-16"), "UTF-16"),
            ("1" * 70000, "longer than 65536"),
        ]:
            with self.subTest(content=content[:20]):
                path = self.file(content)
                self.refuses(1, f"{path.name}.*{cause}", "combine", "sum", path)

    def test_large_integers_stay_exact(self):
        self.assertEqual(self.results("sum", stdin=b"9007199254740993\n2\n"), ["9007199254740995"])
        self.assertEqual(self.results("max", stdin=f"0.5\n{2**70}\n".encode()), [repr(2.0**70)])

    def test_a_float_late_in_a_pipe_decides_the_type(self):
        self.assertEqual(self.results("sum", stdin=b"1\n" * 100000 + b"0.5\n"), ["100000.5"])


class Options(CommandTest):
    def test_mask_with_and_skip_nan(self):
        values = self.file("1\nnan\n3\n100\n")
        options = ["--mask", self.file("1\n1\n2\n0\n"), "--with", self.file("1\n1\n3\n1\n")]
        self.assertEqual(self.results("count,weighted_mean", values, *options), ["3", "nan"])
        self.assertEqual(self.results("weighted_mean", values, *options, "--skip-nan"), ["2.5"])

    def test_companions_must_fit(self):
        values = self.file(npy("<i4", range(6), (2, 3)))
        for mask, cause in [
            ("1\n" * 5, "fewer"),
            ("1\n" * 7, "more"),
            (npy("|u1", [1] * 6, (3, 2)), "differ in shape"),
        ]:
            self.refuses(1, cause, "combine", "sum", values, "--mask", self.file(mask))
        self.refuses(2, "--with", "combine", "covariance", values)

    def test_what_may_mislead_gets_a_note(self):
        values, state = self.file("1\n2\n"), self.folder / "state"
        self.assertIn(
            "no function uses", self.sheaf("combine", "mean", values, "--with", values)[2]
        )
        self.assertIn("no values", self.sheaf("combine", "argmin", "--save", state)[2])
        self.assertIn("index counts within", self.sheaf("merge", state, state)[2])

    def test_parts_that_ignore_the_weights_are_named(self):
        given = self.file("1\n2\n3\n4\n"), "--with", self.file("0\n1\n1\n6\n")
        code, out, err = self.sheaf("combine", "weighted_mean,quantiles(3),max", *given)
        self.assertEqual((code, out.split()[:2]), (0, ["weighted_mean", "3.625"]))
        self.assertIn("ignore the weights: quantiles, max", err)
        self.assertEqual(self.sheaf("combine", "covariance,mean", *given)[2], "")
        self.assertEqual(self.results("weighted_quantiles(at=0:0.5:1)", *given), ["2 4 4"])

    def test_what_falls_outside_a_histogram_is_told(self):
        given = "combine", "histogram(edges=0:1:10)", self.file("-1\n0\n10\n11\n12\n")
        _, out, err = self.sheaf(*given)
        self.assertEqual(out, "histogram\t1 1\n")
        self.assertIn("1 below, 2 above and 0 NaN", err)
        part = json.loads(self.output(*given, "--json"))["results"][0]
        self.assertEqual((part["values"], part["outside"]), ([1, 1], [1, 2, 0]))

    def test_dropping_every_value_gets_a_note(self):
        code, out, err = self.sheaf("combine", "max", "--skip-nan", stdin=b"nan\nnan\n")
        self.assertEqual((code, out), (0, "max\t-inf\n"))
        self.assertIn("no value was left: all 2", err)
        self.assertEqual(self.sheaf("combine", "max", "--skip-nan", stdin=b"nan\n1\n")[2], "")

    def test_a_key_without_values_is_kept_if_asked(self):
        files = [self.file("nan\nnan\n3\n"), "--by", self.file("0\n0\n1\n"), "--skip-nan"]
        self.assertEqual(self.output("combine", "count", *files), "key\tcount\n1\t1\n")
        kept = self.output("combine", "count", *files, "--keep-keys")
        self.assertEqual(kept, "key\tcount\n0\t0\n1\t1\n")

    def test_by_key(self):
        arguments = [self.file("1\n2\n4\n8\n"), "--by", self.file("7\n-1\n7\n7\n")]
        state, whole = self.folder / "state", self.folder / "whole"
        out = self.output("combine", "sum,quantiles(2)", *arguments, "--save", state)
        self.assertEqual(out, "key\tsum\tquantiles\n-1\t2\t2\n7\t13\t1 8\n")
        found = json.loads(self.output("merge", state, state, "--json"))
        self.assertEqual(found["names"], ["sum", "quantiles"])
        self.assertEqual(found["rows"][1], {"key": 7, "results": [[26], [1, 8]]})
        self.output("combine", "sum,quantiles(2)", arguments[0], "--save", whole)
        self.refuses(1, "per key", "merge", state, whole)
        self.refuses(1, "fewer", "combine", "sum", arguments[0], "--by", self.file("1\n"))

    def test_saved_states_merge(self):
        saved = [self.folder / name for name in ["a", "b", "both", "whole"]]
        spec = "sum,variance,quantiles(3)"
        self.output("combine", spec, "--save", saved[0], stdin=b"1e100\n1.0\n")
        self.output("combine", spec, "--save", saved[1], stdin=b"-1e100\n")
        whole = self.output("combine", spec, "--save", saved[3], stdin=b"1e100\n1.0\n-1e100\n")
        self.assertEqual(self.output("merge", *saved[:2], "--save", saved[2]), whole)
        self.assertEqual(saved[2].read_bytes(), saved[3].read_bytes())
        self.assertEqual(sorted(os.listdir(self.folder)), ["a", "b", "both", "whole"])

    def test_a_failure_leaves_saved_files_alone(self):
        state, data = self.folder / "state", self.file("1\n")
        self.output("combine", "sum", data, "--save", state)
        before = state.read_bytes()
        self.refuses(1, "not a number", "combine", "sum", "--save", state, stdin=b"1\nx\n")
        self.refuses(1, "checksum", "merge", state, self.file(before[:-1]), "--save", state)
        self.refuses(1, "not a saved", "merge", data)
        self.refuses(2, "replace the input", "combine", "sum", data, "--save", data)
        self.refuses(1, "cannot save", "combine", "sum", data, "--save", self.folder / "no" / "x")
        self.assertEqual((state.read_bytes(), data.read_text()), (before, "1\n"))

    def test_saving_replaces_the_file_rather_than_writing_into_it(self):
        state = self.file("old")
        os.link(state, self.folder / "link")
        self.output("combine", "sum", "--save", state, stdin=b"4\n")
        self.assertEqual((self.folder / "link").read_text(), "old")
        self.assertEqual(self.output("merge", state), "sum\t4\n")

    def test_sets(self):
        left = self.file("5\n5\n5\n7\n9\n9\n")
        right = self.file(npy("<i4", [5, 9, 9, 9, 4]))
        for op, members in {
            "intersect": "5 9",
            "intersect-all": "5 9 9",
            "except": "7",
            "except-all": "5 5 7",
            "union": "4 5 7 9",
            "union-all": "5 5 5 7 9 9 5 9 9 9 4",
        }.items():
            self.assertEqual(self.output("sets", op, left, right).split(), members.split())
            count = self.output("sets", op, left, right, "--count")
            self.assertEqual(int(count), len(members.split()))
        found = self.output(
            "sets", "except", "-", self.file(""), left, "--json", stdin=b"nan\n5\n.5\n"
        )
        self.assertEqual(json.loads(found)["values"], [0.5, "nan"])
        self.refuses(2, "two files", "sets", "union", left)
        self.refuses(2, "intersection", "sets", "intersection", left, right)

    def test_exact_quantiles(self):
        values = [i * 7919 % 50021 for i in range(50021)]
        text = "".join(f"{value}\n" for value in values).encode()
        expected = ["50021", "0 12505 25010 37515 50020"]
        spec = "count,quantiles(5)"
        self.assertEqual(self.results(spec, self.file(npy("<i8", values)), "--exact"), expected)
        self.assertEqual(self.results(spec, "--exact", stdin=text), expected)
        found = json.loads(self.output("combine", spec, "--exact", "--json", stdin=text))
        self.assertEqual(found["rank_error"], 0)
        self.refuses(2, "--by", "combine", spec, "--exact", "--by", "keys")

    def test_usage(self):
        self.assertIn("Exit codes", self.output("--help"))
        self.assertRegex(self.output("--version"), r"^sheaf \d+\.\d+\.\d+\n$")
        for arguments, cause in [
            ([], "command is missing"),
            (["combin"], "unknown command"),
            (["combine"], "needs a SPEC"),
            (["combine", "median"], "unknown function"),
            (["combine", "sum", "--fast"], "unknown option --fast"),
            (["combine", "sum", "--on"], "needs a value"),
            (["combine", "sum", "--on", "gpu"], "unknown context"),
            (["combine", "sum", "--type", "f128"], "f128"),
            (["combine", "sum", "--keep-keys"], "needs --by"),
            (["combine", "sum", "--mask", "-"], "only once"),
            (["merge", "x", "--skip-nan"], "does not take"),
        ]:
            self.refuses(2, cause, *arguments)

    def test_abbreviations_of_the_first_release_keep_their_meaning(self):
        values = self.file("1\n2\n")
        short = (
            "--o",
            "cpu",
            "--t",
            "f32",
            "--m",
            values,
            "--w",
            values,
            "--b",
            values,
            "--j",
            "--sk",
        )
        self.assertEqual(
            len(json.loads(self.output("combine", "covariance", values, *short))["rows"]), 2
        )
        for abbreviation, whole in [("--v", "--version"), ("--h", "--help"), ("--he", "--help")]:
            self.assertEqual(self.output(abbreviation), self.output(whole))

    def test_the_manual_page_has_every_option(self):
        page = (Path(__file__).parents[2] / "docs" / "sheaf.1").read_text().replace("\\-", "-")
        in_page, in_help = (
            {*re.findall(r"--[a-z-]+", text)} for text in [page, self.output("--help")]
        )
        self.assertEqual(in_page - {"--help"}, in_help)

    def test_without_a_platform_the_cpu_still_works(self):
        bare = {"OCL_ICD_VENDORS": str(self.folder), "CUDA_VISIBLE_DEVICES": "", "stdin": b"1\n2\n"}
        self.assertRegex(self.output("devices", **bare), r"^cpu\t.*\n$")
        self.assertEqual(self.results("sum", "--on", "cpu+opencl", **bare), ["3"])
        self.refuses(3, "no OpenCL device", "combine", "sum", "--on", "opencl", **bare)
        self.refuses(3, "no OpenCL device", "combine", "sum", SHEAF_CONTEXT="opencl", **bare)

    def test_without_any_driver_the_cpu_still_works(self):
        for library in ["libOpenCL.so.1", "libcuda.so.1"]:
            (self.folder / library).write_bytes(b"")
        bare = {"LD_LIBRARY_PATH": str(self.folder), "stdin": b"1\n2\n"}
        self.assertRegex(self.output("devices", **bare), r"^cpu\t.*\n$")
        self.assertEqual(self.results("sum", "--on", "cpu+cuda+opencl", **bare), ["3"])
        for context in ["cuda", "cpu+cuda:0", "opencl"]:
            cause = "cannot be opened|built without"
            self.refuses(3, cause, "combine", "sum", "--on", context, **bare)

    @unittest.skipUnless(os.environ.get("SHEAF_STAND_IN"), "needs a build with CUDA")
    def test_cards_are_listed_or_else_the_reason(self):
        cards = {"LD_LIBRARY_PATH": os.environ["SHEAF_STAND_IN"], "stdin": b"1\n2\n"}
        self.assertIn("cuda:1\tStand-in 1 (CUDA): GPU", self.output("devices", **cards))
        listed = json.loads(self.output("devices", "--json", **cards))
        self.assertEqual([each["context"] for each in listed[-2:]], ["cuda:0", "cuda:1"])
        self.assertEqual(self.results("sum", "--on", "cuda:1", **cards), ["3"])
        for setting, cause in [
            ({"STAND_IN_VERSION": "11040"}, r"is for CUDA 11\.4, .* needs one for CUDA 1\d\.\d"),
            ({"STAND_IN_CARDS": "0"}, "has no card"),
        ]:
            self.refuses(3, cause, "combine", "sum", "--on", "cuda", **cards, **setting)
            self.assertEqual(self.results("sum", "--on", "cpu+cuda", **cards, **setting), ["3"])


if __name__ == "__main__":
    unittest.main()
