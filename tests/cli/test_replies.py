"""Trains the models that reply on the sample, and follows a reply into an index."""

import json
import subprocess
import unittest
from pathlib import Path

from program import COMMENTS, PROGRAM, ProgramTest, lines, run

SMALL = ["--hidden", 16, "--topics", 4, "--epochs", 2, "--max-terms", 300]
PROMPTS = "My dough will not rise\n\nqwertyuiop\n" + "bread " * 60


class Replies(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        texts = [json.loads(line)["text"] for line in COMMENTS.read_text().splitlines()]
        turns = [{"prompt": a, "response": b} for a, b in zip(texts, texts[1:], strict=False)]
        Path("turns.jsonl").write_text(lines(*turns[::3]))
        Path("test.jsonl").write_text(lines(*turns[1::150]))
        for model in ("ltcm", "nvtm+s2s", "tfidf"):
            run("train", "turns.jsonl", "-o", model, "--model", model, *SMALL).check_returncode()

    def test_replies_are_marked_and_odd_prompts_flagged(self):
        usual, unknown, long = self.rows("reply", "ltcm", "-n", 3, "--show-gates", stdin=PROMPTS)
        self.assertEqual(usual.keys(), {"prompt", "replies", "generated"})
        self.assertIs(usual["generated"], True)
        self.assertEqual(len({reply["text"] for reply in usual["replies"]}), 3)
        gates = [word["gate"] for reply in usual["replies"] for word in reply["words"]]
        self.assertTrue(gates and all(0 < gate < 1 for gate in gates))
        self.assertEqual((unknown["replies"], unknown["no_known_words"]), ([], True))
        self.assertTrue(long["prompt_cut"] and long["replies"])
        self.assertIn("(generated) ", self.succeeds("reply", "nvtm+s2s", stdin=PROMPTS))
        self.assertNotIn("\x1b", self.succeeds("reply", "ltcm", stdin="bread \x1b[2J"))

    def test_an_open_process_answers_each_line(self):
        call = [PROGRAM, "reply", "ltcm", "--format", "jsonl"]
        with subprocess.Popen(
            call, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as server:
            for prompt in ("My dough", "The oven"):
                print(prompt, file=server.stdin, flush=True)
                self.assertEqual(json.loads(server.stdout.readline())["prompt"], prompt)

    def test_further_training_fits_the_new_turns_better(self):
        self.succeeds("train", "test.jsonl", "--from", "ltcm", "-o", "further", "--epochs", 20)
        call = "evaluate", "ltcm", "further", "--test", "test.jsonl", "--protocol", "replies"
        _, before, after = (row["metrics"]["perplexity"]["value"] for row in self.rows(*call))
        self.assertLess(after, before)

    def test_the_seed_chooses_the_replies(self):
        first, again, other = (
            self.rows("reply", "ltcm", "--seed", seed, stdin=PROMPTS) for seed in (1, 1, 2)
        )
        self.assertEqual(first, again)
        self.assertNotEqual(first, other)

    def test_more_candidates_give_a_better_best(self):
        call = "reply", "ltcm", "--decoding", "sample", "-n", 1, "--candidates"
        (few,), (many,) = (self.rows(*call, count, stdin="My dough") for count in (1, 200))
        self.assertGreater(many["replies"][0]["score"], few["replies"][0]["score"])
        self.fails(2, "--candidates must be 0, or at least", "reply", "ltcm", "--candidates", 3)

    def test_an_index_keeps_the_mark(self):
        call = "reply", "ltcm", "--decoding", "sample", "--format", "jsonl"
        written = self.succeeds(*call, stdin=PROMPTS)
        Path("replies.jsonl").write_text(written)
        self.succeeds("index", "tfidf", "test.jsonl", "replies.jsonl", "-o", "index")
        made = {r["text"] for line in written.splitlines() for r in json.loads(line)["replies"]}
        query = " ".join(made) + " dough bread flour"
        (row,) = self.rows("comment", "tfidf", "index", "-k", 99, stdin=query)
        marks = {(c["text"] in made, c.get("generated")) for c in row["comments"]}
        self.assertEqual(marks, {(True, True), (False, None)})
        self.assertIn("(generated) ", self.succeeds("comment", "tfidf", "index", stdin=query))

    def test_only_an_id_that_was_given_comes_back(self):
        records = lines({"prompt": "My dough"}, {"id": "prompt-7", "title": "My dough"})
        rows = self.rows("reply", "ltcm", stdin=records)
        self.assertEqual([row.get("article_id") for row in rows], [None, "prompt-7"])

    def test_an_indexed_reply_belongs_to_its_article(self):
        article = lines({"id": "q7", "title": "My dough will not rise"})
        (row,) = self.rows("reply", "ltcm", "--decoding", "sample", stdin=article)
        self.succeeds("index", "tfidf", "-o", "own", stdin=lines(row))
        query = lines({"id": "q7", "title": " ".join(reply["text"] for reply in row["replies"])})
        for flags, found in (([], True), (["--exclude-own"], False)):
            (answer,) = self.rows("comment", "tfidf", "own", *flags, stdin=query)
            self.assertEqual(bool(answer["comments"]), found)

    def test_rank_and_topics(self):
        article = lines({"title": "bread", "comments": ["zzz qqq the the", "", "I like bread."]})
        (row,) = self.rows("rank", "nvtm+s2s", stdin=article)
        (plain,) = self.rows("rank", "nvtm+s2s", "--plain-likelihood", stdin=article)
        self.assertEqual(len(row["comments"]), 3)
        self.assertNotEqual(row, plain)
        self.assertTrue(all(comment["score"] < 0 for comment in plain["comments"]))
        self.fails(2, "--plain-likelihood", "rank", "tfidf", "--plain-likelihood")
        self.assertEqual([len(t["words"]) for t in self.rows("topics", "ltcm")], [10] * 4)

    def test_evaluate_takes_both_kinds_of_model(self):
        call = "evaluate", "ltcm", "tfidf", "--test", "test.jsonl", "--train", "test.jsonl"
        found = self.rows(*call)
        ranked = [r for r in found if (r["protocol"], r["model"]) == ("candidates", "ltcm")]
        self.assertEqual([row["scorer"] for row in ranked], [None, "mutual-information"])
        rows = {(row["protocol"], row["model"]): row["metrics"] for row in found}
        for protocol in ("candidates", "generative"):
            self.assertLessEqual({(protocol, m) for m in (None, "ltcm", "tfidf")}, rows.keys())
        self.assertNotIn(("pool", "ltcm"), rows)
        ltcm = {name: figure["value"] for name, figure in rows["replies", "ltcm"].items()}
        self.assertLess(ltcm["perplexity"], rows["replies", None]["perplexity"]["value"])
        self.assertGreater(ltcm["bound"], ltcm["kl"])
        self.assertLessEqual({"unique", "unique_thresholded", "zipf", "gate_topic"}, ltcm.keys())
        self.assertIn("gate_stop", self.succeeds(*call, "--protocol", "replies"))

    def test_the_wrong_kind_of_model_is_named(self):
        self.fails(1, "cannot write", "reply", "tfidf")
        self.fails(1, "writes replies", "index", "ltcm", "test.jsonl", "-o", "never")
        self.fails(2, "only ltcm has a gate", "reply", "nvtm+s2s", "--show-gates")
        self.fails(2, "only ltcm has a gate", "reply", "nvtm+s2s", "--gate", "sample")
        self.fails(2, "--decoding beam", "reply", "ltcm", "--beam-width", 5)
        self.rows("reply", "nvtm+s2s", "--beam-width", 2, stdin=PROMPTS)
        self.fails(2, "--decoding sample", "reply", "ltcm", "--top-k", 3)
        self.fails(2, "mlp encoder", "train", "-o", "x", "--model", "ltcm", "--encoder", "mlp")
        self.fails(1, "learns from pairs", "train", COMMENTS, "-o", "x", "--model", "s2s")


if __name__ == "__main__":
    unittest.main()
