"""`train` on 1 and on 2 single-threaded ranks, at the same batch a rank.

`speed` times the epochs after the first, by when their reports arrive, in runs that take turns.
`traffic` counts the bytes that a step sends, with Open MPI's own monitor, for the batches that
larger teams would have. Flags that are not known here go to `train`.
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from launcher import MPIRUN, peak_megabytes
from timing import BUILD


@dataclass
class Run:
    epoch_seconds: float
    start_seconds: float
    whole_seconds: float
    peak_megabytes: float


@dataclass
class Benchmark:
    options: argparse.Namespace
    flags: list[str]
    folder: Path

    def command(self, ranks: int, batch: int, epochs: int, *launch: object) -> list[str]:
        call = "train", self.options.train, "-o", self.folder / "model", *self.flags
        steps = "--batch", batch, "--epochs", epochs, "--threads", 1
        words = *MPIRUN, *launch, "-n", ranks, self.options.program, *call, *steps
        return [*map(str, words), "--quiet", "--format", "jsonl"]

    def run(self, ranks: int) -> Run:
        command = self.command(ranks, ranks * self.options.batch, 3)
        times, peak, launch = [], 0.0, time.perf_counter()
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as job:
            for report in job.stdout or ():
                times.append(time.perf_counter())
                peak = max(peak, peak_megabytes(job.pid))
                print(f"{ranks}: loss {json.loads(report)['loss']:.2f}", file=sys.stderr)
        if job.returncode != 0:
            raise subprocess.CalledProcessError(job.returncode, command)
        epoch = statistics.mean(later - earlier for earlier, later in pairwise(times))
        return Run(epoch, times[0] - epoch - launch, time.perf_counter() - launch, peak)

    def speed(self) -> None:
        turns = [(self.run(1), self.run(2)) for _ in range(self.options.repetitions)]
        print("| Figure | 1 rank | 2 ranks | Ratio | Each turn's |\n|" + " --- |" * 5)
        for figure in Run.__dataclass_fields__:
            pairs = [(getattr(one, figure), getattr(two, figure)) for one, two in turns]
            one, two = map(statistics.median, zip(*pairs, strict=True))
            each = ", ".join(f"{a / b:.2f}" for a, b in pairs)
            print(f"| {figure} | {one:.4g} | {two:.4g} | {one / two:.2f}x | {each} |")

    def bytes_sent(self, batch: int, epochs: int) -> int:
        """By rank 0 of 2, in the whole job."""
        monitor = {"enable": 1, "enable_output": 3, "filename": self.folder / "sent"}
        launch = [w for name, v in monitor.items() for w in ("--mca", f"pml_monitoring_{name}", v)]
        subprocess.run(self.command(2, batch, epochs, *launch), check=True, capture_output=True)
        counts = (self.folder / "sent.0.prof").read_text()
        return sum(map(int, re.findall(r"^E\t0\t1\t(\d+) bytes", counts, re.MULTILINE)))

    def traffic(self) -> None:
        print("| Ranks | Batch | MB a step |\n|" + " --- |" * 3)
        for ranks in (2, 8, 64):
            batch = ranks * self.options.batch
            steps = -(-self.options.examples // batch)
            sent = self.bytes_sent(batch, 2) - self.bytes_sent(batch, 1)
            print(f"| {ranks} | {batch} | {sent / steps / 1e6:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("part", choices=("speed", "traffic"))
    parser.add_argument("train", type=Path)
    parser.add_argument("--program", type=Path, default=BUILD / "mpi/bin/topiccomment")
    parser.add_argument("--batch", type=int, default=256, help="for each rank")
    parser.add_argument("--repetitions", type=int, default=3)
    parser.add_argument("--examples", type=int, help="in an epoch; `traffic` needs it")
    options, flags = parser.parse_known_args()
    if options.part == "traffic" and options.examples is None:
        parser.error("traffic needs --examples")
    with tempfile.TemporaryDirectory() as folder:
        getattr(Benchmark(options, flags, Path(folder)), options.part)()


if __name__ == "__main__":
    main()
