"""Run the protocols on simulations, where the right answer is known."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from rplib.analysis.metrics import metrics
from rplib.analysis.scores import cell_role
from rplib.corpora.simulated import Simulation
from rplib.runs.run import Run
from rplib.runs.spec import RunSpec


def trial(messages: Simulation | pd.DataFrame, **spec: Any) -> pd.DataFrame:
    """Return the test predictions of a run with these fields of a spec, and keep no record."""
    table = messages.table() if isinstance(messages, Simulation) else messages
    predictions = Run(RunSpec("simulated", **spec), "simulated", table).cross_fit()[0]
    return predictions[predictions["part"] == "test"].reset_index(drop=True)


def score(messages: Simulation | pd.DataFrame, **spec: Any) -> dict[str, float]:
    """Return the balanced accuracy of a :func:`trial`, with its interval."""
    role = cell_role(RunSpec("simulated", **spec))
    return metrics(trial(messages, **spec), role)["balanced_accuracy"].as_dict()


def recovered(simulations: Iterable[Simulation], protocols: Iterable[str]) -> pd.DataFrame:
    """Score tf-idf on each simulation under each protocol, beside the best honest score."""
    protocols = list(protocols)
    return pd.DataFrame(
        {"recipient_signal": each.recipient_signal, "protocol": protocol}
        | score(each, protocol=protocol)
        | {"truth": each.ceiling}
        for each in simulations
        for protocol in protocols
    )
