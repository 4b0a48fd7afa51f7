"""Runs each benchmark beside its peers and prints the ratios. Start it with benchmarks/run."""

import argparse
import json
import multiprocessing
import os
import subprocess
import sys
import time
import zlib
from pathlib import Path

import numpy as np
import pools
import text_peers
import timing

BUILD = Path(__file__).resolve().parents[1] / "build"
PROGRAM = BUILD / "release/bin/topiccomment"
BENCHMARKS = BUILD / "benchmark/bin"
PARTS = ["search", "training", "sparse", "indexing", "hybrid", "lda", "minilm", "replies"]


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
            subprocess.check_call([BENCHMARKS / "benchmark_prepare", self.train, self.folder])
        return path

    def embed(self, corpus: Path, *flags: str) -> pools.Vectors:
        path = self.folder / "embedded.npy"
        subprocess.check_call([PROGRAM, "embed", self.model(), corpus, "-q", "-o", path, *flags])
        vectors: pools.Vectors = np.load(path)
        return vectors

    def search(self) -> None:
        self.search_pool("isotropic", pools.isotropic(pools.ROWS, 0), pools.isotropic(512, 1))
        articles = self.embed(self.test)
        queries = np.resize(articles[articles.any(axis=1)], (512, pools.DIMENSIONS))
        self.search_pool("topical", pools.topical(self.embed(self.train, "--comments")), queries)

    def search_pool(self, name: str, pool: pools.Vectors, queries: pools.Vectors) -> None:
        import faiss

        files = self.folder / "pool.npy", self.folder / "queries.npy"
        np.save(files[0], pool)
        np.save(files[1], queries)
        os.sync()
        output = subprocess.check_output([PROGRAM, "search", *files, "--format", "jsonl"])
        ids = np.array([json.loads(line)["ids"] for line in output.splitlines()])
        shortfall = pools.largest_shortfall(pool, queries, ids)
        if not shortfall < 1e-6:
            sys.exit(f"{name}: the hits differ from float64 brute force by {shortfall}")

        figures = timing.ours(BENCHMARKS / "benchmark_search", *files)
        files[0].unlink()
        faiss.omp_set_num_threads(timing.THREADS)
        index = faiss.IndexFlatIP(pools.DIMENSIONS)
        index.add(pool)

        def faiss_time(batch: int, blas_threshold: int) -> float:
            faiss.cvar.distance_compute_blas_threshold = blas_threshold
            groups = queries.reshape(-1, batch, pools.DIMENSIONS)
            return timing.peer(lambda turn: index.search(groups[turn % len(groups)], pools.K))

        peer = f"FAISS {faiss.__version__} ({faiss.get_compile_options().strip()})"
        for batch in (1, 16, 256):
            best = min(faiss_time(batch, threshold) for threshold in (1, 1 << 30))
            timing.row(
                f"search, {name}, batch {batch}",
                figures[f"search/{batch}"]["real_time"],
                peer,
                best,
            )
        memory = figures["search/256"]["peak_bytes"] / pool.nbytes
        print(f"| {name}: peak memory {memory:.2f}x the pool; off float64 by {shortfall:.0e} |")

    def training(self) -> None:
        import torch_peer

        bags = self.bags("documents")
        step = timing.ours(BENCHMARKS / "benchmark_training", bags)["step"]["real_time"]
        batches = torch_peer.load_batches(bags, 500, shuffled=True)
        best = min(torch_peer.step_time(batches, True, form) for form in (True, False))
        timing.row("training step", step, f"{torch_peer.NAME}, sparse", best)
        timing.row(
            "training step", step, f"{torch_peer.NAME}, dense", torch_peer.step_time(batches, False)
        )

    def sparse(self) -> None:
        import torch_peer

        for rows in ("articles", "comments"):
            figures = timing.ours(BENCHMARKS / "benchmark_sparse", self.bags(rows))
            batches = torch_peer.load_batches(self.bags(rows), 64, shuffled=False)
            for part, bag_time in torch_peer.bag_times(batches).items():
                what, our_time = f"sparse {part}, {rows}", figures[f"{part}/ours"]["real_time"]
                timing.row(what, our_time, "Eigen", figures[f"{part}/eigen"]["real_time"])
                timing.row(what, our_time, f"{torch_peer.NAME} EmbeddingBag", bag_time)

    def indexing(self) -> None:
        program, index = BENCHMARKS / "benchmark_indexing", self.folder / "index"
        for size in (100_000, 4_500_000):
            files = program, self.model(), self.train, index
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
        comments = text_peers.Corpus(self.train).spliced_comments(1_000_000)
        pool, index = self.folder / "million.jsonl", self.folder / "index"
        pool.write_text("".join(json.dumps({"text": text}) + "\n" for text in comments))
        seconds_of("index", self.model(), pool, "-o", index)
        figures = timing.ours(BENCHMARKS / "benchmark_hybrid", self.model(), index, pool, self.test)
        articles = text_peers.Corpus(self.test).articles
        peer, times = text_peers.bm25s_times(comments, articles)
        for way, peer_time in times.items():
            what = f"hybrid query, {way.replace('_', ' ')}"
            timing.row(
                what, figures[way]["real_time"] / len(articles), peer, peer_time / len(articles)
            )

    def lda(self) -> None:
        model = self.folder / "lda.safetensors"
        flags = "--model", "lda", "--topics", 100, "--hub-penalty", 0, "--topic-weight", 0.1
        seconds = seconds_of("train", self.train, "-o", model, *flags)
        corpora = text_peers.Corpus(self.train), text_peers.Corpus(self.test)
        for multicore in (True, False):
            peer, peer_seconds, quality = text_peers.gensim_lda(*corpora, multicore)
            timing.row(
                f"LDA: {self.quality(model, 'topic')}",
                1e3 * seconds,
                f"{peer}: {quality}",
                1e3 * peer_seconds,
            )

    def replies(self) -> None:
        import reply_peer

        model = self.folder / "ltcm.safetensors"
        if not model.exists():
            subprocess.check_call([PROGRAM, "train", self.train, "-o", model, "--model", "ltcm"])
        figures = {}
        for job, corpus in (("tuned", self.train), ("paper", self.train), ("reply", self.test)):
            program = BENCHMARKS / "benchmark_replies"
            figures.update(timing.ours(program, job, corpus, self.folder, repetitions=3))
        reply_peer.compare(figures, self.folder)

    def minilm(self) -> None:
        model = self.model()
        seconds = seconds_of("index", model, self.test, "-o", self.folder / "index")
        peer, peer_seconds, quality = text_peers.minilm(text_peers.Corpus(self.test))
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
