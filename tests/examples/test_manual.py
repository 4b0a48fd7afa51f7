"""The manual's commands run as written, its links lead somewhere, and the course keeps its form."""

import os
import re
import tempfile
import unittest
from pathlib import Path

from commands import BUILDS, run_page
from markdown_blocks import FENCE, PAGES, ROOT, WORKBENCH, pages_with

HAS_MPI = "TOPICCOMMENT_MPI:BOOL=ON" in Path(os.environ["BUILD_DIR"], "CMakeCache.txt").read_text()


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


class Manual(unittest.TestCase):
    def test_each_pages_commands_run(self):
        path = f"{Path(os.environ['PROGRAM']).resolve().parent}:{os.environ['PATH']}"
        printed = {}
        for page in pages_with("sh"):
            if HAS_MPI or page.name != "cluster.md":
                with self.subTest(page.name), tempfile.TemporaryDirectory() as folder:
                    Path(folder, "examples").symlink_to(ROOT / "examples")
                    printed[page] = run_page(
                        page, Path(folder), os.environ | {"PATH": path}, BUILDS
                    )
        for name in "README.md", "docs/getting-started.md", "docs/wordpress.md":
            self.assertIn("baking-c", printed[ROOT / name])

    def test_every_block_is_of_a_kind_that_some_test_runs(self):
        for page in set(PAGES) - {WORKBENCH}:
            languages = {match[1] for match in FENCE.finditer(page.read_text())}
            self.assertLessEqual(languages, {"sh", "json", "cpp", "python", "cmake", "math"}, page)
        self.assertEqual(pages_with("cmake"), [ROOT / "docs/library.md"])  # in test_consumers.py
        self.assertLessEqual(set(pages_with("json")), set(pages_with("sh")))
        compiled = Path(__file__).with_name("CMakeLists.txt").read_text()
        for page in pages_with("cpp"):
            self.assertIn(f" {page.relative_to(ROOT)}", compiled)

    def test_links_and_header_names_lead_somewhere(self):
        pages = [*PAGES, ROOT / "CHANGELOG.md"]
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
        for page in set(PAGES) - {*ROOT.glob("README.md"), *ROOT.glob("*/README.md")}:
            self.assertIn(f"({page.relative_to(ROOT / 'docs')})", contents)

    def test_each_lesson_is_short_listed_built_and_ends_with_something_to_try(self):
        lessons = sorted(ROOT.glob("examples/[0-9]*.cpp"))
        self.assertTrue(lessons)
        for lesson in lessons:
            with self.subTest(lesson.name):
                text = lesson.read_text()
                self.assertLess(text.count("\n"), 180)
                self.assertRegex(text, r"\n// Try: .*\n(// .*\n)*\Z")
                self.assertIn(f"({lesson.name})", (ROOT / "examples/README.md").read_text())
                self.assertIn(
                    f"(solutions/{lesson.name})", (ROOT / "examples/README.md").read_text()
                )
                self.assertIn(lesson.stem, (ROOT / "examples/CMakeLists.txt").read_text())

    def test_the_classifier_is_short_and_uses_only_what_is_public(self):
        text = (ROOT / "examples/classifier.cpp").read_text()
        self.assertLess(text.count("\n"), 80)
        self.assertNotRegex(text, r'detail|#include "')


if __name__ == "__main__":
    unittest.main()
