"""test_site.py SITE: opens each page that scripts/site built in Chromium, with no network."""

import sys
import time
import unittest
from pathlib import Path
from urllib.parse import unquote, urlparse

sys.path.append(str(Path(__file__).resolve().parents[1] / "cli"))
from browser import Browser  # noqa: E402

SITE = Path(sys.argv.pop(1)).resolve()
PAGES = [page for page in SITE.rglob("*.html") if SITE / "api" not in page.parents]


class Site(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def box(self, selector):
        return self.browser.each(selector, "node.getBoundingClientRect().toJSON()")[1]

    def test_each_page_loads_whole_from_its_own_files(self):
        self.assertGreater(len(PAGES), 45)
        for page in [*PAGES, SITE / "api/index.html"]:
            with self.subTest(str(page.relative_to(SITE))):
                self.browser.open(page)
                sent = [
                    e["request"]["url"] for e in self.browser.reported("Network.requestWillBeSent")
                ]
                self.assertEqual(
                    [url for url in sent if not url.startswith(("file:", "data:"))], []
                )
                self.assertEqual(self.browser.reported("Network.loadingFailed"), [])
                self.assertEqual(self.browser.reported("Runtime.exceptionThrown"), [])
                self.assertNotIn(0, self.browser.each("article img", "node.naturalWidth"))
                self.assertNotIn("\\", "".join(self.browser.each("math")))
                for link in map(urlparse, self.browser.each("article a", "node.href")):
                    self.assertTrue(
                        link.scheme != "file" or Path(unquote(link.path)).exists(), link
                    )

    def test_equations_are_typeset(self):
        for name in "docs/models.html", "examples/06_topic_model.html":
            self.browser.open(SITE / name)
            for numerator, denominator in self.browser.each(
                "mfrac", "[...node.children].map((part) => part.getBoundingClientRect().toJSON())"
            ) or self.fail(f"{name} has no fraction"):
                self.assertLessEqual(numerator["bottom"], denominator["top"])

    def test_code_stands_beside_its_notes_or_on_a_phone_below_them(self):
        self.browser.open(SITE / "examples/06_topic_model.html", width=1500)
        self.assertGreater(self.box(".step pre")["left"], self.box(".step .notes")["right"])
        self.assertEqual(len(self.browser.each("article img")), 1)
        self.browser.open(SITE / "examples/06_topic_model.html", width=400)
        self.assertGreaterEqual(self.box(".step pre")["top"], self.box(".step .notes")["bottom"])
        self.assertLessEqual(self.browser.evaluate("document.documentElement.scrollWidth"), 400)

    def test_search_finds_a_page(self):
        self.browser.open(SITE / "search.html")
        self.browser.evaluate("Search.performSearch('WordPress')")
        for _ in range(100):
            if found := self.browser.each("ul.search a"):
                break
            time.sleep(0.1)
        self.assertIn("From a WordPress export to suggestions", found)


if __name__ == "__main__":
    unittest.main()
