"""Variations on the task: in the text, the labels, the training rows or their weights.

Each of those has a small type of its own, whose base class is the task as it is first defined.
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import ndtr

from rplib import protocols
from rplib.corpora.table import ROLES, counterpart, role_of
from rplib.errors import InputError
from rplib.models.identifiers import mask
from rplib.models.profiler import Values

IDENTIFIERS = ("address", "gendered", "names", "identifiers")
_BETWEEN = "\x1f"
_BLUR = 0.35  # in standard deviations between people, which is about four years of age


class Text:
    """What a model is shown of each message: all of it."""

    def shown(self, messages: pd.DataFrame, seed: int) -> pd.Series:
        """Return a text for each message."""
        return messages["text"]


@dataclass(frozen=True)
class Masking(Text):
    """Hide a class of ``words``, or as a control just as many others ``at_random``."""

    words: str
    at_random: bool = False

    def shown(self, messages: pd.DataFrame, seed: int) -> pd.Series:
        """Return the masked texts."""
        return pd.Series(mask(messages["text"], self.words, self.at_random, seed), messages.index)


class Exchange(Text):
    """Add to each message one that its recipient sent back."""

    def shown(self, messages: pd.DataFrame, seed: int) -> pd.Series:
        """Return each text, followed by the reply's."""
        if not set(ROLES) <= set(messages):
            raise InputError("Reading both directions needs the columns author and recipient.")
        # The n-th message from one person to another is matched with the n-th that went back.
        keys = messages.filter([*ROLES, "conversation"])
        keys = keys.assign(turn=keys.groupby(list(keys), dropna=False).cumcount())
        back = keys.rename(columns=dict(zip(ROLES, ROLES[::-1], strict=True)))
        back = back.assign(text=messages["text"]).dropna()
        replies = keys.merge(back, how="left", on=list(keys))["text"]
        # The prefix lets a model of words weigh them by who said them.
        marked = replies.fillna("").str.replace(r"(\w+)", r"re_\1", regex=True)
        return messages["text"] + " " + marked.set_axis(messages.index)


class Labels:
    """What a model has to answer: the attribute itself."""

    def taught(self, rows: pd.DataFrame, target: str, corpus: pd.DataFrame) -> Values:
        """Return what some rows of a corpus are trained towards."""
        return rows[target]

    def truth(self, rows: pd.DataFrame, target: str, corpus: pd.DataFrame) -> dict[str, pd.Series]:
        """Return the columns of a record that say what is true of the rows."""
        if counterpart(target) in rows:
            return {"label": rows[target], "other": rows[counterpart(target)]}
        return {"label": rows[target]}

    def read(
        self, answer: pd.DataFrame, rows: pd.DataFrame, target: str, corpus: pd.DataFrame
    ) -> pd.DataFrame:
        """Turn a model's probabilities into those of the classes that are scored."""
        return answer


@dataclass(frozen=True)
class BothParties(Labels):
    """One class for each combination of the two parties' attributes.

    The other party is then summed out or, if the model is ``told`` its attribute, held fixed.
    """

    told: bool

    def taught(self, rows: pd.DataFrame, target: str, corpus: pd.DataFrame) -> Values:
        """Return the combinations."""
        if counterpart(target) not in rows or rows[target].dtype == float:
            raise InputError(f"This setting needs classes in {counterpart(target)}.")
        return rows[target] + _BETWEEN + rows[counterpart(target)]

    def read(
        self, answer: pd.DataFrame, rows: pd.DataFrame, target: str, corpus: pd.DataFrame
    ) -> pd.DataFrame:
        """Return the probabilities of the target alone."""
        label, other = np.array([name.split(_BETWEEN) for name in answer.columns], object).T
        if self.told and counterpart(target) in rows:
            fits = rows[counterpart(target)].to_numpy(object)[:, None] == other
            answer = answer * (fits | ~fits.any(axis=1, keepdims=True))
        summed = answer.T.groupby(label).sum().T
        return summed.div(summed.sum(axis="columns"), axis="index")


