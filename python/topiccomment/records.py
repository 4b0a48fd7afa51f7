"""Articles and comments from Python values and from files, through the program's own readers."""

from __future__ import annotations

import json
import os
import pathlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple, Union, cast

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import float_rows
from ._core import Role
from ._json import is_frame, is_missing, is_row, to_json
from ._options import encode, takes
from ._reporter import Progress, Reporter
from .errors import ArgumentError, FileError
from .keywords import ReadOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack

Path = Union[str, "os.PathLike[str]"]  # noqa: UP007
Record = str | Mapping[str, Any]
"""A text, or a dict with the fields of a JSON record."""
Source = Union[Path, Mapping[str, Any], "Records", Iterable[Any]]  # noqa: UP007
"""A path, a dict, a pandas frame, what `read` gave, or a list of texts, dicts and pathlib paths. A
lone string is a path, and a string in a list is a text."""
Embedder = Callable[[list[str]], ArrayLike]
"""Gives a row of numbers for each text."""

# An odd value in a field that a call has no use for must not stop it.
UNUSED_IN_TRAINING = ("date", "tags", "author", "url")
UNUSED_IN_QUERIES = (*UNUSED_IN_TRAINING, "linked", "options")
TEXTS_A_CALL = 2048
DATA_ENDINGS = (
    ".jsonl",
    ".ndjson",
    ".json",
    ".csv",
    ".tsv",
    ".xml",
    ".wxr",
    ".yml",
    ".yaml",
    ".txt",
    ".md",
    ".markdown",
    ".mdx",
    ".html",
    ".htm",
    ".xhtml",
    ".gz",
    ".zst",
)


class Site(NamedTuple):
    """The arguments of `train` and `add`. By itself, `records` may hold anything, as the program's
    input may. Beside `comments` it holds the articles."""

    records: Source | None
    articles: Source | None
    comments: Source | None


class Records:
    """What `read` or `export` found. Pass it wherever records go."""

    def __init__(self, held: _core.Records) -> None:
        self._held = held

    @property
    def articles(self) -> list[dict[str, Any]]:
        """A copy of each, in the form that the program's `export` prints."""
        return [json.loads(line) for line in self._held.articles_as_json()]

    @property
    def comments(self) -> list[dict[str, Any]]:
        """The same for the comments."""
        return [json.loads(line) for line in self._held.comments_as_json()]


def _names_a_data_file(item: object) -> bool:
    return isinstance(item, str) and item.endswith(DATA_ENDINGS) and os.path.isfile(item)


def _items(source: object, name: str) -> Iterable[object]:
    if isinstance(source, str):
        if not os.path.lexists(source):
            raise FileError(
                f"{name}: there is no file {source[:200]!r}; a lone string is a path, "
                "so put a text in a list"
            )
        return [pathlib.Path(source)]
    if isinstance(source, os.PathLike | Mapping | Records):
        return [source]
    if is_row(source):
        return one(source)
    if isinstance(source, list | tuple) and source and all(map(_names_a_data_file, source)):
        raise ArgumentError(
            f"{name}: a string in a list is a text, but {source[0]!r} names a file; pass "
            'pathlib.Path objects for files, or {"text": ...} for such a text'
        )
    if is_frame(source):
        return _rows(source)
    if isinstance(source, bytes) or hasattr(source, "read") or not isinstance(source, Iterable):
        raise ArgumentError(
            f"{name} must be dicts, strings, a frame or a path, not {type(source).__name__}"
        )
    return source


def _rows(frame: Any) -> Iterator[dict[str, object]]:
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(named) if named else frame
    names = [str(name) for name in frame.columns]
    if len(set(names)) < len(names):
        raise ArgumentError("the frame has two columns of one name")
    for row in frame.itertuples(index=False, name=None):
        yield dict(zip(names, row, strict=True))


def _as_record(item: object, role: Role, place: str) -> object:
    if isinstance(item, Mapping):
        if role not in (Role.comments, Role.ranked) or "comments" in item:
            return item
        # A title or a body would make an article of what was passed as a comment.
        if "text" in item:
            return {key: value for key, value in item.items() if key not in ("title", "body")}
        if "body" in item:
            return {"text" if k == "body" else k: v for k, v in item.items() if k != "title"}
        return item
    if isinstance(item, str) or is_missing(item):
        return {"text": item}
    raise ArgumentError(f"{place}: a record must be a dict or a string, not {type(item).__name__}")


def _kind_of(item: object) -> object:
    if isinstance(item, Records):
        return Records
    return os.PathLike if isinstance(item, os.PathLike) else None


