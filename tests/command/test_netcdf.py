"""NetCDF and HDF5 files, against the netCDF4 package and xarray."""

import json
import math
import os
import random
import subprocess
import sys
import unittest
import warnings

import h5py
import netCDF4
import numpy as np
import xarray
from command import CommandTest
from numpy.testing import assert_array_equal

CLASSIC = ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA"]


class NetcdfTest(CommandTest):
    def netcdf(self, values, attributes=None, dimensions="x", form="NETCDF4", **storage):
        """A file whose variable v stores just these values. A dimension t is unlimited."""
        path, attributes = self.file(b""), dict(attributes or {})
        with netCDF4.Dataset(path, "w", format=form) as file:
            for name, length in zip(dimensions.split(), values.shape, strict=True):
                file.createDimension(name, None if name == "t" else length)
            storage.setdefault("fill_value", attributes.pop("_FillValue", None))
            variable = file.createVariable("v", values.dtype, dimensions.split(), **storage)
            variable.set_auto_maskandscale(False)
            for name, value in attributes.items():
                variable.setncattr(name, value)
            variable[...] = values
        return path

    def add(self, path, name, values, dimensions=None, **attributes):
        with netCDF4.Dataset(path, "a") as file:
            variable = file.createVariable(name, values.dtype, (dimensions or name).split())
            variable.setncatts(attributes)
            variable[...] = values
        return path

    def written(self, spec, *arguments):
        out = self.folder / "out.nc"
        self.output("combine", spec, *arguments, "--out", out)
        return xarray.load_dataset(out, decode_times=False)


class Conventions(NetcdfTest):
    def test_small_files(self):
        for form in [*CLASSIC, "NETCDF4"]:
            path = self.netcdf(np.float32([1, 2, 3]), form=form)
            self.assertEqual(self.results("sum", path, "--type", "f32"), ["6"])
            self.assertEqual(self.results("sum", stdin=path.read_bytes()), ["6"])
            packing = {
                "_Unsigned": "true",
                "_FillValue": -1,
                "scale_factor": 0.5,
                "add_offset": 10.0,
            }
            path = self.netcdf(np.int8([2, -56, -1, 98]), packing, form=form)
            self.assertEqual(self.results("count,mean", path), ["3", "60"])
            path = self.netcdf(np.float32([2, netCDF4.default_fillvals["f4"], 4]), form=form)
            self.assertEqual(self.results("mean,argmax", path), ["3", "2"])
        first = self.netcdf(np.int16([2, 4]), {"scale_factor": 0.5, "add_offset": 100.0})
        second = self.netcdf(np.int16([4, 8]), {"scale_factor": 0.25, "add_offset": 200.0})
        self.assertEqual(self.results("mean", first, second), ["151.5"])

    def test_values_and_gaps_are_those_of_netcdf4(self):
        chance = random.Random(4)
        for _ in range(150):
            code = chance.choice(["i1", "u1", "i2", "u2", "i4", "u4", "i8", "f4", "f8"])
            pool = [0, 1, 7, 50, 99, 100, 127, netCDF4.default_fillvals[code]]
            pool += {"u": [200], "i": [-1, -100], "f": [-1, 0.1, math.nan]}[code[0]]
            values = np.array(pool, code)

            def some(count, values=values, chance=chance):
                other = np.array(chance.sample([1, 50, 99, 0.1, 1e20], count))
                return chance.choice([np.sort(chance.sample([*values], count)), other])

            def real(*choices, chance=chance):
                return chance.choice([np.float32, np.float64])(chance.choice(choices))

            attributes = {
                "_FillValue": chance.choice([*values, False]),
                "missing_value": some(chance.randint(1, 2)),
                "valid_min": some(1),
                "valid_max": some(1),
                "valid_range": some(2),
                "scale_factor": real(0.1, 1, 3.3),
                "add_offset": real(0, 273.15),
                "_Unsigned": "true" if code != "i8" else "false",
            }
            attributes = {k: v for k, v in attributes.items() if chance.random() < 0.35}
            with self.subTest(code=code, **attributes), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                path = self.netcdf(values[None], attributes, "t x")
                with netCDF4.Dataset(path) as file:
                    expected = file["v"][0]
                found = json.loads(self.output("combine", "max", path, "--axis=t", "--json"))
                kept = ~np.ma.getmaskarray(expected)
                assert_array_equal(found["counts"], kept)
                maxima = [v for v, k in zip(found["results"][0]["values"], kept, strict=True) if k]
                assert_array_equal(np.array(maxima, expected.dtype), expected.compressed())

    def test_an_attribute_that_is_ignored_gets_a_note(self):
        path = self.netcdf(np.float32([1, 1e20]), {"missing_value": 1e20})
        self.assertIn("missing_value is ignored", self.sheaf("combine", "sum", path)[2])
        self.assertEqual(self.results("sum", path, "--fill", "1e20"), ["1"])


