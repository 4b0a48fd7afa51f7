"""Pools of unit vectors, and a float64 check of search results."""

import numpy as np
from numpy.typing import NDArray

ROWS, DIMENSIONS, K = 4_500_000, 100, 10

Vectors = NDArray[np.float32]


def unit(vectors: Vectors) -> Vectors:
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors


def isotropic(rows: int, seed: int) -> Vectors:
    return unit(np.random.default_rng(seed).standard_normal((rows, DIMENSIONS), dtype=np.float32))


def wide(rows: int, dimensions: int, seed: int) -> Vectors:
    """Like embeddings: each lies near one of the same 1,000 centres."""
    centres = 1.5 * np.random.default_rng(0).standard_normal((1000, dimensions), dtype=np.float32)
    random = np.random.default_rng(seed + 1)
    noise = random.standard_normal((rows, dimensions), dtype=np.float32)
    return unit(centres[random.integers(len(centres), size=rows)] + noise)


def topical(comments: Vectors) -> Vectors:
    """Mixtures of two real comments' vectors."""
    known = comments[comments.any(axis=1)]
    first, second = np.random.default_rng(0).integers(len(known), size=(2, ROWS))
    return unit(known[first] + np.float32(0.5) * known[second])


def largest_shortfall(pool: Vectors, queries: Vectors, ids: NDArray[np.int64]) -> float:
    """How far the rows in `ids` score from the true best, rank by rank, in float64."""
    if any(len(set(hits)) != K for hits in ids):
        return float("inf")
    exact = queries.astype(np.float64)
    parts = [
        np.partition(exact @ part.astype(np.float64).T, -K)[:, -K:].copy()
        for part in np.array_split(pool, 100)
    ]
    best = np.sort(np.hstack(parts))[:, : -K - 1 : -1]
    return float(np.abs(best - np.einsum("qd,qkd->qk", exact, pool[ids].astype(np.float64))).max())
