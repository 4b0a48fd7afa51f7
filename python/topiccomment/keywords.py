"""The keywords, for editors and type checkers. write_keywords.py writes this."""

import datetime
from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict


class DeviceOptions(TypedDict, total=False):
    device: Literal["cpu", "cuda"] | None
    """Where to compute (cpu, cuda; default cpu)."""
    threads: int | None
    """CPU threads; results do not depend on it (1 to 1024; default 1)."""


class ReadOptions(TypedDict, total=False):
    format: (
        Literal[
            "auto",
            "jsonl",
            "text",
            "csv",
            "tsv",
            "json",
            "xml",
            "yaml",
            "markdown",
            "html",
            "document",
        ]
        | None
    )
    """How to read the input (auto, jsonl, text, csv, tsv, json, xml, yaml, markdown, html,
    document; default auto)."""
    encoding: str | None
    """The input's encoding, such as GBK or UTF-16 (default UTF-8)."""
    fields: Mapping[str, str] | None
    """The input's own name for a field, such as text=message."""
    quotes: bool | None
    """Let a table's fields be quoted (default True)."""
    date_format: str | None
    """How the input writes dates, such as %d/%m/%Y."""
    keep: str | Sequence[str] | None
    """More fields to keep with each comment; NEW=NAME renames one."""


class TrainOptions(DeviceOptions, total=False):
    model: (
        Literal[
            "nvtm",
            "prodlda",
            "nvdm",
            "lda",
            "ir",
            "nvtm+ir",
            "tfidf",
            "bm25",
            "s2s",
            "lv-s2s",
            "ltcm",
            "nvtm+s2s",
        ]
        | None
    )
    """What to train; the last four write replies (nvtm, prodlda, nvdm, lda, ir, nvtm+ir, tfidf,
    bm25, s2s, lv-s2s, ltcm, nvtm+s2s; default nvtm)."""
    preset: Literal["tuned", "paper"] | None
    """Supplies every setting not given (tuned, paper; default tuned)."""
    topics: int | None
    """Number of topics (2 to 2048)."""
    hidden: int | None
    """Width of the encoder's first layer, or of each LSTM (1 to 8192)."""
    epochs: int | None
    """Passes over the corpus (1 to 100000)."""
    batch_size: int | None
    """Documents or pairs a step (2 to 65536)."""
    learning_rate: float | None
    """Adam's rate at the start (1e-12 to 1000)."""
    kl_weight: float | None
    """Weight of the KL term once annealed (0 to 1000)."""
    dropout: float | None
    """Dropout on the decoder's input (0 to 0.99)."""
    hub_penalty: float | None
    """How far to push down comments that fit everything (0 to 10)."""
    topic_weight: float | None
    """Weight of topics beside words in the hybrid scorer (0 to 100)."""
    alpha: float | Sequence[float] | None
    """Dirichlet prior: one value, or one for each topic (1e-06 to 1000000)."""
    encoder: Literal["mlp", "cnn", "lstm", "attention"] | None
    """What reads the text, for ir and the models that reply (mlp, cnn, lstm, attention)."""
    sampled_softmax: bool | None
    """Let only some words compete at each step, as the tuned preset does."""
    lambda_: float | None
    """Weight of the pairs' loss in nvtm+ir and nvtm+s2s (0 to 10000)."""
    pair_share: float | None
    """Use only this share of the pairs; the rest count as unpaired (0 to 1; default 1)."""
    tokenizer: Literal["unicode", "whitespace"] | None
    """How to find words (unicode, whitespace; default unicode)."""
    stemmer: str | None
    """A Snowball language, or none."""
    stop_words: str | Sequence[str] | None
    """Words to drop."""
    max_terms: int | None
    """Size of the vocabulary (2 to 10000000)."""
    min_documents: int | None
    """Drop words in fewer documents than this."""
    max_document_share: float | None
    """Drop words in more than this share of documents (1e-09 to 1)."""
    seed: int | None
    """The same seed gives the same model (default 0)."""
    layers: int | None
    """LSTM layers on each side (1 to 8)."""
    latent: int | None
    """Size of the Gaussian vector (1 to 2048)."""
    prior: Literal["conditional", "fixed"] | None
    """Whether that vector's prior reads the prompt (conditional, fixed; default conditional)."""
    kl_annealing: bool | None
    """Raise the KL's weight through the first epoch (default False)."""
    kl_floor: float | None
    """Nats of KL that cost nothing (0 to 1000)."""
    topic_scale: float | None
    """Multiplies ltcm's topic logits (0.001 to 1000)."""
    stop_count: int | None
    """How many of the commonest words have no topic."""
    l2_weight: float | None
    """Keeps ltcm's topics small (0 to 1000)."""
    angular_weight: float | None
    """Keeps ltcm's topics apart (0 to 1000)."""
    bag_weight: float | None
    """Makes ltcm's topics explain each pair's words (0 to 1000)."""
    blind_share: float | None
    """Share of steps in which the decoder gets the prior's mean (0 to 1)."""
    clip_norm: float | None
    """Longest gradient; 0 for no clipping (0 to 1000000; default 5)."""
    validation_share: float | None
    """Share of the prompts to hold out, up to about 2,000 pairs (0 to 0.5; default 0.05)."""
    patience: int | None
    """Stop after this many epochs with no gain (1 to 100000; default 2)."""
    max_length: int | None
    """Tokens a side (1 to 1000; default 50)."""
    number_placeholder: bool | None
    """Whether to read every number as <number>: true or false."""
    roman_only: bool | None
    """Skip pairs with letters of another alphabet (default False)."""
    prompt_bag: bool | None
    """Whether to read the prompt as a bag of words too: true or false."""
    prompt_dropout: float | None
    """Share of the responses to read with no prompt (0 to 0.9)."""