class Gatherer:
    """Reads the arguments of one call into one list."""

    def __init__(self, reporter: Reporter, options: str = "{}", skip_bad: bool = False) -> None:
        self.held = _core.Records()
        self._reporter = reporter
        self._options = options
        self._skip_bad = skip_bad

    @classmethod
    def ignoring(cls, fields: Iterable[str], reporter: Reporter) -> Gatherer:
        return cls(reporter, encode({"fields": dict.fromkeys(fields, "")}))

    def take(self, source: object, name: str, role: Role = Role.any) -> Gatherer:
        """`name` stands for it in messages, each with a record's position from 1."""
        how = self._options, role, self._skip_bad, self._reporter
        numbered = enumerate(_items(source, name), 1)
        for kind, run in groupby(numbered, lambda entry: _kind_of(entry[1])):
            if kind is os.PathLike:
                self.held.read_paths([as_path(path) for _, path in run], *how)
            elif kind is Records:
                for _, records in run:
                    self.held.extend(cast(Records, records)._held, role, self._reporter)
            else:
                self.held.read_lines(self._lines(run, name, role), name, *how)
        return self

    def take_site(self, site: Site) -> Gatherer:
        records, articles, comments = site
        if all(source is None for source in site) or (records is not None and articles is not None):
            raise ArgumentError("pass the articles once, the comments, or both")
        if articles is None and comments is None:
            return self.take(records, "records")
        for source in (records, articles):
            if source is not None:
                self.take(source, "articles", Role.articles)
        return self if comments is None else self.take(comments, "comments", Role.comments)

    def embed_with(self, embedder: Embedder | None) -> Gatherer:
        """Gives a vector to each text that has none."""
        texts = self.held.unembedded_texts() if embedder is not None else []
        distinct = [text for text in dict.fromkeys(texts) if text]
        if embedder is None or not distinct:
            return self
        parts = []
        for first in range(0, len(distinct), TEXTS_A_CALL):
            some = distinct[first : first + TEXTS_A_CALL]
            parts.append(np.array(float_rows(embedder(some), "what the embedder gave")))
            if len(parts[-1]) != len(some) or not 0 < parts[-1].shape[1] == parts[0].shape[1]:
                raise ArgumentError(
                    f"the embedder gave an array of {parts[-1].shape} for {len(some)} texts; "
                    "it must give one row for each, always of one length"
                )
            self._reporter.progress("embedding", first + len(some), len(distinct))
        rows = {text: row for row, text in enumerate(distinct)}
        self.held.set_vectors(np.concatenate(parts), [rows.get(text, -1) for text in texts])
        return self

    def _lines(self, run: Iterable[tuple[int, object]], name: str, role: Role) -> str:
        lines: list[str] = []
        for number, item in run:
            # The reader passes over blank lines, and so numbers these as the caller would.
            skipped = "" if lines else "\n" * (number - 1)
            place = f"{name}:{number}"
            try:
                lines.append(skipped + to_json(_as_record(item, role, place), place))
            except ArgumentError:
                if not self._skip_bad:
                    raise
                lines.append(skipped + "0")  # the reader counts it among the bad ones
        return "\n".join(lines)


def as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in os.fsdecode(path):
        raise ArgumentError(f"{path!r:.100} is not a path")
    return path


def queries(source: object, reporter: Reporter, embedder: Embedder | None = None) -> _core.Records:
    gatherer = Gatherer.ignoring(UNUSED_IN_QUERIES, reporter)
    return gatherer.take(source, "articles", Role.queries).embed_with(embedder).held


def one(record: object) -> list[object]:
    """For a call that takes one record, where a string is a text. A frame's row is one too."""
    if hasattr(record, "to_dict") and not is_frame(record):
        record = record.to_dict()
    if not isinstance(record, str | Mapping):
        raise ArgumentError(f"this takes one dict or one string, not {type(record).__name__}")
    return [record]


@takes("ReadOptions")
def read(
    source: Source,
    *,
    skip_bad: bool = False,
    progress: Progress = None,
    **options: Unpack[ReadOptions],
) -> Records:
    """Reads records, with options for input that needs them. `skip_bad` passes over bad ones."""
    with Reporter(progress) as reporter:
        return Records(
            Gatherer(reporter, encode(options), bool(skip_bad)).take(source, "records").held
        )


def export(index: Path) -> Records:
    """All the articles and comments of an index folder. It needs no model."""
    held = _core.Records()
    lines = _core.exported(as_path(index))
    held.read_lines(lines, "the index", "{}", Role.any, False, Reporter())
    return Records(held)
