"""How corpora, models and metrics are named in the book's tables and figures."""

import pandas as pd

from rplib import models
from rplib.corpora.catalogue import card, population
from rplib.corpora.table import role_of
from rplib.runs.kinds import KINDS
from rplib.runs.settings import Setting

_WORDS = {
    "f1": "F1",
    "auc": "AUC",
    "p": "p",
    "p_holm": "p, corrected",
    "sd": "SD over seeds",
    "estimate": "Ours",
    "target": "Profiled",
    "rmse": "RMSE",
    "rmse_of_mean": "RMSE of always guessing the mean",
    "c@1": "c@1",
    "tf-idf": "tf-idf",
    "other_model": "With",
}
_PROTOCOLS = {
    "published-classes": "published, two classes",
    "strict-message": "split by message",
    "strict-person": "split by recipient",
    "strict-both": "split by both roles",
}
_PLAIN = {
    "swda": "Telephone calls",
    "mdc": "Film scripts",
    "pdnc": "Novels",
    "darwin": "Darwin's letters",
    "realpersonachat": "Japanese small talk",
    "persuasion": "Strangers persuading",
    "casino": "Strangers bargaining",
}


def plain(corpus: str) -> str:
    """Say what a corpus is, for a reader who does not know its name."""
    return _PLAIN.get(population(corpus), card(corpus).title)


def word(name: object) -> str:
    """Spell out a column's or a metric's name."""
    text = str(name).replace("_", " ")
    return _WORDS.get(str(name), text[:1].upper() + text[1:])


def titled(frame: pd.DataFrame) -> pd.DataFrame:
    """Replace the names in a tidy frame's label columns by their titles."""
    settings = {name: each for kind in KINDS.values() for name, each in kind.settings.items()}
    spellings = {
        **dict.fromkeys(["corpus", "scored_on"], lambda name: card(name).title),
        **dict.fromkeys(["model", "other_model"], lambda name: models.look_up(name).title),
        "metric": word,
        "target": role_of,
        "setting": lambda name: settings.get(name, Setting()).title,
        "protocol": lambda name: _PROTOCOLS.get(name, name),
    }
    return frame.assign(**{n: frame[n].map(spell) for n, spell in spellings.items() if n in frame})
