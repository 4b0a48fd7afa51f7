"""What calls return. Each is made from a tuple of bindings/results.cpp."""

import json
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from itertools import starmap
from typing import Any

from .tables import Table

_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)


@dataclass(slots=True)
class Why:
    """What a comment has in common with the article, the weightiest first."""

    words: list[str]
    topics: list[int]


@dataclass(slots=True)
class Hit:
    """Someone else's words, or a machine's if it is `generated`, for a person to review."""

    id: str | int
    score: float
    text: str
    article_id: str
    article_title: str
    article_url: str
    author: str
    url: str
    tags: list[str]
    generated: bool
    date: datetime | None
    fields: dict[str, Any]
    """Those that `keep` named when it was read."""
    why: Why | None
    """None unless `explain` was set and it shares something with the article."""


class Suggestions(Table[Hit]):
    """The answer for one article, best first."""

    weak: bool = False
    """The index seems to hold nothing on the article's subject."""
    no_known_words: bool = False
    """Neither the model nor any comment has the article's words."""
    recall: float = 1.0
    """The share of the exact hits that such a search finds; below 1 only if that was asked for."""

    def _caption(self) -> str:
        if self.no_known_words:
            return "None of the article's words could be matched."
        return "Nothing fits well." if self.weak else ""

    def _columns(self, row: Hit) -> dict[str, object]:
        return {
            "id": row.id,
            "score": row.score,
            "text": "(generated) " * row.generated + row.text,
            "author": row.author,
            "article": row.article_title,
            "shared words": row.why and row.why.words,
        }


def suggestions(values: tuple[Any, ...]) -> Suggestions:
    found = Suggestions(starmap(Hit, values[0]))
    _, found.weak, found.no_known_words, found.recall = values
    hit: Any  # three of its fields still hold plain values
    for hit in found:
        if hit.date is not None:
            hit.date = _EPOCH + timedelta(seconds=hit.date)
        if hit.fields:
            hit.fields = {name: json.loads(value) for name, value in hit.fields.items()}
        if hit.why:
            hit.why = Why(*hit.why)
    return found


@dataclass(slots=True)
class Reply:
    """Machine-made text, for a person to review."""

    text: str
    score: float
    words: list[tuple[str, float]]
    """Each with ltcm's chance that it is a topic word."""
    generated: bool = True


class Replies(Table[Reply]):
    """The answer for one prompt, best first."""

    no_known_words: bool = False
    """Then there is no reply."""
    prompt_cut: bool = False
    """The model read only the prompt's start."""

    def _caption(self) -> str:
        return "The model knows none of its words." if self.no_known_words else "Machine-made."

    def _columns(self, row: Reply) -> dict[str, object]:
        return {"score": row.score, "text": row.text}


def replies(values: tuple[Any, ...]) -> Replies:
    written = Replies(Reply(*reply) for reply in values[0])
    written.no_known_words, written.prompt_cut = values[1:]
    return written


@dataclass(slots=True)
class Topic:
    topic: int
    words: list[str]
    """Best first."""


@dataclass(slots=True)
class Epoch:
    """Means over one epoch of training, in nats a document."""

    epoch: int
    loss: float
    kl: float
    validation_loss: float | None


@dataclass(slots=True)
class Figure:
    """One measure of a model, or of chance, with its 95% interval."""

    protocol: str
    scorer: str
    chance: bool
    metric: str
    value: float
    low: float
    high: float
    items: int


@dataclass(slots=True)
class IndexSummary:
    """What `add` or `reindex` did."""

    comments: int
    """How many were stored."""
    replaced: int
    """Of those, the ones whose id the index held already."""
    blanks: int
    """Those with no usable word, which are never suggested."""
    repeats: int
    """How many more had no id, and were copies of those."""
    removed: int
    """Those that the index held, and the input marks as spam, unapproved or deleted."""
    articles: int
    ambiguous_articles: int
    """How many article ids came with two different texts, of which neither was stored."""
    withdrawn_articles: int
