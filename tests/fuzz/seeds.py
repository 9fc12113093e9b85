"""Writes a fuzzer's first inputs. Usage: seeds.py TARGET FOLDER"""

import struct
import sys
from pathlib import Path

TESTS = Path(__file__).parent.parent
sys.path.append(str(TESTS / "command"))

from command import CODES, npy  # noqa: E402

SEEDS = {
    "specs": [
        b"\3count,sum(mode=fast),variance(ddof=0),quantiles(5,epsilon=0.1,max_input=1e6,order=descending)",
        b"\4top(3,field=f64@8),sample(2,seed=1),distinct(5,defaults=no),unique(error=0.1)",
        b"\0frequencies(epsilon=0.1,confidence=0.9),tdigest(20,q=3)",
        b"\3binned_quantiles(at=0.1:1,bins=9),weighted_quantiles(3),tdigest(at=0.5)",
        b"\2histogram(4,low=-1,high=1e3,outside=yes),weighted_histogram(edges=-inf:0:2.5)",
        b"\0cpu:threads=2,isa=scalar+opencl:0,batch=1e+6",
    ],
    "saved": [path.read_bytes()[:-8] for path in sorted((TESTS / "golden").glob("*.sheaf"))],
    "npy": [
        npy(">" + code, [1, 0, 1, 1, 0, 1], (2, 3), True, 1 + i % 3)[6:] + bytes([i])
        for i, code in enumerate(CODES)
    ],
    "text": [
        b'\xef\xbb\xbfdepth\r\n# note\n"1.5D+00",,\n -inf\rnan\n\0',
        b"1\n-9007199254740993\n\1",
        b"****\ntitle\n****\nNA\n\n2.500-103\n\x20",
    ],
    "raw": [struct.pack("<5i", 12, 1, 2, 3, 12) + b"\1"],
    "csv": [
        b"Title,,\n# note\na,b,c\r\n" + b'1,"x\n""y",NA\r\n"2.5",5\'1",\r\n' * 12 + bytes([choice])
        for choice in [0, 1, 65, 129, 194]
    ]
    + [b"\xef\xbb\xbfa;b\n1,5;true\n\n2;x\x15"],
    "classic": [
        b"\1"
        + struct.pack(">4I4sI", 2, 10, 1, 1, b"t", 0)
        + struct.pack(">3I4s3I", 12, 1, 1, b"a", 4, 1, 7)
        + struct.pack(">3I4s7I", 11, 1, 1, b"v", 1, 0, 0, 0, 4, 4, 100)
        + bytes(9)
    ],
}

if __name__ == "__main__":
    target, folder = sys.argv[1:]
    for number, seed in enumerate(SEEDS[target]):
        Path(folder, f"seed{number}").write_bytes(seed)
