"""Times the installed Python package beside C++ on the package's own library, and on two threads.

python benchmarks/compare_python.py TRAIN.jsonl TEST.jsonl
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import topiccomment as tc

ROOT = Path(__file__).resolve().parents[1]
ROUNDS = 15


def start_cpp(folder: Path) -> "subprocess.Popen[str]":
    library = Path(tc.__file__).parent / "lib"
    build = [
        "g++",
        "-std=c++20",
        "-O2",
        f"-I{ROOT}/include",
        f"{ROOT}/benchmarks/beside_python.cpp",
    ]
    build += [f"-L{library}", f"-Wl,-rpath,{library}", "-ltopiccomment", "-o", "cpp"]
    subprocess.run(build, cwd=folder, check=True)
    call = ["./cpp", "index", "articles.jsonl", "pool.npy", "queries.npy"]
    pipe = subprocess.PIPE
    return subprocess.Popen(call, cwd=folder, stdin=pipe, stdout=pipe, text=True)


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    answers = work()
    return time.perf_counter() - start, answers


def hit_texts(answers: list[Any]) -> list[str]:
    if isinstance(answers[0], tc.Suggestions):
        return [f"{hit.id} {hit.score:.9g}" for hits in answers for hit in hits]
    pairs = (zip(ids.flat, scores.flat, strict=True) for scores, ids in answers)
    return [f"{row} {score:.9g}" for batch in pairs for row, score in batch]


def compare(name: str, cpp: "subprocess.Popen[str]", batch: int, work: Callable[[], Any]) -> None:
    """The three take turns, so that a slow spell of the machine meets them all."""
    assert cpp.stdin and cpp.stdout
    rounds = []
    with ThreadPoolExecutor(2) as threads:
        for _ in range(ROUNDS):
            print(batch, file=cpp.stdin, flush=True)
            theirs, *hits = cpp.stdout.readline().rstrip("\n").split("\t")
            ours, answers = timed(work)
            if hit_texts(answers) != hits:
                raise SystemExit(f"{name}: the hits differ")
            both, _ = timed(lambda: list(threads.map(lambda _: work(), range(2))))
            rounds.append(
                (1e6 * float(theirs) / len(answers), ours / float(theirs), 2 * ours / both)
            )
    call, ratio, gain = map(statistics.median, zip(*rounds, strict=True))
    print(f"| {name} | {call:,.0f} µs | {ratio:.2f}x | {gain:.2f}x |", flush=True)


def main(train: Path, test: Path, folder: Path) -> None:
    site = tc.read(train)
    tc.Commenter.train(site).save(folder / "index")
    commenter = tc.Commenter.load(folder / "index")
    articles = [{"title": a["title"], "body": a["body"]} for a in tc.read(test).articles[:512]]
    (folder / "articles.jsonl").write_text("".join(json.dumps(a) + "\n" for a in articles))
    np.save(folder / "pool.npy", commenter.embed(site.comments))
    np.save(
        folder / "queries.npy", np.resize(commenter.embed(articles), (512, len(commenter.topics())))
    )
    index = tc.VectorIndex(np.load(folder / "pool.npy", mmap_mode="r"))
    queries = np.load(folder / "queries.npy")

    def search(batch: int) -> list[Any]:
        firsts = range(0, len(queries) - batch + 1, batch)
        return [index.search(queries[first : first + batch], k=10) for first in firsts]

    print(f"{len(commenter):,} comments, {len(articles)} queries; every hit is checked\n")
    print("| Call | In C++ | Python's time beside that | Two Python threads beside one |")
    print("| --- | --- | --- | --- |")
    with start_cpp(folder) as cpp:
        compare("`suggest`", cpp, 0, lambda: [commenter.suggest(a, count=5) for a in articles])
        for batch in (1, 16, 256):
            compare(f"`VectorIndex.search`, batch {batch}", cpp, batch, partial(search, batch))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(arguments.train, arguments.test, Path(scratch))
