"""Check cross-fitted intervals on real text, by shuffling the labels and fitting again."""

from dataclasses import replace

import numpy as np
import pandas as pd
from tqdm import trange

from rplib.analysis import controls
from rplib.analysis.intervals import widening
from rplib.corpora.table import counterpart, role_of
from rplib.runs.kinds import Kind
from rplib.runs.profiles import Study
from rplib.runs.run import Run
from rplib.runs.spec import RunSpec

#: How many times a corpus is shuffled. The others are only for trying the code.
_SHUFFLES, _FEW = {"swda": 200}, 10


def _shuffles(run: Run) -> pd.DataFrame:
    """Deal the attribute out among the people at random, so that the true score is chance."""
    target, role, rows = run.targets[0], role_of(run.spec.target), []
    columns = run.messages.filter([target, counterpart(target)])
    people = pd.concat(run.messages.groupby(role_of(name))[name].first() for name in columns)
    people, rng = people[~people.index.duplicated()], np.random.default_rng(run.spec.seed)
    plain = replace(run.spec, kind="predictions")
    for shuffle in trange(_SHUFFLES.get(run.spec.corpus, _FEW), desc="Shuffling", delay=5):
        dealt = people.set_axis(rng.permutation(people.index))
        labels = {name: run.messages[role_of(name)].map(dealt) for name in columns}
        predictions = run.varied(plain, messages=run.messages.assign(**labels)).cross_fit()[0]
        rows += [
            {"shuffle": shuffle, "unit": unit, **score.as_dict()}
            | {"standard_error": score.standard_error, "widening": widening(predictions)}
            for unit, score in vars(controls.scores(predictions, role)).items()
        ]
    return pd.DataFrame(rows).round(5)


STUDY = Study(
    {
        "smoke": lambda: [RunSpec("simulated", kind="shuffles")],
        "default": lambda: [RunSpec("swda", kind="shuffles")],
    },
    {"shuffles": Kind(_shuffles)},
)
