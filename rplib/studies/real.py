"""Real people's written messages: the list of tests, and the transfers."""

import numpy as np
import pandas as pd

from rplib.analysis import controls
from rplib.analysis.gaps import holm
from rplib.analysis.intervals import Estimate
from rplib.authors.formats import TRAITS
from rplib.corpora.catalogue import population
from rplib.corpora.table import ROLES, role_of
from rplib.runs.profiles import Study
from rplib.runs.results import Results
from rplib.runs.spec import RunSpec
from rplib.studies.grid import DIALOGUES, WRITTEN, grid

#: For each corpus: the version that its encoders read, the frozen one and the fine-tuned one.
ENCODERS = {
    "darwin": ("darwin-short", "minilm:probe", "minilm:fast"),
    "realpersonachat": ("realpersonachat-short", "multilingual:probe", "multilingual:top"),
    "persuasion": ("persuasion", "minilm:probe", "minilm:fast"),
    "casino": ("casino", "minilm:probe", "minilm:fast"),
}
_STRANGERS = ("persuasion", "casino")


def tests() -> list[RunSpec]:
    """List the runs whose scores are corrected together, the most telling first."""
    specs = []
    for attributes in ["gender"], ["age"], TRAITS:
        for role in ROLES:
            target = ",".join(f"{role}_{name}" for name in attributes)
            for corpus, (short, *encoders) in ENCODERS.items():
                # The letters have one author, and nobody's personality.
                if corpus != "darwin" or target in ("recipient_gender", "recipient_age"):
                    specs.append(RunSpec(corpus, target))
                    specs += grid(encoders, [short], protocol="strict", target=target)
    return specs


def transfers() -> list[RunSpec]:
    """List the runs that carry a model of the recipient's gender from one corpus to another."""

    def among(model: str, homes: tuple[str, ...], others: tuple[str, ...] = ()) -> list[RunSpec]:
        return grid([model], homes, protocol="strict", scoring=others or homes)

    english, short = (*DIALOGUES, "darwin", *_STRANGERS), ("darwin-short", *_STRANGERS)
    return [
        *among("tfidf", english),
        *among("minilm:probe", short),
        *among("minilm:fast", short),
        *among("minilm:fast", DIALOGUES, short),
        *among("multilingual:probe", ("realpersonachat-short", *_STRANGERS)),
        *among("multilingual:top", ("realpersonachat-short",), _STRANGERS),
    ]


def _default() -> list[RunSpec]:
    described = grid(["chance"], WRITTEN, protocol="strict", kind="statistics")
    # tf-idf also reads the short versions, to show what the encoders lose by them.
    short = [RunSpec(version) for version, *_ in ENCODERS.values()]
    return [*described, *short, *tests(), *transfers()]


# With no real corpus, the chapter on opting out compares the two roles in a simulation.
STUDY = Study({"smoke": lambda: [RunSpec("planted", "author_gender")], "default": _default})


def tested(results: Results, specs: list[RunSpec]) -> pd.DataFrame:
    """Score every attribute of some runs by message, with Holm's correction for all of them.

    A run that has no record still counts among the tests.
    """
    rows = []
    for spec in specs:
        record, role = results.found.get(spec), role_of(spec.target)
        for name in spec.target.split(","):
            score, chance = Estimate(), np.nan
            if record:
                predictions = record.predictions(attribute=name)
                score, chance = controls.by_message(predictions, role), controls.chance(predictions)
            rows.append(
                {"corpus": population(spec.corpus), "model": spec.model, "family": spec.family}
                | {"role": role, "attribute": name.removeprefix(f"{role}_"), "chance": chance}
                | {**score.as_dict(), "p": score.p_value(chance)}
            )
    table = pd.DataFrame(rows)
    corrected = holm(table[["p"]].fillna(1))["p_holm"]
    return table.assign(p_holm=corrected.where(table["p"].notna()))
