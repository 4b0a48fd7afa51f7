"""`search` and `comment` on 1 and on 2 single-threaded ranks, each started by mpirun. Needs NumPy.

The clock is read as each answer arrives. "Start" runs from launching mpirun to the end of the first
batch: MPI, opening files, sketching or verifying the pool, and that batch. "A query" is the mean
over all later batches, output included. "Whole" is the job, from launch to exit. Each is a median
of runs that take turns. Memory is the largest resident set of any rank, mapped files included.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import pools
from launcher import MPIRUN, peak_megabytes
from timing import BUILD

RANKS = 1, 2
COMMENT_BATCH = 256


@dataclass
class Run:
    start_seconds: float
    query_ms: float
    whole_seconds: float
    peak_megabytes: float
    answers: list[bytes]


class Benchmark:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.folder: Path = options.folder / f"{options.rows}-{options.comments}"
        self.model = self.folder / "model"

    def command(self, ranks: int, *arguments: object) -> list[str]:
        words = *MPIRUN, "-n", ranks, self.options.program, *arguments, "--threads", 1, "--quiet"
        return [str(word) for word in words]

    def alone(self, *arguments: object) -> None:
        subprocess.run([self.options.program, *map(str, arguments), "--quiet"], check=True)

    def prepare(self) -> None:
        """The pool mixes real comments' vectors, and each comment splices two real ones."""
        if (self.folder / "ready").exists():
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        train, vectors = self.options.train, self.folder / "vectors.npy"
        self.alone("train", train, "-o", self.model, "--epochs", self.options.epochs)
        self.alone("embed", self.model, self.options.test, "-o", vectors)
        articles = np.load(vectors)
        np.save(self.folder / "articles.npy", articles[articles.any(axis=1)])
        self.alone("embed", self.model, train, "--comments", "-o", vectors)
        np.save(self.folder / "pool.npy", pools.topical(np.load(vectors))[: self.options.rows])

        with train.open() as records:
            texts = [c["text"].split() for line in records for c in json.loads(line)["comments"]]
        pairs = np.random.default_rng(0).integers(len(texts), size=(self.options.comments, 2))
        with (self.folder / "comments.jsonl").open("w") as spliced:
            for n, (first, second) in enumerate((texts[a], texts[b]) for a, b in pairs):
                words = first[: len(first) // 2] + second[len(second) // 2 :]
                print(json.dumps({"id": n, "text": " ".join(words)}), file=spliced)
        for ranks in RANKS:
            call = "index", self.model, self.folder / "comments.jsonl", "-o", self.index(ranks)
            launch = time.perf_counter()
            subprocess.run(self.command(ranks, *call), check=True)
            print(f"indexed on {ranks} in {time.perf_counter() - launch:.1f} s", file=sys.stderr)
        (self.folder / "ready").touch()

    def index(self, ranks: int) -> Path:
        return self.folder / f"index-{ranks}"

    def run(self, ranks: int, batch: int, arguments: Sequence[object]) -> Run:
        command = self.command(ranks, *arguments, "-k", pools.K, "--format", "jsonl")
        answers, times, peak, sampled = [], [], 0.0, 0.0
        launch = time.perf_counter()
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as job:
            for answer in job.stdout or ():
                times.append(time.perf_counter())
                answers.append(answer)
                if times[-1] > sampled + 0.25:  # seldom, since the ranks need both cores
                    peak, sampled = max(peak, peak_megabytes(job.pid)), times[-1]
        whole = time.perf_counter() - launch
        if job.returncode != 0:
            raise subprocess.CalledProcessError(job.returncode, command)
        query_ms = 1000 * (times[-1] - times[batch - 1]) / (len(times) - batch)
        return Run(times[batch - 1] - launch, query_ms, whole, peak, answers)

    def compare(self, what: str, batch: int, calls: Sequence[Sequence[object]]) -> None:
        turns = [
            [self.run(ranks, batch, call) for ranks, call in zip(RANKS, calls, strict=True)]
            for _ in range(self.options.repetitions)
        ]
        if any(run.answers != turns[0][0].answers for turn in turns for run in turn):
            sys.exit(f"{what}: the ranks' answers differ from those of one")
        cells = []
        for figure in ("query_ms", "start_seconds", "whole_seconds", "peak_megabytes"):
            one, two = (
                statistics.median(getattr(run, figure) for run in runs)
                for runs in zip(*turns, strict=True)
            )
            cells.append(f"{one:.4g}, {two:.4g}: {one / two:.2f}x")
        print(f"| {what} | {len(turns[0][0].answers)} | {' | '.join(cells)} |", flush=True)

    def search(self, batch: int, count: int) -> None:
        articles, queries = np.load(self.folder / "articles.npy"), self.folder / "queries.npy"
        np.save(queries, np.resize(articles, (count, articles.shape[1])))
        call = "search", self.folder / "pool.npy", queries, "--batch", batch
        self.compare(f"search, {self.options.rows} rows, batch {batch}", batch, [call, call])

    def comment(self, count: int) -> None:
        articles = self.folder / "articles.jsonl"
        with self.options.test.open() as records:
            articles.write_text("".join(islice(cycle(records), count)))
        calls = [("comment", self.model, self.index(ranks), articles) for ranks in RANKS]
        self.compare(f"comment, {self.options.comments} comments", COMMENT_BATCH, calls)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path, help="articles with their comments, as JSON Lines")
    parser.add_argument("test", type=Path, help="the articles to query with")
    parser.add_argument("--program", type=Path, default=BUILD / "mpi/bin/topiccomment")
    parser.add_argument("--folder", type=Path, default=BUILD / "ranks", help="keeps the pools")
    parser.add_argument("--rows", type=int, default=pools.ROWS, help="for `search`; at most this")
    parser.add_argument("--comments", type=int, default=1_000_000, help="comments for `comment`")
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--repetitions", type=int, default=3, help="0 only makes the pools")
    benchmark = Benchmark(parser.parse_args())
    benchmark.prepare()
    if benchmark.options.repetitions == 0:
        return
    print("| On 1 rank, on 2: ratio | Queries | A query, ms | Start, s | Whole, s | MiB a rank |")
    print("|" + " --- |" * 6, flush=True)
    for batch, count in ((1, 128), (16, 512), (256, 1024)):
        benchmark.search(batch, count)
    benchmark.comment(3 * COMMENT_BATCH)


if __name__ == "__main__":
    main()
