"""exports.py MODEL CORPUS.jsonl [PART...]: indexes large exports, and input past each limit.

The parts are `large` and `limits`. The files are made in the temporary folder, which needs 3 GB.
"""

import gzip
import itertools
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from xml.sax.saxutils import escape

from timing import PROGRAM, THREADS

GIGABYTE = 10**9
Writer = Callable[[Iterator[str]], Iterator[str]]


def wordpress(texts: Iterator[str]) -> Iterator[str]:
    """Posts of 30 comments, each in HTML and with the fields that a real export has."""
    yield '<?xml version="1.0"?>\n<rss><channel><wp:wxr_version>1.2</wp:wxr_version>\n<item>'
    for number, text in enumerate(texts):
        if number % 30 == 0:
            yield "</item>\n<item>" if number else ""
            yield f"<title>A post</title><wp:post_id>{number}</wp:post_id>"
            yield "<wp:status>publish</wp:status>"
        yield (
            f"<wp:comment><wp:comment_id>{number}</wp:comment_id>"
            "<wp:comment_author_email>reader@example.com</wp:comment_author_email>"
            "<wp:comment_date_gmt>2024-03-25 14:00:00</wp:comment_date_gmt>"
            f"<wp:comment_content><![CDATA[<p>{escape(text)}</p>]]></wp:comment_content>"
            "<wp:comment_approved>1</wp:comment_approved></wp:comment>\n"
        )
    yield "</item></channel></rss>\n"


def json_array(texts: Iterator[str]) -> Iterator[str]:
    """All on one line."""
    for number, text in enumerate(texts):
        yield ("," if number else "[") + json.dumps({"id": number, "text": text})
    yield "]"


def write_export(path: Path, writer: Writer, comments: list[str], size: int) -> None:
    with path.open("wb") as file:
        texts = itertools.takewhile(lambda _: file.tell() < size, itertools.cycle(comments))
        file.writelines(piece.encode() for piece in writer(texts))


def index(model: str, path: Path, cap: object = "unlimited") -> tuple[int, float, float, str]:
    """The exit status, the seconds, the most megabytes resident, and the last thing said."""
    with tempfile.TemporaryDirectory() as folder:
        wrappers = "time", "--quiet", "--format=%e %M", "prlimit", f"--as={cap}"
        call = *wrappers, PROGRAM, "index", model, path, "-o", folder, "--threads", THREADS
        done = subprocess.run([*map(str, call)], stderr=subprocess.PIPE, text=True, check=False)
    *said, figures = ["", *done.stderr.replace(str(path), "").replace(folder, "it").splitlines()]
    seconds, kibibytes = map(float, figures.split())
    return done.returncode, seconds, kibibytes * 1024 / 10**6, said[-1][:110]


def large(model: str, corpus: str, folder: Path) -> None:
    with Path(corpus).open(encoding="utf-8") as lines:
        comments = [each["text"] for line in lines for each in json.loads(line)["comments"]]
    for name, writer in ("site.xml", wordpress), ("site.json", json_array):
        for size in GIGABYTE // 4, GIGABYTE // 2, GIGABYTE:
            write_export(folder / name, writer, comments, size)
            report(f"{name}, {size // 10**6} MB", *index(model, folder / name))
        (folder / name).unlink()


def limits(model: str, _corpus: str, folder: Path) -> None:
    def endless(start: str, piece: str) -> Iterable[str]:
        return itertools.chain([start], itertools.repeat(piece * (10**6 // len(piece)), 1500))

    def comment(text: str) -> list[str]:
        return [json.dumps({"text": text})]

    def thread(tags: int) -> list[str]:
        return [json.dumps({"tags": [*map(str, range(tags))], "comments": ["oven"] * 10_000})]

    inputs: dict[str, Iterable[str]] = {
        "10,000 tags.jsonl": thread(10_000),
        "1,000 tags on 10,000 comments.jsonl": thread(1000),
        "60 million columns.csv": ["id,text\n", "," * 60_000_000],
        "20 million values.json": ['[{"a":[', "{}," * 20_000_000, "{}]}]"],
        "nested JSON.json": ['[{"a":', "[" * 10**7, "]" * 10**7, "}]"],
        "nested XML.xml": endless("<disqus>", "<a>"),
        "nested YAML.yml": ["[" * 10**7],
        "nested HTML.jsonl": comment("<div>" * 10**7 + "</div>"),
        "nested Markdown.md": ["> " * 4_000_000, "a"],
        "combining marks.jsonl": comment("a" + "\u0316\u0301" * 2_000_000),
        "a line of 1.5 GB.csv": endless("id,text\n", ","),
        "a record of 1.5 GB.json": endless('[{"text": "', "a"),
        "an element of 1.5 GB.xml": endless("<disqus><post><message>", "a"),
        "an attribute of 1.5 GB.xml": endless('<comments><row Text="', "a"),
    }
    for name, pieces in inputs.items():
        path = folder / f"{name}.gz"
        with gzip.open(path, "wt", compresslevel=1, encoding="utf-8") as file:
            file.writelines(pieces)
        report(name, *index(model, path, cap=GIGABYTE))
        path.unlink()


def report(what: str, status: int, seconds: float, megabytes: float, said: str) -> None:
    print(f"| {what} | {status} | {seconds:.1f} | {megabytes:.0f} | {said} |", flush=True)


def main(model: str, corpus: str, *parts: str) -> None:
    print("| Input | Exit status | Seconds | Peak MB | It says |\n|" + " --- |" * 5)
    with tempfile.TemporaryDirectory() as folder:
        for part in large, limits:
            if not parts or part.__name__ in parts:
                part(model, corpus, Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) >= 3 else sys.exit(__doc__)
