"""Runs the program as a user does, on the bundled sample."""

import math
import os
import pty
import resource
import signal
import struct
import subprocess
import unittest
from importlib.util import find_spec
from pathlib import Path

from program import ARTICLES, COMMENTS, PROGRAM, UNSEEN, ProgramTest, lines, run


def write_npy(path, rows):
    header = str({"descr": "<f4", "fortran_order": False, "shape": (len(rows), len(rows[0]))})
    data = b"".join(struct.pack(f"{len(row)}f", *row) for row in rows)
    Path(path).write_bytes(b"\x93NUMPY\1\0v\0" + header.ljust(118).encode() + data)


class CommandLine(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.training = run("train", ARTICLES, COMMENTS, "-o", "model", "--epochs", 40)
        cls.training.check_returncode()
        run("index", "model", COMMENTS, "-o", "index").check_returncode()

    def test_the_self_test_passes(self):
        self.assertIn("46 of 46 checks passed", self.succeeds("selftest"))

    def test_cuda_with_no_gpu_is_a_clear_error(self):
        hidden = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
        self.fails(1, "use the CPU (--device cpu)", "selftest", "--device", "cuda", env=hidden)

    def test_unseen_articles_get_comments_on_their_subject(self):
        rows = self.rows("comment", "model", "index", UNSEEN, "-k", 5, "--scorer", "topic")
        fits = [
            c["id"].split("-")[0] == row["id"].split("-")[0]
            for row in rows
            for c in row["comments"]
        ]
        self.assertEqual(len(fits), 60)
        self.assertGreaterEqual(sum(fits), 55)

    def test_training_reports_each_epoch_on_standard_error(self):
        self.assertRegex(self.training.stderr, r"epoch 40/40  loss [\d.]+  KL [\d.]+")
        self.assertNotIn("\x1b", self.training.stderr)
        self.assertEqual(self.training.stdout, "")

    def test_a_terminal_gets_a_bar_with_the_time_left(self):
        screen, terminal = pty.openpty()
        command = [PROGRAM, "train", ARTICLES, "-o", "short", "--epochs", "2"]
        subprocess.run(command, stderr=terminal, check=True)
        self.assertRegex(os.read(screen, 4096).decode(), r"training \[[#.]+\] \d+%, \d+ s left")
        os.close(screen)
        os.close(terminal)

    def test_topics_are_readable(self):
        topics = [set(row["words"]) for row in self.rows("topics", "model")]
        self.assertTrue(any({"bread", "dough", "loaf"} <= words for words in topics))

    def test_rank_returns_every_comment(self):
        record = {"title": "Baking bread", "comments": ["", "My dog barks", "Knead the dough"]}
        (row,) = self.rows("rank", "model", stdin=lines(record))
        self.assertEqual([c["id"] for c in row["comments"]], ["1#3", "1#2", "1#1"])
        record["comments"] = [{"id": "x", "text": "a"}] * 2
        self.fails(
            1, "input:1: the comment id 'x' is used twice", "rank", "model", stdin=lines(record)
        )

    def test_an_unknown_article_gets_an_empty_flagged_row(self):
        rows = self.rows("comment", "model", "index", stdin="the zzzz\n")
        self.assertEqual(rows, [{"id": "1", "comments": [], "no_known_words": True, "weak": True}])

    def test_ids_and_text_come_back_unchanged_and_inert(self):
        comment = {"id": 9007199254740993, "text": "bread \x1b[2J\x9b\u202e\n<script>=1+1"}
        self.succeeds("index", "model", "-o", "odd", stdin=lines(comment))
        (row,) = self.rows("comment", "model", "odd", stdin="dough")
        self.assertEqual([{key: c[key] for key in comment} for c in row["comments"]], [comment])
        shown = self.succeeds("comment", "model", "odd", "-", stdin="dough")
        self.assertIn(r"[9007199254740993] bread \u001b[2J\u009b\u202e <script>=1+1", shown)

    def test_what_is_left_unread_is_reported(self):
        cases = [
            (
                '"content" is not read',
                ["comment", "model", "index"],
                lines({"title": "A", "content": "a dog"}),
            ),
            (
                "the id r1",
                ["index", "model", "-o", "some"],
                lines({"id": "r1", "title": "A", "text": "dog"}, {"text": "cat"}),
            ),
            ('no "comments"', ["rank", "model"], lines({"title": "A", "replies": ["dog"]})),
            ("1 blank lines", ["embed", "model", "-o", "gaps.npy"], "bread\n\ndog\n"),
        ]
        for warning, arguments, text in cases:
            self.fails(0, warning, *arguments, stdin=text)

    def test_chinese_works_from_raw_text(self):
        texts = ["足球比赛今天开始", "球员在比赛中进球", "面包需要面粉和酵母", "烤箱里的面包很香"]
        self.succeeds("train", "-o", "zh", stdin="\n".join(texts))
        words = {word for row in self.rows("topics", "zh") for word in row["words"]}
        self.assertLessEqual({"比赛", "面包"}, words)

    def test_embedded_vectors_find_themselves(self):
        self.succeeds("embed", "model", UNSEEN, "-o", "unseen.npy")
        write_npy("many.npy", [[math.cos(n), math.sin(n)] for n in range(600)])
        for vectors, said in (("many.npy", r"recall@1 is [01]\.\d+"), ("unseen.npy", "exactly")):
            approximate = run("search", vectors, vectors, "-k", 1, "--recall", 0.9)
            self.assertEqual(approximate.returncode, 0)
            self.assertRegex(approximate.stderr, said)
        self.fails(2, "recall must be", "search", "unseen.npy", "unseen.npy", "--recall", 95)
        rows = self.rows("search", "unseen.npy", "unseen.npy", "-k", 99, "--batch", 5)
        self.assertEqual(
            [(r["query"], r["ids"][0], len(r["ids"])) for r in rows],
            [(q, q, 12) for q in range(12)],
        )

    def test_comment_tells_the_recall_that_it_measured_or_why_it_is_exact(self):
        call = "comment", "model", "index", UNSEEN, "--recall"
        approximate = run(*call, 0.8)
        self.assertRegex(approximate.stderr, r"recall@10 is [01]\.\d+ .* on \d+ of the model's")
        self.assertEqual(len(approximate.stdout.splitlines()), 12 * 11)
        lexical = run(*call, 0.8, "--scorer", "lexical")
        self.assertIn("searching exactly, with a recall of 1: only the hybrid", lexical.stderr)
        self.assertEqual(lexical.stdout, self.succeeds(*call[:-1], "--scorer", "lexical"))
        self.assertEqual(self.succeeds(*call, 1), self.succeeds(*call[:-1]))
        self.fails(2, "recall must be", *call, 95)

    def test_bad_vectors_are_named(self):
        write_npy("good.npy", [[1, 2]])
        write_npy("wide.npy", [[1, 2, 3]])
        write_npy("nan.npy", [[1, 2], [float("nan"), 0]])
        self.fails(1, "nan.npy: row 1", "search", "nan.npy", "good.npy")
        self.fails(1, "nan.npy: row 1", "search", "good.npy", "nan.npy")
        self.fails(1, "wide.npy has 3 dimensions", "search", "good.npy", "wide.npy")

    def test_wrong_calls_exit_2_and_help_exits_0(self):
        commands = "train", "index", "comment", "rank", "topics", "embed", "search", "evaluate"
        for command in commands:
            self.assertIn(f"topiccomment {command}", self.succeeds(command, "--help"))
        self.fails(2, "Usage")
        self.fails(2, "--output", "train", COMMENTS)
        self.fails(2, "whole number", "comment", "model", "index", "-k", -1)
        self.fails(2, "topics must be", "train", "-o", "m", "--topics", 10**9)

    def test_bad_input_leaves_files_as_they_were(self):
        def snapshot():
            return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

        def small_disk():
            resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999))

        Path("data.txt").write_text("bread dough\ndog walk\n")
        before = snapshot()
        self.fails(1, "is also an input", "train", "data.txt", "-o", "./data.txt")
        self.fails(1, "is also an input", "embed", "model", "data.txt", "-o", "model")
        self.fails(1, "another kind of file", "train", "-o", "data.txt", COMMENTS)
        self.fails(1, "another kind of file", "embed", "model", COMMENTS, "-o", "data.txt")
        self.fails(1, "no comment", "index", "model", "-o", "index")
        self.fails(1, "absent: cannot open", "train", "absent", "-o", "model")
        self.fails(1, "is not a topiccomment model", "topics", "data.txt")
        self.fails(
            1,
            "comments.jsonl:1: the comment id",
            "index",
            "model",
            COMMENTS,
            COMMENTS,
            "-o",
            "index",
        )
        self.fails(1, "no comment", "index", "model", ARTICLES, "-o", "index")
        self.fails(1, "learning rate", "train", ARTICLES, "-o", "model", "--learning-rate", 1000)
        self.fails(1, "cannot write", "train", "data.txt", "-o", "model", preexec_fn=small_disk)
        self.fails(
            1, "cannot write", "index", "model", COMMENTS, "-o", "index", preexec_fn=small_disk
        )
        self.assertTrue(snapshot() == before)

    def test_an_index_survives_a_killed_writer(self):
        before = self.rows("comment", "model", "index", UNSEEN)
        with subprocess.Popen(
            [PROGRAM, "index", "model", "-o", "index"], stdin=subprocess.PIPE
        ) as writer:
            writer.stdin.write(
                b"bread and dough\n" * 20000
            )  # more than a pipe holds: it is at work
            writer.stdin.flush()
            writer.send_signal(signal.SIGKILL)
        self.assertEqual(self.rows("comment", "model", "index", UNSEEN), before)
        self.succeeds("index", "model", COMMENTS, "-o", "index")

    @unittest.skipUnless(
        find_spec("safetensors") or "CI" in os.environ, "needs safetensors and NumPy"
    )
    def test_python_opens_the_files(self):
        import numpy
        from safetensors.numpy import load_file

        self.assertEqual(load_file("model")["space.rotation"].shape, (20, 20))
        self.succeeds("embed", "model", COMMENTS, "-o", "comments.npy")
        (segment,) = Path("index").glob("segment-*")
        tensors = load_file(segment)
        vectors = tensors["dense.rows"] * tensors["dense.scales"][:, None]
        terms = numpy.diff(tensors["terms.starts"])[:, None]
        damped = numpy.load("comments.npy") * terms / numpy.hypot(terms, 4)
        self.assertLess(numpy.abs(vectors - damped).max(), 2e-5)


if __name__ == "__main__":
    unittest.main()
