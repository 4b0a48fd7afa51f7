"""The report, as a browser shows it."""

import json
import os
import unittest
from array import array
from pathlib import Path

from browser import CHROMIUM, Browser
from program import ARTICLES, COMMENTS, UNSEEN, ProgramTest, lines, run, sample_threads

SMALL = "--topics", 12, "--hidden", 32, "--epochs", 15, "--threads", 1, "--format", "jsonl"
MARKUP = "</script><script>document.title='run'</script><!-- <img src=x> \"' {{data}} &amp;"
CHINESE = "面包发酵需要温暖的厨房"
ODD = f"zymurgy {CHINESE} {MARKUP} \x1b[31m\u202eevil"
SHOWN = f"zymurgy {CHINESE} {MARKUP} \\u001b[31m\\u202eevil"


def output(*arguments, **options):
    result = run(*arguments, **options)
    result.check_returncode()
    return result.stdout


def saved_rows(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


class Report(ProgramTest):
    browser = None

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        comments = saved_rows(COMMENTS)
        paired = [{**c, "article_id": c["id"].split("-")[0] + "-01"} for c in comments]
        Path("pairs").write_text(ARTICLES.read_text() + lines(*paired[::2]))
        Path("test").write_text(ARTICLES.read_text() + lines(*paired[1::16]))
        comment = {"id": MARKUP, "text": ODD, "generated": True, "verbatim": True}
        article = {"title": ODD, "body": "Flour.", "verbatim": True}
        Path("odd").write_text(lines(comment))
        Path("articles").write_text(lines(article) + UNSEEN.read_text())
        training = "".join(
            output("train", "pairs", "-o", name, "--model", "nvtm+ir", "--pair-share", n, *SMALL)
            for name, n in {"model": 1, "half": 0.5}.items()
        )
        Path("training").write_text(training)
        output("index", "model", COMMENTS, "odd", "-o", "index")

    def page(self, *arguments, width=1200, **options):
        """Writes a report and opens it."""
        if CHROMIUM is None:
            self.assertNotEqual(os.environ.get("CI"), "true", "install Chromium")
            self.skipTest("Chromium is not installed")
        self.succeeds("report", "-o", "report.html", *arguments, **options)
        if Report.browser is None:
            Report.browser = Browser()
            self.addClassCleanup(Report.browser.close)
        page = Report.browser
        page.open("report.html", width)
        self.assertLessEqual(page.evaluate("document.documentElement.scrollWidth"), width)
        self.assertEqual(len(page.reported("Network.requestWillBeSent")), 1)
        self.assertEqual(page.reported("Runtime.exceptionThrown"), [])
        self.assertEqual(page.reported("Log.entryAdded"), [])
        return page

    def test_choosing_a_topic_shows_its_words_and_comments(self):
        topics = [row["words"] for row in self.rows("topics", "model", "--words", 15)]
        self.succeeds("embed", "model", COMMENTS, "odd", "-o", "vectors.npy")
        comments = saved_rows(COMMENTS) + saved_rows("odd")
        vectors = array("f", Path("vectors.npy").read_bytes()[-4 * 12 * len(comments) :])
        page = self.page("model", "index")
        self.assertEqual(page.each("nav a"), ["Topics"])
        self.assertEqual(page.each("[aria-checked=true]", "node.id"), ["topic-0"])
        for topic in (7, 2):
            page.each(f"#topic-{topic}", "node.click()")
            self.assertEqual(page.each(".details .words .chip"), topics[topic])
            along = sorted(zip(vectors[topic::12], comments), key=lambda pair: -pair[0])
            # An index damps short comments, and so orders the leading ones a little differently.
            leading = {comment["id"] for _, comment in along[:30]}
            self.assertEqual(len(leading.intersection(page.each(".details li bdi"))), 5)

        order = page.each(".tile", "Number(node.id.slice(6))")
        self.assertEqual(sorted(order), list(range(12)))
        page.each(f"#topic-{order[0]}", "node.focus()")
        page.press("ArrowRight")
        page.press("ArrowDown")
        self.assertEqual(page.each("[aria-checked=true]:focus", "node.id"), [f"topic-{order[5]}"])
        self.assertEqual(page.each(".details .words .chip"), topics[order[5]])

        page.each("input", "node.focus()")
        page.call("Input.insertText", text=topics[order[9]][0].upper())
        self.assertTrue(page.each(".details .words .chip")[0].startswith(topics[order[9]][0]))
        self.assertTrue(page.each(".unmatched"))

    def test_a_removed_comment_is_not_typical(self):
        self.succeeds("index", "model", COMMENTS, "-o", "shrinking")
        first, *others = self.page("model", "shrinking").each(".details li bdi")
        self.succeeds("remove", "shrinking", first)
        self.succeeds("report", "model", "shrinking", "-o", "report.html")
        text = Path("report.html").read_text()
        self.assertNotIn(first, text)
        self.assertIn(others[0], text)

    def test_suggestions_are_those_of_comment_and_stay_text(self):
        expected = self.rows("comment", "model", "index", "articles", "-k", 2, "--why")[:3]
        page = self.page("model", "index", "articles", "-k", 2, "--limit", 3, width=360)
        self.assertIn("for a person to review", page.each("header")[0])
        self.assertIn("10 more are left out", page.each("#articles > .note")[0])
        ids = [hit["id"] for row in expected for hit in row["comments"]]
        self.assertEqual(page.each("#articles li p.note bdi"), ids)

        self.assertEqual(page.each("#articles li .text")[0], SHOWN)
        self.assertEqual(page.each("summary bdi")[0], SHOWN)
        self.assertEqual(
            page.each("#articles li .generated", "node.nextSibling.textContent")[0], MARKUP
        )
        self.assertEqual(page.each("script, img", "node.type"), ["application/json", "module"])
        self.assertEqual(page.each("title"), ["topiccomment report: model"])

        why = expected[1]["comments"][0]["why"]
        best = "details:nth-of-type(2) li:first-child"
        self.assertEqual(page.each(f"{best} bdi.chip"), why["words"])
        self.assertIn(page.each(f"{best} mark")[0].lower(), why["words"])
        shared = [
            t["topic"] for r in expected for hit in r["comments"] for t in hit["why"]["topics"]
        ]
        self.assertTrue(shared)
        chosen = page.each(".why a", "(node.click(), document.querySelector('h3').textContent)")
        self.assertEqual(chosen, [f"Topic {topic}" for topic in shared])

        page = self.page("--results", "-", stdin=lines(*expected))
        self.assertEqual(page.each("#articles li p.note bdi"), ids)

    def test_a_suggestion_shows_its_source_and_links_only_to_the_web(self):
        threads = sample_threads()
        text = "Zymurgy taught me patience, since yeast works slowly in a cold cellar."
        comment = {"id": "odd", "text": text, "author": ODD, "url": "javascript:alert(1)"}
        odd = {"id": "p", "title": ODD, "url": "https://example.com/?a='\"", "verbatim": True}
        self.succeeds(
            "index", "model", "-o", "site", stdin=lines({**odd, "comments": [comment]}, *threads)
        )
        foreign = {"title": "Senators pass a tariff bill today"}
        queries = lines({"title": ODD, "verbatim": True}, threads[0], foreign)
        results = self.rows("comment", "model", "site", "--by-article", 1, "-k", 1, stdin=queries)
        for call, stdin in (
            (("model", "site", "-", "-k", 1), queries),
            (("--results", "-"), lines(*results)),
        ):
            page = self.page(*call, stdin=stdin)
            first = "details:nth-of-type(1)"
            self.assertEqual(page.each(f"{first} .source bdi"), [SHOWN, SHOWN, comment["url"]])
            self.assertEqual(
                page.each(f"{first} .source a", "node.getAttribute('href')"), [odd["url"]]
            )
            self.assertEqual(
                page.each("summary", "!!node.querySelector('.weak')")[1:], [False, True]
            )

    def test_results_become_curves_tables_and_figures(self):
        rows = self.rows("evaluate", "model", "half", "--test", "test", "--train", "pairs")
        page = self.page("--results", "training", "-", stdin=lines(*rows), width=360)
        self.assertEqual(page.each("nav a"), ["Evaluation", "Training"])

        losses = [row["loss"] for row in saved_rows("training") if row["model"] == "model"]
        curve = "#training figure:first-child g:first-of-type circle"
        heights = page.each(curve, "node.cy.baseVal.value")
        self.assertEqual(len(heights), 15)
        self.assertEqual(heights.index(min(heights)), losses.index(max(losses)))

        self.assertEqual(len(page.each("tbody tr")), len(rows))
        figure = rows[1]["metrics"]["ndcg@10"]
        cell = page.each("tbody tr:nth-child(2) td:nth-of-type(2)")[0]
        self.assertEqual(cell, "{value:.3f}{low:.3f}–{high:.3f}".format(**figure))

        candidates = [row for row in rows if row["protocol"] == "candidates"]
        recall = {
            r["model"]: r["metrics"]["recall@1"] for r in candidates if r["scorer"] == "topic"
        }
        self.assertEqual(
            [float(t.split(": ")[1]) for t in page.each("#evaluation circle")[:2]],
            [recall["half"]["value"], recall["model"]["value"]],
        )
        widths = page.each(".bar > :first-child", "parseFloat(node.style.width)")
        self.assertEqual(len(widths), len(candidates))
        for width, row in zip(widths, candidates):
            self.assertAlmostEqual(width / 100, row["metrics"]["recall@1"]["value"], places=4)

    def test_replies_are_marked_and_shaded_by_their_gates(self):
        self.succeeds("train", "test", "-o", "writer", "--model", "ltcm", *SMALL[:4], "--epochs", 6)
        (row,) = self.rows("reply", "writer", "--show-gates", stdin="Bread and flour\n")
        gates = [word["gate"] for reply in row["replies"] for word in reply["words"]]
        self.assertTrue(gates)
        for call, stdin in (("writer", "-"), "Bread and flour\n"), (("--results", "-"), lines(row)):
            page = self.page(*call, stdin=stdin)
            self.assertEqual(page.each(".replies .text"), [r["text"] for r in row["replies"]])
            shades = page.each(".replies .gated", "Number(node.style.getPropertyValue('--gate'))")
            self.assertEqual(shades, gates)
            self.assertEqual(page.each("#replies .generated"), ["machine-made"])

    def test_bad_input_is_named_and_leaves_the_old_report(self):
        call = "report", "-o", "kept.html"
        self.succeeds(*call, "model")
        kept = Path("kept.html").read_bytes()
        self.fails(2, "MODEL or --results", *call)
        self.fails(1, "nothing to report", *call, "--results", "-")
        self.fails(1, "is not an index", *call, "model", "articles")
        self.fails(1, "another model", *call, "half", "index")
        self.fails(1, "absent: cannot open", *call, "--results", "absent")
        self.fails(1, "articles:1: the line is not a result", *call, "--results", "articles")
        epoch = {"epoch": 1, "model": "m", "loss": 2}
        for cause, line in {
            "not one JSON object": "epoch 1/40  loss 2",
            "nests too deeply": "[" * 1000,
            '"loss" must be of type number': json.dumps({**epoch, "loss": "2"}),
            '"high" is missing': json.dumps(
                {"protocol": "pool", "items": 1, "metrics": {"p@1": {"value": 1, "low": 1}}}
            ),
        }.items():
            self.fails(1, cause, *call, "--results", "-", stdin=lines(epoch) + line)
        self.assertEqual(Path("kept.html").read_bytes(), kept)

    def test_it_replaces_no_input_and_no_other_file(self):
        self.fails(1, "is also an input", "report", "--results", "training", "-o", "training")
        self.fails(1, "is also an input", "report", "model", "index", "articles", "-o", "articles")
        Path("home.html").write_text("<!doctype html><p>Mine")
        self.fails(1, "another kind of file", "report", "model", "-o", "home.html")


if __name__ == "__main__":
    unittest.main()
