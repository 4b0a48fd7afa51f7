"""The default search over a million comments: beside its peers, and on pools that are harder."""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import text_peers
import timing
from timing import PROGRAM

COMMENTS = 1_000_000
WAYS = "one_by_one", "together"


def run(*arguments: object, lines: Iterable[str] = ()) -> str:
    """Runs the program on these lines, and returns its seconds and its peak of memory."""
    start = time.perf_counter()
    # A child's peak would include that of this process, so GNU time starts it.
    command = ["/usr/bin/time", "--format=%M", str(PROGRAM), *map(str, arguments), "-q"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        assert process.stdin and process.stderr
        with process.stdin:
            process.stdin.writelines(line + "\n" for line in lines)
        said = process.stderr.read()
    if process.returncode != 0:
        raise RuntimeError(said)
    return f"{time.perf_counter() - start:.1f} s, peak {int(said.split()[-1]) * 1024e-6:.0f} MB"


class HybridComparison:
    def __init__(self, folder: Path, model: Path, train: Path, test: Path) -> None:
        self.folder, self.model, self.train, self.test = folder, model, train, test
        self.corpus = text_peers.Corpus(train)
        self.articles = text_peers.Corpus(test).articles

    def index(self, name: str, model: Path, count: int = COMMENTS) -> Path:
        """One comment in a hundred has the tag that the benchmark filters by."""
        records = (
            json.dumps({"id": n + 1, "text": text, "tags": ["rare"] * (n % 100 == 0)})
            for n, text in enumerate(self.corpus.spliced_comments(count))
        )
        pool, index = self.folder / "pool.jsonl", self.folder / name
        with pool.open("w") as file:
            file.writelines(record + "\n" for record in records)
        cost = run("index", model, pool, "-o", index, "--force", "--threads", timing.THREADS)
        pool.unlink()
        size = sum(path.stat().st_size for path in index.iterdir())
        print(f"| indexing {count} comments: {cost}, {size / 1e6:.0f} MB on disk |", flush=True)
        return index

    def copy(self, index: Path, name: str) -> Path:
        shutil.rmtree(self.folder / name, ignore_errors=True)
        return Path(shutil.copytree(index, self.folder / name, copy_function=os.link))

    def times(self, model: Path, index: Path, search: str, articles: Path) -> timing.Figures:
        """Milliseconds for each article, and any recall."""
        found = timing.ours("hybrid", model, index, articles, f"--benchmark_filter={search}/")
        count = len(text_peers.Corpus(articles).articles)
        figures = {way: found[f"{search}/{way}"]["real_time"] / count for way in WAYS}
        return figures | {"recall": found[f"{search}/one_by_one"].get("recall", 1)}

    def beside_peers(self) -> None:
        import sparse_peers

        index = self.index("index", self.model)
        exact, approximate, *others = (
            self.times(self.model, index, search, self.test)
            for search in ("exact", "approximate", "lexical", "topic")
        )
        for name, figures in zip(("lexical", "topic"), others, strict=True):
            print(f"| {name} scorer: {figures[WAYS[0]]:.3g} ms, {figures[WAYS[1]]:.3g} together |")
        comments = list(self.corpus.spliced_comments(COMMENTS))
        tuning = self.corpus.articles[:: max(1, len(self.corpus.articles) // 256)]
        scratch = self.folder / "peers"
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        for peer in sparse_peers.measure(comments, tuning, self.articles, scratch):
            ours = exact if peer.recall == 1 else approximate
            for way in WAYS:
                what = f"hybrid, {way.replace('_', ' ')}, recall {ours['recall']:.3f}"
                name = f"{peer.name}, recall {peer.recall:.3f}"
                timing.row(what, ours[way], name, getattr(peer, way))

    def near_copies(self, index: Path, article: Path) -> Iterator[str]:
        """Of the comment that ranks first. They differ in punctuation, and so all tie."""
        command = [PROGRAM, "comment", self.model, index, article, "--format", "jsonl"]
        best = json.loads(subprocess.check_output(list(map(str, command))))["comments"][0]["text"]
        for n in range(COMMENTS // 10):
            marks = f"{n:b}".translate(str.maketrans("01", "!?"))
            yield json.dumps({"id": f"copy {n}", "text": f"{best} {marks}"})

    def harder_pools(self) -> None:
        """Each is timed right after the plain search that it is compared with."""
        plain = self.index("index", self.model)

        def compare(
            what: str, model: Path, index: Path, search: str = "exact", articles: Path = self.test
        ) -> None:
            usual = self.times(self.model, plain, "exact", articles)
            found = self.times(model, index, search, articles)
            ratios = (f"{found[way]:.3g} ms, {found[way] / usual[way]:.2f}x plain" for way in WAYS)
            print(f"| {what}: {'; together '.join(ratios)} |", flush=True)

        compare("a filter that 1% pass", self.model, plain, "tagged")

        thinned = self.copy(plain, "other-index")
        run("remove", thinned, lines=map(str, range(1, COMMENTS, 10)))
        compare("a tenth removed", self.model, thinned)
        print(f"| compacting that: {run('compact', thinned)} |", flush=True)

        first, repeated = self.folder / "first.jsonl", self.folder / "repeated.jsonl"
        record = json.dumps({"body": self.articles[0], "comments": []}) + "\n"
        first.write_text(record)
        repeated.write_text(record * 64)
        flooded = self.copy(plain, "other-index")
        run("add", self.model, flooded, lines=self.near_copies(plain, first))
        compare("a flood of tied near copies", self.model, flooded, articles=repeated)

        heavier = self.folder / "topic-weight.safetensors"
        run("train", self.train, "-o", heavier, "--topics", 100, "--topic-weight", 0.3)
        compare("a topic weight of 0.3", heavier, self.index("other-index", heavier))
        larger = self.index("other-index", self.model, 10 * COMMENTS)
        compare("ten times the pool", self.model, larger)
        shutil.rmtree(larger)
