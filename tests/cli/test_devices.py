"""Runs each command with --device cuda, on the emulator or on a GPU, beside the CPU."""

import json
import sys
import unittest

from program import ARTICLES, COMMENTS, UNSEEN, ProgramTest, lines, run

SMALL = [
    "--tokenizer",
    "whitespace",
    "--topics",
    6,
    "--hidden",
    8,
    "--max-terms",
    150,
    "--epochs",
    3,
]
CUDA = ["--device", "cuda"]


class Devices(ProgramTest):
    def assert_close(self, first, second, tolerance=1e-4):
        def scores(rows):
            return {(row["id"], c["id"]): c["score"] for row in rows for c in row["comments"]}

        first, second = scores(first), scores(second)
        self.assertGreater(len(first), 100)
        self.assertEqual(first.keys(), second.keys())
        self.assertTrue(all(abs(first[pair] - second[pair]) < tolerance for pair in first))

    def test_files_move_between_devices(self):
        pool = "".join(COMMENTS.read_text().splitlines(keepends=True)[::20])
        for maker, user in ((CUDA, []), ([], CUDA)):
            self.succeeds("train", ARTICLES, "-o", "model", *SMALL, *maker)
            self.succeeds("index", "model", "-o", "made", *maker, stdin=pool)
            self.succeeds("index", "model", "-o", "other", *user, stdin=pool)
            for scorer in ("topic", "hybrid"):
                query = [UNSEEN, "-k", 99, "--scorer", scorer]
                expected = self.rows("comment", "model", "made", *query, *maker)
                for index in ("made", "other"):
                    self.assert_close(self.rows("comment", "model", index, *query, *user), expected)

        self.succeeds("embed", "model", ARTICLES, "-o", "v.npy", *CUDA)
        self.assertEqual(
            self.rows("search", "v.npy", "v.npy", *CUDA), self.rows("search", "v.npy", "v.npy")
        )

    def test_the_other_networks_train_as_on_the_cpu(self):
        comments = [json.loads(line)["text"] for line in COMMENTS.read_text().splitlines()]
        threads = lines(
            *(
                {"title": comments[i], "comments": comments[i + 1 : i + 10]}
                for i in range(0, 912, 76)
            )
        )
        for model in (["nvdm"], ["ir"], ["ir", "--encoder", "cnn"], ["nvtm+ir"]):
            ranked = []
            for device in ([], CUDA):
                self.succeeds(
                    "train", "-o", "other.model", *SMALL, "--model", *model, *device, stdin=threads
                )
                ranked.append(
                    self.rows("rank", "other.model", "--scorer", "topic", *device, stdin=threads)
                )
            self.assert_close(*ranked, tolerance=0.01)

    def test_a_model_replies_as_on_the_cpu(self):
        texts = [json.loads(line)["text"] for line in COMMENTS.read_text().splitlines()[:7]]
        turns = lines(*({"prompt": texts[i], "response": texts[i + 1]} for i in range(6)))
        for model in ("ltcm", "nvtm+s2s"):
            self.succeeds("train", "-o", "writer", *SMALL, "--model", model, *CUDA, stdin=turns)
            call = "reply", "writer", "-n", 2, "--keep-duplicates"
            here, there = (self.rows(*call, *d, stdin=texts[0])[0]["replies"] for d in ([], CUDA))
            self.assertEqual(len(here), 2)
            for ours, theirs in zip(here, there, strict=True):
                self.assertEqual(ours["text"], theirs["text"])
                self.assertLess(abs(ours["score"] - theirs["score"]), 1e-2)

    def test_the_self_test_passes(self):
        self.assertRegex(
            self.succeeds("selftest", *CUDA),
            r"(?s)ok +search.*ok +choice of words.*\n(\d+) of \1 checks passed",
        )


if __name__ == "__main__":
    trial = run("search", "-", "-", *CUDA)
    if "NVIDIA" in trial.stderr:
        print("skipped:", trial.stderr)
        sys.exit(77)
    unittest.main()
