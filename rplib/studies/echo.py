"""Do speakers repeat their partner, or adjust to them? Hide what the partner has already said.

Hiding only the recipient's words would plant a signal, since the words that are missing would be
the recipient's kind. So the words of a stranger of every other class are hidden with them.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rplib.authors.language import installed
from rplib.corpora.catalogue import USER_TABLE
from rplib.corpora.table import counterpart
from rplib.models.text import words
from rplib.runs.kinds import Kind
from rplib.runs.profiles import Study
from rplib.runs.run import Run
from rplib.runs.spec import RunSpec

#: Whose earlier words are hidden: the recipient's, a stranger's of their class, and of each other.
HIDDEN = {
    "nothing hidden": (),
    "strangers' words hidden": ("like", "unlike"),
    "echo hidden": ("recipient", "unlike"),
    "recipient's words alone hidden": ("recipient",),
}
STAGES = ("first turn", "first quarter", "second quarter", "third quarter", "last quarter")
WHOLE = "all"
_STOCK = 20  # words of each simulated class
_SIDE = ["conversation", "author", "recipient"]
_Side = tuple[str, str, str]


def hidden(turns: pd.DataFrame, target: str, language: str = "en", seed: int = 0) -> pd.DataFrame:
    """Return the ``stage`` of each turn, and the words that are left of it under each of HIDDEN.

    A stranger's words count up to the same share of the way through their own conversation.
    """
    talks = turns.groupby("conversation")["text"]
    time = (talks.cumcount() / talks.transform("size")).to_numpy()
    said = list(map(_segmenter(language), turns["text"]))
    sides: list[_Side] = list(turns[_SIDE].itertuples(index=False, name=None))
    first_used: dict[_Side, dict[str, float]] = defaultdict(dict)
    for side, when, turn in zip(sides, time, said, strict=True):
        for word in turn:
            first_used[side].setdefault(word, when)

    people, left = _listeners(turns, target, np.random.default_rng(seed)), {}
    for name, whose in HIDDEN.items():
        texts = []
        for side, when, turn in zip(sides, time, said, strict=True):
            for other in (each for who in whose for each in people[side][who]):
                turn = [word for word in turn if first_used[other].get(word, 1) >= when]
            texts.append(" ".join(turn))
        left[name] = texts
    stage = np.where(turns.duplicated(_SIDE), 1 + (4 * time).astype(int), 0)
    return pd.DataFrame(left, turns.index).assign(stage=np.take(STAGES, stage))


def _segmenter(language: str) -> Callable[[str], Sequence[str]]:
    if language != "ja":
        return words
    with installed():
        import fugashi
        import ipadic
    mecab = fugashi.GenericTagger(f"{ipadic.MECAB_ARGS} -Owakati")
    return lambda text: [word for word in mecab.parse(text).split() if words(word)]


def _listeners(
    turns: pd.DataFrame, target: str, rng: np.random.Generator
) -> dict[_Side, dict[str, list[_Side]]]:
    """For each side of a conversation, find the side that answers it, and strangers to match.

    A stranger spoke to someone of the author's class, and on the same topic if anyone did.
    """
    sides = turns.drop_duplicates(_SIDE).assign(topic=lambda rows: rows.get("topic", ""))
    rows = sides[[*_SIDE, counterpart(target), target, "topic"]].to_numpy(object)
    pools: dict[tuple[str, ...], list[_Side]] = defaultdict(list)
    for talk, author, recipient, speaker, listener, topic in rows:
        for key in (speaker, listener, topic), (speaker, listener), (speaker,):
            pools[key].append((talk, author, recipient))

    def stranger(key: tuple[str, ...], parties: set[str]) -> list[_Side]:
        pool = pools[key]
        for place in rng.choice(len(pool), min(len(pool), 20), replace=False):
            if parties.isdisjoint(pool[place][1:]):
                return [pool[place]]
        return stranger(key[:-1], parties) if key else []

    classes, found = sorted(turns[target].unique()), {}
    for talk, author, recipient, speaker, listener, topic in rows:
        drawn = {name: stranger((name, speaker, topic), {author, recipient}) for name in classes}
        found[talk, author, recipient] = {
            "recipient": [(talk, recipient, author)],
            "like": drawn.pop(listener),
            "unlike": [side for each in drawn.values() for side in each],
        }
    return found


def answers(run: Run) -> pd.DataFrame:
    """Train and test under each of HIDDEN: on the stages of a conversation, and on all of it."""
    target, table = run.targets[0], run.table
    if name := run.spec.setting:
        table = HABITS[name].into(table, run.spec.seed)
    attributes = [target, counterpart(target)]
    turns = table[table[attributes].isin(run.messages[target].unique().tolist()).all(axis=1)]
    turns = turns.filter([*_SIDE, *attributes, "topic", "text"])
    turns = turns.join(hidden(turns, target, run.card.language, run.spec.seed))
    # Under this name the pieces are taken as they are, and not cut into the corpus's own chunks.
    spec = replace(run.spec, corpus=USER_TABLE, kind="predictions", setting=None)
    tables = [_tested(spec, each) for each in (turns, turns.assign(stage=WHOLE))]
    return pd.concat(tables, ignore_index=True)


def _tested(spec: RunSpec, turns: pd.DataFrame) -> pd.DataFrame:
    joined = dict.fromkeys(turns, "first") | dict.fromkeys(["text", *HIDDEN], " ".join)
    pieces = turns.groupby([*_SIDE, "stage"], sort=False).agg(joined).reset_index(drop=True)
    run, found = Run(spec, pieces), {}
    lengths = pieces[list(HIDDEN)].map(lambda text: len(text.split()))
    lengths = lengths.groupby(pieces["stage"]).transform("sum")
    for name in HIDDEN:
        rows = run.varied(inputs=pieces[name]).cross_fit()[0].set_index("message")
        found[name] = rows["predicted"]
        found[f"share left, {name}"] = (lengths[name] / lengths["nothing hidden"]).round(3)
    rows = rows.filter(["fold", "recipient", "author", "topic", "label", "other"])
    return rows.assign(stage=pieces["stage"], **found)


@dataclass(frozen=True)
class Habit:
    """How simulated people treat their partner's words. Each class has a stock of its own.

    Everyone uses two words of their own stock in a turn. They add one that their partner has used,
    with the probability ``echo``, and any word of their partner's stock, with a probability that
    rises to ``adaptation`` as the conversation goes on.
    """

    title: str
    echo: float = 0.0
    adaptation: float = 0.0

    def into(self, table: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
        """Add those words to a corpus that has no signal."""
        rng, talks = np.random.default_rng(seed), table.groupby("conversation")["text"]
        time = (talks.cumcount() + 1) / talks.transform("size")
        used: dict[tuple[str, str], list[str]] = defaultdict(list)
        texts = []
        for turn, when in zip(table.to_dict("records"), time, strict=True):
            heard = used[turn["conversation"], turn["recipient"]]
            added = [f"{turn['author_gender']}{n}" for n in rng.integers(_STOCK, size=2)]
            used[turn["conversation"], turn["author"]] += added
            if heard and rng.random() < self.echo:
                added.append(rng.choice(heard))
            if rng.random() < self.adaptation * when:
                added.append(f"{turn['recipient_gender']}{rng.integers(_STOCK)}")
            texts.append(" ".join([turn["text"], *added]))
        return table.assign(text=texts)


HABITS = {
    "habit-none": Habit("Neither"),
    "habit-echo": Habit("Echo", echo=0.8),
    "habit-adaptation": Habit("Adaptation", adaptation=1.0),
}


def _runs(real: tuple[str, ...]) -> list[RunSpec]:
    simulated = [RunSpec("blank", kind="echo", setting=name) for name in HABITS]
    return [*(RunSpec(corpus, kind="echo") for corpus in real), *simulated]


STUDY = Study(
    {"smoke": lambda: _runs(()), "default": lambda: _runs(("swda", "realpersonachat"))},
    {"echo": Kind(answers, settings=HABITS)},
)
