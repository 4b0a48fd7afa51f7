"""Learns topics from text, finds the comments that best fit an article, and writes replies.

    import topiccomment as tc

    commenter = tc.Commenter.train("articles.jsonl", "comments.jsonl")
    for hit in commenter.suggest({"title": "Why is my bread so flat?"}):
        print(hit.id, hit.score, hit.text)

Suggestions are other people's words, and replies are machine-made. Both are for a person to review.
"""

from ._core import version as __version__
from .commenter import Commenter
from .errors import (
    ArgumentError,
    DeviceError,
    Error,
    FileError,
    InputError,
    InputWarning,
    TrainingError,
)
from .models import Model, ReplyModel, reindex
from .records import Embedder, Records, Source, export, read
from .results import (
    Epoch,
    Figure,
    Hit,
    IndexSummary,
    Replies,
    Reply,
    Suggestions,
    Topic,
    Why,
)
from .tables import Table
from .vectors import VectorIndex

__all__ = [
    "ArgumentError",
    "Commenter",
    "DeviceError",
    "Embedder",
    "Epoch",
    "Error",
    "Figure",
    "FileError",
    "Hit",
    "IndexSummary",
    "InputError",
    "InputWarning",
    "Model",
    "Records",
    "Replies",
    "Reply",
    "ReplyModel",
    "Source",
    "Suggestions",
    "Table",
    "Topic",
    "TrainingError",
    "VectorIndex",
    "Why",
    "__version__",
    "export",
    "read",
    "reindex",
]
