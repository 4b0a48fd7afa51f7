"""make_reference.py SCORER: writes reference.json, the metrics as other programs compute them.

Needs pycocoevalcap and nltk. SCORER is a Python file that shares no code with the library. Its
functions `pool`, `candidates` and `topics` each take the path of the command line's JSON Lines
output and the path of the test data, and return the figures by name.
"""

import json
import random
import runpy
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

from nltk.stem.snowball import SnowballStemmer
from nltk.translate.meteor_score import meteor_score
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge

# Each item is a candidate, then its references.
WRITTEN = {
    "english": [
        ["the new bridge opens in may", "the new bridge opens in june", "a bridge opens in may"],
        ["prices rose again this week", "this week prices rose again", "bread costs more now"],
        ["i hope the team wins on sunday", "i hope the team wins on sunday"],
        ["what a waste of money", "the council should fix the roads first"],
    ],
    "chinese": [
        ["这 场 比赛 真 精彩", "这 场 比赛 非常 精彩", "比赛 真 精彩"],
        ["希望 明天 不 下雨", "希望 明天 不 下雨", "明天 会 下雨 吗"],
        ["好 好 好 手机 很 好", "这 款 手机 很 好 用", "好 手机"],
    ],
    "repeats": [
        ["no no no no no", "no no thanks", "no way and no time and no money"],
        ["very good very good very good", "very good and very cheap", "good very good"],
        ["it is what it is", "what it is is what it is"],
    ],
    "stems": [
        ["the players played games", "the player plays a game"],
        ["running runs run", "run running", "runs and runs"],
        ["voters voted and voted", "votes voting voter and voters"],
    ],
    "short and empty": [
        ["", "nothing was said"],
        ["yes", "yes", "yes indeed it was"],
        ["well done", "", "well done to all of them"],
    ],
    "length ties": [
        ["we need more night trains", "we need more night trains now", "we need more trains"],
        ["rain is due", "rain due", "rain is due today"],
    ],
    "no match of four words": [["the old mill burned down", "the old mill was burned down"]],
    "no candidate of four words": [["so true", "so true indeed"], ["not at all", "not at all"]],
}
WORDS = ["the", "a", "walk", "walks", "walked", "city", "cities", "vote", "voting", "猫", "新闻"]
CANDIDATES = 200


def text_case(name, items):
    candidates = {i: item[:1] for i, item in enumerate(items)}
    references = {i: item[1:] for i, item in enumerate(items)}
    options = {
        "stemmer": SnowballStemmer("english"),
        "wordnet": SimpleNamespace(synsets=lambda word: []),
    }
    split = [[text.split() for text in item] for item in items]
    return {
        "name": name,
        "items": items,
        "bleu": Bleu(4).compute_score(references, candidates, verbose=0)[0],
        "rouge_l": Rouge().compute_score(references, candidates)[1].tolist(),
        "cider_d": Cider().compute_score(references, candidates)[1].tolist(),
        "meteor": [meteor_score(item[1:], item[0], **options) for item in split],
    }


def random_item():
    """Noisy copies of one sentence, so that long n-grams match too."""
    source = random.choices(WORDS, k=random.randint(1, 14))

    def copy():
        kept = source[: random.randint((len(source) + 1) // 2, len(source))]
        return " ".join(word if random.random() < 0.75 else random.choice(WORDS) for word in kept)

    return [copy() for _ in range(random.randint(2, 4))]


def run_scorer(function, results, test_lines):
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "results"), Path(folder, "test")
        for path, lines in zip(paths, (map(json.dumps, results), test_lines)):
            path.write_text("".join(line + "\n" for line in lines), encoding="utf-8")
        return function(*map(str, paths))


def ranking_case(scorer, correct, levels, returned):
    """Few score levels make ties. A score of None is a comment that was not returned."""
    right = sorted(random.sample(range(CANDIDATES), correct))
    scores = [
        random.randrange(levels + (1 + levels // 8) * (i in right))
        if random.random() < returned
        else None
        for i in range(CANDIDATES)
    ]
    found = [{"id": i, "score": score} for i, score in enumerate(scores) if score is not None]
    # `pool` goes by the order given, so ties are settled against the correct comment here.
    found.sort(key=lambda comment: (-comment["score"], comment["id"] in right))
    results = [{"id": "article", "comments": found}]
    test = [json.dumps({"id": "article", "comments": [{"id": i} for i in right]})]
    return {
        "scores": scores,
        "correct": right,
        "rank": run_scorer(scorer["candidates"], results, test)["mr"],
        **run_scorer(scorer["pool"], results, test),
    }


def coherence_case(scorer, count):
    """Each document draws on a run of neighbouring words. The last five words are in none."""
    words = [f"w{i}" for i in range(35)]
    starts = [random.randrange(19) for _ in range(count)]
    documents = [
        " ".join(random.choices(words[s : s + 12], k=random.randrange(12))) for s in starts
    ]
    topics = [words[:10], words[8:18], words[25:], random.sample(words, 10)]

    def figures(chosen):
        return run_scorer(scorer["topics"], [{"words": topic} for topic in chosen], documents)

    return {
        "documents": documents,
        "topics": [" ".join(topic) for topic in topics],
        "npmi": [figures([topic])["npmi"] for topic in topics],
        "diversity": figures(topics)["diversity"],
    }


if len(sys.argv) != 2:
    sys.exit(__doc__)
independent = runpy.run_path(sys.argv[1])
random.seed(0)
corpora = WRITTEN | {f"random {i}": [random_item() for _ in range(8)] for i in range(8)}
cases = {
    "text": [text_case(name, items) for name, items in corpora.items()],
    "ranking": [
        ranking_case(independent, correct, levels, returned)
        for correct in (1, 7, 27, 50)
        for levels, returned in ((999, 1), (3, 1), (20, 0.9), (9, 0.03))
    ],
    "coherence": [coherence_case(independent, count) for count in (12, 80)],
}
stored = json.dumps(cases, ensure_ascii=False, separators=(",", ":"))
Path(__file__).with_name("reference.json").write_text(stored + "\n", encoding="utf-8")
