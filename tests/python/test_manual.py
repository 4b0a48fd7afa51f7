"""The notebook and the manual's Python run as written."""

import sys

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient
from support import ARTICLES, COMMENTS, ROOT, write_lines

sys.path.insert(0, str(ROOT / "tests/examples"))
from markdown_blocks import blocks, pages_with  # noqa: E402


def test_the_notebook_shows_topics_suggestions_and_a_plot(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    notebook = nbformat.read(ROOT / "examples/from_an_export.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": ROOT / "examples"}}).execute()
    outputs = [out for cell in notebook.cells for out in cell.get("outputs", [])]
    _, topics, hits = (
        out.data["text/html"] for out in outputs if "text/html" in out.get("data", "")
    )
    assert "dough" in topics and topics.count("<tr>") == 13
    assert hits.count("baking-c") == 5
    assert any("image/png" in out.get("data", "") for out in outputs)


@pytest.mark.parametrize("page", pages_with("python"), ids=lambda page: page.name)
def test_a_pages_snippets_run_in_order(page, capsys):
    threads = [a | {"comments": COMMENTS[n::20]} for n, a in enumerate(ARTICLES[:20])]
    write_lines("held-out.jsonl", threads)
    write_lines("today.jsonl", [{"id": "c17", "message": "Rye, for me.", "likes": 2}])
    random = np.random.default_rng(1)
    givens = {
        "articles": ARTICLES[:20],
        "comments": COMMENTS[:152],
        "turns": [{"prompt": a["text"], "response": a["text"]} for a in COMMENTS[:40]],
        "title": "Why is my bread so flat?",
        "body": "The dough never rises.",
        "pool": random.random((50, 8), np.float32),
        "queries": random.random((3, 8), np.float32),
    }
    for _, code in blocks(page, "python"):
        exec(code, givens)
    assert "baking-c" in capsys.readouterr().out
