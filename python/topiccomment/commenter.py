"""A model with an index of comments."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import TYPE_CHECKING, Any

from . import _core, results
from ._arrays import Floats
from ._json import is_frame
from ._options import encode, takes
from ._reporter import Progress, Reporter, warn
from .errors import ArgumentError
from .keywords import (
    DeviceOptions,
    EvaluateOptions,
    RankOptions,
    ReplaceOptions,
    SuggestOptions,
    TrainOptions,
)
from .models import Model, Training, as_model, check_embedder
from .records import Embedder, Gatherer, Path, Record, Source, as_path, one, queries
from .results import Figure, IndexSummary, Suggestions, Topic
from .tables import Table

if TYPE_CHECKING:
    from typing_extensions import Unpack

Ids = str | int | Iterable[str | int]


def _ids(given: object) -> list[str]:
    if isinstance(given, Mapping | bytes) or is_frame(given):
        raise ArgumentError(f"this takes ids, not {type(given).__name__}")
    items = [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
    for item in items:
        if isinstance(item, bool) or not isinstance(item, str | Integral):
            raise ArgumentError(f"an id must be a string or a whole number, not {item!r:.100}")
    return [str(item) for item in items]


def _plain_fields(article: object) -> tuple[str, str, str] | None:
    """Its title, body and id, if the readers would leave them as they are. Most are like that, and
    so need no trip through JSON."""
    if type(article) is str:
        article = {"body": article}
    if type(article) is not dict or not article or not article.keys() <= {"title", "body", "id"}:
        return None
    fields = article.get("title", ""), article.get("body", ""), article.get("id", "")
    for text in fields:
        # Markup, an entity, or a notice such as [deleted].
        if type(text) is not str or "<" in text or "&" in text or text.startswith("["):
            return None
    return fields if fields[0] or fields[1] else None


def _summary(values: tuple[int, ...]) -> IndexSummary:
    summary = IndexSummary(*values)
    if summary.ambiguous_articles:
        warn(f"{summary.ambiguous_articles} article ids come with two texts; neither is stored")
    return summary


class Commenter:
    """Hand it an article, and get the comments that fit best.

    It is safe from many threads, updates included. An `embedder` gives its own vector to each
    record and query that has none. It is not saved, so pass it again to `load` and `open`.
    """

    def __init__(
        self,
        model: Model | Path,
        articles: Source | None = None,
        comments: Source | None = None,
        *,
        embedder: Embedder | None = None,
        progress: Progress = None,
        **options: Unpack[DeviceOptions],
    ) -> None:
        """Indexes records in memory, with a model that is trained already."""
        self.embedder = check_embedder(embedder)
        self.model = as_model(model, options)
        self._core = _core.Commenter.empty(self.model._core)
        if articles is not None or comments is not None:
            self._add(articles, comments, progress, joins=False)

    @classmethod
    @takes("TrainOptions", "DeviceOptions")
    def train(
        cls,
        articles: Source | None = None,
        comments: Source | None = None,
        *,
        embedder: Embedder | None = None,
        progress: Progress = None,
        **options: Unpack[TrainOptions],
    ) -> Commenter:
        """Trains on articles and comments, which need not be paired, and indexes them. One argument
        may hold both, as a site's export does. It uses every core unless `threads` is given."""
        training = Training(options, writes_replies=False)
        check_embedder(embedder)
        with Reporter(progress) as reporter:
            gatherer = Gatherer.ignoring(["linked"], reporter).take_site(articles, comments)
            records = gatherer.embed_with(embedder).held
            _core.require_indexable(records)
            core = _core.Model.train(training.core, records, reporter)
            commenter = cls(Model(core, reporter.epochs), embedder=embedder)
            _summary(commenter._core.add(records, False, reporter))
        training.finish(core)
        return commenter

    @classmethod
    @takes("DeviceOptions")
    def load(
        cls, folder: Path, *, embedder: Embedder | None = None, **options: Unpack[DeviceOptions]
    ) -> Commenter:
        """Opens what `save` wrote, as a copy: updates stay in memory until the next `save`."""
        return cls._of(_core.Commenter.load(as_path(folder), encode(options)), embedder)

    @classmethod
    @takes("DeviceOptions")
    def open(
        cls,
        model: Model | Path,
        index: Path | None = None,
        *,
        embedder: Embedder | None = None,
        **options: Unpack[DeviceOptions],
    ) -> Commenter:
        """Stays with an index folder: each update is written there before it returns, and each
        search sees those of other processes. A folder that `save` wrote can be given alone."""
        if index is None:
            index = as_path(model)
            chosen = cls.load(index, **options).model
        else:
            chosen = as_model(model, options)
        return cls._of(_core.Commenter.open(chosen._core, as_path(index)), embedder)

    @takes("ReplaceOptions")
    def save(self, folder: Path, **options: Unpack[ReplaceOptions]) -> None:
        """Writes an index folder with the model inside, in place of any older one."""
        self._core.save(as_path(folder), encode(options))

    @takes("SuggestOptions")
    def suggest(self, article: Record, **options: Unpack[SuggestOptions]) -> Suggestions:
        """The comments that best fit one article, which is a dict or a text."""
        fields = None if self.embedder is not None else _plain_fields(article)
        found = fields and self._core.suggest(*fields, encode(options))
        return (
            results.suggestions(found) if found else self.suggest_each(one(article), **options)[0]
        )

    def suggest_each(
        self, articles: Source, *, progress: Progress = None, **options: Unpack[SuggestOptions]
    ) -> list[Suggestions]:
        """As `suggest` for each, and quicker."""
        with Reporter(progress) as reporter:
            asked = queries(articles, reporter, self.embedder)
            found = self._core.suggest_each(asked, encode(options), reporter)
        return [results.suggestions(answer) for answer in found]

    def add(
        self,
        articles: Source | None = None,
        comments: Source | None = None,
        *,
        progress: Progress = None,
    ) -> IndexSummary:
        """Adds records as `train` takes them, each in place of any that has its id, and takes out
        those that are marked as spam or deleted. It is all or nothing."""
        return self._add(articles, comments, progress, joins=True)

    def remove(self, ids: Ids = (), *, articles: Ids = (), authors: Ids = ()) -> int:
        """Erases comments by id, articles with their comments, or all that an author wrote.
        Returns how many comments went."""
        return self._core.remove(_ids(ids), _ids(articles), _ids(authors))

    def compact(self) -> None:
        """Frees the room of removed comments. No suggestion changes."""
        self._core.compact()

    def find(self, id: str | int) -> dict[str, Any] | None:
        """The comment with this id, if the index holds it."""
        found = self._core.find_as_json(*_ids([id]))
        return None if found is None else dict(json.loads(found))

    @property
    def is_superseded(self) -> bool:
        """Whether its open folder has moved to another model. Open it again with that one."""
        return self._core.is_superseded()

    def __len__(self) -> int:
        return self._core.size()

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return f"<Commenter: {len(self)} comments, {self.model!r}>"

    def rank(
        self, article: Record, comments: Source | None = None, **options: Unpack[RankOptions]
    ) -> Suggestions:
        """As Model.rank."""
        return self.model.rank(article, comments, embedder=self.embedder, **options)

    def topics(self, words: int = 10) -> Table[Topic]:
        """As Model.topics."""
        return self.model.topics(words)

    def embed(self, texts: Record | Source, *, progress: Progress = None) -> Floats:
        """As Model.embed."""
        return self.model.embed(texts, progress=progress)

    def evaluate(
        self,
        test: Source,
        training: Source = (),
        *,
        progress: Progress = None,
        **options: Unpack[EvaluateOptions],
    ) -> Table[Figure]:
        """As Model.evaluate. It measures the model, and does not search this index."""
        return self.model.evaluate(test, training, progress=progress, **options)

    @classmethod
    def _of(cls, core: _core.Commenter, embedder: Embedder | None) -> Commenter:
        commenter = cls(Model(core.model()), embedder=embedder)
        commenter._core = core
        return commenter

    def _add(
        self, articles: Source | None, comments: Source | None, progress: Progress, joins: bool
    ) -> IndexSummary:
        with Reporter(progress) as reporter:
            gatherer = Gatherer.ignoring(["linked"], reporter).take_site(articles, comments)
            return _summary(
                self._core.add(gatherer.embed_with(self.embedder).held, joins, reporter)
            )
