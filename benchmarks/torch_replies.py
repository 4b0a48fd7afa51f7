"""LTCM in PyTorch, on weights named as in our files: the peer, and the tests' reference.

It is given what makes ours quick: no padding, one product for all of a sequence's inputs, and
topic logits once a response, and our sampled softmax.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.nn.utils.rnn import PackedSequence, pack_sequence, pad_sequence

END, UNKNOWN, ADDRESS = 0, 1, 2
State = tuple[Tensor, Tensor]
Cell = Callable[[Tensor, Tensor, Tensor, Tensor], State]


def cell(gates: Tensor, memory: Tensor, gain: Tensor, shift: Tensor) -> State:
    """`gain` and `shift` are 5 x units, with the forget gate's 1 already in `shift`."""
    units = memory.shape[1]
    z = torch.addcmul(shift[:4], F.layer_norm(gates.view(-1, 4, units), (units,)), gain[:4])
    admit, keep, show = z[:, :3].sigmoid().unbind(1)
    memory = torch.addcmul(keep * memory, admit, z[:, 3].tanh())
    return show * F.layer_norm(memory, (units,), gain[4], shift[4]).tanh(), memory


def pack(texts: list[list[int]]) -> PackedSequence:
    return pack_sequence([torch.tensor(text) for text in texts], enforce_sorted=False)


def places(texts: list[list[int]], padded: bool = False) -> list[list[int]]:
    """Each word's row, where the texts lie end to end, or are padded to one length."""
    longest = max(map(len, texts))
    starts = [i * longest if padded else sum(map(len, texts[:i])) for i in range(len(texts))]
    return [list(range(s, s + len(text))) for s, text in zip(starts, texts, strict=True)]


def bag_of(bags: list[list[int]]) -> tuple[Tensor, Tensor]:
    """The words and offsets that `embedding_bag` takes."""
    words = torch.tensor([word for bag in bags for word in bag], dtype=torch.long)
    return words, torch.tensor([0, *map(len, bags[:-1])]).cumsum(0)


class Batch:
    """Built ahead, so that PyTorch's time leaves out what ours includes."""

    def __init__(
        self,
        prompts: list[list[int]],
        responses: list[list[int]],
        words: int,
        stop_count: int,
        sampled: bool = False,
    ) -> None:
        def topical(word: int) -> bool:
            return word >= stop_count or word == UNKNOWN

        self.size = len(prompts)
        self.prompts = pack(prompts)
        rows = places(prompts)
        unpacked = pack(rows).data.argsort()
        self.mirror = unpacked[pack([row[::-1] for row in rows]).data]
        self.previous = pack([[END, *response[:-1]] for response in responses])
        self.targets = pack(responses).data
        self.open = torch.tensor([topical(word) for word in self.targets.tolist()])
        self.open_rows = self.open.nonzero().flatten()
        self.open_owners = pack([[i] * len(r) for i, r in enumerate(responses)]).data[self.open]
        bags = [
            [*filter(topical, prompt), *(words + word for word in filter(topical, response))]
            for prompt, response in zip(prompts, responses, strict=True)
        ]
        self.bags = bag_of(bags)
        uses = [(i, word % words) for i, bag in enumerate(bags) for word in bag]
        self.users, self.used = torch.tensor(
            [use for use in uses if use[1] != UNKNOWN] or [(0, 0)]
        ).T

        # Attention alone works on padded rows.
        self.sources = pad_sequence([unpacked[row] for row in rows], True, -1)
        self.padding = torch.where(self.sources < 0, -torch.inf, 0)[:, None]
        self.asked = pack(places(responses, padded=True)).data
        self.longest = max(map(len, responses))
        self.owners = self.asked // self.longest

        named = [sorted({word for word in prompt if word >= stop_count}) for prompt in prompts]
        self.named = self.copied, _ = bag_of(named)
        self.copiers = torch.tensor([i for i, bag in enumerate(named) for _ in bag]).long()
        self.shares = torch.tensor([len(bag) ** -0.5 for bag in named for _ in bag])
        self.log_ranks = (self.copied / max(stop_count, 1)).log()

        self.competing: Tensor | None = None
        self.columns, self.corrections = torch.arange(words), torch.zeros(words)
        if sampled:
            chances = (300 / torch.arange(1, words + 1)).clamp(max=1)
            chances[self.prompts.data] = chances[self.targets] = 1
            present = torch.rand(words) <= chances
            self.competing, self.columns = present.nonzero().flatten(), present.cumsum(0) - 1
            self.corrections = -chances[present].log()

    def narrowed(self, matrix: Tensor) -> Tensor:
        return matrix if self.competing is None else matrix.index_select(1, self.competing)


