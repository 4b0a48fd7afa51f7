"""Every form of records, and a live site."""

import datetime
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import ARTICLES, BREAD, COMMENTS, QUICK, ROOT, ids, write_lines

import topiccomment as tc

sys.path.insert(0, str(ROOT / "examples"))
from sample_export import write_export  # noqa: E402

LOAF = {"id": "loaf", "text": "Flat bread means that the dough never rises in the oven."}


def test_dicts_frames_and_files_give_the_same_index(model, commenter):
    frame = pd.DataFrame(COMMENTS)
    frame.to_csv("comments.csv", index=False)
    half = Path(write_lines("half.jsonl", COMMENTS[:400]))
    for comments in (
        frame,
        frame.set_index("id"),
        frame.rename(columns={"text": "body"}),
        "comments.csv",
        tc.read("comments.csv"),
        iter(COMMENTS),
        [half, *COMMENTS[400:]],
    ):
        assert tc.Commenter(model, ARTICLES, comments).suggest(BREAD) == commenter.suggest(BREAD)


def test_strings_are_articles_or_comments_by_their_argument():
    bodies = [article["body"] for article in ARTICLES]
    texts = pd.Series([comment["text"] for comment in COMMENTS])
    commenter = tc.Commenter.train(bodies, texts, **QUICK)
    assert len(commenter) == len(COMMENTS)
    assert "dough" in " ".join(hit.text for hit in commenter.suggest("flat bread dough"))
    with pytest.raises(tc.FileError, match="put a text in a list"):
        commenter.add("A comment by itself")


def test_a_frames_gaps_dates_and_numbers_come_back(model):
    frame = pd.DataFrame(
        {
            "id": [1, 2, 3],
            "article_id": [10, None, 10],
            "text": ["bread dough", "flat bread", None],
            "date": pd.to_datetime(["2024-03-25 14:30", None, "2020-01-01 00:00"], utc=True),
            "tags": [np.array(["news"]), pd.NA, []],
            "likes": np.array([4, 5, 6], np.int32),
        }
    )
    with pytest.warns(tc.InputWarning) as caught:
        commenter = tc.Commenter(model, tc.read(frame, keep="likes"))
    assert caught[0].filename == __file__
    (hit,) = commenter.suggest("bread", tags=["news"], since=datetime.date(2024, 1, 1))
    assert (hit.id, hit.article_id, hit.fields) == (1, "10", {"likes": 4})
    assert hit.date == datetime.datetime(2024, 3, 25, 14, 30, tzinfo=datetime.timezone.utc)
    assert commenter.suggest(frame.iloc[1])[0].id == 2
    assert commenter.remove(frame.id) == 2


def test_an_argument_or_a_frames_shape_says_what_a_record_is(model):
    commenter = tc.Commenter(model, articles=[{"id": 1, "text": "On bread"}])
    assert len(commenter) == 0
    frame = pd.DataFrame({"id": ["a", "b"], "title": "Re", "text": "bread", "author": [7, None]})
    frame["took"] = pd.Timedelta(1)
    assert commenter.add(comments=frame.iloc[0]).comments == 1
    assert commenter.embed(frame.iloc[0]).shape == (12,)
    assert ids(commenter.rank("bread", frame)) == ["a", "b"]
    assert commenter.remove(authors=frame.author.dropna()) == 1
    with pytest.raises(tc.ArgumentError, match="names a file"):
        commenter.add([write_lines("new.jsonl", [LOAF])])
    with pytest.warns(tc.InputWarning, match="skipped 2 bad"):
        assert len(tc.read([LOAF, 3, {"text": object()}], skip_bad=True).comments) == 1


def test_an_export_holds_both_and_its_posts_are_sources(model):
    write_export("site.xml")
    site = tc.read("site.xml")
    assert (len(site.articles), len(site.comments)) == (len(ARTICLES), len(COMMENTS))
    assert site.articles[0]["body"] == ARTICLES[0]["body"]
    hit = tc.Commenter(model, "site.xml").suggest(BREAD)[0]
    assert hit.article_id.startswith("baking") and hit.article_title


