"""No slip, closed stream or failing disk loses a comment or a model, or keeps a removed one."""

import json
import os
import shutil
import subprocess
import time
import unittest
from pathlib import Path

from program import ARTICLES, COMMENTS, PROGRAM, UNSEEN, ProgramTest, lines, run

FORMATS = Path(__file__).resolve().parents[1] / "formats"
OVENS = [{"id": f"c{i}", "text": f"The oven took {i} minutes."} for i in range(40)]
FAILING_SYNC = """
#include <errno.h>
#include <stdlib.h>
extern "C" int fsync(int) {
  static int calls = 0;
  errno = EIO;
  return ++calls < atoi(getenv("FIRST_FAILURE")) ? 0 : -1;
}"""


def files_in(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


class SafeDefaults(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        for name, seed in (("model", 0), ("newer", 5)):
            run("train", ARTICLES, "-o", name, "--epochs", 2, "--seed", seed).check_returncode()

    def setUp(self):
        shutil.rmtree("index", ignore_errors=True)

    def index(self, *records):
        self.succeeds("index", "model", "-o", "index", stdin=lines(*records))

    def held(self):
        records = map(json.loads, self.succeeds("export", "index").splitlines())
        return [record for record in records if "text" in record]

    def ids(self):
        return [comment["id"] for comment in self.held()]

    def test_a_failed_export_replaces_an_index_only_by_force(self):
        self.index(*OVENS)
        before, call = files_in("index"), ("index", "model", "-o", "index", "--skip-bad")
        for text, cause in (
            ("502 Bad Gateway\n", "would hold 1,"),
            (lines({"title": "502 Bad Gateway"}), "would hold 0"),
            (lines(*OVENS[:19]) + '{"id": "c19", "te', "would hold 19,"),
            (lines(*OVENS) + '{"id": \n' * 41, "41 of 81 records"),
        ):
            result = run(*call, stdin=text)
            self.assertEqual(result.returncode, 1)
            self.assertRegex(result.stderr, f"holds 40 comments.*{cause}.*--force")
            self.assertEqual(files_in("index"), before)
        self.succeeds(*call, "--force", stdin=lines(OVENS[0]))
        self.assertEqual(self.ids(), ["c0"])

    def test_index_and_add_give_one_id_that_is_no_position(self):
        thread = {"id": "p", "title": "Crust", "comments": ["An oven", "A loaf", "An oven"]}
        self.fails(0, "1 more have no id", "index", "model", "-o", "index", stdin=lines(thread))
        first = self.ids()
        self.succeeds("add", "model", "index", stdin=lines(thread))
        self.assertEqual(self.ids(), first)
        real = [{"id": name, "text": "Flour"} for name in (1, "2", "p#1")]
        self.succeeds("add", "model", "index", stdin=lines(*real))
        self.assertEqual(self.ids(), [*first, 1, "2", "p#1"])

    def test_an_id_means_itself_and_no_other(self):
        odd = ["[4]", "[a,b]", "a,b", '"a"', "'b'", " a", "a b", "[]", "{}", "info", "-x"]
        plain = ["4", "a", "b"]
        for listed in (False, True):
            self.index(*({"id": name, "text": "oven"} for name in odd + plain))
            if listed:
                self.succeeds("remove", "index", "--ids", "-", stdin="\r\n".join(odd))
            else:
                self.succeeds("remove", "index", *odd[:-1])
                self.succeeds("remove", "index", "--", odd[-1])
            self.assertEqual(self.ids(), plain)

    def test_stray_spaces_in_a_list_do_not_spare_a_comment(self):
        self.index(*OVENS[:3])
        self.succeeds("remove", "index", stdin="c0 \n\tc1\n")
        self.assertEqual(self.ids(), ["c2"])

    def test_what_a_newer_export_no_longer_shows_is_removed(self):
        self.index(*OVENS[:3])
        marks = {"id": "c0", "spam": True}, {"id": "c1", "text": None}, {"id": "x", "deleted": True}
        thread = lines({"title": "Ovens", "comments": marks})
        self.fails(0, "removed 1 comments", "add", "model", "index", stdin=thread)
        self.assertEqual(self.ids(), ["c1", "c2"])
        self.assertFalse(any(b"took 0 " in data for data in files_in("index").values()))

    def test_the_later_record_counts_with_or_without_an_id(self):
        first = [*OVENS[:2], {"text": "<b>oven</b> pills", "tags": "x", "date": "2024-03-25"}]
        later = [{**record, "status": "spam"} for record in first[1:]]
        self.index(*first, *later)
        self.assertEqual(self.ids(), ["c0"])
        self.succeeds("add", "model", "index", stdin=lines(*later, *first))
        self.assertEqual(len(self.ids()), 3)
        self.succeeds("add", "model", "index", stdin=lines(*first, *later))
        self.assertEqual(self.ids(), ["c0"])
        self.assertFalse(any(b"pills" in data for data in files_in("index").values()))

    def test_a_damaged_index_is_exported_and_not_replaced(self):
        self.index(*OVENS)
        os.truncate(next(Path("index").glob("segment-*")), 100)
        self.fails(1, "--force", "index", "model", "-o", "index", stdin=lines(*OVENS[1:]))
        self.assertEqual(self.held(), [{**oven, "verbatim": True} for oven in OVENS])

    def test_a_thread_of_mostly_bad_comments_replaces_nothing(self):
        self.index(*OVENS)
        thread = lines({"comments": [*OVENS, *[{"text": "x", "date": "never"}] * 50]})
        self.fails(1, "50 of 90", "index", "model", "-o", "index", "--skip-bad", stdin=thread)

    def test_files_of_one_name_in_two_folders_are_both_kept(self):
        self.index(OVENS[0])
        for year in "2023", "2024":
            Path(year, "jan").mkdir(parents=True)
            Path(year, "jan/1.txt").write_text(f"An oven of {year}")
            self.succeeds("add", "model", "index", f"{year}/jan")
        self.assertEqual([name[:10] for name in self.ids()], ["c0", "jan/1.txt#", "jan/1.txt#"])

    def test_the_target_of_a_link_is_blocked_but_not_shown_even_after_an_export(self):
        Path("note.md").write_text("An [oven](https://spam.com/b)")
        self.index({"id": 1, "text": '<a href="http://spam.com/a">oven</a>'}, OVENS[0])
        self.succeeds("add", "model", "index", "note.md")
        self.index(*self.held())
        self.assertNotIn("spam", self.succeeds("comment", "model", "index", stdin="oven\n"))
        (row,) = self.rows("comment", "model", "index", "--block", "spam.com", stdin="oven\n")
        self.assertEqual([comment["id"] for comment in row["comments"]], ["c0"])

    def test_removing_again_erases_what_the_released_format_kept(self):
        shutil.copytree(FORMATS / "1/index", "index")
        self.assertTrue(any(b"a3 b0" in data for data in files_in("index").values()))
        self.fails(1, "nothing is removed", "remove", "index", 3)
        self.assertFalse(any(b"a3 b0" in data for data in files_in("index").values()))

    def test_a_tag_matches_in_any_case(self):
        self.index({"id": 1, "text": "oven", "tags": "Ökologie"}, {"id": 2, "text": "an oven"})
        (row,) = self.rows("comment", "model", "index", "--tag", "öKOLOGIE", stdin="oven\n")
        self.assertEqual([comment["id"] for comment in row["comments"]], [1])

    def test_brackets_in_a_file_name_or_a_tag_are_text(self):
        tagged = {"id": 1, "text": "oven", "tags": ["[x]"]}, {"id": 2, "text": "oven", "tags": "x"}
        Path("[a,b]").write_text(lines(*tagged))
        self.succeeds("index", "model", "[a,b]", "-o", "index")
        for flags in (["--tag", "[x]"], ["--tag=y,[x]"]):
            (row,) = self.rows("comment", "model", "index", *flags, stdin="oven\n")
            self.assertEqual([comment["id"] for comment in row["comments"]], [1])

    def test_missing_ids_are_named_and_removing_nothing_fails(self):
        self.index(*OVENS)
        self.fails(1, "2 of the ids are not in index: 'x', 'y'", "remove", "index", "x", "y", "x")
        self.fails(1, "no id was given", "remove", "index")
        self.fails(0, "'9' and 2 more", "remove", "index", "c7", *range(12))
        self.assertFalse(any(b"took 7 " in data for data in files_in("index").values()))

    def test_an_export_and_a_reindex_keep_what_was_only_added(self):
        self.succeeds("index", "model", COMMENTS, "-o", "index")
        late = {"id": 2**53 + 1, "text": "Bread \x9b dough", "article_id": "7", "tags": ["a, b"]}
        late |= {"date": "2024-03-25T14:00:00Z", "generated": True}
        self.succeeds("add", "model", "index", stdin=lines(late))
        self.assertEqual(self.held()[-1], {**late, "verbatim": True})
        exported = self.succeeds("export", "index")
        self.assertNotIn("\x9b", exported)
        self.fails(1, "topiccomment reindex", "comment", "newer", "index", UNSEEN)
        for model in ("model", "newer"):
            self.succeeds("index", model, "-o", "copy", stdin=exported)
            if model == "newer":
                self.succeeds("reindex", "newer", "index")
            copy, kept = (self.rows("comment", model, name, UNSEEN) for name in ("copy", "index"))
            self.assertEqual(copy, kept)
        self.assertEqual(self.succeeds("export", "index"), exported)

    def test_a_released_index_is_exported_and_moved(self):
        shutil.copytree(FORMATS / "1/index", "index")
        before = self.held()
        self.assertEqual([comment["id"] for comment in before], [0, 1, 2, 4, 5, 6])
        self.succeeds("reindex", "newer", "index")
        self.assertEqual(self.held(), before)

    def test_an_add_that_waits_for_input_holds_up_nobody(self):
        self.index(*OVENS[:2])
        call = [PROGRAM, "add", "model", "index", "-q"]
        with subprocess.Popen(call, stdin=subprocess.PIPE, text=True) as adding:
            print(lines(OVENS[2]), file=adding.stdin, flush=True)
            while adding.poll() is None and not list(Path("index").glob("*.staged-*")):
                time.sleep(0.01)
            self.succeeds("remove", "index", "c0")
        self.assertEqual((adding.returncode, self.ids()), (0, ["c1", "c2"]))

    def train_again(self, *flags, **streams):
        """Returns the exit status. A failure must leave the older model, and a success the new."""
        shutil.copy("model", "trained")
        call = [PROGRAM, "train", ARTICLES, "-o", "trained", "--epochs", "2", "--seed", "5"]
        streams = {"stderr": subprocess.DEVNULL, **streams}
        status = subprocess.call([*call, *flags], **streams)
        expected = Path("newer" if status == 0 else "model").read_bytes()
        self.assertTrue(Path("trained").read_bytes() == expected)
        return status

    def test_closed_streams_do_not_harm_a_model(self):
        self.assertEqual(self.train_again(preexec_fn=lambda: os.closerange(0, 3)), 0)
        self.assertEqual(self.train_again("--format", "jsonl", preexec_fn=lambda: os.close(1)), 1)
        reading, writing = os.pipe()
        os.close(reading)
        self.addCleanup(os.close, writing)
        self.assertEqual(self.train_again(stderr=writing), 0)
        self.assertEqual(self.train_again("--format", "jsonl", stdout=writing), 1)

    def test_a_failing_sync_does_not_harm_a_model(self):
        call = [os.environ.get("CXX", "c++"), "-shared", "-fPIC", "-xc++", "-", "-o", "sync.so"]
        subprocess.run(call, input=FAILING_SYNC, text=True, check=True)
        mock = {"LD_PRELOAD": "./sync.so", "ASAN_OPTIONS": "verify_asan_link_order=0"}
        each_sync = ({**os.environ, **mock, "FIRST_FAILURE": str(first)} for first in range(1, 10))
        self.assertEqual({self.train_again(env=env) for env in each_sync}, {0, 1})


if __name__ == "__main__":
    unittest.main()
