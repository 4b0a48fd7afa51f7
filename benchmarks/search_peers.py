"""FAISS and hnswlib, each at the best of its settings. Times are milliseconds for one batch."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version

import faiss
import hnswlib
import numpy as np
import timing
from numpy.typing import NDArray
from pools import K, Vectors

faiss.omp_set_num_threads(timing.THREADS)
FAISS = f"FAISS {faiss.__version__} ({faiss.get_compile_options().strip()})"
RECALL = 0.95
Ids = NDArray[np.int64]
Search = Callable[[Vectors], Ids]


def batch_time(search: Callable[[Vectors], object], queries: Vectors, batch: int) -> float:
    groups = queries.reshape(-1, batch, queries.shape[1])
    return timing.peer(lambda turn: search(groups[turn % len(groups)]))


def flat_times(pool: Vectors, queries: Vectors) -> dict[int, float]:
    """With or without BLAS, which is by far the quicker for a large batch."""
    index = faiss.IndexFlatIP(pool.shape[1])
    index.add(pool)

    def timed(batch: int, blas: bool) -> float:
        faiss.cvar.distance_compute_blas_threshold = 1 if blas else 1 << 30
        return batch_time(partial(index.search, k=K), queries, batch)

    times = {batch: min(timed(batch, False), timed(batch, True)) for batch in (1, 16)}
    return times | {256: timed(256, True)}


def panorama_times(pool: Vectors, queries: Vectors) -> dict[int, float]:
    """On principal axes, as Panorama needs. A batch shares no work, so 256 is no better than 16."""
    sample = pool[:100_000].astype(np.float64)
    axes = np.linalg.eigh(sample.T @ sample)[1][:, ::-1].astype(np.float32)
    turned = pool @ axes
    times = []
    for levels in (2, 5, 10) if pool.shape[1] % 10 == 0 else (4, 8, 16):
        index = faiss.IndexFlatIPPanorama(pool.shape[1], levels, 1024)
        index.add(turned)
        search = partial(index.search, k=K)
        times.append({batch: batch_time(search, queries @ axes, batch) for batch in (1, 16)})
    return {batch: min(one[batch] for one in times) for batch in (1, 16)}


def recall(found: Ids, exact: Ids) -> float:
    return float(np.mean([len(set(a) & set(b)) / K for a, b in zip(found, exact, strict=True)]))


@dataclass
class Approximate:
    name: str
    build_seconds: float  # of processor time
    search: Search


def least_effort(search: Callable[[int, Vectors], Ids], samples: Vectors, exact: Ids) -> int:
    """The least, in steps of about a tenth, that reaches RECALL on the samples."""
    high = 2
    while high < 4096 and recall(search(high, samples), exact) < RECALL:
        high *= 2
    low = high // 2
    for _ in range(3):
        middle = (low + high) // 2
        reached = recall(search(middle, samples), exact) >= RECALL
        low, high = (low, middle) if reached else (middle, high)
    return high


def fast_scans(pool: Vectors, samples: Vectors, exact: Ids) -> Iterator[Approximate]:
    def search(index: faiss.Index, factor: int, probes: int, queries: Vectors) -> Ids:
        index.k_factor, faiss.extract_index_ivf(index).nprobe = factor, probes
        faiss.cvar.distance_compute_blas_threshold = 1 if len(queries) > 1 else 1 << 30
        ids: Ids = index.search(queries, K)[1]
        return ids

    root = int(np.sqrt(len(pool)))
    # Codes of the residuals (fsr) need a third of the probes that plain ones (fs) do.
    for lists in (2 * root, 4 * root):
        start = time.process_time()
        kind = f"IVF{lists},PQ50x4fsr,RFlat"
        index = faiss.index_factory(pool.shape[1], kind, faiss.METRIC_INNER_PRODUCT)
        index.train(pool[: 40 * lists])
        index.add(pool)
        seconds = time.process_time() - start
        for factor in (30, 60):
            probes = least_effort(partial(search, index, factor), samples, exact)
            name = f"{FAISS} {kind}, k_factor {factor}, nprobe {probes}"
            yield Approximate(name, seconds, partial(search, index, factor, probes))


def graph(pool: Vectors, samples: Vectors, exact: Ids) -> Iterator[Approximate]:
    start = time.process_time()
    index = hnswlib.Index("ip", pool.shape[1])
    index.init_index(len(pool), M=24, ef_construction=100)
    index.add_items(pool, num_threads=timing.THREADS)
    seconds = time.process_time() - start

    def search(breadth: int, queries: Vectors) -> Ids:
        index.set_ef(breadth)
        ids: Ids = index.knn_query(queries, K, num_threads=timing.THREADS)[0]
        return ids

    breadth = least_effort(search, samples, exact)
    name = f"hnswlib {version('hnswlib')}, M 24, ef_construction 100, ef {breadth}"
    yield Approximate(name, seconds, partial(search, breadth))
