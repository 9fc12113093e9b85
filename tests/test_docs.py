"""The manual's code compiles, its links lead somewhere, and the README's examples run."""

import os
import re
import subprocess
import tempfile
import textwrap
import unittest
from pathlib import Path

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PORTING_EXAMPLE = (ROOT / "docs/examples/porting_mpi.c").read_text()

# The names that fragments use without declaring them.
CONTEXT = """
#include <math.h>
#include <stdio.h>
#include <sheaf/mpi.h>
#include <sheaf/opencl.h>
#include <sheaf/sheaf.h>
enum { NX = 8, NY = 8, NZ = 8, NT = 8 };
sheaf_ctx *ctx; sheaf_fn *fn, *mean, *sum; sheaf_acc *acc, *accs[2]; sheaf_table *table;
sheaf_grid *grid;
sheaf_view values, timestamps, temperature, salinity;
sheaf_output out, keys, means; sheaf_rows rows;
size_t n, count, shape[2]; int64_t now, lateness; int32_t *material; uint8_t *flags;
double *heat, *row_area; float *depth; cl_command_queue queue; cl_mem buffer; MPI_Comm comm;
void *stream; double *on_card;
"""
FORTRAN_CONTEXT = """
program fragment
use sheaf
real(8) :: temperature(4, 3, 2) = 0, means(4, 3)
{}
end program
"""


def blocks(language):
    found = [
        (page.name, code)
        for page in PAGES
        for code in re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)
    ]
    assert found
    return found


def readme_block(language):
    return next(code for page, code in blocks(language) if page == "README.md")


def as_program(code):
    if "int main" in code:
        return code
    if textwrap.indent(code, "    ") in PORTING_EXAMPLE:
        return PORTING_EXAMPLE
    outer = re.compile(r"^SHEAF_BINARY.*$", re.M)
    return (
        f"{CONTEXT}{''.join(outer.findall(code))}\nvoid fragment(void) {{\n{outer.sub('', code)}}}"
    )


class Manual(unittest.TestCase):
    def compiles(self, page, command, text):
        with self.subTest(page), tempfile.TemporaryDirectory() as folder:
            done = subprocess.run(
                [*command, "-fsyntax-only", "-Wall", "-Werror", "-Wno-unused-variable", "-"],
                input=text,
                cwd=folder,
                text=True,
                capture_output=True,
                check=False,
            )
            self.assertEqual(done.returncode, 0, done.stderr)

    def test_c(self):
        mpi_flags = subprocess.check_output(["pkg-config", "--cflags", "mpi-c"], text=True).split()
        command = ["cc", "-xc", "-fopenmp", f"-I{ROOT}/include", f"-I{ROOT}/docs/examples"]
        for page, code in blocks("c"):
            self.compiles(page, command + mpi_flags, as_program(code))

    def test_fortran(self):
        command = ["gfortran", "-xf95", "-ffree-form", f"-I{os.environ['SHEAF_MODULES']}"]
        for page, code in blocks("fortran"):
            is_whole = "end program" in code
            self.compiles(page, command, code if is_whole else FORTRAN_CONTEXT.format(code))

    def test_the_readme_shows_the_example_that_is_run(self):
        self.assertEqual(readme_block("c"), (ROOT / "docs/examples/threads.c").read_text())

    def test_links(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
                with self.subTest(f"{page.name}: {path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
                        self.assertIn(anchor, [title.replace(" ", "-") for title in titles])


@unittest.skipUnless("SHEAF_PROGRAMS" in os.environ, "needs the built programs, NumPy and netCDF4")
class Readme(unittest.TestCase):
    # Three steps of two cells. A plain sum over time loses the 3 and the 6.
    TEMPERATURE = ((1e100, -1e100), (3.0, 6.0), (-1e100, 1e100))

    def shell(self, command, folder):
        path = os.environ["SHEAF_PROGRAMS"] + os.pathsep + os.environ["PATH"]
        return subprocess.check_output(
            ["sh", "-c", command], cwd=folder, env={**os.environ, "PATH": path}, text=True
        )

    def test_the_c_example_prints_what_is_shown(self):
        self.assertEqual(self.shell("example_threads", ROOT), readme_block("text"))

    def test_the_python_line(self):
        import sheaf

        names = {"sheaf": sheaf, "temperature": self.TEMPERATURE}
        exec(readme_block("python"), names)
        self.assertEqual(names["means"].tolist(), [1, 2])

    def test_the_command_line(self):
        import netCDF4

        with tempfile.TemporaryDirectory() as folder:
            for step, field in enumerate(self.TEMPERATURE):
                with netCDF4.Dataset(f"{folder}/ocean_{step}.nc", "w") as file:
                    file.createDimension("time", 1)
                    file.createDimension("x", 2)
                    file.createVariable("temp", "f8", ("time", "x"))[0] = field
            self.shell(readme_block("sh"), folder)
            with netCDF4.Dataset(f"{folder}/mean.nc") as file:
                self.assertEqual(file["temp"][:].tolist(), [1, 2])


if __name__ == "__main__":
    unittest.main()
