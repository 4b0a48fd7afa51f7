"""Gives each article and comment of a JSON Lines file a MiniLM vector.

    pip install sentence-transformers
    python add_vectors.py < threads.jsonl > threads-with-vectors.jsonl

Any encoder will do, if the queries and the indexed records go through the same one. To use a copy
of the model on disk, pass its folder.
"""

import json
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
from sentence_transformers import SentenceTransformer

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
PIECE_TOKENS = 128
MOST_PIECES = 4

Record = dict[str, Any]


def with_comments(record: Record) -> Iterator[Record]:
    """The record, and each comment inside it. A bare string becomes an object, to hold a vector."""
    yield record
    for field in ("comments", "replies"):
        if isinstance(record.get(field), list):
            record[field] = [c if isinstance(c, dict) else {"text": c} for c in record[field]]
            for comment in record[field]:
                yield from with_comments(comment)


def pieces(record: Record, model: SentenceTransformer) -> list[str]:
    """MiniLM was trained on short texts, so an article is its title and its first few pieces."""
    title, body = record.get("title"), record.get("body") or record.get("text") or ""
    if not title and "body" not in record:
        return [body] if body else []
    tokens = model.tokenizer(
        body,
        add_special_tokens=False,
        truncation=True,
        max_length=MOST_PIECES * PIECE_TOKENS,
        return_offsets_mapping=True,
    )["offset_mapping"]
    runs = (tokens[first : first + PIECE_TOKENS] for first in range(0, len(tokens), PIECE_TOKENS))
    return ([title] if title else []) + [body[run[0][0] : run[-1][1]] for run in runs]


def add_vectors(thread: Record, model: SentenceTransformer) -> None:
    records = list(with_comments(thread))
    texts = [pieces(record, model) for record in records]
    vectors = iter(model.encode([text for own in texts for text in own]))
    for record, own in zip(records, texts):
        if own:
            mean = np.mean([next(vectors) for _ in own], axis=0)
            record["vector"] = [round(x, 6) for x in (mean / np.linalg.norm(mean)).tolist()]


def main() -> None:
    model = SentenceTransformer(sys.argv[1] if len(sys.argv) > 1 else MODEL)
    for line in sys.stdin.buffer:
        if line.strip():
            thread = json.loads(line)
            add_vectors(thread, model)
            print(json.dumps(thread))


if __name__ == "__main__":
    main()
