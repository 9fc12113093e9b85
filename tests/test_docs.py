"""The manual's code compiles, and its links lead somewhere."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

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


def blocks(language):
    found = [
        (page.name, code)
        for page in PAGES
        for code in re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)
    ]
    assert found
    return found


def as_program(code):
    if "int main" in code:
        return code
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
        command = ["cc", "-xc", "-fopenmp", f"-I{ROOT}/include", *mpi_flags]
        for page, code in blocks("c"):
            self.compiles(page, command, as_program(code))

    def test_fortran(self):
        command = ["gfortran", "-xf95", "-ffree-form", f"-I{os.environ['SHEAF_MODULES']}"]
        for page, code in blocks("fortran"):
            self.compiles(page, command, code)

    def test_the_readme_shows_the_example_that_is_run(self):
        self.assertEqual(blocks("c")[0][1], (ROOT / "docs/examples/first.c").read_text())

    def test_links(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
                with self.subTest(f"{page.name}: {path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
                        self.assertIn(anchor, [title.replace(" ", "-") for title in titles])


if __name__ == "__main__":
    unittest.main()
