"""`index`, `comment` and `search` under mpirun, beside one process."""

import json
import os
import random
import shutil
import signal
import struct
import subprocess
import time
import unittest
from pathlib import Path

from program import ARTICLES, COMMENTS, PROGRAM, UNSEEN, lines, run, sample_threads
from ranks import MPIRUN, PATIENCE, RanksTest, process_of, run_on, start_on

RECORDS = [json.loads(line) for line in COMMENTS.read_text().splitlines()]
QUERY = lines({"title": "Knead the bread dough"})


def save_vectors(path, rows):
    header = str({"descr": "<f4", "fortran_order": False, "shape": (len(rows), len(rows[0]))})
    data = b"".join(struct.pack(f"{len(row)}f", *row) for row in rows)
    Path(path).write_bytes(b"\x93NUMPY\1\0v\0" + header.ljust(118).encode() + data)


def labelled(number, record):
    date = f"2024-03-{1 + number % 28:02}"
    return {**record, "article_id": str(number % 5), "tags": [f"t{number % 3}"], "date": date}


def files_in(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def shard_file(index, shard):
    segments = json.loads(Path(index, "manifest.json").read_text())["segments"]
    (entry,) = (entry for entry in segments if entry.get("shard", 0) == shard)
    return Path(index, f"segment-{entry['fingerprint']}.safetensors")


class Shards(RanksTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        run("train", ARTICLES, "-o", "model", "--epochs", 2).check_returncode()
        Path("labelled.jsonl").write_text(lines(*(labelled(*each) for each in enumerate(RECORDS))))
        # They have no ids. Each ties with a comment in another shard, but is no repeat.
        Path("ties.txt").write_text("".join(f"{record['text']} !\n" for record in RECORDS[::2]))
        call = "index", "model", "labelled.jsonl", "ties.txt", "-o"
        run(*call, "whole").check_returncode()
        for ranks in (2, 4):
            run_on(ranks, *call, f"shards{ranks}").check_returncode()

    def check_alike(self, ranks, *arguments, status=0, **options):
        """What the ranks print, to both streams, is what one process does."""
        alone = run(*arguments, **options)
        shared = run_on(ranks, *arguments, **options)
        self.assertEqual((alone.returncode, shared.returncode), (status, status), shared.stderr)
        self.assertEqual(shared.stdout, alone.stdout)
        if status == 0:
            self.assertEqual(shared.stderr, alone.stderr)
        else:
            self.assertIn(alone.stderr, shared.stderr)  # mpirun adds its own
        return alone

    def test_suggestions_are_those_of_one_process_to_the_byte(self):
        self.assertEqual(self.rows("info", "shards4")[0]["shards"], 4)
        for ranks, index, flags in (
            (2, "shards2", "-k 300 --format jsonl"),
            (4, "shards4", "--scorer topic --why --diversity 0.3 --format jsonl"),
            (2, "shards4", "--scorer lexical --tag t1,t2 --since 2024-03-09 --per-article 1"),
            (4, "shards2", "--block-list - --min-score 0.1 --why"),
            (2, "whole", "--exclude-own"),
        ):
            with self.subTest(ranks=ranks, index=index, flags=flags):
                rest, blocked = (UNSEEN, *flags.split()), {"stdin": "bread, dog\ntrain\n"}
                expected = self.succeeds("comment", "model", "whole", *rest, **blocked)
                self.assertGreater(len(expected), 2000)
                call = "comment", "model", index, *rest
                self.assertEqual(self.succeeds(*call, **blocked), expected)
                self.assertEqual(self.succeeds_on(ranks, *call, **blocked), expected)

    def test_sources_and_vectors_count_as_in_one_process(self):
        gauss = random.Random(0).gauss

        def embedded(record):
            return {**record, "vector": [gauss(0, 1) for _ in range(8)]}

        threads = sample_threads()[:40]
        # The articles come last, and so fall to another rank than most of their comments.
        comments = [{**c, "article_id": t["id"]} for t in threads for c in t.pop("comments")]
        odd = {
            "id": "odd",
            "title": "Bread",
            "vector": [1],
            "comments": [{"text": "oven", "vector": [1]}],
        }
        Path("site.jsonl").write_text(lines(*map(embedded, comments + threads), odd))
        call = "index", "model", "site.jsonl", "-o"
        self.assertIn("'odd'", self.check_alike(2, *call, "site", status=1).stderr)
        self.assertIn("40 articles", self.check_alike(2, *call, "site", "--skip-bad").stderr)
        self.succeeds(*call, "site-alone", "--skip-bad")
        queries = lines(*map(embedded, threads[::7]))
        for flags in ("--exclude-own",), ("--by-article", 3):
            expected = self.succeeds("comment", "model", "site-alone", *flags, stdin=queries)
            self.assertIn("https://example.com/baking", expected)
            found = self.succeeds_on(2, "comment", "model", "site", *flags, stdin=queries)
            self.assertEqual(found, expected)

    def test_a_pipe_is_answered_as_it_comes_until_a_rank_is_killed(self):
        shutil.copytree("shards2", "live")
        with start_on(2, "comment", "model", "live", "--format", "jsonl", "-k", 1) as job:

            def best():
                print(QUERY, end="", file=job.stdin, flush=True)
                return json.loads(job.stdout.readline())["comments"][0]["id"]

            first = best()
            for rank in (0, 1):
                mapped = Path(f"/proc/{process_of(job, rank)}/maps").read_text()
                held = [shard_file("live", shard).name in mapped for shard in (0, 1)]
                self.assertEqual(held, [rank == 0, rank == 1])
            self.succeeds("remove", "live", first)
            self.assertNotEqual(best(), first)
            os.kill(process_of(job, 1), signal.SIGKILL)
            self.assertEqual(job.wait(), 128 + signal.SIGKILL)
            self.assertRegex(job.stderr.read(), r"rank 1 .* signal 9")

    def test_every_rank_follows_a_requests_options(self):
        asked = [{"k": 2, "tag": ["t1"], "why": True}, {"block": [""]}, None, {"by-article": 2}]
        requests = lines(*({"title": "Knead the bread dough", "options": each} for each in asked))
        call = "comment", "model", "shards2", "--format", "jsonl"
        self.assertEqual(self.check_alike(2, *call, stdin=requests).stdout.count('"error"'), 1)

    def test_a_bad_article_is_skipped_or_ends_the_job_after_those_before_it(self):
        call, articles = ("comment", "model", "shards2"), QUERY + "{oops\n" + QUERY
        self.assertIn("bread", self.check_alike(2, *call, stdin=articles, status=1).stdout)
        self.assertIn("skipped 1", self.check_alike(2, *call, "--skip-bad", stdin=articles).stderr)

    def test_bad_comments_are_skipped_or_refused_as_by_one_process(self):
        nested = {"title": "Bread", "comments": [RECORDS[30], {"text": "bread anew"}]}
        pets = {"text": "cat"}, {"text": "ox"}
        ending = RECORDS[1], RECORDS[35], nested, {"title": "bare"}, {"text": "the"}, *pets
        Path("first.jsonl").write_text(lines(*pets, *RECORDS[:40], {"id": "44", "text": "a dog"}))
        Path("second.jsonl").write_text(lines(*pets, {"id": "44", "text": "hen"}))
        Path("third.jsonl").write_text(lines(*ending))
        Path("broken.jsonl").write_text(lines(*RECORDS[40:60]) + "{oops\n")
        files = "first.jsonl", "second.jsonl", "third.jsonl"
        call = "index", "model", *files, "broken.jsonl", "--skip-bad", "-o"
        self.assertIn("skipped 5 bad", self.check_alike(4, *call, "skipping").stderr)
        self.succeeds(*call, "alone")
        everything = UNSEEN, "-k", 99
        found = self.rows("comment", "model", "skipping", *everything)
        self.assertEqual(found, self.rows("comment", "model", "alone", *everything))

        before = files_in("skipping")
        Path("empty.txt").write_text("")
        for inputs, cause in (
            (files, "second.jsonl:3: the comment id '44' is used twice"),
            (["broken.jsonl"], "broken.jsonl:21"),
            (["empty.txt"], "left as it was"),
            (["second.jsonl"], "--force"),
        ):
            failed = self.check_alike(2, "index", "model", *inputs, "-o", "skipping", status=1)
            self.assertIn(cause, failed.stderr)
            self.assertEqual(files_in("skipping"), before)

    def test_more_ranks_than_comments(self):
        Path("two.txt").write_text("bread dough\nbread oven\n")
        self.check_alike(4, "index", "model", "two.txt", "-o", "two")
        self.assertIn("oven", self.check_alike(4, "comment", "model", "two", stdin=QUERY).stdout)

    def test_a_rank_killed_while_indexing_leaves_the_older_index(self):
        shutil.copytree("shards2", "older")
        Path("many.txt").write_text(
            "".join(f"{record['text']} {n}\n" for n in range(300) for record in RECORDS)
        )
        with start_on(2, "index", "model", "many.txt", "-o", "older") as job:
            deadline = time.monotonic() + PATIENCE
            while not self.holds_open(process_of(job, 1), "many.txt"):
                self.assertLess(time.monotonic(), deadline)
                time.sleep(0.005)
            os.kill(process_of(job, 1), signal.SIGKILL)
            self.assertEqual(job.wait(), 128 + signal.SIGKILL)
        self.assertLessEqual(files_in("shards2").items(), files_in("older").items())
        shutil.copy(shard_file("shards4", 1), "older")  # as if a rank had finished its own
        self.succeeds("index", "model", COMMENTS, "-o", "older")
        self.assertEqual(len(files_in("older")), 4)  # with the comments and the lock

    @staticmethod
    def holds_open(process, name):
        try:
            return any(fd.readlink().name == name for fd in Path(f"/proc/{process}/fd").iterdir())
        except FileNotFoundError:
            return False

    def test_a_missing_or_foreign_shard_is_named(self):
        shutil.copytree("shards2", "broken")
        path = shard_file("broken", 1).resolve()
        call = "comment", "model", "broken", UNSEEN
        shutil.copy(shard_file("shards4", 1), path)
        self.fails_on(2, 1, f"shard 1: {path}: the file is damaged", *call)
        path.unlink()
        self.fails_on(2, 1, f"shard 1: {path}: cannot open", *call)

    def test_a_script_on_each_rank_runs_other_commands_whole_and_sees_a_full_disk(self):
        script = f"""
            "$0" topics model >topics$PMIX_RANK
            "$0" comment model shards2 "{UNSEEN}" >/dev/full"""
        command = [*MPIRUN, "-n", "2", "sh", "-c", script, PROGRAM]
        result = subprocess.run(command, input="", capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, 1)
        self.assertEqual(result.stderr.count("each rank does the whole job"), 1)
        self.assertIn("cannot write to standard output", result.stderr)
        self.assertEqual(Path("topics1").read_text(), self.succeeds("topics", "model"))

    def test_vectors(self):
        dice = random.Random(1)
        pool = [[dice.randrange(3) for _ in range(4)] for _ in range(1001)]
        save_vectors("pool.npy", pool)
        save_vectors("few.npy", pool[:3])
        save_vectors("nan.npy", [*pool[:900], [float("nan")] * 4])
        self.check_alike(2, "search", "pool.npy", "pool.npy", "-k", 30, "--format", "jsonl")
        self.check_alike(4, "search", "few.npy", "pool.npy", "--batch", 100)
        self.fails_on(2, 1, "error: nan.npy: row 900 holds", "search", "nan.npy", "few.npy")
        self.fails_on(2, 2, "one process only", "search", "pool.npy", "pool.npy", "--recall", 0.9)


if __name__ == "__main__":
    unittest.main()
