"""Trained models: those that find comments, and those that write replies."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from . import _core, results
from ._arrays import Floats
from ._core import Role
from ._json import is_row
from ._options import encode, takes, whole_number
from ._reporter import Progress, Reporter
from .errors import ArgumentError
from .keywords import DeviceOptions, EvaluateOptions, RankOptions, ReplyOptions, TrainOptions
from .records import (
    UNUSED_IN_TRAINING,
    Embedder,
    Gatherer,
    Path,
    Record,
    Site,
    Source,
    as_path,
    one,
    queries,
)
from .results import Epoch, Figure, IndexSummary, Replies, Suggestions, Topic
from .tables import Table

if TYPE_CHECKING:
    from typing_extensions import Unpack

Core = TypeVar("Core", _core.Model, _core.ReplyModel)


def _stop_words(given: object) -> object:
    """A lone string is a file or "none", as it is for the program."""
    if not isinstance(given, str | os.PathLike):
        return given
    return [] if given == "none" else _core.lines_of(as_path(given))


class Training:
    """The keywords of `train`, checked before any text is read. Unless they give `threads`, it
    uses every core that it may, and the model then does each call on its caller's thread."""

    def __init__(self, options: Mapping[str, Any], writes_replies: bool) -> None:
        self._keeps_threads = options.get("threads") is not None
        threads = options["threads"] if self._keeps_threads else _core.usable_cores()
        settled = {"threads": threads, "stop_words": _stop_words(options.get("stop_words"))}
        self.core = _core.Training(encode({**options, **settled}))
        if self.core.writes_replies() != writes_replies:
            other = "Model" if writes_replies else "ReplyModel"
            raise ArgumentError(f"the model {options['model']} is trained by {other}.train")

    def finish(self, model: _core.Model | _core.ReplyModel) -> None:
        if not self._keeps_threads:
            model.stop_threads()


def check_embedder(embedder: Embedder | None) -> Embedder | None:
    if embedder is not None and not callable(embedder):
        raise ArgumentError("embedder must be a function from a list of texts to an array")
    return embedder


def _to_rank(
    article: Record, comments: Source | None, embedder: Embedder | None
) -> tuple[_core.Records, _core.Records]:
    reporter = Reporter(False)
    gatherer = Gatherer.ignoring(("date", "tags", "linked", "options"), reporter)
    gatherer.take(one(article) if comments is None else comments, "comments", Role.ranked)
    if comments is None and not (isinstance(article, Mapping) and "comments" in article):
        raise ArgumentError('rank needs comments, or an article with its "comments"')
    return queries(one(article), reporter, embedder), gatherer.embed_with(embedder).held


class Trained(Generic[Core]):
    """What both kinds of model have. They never change, and are safe from many threads."""

    def __init__(self, core: Core, history: list[Epoch] | None = None) -> None:
        """Use `train` or `load`."""
        self._core: Core = core
        self.history = Table(history or [])
        """The losses of each epoch, if it was trained in this process."""

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.kind}, {len(self.topics(1))} topics>"

    @property
    def kind(self) -> str:
        return self._core.kind()

    def save(self, path: Path) -> None:
        """Writes one file, which the program and C++ open too. It replaces only a model."""
        self._core.save(as_path(path))

    def topics(self, words: int = 10) -> Table[Topic]:
        """Each topic, with up to `words` of its best words."""
        most = min(whole_number(words, "words"), 2**31)
        return Table(Topic(*topic) for topic in enumerate(self._core.topics(most)))

    @takes("EvaluateOptions")
    def evaluate(
        self,
        test: Source,
        training: Source = (),
        *,
        progress: Progress = None,
        **options: Unpack[EvaluateOptions],
    ) -> Table[Figure]:
        """Measures it on held-out articles with their comments, beside chance. Some protocols need
        the `training` records too."""
        with Reporter(progress) as reporter:
            held_out, trained_on = (
                Gatherer.ignoring(UNUSED_IN_TRAINING, reporter).take(source, name).held
                for source, name in ((test, "test"), (training, "training"))
            )
            rows = self._core.evaluate(held_out, trained_on, encode(options), reporter)
        return Table(Figure(*row) for row in rows)


