"""The manual's commands run as written, its links lead somewhere, and the course keeps its form."""

import csv
import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from markdown_blocks import blocks

ROOT = Path(__file__).resolve().parents[2]
SAMPLE = ROOT / "examples/sample"
# These build or install, as the package's tests and this very run have done.
NOT_RUN = re.compile(r"(cmake|cpack|sudo apt|export PATH=|scripts/|build/)")


def sample(name):
    return [json.loads(line) for line in (SAMPLE / name).read_text().splitlines()]


def write_the_readers_files(folder):
    """What the pages take the reader to have: here, the sample's first two subjects."""
    articles, comments = sample("articles.jsonl")[:20], sample("comments.jsonl")[:152]
    unseen = sample("unseen.jsonl")[:2]
    texts = [comment["text"] for comment in comments]
    for name, records in {
        "articles.jsonl": articles,
        "comments.jsonl": comments,
        "new-articles.jsonl": unseen,
        "held-out.jsonl": [a | {"comments": comments[n::20]} for n, a in enumerate(articles)],
        "turns.jsonl": [{"prompt": a, "response": b} for a, b in zip(texts[:40], texts[1:])],
    }.items():
        (folder / name).write_text("".join(json.dumps(record) + "\n" for record in records))
    (folder / "prompts.txt").write_text(texts[0] + "\n")
    with open(folder / "today.csv", "w", newline="") as table:
        csv.writer(table).writerows([("id", "text"), ("c17", "Rye, for me.")])
    (folder / "examples").symlink_to(ROOT / "examples")


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


class Manual(unittest.TestCase):
    def run_commands_of(self, page):
        """Returns what they print."""
        lines = "".join(code for _, code in blocks(ROOT / page, "sh")).splitlines()
        for script in re.findall(r"^scripts/\S+", "\n".join(lines), re.MULTILINE):
            self.assertTrue(os.access(ROOT / script, os.X_OK), script)
        program = Path(os.environ["PROGRAM"]).resolve()
        with tempfile.TemporaryDirectory() as folder:
            write_the_readers_files(Path(folder))
            # `set -e` overlooks a failure on the left of &&.
            script = "\n".join(line for line in lines if not NOT_RUN.match(line))
            result = subprocess.run(
                ["bash", "-eux", "-o", "pipefail", "-c", script.replace(" && ", "\n")],
                cwd=folder,
                env=os.environ | {"PATH": f"{program.parent}:{os.environ['PATH']}"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                check=False,
            )
        self.assertEqual(result.returncode, 0, result.stderr[-2000:])
        return result.stdout

    def test_the_readmes_commands(self):
        self.assertIn("baking-c", self.run_commands_of("README.md"))

    def test_the_commands_of_getting_started(self):
        self.assertIn("baking-c", self.run_commands_of("docs/getting-started.md"))

    def test_links_and_header_names_lead_somewhere(self):
        pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*.md")]
        broken = []
        for page in pages:
            text = re.sub(r"(?s)```.*?```", "", page.read_text())
            for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", text):
                target = page.parent / path if path else page
                if not target.exists() or (anchor and anchor not in anchors(target)):
                    broken.append(f"{page.name}: {path}#{anchor}")
            for header in re.findall(r"`(\w+/[\w/]+\.(?:hpp|cuh))`", text):
                folders = ROOT, ROOT / "include", ROOT / "include/topiccomment"
                if not any((folder / header).exists() for folder in folders):
                    broken.append(f"{page.name}: {header}")
        self.assertEqual(broken, [])

    def test_the_contents_list_every_page(self):
        contents = (ROOT / "docs/README.md").read_text()
        for page in set(ROOT.glob("docs/*.md")) - {ROOT / "docs/README.md"}:
            self.assertIn(f"({page.name})", contents)

    def test_each_lesson_is_short_listed_built_and_ends_with_something_to_try(self):
        lessons = sorted(ROOT.glob("examples/[0-9]*.cpp"))
        self.assertTrue(lessons)
        for lesson in lessons:
            with self.subTest(lesson.name):
                text = lesson.read_text()
                self.assertLess(text.count("\n"), 150)
                self.assertRegex(text, r"\n// Try: .*\n(// .*\n)*\Z")
                self.assertIn(f"({lesson.name})", (ROOT / "examples/README.md").read_text())
                self.assertIn(lesson.stem, (ROOT / "examples/CMakeLists.txt").read_text())


if __name__ == "__main__":
    unittest.main()
