"""The default model's time to a pool P@1 of 0.50, and to its end, beside the same in PyTorch.

Both sides start from the same bags of words and follow the default schedule. Their word vectors
are scored by the same code, every few steps. The goal comes early, so three seeds are averaged.
"""

import subprocess
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pools
import scipy.sparse
import timing
import torch
from safetensors.numpy import load_file
from text_peers import Corpus
from torch import Tensor
from torch.nn import functional
from torch_peer import NAME, Batch, Network, as_batch, load_bags, word_loss

# The default recipe on a corpus of about 130,000 documents.
HIDDEN, BATCH, EPOCHS, CONTRAST_WEIGHT = 256, 256, 6, 50
GOAL, STEPS_A_LOOK, FIRST_STEPS, SEEDS = 0.5, 5, 100, 3
Look = tuple[int, float, pools.Vectors]  # a step, the seconds until then, and the word vectors


def precision(folder: Path, held_out: Corpus, words: pools.Vectors) -> float:
    """As the topic scorer: cosines of centred and whitened vectors, less half of the hubness."""
    known = load_bags(folder / "inputs.safetensors")
    known = known[:: max(1, known.shape[0] // 20_000)] @ words
    centre = known.mean(axis=0)
    known = pools.unit(known - centre)
    variances, axes = np.linalg.eigh(known.T @ known / len(known))
    whitening = axes / np.sqrt(variances + 1000 / known.size)
    paths = [folder / f"{part}.safetensors" for part in ("articles", "comments", "sample")]
    articles, comments, sample = (
        pools.unit((load_bags(path) @ words - centre) @ whitening) for path in paths
    )
    article_rows, comment_rows = (load_file(path)["rows"].ravel() for path in paths[:2])
    hubness = np.partition(comments @ sample.T, -10)[:, -10:].mean(axis=1)
    best = comment_rows[(articles @ comments.T - hubness / 2).argmax(axis=1)]
    return float((held_out.owners[best] == article_rows).sum() / len(held_out.articles))


def ours(folder: Path, softmax: str, seed: int) -> list[Look]:
    program = timing.BUILD / "benchmark/bin/benchmark_learning"
    subprocess.check_call([program, folder, softmax, str(seed)])
    looks = load_file(folder / f"{softmax}.safetensors")
    named = [(name.split(), words) for name, words in looks.items() if name != "checksums"]
    return sorted((int(step), float(seconds), words) for (step, seconds), words in named)


def deal(
    log_counts: scipy.sparse.csr_array, idf: pools.Vectors, random: np.random.Generator
) -> Batch:
    """Each document's excerpt, and then the rest of each, as ExcerptBatch deals them."""
    lengths = np.diff(log_counts.indptr)
    counts = np.minimum(np.rint(np.exp(log_counts.data - 1)), 64).astype(np.int64)
    shares = np.repeat(np.minimum(0.5, 20 / lengths), lengths)
    in_excerpt = random.binomial(counts, shares)
    parts = []
    for kept in (in_excerpt, counts - in_excerpt):
        part = log_counts.copy()
        part.data[:] = (kept > 0) * (1 + np.log(np.maximum(kept, 1))) * idf[part.indices]
        part.eliminate_zeros()
        parts.append(part)
    return as_batch(scipy.sparse.vstack(parts, format="csr"))


def contrast(words: Tensor, parts: Batch, siblings: Tensor) -> Tensor:
    sums = functional.embedding_bag(
        parts.words, words, parts.offsets, mode="sum", per_sample_weights=parts.counts
    )
    excerpts, rests = functional.normalize(sums).chunk(2)
    scores = (8 * excerpts @ rests.T).masked_fill(siblings, -1e30)
    own = torch.arange(len(scores))
    return functional.cross_entropy(scores, own) + functional.cross_entropy(scores.T, own)


def sampled_logits(
    network: Network, theta: Tensor, b: Batch, words: Tensor, log_q: Tensor
) -> Tensor:
    """`b` numbers its words by their places in `words`."""
    corrections = log_q[words]
    weight = network.decoder.weight.index_select(0, words)
    logits = functional.linear(theta, weight, network.decoder.bias[words] + corrections)
    return logits.index_put_((b.documents, b.words), -corrections[b.words], accumulate=True)


def quicker_form(shape: tuple[int, int], b: Batch) -> bool:
    """Which of word_loss's two forms to take."""
    logits = torch.randn(shape, requires_grad=True)

    def milliseconds(form: bool) -> float:
        return timing.peer(lambda _: torch.autograd.grad(word_loss(logits, b, form), logits), 0.1)

    return min((True, False), key=milliseconds)


def pytorch(folder: Path, softmax: str, seed: int) -> Iterator[Look]:
    """Building each batch is not timed."""
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    inputs, targets, idf = (
        load_bags(folder / f"{part}.safetensors") for part in ("inputs", "targets", "idf")
    )
    documents, words = targets.shape
    network = Network(words, HIDDEN, sparse=True)
    network.decoder.bias.data = torch.tensor(np.log(1 + targets.sum(axis=0)), dtype=torch.float32)
    absent = 1 - np.maximum(np.bincount(targets.indices, minlength=words), 1) / documents
    log_q = torch.tensor(-np.log1p(-(absent**BATCH)), dtype=torch.float32)
    chances = np.minimum(np.diff(targets.indptr), 256).cumsum()
    epoch = documents // BATCH
    order = [random.permutation(documents)[: epoch * BATCH] for _ in range(EPOCHS)]
    form = quicker_form((BATCH, words), as_batch(targets[order[0][:BATCH]]))
    seconds = 0.0
    batches = np.concatenate(order).reshape(-1, BATCH)[: FIRST_STEPS if seed else None]
    for step, rows in enumerate(batches, 1):
        read, told = as_batch(inputs[rows]), as_batch(targets[rows])
        present, places = told.words.unique(return_inverse=True)
        dealt = chances.searchsorted(random.integers(chances[-1], size=BATCH), side="right")
        parts = deal(targets[dealt], idf.toarray()[0], random)
        siblings = torch.tensor(dealt[:, None] == dealt).fill_diagonal_(False)
        done = (step - 1) / (EPOCHS * epoch)

        start = time.perf_counter()
        theta, kl = network.sample(read)
        if softmax == "full":
            loss = word_loss(network.decoder(theta), told, form)
        else:
            told = replace(told, words=places)
            loss = word_loss(sampled_logits(network, theta, told, present, log_q), told, form)
        loss = (loss + min(1, done / 0.2) * kl) / BATCH
        loss += CONTRAST_WEIGHT * contrast(network.decoder.weight, parts, siblings)
        network.learn(loss, 5e-3 * min(1, 2 - 2 * done))
        seconds += time.perf_counter() - start
        if step == len(batches) or (step <= FIRST_STEPS and step % STEPS_A_LOOK == 0):
            yield step, seconds, network.decoder.weight.detach().numpy().copy()


def milestones(
    folder: Path, held_out: Corpus, train: Callable[[Path, str, int], Iterable[Look]], softmax: str
) -> list[tuple[str, float]]:
    """A description and the milliseconds, of reaching the goal and of the whole run."""
    runs = [
        [
            (precision(folder, held_out, w), step, s)
            for step, s, w in list(train(folder, softmax, n))
        ]
        for n in range(SEEDS)
    ]
    early = np.mean([run[: FIRST_STEPS // STEPS_A_LOOK] for run in runs], axis=0)
    first = next((look for look in early if look[0] >= GOAL), (*early[-1][:2], np.nan))
    return [(f"P@1 {p:.3f} at step {step:.0f}", 1e3 * s) for p, step, s in (first, runs[0][-1])]


def compare(folder: Path, held_out: Corpus) -> float:
    """Returns the milliseconds of all PyTorch's steps with the full softmax."""
    own, peers = (
        {name: milestones(folder, held_out, train, name) for name in ("sampled", "full")}
        for train in (ours, pytorch)
    )
    for mine, theirs in (("sampled", "full"), ("sampled", "sampled"), ("full", "full")):
        for (what, our_time), (peer, peer_time) in zip(own[mine], peers[theirs], strict=True):
            timing.row(f"{mine} softmax: {what}", our_time, f"{NAME}, {theirs}: {peer}", peer_time)
    return peers["full"][-1][1]
