"""The commenting paper's tables and figures, on any corpus. Start it with benchmarks/paper."""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from systems import PLAIN_WRITER, evaluated, parse_arguments, table, trained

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
    scorer: str | None = "topic"


def paired(model: str, share: float) -> System:
    return System(f"{model}, {share:.0%} of pairs", f"--model {model} --pair-share {share}")


def writer(name: str, flags: str, share: float) -> System:
    """Few pairs train until validation stops them; all of them get one epoch."""
    rest = "--epochs 1" if share == 1 else f"--pair-share {share}"
    return System(f"{name}, {share:.0%} of pairs", f"{flags} {PLAIN_WRITER} {rest}", None)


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
    writer("s2s with attention", "--model s2s --encoder attention", 1.0),
    *(writer("s2s on the MLP", "--model s2s --encoder mlp", share) for share in (0.01, 1.0)),
    *(writer("nvtm+s2s", "--model nvtm+s2s", share) for share in (0.01, 1.0)),
    HYBRID,
    System("nvtm+ir, hybrid scorer", paired("nvtm+ir", 1.0).flags, "hybrid"),
]


class Results:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.models = {system.flags: trained(system.flags, arguments) for system in SYSTEMS}
        protocols = ",".join(protocol for protocol, _ in TABLES.values())
        data = "--train", arguments.train, "--test", arguments.test, "--protocol", protocols
        self.rows = evaluated(*self.models.values(), *data)
        text = "".join(json.dumps(row) + "\n" for row in self.rows)
        (arguments.folder / "results.jsonl").write_text(text, encoding="utf-8")

    def metrics(self, protocol: str, system: System | None) -> dict[str, Any]:
        """Those of chance for no system, and none where the protocol does not apply."""
        wanted = (self.models[system.flags], system.scorer) if system else (None, None)
        for row in self.rows:
            scorer = "topic" if protocol == "topics" and row["model"] else row["scorer"]
            if row["protocol"] == protocol and (row["model"], scorer) == wanted:
                return dict(row["metrics"])
        return {}


def tables(results: Results) -> str:
    parts = []
    for title, (protocol, columns) in TABLES.items():
        rows = {s.name if s else "chance": results.metrics(protocol, s) for s in [None, *SYSTEMS]}
        parts.append(f"### {title}\n\n{table(columns, rows)}")
    return "\n".join(parts)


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
    arguments = parse_arguments(__doc__)
    folder = arguments.folder
    results = Results(arguments)
    (folder / "tables.md").write_text(tables(results), encoding="utf-8")
    draw_pair_curve(results, folder / "figure-1.png")
    draw_first_places(results, folder / "figure-2.png")
    print(tables(results))


if __name__ == "__main__":
    main()
