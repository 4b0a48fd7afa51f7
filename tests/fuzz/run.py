"""run.py FUZZER READER [libFuzzer's flags]: fuzzes one reader, starting from valid files."""

import subprocess
import sys
import tempfile
from pathlib import Path

STORED = Path(__file__).resolve().parents[1] / "formats/1"
ARTICLE = '{"id": 1, "title": "t", "body": "b", "comments": ["c", {"id": "d", "text": "é"}]}\n'
COMMENT = '{"text": "t", "tags": ["x"], "date": "2024-03-25T14:30:00.5+02:00", "generated": true}\n'
TURN = '{"prompt": "p", "response": "r", "replies": [{"text": "t"}]}\n'
TABLE = 'id,text,tags,date\r\n1,"a ""b""\nc",x;y,25 Mar 2024\r\n2,d,[1],1711324800\r\n'


def npy(kind, order, shape):
    header = str({"descr": kind, "fortran_order": order, "shape": shape}).ljust(118)
    return b"\x93NUMPY\1\0v\0" + header.encode() + bytes(range(48))


def seeds(reader):
    if reader == "model":
        return [path.read_bytes() for path in STORED.iterdir() if path.is_file()]
    if reader == "index":
        segments = STORED.parent.glob("*/index/segment-*")
        return [
            path.with_name("manifest.json").read_bytes() + path.read_bytes() for path in segments
        ]
    if reader == "npy":
        return [npy("<f4", False, (3, 4)), npy("<f8", True, (2, 3)), npy("<f8", False, (6,))]
    texts = ARTICLE + COMMENT + TURN, TABLE, "one\ntwo\n"
    choices = (0, "utf-8"), (3, "utf-8"), (67, "utf-8"), (16, "utf-16"), (28, "gbk")
    return [
        bytes([choice]) + text.encode(encoding) for text in texts for choice, encoding in choices
    ]


def main(fuzzer, reader, *flags):
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(seeds(reader)):
            (Path(corpus) / str(number)).write_bytes(seed)
        longest = 65_000 if reader in ("model", "index") else 2000
        limits = (
            f"-max_len={longest}",
            "-timeout=25",
            "-malloc_limit_mb=512",
            "-print_final_stats=1",
        )
        return subprocess.call([fuzzer, f"--reader={reader}", *limits, *flags, corpus])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
