"""Writes reply_reference.json: two small LTCMs' losses and gradients, as PyTorch computes them."""

import json
import sys
from pathlib import Path

import torch
from counter_random import draw

sys.path.append(str(Path(__file__).resolve().parents[2] / "benchmarks"))
from torch_replies import Batch, Ltcm  # noqa: E402

WORDS, HIDDEN, LATENT, TOPICS, STOP_COUNT = 9, 6, 2, 3, 6
PROMPTS = [[4, 7, 0], [8, 0], [6, 1, 8, 6, 0]]
RESPONSES = [[6, 0], [5, 8, 1, 8, 0], [4, 7, 0]]

shapes = {
    "encoder.embedding.weight": (WORDS, HIDDEN),
    "decoder.embedding.weight": (WORDS, HIDDEN),
    "topics.proportions.weight": (LATENT, TOPICS),
    "topics.beta": (TOPICS, WORDS),
    "topics.bias": (1, WORDS),
    "topics.background": (1, WORDS),
}
affine = {"output": (HIDDEN, WORDS), "gate": (HIDDEN, 1)}
for side, inputs in (("prior", HIDDEN), ("posterior", 2 * WORDS)):
    affine[f"{side}.first"] = inputs, HIDDEN
    affine[f"{side}.mean"] = affine[f"{side}.log_variance"] = HIDDEN, LATENT
for name, shape in affine.items():
    shapes |= {f"{name}.weight": shape, f"{name}.bias": (1, shape[1])}
for name in ("encoder.0", "encoder.backward", "encoder.1", "decoder.0", "decoder.1"):
    units = HIDDEN // 2 if name in ("encoder.0", "encoder.backward") else HIDDEN
    shapes |= {f"{name}.input": (HIDDEN, 4 * units), f"{name}.recurrent": (units, 4 * units)}
    shapes |= {f"{name}.gain": (1, 5 * units), f"{name}.shift": (1, 5 * units)}

KEYS = HIDDEN // 2
additions = {
    "attention.query.weight": (HIDDEN, KEYS),
    "attention.query.bias": (1, KEYS),
    "attention.key.weight": (HIDDEN, KEYS),
    "attention.direction": (1, KEYS),
    "attention.output.weight": (2 * HIDDEN, HIDDEN),
    "attention.output.bias": (1, HIDDEN),
    "bag.context.weight": (WORDS, HIDDEN),
    "bag.copy.weight": (WORDS + 2, 1),
}


def flat(tensor):
    return [round(value, 7) for value in tensor.flatten().tolist()]


def reference(shapes):
    torch.manual_seed(0)
    weights = {
        name: (torch.randn(shape) / 2).round(decimals=2).requires_grad_()
        for name, shape in shapes.items()
    }
    # Seed 0, the noise stream, step 0, its first operation.
    noise = torch.tensor([[draw(0, 1, 0, 0, r, c)[1] for c in range(LATENT)] for r in range(3)])
    network = Ltcm(weights, layers=2, topic_scale=3, bag_weight=0.75)
    words, kl = network.losses(Batch(PROMPTS, RESPONSES, WORDS, STOP_COUNT), noise)
    words = words + network.penalty(0.25, 0.5)
    (words + kl).backward()
    return {
        "prompts": PROMPTS,
        "responses": RESPONSES,
        "loss": [words.item(), kl.item()],
        "weights": {name: flat(value) for name, value in weights.items()},
        "gradients": {name: flat(value.grad) for name, value in weights.items()},
    }


torch.set_default_dtype(torch.float64)
both = {"paper": reference(shapes), "default": reference(shapes | additions)}
Path(__file__).with_name("reply_reference.json").write_text(json.dumps(both) + "\n")
