"""Users' own embeddings, from the records to the score."""

import json
import random
import shutil
import struct
import unittest
from pathlib import Path

from program import ProgramTest, lines, run, sample_threads

LENGTH = 20


def direction(axis):
    return [float(position == axis) for position in range(LENGTH)]


def as_floats(vector):
    return struct.pack(f"{len(vector)}f", *vector)


# Their words say the same, so only their vectors can tell them apart.
TWINS = [
    {"id": "first", "text": "The oven and the flour", "vector": direction(0)},
    {"id": "second", "text": "The flour and the oven", "vector": direction(1)},
]
QUERY = {"id": "q", "title": "A hot oven"}


class Vectors(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        threads = [{**t, "vector": direction(n // 10)} for n, t in enumerate(sample_threads())]
        Path("threads.jsonl").write_text(lines(*threads))
        small = "--topics", 12, "--hidden", 32, "--epochs", 2
        run("train", "threads.jsonl", "-o", "model", *small).check_returncode()

    def setUp(self):
        shutil.rmtree("index", ignore_errors=True)
        self.succeeds("index", "model", "-o", "index", stdin=lines(*TWINS))

    def hits(self, query, *flags):
        call = "comment", "model", "index", "--keep-near-copies", *flags
        return self.rows(*call, stdin=lines(query))[0]["comments"]

    def held(self):
        return self.rows("info", "index")[0]["comments"]

    def test_a_querys_vector_joins_the_score(self):
        self.assertEqual(self.rows("info", "index")[0]["vector_length"], LENGTH)
        for axis, twin in enumerate(TWINS):
            for query in QUERY, {"text": "A hot oven"}:
                best, other = self.hits({**query, "vector": direction(axis)})
                self.assertEqual(best["id"], twin["id"])
                self.assertGreater(best["score"], other["score"] + 0.1)
                self.assertNotIn("vector", best)
        best, other = self.hits({**QUERY, "vector": direction(1)}, "--vector-weight", 0)
        self.assertAlmostEqual(best["score"], other["score"], places=5)

    def test_a_table_holds_a_vector_in_a_cell(self):
        Path("more.csv").write_text(f'id,text,embedding\nthird,An oven,"{direction(2)}"\n')
        self.succeeds("add", "model", "index", "more.csv", "--field", "vector=embedding")
        self.assertEqual(self.hits({**QUERY, "vector": direction(2)})[0]["id"], "third")

    def test_a_nan_or_a_wrong_length_is_refused_by_id(self):
        for vector in [float("nan")] * LENGTH, [1.0] * (LENGTH + 1):
            comment = {"id": "odd", "text": "oven", "vector": vector}
            article = {"id": "odd", "title": "oven", "vector": vector}
            self.fails(1, "'odd'", "add", "model", "index", stdin=lines(comment))
            self.fails(1, "'odd'", "add", "model", "index", stdin=lines(article))
            self.fails(1, "'odd'", "index", "model", "-o", "index", stdin=lines(*TWINS, comment))
            self.fails(1, "'odd'", "comment", "model", "index", stdin=lines(article))
            self.fails(
                1, "'odd'", "train", "threads.jsonl", "-", "-o", "never", stdin=lines(article)
            )
        self.assertEqual(self.held(), 2)

    def test_a_bad_article_that_is_skipped_leaves_its_comments(self):
        for count, vector in (3, [float("inf")] * LENGTH), (4, [1.0]):
            thread = {"id": "odd", "title": "oven", "vector": vector, "comments": [f"oven {count}"]}
            call = "add", "model", "index", "--skip-bad"
            self.fails(0, "'odd'", *call, stdin=lines(TWINS[0], thread))
            self.assertEqual(self.held(), count)

    def test_a_bad_query_that_is_skipped_costs_no_other_its_answer(self):
        good = {**QUERY, "vector": direction(0)}
        queries = lines(good, QUERY, {**QUERY, "id": "odd", "vector": [1.0]}, good)
        rows = self.rows("comment", "model", "index", "--skip-bad", stdin=queries)
        self.assertEqual([row.get("id") for row in rows], ["q", "q", None, "q"])
        self.assertRegex(rows[2]["error"], "input:3: .*'odd'")

    def test_an_export_keeps_every_bit(self):
        gauss = random.Random(0).gauss
        vector = [-0.0, 1e-42, 7.038531e-26, *(gauss(0, 1) for _ in range(LENGTH - 3))]
        thread = {"id": "p", "title": "oven", "vector": vector}
        comment = {"id": "c", "text": "A hot oven", "article_id": "p", "vector": vector[::-1]}
        self.succeeds("add", "model", "index", stdin=lines(thread, comment))
        query = {**QUERY, "vector": vector}
        before, exported = self.hits(query), self.succeeds("export", "index")
        vectors = {r["id"]: r["vector"] for r in map(json.loads, exported.splitlines())}
        self.assertEqual(as_floats(vectors["p"]), as_floats(vector))
        self.assertEqual(as_floats(vectors["c"]), as_floats(vector[::-1]))
        self.succeeds("index", "model", "-o", "index", stdin=exported)
        self.assertEqual(self.succeeds("export", "index"), exported)
        self.assertEqual(self.hits(query), before)


if __name__ == "__main__":
    unittest.main()
