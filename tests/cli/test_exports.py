"""Sites' exports through the program: what it says of them, and what a caller on a pipe gets."""

import json
import subprocess
import unittest
from pathlib import Path

from program import ARTICLES, COMMENTS, PROGRAM, ProgramTest, lines, run

SEEDS = Path(__file__).resolve().parents[1] / "fuzz/seeds"


class Exports(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        run("train", ARTICLES, COMMENTS, "-o", "model", "--model", "tfidf").check_returncode()

    def found(self, index, query):
        (row,) = self.rows("comment", "model", index, "-k", 100, stdin=query)
        return {hit["id"]: hit["text"] for hit in row["comments"]}

    def test_markup_is_not_words_and_personal_fields_are_not_stored(self):
        record = {"id": "a", "email": "reader@example.com", "ip": "203.0.113.9"}
        html = '<blockquote><a href="/x">Caf&eacute;</a></blockquote><code>&lt;div&gt;</code>'
        Path("site.json").write_text(json.dumps([{**record, "text": html}], indent=2))
        self.succeeds("index", "model", "site.json", "-o", "site")
        self.assertEqual(self.found("site", "blockquote href eacute"), {})
        for query in "café", "div":
            self.assertEqual(self.found("site", query), {"a": "Café\n\n<div>"})
        stored = b"".join(path.read_bytes() for path in Path("site").rglob("*") if path.is_file())
        self.assertIn("Café".encode(), stored)
        self.assertNotIn(b"example.com", stored)
        self.assertNotIn(b"203.0.113", stored)

    def test_a_dump_of_two_tables_needs_no_flag_and_gets_no_false_warning(self):
        files = SEEDS / "xml/comments.xml", SEEDS / "xml/posts.xml"
        result = run("index", "model", *files, "-o", "dump")
        self.assertIn("2 comments", result.stderr)
        self.assertNotIn("are articles", result.stderr)

    def test_each_kind_of_warning_is_one_line_for_all_files(self):
        for number in range(30):
            good = {"post_uid": number, "text": f"oven {number}"}
            bad = {"text": "x", "date": f"day {number}"}, {"text": [number]}
            spam = {"id": number, "text": "x", "spam": True}
            Path(f"{number:02}.jsonl").write_text(lines(good, spam, *bad))
        files = sorted(Path().glob("??.jsonl"))
        said = run("index", "model", *files, "-o", "many", "--skip-bad", "--force", "-q").stderr
        starts = (
            'comments with no "id": 30, the first at 00.jsonl:1;',
            "skipped as spam: 30, the first at 00.jsonl:2",
            "skipped 30 like 00.jsonl:3: the date 'day 0'",
            'skipped 30 like 00.jsonl:4: "text" must be text',
            "skipped 60 bad records of 120",
        )
        self.assertEqual(len(said.splitlines()), len(starts), said)
        for line, start in zip(said.splitlines(), starts):
            self.assertTrue(line.startswith("warning: " + start), line)

    def test_every_line_on_an_open_pipe_gets_its_row_in_order(self):
        self.succeeds("index", "model", COMMENTS, "-o", "index")
        flags = "--input-format", "jsonl", "--format", "jsonl", "--skip-bad"
        for command in ("comment", "model", "index"), ("rank", "model"):
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
            with subprocess.Popen([PROGRAM, *command, *flags], text=True, **pipes) as process:
                process.stdin.write(lines({"id": "a", "title": "oven", "deleted": True}))
                process.stdin.write('{"title": \n')
                process.stdin.flush()
                self.assertEqual(json.loads(process.stdout.readline())["id"], "a")
                self.assertIn("standard input:2", json.loads(process.stdout.readline())["error"])

    def test_a_draft_is_one_query(self):
        self.succeeds("index", "model", "-o", "few", stdin="A hot oven.\nA post's layout.\n")
        Path("draft.md").write_text("---\nlayout: post\ntitle: Crust\n---\nHeat the oven.\n\nWait.")
        (row,) = self.rows("comment", "model", "few", "draft.md")
        self.assertEqual([hit["text"] for hit in row["comments"]], ["A hot oven."])


if __name__ == "__main__":
    unittest.main()
