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
