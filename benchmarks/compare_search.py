"""Search beside its peers, and the plot of how its time grows."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pools
import search_peers
import timing
from matplotlib.figure import Figure


class SearchComparison:
    def __init__(self, folder: Path, pool: pools.Vectors, queries: pools.Vectors) -> None:
        self.pool, self.queries = pool, queries
        self.files = folder / "pool.npy", folder / "queries.npy"
        np.save(self.files[0], pool)
        np.save(self.files[1], queries)
        os.sync()

    def ours(self, which: str, *flags: str, repetitions: int = 5) -> dict[str, timing.Figures]:
        arguments = f"--benchmark_filter={which}", *flags, *self.files
        return timing.ours("search", *arguments, repetitions=repetitions)

    def exact_ids(self) -> search_peers.Ids:
        command = [timing.PROGRAM, "search", *self.files, "--format", "jsonl"]
        lines = subprocess.check_output([str(word) for word in command]).splitlines()
        return np.array([json.loads(line)["ids"] for line in lines])

    def exact(self, name: str) -> None:
        shortfall = pools.largest_shortfall(self.pool, self.queries, self.exact_ids())
        if not shortfall < 1e-6:
            sys.exit(f"{name}: the hits differ from float64 brute force by {shortfall}")
        rates = timing.roof()
        figures = self.ours("exact")
        for batch in (1, 16, 256) if name == "topical" else ():
            # The aim that this pool is held to: 40 bytes and 72 products a row.
            seconds = max(40 / rates["read"], 72 * batch / rates["byte products"])
            floor = 1e3 * len(self.pool) * seconds
            what = f"search, {name}, batch {batch}"
            timing.row(what, figures[f"exact/{batch}"]["real_time"], "its floor", floor)
        peers = {"flat": search_peers.flat_times, "Panorama": search_peers.panorama_times}
        for kind, times in peers.items():
            for batch, time in times(self.pool, self.queries).items():
                what, peer = f"search, {name}, batch {batch}", f"{search_peers.FAISS} {kind}"
                timing.row(what, figures[f"exact/{batch}"]["real_time"], peer, time)
        memory = figures["exact/256"]["peak_bytes"] / self.pool.nbytes
        print(f"| {name}: peak memory {memory:.2f}x the pool; off float64 by {shortfall:.0e} |")

    def approximate(self, with_graph: bool) -> None:
        """Every index is set on the first half of the queries, and measured on the second."""
        samples, unseen = np.split(self.queries, 2)
        sample_ids, unseen_ids = np.split(self.exact_ids(), 2)
        figures = self.ours("approximate")
        for build in [search_peers.fast_scans] + [search_peers.graph] * with_graph:
            for peer in build(self.pool, samples, sample_ids):
                recall = search_peers.recall(peer.search(unseen), unseen_ids)
                for batch in (1, 256):
                    own = figures[f"approximate/{batch}"]
                    timing.row(
                        f"approximate, {len(self.pool)} rows, batch {batch}: "
                        f"recall {own['recall']:.3f}, built in {own['build_seconds']:.0f} s",
                        own["real_time"],
                        f"{peer.name}: recall {recall:.3f}, built in {peer.build_seconds:.0f} s",
                        search_peers.batch_time(peer.search, unseen, batch),
                    )

    def plot_scaling(self, path: Path) -> None:
        figures = self.ours("scaling", "--benchmark_min_time=0.15", repetitions=1)
        lines: dict[str, dict[str, dict[int, float]]] = {}
        for name, figure in figures.items():
            _, what, value, *fixed = name.split("/")
            batch = int(fixed[0] if fixed else value)
            line = lines.setdefault(what, {}).setdefault(f"batch {batch}" if fixed else "", {})
            line[int(value)] = figure["real_time"] / batch
        plot = Figure(figsize=(13, 3), layout="constrained")
        panels = plot.subplots(1, len(lines), sharey=True)
        for axes, (what, by_batch) in zip(panels, lines.items(), strict=True):
            for label, line in by_batch.items():
                axes.loglog(
                    *zip(*line.items(), strict=True), "o-", label=label, c=None if label else "k"
                )
                axes.set_xticks(list(line), [f"{v / 1e6:g}M" if v >= 1e4 else v for v in line])
            axes.set_xticks([], minor=True)
            axes.set_xlabel(what)
            axes.grid(alpha=0.3)
        panels[0].set_ylabel("ms a query")
        panels[0].legend()
        plot.savefig(path, dpi=90)
        print(f"| scaling: {path} |")
