"""bm25s, PISA, Block-Max Pruning and Seismic, searching comments with whole articles.

All four get bm25s's weights, and queries that come tokenised with each word once.
"""

import multiprocessing
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from timeit import repeat
from typing import Any

import numpy as np
import pools
import text_peers
import timing
from numpy.typing import NDArray

TARGET_RECALL = 0.99
TUNING_ARTICLES = 90
SECONDS_A_PASS = 6
PASSES = 3
MOST_TERMS = 2**16 - 1  # BMP and Seismic number terms in 16 bits, so the very rarest are left out.

Terms = NDArray[np.int32]
Search = Callable[[Any], Sequence[Any]]  # From a query in the peer's own form to row numbers.


@dataclass
class Timing:
    name: str
    one_by_one: float  # Milliseconds of wall clock per article, as is `together`.
    together: float
    recall: float  # Against exact search under the peer's own weights; a tie counts as found.


@dataclass
class Task:
    weights: Any  # A SciPy matrix in compressed columns: comments by terms.
    tuning: list[Terms]
    queries: list[Terms]
    folder: Path


def measure(
    comments: list[str], tuning_articles: list[str], articles: list[str], folder: Path
) -> Iterator[Timing]:
    """Each peer at its best. One that cannot run is named on stderr, and has no timing."""
    try:
        import bm25s
        from scipy.sparse import csc_array

        index = bm25s.BM25(backend="numba")
        index.index(text_peers.stems(comments, as_ids=True), show_progress=False)
    except ImportError as error:
        print(f"skipped bm25s, and the peers that take its weights: {error}", file=sys.stderr)
        return
    yield bm25s_timing(index, articles)

    data, rows, starts = (index.scores[part] for part in ("data", "indices", "indptr"))
    kept = np.sort(np.argsort(-np.diff(starts), kind="stable")[:MOST_TERMS])
    weights = csc_array((data, rows, starts), shape=(len(comments), len(starts) - 1))[:, kept]

    def terms(texts: list[str]) -> list[Terms]:
        known = (index.get_tokens_ids(words) for words in text_peers.stems(texts))
        found = (np.flatnonzero(np.isin(kept, ids)).astype(np.int32) for ids in known)
        return [query for query in found if len(query)]

    task = Task(weights, terms(spaced(tuning_articles, TUNING_ARTICLES)), terms(articles), folder)
    folder.mkdir(parents=True, exist_ok=True)
    for name, peer in ("PISA", pisa), ("BMP", block_max_pruning), ("Seismic", seismic):
        try:
            # A process each returns the index's memory, and outlives a crash in native code.
            with forks(1, partial(quietly, peer, task)) as child:
                timings = child.submit(work).result()
        except Exception as error:
            print(f"skipped {name}: {error!r}", file=sys.stderr)
        else:
            yield from timings


def bm25s_timing(index: Any, articles: list[str]) -> Timing:
    queries = [sorted(set(words)) for words in text_peers.stems(articles)]

    def search(some: list[list[str]], threads: int) -> object:
        return index.retrieve(some, k=pools.K, n_threads=threads, show_progress=False)

    one_by_one = timing.peer(lambda _: [search([query], 1) for query in queries])
    together = timing.peer(lambda _: search(queries, timing.THREADS))
    name = f"bm25s {version('bm25s')}, numba"
    return Timing(name, one_by_one / len(queries), together / len(queries), 1)


