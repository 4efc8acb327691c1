"""Where the signal comes from: every corpus's score taken apart, and simulations to test that."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rplib.analysis import parts
from rplib.analysis.parts import IDENTIFIERS, LEFT, PARTNERS, SOURCES, SPLIT, TOPIC
from rplib.analysis.scores import tabulate
from rplib.runs.kinds import Kind
from rplib.runs.profiles import Study
from rplib.runs.results import Results
from rplib.runs.run import Run
from rplib.runs.spec import RunSpec
from rplib.studies.grid import SEVEN

#: What a part adds to the best possible score, when it alone is planted.
SIZE = 0.1
_SUBJECTS = """anchor sail harbour, oven flour loaf, pedal spoke saddle, violin chord scale,
comet orbit moon, glacier ridge summit, chisel plank nail, pawn rook gambit""".split(",")


@dataclass(frozen=True)
class Planting:
    """Some ``planted`` parts, each of the same ``SIZE``, for a corpus of two classes and no signal.

    Examples
    --------
    >>> from rplib import corpora
    >>> table = Planting("Titles", (IDENTIFIERS,)).into(corpora.load("blank"))
    >>> round(float(table["text"].str.contains("sir|madam").mean()), 1)
    0.2
    """

    title: str
    planted: tuple[str, ...]

    def into(self, table: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
        """Give every conversation a topic, and add each part's cue to some messages."""
        rng, talk = np.random.default_rng(seed), table["conversation"].factorize()[0]
        to, by = (table[f"{role}_gender"].eq("female") for role in ("recipient", "author"))

        # A topic that suits one party of two says half as much about each.
        suits = rng.random(talk.max() + 1)[talk] < 4 * SIZE * (TOPIC in self.planted)
        drawn = rng.integers(len(_SUBJECTS), size=talk.max() + 1)[talk]
        topic = np.where(suits, drawn // 2 * 2 + to.groupby(talk).transform("first"), drawn)
        text = table["text"] + " " + np.take([" ".join(s.split()) for s in _SUBJECTS], topic)

        cues = {
            SPLIT: ("nick" + table["recipient"], 2 * SIZE),
            PARTNERS: (np.where(by, "maple", "cedar"), 0.5),
            IDENTIFIERS: (np.where(to, "madam", "sir"), 2 * SIZE),
            LEFT: (np.where(to, "perhaps", "indeed"), 2 * SIZE),
        }
        for part, (word, rate) in cues.items():
            carries = (rng.random(len(table)) < rate) & (part in self.planted)
            text = text.mask(carries, text + " " + word)
        table = table.assign(text=text, topic=topic.astype(str))
        if PARTNERS not in self.planted:
            return table
        # Half the authors show their class, so like must write to like in 1/2 + 2 SIZE of cases.
        kept = rng.random(talk.max() + 1)[talk] < (1 - 4 * SIZE) / (1 + 4 * SIZE)
        return table[kept | (to == by)].reset_index(drop=True)


PLANTINGS = {
    "plant-nothing": Planting("Nothing", ()),
    "plant-split": Planting("A nickname", (SPLIT,)),
    "plant-partners": Planting("Like talks to like", (PARTNERS,)),
    "plant-topic": Planting("Topics that suit", (TOPIC,)),
    "plant-identifiers": Planting("A title", (IDENTIFIERS,)),
    "plant-style": Planting("A small word", (LEFT,)),
    "plant-all": Planting("All five", (*SOURCES, LEFT)),
}


def _answers(run: Run) -> pd.DataFrame:
    if name := run.spec.setting:
        run = Run(replace(run.spec, setting=None), PLANTINGS[name].into(run.table, run.spec.seed))
    return parts.answers(run)


def _runs(real: tuple[str, ...]) -> list[RunSpec]:
    simulated = [RunSpec("blank", kind="parts", setting=name) for name in PLANTINGS]
    return [*(RunSpec(corpus, kind="parts") for corpus in real), *simulated]


def table(results: Results, topic: str | None = None) -> pd.DataFrame:
    """Return the parts of each corpus's score, with any planting's name in ``setting``."""
    return tabulate(
        results.where(kind="parts"),
        lambda record: parts.parts(record.predictions(), record.spec.target, topic),
        ["corpus", "setting"],
        ["part", "least", "most"],
    )


STUDY = Study(
    {"smoke": lambda: _runs(("planted",)), "default": lambda: _runs(SEVEN)},
    {"parts": Kind(_answers, settings=PLANTINGS)},
)
