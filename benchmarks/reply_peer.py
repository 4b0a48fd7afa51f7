"""Times torch_replies on what benchmark_replies wrote, with each setting that might be its best."""

import json
import statistics
import time
from pathlib import Path
from typing import Any

import timing
import torch
from safetensors.torch import load_file
from torch_decoding import Writer
from torch_peer import NAME
from torch_replies import Batch, Cell, Ltcm, cell

SPARSE = {
    "encoder.embedding.weight",
    "decoder.embedding.weight",
    "posterior.first.weight",
    "bag.context.weight",
}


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
            batches.append(
                Batch(prompts, responses, job["words"], job["stop_count"], job["sampled"])
            )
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
        optimisers.append(
            torch.optim.SparseAdam([weights[name] for name in SPARSE & weights.keys()])
        )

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


def decoding_time(job: dict[str, Any], folder: Path, step: Cell, narrow: bool) -> tuple[float, int]:
    """Milliseconds for each prompt's candidates in turn, and how many of them are not ours."""
    network = Ltcm(load_file(folder / "ltcm.safetensors"), 1, job["topic_scale"], step=step)
    cases = json.loads((folder / "candidates.json").read_text())
    inputs = [
        (
            Batch([case["prompt"]], [[0]], job["words"], job["stop_count"]),
            torch.tensor(case["noise"]),
            torch.tensor(case["uniforms"]).logit().tolist(),
        )
        for case in cases
    ]
    with torch.inference_mode():
        write = Writer(network, job["stop_count"], narrow)
        different = sum(
            theirs != ours
            for given, case in zip(inputs, cases, strict=True)
            for theirs, ours in zip(write(*given), case["replies"], strict=True)
        )
        return timing.peer(lambda _: [write(*given) for given in inputs]), different


def training_floor(job: dict[str, Any], roof: dict[str, float]) -> float:
    """Milliseconds for the dense products at the machine's best rate, and for Adam's traffic.
    A weight takes one product going forward and two going back. It assumes a full softmax."""
    prompts, responses = (sum(map(len, job[side])) for side in ("prompts", "responses"))
    pairs = len(job["prompts"])
    uses = {"encoder": prompts, "decoder": responses, "output": responses, "gate": responses}
    dense = {
        name: rows * cols for name, (rows, cols) in job["shapes"].items() if name not in SPARSE
    }
    products = sum(3 * size * uses.get(name.split(".")[0], pairs) for name, size in dense.items())
    # Each step reads and writes a weight, its gradient and its two moments.
    traffic = 16 * sum(dense.values()) * pairs / job["batch"]
    seconds = products / roof["float products"] + traffic / roof["read"] + traffic / roof["write"]
    return float(1000 * seconds)


def compare(figures: dict[str, timing.Figures], folder: Path) -> None:
    jobs = {name: json.loads((folder / f"{name}.json").read_text()) for name in ("tuned", "paper")}
    steps = cells()
    print(
        f"| five replies to each of 200 prompts, one by one | {figures['reply']['real_time']:.4g} |"
    )
    decoding = figures["decode"]
    print(
        f"| beside float, {decoding['different']:.0f} candidates differ, and a word's score by "
        f"{decoding['mean_error']:.4f}, or at most {decoding['worst_error']:.4f} |"
    )
    for form, step in steps.items():
        for narrow in (True, False):
            peer, different = decoding_time(jobs["tuned"], folder, step, narrow)
            name = f"{NAME}, {form}, {'open' if narrow else 'all'} rows: {different} differ"
            timing.row("writing their 20 candidates", decoding["real_time"], name, peer)
    for name, job in jobs.items():
        ours = figures[f"train/{name}"]["real_time"]
        tokens = sum(map(len, job["responses"]))
        what = f"LTCM, {name}: {tokens} response tokens, {1000 * tokens / ours:.0f} a second"
        for form, step in steps.items():
            repetitions = 3 if name == "tuned" else 1
            peer = min(epoch_time(job, step, sparse, repetitions) for sparse in (True, False))
            timing.row(what, ours, f"{NAME}, {form}", peer)
    paper = figures["train/paper"]
    floor = training_floor(jobs["paper"], timing.roof())
    print(f"| LTCM, paper: the floor is {floor:.0f} ms, {floor / paper['real_time']:.0%} of ours |")
    print(
        f"| LTCM, paper: peak memory {paper['peak_bytes'] / 2**30:.2f} GiB; "
        f"loss {paper['first_loss']:.1f}, later {paper['last_loss']:.1f} |"
    )
