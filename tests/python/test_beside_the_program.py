"""Python and the program write the same files and give the same answers."""

from pathlib import Path

import numpy as np
import pytest
from support import ARTICLES, COMMENTS, QUICK, UNSEEN, files_in, program, rows, write_lines

import topiccomment as tc

FLAGS = [word for name, value in QUICK.items() for word in (f"--{name}", value)]
THREADS = [
    {"title": article["title"], "body": article["body"], "comments": COMMENTS[n::120]}
    for n, article in enumerate(ARTICLES)
]


def scored(hits):
    return [(hit.id, np.float32(hit.score)) for hit in hits]


def printed(row):
    return [(hit["id"], np.float32(hit["score"])) for hit in row["comments"]]


@pytest.mark.parametrize("site", [(ARTICLES, COMMENTS), (THREADS,), (THREADS + THREADS[:1],)])
def test_the_model_has_the_same_bytes(site):
    files = [write_lines(f"{n}.jsonl", records) for n, records in enumerate(site)]
    program("train", *files, "-o", "theirs", *FLAGS)
    tc.Model.train(*site, **QUICK).save("ours")
    assert Path("ours").read_bytes() == Path("theirs").read_bytes()


def test_each_opens_the_others_index_and_finds_the_same():
    commenter = tc.Commenter.train(THREADS, **QUICK)
    commenter.save("ours")
    commenter.model.save("model")
    program("index", "model", write_lines("site.jsonl", THREADS), "-o", "theirs")
    assert program("export", "ours") == program("export", "theirs")
    theirs = files_in("theirs")
    segments = [name for name in theirs if name.startswith("segment")]
    assert segments and all(files_in("ours")[name] == theirs[name] for name in segments)

    odd = [
        {"title": "Bread &amp; yeast", "body": "<p>Flat <b>dough</b></p>"},
        {"body": "[deleted]"},
    ]
    queries = [*UNSEEN, *odd, {"title": "dough \ud83d"}, {"id": 7, "text": "my dog"}]
    call = "comment", "model", "ours", write_lines("new.jsonl", queries), "-k", 7
    expected = [printed(row) for row in rows(*call, "--diversity", 0.3)]
    for opened in (commenter, tc.Commenter.open("model", "theirs"), tc.Commenter.load("ours")):
        assert [scored(opened.suggest(q, count=7, diversity=0.3)) for q in queries] == expected
        assert list(map(scored, opened.suggest_each("new.jsonl", k=7, diversity=0.3))) == expected


def test_topics_vectors_ranks_and_figures(model):
    model.save("model")
    test = write_lines("test.jsonl", THREADS[:30])
    assert [topic.words for topic in model.topics()] == [
        r["words"] for r in rows("topics", "model")
    ]
    program("embed", "model", test, "-o", "vectors.npy")
    assert np.array_equal(model.embed(Path(test)), np.load("vectors.npy"))
    assert np.array_equal(model.embed(THREADS[3]), np.load("vectors.npy")[3])
    assert [scored(model.rank(thread)) for thread in THREADS[:30]] == [
        printed(row) for row in rows("rank", "model", test)
    ]
    expected = [
        (row["scorer"] or "", name, np.float32(figure["value"]))
        for row in rows("evaluate", "model", "--test", test, "--protocol", "pool")
        for name, figure in row["metrics"].items()
    ]
    figures = model.evaluate(test, protocols=["pool"])
    assert [(f.scorer, f.metric, np.float32(f.value)) for f in figures] == expected


def test_replies():
    texts = [comment["text"] for comment in COMMENTS[:80]]
    turns = [{"prompt": a, "response": b} for a, b in zip(texts, texts[1:], strict=False)]
    writer = tc.ReplyModel.train(turns, epochs=2, hidden=16, topics=4, stop_count=10)
    assert writer.kind == "ltcm" and len(writer.topics()) == 4
    writer.save("writer")
    prompts = write_lines("prompts.jsonl", [{"text": texts[0]}])
    (row,) = rows("reply", "writer", prompts, "-n", 3, "--decoding", "sample", "--seed", 2)
    written = tc.ReplyModel.load("writer").reply(texts[0], count=3, decoding="sample", seed=2)
    assert [reply.text for reply in written] == [reply["text"] for reply in row["replies"]]
    assert len(written) == 3 and all(reply.generated for reply in written)
    assert sorted(hit.id for hit in writer.rank(texts[0], texts[1:4])) == ["1", "2", "3"]
    assert {figure.protocol for figure in writer.evaluate(turns, protocol="replies")} == {"replies"}
    with pytest.raises(tc.FileError, match="ReplyModel.load"):
        tc.Model.load("writer")