@dataclass(frozen=True)
class Bands(Labels):
    """A number's quartile among the people, or a ``soft`` share in each quartile."""

    soft: bool

    def taught(self, rows: pd.DataFrame, target: str, corpus: pd.DataFrame) -> Values:
        """Return each row's share in each band."""
        return bands(corpus, target, self.soft).loc[rows.index]

    def truth(self, rows: pd.DataFrame, target: str, corpus: pd.DataFrame) -> dict[str, pd.Series]:
        """Return the hard band and the soft shares, whichever was taught."""
        hard = bands(corpus, target, soft=False).loc[rows.index]
        soft = bands(corpus, target, soft=True).loc[rows.index]
        return {"label": hard.fillna(0).idxmax(axis="columns"), **as_columns(soft, "true_")}

    def read(
        self, answer: pd.DataFrame, rows: pd.DataFrame, target: str, corpus: pd.DataFrame
    ) -> pd.DataFrame:
        """Give a band that training never had no probability."""
        return answer.reindex(columns=bands(corpus, target, self.soft).columns, fill_value=0.0)


class TrainingRows:
    """Which messages are trained on: those that the protocol sampled."""

    def chosen(self, sampled: pd.DataFrame, target: str, corpus: pd.DataFrame) -> pd.DataFrame:
        """Return the training messages, given the protocol's."""
        return sampled


class EveryMessage(TrainingRows):
    """All the messages of the training people, those that undersampling discarded too."""

    def chosen(self, sampled: pd.DataFrame, target: str, corpus: pd.DataFrame) -> pd.DataFrame:
        """Return the messages of the people in the sample."""
        everything, role = protocols.labelled(corpus, target), role_of(target)
        return everything[everything[role].isin(sampled[role].unique())]


@dataclass(frozen=True)
class Weights:
    """How much each training message counts: as in the run's protocol, or ``like`` another."""

    like: protocols.Protocol | None = None

    def of(self, rows: pd.DataFrame, target: str, protocol: protocols.Protocol) -> np.ndarray:
        """Return a weight for each row. One whose target is unknown gets none."""
        weights, known = np.zeros(len(rows)), rows[target].notna().to_numpy()
        weights[known] = protocols.weights(rows[known], target, self.like or protocol)
        return weights


@dataclass(frozen=True)
class Setting:
    """A variation on the task, with the title that the book gives it."""

    title: str = "Plain"
    text: Text = field(default_factory=Text)
    labels: Labels = field(default_factory=Labels)
    rows: TrainingRows = field(default_factory=TrainingRows)
    weights: Weights = field(default_factory=Weights)


SETTINGS = {
    "mask-address": Setting("Forms of address", Masking("address")),
    "mask-gendered": Setting("Pronouns and kin", Masking("gendered")),
    "mask-names": Setting("Names", Masking("names")),
    "mask-identifiers": Setting("All three", Masking("identifiers")),
    **{
        f"random-{name}": Setting(f"Random words for {name}", Masking(name, at_random=True))
        for name in IDENTIFIERS
    },
    "mask-content": Setting("Function words only", Masking("content")),
    "mask-function": Setting("Content words only", Masking("function")),
    "joint": Setting("Joint", labels=BothParties(told=False)),
    "told": Setting("Told the author's", labels=BothParties(told=True)),
    "exchange": Setting("Both directions", Exchange()),
    "hard-bands": Setting("Hard bands", labels=Bands(soft=False)),
    "soft-bands": Setting("Soft bands", labels=Bands(soft=True)),
    "every-message": Setting(
        "Every message", rows=EveryMessage(), weights=Weights(protocols.Protocol("person"))
    ),
}


def bands(messages: pd.DataFrame, target: str, soft: bool) -> pd.DataFrame:
    """Share each number out among the quartiles of the people's values.

    Soft membership is the mass that a normal curve around the number has in each band.
    """
    if messages[target].dtype != float:
        raise InputError(f"Bands are for numbers, and {target} has classes.")
    people = messages.groupby(role_of(target))[target].first().dropna()
    cuts = np.unique(people.quantile([0.25, 0.5, 0.75], "lower"))
    cuts = cuts[cuts < people.max()]
    # An edge lies midway between two values that occur, so that no value is on it.
    edges = [-np.inf, *((cut + people[people > cut].min()) / 2 for cut in cuts), np.inf]
    blur = _BLUR * people.std() if soft else 1e-12
    mass = np.diff(ndtr((np.array(edges) - messages[[target]].to_numpy()) / blur))
    return pd.DataFrame(mass, messages.index, [f"band {n}" for n in range(1, len(edges))])


def as_columns(probabilities: pd.DataFrame, prefix: str) -> dict[str, pd.Series]:
    """Name a frame of probabilities as a record does."""
    return {f"{prefix}{name}": p for name, p in probabilities.items()}
