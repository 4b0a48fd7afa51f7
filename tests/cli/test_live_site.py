"""A site's day: an index that changes, filters, a process kept open, and training that stops."""

import gzip
import json
import signal
import subprocess
import unittest
from pathlib import Path

from program import ARTICLES, COMMENTS, PROGRAM, ProgramTest, lines, run

TABLE = """Key;Message;Post;Section;Posted
1;Knead the bread dough well;p1;food;25/03/2024
2;Bread dough, you idiots;p1;Food, rants;26/03/2024
3;Bread needs a hot oven;p2;tips;27/03/2024
4;KNEAD the bread  dough well;p3;tips;
"""
NAMES = "id=key", "text=message", "article_id=post", "tags=section", "date=posted"
FIELDS = [word for name in NAMES for word in ("--field", name)]
QUERY = lines({"id": "p1", "title": "Knead bread dough"})


class LiveSite(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        run("train", ARTICLES, "-o", "model", "--epochs", 2).check_returncode()
        Path("export.csv.gz").write_bytes(gzip.compress(TABLE.encode()))

    def setUp(self):
        call = "index", "model", "export.csv.gz", "-o", "index", *FIELDS
        self.succeeds(*call, "--date-format", "%d/%m/%Y")

    def ids(self, *flags):
        (row,) = self.rows("comment", "model", "index", "--scorer", "lexical", *flags, stdin=QUERY)
        return "".join(comment["id"] for comment in row["comments"])

    def test_filters(self):
        Path("blocked.txt").write_text("\ufeffIdiot\r\nhot oven\r\n")
        cases = {
            "": "123",
            "--tag FOOD": "12",
            "--tag tips,rants": "423",
            "--since 2024-03-26": "23",
            "--since 2024-03-26 --before 2024-03-27": "2",
            "--block idiot -k 2": "13",
            "--block-list blocked.txt": "1",
            "--min-score 0.45": "1",
            "--exclude-own": "43",
            "--per-article 1": "13",
            "--diversity 0.9 -k 2": "13",
        }
        self.assertEqual({flags: self.ids(*flags.split()) for flags in cases}, cases)
        self.fails(2, "needs a date", "comment", "model", "index", "--since", "03/04/24")
        self.fails(2, "1000000", "comment", "model", "index", "-k", 10**7)
        self.fails(0, '"tags"', "comment", "model", "index", "--tag", "none", stdin=QUERY)

    def test_an_open_process_answers_each_line_and_sees_each_change(self):
        call = [PROGRAM, "comment", "model", "index", "--format", "jsonl", "-k", "1"]
        with subprocess.Popen(
            call, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as server:

            def best():
                print(QUERY, end="", file=server.stdin, flush=True)
                return json.loads(server.stdout.readline())["comments"][0]

            first = best()
            self.assertEqual((first["tags"], first["date"]), (["food"], "2024-03-25T00:00:00Z"))
            self.fails(0, "1 of the ids are not in", "remove", "index", 1, "absent")
            self.assertEqual(best()["id"], "4")
            self.succeeds("add", "model", "index", stdin=lines({"id": 4, "text": "My dog"}))
            self.succeeds("compact", "index")
            self.assertEqual(best()["id"], "2")
        self.assertFalse(any(b"nead" in path.read_bytes() for path in Path("index").iterdir()))
        (index,), (model,) = self.rows("info", "index"), self.rows("info", "model")
        self.assertEqual((index["comments"], index["removed"], index["segments"]), (3, 0, 1))
        self.assertEqual(index["model_fingerprint"], model["model_fingerprint"])

    def test_added_lines_never_take_the_place_of_others(self):
        self.succeeds("add", "model", "index", stdin="A dog\nA cat\n")
        self.succeeds("remove", "index", stdin="2\r\n3\r\n")
        self.assertEqual(self.rows("info", "index")[0]["comments"], 4)

    def test_a_bad_record_stops_the_run_or_is_counted(self):
        self.fails(
            1, "export.csv.gz:2: the date", "add", "model", "index", "export.csv.gz", *FIELDS
        )
        text = lines({"id": 7, "text": "dog"}) + "{cut\n" + lines({"id": 7, "text": "cat"})
        self.fails(1, "input:2:", "add", "model", "index", stdin=text)
        self.assertEqual(self.rows("info", "index")[0]["comments"], 4)
        self.fails(
            0, "skipped 2 bad records of 3", "add", "model", "index", "--skip-bad", stdin=text
        )
        self.fails(1, "all 1 records are bad", "add", "model", "index", "--skip-bad", stdin='{"\n')
        self.fails(0, 'no record has "nope"', "rank", "model", "--field", "id=nope", stdin=QUERY)
        self.assertEqual(self.rows("info", "index")[0]["comments"], 5)

    def test_ctrl_c_keeps_a_checkpoint_that_resumes_to_the_same_bytes(self):
        flags = ARTICLES, "--epochs", "400", "--hidden", "16", "--max-terms", "200"
        with subprocess.Popen(
            [PROGRAM, "train", *flags, "-o", "broken"], stderr=subprocess.PIPE, text=True
        ) as trainer:
            next(line for line in trainer.stderr if line.startswith("epoch"))
            trainer.send_signal(signal.SIGINT)
            self.assertIn("--resume goes on from broken.checkpoint", trainer.stderr.read())
        self.assertEqual(trainer.returncode, 130)
        self.assertFalse(Path("broken").exists())
        self.assertGreater(self.rows("info", "broken.checkpoint")[0]["step"], 0)
        self.fails(1, "seed=3", "train", *flags, "-o", "broken", "--resume", "--seed", 3)
        self.succeeds("train", *flags, "-o", "broken", "--resume")
        self.succeeds("train", *flags, "-o", "unbroken")
        self.assertTrue(Path("broken").read_bytes() == Path("unbroken").read_bytes())
        self.assertEqual(list(Path().glob("*.checkpoint")), [])

    def test_a_model_is_trained_further(self):
        self.succeeds("train", COMMENTS, "--from", "model", "-o", "further", "--epochs", 1)
        self.assertEqual(self.rows("topics", "further"), self.rows("topics", "model"))
        self.fails(1, "another model", "comment", "further", "index")
        self.fails(2, "keeps its network", "train", "--from", "model", "-o", "x", "--topics", 5)
        self.fails(1, "also an input", "train", COMMENTS, "--from", "model", "-o", "model")


if __name__ == "__main__":
    unittest.main()
