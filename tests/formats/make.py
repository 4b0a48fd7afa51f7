"""make.py PROGRAM FOLDER: writes a small file of each kind, and what the program answers with them.

Run it once for each new format version. Then delete the files whose format has not changed: tests
take those from the folders before it. The folders of released versions are never changed. The file
`parameters` comes from save_parameters, as tests/io/parameters_test.cpp calls it.
"""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

SMALL = "--tokenizer whitespace --stop-words none --topics 6 --hidden 8 --batch 32"
FINDERS = ["nvtm", "prodlda", "nvdm", "lda", "ir", "ir --encoder cnn", "nvtm+ir", "tfidf", "bm25"]
WRITERS = ["s2s --encoder attention", "lv-s2s", "ltcm", "nvtm+s2s"]
QUERY = {"id": "q", "title": "a1 a2", "body": "a3 b1", "comments": ["a1 a4", "b1 b2", "c1 a3 c2"]}


def corpus():
    """Six planted subjects of eight words each."""
    dice = random.Random(1).random

    def text(subject):
        return " ".join(f"{'abcdef'[subject % 6]}{int(8 * dice())}" for _ in range(4))

    articles = ({"id": a, "title": text(a), "comments": [text(a), text(a)]} for a in range(36))
    return "".join(json.dumps(article) + "\n" for article in articles)


def name_of(model):
    return model.replace(" --encoder ", "-")


def training(model, output):
    size = "--epochs 3 --latent 2 --max-length 4" if model in WRITERS else "--epochs 100"
    return f"train -o {output} --model {model} {SMALL} {size} -q".split()


def answers(program):
    """Works in a folder that holds the files."""

    def rows(call):
        command = [program, *call.split(), "--format", "jsonl"]
        if call in [f"rank {name_of(model)}" for model in WRITERS]:
            command.append("--plain-likelihood")  # it is exact, and every version has it
        output = subprocess.check_output(command, input=json.dumps(QUERY), text=True)
        return [json.loads(line) for line in output.splitlines()]

    calls = [f"rank {name_of(model)}" for model in FINDERS + WRITERS]
    calls += [f"comment nvtm index --scorer {scorer}" for scorer in ("hybrid", "lexical", "topic")]
    return {call: rows(call) for call in [*calls, "topics nvtm", "topics ltcm"]}


def make(program):
    def run(*arguments, stdin="", check=True):
        subprocess.run([program, *arguments], input=stdin, text=True, check=check)

    for model in FINDERS + WRITERS:
        run(*training(model, name_of(model)), stdin=corpus())
    comments = [
        {"id": i, "text": f"a{i} b{i % 3}", "article_id": "p", "tags": ["x"], "date": "2024-03-25"}
        for i in range(7)
    ]
    comments[1] |= {
        "author": "reader",
        "url": "https://example.org/1",
        "likes": 2,
        "vector": [1, 2],
    }
    records = [{"id": "p", "title": "a1 b2", "url": "https://example.org/p"}, *comments]
    run(
        "index", "nvtm", "-o", "index", "--keep", "likes", stdin="\n".join(map(json.dumps, records))
    )
    run("remove", "index", "3")
    Path("answers.json").write_text(json.dumps(answers(program)) + "\n")

    # It is killed once it has a checkpoint.
    call = [program, *training("nvtm", "nvtm"), "--checkpoint-every", "0"]
    with subprocess.Popen(call, stdin=subprocess.PIPE, text=True) as trainer:
        trainer.stdin.write(corpus())
        trainer.stdin.close()
        while not Path("nvtm.checkpoint").exists():
            pass
        trainer.kill()
    for stray in Path().glob("*.partial-*"):
        stray.unlink()


if __name__ == "__main__":
    path = Path(sys.argv[1]).resolve()
    os.mkdir(sys.argv[2])
    os.chdir(sys.argv[2])
    make(path)
