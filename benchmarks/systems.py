"""What the papers' tables share: training each system once, evaluating it, and printing."""

import argparse
import json
import subprocess
import zlib
from pathlib import Path
from typing import Any

PROGRAM = Path(__file__).resolve().parents[1] / "build/release/bin/topiccomment"
# A model that replies, without our additions to its network and with a full softmax.
PLAIN_WRITER = "--prompt-bag false --prompt-dropout 0 --full-softmax --max-terms 5000"


def parse_arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("train", type=Path, help="turns, or articles with comments, as JSON Lines")
    parser.add_argument("test", type=Path, help="others of the same kind")
    parser.add_argument("folder", type=Path, help="for the models and the results")
    parser.add_argument("flags", nargs=argparse.REMAINDER, help="passed to every training run")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    return arguments


def trained(flags: str, arguments: argparse.Namespace) -> str:
    """The model's path. One that the folder has is kept, so that a stopped run can go on."""
    words = flags.split()
    if "--epochs" in words and "--epochs" in arguments.flags:
        del words[words.index("--epochs") : words.index("--epochs") + 2]
    words += arguments.flags
    key = zlib.crc32(" ".join(words).encode(), zlib.crc32(arguments.train.read_bytes()))
    path = arguments.folder / f"{words[1]}-{key:08x}.safetensors"
    if not path.exists():
        subprocess.check_call([PROGRAM, "train", arguments.train, "-o", path, *words])
    return str(path)


def evaluated(*arguments: str | Path) -> list[dict[str, Any]]:
    output = subprocess.check_output([PROGRAM, "evaluate", *arguments, "--format", "jsonl"])
    return [json.loads(line) for line in output.splitlines()]


def cell(figure: dict[str, float] | None) -> str:
    if figure is None:
        return ""
    value, margin = figure["value"], (figure["high"] - figure["low"]) / 2
    places = 3 if value < 1.001 else 2 if value < 10 else 1 if value < 100 else 0
    return f"{value:.{places}f}" + (f" ±{margin:.{places}f}" if round(margin, places) else "")


def table(columns: list[str], rows: dict[str, dict[str, Any]]) -> str:
    """`rows` holds each system's metrics. One with none is left out."""
    lines = [f"| System | {' | '.join(columns)} |", "|" + " --- |" * (1 + len(columns))]
    for name, metrics in rows.items():
        if metrics:
            lines.append(f"| {name} | {' | '.join(cell(metrics.get(c)) for c in columns)} |")
    return "\n".join(lines) + "\n"