class Variables(NetcdfTest):
    def test_the_only_data_variable_or_a_list(self):
        path = self.netcdf(np.int32([1, 2]), {"coordinates": "lat"})
        self.add(path, "x", np.float64([10, 20]), bounds="edges")
        for name in ["lat", "edges"]:
            self.add(path, name, np.float64([5, 6]), "x")
        self.assertEqual(self.results("sum", path), ["3"])
        self.add(path, "ocean/deep/salt", np.int32([30, 40]), "x")
        self.refuses(1, "2 data variables.*: v, ocean/deep/salt$", "combine", "sum", path)
        self.refuses(1, "no variable 'salt'.*ocean/deep/salt", "combine", "sum", f"{path}:salt")
        self.assertEqual(self.results("sum", f"{path}:ocean/deep/salt"), ["70"])
        self.assertEqual(
            self.results("sum", path, f"{path}:x", "--var", "/ocean/deep/salt"), ["100"]
        )
        self.add(path, "label", np.array([b"a", b"b"]), "x")
        self.refuses(1, "holds text", "combine", "sum", f"{path}:label")

    def test_plain_hdf5(self):
        path, x = self.file(b""), np.arange(12).reshape(3, 4)
        with h5py.File(path, "w", userblock_size=512) as file:
            file.create_dataset("run/big", data=x.astype(">f8"), chunks=(2, 2), compression="gzip")
            file["wet"], file["one"] = np.uint8([1, 0, 1, 1]), 2.5
        found = self.written("sum", f"{path}:run/big", "--axis=0", "--mask", f"{path}:wet")
        assert_array_equal(found["big"], [12, 0, 18, 21])
        self.assertEqual(self.results("sum", f"{path}:one"), ["2.5"])

    def test_a_file_that_is_cut_short_is_an_error(self):
        for form in [*CLASSIC, "NETCDF4"]:
            for dimensions, others in [("y x", 0), ("t x", 0), ("t x", 1)]:
                path = self.netcdf(np.ones((4, 3), np.int16), None, dimensions, form)
                if others:
                    self.add(path, "t", np.arange(4.0))
                self.assertEqual(self.results("sum", path), ["12"])
                for end in [-3, -20, 40, 4]:
                    self.refuses(
                        1, "cut short", "combine", "sum", self.file(path.read_bytes()[:end])
                    )

    def test_a_name_is_never_a_url(self):
        (self.folder / "file:").mkdir()
        self.netcdf(np.int32([4])).rename(self.folder / "file:" / "a.nc#mode=zarr")
        self.netcdf(np.int32([5])).rename(self.folder / "a\\b.nc")
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)
        self.assertEqual(self.results("sum", "file://a.nc#mode=zarr", "a\\b.nc"), ["9"])
        self.refuses(1, "No such file", "combine", "sum", "file:///absent.nc")

    def test_files_that_disagree_are_refused(self):
        x = np.ones((2, 2))
        north = self.add(self.netcdf(x, {"units": "K"}, "t y"), "y", np.float32([10.1, 20]))
        south = self.add(self.netcdf(x, None, "t y"), "y", np.float64([20, 10.1]))
        self.refuses(1, "different grids", "combine", "sum", north, south, "--axis=t")
        self.refuses(1, "different grids", "combine", "sum", north, "--mask", south)
        self.refuses(
            1, "'K'.*'degC'", "combine", "sum", north, self.netcdf(x, {"units": "degC"}, "t y")
        )
        self.refuses(
            1, "does not join", "combine", "sum", north, self.netcdf(x, None, "y t"), "--axis=0"
        )
        for first, second in [
            (np.float32([500]), np.float32([850])),
            (np.array(["a", "b"]), np.array(["b", "a"])),
        ]:
            files = [
                self.add(self.netcdf(np.ones((1, len(y))), None, "t y"), "y", y)
                for y in [first, second]
            ]
            self.refuses(1, "different grids", "combine", "sum", *files, "--axis=t")
            self.output("combine", "sum", files[0], files[0], "--axis=t")
        self.refuses(
            1, "by the names", "combine", "sum", north, "--mask", self.netcdf(x, None, "t z")
        )


