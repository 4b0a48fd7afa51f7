"""LTCM in PyTorch, on weights named as in our files: the peer, and the tests' reference.

It is given what makes ours quick: no padding, one product for all of a sequence's inputs, and
topic logits once a response.
"""

from collections.abc import Callable
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.nn.utils.rnn import PackedSequence, pack_sequence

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


class Batch:
    """Built ahead, so that PyTorch's time leaves out what ours includes."""

    def __init__(
        self, prompts: list[list[int]], responses: list[list[int]], words: int, stop_count: int
    ) -> None:
        def topical(word: int) -> bool:
            return word >= stop_count or word == UNKNOWN

        self.size = len(prompts)
        self.prompts = pack(prompts)
        starts = [sum(map(len, prompts[:i])) for i in range(self.size)]
        rows = [list(range(s, s + len(p))) for s, p in zip(starts, prompts, strict=True)]
        self.mirror = pack(rows).data.argsort()[pack([row[::-1] for row in rows]).data]
        self.previous = pack([[END, *response[:-1]] for response in responses])
        self.targets = pack(responses).data
        self.open = torch.tensor([topical(word) for word in self.targets.tolist()])
        self.open_rows = self.open.nonzero().flatten()
        self.open_owners = pack([[i] * len(r) for i, r in enumerate(responses)]).data[self.open]
        bags = [
            [*filter(topical, prompt), *(words + word for word in filter(topical, response))]
            for prompt, response in zip(prompts, responses, strict=True)
        ]
        self.bags = torch.tensor([word for bag in bags for word in bag], dtype=torch.long)
        self.bag_starts = torch.tensor([0, *map(len, bags[:-1])]).cumsum(0)
        uses = [(i, word % words) for i, bag in enumerate(bags) for word in bag]
        self.users, self.used = torch.tensor(
            [use for use in uses if use[1] != UNKNOWN] or [(0, 0)]
        ).T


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

    def encode(self, batch: Batch) -> list[State]:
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
        return states

    def prior(self, states: list[State]) -> State:
        return self.gaussian("prior", self.affine("prior.first", states[-1][0]).tanh())

    def proportions(self, latent: Tensor) -> Tensor:
        return (latent @ self.weights["topics.proportions.weight"]).softmax(1)

    def topic_logits(self, theta: Tensor) -> Tensor:
        bias, beta = self.weights["topics.bias"], self.weights["topics.beta"]
        return torch.addmm(bias, theta, beta, alpha=self.topic_scale)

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
        states = self.encode(batch)
        prior_mean, prior_log_variance = self.prior(states)
        table = self.weights["posterior.first.weight"]
        bags = F.embedding_bag(batch.bags, table, batch.bag_starts, mode="sum", sparse=self.sparse)
        hidden = (bags + self.weights["posterior.first.bias"]).tanh()
        mean, log_variance = self.gaussian("posterior", hidden)
        ratio, gap = log_variance - prior_log_variance, mean - prior_mean
        kl = (ratio.exp() - 1 - ratio + gap.square() / prior_log_variance.exp()).sum() / 2

        x = self.embed("decoder", batch.previous.data)
        for layer, state in enumerate(states):
            kept = F.dropout(x, self.dropout)
            outputs, _ = self.lstm(f"decoder.{layer}", kept, batch.previous, state)
            x = x + outputs if layer else outputs
        x = F.dropout(x, self.dropout)
        theta = self.proportions(mean + (log_variance / 2).exp() * noise)
        topics = self.topic_logits(theta)
        logits = self.affine("output", x)
        logits.index_add_(0, batch.open_rows, topics.index_select(0, batch.open_owners))
        words = F.cross_entropy(logits, batch.targets, reduction="sum")
        gates = F.binary_cross_entropy_with_logits(
            self.affine("gate", x).flatten(), batch.open.to(x.dtype), reduction="sum"
        )
        if self.bag_weight:
            background, beta = self.weights["topics.background"], self.weights["topics.beta"]
            chances = background.add(beta, alpha=self.topic_scale).softmax(1)[:, batch.used]
            words = words - self.bag_weight * (theta[batch.users] * chances.T).sum(1).log().sum()
        return (words + gates) / batch.size, kl / batch.size

    def reply(self, prompt: Batch, count: int) -> list[Tensor]:
        """Greedy, with the gate sampled, for one layer. It keeps no score and allows loops."""
        states = self.encode(prompt)
        mean, log_variance = self.prior(states)
        latent = mean + (log_variance / 2).exp() * torch.randn(count, mean.numel())
        topics = self.topic_logits(self.proportions(latent))
        hidden, memory = (part.repeat(count, 1) for part in states[0])
        inputs, recurrent = self.weights["decoder.0.input"], self.weights["decoder.0.recurrent"]
        norm = self.norm("decoder.0")
        words, ended, steps = torch.full((count,), END), torch.zeros(count, dtype=torch.bool), []
        while not ended.all():
            gates = torch.addmm(self.embed("decoder", words) @ inputs, hidden, recurrent)
            hidden, memory = self.step(gates, memory, *norm)
            logits = self.affine("output", hidden)
            logits.addcmul_(self.affine("gate", hidden).sigmoid().bernoulli(), topics)
            logits[:, UNKNOWN : ADDRESS + 1] = -torch.inf
            words = logits.argmax(1)
            steps.append(words)
            ended |= words == END
            if len(steps) == 50:
                break
        return steps
