"""Comments on other posts for a new one: what counts, where each came from, and when none fits."""

import json
import shutil
import unittest
from pathlib import Path

from program import UNSEEN, ProgramTest, lines, run, sample_threads

THREADS = sample_threads()
BREAD = {"id": "new", "title": "Sourdough bread", "body": "Knead the dough and heat the oven."}
LOAF = {"id": "loaf", "title": "A sourdough loaf", "body": "Bread dough needs a hot oven."}
DOG = {"id": "dog", "title": "Walking a puppy", "body": "A dog pulls on the lead in the park."}
FOREIGN = {
    "title": "Parliament passes the tariff bill",
    "body": "Senators amended the customs treaty after a long day. Ministers welcomed the vote.",
}


def subject(record):
    return record["id"].split("-")[0]


def on(article, *texts):
    comments = [{"id": f"{article['id']}{n}", "text": text} for n, text in enumerate(texts)]
    return {**article, "comments": comments}


def stored_bytes():
    return b"".join(path.read_bytes() for path in Path("index").iterdir())


class Site(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        Path("threads.jsonl").write_text(lines(*THREADS))
        small = "--topics", 12, "--hidden", 32, "--epochs", 5
        run("train", "threads.jsonl", "-o", "model", *small).check_returncode()
        run("index", "model", "threads.jsonl", "-o", "site").check_returncode()

    def index(self, *records, flags=()):
        """Returns what it says."""
        shutil.rmtree("index", ignore_errors=True)
        result = run("index", "model", "-o", "index", *flags, stdin=lines(*records))
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stderr

    def hits(self, *flags, query=BREAD):
        (row,) = self.rows("comment", "model", "index", *flags, stdin=lines(query))
        return row["comments"]

    def ids(self, *flags):
        return [hit["id"] for hit in self.hits(*flags)]

    def held(self):
        (facts,) = self.rows("info", "index")
        return facts["articles"], facts["comments"]

    def test_a_comment_gains_from_a_source_like_the_query(self):
        closer = "Mine stole the bread, still warm from the oven, while the guests were out."
        further = "Mine came out flat and pale until a neighbour lent me a better tin and oven."
        self.index(on(DOG, closer), on(LOAF, further))
        self.assertEqual(self.ids(), ["loaf0", "dog0"])
        self.assertEqual(self.ids("--source-weight", 0), ["dog0", "loaf0"])
        self.fails(2, "weight", "comment", "model", "index", "--source-weight", -1)

    def test_an_article_that_is_no_longer_shown_leaves_the_index(self):
        for change in ({"status": "private"}, {"draft": True}, {"body": "[deleted]"}):
            self.index(on(LOAF, "My oven is too cold for that."))
            self.succeeds("add", "model", "index", stdin=lines({**LOAF, **change}))
            self.assertNotIn(LOAF["body"].encode(), stored_bytes())
            (hit,) = self.hits()
            self.assertEqual("article_title" in hit, "body" in change)

    def test_a_comment_that_is_read_as_an_article_takes_no_articles_place(self):
        self.index(on(LOAF, "My oven is too cold for that."))
        misread = {"id": LOAF["id"], "body": "Buy pills.", "article_id": "dog"}
        self.fails(
            1, "--field title=", "add", "model", "index", stdin=lines({**misread, "title": "Re"})
        )
        run("add", "model", "index", stdin=lines({**misread, "status": "spam"}))
        self.assertIn(LOAF["body"].encode(), stored_bytes())

    def test_articles_and_comments_may_come_in_any_order_and_call(self):
        nested = on(LOAF, "My oven is too cold for that."), on(DOG, "Mine steals bread.")
        self.index(*nested)
        expected = self.hits()
        comments = [{**c, "article_id": a["id"]} for a in nested for c in a["comments"]]
        for records in ((LOAF, DOG, *comments), (*comments, LOAF, DOG, {**DOG, "id": "lone"})):
            self.assertNotIn("warning", self.index(*records))
            self.assertEqual(self.hits(), expected)

        self.index(*comments)
        self.assertNotIn("article_title", self.hits()[0])
        result = run("add", "model", "index", stdin=lines(LOAF, DOG))
        self.assertEqual(result.stderr, "added 0 comments and replaced 0, and stored 2 articles\n")
        self.assertEqual(self.hits()[0]["article_title"], LOAF["title"])

    def test_comments_misread_as_articles_are_not_added_in_silence(self):
        misread = {"id": "loaf", "body": "A comment whose text has another name."}
        self.assertIn("--field text=body", self.index(on(LOAF, "An oven"), {**misread, "id": "x"}))
        self.fails(1, "has no title", "add", "model", "index", stdin=lines(misread))
        self.fails(
            1, "holds no comment", "add", "model", "index", stdin=lines({**misread, "id": "y"})
        )
        self.assertEqual(self.hits()[0]["article_title"], LOAF["title"])

    def test_an_id_with_two_texts_is_no_source(self):
        said = self.index(on(LOAF, "An oven"), {**DOG, "id": "loaf", "comments": []})
        self.assertIn("1 article ids come with two different texts", said)
        self.assertNotIn("article_title", self.hits()[0])

    def test_an_article_with_no_id_is_known_by_its_text(self):
        thread = {"title": LOAF["title"], "comments": ["A hot oven", "Buy oven pills"]}
        self.index(thread)
        self.succeeds("add", "model", "index", stdin=lines(thread))
        self.assertEqual(self.held(), (1, 2))
        thread["comments"][1] = {"text": "Buy oven pills", "spam": True}
        self.succeeds("add", "model", "index", stdin=lines(thread))
        (hit,) = self.hits()
        self.assertEqual((hit["text"], hit["article_title"]), ("A hot oven", LOAF["title"]))

    def test_a_comment_that_repeats_its_article_or_says_little_comes_later(self):
        full = "Sourdough bread took me years, until I learned to knead the dough with wet hands."
        self.index(on(LOAF, f"> {LOAF['title']}. {LOAF['body']}", "Bread!", full))
        self.assertEqual(self.hits()[0]["text"], full)

    def test_near_copies_come_once(self):
        text = (
            "Knead the dough for ten minutes, rest it overnight, and bake the bread in a hot oven"
        )
        self.index({"text": text + " today"}, {"text": text + " tomorrow"})
        self.assertEqual(len(self.hits()), 1)
        self.assertEqual(len(self.hits("--keep-near-copies")), 2)

    def test_one_thread_does_not_fill_a_list_and_a_larger_k_extends_it(self):
        longer, shorter = (self.rows("comment", "model", "site", UNSEEN, "-k", k) for k in (9, 4))
        for long, short in zip(longer, shorter):
            self.assertEqual(long["comments"][:4], short["comments"])
            self.assertGreater(len({hit["article_id"] for hit in long["comments"]}), 2)

    def test_a_hit_says_where_it_came_from(self):
        kept = {"likes": 2**60 + 1, "ratio": 0.123456789012, "meta": {"pinned": [True, "\x1b"]}}
        known = {"id": 1, "text": "A hot oven", "author": "reader", "url": "/loaf#1", **kept}
        thread = {**LOAF, "url": "/loaf", "comments": [{**known, "score": 7, "unasked": 1}]}
        flags = "--keep", "likes,ratio", "--keep", "meta,votes=score,absent"
        said = self.index(thread, {"id": 2, "text": "An oven"}, flags=flags)
        self.assertIn('no comment has "absent"', said)
        first, second = sorted(self.hits(), key=lambda hit: hit["id"])
        source = {"article_id": "loaf", "article_title": LOAF["title"], "article_url": "/loaf"}
        self.assertEqual(first, {**known, **source, "votes": 7, "score": first["score"]})
        self.assertEqual(list(second), ["id", "score", "text"])
        text = self.succeeds("comment", "model", "index", stdin=lines(BREAD))
        self.assertRegex(text, r'A hot oven\n +by reader on "A sourdough loaf" /loaf#1\n +likes: ')
        self.assertNotIn("\x1b", text)
        self.fails(2, "--keep my_score=score", "add", "model", "index", "--keep", "score")

    def test_by_article_gives_related_posts_with_their_best_comments(self):
        call = "comment", "model", "site", UNSEEN, "--by-article", 2
        threads = {thread["id"]: thread for thread in THREADS}
        rows = self.rows(*call)
        for row in rows:
            self.assertEqual(len({post["id"] for post in row["articles"]}), 2)
            self.assertEqual(subject(row["articles"][0]), subject(row))
            for post in row["articles"]:
                thread = threads[post["id"]]
                self.assertEqual((post["title"], post["url"]), (thread["title"], thread["url"]))
                self.assertEqual([hit["article_id"] for hit in post["comments"]], [post["id"]] * 3)
        best = rows[0]["articles"][0]
        self.assertEqual(
            self.rows(*call, "-k", 1)[0]["articles"][0]["comments"], best["comments"][:1]
        )
        self.assertIn(f"\n  [{best['id']}] {best['title']} {best['url']}\n", self.succeeds(*call))
        self.fails(2, "must be from 1", *call[:-1], 0)

    def test_remove_takes_articles_authors_and_ids(self):
        signed = [{"id": n, "text": f"oven {n}", "author": who} for n, who in enumerate("aabc")]
        self.index(on(LOAF, "A hot oven", "A cold oven"), on(DOG, "Mine steals bread."), *signed)
        # Standard input is not read, or this would take comment 3.
        call = "remove", "index", "--author", "a", "--article", "loaf"
        self.fails(0, "removed 4 comments and 1 articles", *call, stdin="3\n")
        self.assertEqual(set(self.ids()), {"dog0", 2, 3})
        self.assertNotIn(LOAF["title"].encode(), stored_bytes())
        self.fails(1, "articles are not in index: 'loaf'; 1 of the authors are not in", *call)
        self.fails(2, "--author needs a name", "remove", "index", "--author", "")
        self.fails(0, "'z'", "remove", "index", "--author", "b", 3, "--author", "z")
        self.assertEqual(self.held(), (1, 1))

    def test_an_export_gives_the_same_answers_with_no_flag(self):
        odd = {"id": "o", "text": "oven", "by": "a@example.com", "n": [1.5], "title2": "<b>x</b>"}
        lone = {"id": "lone", "title": "a &amp;amp; b", "body": "[deleted]", "comments": []}
        flags = "--field", "author=by", "--keep", "n,title=title2"
        self.index(odd, {**lone, "verbatim": True}, *THREADS[:20], flags=flags)
        before, exported = self.hits("-k", 200), self.succeeds("export", "index")
        records = [json.loads(line) for line in exported.splitlines()]
        self.assertEqual(["title" in r for r in records], [True] * 21 + [False] * 153)
        self.assertIn("a@example.com", [hit.get("author") for hit in before])
        self.assertNotIn("warning", self.index(*records))
        self.assertEqual(self.hits("-k", 200), before)
        self.assertEqual(self.succeeds("export", "index"), exported)

    def test_it_says_when_nothing_fits(self):
        call = "comment", "model", "site"
        self.assertLessEqual(sum("weak" in row for row in self.rows(*call, UNSEEN)), 2)
        for flags in (), ("--by-article", 1):
            self.assertIs(self.rows(*call, *flags, stdin=lines(FOREIGN))[0]["weak"], True)
            self.assertIn("nothing fits", self.succeeds(*call, *flags, stdin=lines(FOREIGN)))
        self.assertNotIn("nothing fits", self.succeeds(*call, stdin=lines(THREADS[1])))

    def test_the_linked_protocol_measures_what_comment_answers(self):
        def links(thread):
            return [t["id"] for t in THREADS[::2] if subject(t) == subject(thread) and t != thread]

        queries = [{**t, "comments": [], "linked": links(t)} for t in THREADS[::3]]
        Path("queries.jsonl").write_text(lines(*queries))
        found = self.rows("comment", "model", "site", "queries.jsonl", "--exclude-own")
        correct = [
            [hit["article_id"] in query["linked"] for hit in row["comments"]]
            for query, row in zip(queries, found)
        ]
        call = "evaluate", "model", "--scorer", "hybrid", "--test", "queries.jsonl"
        for flag in "--train", "--test":
            chance, hybrid = self.rows(*call, flag, "threads.jsonl", "--protocol", "linked")
            self.assertEqual((chance["chance"], hybrid["items"]), (True, 40))
            first, anywhere = hybrid["metrics"]["p@1"], hybrid["metrics"]["hit@10"]
            self.assertAlmostEqual(first["value"], sum(c[0] for c in correct) / 40, places=5)
            self.assertAlmostEqual(anywhere["value"], sum(map(any, correct)) / 40, places=5)
            self.assertTrue(chance["metrics"]["p@1"]["high"] < first["low"] < first["high"])
        self.assertIn("linked: 40 articles", self.succeeds(*call, "--train", "threads.jsonl"))
        self.fails(1, "(--train)", *call, "--protocol", "linked")
        self.fails(1, '"linked"', *call[:-1], "threads.jsonl", "--protocol", "linked")


if __name__ == "__main__":
    unittest.main()
