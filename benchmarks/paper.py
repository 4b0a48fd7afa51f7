"""The commenting paper's tables and figures, on any corpus. Start it with benchmarks/paper."""

import argparse
import json
import subprocess
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt

PROGRAM = Path(__file__).resolve().parents[1] / "build/release/bin/topiccomment"
SHARES = [0.01, 0.1, 1.0]
TABLES = {
    "Table 2: 200 candidates": ("candidates", ["recall@1", "recall@5", "recall@10", "mr", "mrr"]),
    "Table 3: overlap with five real comments": (
        "generative",
        ["meteor", "rouge-l", "cider-d", "bleu-1"],
    ),
    "The whole pool": ("pool", ["p@1", "ndcg@10"]),
    "Comments that share no word with the article": ("unshared", ["p@1", "ndcg@10"]),
    "Topics": ("topics", ["npmi", "diversity", "perplexity"]),
}


@dataclass(frozen=True)
class System:
    name: str
    flags: str
    scorer: str = "topic"


def paired(model: str, share: float) -> System:
    return System(f"{model}, {share:.0%} of pairs", f"--model {model} --pair-share {share}")


PLAIN = System("TF-IDF, plain", "--model tfidf --preset paper", "lexical")
HYBRID = System("nvtm, hybrid scorer", "--model nvtm", "hybrid")
SYSTEMS = [
    PLAIN,
    System("TF-IDF, tuned", "--model tfidf", "lexical"),
    System("BM25", "--model bm25", "lexical"),
    System("NVDM", "--model nvdm"),
    System("LDA", "--model lda"),
    System("nvtm", HYBRID.flags),
    System("ir with the CNN, 100% of pairs", "--model ir --encoder cnn"),
    *(paired(model, share) for model in ("ir", "nvtm+ir") for share in SHARES),
    HYBRID,
    System("nvtm+ir, hybrid scorer", paired("nvtm+ir", 1.0).flags, "hybrid"),
]


class Results:
    """Trains what the folder lacks, so that a stopped run can go on, and evaluates it all."""

    def __init__(self, train: Path, test: Path, folder: Path, extra: list[str]) -> None:
        corpus = zlib.crc32(train.read_bytes())
        self.models = {}
        for flags in dict.fromkeys(system.flags for system in SYSTEMS):
            words = flags.split() + extra
            path = (
                folder
                / f"{words[1]}-{zlib.crc32(' '.join(words).encode(), corpus):08x}.safetensors"
            )
            if not path.exists():
                subprocess.check_call([PROGRAM, "train", train, "-o", path, *words])
            self.models[flags] = str(path)
        data = ["--train", str(train), "--test", str(test), "--format", "jsonl"]
        output = subprocess.check_output([PROGRAM, "evaluate", *self.models.values(), *data])
        (folder / "results.jsonl").write_bytes(output)
        self.rows = [json.loads(line) for line in output.splitlines()]

    def metrics(self, protocol: str, system: System | None) -> dict[str, Any]:
        """Those of chance for no system, and none where the protocol does not apply."""
        wanted = (self.models[system.flags], system.scorer) if system else (None, None)
        for row in self.rows:
            scorer = "topic" if protocol == "topics" and row["model"] else row["scorer"]
            if row["protocol"] == protocol and (row["model"], scorer) == wanted:
                return dict(row["metrics"])
        return {}


def cell(figure: dict[str, float] | None) -> str:
    if figure is None:
        return ""
    value, margin = figure["value"], (figure["high"] - figure["low"]) / 2
    places = 3 if value < 1.001 else 1 if value < 100 else 0
    return f"{value:.{places}f}" + (f" ±{margin:.{places}f}" if round(margin, places) else "")


def tables(results: Results) -> str:
    lines = []
    for title, (protocol, columns) in TABLES.items():
        lines += [f"### {title}", "", f"| System | {' | '.join(columns)} |"]
        lines.append("|" + " --- |" * (1 + len(columns)))
        for system in [None, *SYSTEMS]:
            if metrics := results.metrics(protocol, system):
                cells = " | ".join(cell(metrics.get(column)) for column in columns)
                lines.append(f"| {system.name if system else 'chance'} | {cells} |")
        lines.append("")
    return "\n".join(lines)


def draw_pair_curve(results: Results, path: Path) -> None:
    figure, panels = plt.subplots(1, 2, figsize=(8, 3), layout="constrained")
    views = ("candidates", "recall@1", "200 candidates"), ("pool", "ndcg@10", "whole pool")
    for axes, (protocol, metric, title) in zip(panels, views, strict=True):
        for model in ("ir", "nvtm+ir"):
            points = [results.metrics(protocol, paired(model, share))[metric] for share in SHARES]
            value, low, high = (
                [point[key] for point in points] for key in ("value", "low", "high")
            )
            axes.semilogx(SHARES, value, marker="o", label=model)
            axes.fill_between(SHARES, low, high, alpha=0.2)
        axes.axhline(
            results.metrics(protocol, None)[metric]["value"],
            color="grey",
            linestyle=":",
            label="chance",
        )
        axes.set_xticks(SHARES, [f"{share:.0%}" for share in SHARES])
        axes.set(title=title, xlabel="share of the pairs", ylabel=metric)
    panels[1].legend()
    figure.savefig(path, dpi=100)


def draw_first_places(results: Results, path: Path) -> None:
    systems = [None, PLAIN, paired("ir", 1.0), paired("nvtm+ir", 1.0), HYBRID]
    names = [system.name if system else "chance" for system in systems]
    figure, axes = plt.subplots(figsize=(8, 2.6), layout="constrained")
    left = [0.0] * len(systems)
    for kind in ("correct", "plausible", "popular", "random"):
        metric = "recall@1" if kind == "correct" else f"first_{kind}"
        shares = [results.metrics("candidates", system)[metric]["value"] for system in systems]
        axes.barh(names, shares, left=left, label=kind)
        left = [start + share for start, share in zip(left, shares, strict=True)]
    axes.invert_yaxis()
    axes.set(xlim=(0, 1), xlabel="share of articles, by the kind of comment ranked first")
    figure.legend(loc="outside right upper")
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path, help="articles with comments, as JSON Lines")
    parser.add_argument("test", type=Path, help="other articles with their comments")
    parser.add_argument("folder", type=Path, help="for the models, tables and figures")
    parser.add_argument("flags", nargs=argparse.REMAINDER, help="passed to every training run")
    arguments = parser.parse_args()
    folder = arguments.folder
    folder.mkdir(parents=True, exist_ok=True)
    results = Results(arguments.train, arguments.test, folder, arguments.flags)
    (folder / "tables.md").write_text(tables(results), encoding="utf-8")
    draw_pair_curve(results, folder / "figure-1.png")
    draw_first_places(results, folder / "figure-2.png")
    print(tables(results))


if __name__ == "__main__":
    main()
