"""compare_gpu.py FOLDER: prints the figures that benchmark_gpu left there beside the peers'."""

import sys
from pathlib import Path

import pools
import timing
import torch
import torch_peer


def topk_time(pool: torch.Tensor, batch: int) -> float:
    """cuBLAS in float, then torch.topk. Unlike ours, its queries and hits stay on the GPU."""
    queries = torch.from_numpy(pools.isotropic(batch, 1)).to(pool.device)

    def search(_: int) -> None:
        torch.topk(queries @ pool.T, pools.K)
        torch_peer.wait()

    return timing.peer(search, least_seconds=0.2)


def main(folder: Path) -> None:
    figures = timing.medians((folder / "gpu.json").read_text())
    ours = {name: figure["real_time"] for name, figure in figures.items()}
    timing.heading()
    for name in (name for name in ours if name.startswith("sparse/") and name.endswith("/best")):
        case = name.removesuffix("/best")
        best = min(
            (other for other in ours if other.startswith(f"{case}/cusparse")), key=ours.__getitem__
        )
        timing.row(case, ours[name], best.removeprefix(f"{case}/"), ours[best])

    for name in (name for name in ours if name.startswith("score/") and "/coded/" in name):
        _, segments, _, queries = name.split("/")
        timing.row(
            f"score search, {segments} segments, batch {queries}",
            ours[name],
            "our CPU search",
            ours[name.replace("/coded/", "/cpu/")],
        )

    torch.set_default_device("cuda")
    pool = torch.from_numpy(pools.isotropic(pools.ROWS, 0)).to(torch.get_default_device())
    layouts = pool, pool.T.contiguous().T
    for batch in (1, 16, 256, 1024):
        peer_time = min(topk_time(layout, batch) for layout in layouts)
        timing.row(
            f"search, batch {batch}",
            ours[f"search/best/{batch}"],
            "cuBLAS and torch.topk",
            peer_time,
        )

    batches = torch_peer.load_batches(folder / "documents.safetensors", 500, shuffled=True)
    peer_time = min(torch_peer.step_time(batches, sparse) for sparse in (True, False))
    timing.row("training step", ours["step"], f"{torch_peer.NAME}, eager", peer_time)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
