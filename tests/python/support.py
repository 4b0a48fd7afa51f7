import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SAMPLE = ROOT / "examples/sample"
QUICK = {"topics": 12, "epochs": 10, "seed": 7}
BREAD = {"title": "Why is my bread so flat?", "body": "The dough never rises in the oven."}


def sample(name):
    return [json.loads(line) for line in (SAMPLE / f"{name}.jsonl").read_text().splitlines()]


ARTICLES, COMMENTS, UNSEEN = map(sample, ("articles", "comments", "unseen"))


def write_lines(name, records):
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))
    return name


def program(*arguments):
    """What the package's own copy of the program prints."""
    command = [sys.executable, "-m", "topiccomment", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def rows(*arguments):
    return [json.loads(line) for line in program(*arguments, "--format", "jsonl").splitlines()]


def ids(hits):
    return [hit.id for hit in hits]


def files_in(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}
