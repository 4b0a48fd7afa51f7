"""What source articles and users' own vectors cost the default search over a million comments."""

import json
import random
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pools
import timing
from compare_hybrid import COMMENTS, WAYS, HybridComparison, run

Record = dict[str, Any]


def records(path: Path) -> list[Record]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def splice(first: str, second: str) -> str:
    a, b = first.split(), second.split()
    return " ".join(a[: len(a) // 2] + b[len(b) // 2 :])


def spliced_threads(threads: list[Record]) -> Iterator[Record]:
    """Each joins two articles, and has as many comments as the first, spliced from both's."""
    choose = random.Random(0).choice
    made = 0
    while made < COMMENTS:
        a, b = choose(threads), choose(threads)
        texts = [splice(c["text"], choose(b["comments"])["text"]) for c in a["comments"]]
        comments = [{"id": made + n, "text": t} for n, t in enumerate(texts[: COMMENTS - made])]
        body = splice(a["body"], b["body"])
        yield {"id": f"post {made}", "title": a["title"], "body": body, "comments": comments}
        made += len(comments)


class PartsComparison(HybridComparison):
    def indexed(self, name: str, model: Path, rows: Iterator[Record]) -> Path:
        index = self.folder / name
        flags = "--force", "--threads", timing.THREADS
        cost = run("index", model, "-o", index, *flags, lines=map(json.dumps, rows))
        size = sum(path.stat().st_size for path in index.iterdir())
        print(f"| {name}, from a pipe: {cost}, {size / 1e6:.0f} MB on disk |", flush=True)
        return index

    def sources(self) -> None:
        """The same comments bare, thread by thread, and with the threads mixed as by date."""
        threads = list(spliced_threads([t for t in records(self.train) if t["comments"]]))

        def mixed() -> Iterator[Record]:
            yield from (thread | {"comments": []} for thread in threads)
            comments = [c | {"article_id": t["id"]} for t in threads for c in t["comments"]]
            for first in range(0, len(comments), 10_000):
                some = comments[first : first + 10_000]
                yield from random.Random(first).sample(some, len(some))

        bare = self.indexed("index", self.model, (c for t in threads for c in t["comments"]))
        for what, rows in (("thread by thread", iter(threads)), ("with threads mixed", mixed())):
            index = self.indexed("other-index", self.model, rows)
            # The machine's speed drifts by as much as the two differ, so they take turns.
            turns = [
                [self.times(self.model, i, "exact", self.test) for i in (bare, index)]
                for _ in range(3)
            ]
            for way in WAYS:
                usual, found = (median(turn[i][way] for turn in turns) for i in (0, 1))
                name = f"{len(threads)} sources, {what}, {way.replace('_', ' ')}"
                timing.row(name, found, "the same comments bare", usual)

    def embedded(self) -> None:
        """Each comment is spliced from two of TEST's, and has the sum of their vectors."""
        import faiss

        articles = records(self.test)
        comments = [comment for article in articles for comment in article["comments"]]
        if "vector" not in comments[0]:
            print("| embedded: TRAIN's articles and all of TEST need vectors |")
            return
        vectors = np.array([comment["vector"] for comment in comments], np.float32)
        pairs = np.random.default_rng(0).integers(len(comments), size=(COMMENTS, 2))
        pool = vectors[pairs[:, 0]] + vectors[pairs[:, 1]]
        faiss.normalize_L2(pool)
        rows = (
            {
                "id": n,
                "text": splice(comments[a]["text"], comments[b]["text"]),
                "vector": np.rint(1e5 * pool[n]).astype(int).tolist(),  # short, and quick to write
            }
            for n, (a, b) in enumerate(pairs)
        )
        index = self.indexed("other-index", self.model, rows)
        ours = self.times(self.model, index, "exact", self.test)

        faiss.omp_set_num_threads(timing.THREADS)
        flat = faiss.IndexFlatIP(pool.shape[1])
        flat.add(pool)
        queries = np.array([article["vector"] for article in articles], np.float32)

        def timed(batch: int, blas: bool) -> float:
            faiss.cvar.distance_compute_blas_threshold = 1 if blas else 1 << 30
            search = timing.peer(lambda n: flat.search(np.roll(queries, n, 0)[:batch], pools.K))
            return search / batch

        peer = f"FAISS {faiss.__version__} IndexFlatIP, the vectors alone"
        best = min(timed(1, False), timed(1, True))
        timing.row("embedded, one by one", ours["one_by_one"], peer, best)
        timing.row("embedded, together", ours["together"], peer, timed(len(queries), True))