def pisa(task: Task) -> list[Timing]:
    """Through the C++ binding: the wrapper adds DataFrames, and hides term-at-a-time search."""
    from pyterrier_pisa import _pisathon

    weights, folder = in_bytes(task.weights), task.folder / "pisa"
    folder.mkdir()
    rows, columns = weights.shape
    starts, lengths = weights.indptr[:-1], np.diff(weights.indptr)
    for name, numbers in (
        ("docs", np.r_[1, rows, np.insert(weights.indices, starts, lengths)]),
        ("freqs", np.insert(weights.data, starts, lengths)),
        ("sizes", np.r_[rows, np.ones(rows)]),
    ):
        numbers.astype(np.uint32).tofile(folder / f"inv.{name}")
    for name, count in ("doc", rows), ("term", columns):
        (folder / name).write_text("".join(f"{number:09}\n" for number in range(count)))
        _pisathon.build_binlex(str(folder / name), str(folder / f"fwd.{name}lex"))

    def search(context: object, algorithm: str, query: object) -> Any:
        found = np.empty(pools.K, object)
        count = _pisathon.retrieve(
            context,
            algorithm,
            query,
            k=pools.K,
            pretokenised=True,
            result_docnos=found,
            result_qidxs=np.empty(pools.K, np.int32),
            result_ranks=np.empty(pools.K, np.int32),
            result_scores=np.empty(pools.K, np.float32),
        )
        return found[:count]

    settings: dict[str, Search] = {}
    for encoding in "block_simdbp", "block_streamvbyte":
        context = _pisathon.RetrievalContext()
        _pisathon.prepare_index(context, str(folder), encoding, "quantized", "")
        # The WAND family and block_max_maxscore are several times slower than any of these.
        for algorithm in "ranked_or_taat", "ranked_or_taat_lazy", "maxscore":
            settings[f"{algorithm}, {encoding}"] = partial(search, context, algorithm)

    name = f"PISA (pyterrier-pisa {version('pyterrier-pisa')}), 8-bit scores"
    peer = Peer(name, weights, lambda terms: [(0, {f"{term:09}": 1.0 for term in terms})])
    best = peer.best(settings, spaced(task.tuning, 20))
    return [peer.timed(best, settings[best], task.queries)]


def block_max_pruning(task: Task) -> list[Timing]:
    import bmp

    # Queries this long prune hardly a block of any size, so the largest blocks are quickest.
    weights, path, block = in_bytes(task.weights), str(task.folder / "index.bmp"), 256
    indexer = bmp.Indexer(path, bsize=block, compress_range=False)
    for row, (terms, values) in enumerate(rows_of(weights)):
        indexer.add_document(str(row), dict(zip(map(str, terms.tolist()), values.tolist())))
    indexer.finish()
    searcher = bmp.Searcher(path)

    def search(alpha: float, query: object) -> Any:
        return searcher.search(query, k=pools.K, alpha=alpha, beta=1.0)[0]

    def form(terms: Terms) -> dict[str, float]:
        # BMP scales the greatest weight to 32 and sums in 16 bits, which would overflow. A term
        # that no comment has takes that place.
        return {"absent": 32.0} | {str(term): 1.0 for term in terms}

    peer = Peer(f"BMP {version('bmp')}, 8-bit scores, blocks of {block}", weights, form)
    settings: dict[str, Search] = {
        f"alpha {alpha}": partial(search, alpha) for alpha in (0.15, 0.2, 0.3)
    }
    settings["exact"] = partial(search, 1.0)
    chosen = dict.fromkeys(("exact", peer.best(settings, task.tuning)))
    return [peer.timed(setting, settings[setting], task.queries) for setting in chosen]


def seismic(task: Task) -> list[Timing]:
    from seismic import SeismicIndexRaw

    # Seismic visits the lists of the query's heaviest terms, so some of each term's rarity moves
    # from the comments to the query. The products stay the same.
    rows, lengths = task.weights.shape[0], np.diff(task.weights.indptr)
    rarity = np.sqrt(np.log1p(rows / np.maximum(lengths, 1))).astype(np.float32)
    weights, path = task.weights.copy(), task.folder / "comments.seismic"
    weights.data /= np.repeat(rarity, lengths)
    weights.data = weights.data.astype(np.float16).astype(np.float32)  # As the index holds them.
    with path.open("wb") as file:
        file.write(np.uint32(rows).tobytes())
        for terms, values in rows_of(weights):
            file.write(np.uint32(len(terms)).tobytes() + terms.tobytes() + values.tobytes())
    postings = 6000  # Of a million comments, 3,000 cannot reach the target and 4,000 barely can.
    index = SeismicIndexRaw.build(
        str(path), n_postings=postings, centroid_fraction=0.1, summary_energy=0.6
    )

    def search(cut: int, factor: float, query: Any) -> list[int]:
        return [row for _, row in index.search(*query, pools.K, cut, factor, 0, True)]

    name = f"Seismic {version('pyseismic-lsr')}, n_postings {postings}"
    peer = Peer(name, weights, lambda terms: (terms, rarity[terms]), rarity)
    settings: dict[str, Search] = {
        f"query_cut {cut}, heap_factor {factor}": partial(search, cut, factor)
        for cut in (125, 140, 170, 200)
        for factor in (1.0, 0.9, 0.8, 0.6)
    }
    best = peer.best(settings, task.tuning)
    return [peer.timed(best, settings[best], task.queries)]


