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
    """Make a run, and keep no record of it.

    Parameters
    ----------
    messages
        A simulation, or a message table.
    **spec
        Fields of a :class:`~rplib.runs.spec.RunSpec`, such as ``model`` or ``setting``.

    Returns
    -------
    pandas.DataFrame
        The test predictions.

    Examples
    --------
    >>> len(trial(Simulation(conversations=100), model="chance"))
    800
    """
    table = messages.table() if isinstance(messages, Simulation) else messages
    predictions = Run(RunSpec("simulated", **spec), table).cross_fit()[0]
    return predictions[predictions["part"] == "test"].reset_index(drop=True)


def score(messages: Simulation | pd.DataFrame, **spec: Any) -> dict[str, float]:
    """Return the balanced accuracy of a :func:`trial`, with its interval.

    Parameters
    ----------
    messages
        A simulation, or a message table.
    **spec
        Fields of a :class:`~rplib.runs.spec.RunSpec`, such as ``model`` or ``setting``.

    Returns
    -------
    dict
        The ``estimate``, ``low`` and ``high``.

    Examples
    --------
    >>> round(score(Simulation(recipient_signal=0.8))["estimate"], 1)
    0.9
    """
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
