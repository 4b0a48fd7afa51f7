"""Writes an LTCM's candidates in PyTorch: the peer of `reply`, for the default network.

It is given what makes ours quick, but for the 8-bit screen, which PyTorch's operations cannot make
exact: a shut gate costs only the stop words' logits, and a reply that has ended costs nothing.
"""

import torch
from torch import Tensor
from torch_replies import ADDRESS, END, UNKNOWN, Batch, Ltcm

LONGEST = 50


def looping(words: list[int]) -> list[int]:
    """The next words that would make three come twice, or one three times running."""
    if len(words) < 2:
        return [] if words else [END]
    a, b = words[-2:]
    again = [z for x, y, z in zip(words, words[1:], words[2:], strict=False) if x == a and y == b]
    return [*again, b] if a == b else again


class Writer:
    """With `narrow` off, every row gets every logit, which takes fewer calls."""

    def __init__(self, network: Ltcm, stop_count: int, narrow: bool) -> None:
        weights = network.weights
        self.network, self.stop_count, self.narrow = network, stop_count, narrow
        bias = weights["output.bias"].clone()
        bias[0, [UNKNOWN, ADDRESS]] = -torch.inf
        self.open_bias = bias + weights["topics.bias"]
        self.output = weights["output.weight"]
        # The gate's logit comes with those of the stop words, and each word's x W from a table.
        self.head = torch.cat((self.output[:, :stop_count], weights["gate.weight"]), 1)
        self.head_bias = torch.cat((bias[:, :stop_count], weights["gate.bias"]), 1)
        self.inputs = weights["decoder.embedding.weight"] @ weights["decoder.0.input"]
        self.norm = network.norm("decoder.0")

    def __call__(self, prompt: Batch, noise: Tensor, passes: list[list[float]]) -> list[list[int]]:
        """Greedy. Row s of `noise` draws a latent vector, and that of `passes` has the logit
        that the gate must pass at each step."""
        network, count = self.network, len(noise)
        context = network.encode(prompt)
        assert context.memory and context.bag is not None, "only the default network is served"
        mean, log_variance = network.prior(context)
        theta = network.proportions(mean + (log_variance / 2).exp() * noise)
        beta = network.weights["topics.beta"]
        gated = torch.addmm(self.open_bias, theta, beta, alpha=network.topic_scale)
        gated[:, prompt.copied] += network.copy_bias(prompt)
        hidden, memory = (part.repeat(count, 1) for part in context.states[0])
        recurrent = network.weights["decoder.0.recurrent"]

        replies: list[list[int]] = [[] for _ in range(count)]
        going, samples = list(range(count)), torch.arange(count)
        words = [END] * count
        for step in range(LONGEST):
            gates = self.inputs[words].addmm_(hidden, recurrent)
            hidden, memory = network.step(gates, memory, *self.norm)
            queries = network.affine("attention.query", hidden)[None]
            x = network.join(hidden, network.read_source(queries, context.memory)[0])
            x += context.bag
            head = torch.addmm(self.head_bias, x, self.head)
            words = head[:, :-1].argmax(1).tolist()
            opened = [
                r for r, logit in enumerate(head[:, -1].tolist()) if logit > passes[going[r]][step]
            ]
            if opened:
                if self.narrow:
                    logits = gated[samples[opened]].addmm_(x[opened], self.output)
                else:
                    logits = gated[samples].addmm_(x, self.output)[opened]
                # NumPy's argmax is several times quicker than PyTorch's on long rows.
                for i, word in enumerate(logits.numpy().argmax(1).tolist()):
                    words[opened[i]] = word
            for r, sample in enumerate(going):
                if words[r] in (banned := looping(replies[sample])):
                    row = logits[opened.index(r)] if r in opened else head[r, :-1]
                    row[banned] = -torch.inf
                    words[r] = int(row.argmax())
                if words[r] != END:
                    replies[sample].append(words[r])
            if END in words:
                kept = [r for r, word in enumerate(words) if word != END]
                if not kept:
                    break
                going, words = [going[r] for r in kept], [words[r] for r in kept]
                index = torch.tensor(kept)
                samples, hidden, memory = samples[index], hidden[index], memory[index]
        return replies
