"""What a run shows: ``revealed``, ``confounded``, ``not found`` or ``cannot judge``, and why."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from rplib import models
from rplib.analysis import controls as controlled
from rplib.analysis import numbers
from rplib.analysis.controls import Scores
from rplib.analysis.intervals import Estimate
from rplib.analysis.metrics import metrics
from rplib.corpora.table import MIN_PEOPLE, counterpart, role_of
from rplib.protocols import PROTOCOLS
from rplib.runs.spec import RunSpec

#: The chance of a false alarm that the two scores share, each on one side.
LEVEL = 0.025
#: The largest signals that count as small, as shares of the way from a guess to perfection.
SMALL_BY_MESSAGE, SMALL_BY_PERSON = 0.15, 0.35
_MANY_COPIES = 0.02  # of the test messages


@dataclass(frozen=True)
class Verdict:
    """One of the four words, and the ``reasons`` for it in plain sentences."""

    verdict: str
    reasons: list[str]


@dataclass(frozen=True, eq=False)
class Evidence:
    """One model's held-out ``rows`` for an attribute, with the columns that are to be held fixed.

    ``checks`` are the counts in its record's manifest.
    """

    spec: RunSpec
    attribute: str
    rows: pd.DataFrame
    checks: dict[str, int]
    controls: Sequence[str] = ()

    @property
    def role(self) -> str:
        """Whose attribute it is."""
        return role_of(self.attribute)

    @cached_property
    def chance(self) -> float:
        """The score of a guess."""
        return controlled.chance(self.rows)

    @cached_property
    def held(self) -> str | None:
        """What the scores hold fixed of the other party."""
        return controlled.held(self.rows, self.role)

    @cached_property
    def plain(self) -> Scores:
        """The scores with only the other party held fixed."""
        return controlled.scores(self.rows, self.role)

    @cached_property
    def scores(self) -> Scores:
        """The scores with the controls held fixed too."""
        return self.within() if self.controls else self.plain

    @cached_property
    def within_topics(self) -> Scores | None:
        """The scores with the topic held fixed too, if there is one."""
        return self.within("topic") if "topic" in self.rows else None

    @cached_property
    def pooled(self) -> Estimate:
        """The score by message with nothing held fixed."""
        if "value" in self.rows:
            return numbers.regression(self.rows, self.role)["correlation"]
        # It asks what can be predicted for these authors' recipients, and not for other authors'.
        rows = self.rows.drop(columns=["other", counterpart(self.role)], errors="ignore")
        return metrics(rows, self.role, ["recall"])["recall"]

    def within(self, *columns: str) -> Scores:
        """Return the scores with further columns held fixed."""
        return controlled.scores(self.rows, self.role, [*self.controls, *columns])

    def beats_chance(self, *scores: Estimate, level: float = LEVEL) -> bool:
        """Say whether any of some scores is above a guess, allowing for their number."""
        # Two or three groups can agree exactly by luck, which is not certainty.
        usable = (e for e in scores if len(e.units) >= MIN_PEOPLE or e.standard_error > 1e-9)
        return any(
            each.value > self.chance + 1e-9
            for each in usable
            if each.p_value(self.chance) / 2 < level / len(scores)
        )


def verdict(first: Evidence, *others: Evidence) -> Verdict:
    """Judge what the messages reveal.

    Parameters
    ----------
    first
        The model that the verdict rests on.
    *others
        Further models. One decides only by revealing what the first did not, and to a stricter
        standard, since every model that is tried is another chance of a false alarm.

    Returns
    -------
    Verdict

    Examples
    --------
    >>> from rplib.analysis.evaluation import evidence
    >>> from rplib.runs.experiment import Experiment
    >>> [verdict(evidence(Experiment(n).record())).verdict for n in ("planted", "unplanted")]
    ['revealed', 'not found']
    """
    word, reasons = _judged(first, LEVEL)
    for other in others if word != "revealed" else ():
        if (found := _judged(other, LEVEL / 2 / len(others)))[0] == "revealed":
            name = models.look_up(other.spec.model).title
            word, reasons = found[0], [*found[1], f"These scores are of the model {name}."]
            break
    return Verdict(word, [*reasons, *_remarks(first)])


def _judged(run: Evidence, level: float) -> tuple[str, list[str]]:
    what = _named(run.attribute)
    if not models.look_up(run.spec.model).reads_text:
        return "cannot judge", [f"The model {run.spec.model} is a baseline, and reads no text."]

    def shows(scores: Scores) -> bool:
        return run.beats_chance(scores.by_message, scores.by_person, level=level)

    found = _scored(run, run.scores, _fixed(run, run.controls))
    predictable = f"The {what} can be predicted, but perhaps not from what the text says of them."
    if shows(run.scores):
        if doubts := list(_doubts(run, level)):
            return "confounded", [predictable, found, *doubts]
        reasons = [f"The messages reveal their {what}.", found]
        if run.within_topics and "topic" not in _names(run.controls):
            reasons.append(_scored(run, run.within_topics, _fixed(run, [*run.controls, "topic"])))
        return "revealed", reasons
    if run.controls and shows(run.plain):
        return "confounded", [predictable, _scored(run, run.plain, _fixed(run, ())), found]

    small = _is_small(run, run.scores.by_message, SMALL_BY_MESSAGE)
    small &= _is_small(run, run.scores.by_person, SMALL_BY_PERSON)
    matters = not small or run.pooled.value > _largest_small(run, SMALL_BY_MESSAGE)
    if run.held and matters and run.beats_chance(run.pooled, level=level / 2):
        pooled = f"With nothing held fixed, one message scores {_shown(run, run.pooled)}."
        return "confounded", [predictable, pooled, found]
    if small:
        limit = "That rules out all but a small signal for this model. A better one may find more."
        return "not found", [f"The model found no sign of the {what}.", found, limit]
    unit = "groups" if "group" in run.rows else "people"
    cause = (
        f"There are too few {unit}, or too few that can be compared, to rule a signal in or out."
    )
    return "cannot judge", [
        f"This table cannot settle what the text says of the {what}.",
        found,
        cause,
    ]


def _doubts(run: Evidence, level: float) -> Iterator[str]:
    """Yield what else could account for a score that is above chance."""
    other, protocol = counterpart(run.role), PROTOCOLS[run.spec.protocol]
    if protocol.hold_out == "message":
        yield "The same people are in training and in the test, so the model may recognise them."
    if not protocol.guarded and run.checks.get("long_duplicates", 0) > _MANY_COPIES * len(run.rows):
        yield "Many test messages are copies of training ones. The strict protocol sets them aside."
    if not run.held and other not in _names(run.controls):
        yield from _about_the_other_party(run)
    for name in run.rows.filter(["topic", other]):
        if name not in _fixed(run, run.controls):
            yield from _about_a_suspect(run, str(name), level)


def _about_the_other_party(run: Evidence) -> Iterator[str]:
    """Say why the other party could not be held fixed. An author needs no known recipient."""
    theirs = counterpart(run.attribute)
    risk = "the model may be reading the author, since people tend to write to their own kind"
    if run.rows.filter(["other", "other_value"]).notna().any(axis=None):
        yield f"Too few messages pass between people who differ to rule out the {_named(theirs)}."
    elif run.role == "recipient" and "author" in run.rows:
        yield f"Too few authors wrote to recipients who differ, so {risk}. Add {theirs}."
    elif run.role == "recipient":
        yield f"The table names no authors, so {risk}. Add the column author, or {theirs}."


def _about_a_suspect(run: Evidence, name: str, level: float) -> Iterator[str]:
    """Speak up if a column predicts the attribute, and holding it fixed leaves the text nothing."""
    columns = [*run.controls, name]
    for score in controlled.by_message, controlled.by_person:
        if run.beats_chance(score(run.rows, run.role, columns), level=level / 2):
            return
    if run.beats_chance(alone := controlled.alone(run.rows, run.role, [name]), level=0.05):
        yield f"Knowing only the {name}, with no text, scores {_shown(run, alone)}."
        yield _scored(run, run.within(name), _fixed(run, columns))


def _remarks(run: Evidence) -> Iterator[str]:
    """Yield what the protocol did about the table that a reader should know."""
    if copies := run.checks.get("dropped_copies"):
        yield f"Copies of another person's messages, exact or near, were set aside ({copies:,})."
    if constant := run.checks.get("dropped_constant"):
        yield (
            f"Whoever is a party to most of the messages cannot be held out, so the {constant:,} "
            f"with such a person as their {run.role} were set aside."
        )
    if rare := run.checks.get("dropped_rare"):
        yield (
            f"Classes with too few people were left out, so this says nothing of them: "
            f"{run.checks['rare_people']:,} of the {run.role}s, with {rare:,} of the messages."
        )
    label = run.rows["label"] if "label" in run.rows else pd.Series("", run.rows.index)
    shares = run.rows[run.role].groupby(label).value_counts(normalize=True).groupby(level=0)
    two, people = shares.head(2).groupby(level=0).sum(), shares.size()
    if len(two := two[two > np.maximum(0.25, 6 / people)]):
        worst = two.idxmax()
        yield (
            f"Two of the {people[worst]:,} people{f' in the class {worst!r}' if worst else ''} "
            f"account for {two[worst]:.0%} of the messages, so each person's weight was capped."
        )


def _largest_small(run: Evidence, share: float) -> float:
    return run.chance + share * (1 - run.chance)


def _is_small(run: Evidence, score: Estimate, share: float) -> bool:
    enough = run.rows[run.role].nunique() >= 4 * MIN_PEOPLE
    # A score below a guess is bad luck, and makes the ceiling no lower.
    ceiling = score.as_dict()["high"] + max(run.chance - score.value, 0)
    return enough and ceiling < _largest_small(run, share)


def _named(attribute: str) -> str:
    return attribute.replace("_", "'s ", 1).replace("_", " ").replace("+", " and ")


def _names(controls: Sequence[str]) -> list[str]:
    return [name.removeprefix(controlled.PREFIX).replace("_", " ") for name in controls]


def _fixed(run: Evidence, controls: Sequence[str]) -> list[str]:
    party = {"attribute": [_named(counterpart(run.attribute))], "identity": ["author"], None: []}
    return list(dict.fromkeys([*party[run.held], *_names(controls)]))


def _shown(run: Evidence, score: Estimate) -> str:
    value, low, high = score.as_dict().values()
    return f"{value:z.2f}" + ("" if np.isnan(low) else f" ({low:z.2f} to {high:z.2f})")


def _scored(run: Evidence, scores: Scores, fixed: list[str]) -> str:
    names = " and the ".join(fixed)
    if np.isnan(scores.by_message.value):
        return (
            f"Too few people who differ can be compared{f' with the {names} fixed' * bool(fixed)}."
        )
    measure = "the correlation with the truth" if "value" in run.rows else "balanced accuracy"
    opening = f"With the {names} held fixed, {measure}" if fixed else measure.capitalize()
    by_person = f"{_shown(run, scores.by_person)} by person and " * bool(
        np.isfinite(scores.by_person.value)
    )
    return (
        f"{opening} is {by_person}{_shown(run, scores.by_message)} by message, where a guess "
        f"scores {run.chance:.2f}."
    )
