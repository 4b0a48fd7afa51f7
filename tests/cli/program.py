"""Runs the program under test, which the variable PROGRAM names."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

PROGRAM = Path(os.environ["PROGRAM"]).resolve()
SAMPLE = Path(__file__).resolve().parents[2] / "examples/sample"
ARTICLES, COMMENTS, UNSEEN = (
    SAMPLE / f"{name}.jsonl" for name in ("articles", "comments", "unseen")
)


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def sample_threads():
    """The sample as a site: each article has a url, and a share of the comments on its subject."""
    articles, comments = (
        [json.loads(line) for line in path.read_text().splitlines()]
        for path in (ARTICLES, COMMENTS)
    )
    for article in articles:
        subject, number = article["id"].split("-")
        on_subject = [comment for comment in comments if comment["id"].startswith(f"{subject}-")]
        article["url"] = f"https://example.com/{article['id']}"
        article["comments"] = on_subject[int(number) - 1 :: 10]
    return articles


def run(*arguments, stdin="", **options):
    command = [PROGRAM, *map(str, arguments)]
    return subprocess.run(
        command, input=stdin, capture_output=True, encoding="utf-8", check=False, **options
    )


class ProgramTest(unittest.TestCase):
    """Works in a folder of its own."""

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        os.chdir(folder.name)

    def succeeds(self, *arguments, **options):
        result = run(*arguments, **options)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def rows(self, *arguments, **options):
        output = self.succeeds(*arguments, "--format", "jsonl", **options)
        return [json.loads(line) for line in output.splitlines()]

    def fails(self, status, cause, *arguments, **options):
        result = run(*arguments, **options)
        self.assertEqual(result.returncode, status, result.stderr)
        self.assertIn(cause, result.stderr)
