"""A request's own "options", in a process that stays open."""

import json
import subprocess
import unittest
from pathlib import Path

from program import ARTICLES, COMMENTS, PROGRAM, ProgramTest, lines, run, sample_threads

BREAD = {"id": 7, "title": "Knead the bread dough"}
COMMENT = "comment", "model", "index"


class Requests(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        threads = sample_threads()
        for number, comment in enumerate(c for thread in threads for c in thread["comments"]):
            comment |= {"tags": [f"t{number % 3}"], "date": f"2024-03-{1 + number % 28:02}"}
        run("train", ARTICLES, COMMENTS, "-o", "model", "--epochs", 3).check_returncode()
        run("index", "model", "-o", "index", stdin=lines(*threads)).check_returncode()

    def check_like_flags(self, call, request, cases):
        """Each request with options is followed by one without."""
        requests = [
            each for options, _ in cases for each in (request | {"options": options}, request)
        ]
        answers = self.rows(*call, stdin=lines(*requests))
        (usual,) = self.rows(*call, stdin=lines(request))
        self.assertEqual(answers[1::2], [usual] * len(cases))
        for answer, (_, flags) in zip(answers[::2], cases, strict=True):
            self.assertEqual([answer], self.rows(*call, *flags.split(), stdin=lines(request)))
            self.assertNotEqual(answer, usual, flags)

    def test_options_do_what_their_flags_do_for_one_request(self):
        cases = [
            ({"k": 3, "tag": ["t1"]}, "-k 3 --tag t1"),
            ({"count": 2, "tags": "t0,t2", "since": None}, "-k 2 --tag t0,t2"),
            (
                {"since": "2024-03-20", "before": "2024-03-25"},
                "--since 2024-03-20 --before 2024-03-25",
            ),
            ({"why": True, "scorer": "lexical"}, "--why --scorer lexical"),
            ({"--by-article": 2}, "--by-article 2"),
            ({"by_article": 2, "k": 1}, "--by-article 2 -k 1"),
            ({"diversity": 0.7, "per-article": 1}, "--diversity 0.7 --per-article 1"),
            ({"block": ["dough"], "source-weight": 0}, "--block dough --source-weight 0"),
            ({"min-score": 99}, "--min-score 99"),
        ]
        self.check_like_flags(COMMENT, BREAD, cases)

    def test_rank_and_reply_take_them_too(self):
        thread = BREAD | {"comments": ["my dog", "bread dough"]}
        self.check_like_flags(("rank", "model"), thread, [({"why": True}, "--why")])
        texts = [json.loads(line)["text"] for line in COMMENTS.read_text().splitlines()[:40]]
        turns = lines(*({"prompt": text, "response": text} for text in texts))
        self.succeeds("train", "-o", "writer", "--model", "s2s", "--epochs", 1, stdin=turns)
        cases = [({"n": 2, "decoding": "sample", "seed": 4}, "-n 2 --decoding sample --seed 4")]
        self.check_like_flags(("reply", "writer"), BREAD, cases)
        (row,) = self.rows("reply", "writer", stdin=lines(BREAD | {"options": {"gate": "sample"}}))
        self.assertIn("only ltcm", row["error"])

    def test_a_request_overrides_a_flag_but_cannot_lift_a_block(self):
        Path("blocked.txt").write_text("bread\n")
        flags = "--block", "dough", "--block-list", "blocked.txt", "--why", "--tag", "t0"
        options = {"block": ["knead"], "why": False, "tag": []}
        self.assertEqual(
            self.rows(*COMMENT, *flags, stdin=lines(BREAD | {"options": options})),
            self.rows(*COMMENT, "--block", "dough,bread,knead", stdin=lines(BREAD)),
        )

    def test_a_wrong_one_gets_an_error_at_once_and_the_process_goes_on(self):
        command = [PROGRAM, *COMMENT, "--format", "jsonl"]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as process:

            def ask(options):
                print(json.dumps(BREAD | {"options": options}), file=process.stdin, flush=True)
                return json.loads(process.stdout.readline())

            for options, cause in [
                ({"kk": 3}, "no option 'kk'"),
                ({"": 3}, "no option ''"),
                ({"block-list": "blocked.txt"}, "no option"),
                ({"threads": 1}, "no option"),
                ({"k": 0}, "at least 1"),
                ({"k": -1}, "whole number"),
                ({"k": 10**9}, "-k must be from"),
                ({"k": "3"}, "needs a number"),
                ({"k": [3]}, "needs a number"),
                ({"why": 1}, "true or false"),
                ({"tag": [["a"]]}, "needs a text"),
                ({"scorer": "best"}, "one of hybrid"),
                ({"since": "2025-01-01", "before": "2024-01-01"}, "range is empty"),
                ({"block": [" "]}, "holds no word"),
                ([1], "JSON object"),
                ("k=3", "JSON object"),
            ]:
                row = ask(options)
                self.assertEqual(row["id"], 7)
                self.assertIn(cause, row["error"])
                self.assertEqual(len(ask({"k": 2})["comments"]), 2)
            process.stdin.close()
            self.assertIn('16 requests had wrong "options"', process.stderr.read())
        self.assertEqual(process.returncode, 0)

    def test_other_uses_of_the_name_can_be_left_alone(self):
        usual = self.rows(*COMMENT, stdin=lines(BREAD))
        poll = lines(BREAD | {"options": ["yes", "no"]})
        self.assertEqual(self.rows(*COMMENT, "--field", "options=", stdin=poll), usual)
        Path("poll.csv").write_text(f"id,title,options\n7,{BREAD['title']},yes\n")
        self.assertEqual(self.rows(*COMMENT, "poll.csv")[0]["comments"], usual[0]["comments"])


if __name__ == "__main__":
    unittest.main()
