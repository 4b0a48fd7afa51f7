"""PyTorch's side of the training and sparse benchmarks."""

import ctypes
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import scipy.sparse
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


def load_bags(path: Path) -> scipy.sparse.csr_array:
    bags = {name: array.ravel() for name, array in load_file(path).items()}
    arrays = bags["counts"], bags["words"].astype(np.int64), bags["offsets"].astype(np.int64)
    return scipy.sparse.csr_array(arrays, shape=(len(bags["offsets"]) - 1, bags["width"][0]))


def as_batch(bags: scipy.sparse.csr_array) -> Batch:
    documents = np.repeat(np.arange(bags.shape[0]), np.diff(bags.indptr))
    places = bags.indices.astype(np.int64), bags.indptr[:-1].astype(np.int64)
    return Batch(*map(torch.tensor, (*places, bags.data, documents, bags.sum(axis=1))))


def as_matrix(batches: list[Batch]) -> scipy.sparse.coo_array:
    return scipy.sparse.vstack(
        [
            scipy.sparse.coo_array((b.counts, (b.documents, b.words)), (len(b.offsets), WORDS))
            for b in batches
        ]
    )


def load_batches(path: Path, count: int, shuffled: bool) -> list[Batch]:
    """Built ahead, so that PyTorch's time leaves out what ours includes."""
    bags = load_bags(path)
    rows = np.arange(bags.shape[0])
    if shuffled:
        np.random.default_rng(0).shuffle(rows)
    whole = rows[: min(count, len(rows) // BATCH) * BATCH]
    return [as_batch(bags[chosen]) for chosen in whole.reshape(-1, BATCH)]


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

    def sample(self, inputs: Batch) -> tuple[Tensor, Tensor]:
        """Theta, and the sum of the documents' KLs but for a constant."""
        hidden = self.encode(inputs)
        mean, log_variance = (head(hidden) for head in self.heads)
        prior_variance = 1 - 1 / TOPICS
        kl = ((log_variance.exp() + mean * mean) / prior_variance - log_variance).sum() / 2
        return mean + torch.randn_like(mean) * (log_variance / 2).exp(), kl

    def learn(self, loss: Tensor, rate: float) -> None:
        loss.backward()
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
            optimiser.zero_grad()


def word_loss(logits: Tensor, b: Batch, log_softmax: bool = True) -> Tensor:
    if log_softmax:
        return -logits.log_softmax(1)[b.documents, b.words] @ b.counts
    return logits.logsumexp(1) @ b.lengths - logits[b.documents, b.words] @ b.counts


def step_time(batches: list[Batch], sparse: bool, log_softmax: bool = True) -> float:
    """At the paper's size."""
    network = Network(WORDS, HIDDEN, sparse)

    def step(turn: int) -> None:
        batch = batches[turn % len(batches)]
        theta, kl = network.sample(batch)
        network.learn((word_loss(network.decoder(theta), batch, log_softmax) + kl) / BATCH, 5e-5)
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
