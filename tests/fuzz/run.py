"""run.py FUZZER READER [libFuzzer's flags]: fuzzes one reader, starting from valid files."""

import gzip
import subprocess
import sys
import tempfile
from pathlib import Path

STORED = Path(__file__).resolve().parents[1] / "formats"
SEEDS = Path(__file__).resolve().with_name("seeds")


def npy(kind, order, shape):
    header = str({"descr": kind, "fortran_order": order, "shape": shape}).ljust(118)
    return b"\x93NUMPY\1\0v\0" + header.encode() + bytes(range(48))


def index_seed(folder):
    files = [*folder.glob("segment-*"), *folder.glob("comments-*")]
    return (folder / "manifest.json").read_bytes() + b"NEXT".join(map(Path.read_bytes, files))


def seeds(reader):
    if reader == "model":
        return [path.read_bytes() for path in STORED.glob("*/*") if path.is_file()]
    if reader == "index":
        return [index_seed(folder) for folder in STORED.glob("*/index")]
    if reader == "parameters":
        files = STORED / "2/parameters", STORED.with_name("io") / "from_pytorch.safetensors"
        return [path.read_bytes() for path in files]
    if reader == "npy":
        return [npy("<f4", False, (3, 4)), npy("<f8", True, (2, 3)), npy("<f2", False, (24,))]
    if reader == "packed":
        table = (SEEDS / "table/comments.csv").read_bytes()
        stored_frame = b"\x28\xb5\x2f\xfd\0\0" + (len(table) * 8 + 1).to_bytes(3, "little") + table
        return [b"\0" + gzip.compress(table) * 2, b"\1" + stored_frame * 2]
    # The first byte chooses the options.
    choices = (0, "utf-8"), (1, "utf-8"), (2, "utf-8"), (64, "utf-8"), (16, "utf-16"), (24, "gbk")
    return [
        bytes([choice]) + path.read_text().encode(encoding)
        for path in sorted((SEEDS / reader).iterdir())
        for choice, encoding in choices
    ]


def main(fuzzer, reader, *flags):
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(seeds(reader)):
            (Path(corpus) / str(number)).write_bytes(seed)
        longest = 65_000 if reader in ("model", "index") else 4000
        megabytes = 2200 if reader == "packed" else 512  # Zstandard's window may be 2 GiB
        limits = (
            f"-max_len={longest}",
            "-timeout=25",
            f"-malloc_limit_mb={megabytes}",
            "-print_final_stats=1",
            "-verbosity=0",  # a line for each new input would bury the cause of a failure
        )
        return subprocess.call([fuzzer, f"--reader={reader}", *limits, *flags, corpus])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
