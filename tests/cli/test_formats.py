"""The files of every format version still open, and give the answers that they gave."""

import json
import os
import shutil
import sys
import unittest
from pathlib import Path

from program import PROGRAM, ProgramTest, lines

FORMATS = Path(__file__).resolve().parents[1] / "formats"
sys.path.append(str(FORMATS))
import make  # noqa: E402


class Formats(ProgramTest):
    def assert_alike(self, found, stored):
        """Scores may move by rounding, and fields may be added."""
        if isinstance(stored, dict):
            for key in stored:
                self.assert_alike(found[key], stored[key])
        elif isinstance(stored, list):
            for pair in zip(found, stored, strict=True):
                self.assert_alike(*pair)
        elif isinstance(stored, float):
            self.assertLess(abs(found - stored), 1e-3)
        else:
            self.assertEqual(found, stored)

    def test_every_version_opens_whole(self):
        home = Path.cwd()
        versions = sorted(FORMATS.glob("[1-9]*"))
        for count, version in enumerate(versions, 1):
            os.chdir(home)
            newest = {path.name: path for older in versions[:count] for path in older.iterdir()}
            os.mkdir(version.name)
            os.chdir(version.name)
            for name, path in newest.items():
                (shutil.copytree if path.is_dir() else shutil.copy)(path, name)
            self.assertEqual(self.rows("info", "index")[0]["version"], int(version.name))
            self.assert_alike(make.answers(PROGRAM), json.loads(Path("answers.json").read_text()))
            for writer in map(make.name_of, make.WRITERS):
                (ranked,) = self.rows("rank", writer, stdin=lines(make.QUERY))
                (written,) = self.rows("reply", writer, stdin=lines(make.QUERY))
                self.assertEqual(len({hit["score"] for hit in ranked["comments"]}), 3)
                self.assertTrue(written["replies"])
            for path in [*Path().iterdir(), *Path("index").iterdir()]:
                if path.name != "answers.json":
                    self.assertIn("topiccomment", self.rows("info", path)[0]["format"])

            self.succeeds("add", "nvtm", "index", stdin=lines({"id": 0, "text": "c1"}))
            self.succeeds("compact", "index")
            facts = self.rows("info", "index")[0]
            self.assertEqual((facts["comments"], facts["version"]), (6, len(versions)))
            self.succeeds(*make.training("nvtm", "nvtm"), "--resume", stdin=make.corpus())


if __name__ == "__main__":
    unittest.main()
