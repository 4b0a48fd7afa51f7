"""Runs a page's shell commands as written, among the files that it takes a reader to have."""

import csv
import json
import re
import subprocess

from markdown_blocks import ROOT, blocks

# Lines that build or install. They take minutes, so only tests/package/test_wheel.py runs them.
BUILDS = re.compile(r"cmake|pip |g\+\+|export |scripts/|build/")
# .ci/run is in the middle of this one.
RUN_BY_CI = re.compile(r"scripts/test\b")
MPI_ON_ONE_MACHINE = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_btl": "self,vader",
    "MPIEXEC_TIMEOUT": "120",
}
MODEL_AND_INDEX = """
topiccomment train threads.jsonl -o model.safetensors --epochs 2 --quiet
topiccomment index model.safetensors threads.jsonl -o index --quiet
"""


def sample(name):
    lines = (ROOT / "examples/sample" / name).read_text().splitlines()
    return [json.loads(line) for line in lines]


def write_the_readers_files(folder):
    """They hold the sample's first two subjects."""
    articles, comments = sample("articles.jsonl")[:20], sample("comments.jsonl")[:152]
    unseen = sample("unseen.jsonl")[:2]
    texts = [comment["text"] for comment in comments]
    threads = [a | {"comments": comments[n::20]} for n, a in enumerate(articles)]

    def embedded(record):
        return record | {"vector": [1, record["id"].startswith("baking") - 0.5]}

    for name, records in {
        "articles.jsonl": articles,
        "comments.jsonl": comments,
        "new-articles.jsonl": unseen,
        "threads.jsonl": threads,
        "held-out.jsonl": threads,
        "embedded.jsonl": map(embedded, articles + comments),
        "embedded-queries.jsonl": map(embedded, unseen),
        "turns.jsonl": [{"prompt": a, "response": b} for a, b in zip(texts[:40], texts[1:])],
    }.items():
        (folder / name).write_text("".join(json.dumps(record) + "\n" for record in records))
    (folder / "prompts.txt").write_text(texts[0] + "\n")
    (folder / "draft.md").write_text(f"# {unseen[0]['title']}\n\n{unseen[0]['body']}\n")
    with open(folder / "today.csv", "w", newline="") as table:
        csv.writer(table).writerows([("id", "text"), ("c17", "Rye, for me.")])


def run_page(page, folder, environment, skipped):
    """Returns what its commands print. Its JSON blocks are requests, and go to `comment`."""
    write_the_readers_files(folder)
    lines = "".join(code for _, code in blocks(page, "sh")).splitlines()
    # `set -e` overlooks a failure on the left of &&.
    script = "\n".join(line for line in lines if not skipped.match(line)).replace(" && ", "\n")
    requests = "".join(code for _, code in blocks(page, "json"))
    if requests:
        script = f"topiccomment comment model.safetensors index --format jsonl\n{script}"
    if re.search(r"topiccomment (add|report)", script) and "topiccomment index" not in script:
        script = MODEL_AND_INDEX + script
    result = subprocess.run(
        ["bash", "-eux", "-o", "pipefail", "-c", script],
        cwd=folder,
        env=environment | MPI_ON_ONE_MACHINE,
        input=requests,
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, f"{page}\n{result.stdout[-2000:]}{result.stderr[-2000:]}"
    assert '"error":' not in result.stdout, result.stdout
    return result.stdout
