"""Keywords, wrong calls, threads, Ctrl-C and progress."""

import ast
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
from support import ARTICLES, BREAD, COMMENTS, QUICK, ROOT, UNSEEN

import topiccomment as tc
from topiccomment import _core, keywords
from topiccomment._options import TABLES

ENDLESS = {"epochs": 100_000, "hidden": 16}


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"cuont": 3}, "no option 'cuont'.*count, by_article"),
        ({"count": "3"}, "count needs a number"),
        ({"count": 2.5}, "count needs a whole number"),
        ({"count": -1}, "count needs a whole number"),
        ({"count": True}, "count needs a number"),
        ({"count": 10**30}, "count needs a whole number"),
        ({"count": 3, "k": 4}, "two names"),
        ({"diversity": 2}, "diversity must be from 0 to 1, not 2"),
        ({"min_score": float("nan")}, "min_score must be finite"),
        ({"scorer": "best"}, "hybrid, lexical, topic"),
        ({"since": "soon"}, "since needs a date"),
        ({"tags": [1]}, "tags needs a text"),
        ({"tags": object()}, "tags: a value of type object"),
    ],
)
def test_a_wrong_keyword_is_named(commenter, options, cause):
    with pytest.raises(tc.ArgumentError, match=cause):
        commenter.suggest(BREAD, **options)


def test_training_refuses_a_slip_before_it_reads():
    for options, cause in [
        ({"topics": 1}, "topics must be from 2"),
        ({"lambda_": -1}, "lambda must be"),
        ({"model": "ltcm"}, "ReplyModel.train"),
        ({"threads": 0}, "threads must be"),
        ({"embedder": 3}, "embedder"),
    ]:
        with pytest.raises(tc.ArgumentError, match=cause):
            tc.Commenter.train("absent.jsonl", **options)
    with pytest.raises(tc.InputError, match="used twice"):
        tc.Commenter.train(ARTICLES, COMMENTS + [{"id": "baking-c01", "text": "x"}], **ENDLESS)


@pytest.mark.parametrize(
    "wrong", [3, 2.5, b"bytes", object(), [[1]], [{"text": {1}}], {"text": []}]
)
def test_a_wrong_type_raises(commenter, wrong):
    model = commenter.model
    for call in (
        commenter.suggest,
        commenter.suggest_each,
        commenter.add,
        commenter.embed,
        commenter.evaluate,
        commenter.save,
        lambda value: commenter.rank(BREAD, value),
        lambda value: commenter.remove([[value]] if value == 3 else [value]),
        lambda value: commenter.topics(0 if value == 3 else value),
        model.save,
        tc.Commenter.train,
        tc.Commenter.load,
        tc.Commenter.open,
        tc.Commenter,
        tc.read,
        tc.export,
    ):
        with pytest.raises(tc.Error):
            call(wrong)
    assert len(commenter) == len(COMMENTS)


def test_errors_are_of_the_usual_kinds_too(model):
    with pytest.raises(OSError, match="absent"):
        tc.Commenter.load("absent")
    model.save("model")
    try:
        on_gpu = tc.Model.load("model", device="cuda")
    except tc.DeviceError as error:
        assert 'device="cpu"' in str(error)
    else:
        assert on_gpu.topics() == model.topics()


def test_other_threads_run_during_a_call_and_ctrl_c_stops_it():
    started = threading.Event()

    def press_ctrl_c():
        started.wait()
        time.sleep(0.05)  # so that it needs the GIL while the call is back in C++
        os.kill(os.getpid(), signal.SIGINT)

    def progress(stage, *_):
        if stage == "training":
            started.set()

    usual = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # it now gets the GIL only if that is let go
    try:
        threading.Thread(target=press_ctrl_c, daemon=True).start()
        with pytest.raises(KeyboardInterrupt):
            tc.Commenter.train(ARTICLES, COMMENTS, progress=progress, **ENDLESS)
    finally:
        sys.setswitchinterval(usual)


