"""A model with an index of comments."""

from __future__ import annotations

import functools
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
from .records import Embedder, Gatherer, Path, Record, Site, Source, as_path, one, queries
from .results import Figure, IndexSummary, Suggestions, Topic
from .tables import Table

if TYPE_CHECKING:
    from typing_extensions import Unpack

Ids = str | int | Iterable[str | int]
_PLAIN = {"title", "body", "id"}
_CONSTANT = {bool, int, float, str, type(None)}


def _id(given: object) -> str:
    # pandas holds 17 as 17.0 in a column that has gaps.
    if isinstance(given, float) and given.is_integer() and abs(given) < 2**53:
        given = int(given)
    if isinstance(given, bool) or not isinstance(given, str | Integral):
        raise ArgumentError(f"an id must be a string or a whole number, not {given!r:.100}")
    return str(given)


def _ids(given: object) -> list[str]:
    if isinstance(given, str | bytes | Mapping) or is_frame(given):
        return [_id(given)]
    return list(map(_id, given)) if isinstance(given, Iterable) else [_id(given)]


def _plain_fields(article: object) -> tuple[object, object, object] | None:
    """Its title, body and id, if it has no more and its title holds no markup. Most are like that,
    and so need no trip through JSON."""
    if type(article) is str:
        return "", article, ""
    if type(article) is not dict or not article.keys() <= _PLAIN:
        return None
    title, body, id = article.get("title", ""), article.get("body", ""), article.get("id", "")
    if type(title) is not str or "<" in title or "&" in title or not (title or "body" in article):
        return None
    return title, body, str(id) if type(id) is int and abs(id) < 2**63 else id


@functools.lru_cache(maxsize=64, typed=True)
def _remembered_options(**options: object) -> _core.SuggestOptions:
    return _core.SuggestOptions.parse(encode(options))


def _suggest_options(options: Mapping[str, Any]) -> _core.SuggestOptions:
    """A server asks with the same few numbers and words again and again."""
    for value in options.values():
        if type(value) not in _CONSTANT:
            return _core.SuggestOptions.parse(encode(options))
    return _remembered_options(**options)


def _gather(site: Site, embedder: Embedder | None, reporter: Reporter) -> _core.Records:
    return Gatherer.ignoring(["linked"], reporter).take_site(site).embed_with(embedder).held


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
        records: Source | None = None,
        /,
        comments: Source | None = None,
        *,
        articles: Source | None = None,
        embedder: Embedder | None = None,
        progress: Progress = None,
        **options: Unpack[DeviceOptions],
    ) -> None:
        """Indexes records in memory, with a model that is trained already."""
        self.embedder = check_embedder(embedder)
        self.model = as_model(model, options)
        self._core = _core.Commenter.empty(self.model._core)
        site = Site(records, articles, comments)
        if any(source is not None for source in site):
            self._add(site, progress, joins=False)

    @classmethod
    @takes("TrainOptions", "DeviceOptions")
    def train(
        cls,
        records: Source | None = None,
        /,
        comments: Source | None = None,
        *,
        articles: Source | None = None,
        embedder: Embedder | None = None,
        progress: Progress = None,
        **options: Unpack[TrainOptions],
    ) -> Commenter:
        """Trains on articles and comments, which need not be paired, and indexes them. One argument
        may hold both, as a site's export does. It uses every core unless `threads` is given."""
        training = Training(options, writes_replies=False)
        check_embedder(embedder)
        with Reporter(progress) as reporter:
            held = _gather(Site(records, articles, comments), embedder, reporter)
            _core.require_indexable(held)
            core = _core.Model.train(training.core, held, reporter)
            commenter = cls(Model(core, reporter.epochs), embedder=embedder)
            _summary(commenter._core.add(held, False, reporter))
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
        found = fields and self._core.suggest(*fields, _suggest_options(options))
        return (
            results.suggestions(found) if found else self.suggest_each(one(article), **options)[0]
        )

    @takes("SuggestOptions")
    def suggest_each(
        self, articles: Source, *, progress: Progress = None, **options: Unpack[SuggestOptions]
    ) -> list[Suggestions]:
        """As `suggest` for each, and quicker."""
        with Reporter(progress) as reporter:
            asked = queries(articles, reporter, self.embedder)
            found = self._core.suggest_each(asked, _suggest_options(options), reporter)
        return [results.suggestions(answer) for answer in found]

    def add(
        self,
        records: Source | None = None,
        /,
        comments: Source | None = None,
        *,
        articles: Source | None = None,
        progress: Progress = None,
    ) -> IndexSummary:
        """Adds records as `train` takes them, each in place of any that has its id, and takes out
        those that are marked as spam or deleted. It is all or nothing."""
        return self._add(Site(records, articles, comments), progress, joins=True)

    def remove(self, ids: Ids = (), *, articles: Ids = (), authors: Ids = ()) -> int:
        """Erases comments by id, articles with their comments, or all that an author wrote.
        Returns how many comments went."""
        return self._core.remove(_ids(ids), _ids(articles), _ids(authors))

    def compact(self) -> None:
        """Frees the room of removed comments. No suggestion changes."""
        self._core.compact()

    def find(self, id: str | int) -> dict[str, Any] | None:
        """The comment with this id, if the index holds it."""
        found = self._core.find_as_json(_id(id))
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
        commenter = cls.__new__(cls)
        commenter.embedder = check_embedder(embedder)
        commenter.model = Model(core.model())
        commenter._core = core
        return commenter

    def _add(self, site: Site, progress: Progress, joins: bool) -> IndexSummary:
        with Reporter(progress) as reporter:
            return _summary(self._core.add(_gather(site, self.embedder, reporter), joins, reporter))
