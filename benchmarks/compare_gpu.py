"""compare_gpu.py FOLDER: the headline figures of the runs that scripts/gpu-check left there, and
then, if PyTorch is installed, the same work by it."""

import importlib.util
import json
import sys
from pathlib import Path

import timing


def print_headlines(best: list[timing.Record]) -> None:
    for run in best:
        what, time = f"{run['kernel']} {run['shape']}", 1e3 * run["seconds"]
        floor = 1e3 * run["floor_seconds"]
        timing.row(what, time, f"the floor ({run['bound']}): {time / floor:.2f} times it", floor)
        if "peer" in run:
            timing.row(what, time, run["peer"], time * run["ratio"])


def print_beside_pytorch(best: list[timing.Record], folder: Path) -> None:
    import pools
    import torch
    import torch_peer

    def topk_time(pool: torch.Tensor, batch: int) -> float:
        """Unlike ours, its queries and hits stay on the GPU."""
        queries = torch.from_numpy(pools.isotropic(batch, 1)).to(pool.device)

        def search(_: int) -> None:
            torch.topk(queries @ pool.T, pools.K)
            torch_peer.wait()

        return timing.peer(search, least_seconds=0.1)

    torch.set_default_device("cuda")
    pool = torch.from_numpy(pools.isotropic(pools.ROWS, 0)).to(torch.get_default_device())
    layouts = pool, pool.T.contiguous().T
    for run in best:
        words = run["shape"].split()
        if run["kernel"] == "top-k" and words[1:4:2] == [str(pools.ROWS), str(pools.DIMENSIONS)]:
            peer_time = min(topk_time(layout, int(words[5])) for layout in layouts)
            what = f"top-k {run['shape']}"
            timing.row(what, 1e3 * run["seconds"], "cuBLAS and torch.topk", peer_time)

    step = timing.medians((folder / "step.json").read_text())["step"]["real_time"]
    batches = torch_peer.load_batches(folder / "documents.safetensors", 500, shuffled=True)
    peer_time = min(torch_peer.step_time(batches, sparse) for sparse in (True, False))
    timing.row("training step", step, f"{torch_peer.NAME}, eager", peer_time)


def main(folder: Path) -> int:
    lines = [line for path in sorted(folder.glob("*.jsonl")) for line in path.open()]
    best = [run for run in map(json.loads, lines) if run["rung"] == "best" and "seconds" in run]
    timing.heading()
    print_headlines(best)
    if importlib.util.find_spec("torch") is None:
        print("PyTorch is not installed, so torch.topk and its training step were not timed")
        return 77
    print_beside_pytorch(best, folder)
    return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
