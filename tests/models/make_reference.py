"""Writes reference.json: the loss and gradients of both model forms, as PyTorch computes them."""

import json
from pathlib import Path

import torch
import torch.nn.functional as F
from counter_random import draw

WORDS, HIDDEN, TOPICS, DOCUMENTS = 7, 5, 3, 4
ALPHA, KL_WEIGHT, DROPOUT = [0.5, 1.0, 3.0], 0.375, 0.25


def noise(operation):
    """Seed 0, the noise stream, step 0."""
    cells = [[draw(0, 1, 0, operation, d, k) for k in range(TOPICS)] for d in range(DOCUMENTS)]
    return torch.tensor(cells).unbind(-1)


def reference(kind):
    weights, states = {}, {}

    def weight(name, *shape):
        weights[name] = torch.randn(shape).round(decimals=2).requires_grad_()
        return weights[name]

    def layer(x, name, size):
        mean, variance = torch.zeros(size), torch.ones(size)
        states.update(
            {f"{name}_norm.running_mean": mean, f"{name}_norm.running_variance": variance}
        )
        x = x @ weight(f"{name}.weight", x.shape[1], size)
        scale, shift = weight(f"{name}_norm.scale", size), weight(f"{name}_norm.shift", size)
        return F.batch_norm(x, mean, variance, scale, shift, training=True)

    counts = torch.randint(0, 4, (DOCUMENTS, WORDS)).double()
    h = layer(layer(counts, "encoder.first", HIDDEN).tanh(), "encoder.second", TOPICS).tanh()
    mean = layer(h, "posterior.mean", TOPICS)
    deviation = (layer(h, "posterior.log_variance", TOPICS) / 2).exp()
    sample = mean + deviation * noise(0)[1]
    keep = (noise(1)[0] >= DROPOUT) / (1 - DROPOUT)
    if kind == "prodlda":
        logits = layer(sample.softmax(1) * keep, "decoder", WORDS)
    else:
        matrix = weight("decoder.weight", WORDS, TOPICS)
        logits = F.linear(sample * keep, matrix, weight("decoder.bias", WORDS))
    reconstruction = -(logits.log_softmax(1) * counts).sum(1).mean()

    alpha, normal = torch.tensor(ALPHA), torch.distributions.Normal
    variance = (1 - 2 / TOPICS) / alpha + (1 / alpha).sum() / TOPICS**2
    prior = normal(alpha.log() - alpha.log().mean(), variance.sqrt())
    kl = torch.distributions.kl_divergence(normal(mean, deviation), prior).sum(1).mean()
    (reconstruction + KL_WEIGHT * kl).backward()

    def flat(tensor):
        return [round(value, 9) for value in tensor.flatten().tolist()]

    return {
        "counts": counts.tolist(),
        "loss": [reconstruction.item(), kl.item()],
        "weights": {name: flat(value) for name, value in weights.items()},
        "gradients": {name: flat(value.grad) for name, value in weights.items()},
        "states": {name: flat(value) for name, value in states.items()},
    }


torch.set_default_dtype(torch.float64)
torch.manual_seed(0)
cases = {kind: reference(kind) for kind in ("nvtm", "prodlda")}
Path(__file__).with_name("reference.json").write_text(json.dumps(cases) + "\n")
