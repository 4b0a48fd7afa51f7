"""PyTorch's side of the training and sparse benchmarks."""

import ctypes
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import timing
import torch
from safetensors.numpy import load_file
from torch import Tensor, nn

WORDS, HIDDEN, TOPICS, BATCH = 30_000, 512, 100, 64
NAME = f"PyTorch {torch.__version__}"

torch.set_flush_denormal(True)
torch.set_num_threads(timing.THREADS)
# glibc would hand each large tensor back to the system, and fault its pages in again every step.
M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4
ctypes.CDLL(None).mallopt(M_TRIM_THRESHOLD, 2**31 - 1)
ctypes.CDLL(None).mallopt(M_MMAP_MAX, 0)


@dataclass
class Batch:
    words: Tensor
    offsets: Tensor
    counts: Tensor
    documents: Tensor
    lengths: Tensor


def load_batches(
    path: Path, count: int, shuffled: bool, size: int = BATCH, seed: int = 0
) -> list[Batch]:
    """Built ahead, so that PyTorch's time leaves out what ours includes."""
    bags = {name: array.ravel() for name, array in load_file(path).items()}
    starts = bags["offsets"].astype(np.int64)
    rows = np.arange(len(starts) - 1)
    if shuffled:
        np.random.default_rng(seed).shuffle(rows)
    batches = []
    for chosen in rows[: min(count, len(rows) // size) * size].reshape(-1, size):
        entries = np.concatenate([np.arange(starts[r], starts[r + 1]) for r in chosen])
        sizes = starts[chosen + 1] - starts[chosen]
        documents = np.repeat(np.arange(size), sizes)
        counts = bags["counts"][entries]
        lengths = np.bincount(documents, counts).astype(np.float32)
        arrays = bags["words"][entries].astype(np.int64), sizes.cumsum() - sizes, counts
        batches.append(Batch(*map(torch.tensor, (*arrays, documents, lengths))))
    return batches


def wait() -> None:
    if torch.get_default_device().type == "cuda":
        torch.cuda.synchronize()


def normalised(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs))


class Network:
    """The topic model, with a sparse bag and SparseAdam or as it is usually written."""

    def __init__(self, words: int, hidden: int, sparse: bool) -> None:
        self.words, self.sparse = words, sparse
        self.first = (
            nn.EmbeddingBag(words, hidden, mode="sum", sparse=True)
            if sparse
            else nn.Linear(words, hidden, bias=False)
        )
        self.encoder = nn.Sequential(
            nn.BatchNorm1d(hidden), nn.Tanh(), normalised(hidden, TOPICS), nn.Tanh()
        )
        self.heads = normalised(TOPICS, TOPICS), normalised(TOPICS, TOPICS)
        self.decoder = nn.Linear(TOPICS, words)
        self.rest = nn.ModuleList([self.encoder, *self.heads, self.decoder])
        for weight in (*self.first.parameters(), *self.rest.parameters()):
            if weight.dim() == 2:
                nn.init.xavier_uniform_(weight)
        self.optimisers: list[torch.optim.Optimizer] = [
            torch.optim.Adam(self.rest.parameters(), fused=True),
            torch.optim.SparseAdam(self.first.parameters())
            if sparse
            else torch.optim.Adam(self.first.parameters(), fused=True),
        ]

    def encode(self, b: Batch) -> Tensor:
        if self.sparse:
            first = self.first(b.words, b.offsets, b.counts)
        else:
            dense = torch.zeros(len(b.offsets), self.words)
            first = self.first(dense.index_put_((b.documents, b.words), b.counts))
        hidden: Tensor = self.encoder(first)
        return hidden

    def step(
        self, inputs: Batch, b: Batch, rate: float, kl_weight: float, log_softmax: bool = True
    ) -> None:
        hidden = self.encode(inputs)
        mean, log_variance = (head(hidden) for head in self.heads)
        logits = self.decoder(mean + torch.randn_like(mean) * (log_variance / 2).exp())
        if log_softmax:
            loss = -logits.log_softmax(1)[b.documents, b.words] @ b.counts
        else:
            loss = logits.logsumexp(1) @ b.lengths - logits[b.documents, b.words] @ b.counts
        prior_variance = 1 - 1 / TOPICS
        kl = ((log_variance.exp() + mean * mean) / prior_variance - log_variance).sum() / 2
        ((loss + kl_weight * kl) / len(mean)).backward()
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
            optimiser.zero_grad()


def step_time(batches: list[Batch], sparse: bool, log_softmax: bool = True) -> float:
    """At the paper's size."""
    network = Network(WORDS, HIDDEN, sparse)

    def step(turn: int) -> None:
        batch = batches[turn % len(batches)]
        network.step(batch, batch, 5e-5, 1, log_softmax)
        if turn % 32 == 0:
            wait()

    return timing.peer(step, least_seconds=1)


def bag_times(batches: list[Batch]) -> dict[str, float]:
    """EmbeddingBag's forward pass, and its backward pass alone in the quicker of its two forms."""
    weight = torch.randn(WORDS, HIDDEN)
    upstream = torch.randn(BATCH, HIDDEN)

    def forward(turn: int, sparse: bool = False) -> Tensor:
        b = batches[turn % len(batches)]
        return nn.functional.embedding_bag(
            b.words, weight, b.offsets, mode="sum", sparse=sparse, per_sample_weights=b.counts
        )

    def backward_time(sparse: bool) -> float:
        outputs = [forward(turn, sparse) for turn in range(len(batches))]
        return timing.peer(
            lambda turn: torch.autograd.grad(
                outputs[turn % len(outputs)], weight, upstream, retain_graph=True
            )
        )

    forward_time = timing.peer(forward)
    weight.requires_grad_()
    return {"forward": forward_time, "gradient": min(backward_time(True), backward_time(False))}