def _train(
    train: Callable[[_core.Training, _core.Records, Reporter], Core],
    training: Training,
    site: Site,
    embedder: Embedder | None,
    progress: Progress,
) -> tuple[Core, list[Epoch]]:
    with Reporter(progress) as reporter:
        gatherer = Gatherer.ignoring((*UNUSED_IN_TRAINING, "linked"), reporter)
        core = train(training.core, gatherer.take_site(site).embed_with(embedder).held, reporter)
    training.finish(core)
    return core, reporter.epochs


class Model(Trained[_core.Model]):
    """A model that finds comments, with no index. A Commenter has both."""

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
    ) -> Model:
        """Learns from articles and comments, which need not be paired. It uses every core unless
        `threads` is given."""
        training = Training(options, writes_replies=False)
        site = Site(records, articles, comments)
        return cls(*_train(_core.Model.train, training, site, check_embedder(embedder), progress))

    @classmethod
    @takes("DeviceOptions")
    def load(cls, path: Path, **options: Unpack[DeviceOptions]) -> Model:
        """Opens a model's file."""
        return cls(_core.Model.load(as_path(path), encode(options)))

    def embed(self, texts: Record | Source, *, progress: Progress = None) -> Floats:
        """A topic vector for each record, or one for one string or dict. A text with no known word
        gets zeros. A file's path must be a pathlib.Path here."""
        is_one = isinstance(texts, str | Mapping) or is_row(texts)
        with Reporter(progress) as reporter:
            vectors = self._core.embed(queries(one(texts) if is_one else texts, reporter), reporter)
        return vectors[0] if is_one else vectors

    @takes("RankOptions")
    def rank(
        self,
        article: Record,
        comments: Source | None = None,
        *,
        embedder: Embedder | None = None,
        **options: Unpack[RankOptions],
    ) -> Suggestions:
        """Every one of `comments`, or else of the article's own, best first. One with no id gets
        its position, from 1."""
        records = _to_rank(article, comments, check_embedder(embedder))
        return results.suggestions(self._core.rank(*records, encode(options)))


class ReplyModel(Trained[_core.ReplyModel]):
    """A model that writes replies, for a person to review."""

    @classmethod
    @takes("TrainOptions", "DeviceOptions")
    def train(
        cls,
        records: Source | None = None,
        /,
        comments: Source | None = None,
        *,
        articles: Source | None = None,
        progress: Progress = None,
        **options: Unpack[TrainOptions],
    ) -> ReplyModel:
        """Learns from turns, such as {"prompt": ..., "response": ...}, or from articles with their
        comments. Here the model is ltcm by default."""
        chosen = {**options, "model": options.get("model") or "ltcm"}
        training = Training(chosen, writes_replies=True)
        site = Site(records, articles, comments)
        return cls(*_train(_core.ReplyModel.train, training, site, None, progress))

    @classmethod
    @takes("DeviceOptions")
    def load(cls, path: Path, **options: Unpack[DeviceOptions]) -> ReplyModel:
        """Opens a model's file."""
        return cls(_core.ReplyModel.load(as_path(path), encode(options)))

    @takes("ReplyOptions")
    def reply(self, prompt: Record, **options: Unpack[ReplyOptions]) -> Replies:
        """Up to `count` different replies."""
        return self.reply_each(one(prompt), **options)[0]

    @takes("ReplyOptions")
    def reply_each(
        self, prompts: Source, *, progress: Progress = None, **options: Unpack[ReplyOptions]
    ) -> list[Replies]:
        """As `reply` for each, and quicker."""
        with Reporter(progress) as reporter:
            written = self._core.reply_each(queries(prompts, reporter), encode(options), reporter)
        return [results.replies(answer) for answer in written]

    @takes("RankOptions")
    def rank(
        self, article: Record, comments: Source | None = None, **options: Unpack[RankOptions]
    ) -> Suggestions:
        """As Model.rank, by how much likelier each comment is after the article than in general."""
        records = _to_rank(article, comments, None)
        return results.suggestions(self._core.rank(*records, encode(options)))


def as_model(model: Model | Path, options: DeviceOptions) -> Model:
    if not isinstance(model, Model):
        return Model.load(model, **options)
    if options:
        raise ArgumentError("a Model keeps the device and the threads that it was made with")
    return model


@takes("DeviceOptions")
def reindex(
    model: Model | Path, index: Path, *, progress: Progress = None, **options: Unpack[DeviceOptions]
) -> IndexSummary:
    """Moves an index folder to a new model. It is all or nothing."""
    with Reporter(progress) as reporter:
        return IndexSummary(*as_model(model, options)._core.reindex(as_path(index), reporter))