@pytest.mark.parametrize("call", ["c.suggest('bread')", "len(c)", "c.add(['a loaf'] * 3000)"])
def test_python_exits_while_a_daemon_thread_is_in_a_call(commenter, call):
    commenter.save("index")
    script = f"""
import threading, time, topiccomment as tc
c = tc.Commenter.load("index")
def loop():
    while True: {call}
for _ in range(3): threading.Thread(target=loop, daemon=True).start()
time.sleep(0.2)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (0, b"")


def test_stop_words_are_a_list_a_file_or_none():
    def first_words(given):
        model = tc.Model.train(ARTICLES, COMMENTS, stop_words=given, **QUICK)
        return [topic.words for topic in model.topics()]

    Path("stop.txt").write_bytes(b"\xef\xbb\xbfdough\r\n\r\n bread \r\n")
    assert first_words("stop.txt") == first_words(["dough", "bread"]) != first_words([])
    assert first_words("none") == first_words([])


def test_an_error_in_progress_passes_through_and_adds_nothing(commenter):
    def fail(stage, *_):
        if stage == "indexing":
            raise KeyError(stage)

    with pytest.raises(KeyError):
        commenter.add(["one more"], progress=fail)
    assert len(commenter) == len(COMMENTS)


def test_progress_is_shown_only_where_asked(capsys):
    model = tc.Model.train(ARTICLES, **QUICK)
    assert capsys.readouterr().err == ""
    assert [epoch.epoch for epoch in model.history] == list(range(1, 11))
    tc.Model.train(ARTICLES, progress=True, **QUICK)
    assert "training [" + "#" * 30 + "] 100%" in capsys.readouterr().err


def test_no_thread_outlives_training_unless_asked():
    def threads():
        return len(os.listdir("/proc/self/task"))

    before = threads()
    quiet = tc.Commenter.train(ARTICLES, COMMENTS, **QUICK)
    time.sleep(0.05)  # a thread that was joined leaves the list a moment later
    assert threads() <= before
    busy = tc.Commenter.train(ARTICLES, COMMENTS, threads=3, **QUICK)
    assert threads() >= before + 2
    assert busy.suggest(BREAD) == quiet.suggest(BREAD)


def test_threads_search_while_another_adds(commenter):
    expected = [commenter.suggest(article) for article in UNSEEN]
    with ThreadPoolExecutor(4) as pool:
        adding = [
            pool.submit(commenter.add, [f"qqq{n}"], progress=lambda *_: None) for n in range(20)
        ]
        found = list(pool.map(commenter.suggest, UNSEEN * 10))
    assert [added.result().comments for added in adding] == [1] * 20
    assert [list(hits) for hits in found] == [list(hits) for hits in expected] * 10


def test_tables_keep_text_as_text(model):
    text = "bread <script>alert(1)</script> costs $5"
    hits = tc.Commenter(model, {"id": "<b>", "text": text, "verbatim": True}).suggest("bread")
    page = hits._repr_html_()
    assert "&lt;script&gt;" in page and "<script" not in page and "<b>" not in page
    assert pd.DataFrame(hits).text[0] == text
    assert model.topics()._repr_html_().count("<tr>") == 13
    assert "could be matched" in tc.Commenter(model, ["bread"]).suggest("zzz")._repr_html_()


def test_the_types_and_the_help_follow_the_library():
    sys.path.insert(0, str(ROOT / "python"))
    from write_keywords import source

    assert ast.dump(ast.parse(source())) == ast.dump(ast.parse(Path(keywords.__file__).read_text()))
    assert all(option.help in tc.Commenter.train.__doc__ for option in TABLES["TrainOptions"])

    def public(names):
        return {name for name in names if not name.startswith("_")}

    stub = ast.parse(Path(_core.__file__).with_name("_core.pyi").read_text())
    declared = {node.name: node for node in stub.body if hasattr(node, "name")}
    assert public(declared) | {"version", "queries_a_run"} == public(dir(_core))
    for name in ("Records", "Training", "Model", "ReplyModel", "Commenter", "VectorIndex"):
        parts = [declared[name], *(declared[base.id] for base in declared[name].bases)]
        methods = {method.name for part in parts for method in part.body}
        assert public(methods) == public(dir(getattr(_core, name)))