class Fields(NetcdfTest):
    def test_any_chunks_give_the_same_results(self):
        x = np.random.default_rng(5).integers(0, 120, (3, 900, 1000), dtype=np.int8)
        weights = np.arange(3000.0).reshape(1000, 3)
        other = self.netcdf(weights, None, "x t")
        kept = np.where(x == 7, 0, x)
        for chunks in [(3, 700, 900), (2, 31, 47), (3, 900, 1000)]:
            path = self.netcdf(
                x, {"_FillValue": 7}, "t y x", chunksizes=chunks, zlib=True, complevel=1
            )
            self.assertEqual(self.results("sum,argmax", path), [str(kept.sum()), str(x.argmax())])
            found = self.written("weighted_sum,argmax", path, "--axis=t,x", "--with", other)
            assert_array_equal(found["v_weighted_sum"], np.einsum("tyx,xt->y", kept, weights))
            assert_array_equal(found["v_argmax"], x.transpose(1, 0, 2).reshape(900, -1).argmax(1))

    def test_a_variable_that_is_shorter_than_its_unlimited_dimension(self):
        path = self.netcdf(np.arange(6).reshape(3, 2), None, "x t")
        self.add(path, "t", np.arange(5))
        assert_array_equal(self.written("sum", path, "--axis=t")["v"], [1, 5, 9])

    def months(self, second_units):
        paths = []
        for month, units in enumerate(["days since 2000-01-01", second_units]):
            values = np.float32([[[1, -9], [3, -9]]]) + np.float32([10, 0]) * month
            attributes = {"_FillValue": -9, "units": "K", "coordinates": "height"}
            path = self.netcdf(values, attributes, "t lat lon")
            self.add(path, "t", np.float64([31 * month]), units=units)
            self.add(path, "lat", np.float32([-0.1, 45]), units="degrees_north", bounds="absent")
            paths.append(self.add(path, "height", np.float64([[1, 2], [3, 4]]), "lat lon"))
        return paths

    def test_results_keep_their_coordinates_and_units(self):
        months = self.months("days since 2000-01-01")
        mean = self.written("mean", *months, "--axis", "t")["v"]
        assert_array_equal(mean, [[6, np.nan], [8, np.nan]])
        self.assertEqual(
            (mean.dims, mean.units, mean.lat.attrs),
            (("lat", "lon"), "K", {"units": "degrees_north"}),
        )
        self.assertEqual(mean.encoding["_FillValue"], netCDF4.default_fillvals["f8"])
        assert_array_equal(mean.lat, np.float32([-0.1, 45]))
        assert_array_equal(mean.height, [[1, 2], [3, 4]])
        found = self.written(
            "count,variance,quantiles(2),quantiles(at=0.5:1)", *months, "--axis=lat,lon"
        )
        assert_array_equal(found.t, [0, 31])
        assert_array_equal(found["v_quantiles"].sel(quantile=1), [3, 13])
        assert_array_equal(found["v_quantiles_2"].sel(quantile_2=0.5), [1, 11])
        self.assertEqual((found.v_count.dtype, found.v_variance.units), (np.int64, "(K)^2"))
        assert_array_equal(self.written("argmax", *months, "--axis=t")["v"], [[1, np.nan]] * 2)
        out = self.output("combine", "max", *months, "--axis", "lon")
        self.assertEqual(out.splitlines()[::4], ["t\tlat\tmax", "31\t45\t13"])

    def test_times_in_other_units_are_left_out(self):
        found = self.written("max", *self.months("days since 2000-02-01"), "--axis=lat,lon")
        self.assertEqual((found.v.values.tolist(), [*found.coords]), ([3, 13], []))

    @unittest.skipIf(
        os.environ.get("SHEAF_SANITIZED") == "1", "the sanitizer holds on to freed memory"
    )
    def test_memory_does_not_follow_the_file(self):
        path = self.file(b"")
        with netCDF4.Dataset(path, "w") as file:
            file.createDimension("t", 400)
            file.createDimension("x", 250_000)
            file.createVariable("v", "f4", ["t", "x"], chunksizes=(1, 250_000))[0] = 1
        measure = (
            "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
            "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
        )
        command = [
            os.environ["SHEAF_COMMAND"],
            "combine",
            "mean",
            path,
            "--axis=t",
            "--out",
            self.folder / "o.nc",
        ]
        kibibytes = int(
            subprocess.check_output(
                [sys.executable, "-c", measure, *command], stderr=subprocess.DEVNULL
            )
        )
        self.assertLess(kibibytes, 128 << 10)


if __name__ == "__main__":
    unittest.main()
