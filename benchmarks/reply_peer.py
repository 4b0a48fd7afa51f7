"""Times torch_replies on what benchmark_replies wrote, with each setting that might be its best."""

import json
import statistics
import time
from pathlib import Path
from typing import Any

import timing
import torch
from safetensors.torch import load_file
from torch_peer import NAME
from torch_replies import Batch, Cell, Ltcm, cell

SPARSE = ("encoder.embedding.weight", "decoder.embedding.weight", "posterior.first.weight")


def cells() -> dict[str, Cell]:
    return {"eager": cell, "compiled cell": torch.compile(cell, dynamic=True)}


def bucketed(job: dict[str, Any]) -> list[Batch]:
    pairs, size, batches = (
        list(zip(job["prompts"], job["responses"], strict=True)),
        job["batch"],
        [],
    )
    for first in range(0, len(pairs), 8 * size):
        run = sorted(pairs[first : first + 8 * size], key=lambda pair: len(pair[1]) // 10)
        for start in range(0, len(run), size):
            prompts, responses = map(list, zip(*run[start : start + size], strict=True))
            batches.append(Batch(prompts, responses, job["words"], job["stop_count"]))
    return batches


def epoch_time(job: dict[str, Any], step: Cell, sparse: bool, repetitions: int) -> float:
    """Milliseconds for one pass over the job's pairs."""
    weights = {
        name: (torch.ones(shape) if name.endswith(".gain") else 0.05 * torch.randn(shape))
        for name, shape in job["shapes"].items()
    }
    for weight in weights.values():
        weight.requires_grad_()
    network = Ltcm(
        weights, job["layers"], job["topic_scale"], job["dropout"], step, sparse, job["bag_weight"]
    )
    dense = [weight for name, weight in weights.items() if not (sparse and name in SPARSE)]
    optimisers: list[torch.optim.Optimizer] = [torch.optim.Adam(dense, fused=True)]
    if sparse:
        optimisers.append(torch.optim.SparseAdam([weights[name] for name in SPARSE]))

    def train(batches: list[Batch]) -> float:
        start = time.perf_counter()
        for batch in batches:
            words, kl = network.losses(batch, torch.randn(batch.size, job["latent"]))
            torch.autograd.backward(words + kl + network.penalty(0.01, 1))
            torch.nn.utils.clip_grad_norm_(dense, 5, foreach=True)
            for optimiser in optimisers:
                optimiser.step()
                optimiser.zero_grad()
        return 1000 * (time.perf_counter() - start)

    batches = bucketed(job)
    train(batches[: 1 + len(batches) // 8])
    return statistics.median(train(batches) for _ in range(repetitions))


def reply_time(job: dict[str, Any], folder: Path, step: Cell) -> float:
    """Milliseconds for five replies to each prompt in turn."""
    network = Ltcm(load_file(folder / "ltcm.safetensors"), 1, job["topic_scale"], step=step)
    tokens = json.loads((folder / "prompts.json").read_text())
    prompts = [Batch([prompt], [[0]], job["words"], 0) for prompt in tokens]
    with torch.inference_mode():
        return timing.peer(lambda _: [network.reply(prompt, 5) for prompt in prompts])


def compare(figures: dict[str, timing.Figures], folder: Path) -> None:
    jobs = {name: json.loads((folder / f"{name}.json").read_text()) for name in ("tuned", "paper")}
    steps = cells()
    for form, step in steps.items():
        ours, peer = figures["reply"]["real_time"], reply_time(jobs["tuned"], folder, step)
        timing.row("five replies to each of 200 prompts, one by one", ours, f"{NAME}, {form}", peer)
    for name, job in jobs.items():
        ours = figures[f"train/{name}"]["real_time"]
        tokens = sum(map(len, job["responses"]))
        what = f"LTCM, {name}: {tokens} response tokens, {1000 * tokens / ours:.0f} a second"
        for form, step in steps.items():
            repetitions = 3 if name == "tuned" else 1
            peer = min(epoch_time(job, step, sparse, repetitions) for sparse in (True, False))
            timing.row(what, ours, f"{NAME}, {form}", peer)
    paper = figures["train/paper"]
    print(
        f"| LTCM, paper: peak memory {paper['peak_bytes'] / 2**30:.2f} GiB; "
        f"loss {paper['first_loss']:.1f}, later {paper['last_loss']:.1f} |"
    )
