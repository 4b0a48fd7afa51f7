"""Words and block lists, from a file of comments to the suggestions."""

import unittest
from pathlib import Path

from program import ARTICLES, COMMENTS, ProgramTest, lines, run

RELEASED = Path(__file__).resolve().parents[1] / "text/first_rules.model"


class Words(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        run("train", ARTICLES, COMMENTS, "-o", "model", "--model", "tfidf").check_returncode()

    def index(self, model, texts):
        records = lines(*({"id": f"c{i}", "text": text} for i, text in enumerate(texts)))
        self.succeeds("index", model, "-o", self.id(), stdin=records)

    def hits(self, model, query, *flags):
        call = "comment", model, self.id(), "-k", 100, *flags
        return self.rows(*call, stdin=lines({"title": query}))[0]["comments"]

    def texts(self, model, query, *flags):
        return [hit["text"] for hit in self.hits(model, query, *flags)]

    def test_a_word_finds_its_own_comment_and_no_other(self):
        found_by = {
            "C++": "I write C++.",
            "C": "I write C.",
            ".NET": "Moved to .NET today.",
            "net": "A fishing net.",
            "sourdough": "It rose.Sourdough is slow.",
            "creme": "Crème brûlée again.",
            "économie": "L'économie ralentit.",
            "istanbul": "İstanbul'da çok güzel.",
            "كتب": "كَتَبَ الدرس",
            "학교": "학교에서 배운다",
            "https": "Switch to HTTPS.",
        }
        self.index("model", [*found_by.values(), "[Nice](https://sourdough.net/c?creme=1)"])
        for query, text in found_by.items():
            self.assertEqual(self.texts("model", query), [text])

    def test_a_word_with_two_stems_is_named_once(self):
        self.succeeds(
            "train", ARTICLES, "-o", "spanish", "--model", "tfidf", "--stemmer", "spanish"
        )
        self.index("spanish", ["Más información"])
        for word in ("información", "informacion", "informaciones"):
            self.assertEqual(self.hits("spanish", word, "--why")[0]["why"]["words"], [word])

    def test_addresses_name_no_topic(self):
        signed = "".join(
            f"Loaf {i % 9}: zed@quux.com, 203.0.113.7 https://quux.it/zed\n" for i in range(99)
        )
        for tokenizer in ("unicode", "whitespace"):
            flags = "--epochs", 1, "--topics", 2, "--tokenizer", tokenizer
            self.succeeds("train", "-o", "signed", *flags, stdin=signed)
            topics = self.succeeds("topics", "signed", "--words", 50)
            self.assertIn("loaf", topics.lower())
            self.assertNotRegex(topics, "zed|quux|203|http")

    def test_a_block_list_is_as_strict_with_a_released_model(self):
        kept = "The oven works well."
        self.index(RELEASED, [kept, "oven l'idiot", "oven bob@spam.com", "oven 你是傻瓜"])
        entries = "wellness,idiot，spam.com、傻瓜"
        Path("blocked.txt").write_text(entries + "\n", encoding="utf-8")
        self.assertEqual(len(self.hits(RELEASED, "oven")), 4)
        for flags in (("--block", entries), ("--block-list", "blocked.txt")):
            self.assertEqual(self.texts(RELEASED, "oven", *flags), [kept])


if __name__ == "__main__":
    unittest.main()