@dataclass
class Peer:
    name: str
    weights: Any
    form: Callable[[Terms], object]  # Puts a query as the peer takes it, before any clock starts.
    term_weights: Any = None  # What a term weighs in a query, if not 1.

    def right_rows(self, terms: Terms) -> set[int]:
        """The exact best, and whatever ties with the last of them."""
        factors = np.ones(len(terms)) if self.term_weights is None else self.term_weights[terms]
        scores = self.weights[:, terms] @ factors
        least = np.partition(scores, -pools.K)[-pools.K]
        return set(np.flatnonzero(scores >= least * (1 - 1e-6)).tolist())

    def best(self, settings: dict[str, Search], tuning: list[Terms]) -> str:
        """The quickest setting that reaches the target, or else the one with the best recall."""
        queries, right = list(map(self.form, tuning)), list(map(self.right_rows, tuning))
        allowed = (1 - TARGET_RECALL) * pools.K * len(queries) + 1e-6
        # Processor time, because a busy neighbour disturbs it less.
        quickest, limit = None, float("inf")
        for setting, search in settings.items():
            search(queries[0])
            missed, start = 0, time.process_time()
            for query, rows in zip(queries, right):
                missed += misses(search(query), rows)
                seconds = time.process_time() - start
                if missed > allowed or seconds > limit:
                    break
            else:
                quickest, limit = setting, seconds
        return quickest or min(
            settings, key=lambda s: sum(map(misses, map(settings[s], queries), right))
        )

    def timed(self, setting: str, search: Search, articles: list[Terms]) -> Timing:
        """`together` shares the queries among processes, which no interpreter lock holds back."""
        name, sample = f"{self.name}, {setting}", list(map(self.form, spaced(articles, 10)))
        start = time.perf_counter()
        for query in sample:
            search(query)
        count = max(len(sample), int(SECONDS_A_PASS * len(sample) / (time.perf_counter() - start)))
        if count < len(articles):
            name, articles = f"{name}, on {count} of the articles", spaced(articles, count)
        queries = list(map(self.form, articles))

        def milliseconds(one_pass: Callable[[], object]) -> float:
            return (
                1000 * statistics.median(repeat(one_pass, number=1, repeat=PASSES)) / len(queries)
            )

        found: dict[int, Sequence[Any]] = {}
        one_by_one = milliseconds(lambda: found.update(enumerate(map(search, queries))))
        with forks(timing.THREADS, lambda number: search(queries[number])) as workers:
            together = milliseconds(lambda: list(workers.map(work, found, chunksize=4)))
        missed = sum(map(misses, found.values(), map(self.right_rows, articles)))
        return Timing(name, one_by_one, together, 1 - missed / (pools.K * len(articles)))


def misses(found: Sequence[Any], right: set[int]) -> int:
    return pools.K - len(right.intersection(map(int, found)))


def spaced(items: list[Any], count: int) -> list[Any]:
    count = min(count, len(items))
    return [items[number * len(items) // count] for number in range(count)]


def in_bytes(weights: Any) -> Any:
    """The weights as whole numbers from 1 to 255."""
    whole = weights.copy()
    whole.data = np.maximum(np.rint(whole.data / whole.data.max() * 255), 1).astype(np.int32)
    return whole


def rows_of(weights: Any) -> Iterator[tuple[Terms, Any]]:
    rows = weights.tocsr()
    terms = rows.indices.astype(np.int32)
    for start, end in zip(rows.indptr, rows.indptr[1:]):
        yield terms[start:end], rows.data[start:end]


def quietly(peer: Callable[[Task], list[Timing]], task: Task) -> list[Timing]:
    """Sends what a peer prints to a log beside its index, and so keeps it out of the table."""
    with (task.folder / "peers.log").open("ab") as log:
        for stream in 1, 2:
            os.dup2(log.fileno(), stream)
    return peer(task)


inherited: list[Callable[..., Any]] = []


def forks(count: int, action: Callable[..., Any]) -> ProcessPoolExecutor:
    """Processes in which `work` calls `action`. They inherit it: an index cannot be pickled."""
    context = multiprocessing.get_context("fork")
    return ProcessPoolExecutor(count, context, inherit, (action,))


def inherit(action: Callable[..., Any]) -> None:
    inherited.append(action)


def work(*arguments: object) -> Any:
    return inherited[-1](*arguments)