def test_a_bad_record_is_named_by_its_position_and_adds_nothing(commenter):
    first = Path(write_lines("first.jsonl", [LOAF]))
    records = [first, {"text": "fine"}, {"text": "late", "date": "03/04/2024"}]
    with pytest.raises(tc.InputError, match=r'records:3: .*read\(\.\.\., date_format="%d'):
        commenter.add(records)
    assert len(commenter) == len(COMMENTS)
    with pytest.warns(tc.InputWarning, match="skipped 1 bad"):
        assert commenter.add(tc.read(records, skip_bad=True)).comments == 2
    assert len(tc.read(records, date_format="%d/%m/%Y").comments) == 3


def test_an_open_folder_takes_each_change(commenter):
    commenter.save("index")
    live = tc.Commenter.open("index")
    assert live.add(LOAF | {"author": "a reader"}).comments == 1
    assert tc.Commenter.load("index").suggest(BREAD)[0].id == "loaf"
    assert live.find("loaf")["text"] == LOAF["text"]
    assert live.remove(authors="a reader") == 1
    assert live.remove("baking-c01") + live.remove(["baking-c02", "absent"]) == 2
    live.compact()
    assert live.find("loaf") is None
    assert len(tc.export("index").comments) == len(COMMENTS) - 2

    newer = tc.Model.train(ARTICLES, COMMENTS, model="bm25")
    assert tc.reindex(newer, "index").comments == len(COMMENTS) - 2
    assert live.is_superseded
    assert tc.Commenter.open(newer, "index").suggest(BREAD)[0].id.startswith("baking")


@pytest.mark.filterwarnings("ignore::topiccomment.InputWarning")
def test_what_is_marked_as_spam_goes_and_the_later_word_counts(commenter):
    spam = LOAF | {"status": "spam"}
    commenter.add([spam, LOAF])
    assert "loaf" in ids(commenter.suggest(BREAD))
    for draft in ([spam], tc.read([spam])):
        assert commenter.add(articles=draft).removed == 0
    assert commenter.add([LOAF, spam]).removed == 1
    assert commenter.find("loaf") is None


def test_saving_destroys_nothing(model, commenter):
    Path("corpus.txt").write_text("mine")
    with pytest.raises(tc.FileError, match="another kind of file"):
        model.save("corpus.txt")
    commenter.save("index")
    with pytest.raises(tc.InputError, match="force=True"):
        tc.Commenter(model, [LOAF]).save("index")
    assert (Path("corpus.txt").read_text(), len(tc.Commenter.load("index"))) == ("mine", 912)
    tc.Commenter(model, [LOAF]).save("index", force=True)


def test_an_embedder_is_the_same_as_vectors_in_the_records():
    def encode(texts):
        return np.array([["zzz" in text or "guitar" in text, 0.1] for text in texts], np.float64)

    def with_vector(record):
        text = record.get("text") or f"{record['title']}\n{record['body']}"
        return record | {"vector": encode([text])[0]}

    given = tc.Commenter.train(map(with_vector, ARTICLES), map(with_vector, COMMENTS), **QUICK)
    tc.Commenter.train(ARTICLES, COMMENTS, embedder=encode, **QUICK).save("index")
    embedded = tc.Commenter.load("index", embedder=encode)
    found = embedded.suggest("zzz", vector_weight=50)
    assert found == given.suggest(with_vector({"text": "zzz"}), vector_weight=50)
    assert len(found) == 5 and all("guitar" in hit.text for hit in found)
    assert embedded.rank("zzz", ["a dog", "a guitar"])[0].text == "a guitar"
    embedded.add(LOAF)
    assert len(embedded.find("loaf")["vector"]) == 2

    for wrong in (np.zeros((3, 2)), np.zeros(1), [["a", "b"]], None, np.zeros((1, 0))):
        embedded.embedder = lambda _, wrong=wrong: wrong
        with pytest.raises(tc.ArgumentError, match="embedder"):
            embedded.suggest("bread")
    embedded.embedder = lambda _: [[np.nan, 1]]
    with pytest.raises(tc.InputError):
        embedded.suggest("bread")
