"""quality.py PROGRAM SHARED: fails if default settings have got worse on the qa corpus."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

# Two standard errors or so below what the defaults score on the validation split.
FLOORS = {"hybrid": {"p@1": 0.85, "ndcg@10": 0.67}, "topic": {"p@1": 0.72, "ndcg@10": 0.57}}


def output(*command: object) -> bytes:
    return subprocess.check_output([str(word) for word in command])


def bare_comments(threads: Path, path: Path) -> Path:
    """An index that knew each comment's article would be given the answer."""
    with threads.open(encoding="utf-8") as lines, path.open("w", encoding="utf-8") as bare:
        for line in lines:
            for comment in json.loads(line)["comments"]:
                print(json.dumps({"id": comment["id"], "text": comment["text"]}), file=bare)
    return path


def holds(program: Path, shared: Path, folder: Path) -> bool:
    output(sys.executable, shared / "data/unpack", folder)
    model, index, results = folder / "model", folder / "index", folder / "results.jsonl"
    valid = folder / "qa/valid.jsonl"
    output(program, "train", folder / "qa/train.jsonl", "-o", model, "--quiet")
    output(
        program, "index", model, bare_comments(valid, folder / "bare.jsonl"), "-o", index, "--quiet"
    )
    passed = True
    for scorer, floors in FLOORS.items():
        call = "comment", model, index, valid, "--scorer", scorer, "--format", "jsonl"
        results.write_bytes(output(program, *call))
        found = json.loads(output(sys.executable, shared / "judge.py", "pool", results, valid))
        print(f"{scorer}: measured {found}; floors {floors}")
        passed &= all(found[name] >= floor for name, floor in floors.items())
    return passed


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if holds(Path(sys.argv[1]), Path(sys.argv[2]), Path(scratch)) else 1)
