"""`train` under mpirun. With the argument `cuda`, only the test of that device."""

import json
import os
import re
import signal
import struct
import sys
import time
import unittest
from pathlib import Path

from program import ARTICLES, COMMENTS, lines
from ranks import PATIENCE, RanksTest, process_of, run_on, start_on

SMALL = ["--topics", 6, "--hidden", 16, "--max-terms", 150, "--threads", 1]


def weights_in(path):
    """The float tensors of a safetensors file, less the rotation and what is seen through it."""
    data = Path(path).read_bytes()
    start = 8 + struct.unpack_from("<Q", data)[0]
    return {
        name: memoryview(data[start:][slice(*entry["data_offsets"])]).cast("f").tolist()
        for name, entry in json.loads(data[8:start]).items()
        if entry.get("dtype") == "F32" and name.split(".")[0] not in ("space", "articles")
    }


def conversation(turns):
    texts = [json.loads(line)["text"] for line in COMMENTS.read_text().splitlines()]
    return lines(*({"prompt": texts[i], "response": texts[i + 1]} for i in range(turns)))


class MatchingTest(RanksTest):
    def assert_close(self, found, wanted, tolerance, what):
        for ours, theirs in zip(found, wanted, strict=True):
            self.assertLess(abs(ours - theirs), tolerance * (1 + abs(theirs)), what)

    def assert_same_weights(self, found, wanted):
        found, wanted = weights_in(found), weights_in(wanted)
        self.assertGreater(len(wanted), 5)
        for name, values in wanted.items():
            self.assert_close(found[name], values, 1e-3, name)

    def assert_ranks_match(self, counts, *call, device="cpu"):
        wanted = [row["loss"] for row in self.rows("train", *call, "-o", "one")]
        for ranks in counts:
            flags = "-o", "many", "--format", "jsonl", "--device", device
            rows = self.succeeds_on(ranks, "train", *call, *flags).splitlines()
            self.assert_close([json.loads(row)["loss"] for row in rows], wanted, 1e-4, "loss")
            self.assert_same_weights("many", "one")


class Training(MatchingTest):
    def test_two_and_four_ranks_match_one_process_after_50_steps(self):
        steps = "--batch", 104, "--epochs", 5
        self.assert_ranks_match((2, 4), ARTICLES, COMMENTS, *SMALL, *steps)
        Path("turns.jsonl").write_text(conversation(100))
        steps = "--batch", 10, "--epochs", 5, "--learning-rate", 0.001, "--max-length", 8
        self.assert_ranks_match((2,), "turns.jsonl", "--model", "ltcm", *SMALL, *steps)

    def test_each_rank_holds_its_share_and_all_get_the_stop_words_of_rank_0(self):
        call = "train", COMMENTS, "--model", "bm25", "--stop-words", "-", "-o"
        told = run_on(4, *call, "shared", stdin="bread\n").stderr
        most = re.search(r"912 comments or lines on 4 ranks; none holds more than (\d+)", told)
        self.assertLess(int(most[1]), 912 / 3)
        self.succeeds(*call, "alone", stdin="bread\n")
        self.assertEqual(Path("shared").read_bytes(), Path("alone").read_bytes())

    def test_more_ranks_than_records(self):
        Path("three.txt").write_text("red green blue\ngreen blue black\nblack white red\n")
        self.assert_ranks_match((4,), "three.txt", *SMALL, "--epochs", 2)

    def test_a_killed_rank_ends_the_job_and_the_checkpoint_resumes_on_other_ranks(self):
        call = "train", ARTICLES, COMMENTS, *SMALL, "--epochs", 30, "--learning-rate", 0.0005
        with start_on(2, *call, "-o", "broken", "--checkpoint-every", 0) as job:
            deadline = time.monotonic() + PATIENCE
            while not Path("broken.checkpoint").exists() and time.monotonic() < deadline:
                time.sleep(0.002)
            os.kill(process_of(job, 1), signal.SIGKILL)
            self.assertRegex("".join(job.communicate()), r"rank 1 .* signal 9")
        self.assertNotEqual(job.returncode, 0)
        self.assertFalse(Path("broken").exists())
        self.assertGreater(self.rows("info", "broken.checkpoint")[0]["step"], 0)
        Path("broken.checkpoint.partial-1-0").write_text("cut short")
        self.succeeds_on(3, *call, "-o", "broken", "--resume")
        self.succeeds(*call, "-o", "unbroken")
        self.assert_same_weights("broken", "unbroken")
        self.assertEqual(list(Path().glob("broken.*")), [])

    def test_a_rank_or_a_job_that_is_asked_to_stop_leaves_a_checkpoint(self):
        for name, stop in (
            ("rank", lambda job: os.kill(process_of(job, 1), signal.SIGTERM)),
            ("job", lambda job: job.send_signal(signal.SIGUSR1)),
        ):
            with start_on(2, "train", ARTICLES, *SMALL, "--epochs", 100_000, "-o", name) as job:
                next(line for line in job.stderr if line.startswith("epoch"))
                stop(job)
                self.assertIn(f"--resume goes on from {name}.checkpoint", job.communicate()[1])
            self.assertEqual(job.returncode, 130)
            self.assertGreater(self.rows("info", f"{name}.checkpoint")[0]["step"], 0)

    def test_bad_input_ends_the_job_with_the_cause(self):
        Path("bad.jsonl").write_text(COMMENTS.read_text() + '{"text": \n')
        call = "train", "bad.jsonl", "-o", "bad", *SMALL, "--epochs", 1
        self.fails_on(2, 1, "bad.jsonl:913", *call)
        self.assertFalse(Path("bad").exists())
        self.succeeds_on(2, *call, "--skip-bad")
        self.fails_on(2, 2, "name files", "train", "-o", "bad")
        self.fails_on(2, 2, "lda trains in one process", *call, "--model", "lda")


class OnCuda(MatchingTest):
    def test_ranks_with_a_device_each_match_one_process_on_the_cpu(self):
        Path("turns.jsonl").write_text(conversation(12))
        for model in ("nvtm+ir", "ltcm"):
            flags = "--model", model, "--batch", 6, "--epochs", 1, "--max-length", 4
            gentle = "--learning-rate", 0.0003
            self.assert_ranks_match((2,), "turns.jsonl", *SMALL, *flags, *gentle, device="cuda")


if __name__ == "__main__":
    unittest.main(argv=[__file__, "OnCuda" if sys.argv[1:] == ["cuda"] else "Training"])
