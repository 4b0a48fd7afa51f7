"""VectorIndex gives the right answer or raises, whatever array it is given."""

import gc

import numpy as np
import pytest

import topiccomment as tc

RANDOM = np.random.default_rng(1)
# Small whole numbers, so that every type holds them and every sum is exact.
POOL = RANDOM.integers(-8, 9, (700, 24)).astype(np.float32)
QUERIES = RANDOM.integers(-8, 9, (300, 24)).astype(np.float32)


def check(index, pool=POOL, queries=QUERIES, given=None):
    scores, ids = index.search(queries if given is None else given, k=10)
    exact = queries @ pool.T
    best = np.argsort(-exact, axis=1, kind="stable")[:, :10]
    assert np.array_equal(ids, best) and ids.dtype == np.int64
    assert np.array_equal(scores, np.take_along_axis(exact, best, 1)) and scores.dtype == np.float32


def unaligned(array):
    return np.frombuffer(b" " + array.tobytes(), np.float32, offset=1).reshape(array.shape)


@pytest.mark.parametrize(
    "form",
    [
        np.copy,
        np.asfortranarray,
        np.ndarray.tolist,
        unaligned,
        lambda array: array.astype(np.float16),
        lambda array: array.astype(np.float64),
        lambda array: array.astype(">f4"),
        lambda array: array.astype(np.int8),
        lambda array: np.repeat(array, 2, axis=1)[:, ::2],
        lambda array: array[::-1].copy()[::-1],
    ],
)
def test_any_type_and_layout(form):
    check(tc.VectorIndex(form(POOL)), given=form(QUERIES))


def test_edges_of_shape():
    index = tc.VectorIndex(POOL[:3].copy(), threads=2)
    assert index.search(QUERIES, k=10**30)[1].shape == (300, 3)
    assert index.search(QUERIES[:0])[1].shape == (0, 3)
    assert np.array_equal(index.search(QUERIES[5], 2)[1], index.search(QUERIES, 2)[1][5])
    assert tc.VectorIndex(np.zeros((0, 24))).search(QUERIES)[0].shape == (300, 0)
    same = np.broadcast_to(POOL[0], (20, 24))
    check(tc.VectorIndex(same), same)


@pytest.mark.parametrize(
    "wrong",
    [None, "text", 3.0, [[1], [1, 2]], np.zeros((2, 2, 24)), POOL.astype(complex), np.zeros((2, 0))]
    + [np.full((2, 24), "a"), np.full((2, 24), None), np.ma.masked_equal(POOL, 0)],
)
def test_a_wrong_array_raises(wrong):
    with pytest.raises(tc.Error):
        tc.VectorIndex(wrong).search(QUERIES)
    with pytest.raises(tc.ArgumentError):
        tc.VectorIndex(POOL, copy=True).search(wrong)


def test_wrong_numbers_are_named():
    index = tc.VectorIndex(POOL, copy=True)
    for k in (0, -1, 1.5, "3", None, True):
        with pytest.raises(tc.ArgumentError, match="k must"):
            index.search(QUERIES, k)
    for value in (np.nan, np.inf, 1e300):
        spoilt = QUERIES.astype(float)
        spoilt[280, 3] = value
        with pytest.raises(tc.InputError, match="query 280"):
            index.search(spoilt)
        with pytest.raises(tc.InputError, match="row 280"):
            tc.VectorIndex(spoilt)
    spoilt = np.full((2, 2), np.nan, np.float32)
    with pytest.raises(tc.InputError) as kept:
        tc.VectorIndex(spoilt)
    assert kept and spoilt.flags.writeable


def test_the_pool_is_shared_and_can_be_neither_changed_nor_freed():
    pool = POOL.copy()
    first, second = tc.VectorIndex(pool), tc.VectorIndex(pool[:500])
    del first
    with pytest.raises(ValueError, match="read-only"):
        pool[0] = 0
    with pytest.raises(ValueError, match="resize"):
        pool.resize((1, 1), refcheck=False)
    check(second, POOL[:500])
    del second
    pool[0] = POOL[0]

    index = tc.VectorIndex(pool)
    del pool
    gc.collect()
    litter = [np.full(POOL.shape, np.nan, np.float32) for _ in range(8)]
    check(index)
    assert litter


def test_memory_that_is_not_numpys_is_held_or_copied():
    np.save("pool.npy", POOL)
    mapped = np.load("pool.npy", mmap_mode="r")
    index = tc.VectorIndex(mapped)
    with pytest.raises(BufferError):
        mapped.base.close()
    check(index)

    changing = bytearray(POOL.tobytes())
    index = tc.VectorIndex(np.frombuffer(changing, np.float32).reshape(POOL.shape))
    changing[:] = bytes(len(changing))
    check(index)


def test_results_outlive_the_index():
    scores, ids = tc.VectorIndex(POOL, copy=True).search(QUERIES)
    gc.collect()
    assert np.array_equal(scores[:, 0], (QUERIES * POOL[ids[:, 0]]).sum(axis=1))
