"""Time a quick recipe beside the tuned Trainer, each for one epoch in float32, and score both."""

import argparse
import os
import time
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from benchmarks import harness
from benchmarks.trainer import stock_trainer
from rplib import models
from rplib.analysis.metrics import metrics
from rplib.models.profiler import Profiler, Values
from rplib.models.trainer import checkpoints

RECIPE = "top3"


class Stock(Profiler):
    """The Trainer, behind as much of a profiler's interface as scoring needs."""

    def __init__(self, model: str, train: pd.DataFrame) -> None:
        recipe = models.recipe(f"{model}:fast")
        self.classes_, labels = np.unique(train[harness.TARGET], return_inverse=True)
        self.tokenise = checkpoints.load(recipe["checkpoint"], recipe["max_length"]).tokenise
        pairs = zip(self.tokenise(train["text"].tolist()), labels.tolist(), strict=True)
        rows = [{"input_ids": ids, "label": label} for ids, label in pairs]
        flags = {"num_train_epochs": recipe["epochs"], "learning_rate": recipe["learning_rate"]}
        self.trainer = stock_trainer(recipe["checkpoint"], rows, tuned=True, **flags)
        self.trainer.train()

    def profile(self, texts: Iterable[str]) -> dict[str, Values]:
        """Score messages in their own order."""
        self.trainer.args.train_sampling_strategy = "sequential"
        rows = [{"input_ids": ids} for ids in self.tokenise(list(texts))]
        probability = softmax(self.trainer.predict(rows).predictions, axis=1)
        return {harness.TARGET: pd.DataFrame(probability, columns=self.classes_)}


def ours(model: str, train: pd.DataFrame) -> Profiler:
    """Train with the quick recipe."""
    return Profiler(f"{model}:{RECIPE}").fit(train["text"], {harness.TARGET: train[harness.TARGET]})


def timed(contender: Any, model: str, corpus: str) -> tuple[float, pd.DataFrame]:
    """Return the seconds from loading the checkpoint to the last step, and the test's answers."""
    run = harness.run(corpus)
    train, began = run.messages.iloc[run.splits[0].train], time.perf_counter()
    fitted = contender(model, train)
    return time.perf_counter() - began, run.transfer(fitted, run.calibrations(fitted))


def measure(model: str, corpus: str) -> dict[str, Any]:
    """Train both on the whole corpus."""
    os.environ["RPLIB_PRECISION"] = "float32"
    runs = [harness.isolated(timed, each, model, corpus) for each in (ours, Stock)]
    mine, theirs = (metrics(answers)["balanced_accuracy"] for _, answers in runs)
    (seconds, _), (rival, _) = runs
    case = {"corpus": corpus, "seconds": seconds, "seconds_rival": rival, "ratio": rival / seconds}
    scores = {"accuracy": mine.value, "accuracy_rival": theirs.value, **(mine - theirs).as_dict()}
    return {"model": f"{model}:{RECIPE}", "cases": [case | scores]}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="minilm", choices=["minilm", "bert", "mpnet", "deberta"])
    parser.add_argument("--corpus", default="mdc")
    harness.main(parser, measure)
