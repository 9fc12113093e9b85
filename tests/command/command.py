"""What the tests of the sheaf command share. SHEAF_COMMAND is the program under test."""

import os
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

CODES = {"b1": "?", "i1": "b", "u1": "B", "i2": "h", "u2": "H", "i4": "i", "u4": "I"}
CODES |= {"i8": "q", "u8": "Q", "f2": "e", "f4": "f", "f8": "d"}


def npy(descr, values, shape=None, fortran=False, version=1):
    """The bytes of an .npy file. The values are in the order in which they are stored."""
    shape = (len(values),) if shape is None else shape
    header = f"{{'descr': '{descr}', 'fortran_order': {fortran}, 'shape': {shape}, }}\n"
    length = struct.pack("<H" if version == 1 else "<I", len(header))
    data = struct.pack(f"{descr[0].replace('|', '<')}{len(values)}{CODES[descr[1:]]}", *values)
    return b"\x93NUMPY" + bytes([version, 0]) + length + header.encode() + data


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def file(self, content, name=None):
        path = self.folder / (name or f"file{len(os.listdir(self.folder))}")
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def sheaf(self, *arguments, stdin=b"", **environment):
        done = subprocess.run(
            [os.environ["SHEAF_COMMAND"], *arguments],
            input=stdin,
            capture_output=True,
            env=os.environ | environment,
            check=False,
        )
        return done.returncode, done.stdout.decode(), done.stderr.decode(errors="replace")

    def output(self, *arguments, **options):
        code, out, err = self.sheaf(*arguments, **options)
        self.assertEqual(code, 0, err)
        return out

    def results(self, spec, *arguments, **options):
        out = self.output("combine", spec, *arguments, **options)
        return [line.split("\t")[1] for line in out.splitlines()]

    def refuses(self, code, cause, *arguments, **options):
        actual, out, err = self.sheaf(*arguments, **options)
        self.assertEqual((actual, out), (code, ""), err)
        self.assertRegex(err, cause)
