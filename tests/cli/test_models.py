"""Trains each kind of model on the sample, paired by subject, and evaluates them together."""

import json
import unittest
from pathlib import Path

from program import ARTICLES, COMMENTS, UNSEEN, ProgramTest, lines, run

SMALL = ["--topics", 12, "--hidden", 32, "--epochs", 12]
MODELS = ["tfidf", "bm25", "lda", "nvdm", "ir", "nvtm+ir"]


def records(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def subject(record):
    return record["id"].split("-")[0]


class Models(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        comments = records(COMMENTS)
        paired = [
            comment | {"article_id": f"{subject(comment)}-{i % 10 + 1:02}"}
            for i, comment in enumerate(comments[::2])
        ]
        Path("paired.jsonl").write_text(lines(*paired))
        test = [
            article | {"comments": [c for c in comments[1::4] if subject(c) == subject(article)]}
            for article in records(UNSEEN)
        ]
        Path("test.jsonl").write_text(lines(*test))
        for model in MODELS:
            run(
                "train", ARTICLES, "paired.jsonl", "-o", model, "--model", model, *SMALL
            ).check_returncode()

    def test_each_model_serves_comment_and_rank(self):
        # Bare, since an index that knew each comment's article would be given the answer.
        bare = lines(*records(COMMENTS)[1::4])
        for model in MODELS:
            self.succeeds("index", model, "-o", "index", stdin=bare)
            rows = self.rows("comment", model, "index", UNSEEN, "-k", 3)
            fits = [subject(c) == subject(row) for row in rows for c in row["comments"]]
            self.assertGreaterEqual(sum(fits), 27, model)  # of 36; chance gets 3
            ranked = self.rows("rank", model, "test.jsonl")
            self.assertEqual([len(row["comments"]) for row in ranked], [19] * 12)

    def test_the_softmax_is_sampled_by_default_but_for_the_papers_preset(self):
        def trained(*flags):
            self.succeeds("train", *flags, ARTICLES, "-o", "softmax", *SMALL)
            return Path("softmax").read_bytes()

        self.assertEqual(trained(), trained("--sampled-softmax"))
        self.assertNotEqual(trained(), trained("--full-softmax"))
        paper = "--preset", "paper"
        self.assertEqual(trained(*paper), trained(*paper, "--full-softmax"))
        self.fails(2, "excludes", "train", "-o", "m", "--sampled-softmax", "--full-softmax")

    def test_a_model_with_no_topics_says_so(self):
        self.fails(2, "has no topics", "rank", "bm25", "test.jsonl", "--scorer", "hybrid")
        self.fails(2, "has no topics", "topics", "tfidf")
        self.fails(2, "has no topics", "embed", "tfidf", UNSEEN, "-o", "v.npy")
        self.fails(1, "learns from pairs", "train", ARTICLES, COMMENTS, "-o", "m", "--model", "ir")

    def test_why_names_shared_words_and_topics(self):
        record = lines(
            {"title": "Kneading bread", "body": "Dough", "comments": ["Knead the flour"]}
        )
        (row,) = self.rows("rank", "ir", "--why", stdin=record)
        why = row["comments"][0]["why"]
        self.assertEqual(why["words"], ["kneading"])
        self.assertTrue(set(why["topics"][0]["words"]) & {"dough", "bread", "loaf", "flour"})
        self.assertIn("words: kneading; topic", self.succeeds("rank", "ir", "--why", stdin=record))
        self.assertNotIn("why", self.rows("rank", "ir", stdin=record)[0]["comments"][0])

    def test_evaluate_compares_models_with_chance(self):
        call = ["evaluate", "--test", "test.jsonl", "bm25", "ir", "--train", "paired.jsonl"]
        rows = self.rows(*call, "--scorer", "lexical,topic")
        for protocol in ("pool", "unshared", "candidates", "generative"):
            self.assertEqual(
                [(r["model"], r["scorer"], r["chance"]) for r in rows if r["protocol"] == protocol],
                [
                    (None, None, True),
                    ("bm25", "lexical", False),
                    ("ir", "lexical", False),
                    ("ir", "topic", False),
                ],
            )
        chance, bm25 = (row["metrics"]["ndcg@10"] for row in rows[:2])
        self.assertTrue(chance["high"] < bm25["low"] < bm25["value"] < bm25["high"])
        self.assertEqual(list(rows[-1]["metrics"]), ["npmi", "diversity"])
        table = self.succeeds(*call, "--protocol", "pool", "--protocol", "topics")
        self.assertRegex(table, r"chance\n.*\[0\.\d+, [01]\.\d+\] +bm25, lexical\n(.|\n)*npmi")

    def test_articles_that_repeat_an_id_keep_their_own_comments(self):
        same_id = lines(*(record | {"id": "x"} for record in records(Path("test.jsonl"))))
        self.assertEqual(
            self.rows("evaluate", "bm25", "--test", "-", stdin=same_id),
            self.rows("evaluate", "bm25", "--test", "test.jsonl"),
        )


if __name__ == "__main__":
    unittest.main()
