"""Runs each benchmark beside its peers and prints the ratios. Start it with benchmarks/run."""

import argparse
import json
import multiprocessing
import subprocess
import sys
import time
import zlib
from pathlib import Path

import numpy as np
import pools
import text_peers
import timing
from compare_hybrid import HybridComparison
from compare_parts import PartsComparison
from timing import BUILD, PROGRAM

PARTS = [
    "search",
    "wide",
    "approximate",
    "scaling",
    "training",
    "learning",
    "embedding",
    "sparse",
    "indexing",
    "hybrid",
    "hard_pools",
    "sources",
    "embedded",
    "lda",
    "minilm",
    "replies",
]


def seconds_of(*arguments: object) -> float:
    """Runs the program."""
    start = time.perf_counter()
    subprocess.check_call([PROGRAM, *map(str, arguments), "-q", "--threads", str(timing.THREADS)])
    return time.perf_counter() - start


class Comparison:
    """Peers are imported by the part that needs them, and each part runs in its own process:
    FAISS and PyTorch each bring a threading library, and the two slow each other down."""

    def __init__(self, train: Path, test: Path) -> None:
        self.train, self.test = train, test
        self.folder = BUILD / f"benchmark/data-{zlib.crc32(train.read_bytes()):08x}"
        self.folder.mkdir(exist_ok=True)

    def model(self) -> Path:
        path = self.folder / "model.safetensors"
        if not path.exists():
            subprocess.check_call([PROGRAM, "train", self.train, "-o", path, "--topics", "100"])
        return path

    def bags(self, name: str) -> Path:
        path = self.folder / f"{name}.safetensors"
        if not path.exists():
            subprocess.check_call(
                [BUILD / "benchmark/bin/benchmark_prepare", self.train, self.test, self.folder]
            )
        return path

    def embed(self, corpus: Path, *flags: str) -> pools.Vectors:
        path = self.folder / "embedded.npy"
        subprocess.check_call([PROGRAM, "embed", self.model(), corpus, "-q", "-o", path, *flags])
        vectors: pools.Vectors = np.load(path)
        return vectors

    def topical(self) -> tuple[pools.Vectors, pools.Vectors]:
        articles = self.embed(self.test)
        queries = np.resize(articles[articles.any(axis=1)], (512, pools.DIMENSIONS))
        return pools.topical(self.embed(self.train, "--comments")), queries

    def search(self) -> None:
        from compare_search import SearchComparison

        isotropic = pools.isotropic(pools.ROWS, 0), pools.isotropic(512, 1)
        SearchComparison(self.folder, *isotropic).exact("isotropic")
        del isotropic
        SearchComparison(self.folder, *self.topical()).exact("topical")

    def wide(self) -> None:
        from compare_search import SearchComparison

        for size in (384, 768):
            pool, queries = pools.wide(1_000_000, size, 0), pools.wide(512, size, 1)
            SearchComparison(self.folder, pool, queries).exact(f"wide, {size}")

    def approximate(self) -> None:
        from compare_search import SearchComparison

        pool, queries = self.topical()
        SearchComparison(self.folder, pool[:1_000_000], queries).approximate(with_graph=True)
        SearchComparison(self.folder, pool, queries).approximate(with_graph=False)

    def scaling(self) -> None:
        from compare_search import SearchComparison

        SearchComparison(self.folder, *self.topical()).plot_scaling(self.folder / "scaling.png")

    def learning(self) -> None:
        import learning_peer

        peer = learning_peer.compare(self.bags("default/idf").parent, text_peers.Corpus(self.test))
        model = self.folder / "learned.safetensors"
        for flags in ([], ["--full-softmax"], ["--epochs", "1"]):
            seconds = seconds_of("train", self.train, "-o", model, *flags)
            scores = (f"{scorer} {self.quality(model, scorer)}" for scorer in ("topic", "hybrid"))
            what = f"the whole command, {' '.join(['train', *flags])}: {'; '.join(scores)}"
            share = 1 / learning_peer.EPOCHS if "--epochs" in flags else 1
            timing.row(what, 1e3 * seconds, "PyTorch's steps alone, full softmax", share * peer)

    def embedding(self) -> None:
        own = timing.ours("embedding", self.model(), self.train, repetitions=3)["embed"]
        comments = text_peers.Corpus(self.train).comments
        what = f"text to vectors, {1e3 * len(comments) / own['real_time']:.0f} comments a second"
        timing.row(what, own["real_time"], *text_peers.vectoriser_time(comments))

    def training(self) -> None:
        import torch_peer

        timing.roof()

        bags = self.bags("documents")
        step = timing.ours("training", bags)["step"]["real_time"]
        batches = torch_peer.load_batches(bags, 500, shuffled=True)
        best = min(torch_peer.step_time(batches, True, form) for form in (True, False))
        timing.row("training step", step, f"{torch_peer.NAME}, sparse", best)
        timing.row(
            "training step", step, f"{torch_peer.NAME}, dense", torch_peer.step_time(batches, False)
        )

    def sparse(self) -> None:
        import scipy.io
        import torch_peer

        for rows in ("articles", "comments"):
            batches = torch_peer.load_batches(self.bags(rows), 64, shuffled=False)
            matrix = self.folder / f"{rows}.mtx"
            scipy.io.mmwrite(matrix, torch_peer.as_matrix(batches))
            flags = "--sparse", matrix, "--batch", torch_peer.BATCH, "--dim", torch_peer.HIDDEN
            for part, bag_time in torch_peer.bag_times(batches).items():
                kernel = "sparse-product" if part == "forward" else "sparse-gradient"
                runs = timing.workbench(kernel, *flags, "--rungs", "best", "--repetitions", 15)
                (ours,) = (run for run in runs if run["role"] == "ours")
                what = f"sparse {part}, {rows}, {ours['share']:.0%} of its roof"
                our_time = 1e3 * ours["seconds"]
                timing.row(what, our_time, ours["peer"], our_time * ours["ratio"])
                timing.row(what, our_time, f"{torch_peer.NAME} EmbeddingBag", bag_time)

    def indexing(self) -> None:
        index = self.folder / "index"
        for size in (100_000, 4_500_000):
            files = "indexing", self.model(), self.train, index
            built = timing.ours(*files, f"--benchmark_filter=index/{size}/", repetitions=1)
            used = timing.ours(*files, "--benchmark_filter=-index/")
            (whole,) = built.values()
            times = "; ".join(f"{name} {row['real_time']:.0f} ms" for name, row in used.items())
            heap = whole["heap_bytes"] / 2**30
            print(f"| {size} comments: {whole['real_time'] / 1e3:.1f} s, {heap:.2f} GiB; {times} |")

    def quality(self, model: Path, scorer: str) -> str:
        flags = ["--protocol", "pool", "--scorer", scorer, "--format", "jsonl"]
        output = subprocess.check_output([PROGRAM, "evaluate", model, "--test", self.test, *flags])
        metrics = json.loads(output.splitlines()[-1])["metrics"]
        return f"P@1 {metrics['p@1']['value']:.3f}, nDCG@10 {metrics['ndcg@10']['value']:.3f}"

    def hybrid(self) -> None:
        HybridComparison(self.folder, self.model(), self.train, self.test).beside_peers()

    def hard_pools(self) -> None:
        HybridComparison(self.folder, self.model(), self.train, self.test).harder_pools()

    def sources(self) -> None:
        PartsComparison(self.folder, self.model(), self.train, self.test).sources()

    def embedded(self) -> None:
        PartsComparison(self.folder, self.model(), self.train, self.test).embedded()

    def lda(self) -> None:
        model = self.folder / "lda.safetensors"
        flags = "--model", "lda", "--topics", 100, "--hub-penalty", 0, "--topic-weight", 0.1
        seconds = seconds_of("train", self.train, "-o", model, *flags)
        corpora = text_peers.Corpus(self.train), text_peers.Corpus(self.test)
        peer, peer_seconds, quality = text_peers.gensim_lda(*corpora)
        what = f"LDA: {self.quality(model, 'topic')}"
        timing.row(what, 1e3 * seconds, f"{peer}: {quality}", 1e3 * peer_seconds)

    def replies(self) -> None:
        import reply_peer

        model = self.folder / "ltcm.safetensors"
        if not model.exists():
            subprocess.check_call([PROGRAM, "train", self.train, "-o", model, "--model", "ltcm"])
        figures = {}
        for job, corpus in (("tuned", self.train), ("paper", self.train), ("reply", self.test)):
            figures.update(timing.ours("replies", job, corpus, self.folder, repetitions=3))
        reply_peer.compare(figures, self.folder)

    def minilm(self) -> None:
        """Neither side is told which article a comment is on."""
        model = self.model()
        test, bare = text_peers.Corpus(self.test), self.folder / "bare.jsonl"
        records = ({"id": n, "text": text} for n, text in enumerate(test.comments))
        bare.write_text("".join(json.dumps(record) + "\n" for record in records))
        seconds = seconds_of("index", model, bare, "-o", self.folder / "index", "--force")
        peer, peer_seconds, quality = text_peers.minilm(test)
        what = f"indexing the test comments: {self.quality(model, 'hybrid')}"
        timing.row(what, 1e3 * seconds, f"{peer}: {quality}", 1e3 * peer_seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path, help="articles with comments, as JSON Lines")
    parser.add_argument("test", type=Path, help="other articles, to serve as queries")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    arguments = parser.parse_args()
    parts = arguments.parts or PARTS
    if not set(parts) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    timing.heading()
    comparison = Comparison(arguments.train, arguments.test)
    for part in parts:
        process = multiprocessing.get_context("spawn").Process(target=getattr(comparison, part))
        process.start()
        process.join()
        if process.exitcode != 0:
            sys.exit(f"the {part} benchmark failed")


if __name__ == "__main__":
    main()