class SuggestOptions(TypedDict, total=False):
    count: int | None
    """Comments for each article (0 to 1000000; default 5)."""
    by_article: int | None
    """Answer with this many related articles, each with its best comments (1 to 1000)."""
    scorer: Literal["hybrid", "lexical", "topic"] | None
    """How to score comments; by default hybrid, or lexical if the model has no topics (hybrid,
    lexical, topic)."""
    explain: bool | None
    """Name the words and topics that each comment shares with the article (default False)."""
    diversity: float | None
    """From 0, best first, to 1, each unlike those before it (0 to 1; default 0)."""
    max_per_article: int | None
    """At most this many comments from one source article."""
    keep_near_copies: bool | None
    """List comments that differ in only a word or two (default False)."""
    source_weight: float | None
    """Weight of the likeness of a comment's source article; 0 leaves it out (0 to 100; default
    2)."""
    vector_weight: float | None
    """Weight of your own vectors beside shared words, if the index has any (0 to 100; default
    0.4)."""
    recall: float | None
    """Search approximately, for this share of the best comments, such as 0.99 (1e-06 to 1; default
    1)."""
    tags: str | Sequence[str] | None
    """Have at least one of these tags, in any case."""
    since: datetime.date | str | None
    """Are dated at or after this."""
    before: datetime.date | str | None
    """Are dated before this."""
    blocked: str | Sequence[str] | None
    """Lack these words or phrases, in any case or inflected."""
    min_score: float | None
    """Score at least this."""
    exclude_own: bool | None
    """Do not have the article's id as their article_id (default False)."""


class RankOptions(TypedDict, total=False):
    scorer: Literal["hybrid", "lexical", "topic"] | None
    """How to score comments; by default hybrid, or lexical if the model has no topics (hybrid,
    lexical, topic)."""
    explain: bool | None
    """Name the words and topics that each comment shares with the article (default False)."""
    plain_likelihood: bool | None
    """For a model that replies: score by likelihood, in place of mutual information (default
    False)."""


class ReplyOptions(TypedDict, total=False):
    count: int | None
    """Replies for each prompt (1 to 1000; default 5)."""
    decoding: Literal["greedy", "sample", "beam"] | None
    """How to pick words; by default greedy, or beam for a model with no latent vector (greedy,
    sample, beam)."""
    gate: Literal["sample", "threshold"] | None
    """How ltcm decides to use its topics (sample, threshold; default sample)."""
    temperature: float | None
    """For sampling: lower is safer (0.01 to 100; default 1)."""
    top_k: int | None
    """Sample among this many words; 0 for all (default 0)."""
    top_p: float | None
    """Sample among the fewest words that hold this much probability (1e-06 to 1; default 1)."""
    beam_width: int | None
    """Beginnings that a beam keeps (1 to 1000; default 5)."""
    keep_duplicates: bool | None
    """Keep a reply that repeats, in place of up to eight more tries (default False)."""
    seed: int | None
    """The same seed gives the same replies (default 0)."""
    candidates: int | None
    """Replies to write and choose among, usually 20; 0 decodes as the paper does (0 to 2000)."""


class EvaluateOptions(TypedDict, total=False):
    protocols: (
        Literal["pool", "unshared", "candidates", "generative", "topics", "replies", "linked"]
        | Sequence[
            Literal["pool", "unshared", "candidates", "generative", "topics", "replies", "linked"]
        ]
        | None
    )
    """What to measure; by default all that the data and the models allow (pool, unshared,
    candidates, generative, topics, replies, linked)."""
    scorers: (
        Literal["hybrid", "lexical", "topic"]
        | Sequence[Literal["hybrid", "lexical", "topic"]]
        | None
    )
    """Which scorers; by default all that each model offers (hybrid, lexical, topic)."""
    seed: int | None
    """For random candidates, replies and the bootstrap (default 0)."""
    decoding: Literal["greedy", "sample", "beam"] | None
    """How models that reply pick words (greedy, sample, beam; default greedy)."""


class ReplaceOptions(TypedDict, total=False):
    force: bool | None
    """Replace an index even with one under half its size, or from mostly bad records (default
    False)."""