class Context(NamedTuple):
    states: list[State]
    bag: Tensor | None
    memory: tuple[Tensor, Tensor, Tensor] | None  # attention's keys, values and padding


@dataclass
class Ltcm:
    weights: dict[str, Tensor]
    layers: int
    topic_scale: float
    dropout: float = 0
    step: Cell = cell
    sparse: bool = False
    bag_weight: float = 0

    def affine(self, name: str, x: Tensor) -> Tensor:
        return torch.addmm(self.weights[f"{name}.bias"], x, self.weights[f"{name}.weight"])

    def gaussian(self, name: str, x: Tensor) -> State:
        return self.affine(f"{name}.mean", x), self.affine(f"{name}.log_variance", x)

    def embed(self, side: str, words: Tensor) -> Tensor:
        return F.embedding(words, self.weights[f"{side}.embedding.weight"], sparse=self.sparse)

    def norm(self, name: str) -> State:
        gain, shift = (self.weights[f"{name}.{part}"].view(5, -1) for part in ("gain", "shift"))
        return gain, shift + torch.tensor([[0], [1], [0], [0], [0]])

    def lstm(
        self, name: str, x: Tensor, order: PackedSequence, start: State | None = None
    ) -> tuple[Tensor, State]:
        recurrent, norm = self.weights[f"{name}.recurrent"], self.norm(name)
        running = order.batch_sizes.tolist()
        hidden = memory = x.new_zeros(running[0], len(recurrent))
        if start:
            hidden, memory = (part[order.sorted_indices] for part in start)
        outputs, ended = [], []
        for inputs in torch.split(x @ self.weights[f"{name}.input"], running):
            if (count := len(inputs)) < len(hidden):
                ended.append((hidden[count:], memory[count:]))
                hidden, memory = hidden[:count], memory[:count]
            hidden, memory = self.step(torch.addmm(inputs, hidden, recurrent), memory, *norm)
            outputs.append(hidden)
        last = zip((hidden, memory), *reversed(ended), strict=True)
        hidden, memory = (torch.cat(parts)[order.unsorted_indices] for parts in last)
        return torch.cat(outputs), (hidden, memory)

    def encode(self, batch: Batch) -> Context:
        x = F.dropout(self.embed("encoder", batch.prompts.data), self.dropout)
        ahead, first = self.lstm("encoder.0", x, batch.prompts)
        back, second = self.lstm("encoder.backward", x[batch.mirror], batch.prompts)
        states = [(torch.cat((first[0], second[0]), 1), torch.cat((first[1], second[1]), 1))]
        x = torch.cat((ahead, back[batch.mirror]), 1)
        for layer in range(1, self.layers):
            outputs, state = self.lstm(
                f"encoder.{layer}", F.dropout(x, self.dropout), batch.prompts
            )
            x = x + outputs
            states.append(state)
        bag = memory = None
        if (table := self.weights.get("bag.context.weight")) is not None:
            words, starts = batch.named
            bag = F.embedding_bag(
                words,
                table,
                starts,
                mode="sum",
                sparse=self.sparse,
                per_sample_weights=batch.shares,
            )
        if (key := self.weights.get("attention.key.weight")) is not None:
            memory = (x @ key)[batch.sources], x[batch.sources], batch.padding
        return Context(states, bag, memory)

    def prior(self, context: Context) -> State:
        summary = context.states[-1][0]
        if context.bag is not None:
            summary = summary + context.bag
        return self.gaussian("prior", self.affine("prior.first", summary).tanh())

    def read_source(self, queries: Tensor, memory: tuple[Tensor, Tensor, Tensor]) -> Tensor:
        """`queries` is prompts x rows x keys."""
        keys, values, padding = memory
        direction = self.weights["attention.direction"][0]
        scores = (queries[:, :, None] + keys[:, None]).tanh_() @ direction
        return (scores + padding).softmax(2) @ values

    def join(self, x: Tensor, read: Tensor) -> Tensor:
        return x + self.affine("attention.output", torch.cat((x, read), 1)).tanh_()

    def copy_bias(self, batch: Batch) -> Tensor:
        table = self.weights["bag.copy.weight"][:, 0]
        return 2 * (table[batch.copied] + table[-2]) + table[-1] * batch.log_ranks

    def proportions(self, latent: Tensor) -> Tensor:
        return (latent @ self.weights["topics.proportions.weight"]).softmax(1)

    def penalty(self, l2_weight: float, angular_weight: float) -> Tensor:
        beta = self.weights["topics.beta"]
        gram = beta @ beta.T
        lengths = gram.diagonal().sqrt()
        cosines = (gram / lengths / lengths[:, None])[~torch.eye(len(beta), dtype=torch.bool)]
        angles = cosines.abs().clamp(max=0.999).acos()
        spread = angles.mean() - angles.var(correction=0)
        return l2_weight * gram.diagonal().mean() - angular_weight * spread

    def losses(self, batch: Batch, noise: Tensor) -> State:
        """The words' loss with the gates', and the KL: means over the responses."""
        context = self.encode(batch)
        prior_mean, prior_log_variance = self.prior(context)
        table = self.weights["posterior.first.weight"]
        used, starts = batch.bags
        bags = F.embedding_bag(used, table, starts, mode="sum", sparse=self.sparse)
        hidden = (bags + self.weights["posterior.first.bias"]).tanh()
        mean, log_variance = self.gaussian("posterior", hidden)
        ratio, gap = log_variance - prior_log_variance, mean - prior_mean
        kl = (ratio.exp() - 1 - ratio + gap.square() / prior_log_variance.exp()).sum() / 2

        x = self.embed("decoder", batch.previous.data)
        for layer, state in enumerate(context.states):
            kept = F.dropout(x, self.dropout)
            outputs, _ = self.lstm(f"decoder.{layer}", kept, batch.previous, state)
            x = x + outputs if layer else outputs
        if context.memory:
            queries = self.affine("attention.query", x)
            padded = queries.new_zeros(batch.size * batch.longest, queries.shape[1])
            padded = padded.index_copy(0, batch.asked, queries).view(batch.size, batch.longest, -1)
            x = self.join(x, self.read_source(padded, context.memory).flatten(0, 1)[batch.asked])
        if context.bag is not None:
            x = x + context.bag.index_select(0, batch.owners)
        x = F.dropout(x, self.dropout)

        theta = self.proportions(mean + (log_variance / 2).exp() * noise)
        beta, topic_bias, output, bias = (
            batch.narrowed(self.weights[name])
            for name in ("topics.beta", "topics.bias", "output.weight", "output.bias")
        )
        topics = torch.addmm(topic_bias, theta, beta, alpha=self.topic_scale)
        if context.bag is not None:
            where = batch.copiers, batch.columns[batch.copied]
            topics.index_put_(where, self.copy_bias(batch), accumulate=True)
        logits = torch.addmm(bias + batch.corrections, x, output)
        logits.index_add_(0, batch.open_rows, topics.index_select(0, batch.open_owners))
        words = F.cross_entropy(logits, batch.columns[batch.targets], reduction="sum")
        gates = F.binary_cross_entropy_with_logits(
            self.affine("gate", x).flatten(), batch.open.to(x.dtype), reduction="sum"
        )
        if self.bag_weight:
            background = batch.narrowed(self.weights["topics.background"]) + batch.corrections
            chances = background.add(beta, alpha=self.topic_scale).softmax(1)
            chances = chances[:, batch.columns[batch.used]]
            words = words - self.bag_weight * (theta[batch.users] * chances.T).sum(1).log().sum()
        return (words + gates) / batch.size, kl / batch.size
