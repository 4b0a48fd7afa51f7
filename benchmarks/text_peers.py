"""scikit-learn, gensim and MiniLM on a corpus of articles with their comments."""

import json
import random
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pools
import timing


class Corpus:
    def __init__(self, path: Path) -> None:
        with path.open(encoding="utf-8") as lines:
            records = [json.loads(line) for line in lines if line.strip()]
        self.articles = [f"{r.get('title') or ''}\n{r.get('body') or ''}" for r in records]
        self.comments: list[str] = [c["text"] for r in records for c in r["comments"]]
        self.owners = np.array([a for a, r in enumerate(records) for _ in r["comments"]])

    def spliced_comments(self, count: int) -> list[str]:
        """New comments of the usual length: the first half of one, and the second of another."""
        choose = random.Random(0).choice
        split = [comment.split() for comment in self.comments]
        pairs = ((choose(split), choose(split)) for _ in range(count))
        return [" ".join(a[: len(a) // 2] + b[len(b) // 2 :]) for a, b in pairs]

    def quality(self, articles: pools.Vectors, comments: pools.Vectors) -> str:
        """Of ranking all comments for each article by a dot product."""
        best = np.argsort(-(articles @ comments.T), axis=1)[:, : pools.K]
        hits = self.owners[best] == np.arange(len(best))[:, None]
        gains = 1 / np.log2(np.arange(pools.K) + 2)
        own = np.bincount(self.owners, minlength=len(best))
        ndcg = (hits @ gains) / np.cumsum(gains)[np.minimum(own, pools.K) - 1]
        return f"P@1 {hits[own > 0, 0].mean():.3f}, nDCG@10 {ndcg[own > 0].mean():.3f}"


def stems(texts: Sequence[str], as_ids: bool = False) -> Any:
    import bm25s
    import Stemmer

    english = Stemmer.Stemmer("english")
    return bm25s.tokenize(
        texts, stopwords="en_plus", stemmer=english, return_ids=as_ids, show_progress=False
    )


def vectoriser_time(comments: list[str]) -> tuple[str, float]:
    """Its name, and the milliseconds to count words on two processes; no model follows."""
    import joblib
    import sklearn
    from sklearn.feature_extraction.text import CountVectorizer

    counter = CountVectorizer(stop_words="english", max_features=20_000).fit(comments[::10])
    shares = [comments[first :: timing.THREADS] for first in range(timing.THREADS)]
    with joblib.Parallel(timing.THREADS) as parallel:
        milliseconds = timing.peer(
            lambda _: parallel(joblib.delayed(counter.transform)(share) for share in shares)
        )
    return f"scikit-learn {sklearn.__version__} CountVectorizer", milliseconds


def gensim_lda(train: Corpus, test: Corpus) -> tuple[str, float, str]:
    """Its name, its seconds for three passes over ready-made bags, and its quality."""
    import gensim

    documents = stems(train.articles + train.comments)
    words = gensim.corpora.Dictionary(documents)
    words.filter_extremes(no_below=2, no_above=0.5, keep_n=20_000)
    bags = [words.doc2bow(document) for document in documents]
    random.Random(0).shuffle(bags)
    start = time.perf_counter()
    model = gensim.models.LdaMulticore(
        bags, 100, words, workers=timing.THREADS, passes=3, eval_every=None, random_state=0
    )
    seconds = time.perf_counter() - start

    def roots(texts: list[str]) -> pools.Vectors:
        gamma, _ = model.inference([words.doc2bow(document) for document in stems(texts)])
        vectors: pools.Vectors = np.sqrt(gamma / gamma.sum(axis=1, keepdims=True))
        return vectors

    name = f"gensim {gensim.__version__} LdaMulticore"
    return name, seconds, test.quality(roots(test.articles), roots(test.comments))


def minilm(test: Corpus) -> tuple[str, float, str]:
    """Its name, its seconds to embed the comments, and its quality."""
    import sentence_transformers
    import torch

    name = "sentence-transformers/all-MiniLM-L6-v2"
    torch.set_num_threads(timing.THREADS)
    model = sentence_transformers.SentenceTransformer(name, device="cpu")
    articles = model.encode(test.articles, normalize_embeddings=True)
    start = time.perf_counter()
    comments = model.encode(test.comments, normalize_embeddings=True)
    return name, time.perf_counter() - start, test.quality(articles, comments)
