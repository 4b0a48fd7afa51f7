"""The time to a pool P@1 of 0.50: the default recipe, for the fewest whole epochs that reach it.

Both sides start from the same bags of words, and their vectors are scored by the same code.
"""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pools
import timing
import torch
from safetensors.numpy import load_file
from text_peers import Corpus
from torch_peer import NAME, Network, load_batches

GOAL, HIDDEN, BATCH, MOST_EPOCHS = 0.5, 256, 256, 8
PARTS = "articles", "comments", "sample"
Trained = tuple[float, dict[str, pools.Vectors]]  # milliseconds, and the vectors of each part


def rows(folder: Path, part: str) -> pools.Vectors:
    numbers: pools.Vectors = load_file(folder / f"{part}.safetensors")["rows"].ravel()
    return numbers


def precision(folder: Path, held_out: Corpus, vectors: dict[str, pools.Vectors]) -> float:
    """As the topic scorer: cosines of centred vectors, less half of a comment's hubness."""
    centre = vectors["comments"].mean(axis=0)
    articles, comments, sample = (pools.unit(vectors[part] - centre) for part in PARTS)
    hubness = np.partition(comments @ sample.T, -10)[:, -10:].mean(axis=1)
    best = rows(folder, "comments")[(articles @ comments.T - hubness / 2).argmax(axis=1)]
    return float((held_out.owners[best] == rows(folder, "articles")).sum() / len(held_out.articles))


def ours(folder: Path, softmax: str, epochs: int) -> Trained:
    figures = timing.ours(
        "learning", f"--benchmark_filter={softmax}", folder, epochs, repetitions=1
    )
    return figures[softmax]["real_time"], load_file(folder / f"{softmax}.safetensors")


def pytorch(folder: Path, epochs: int) -> Trained:
    torch.manual_seed(0)
    inputs, targets = (
        [b for seed in range(epochs) for b in load_batches(path, 1 << 30, True, BATCH, seed)]
        for path in (folder / "inputs.safetensors", folder / "targets.safetensors")
    )
    bags = {
        name: array.ravel() for name, array in load_file(folder / "targets.safetensors").items()
    }
    words = int(bags["width"][0])
    network = Network(words, HIDDEN, sparse=True)
    totals = 1 + np.bincount(bags["words"], bags["counts"], words)
    network.decoder.bias.data = torch.tensor(np.log(totals), dtype=torch.float32)
    start = time.perf_counter()
    for step, batches in enumerate(zip(inputs, targets, strict=True)):
        done = step / len(inputs)
        network.step(*batches, 5e-3 * min(1, 2 - 2 * done), min(1, done / 0.2))
    milliseconds = 1e3 * (time.perf_counter() - start)

    def vectors(part: str) -> pools.Vectors:
        (batch,) = load_batches(folder / f"{part}.safetensors", 1, False, len(rows(folder, part)))
        means: pools.Vectors = network.heads[0](network.encode(batch)).detach().numpy()
        return means

    network.rest.eval()
    return milliseconds, {part: vectors(part) for part in PARTS}


def time_to_goal(
    folder: Path, held_out: Corpus, train: Callable[[int], Trained]
) -> tuple[str, float]:
    history = []
    for epochs in range(1, MOST_EPOCHS + 1):
        milliseconds, vectors = train(epochs)
        history.append(precision(folder, held_out, vectors))
        if history[-1] >= GOAL:
            break
    else:
        milliseconds = float("inf")
    return f"P@1 by epochs {', '.join(f'{value:.3f}' for value in history)}", milliseconds


def compare(folder: Path, held_out: Corpus) -> None:
    peer, peer_time = time_to_goal(folder, held_out, partial(pytorch, folder))
    for softmax in ("full", "sampled"):
        own, own_time = time_to_goal(folder, held_out, partial(ours, folder, softmax))
        timing.row(f"{softmax} softmax: {own}", own_time, f"{NAME}: {peer}", peer_time)
