"""Time the ``fast`` recipe beside the tuned Trainer on the paper's, and score both."""

import argparse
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


def ours(model: str, corpus: str) -> tuple[float, pd.DataFrame]:
    """Load, tokenise and train with the fast recipe."""
    run = harness.run(corpus)
    train, began = run.messages.iloc[run.splits[0].train], time.perf_counter()
    fitted = Profiler(f"{model}:fast").fit(train["text"], {harness.TARGET: train[harness.TARGET]})
    return time.perf_counter() - began, run.transfer(fitted, run.calibrations(fitted))


class Stock(Profiler):
    """The Trainer, behind as much of a profiler's interface as scoring needs."""

    def __init__(self, checkpoint: str, train: pd.DataFrame) -> None:
        self.classes_, labels = np.unique(train[harness.TARGET], return_inverse=True)
        self.tokenise = checkpoints.load(checkpoint, 512).tokenise
        pairs = zip(self.tokenise(train["text"].tolist()), labels.tolist(), strict=True)
        rows = [{"input_ids": ids, "label": label} for ids, label in pairs]
        self.trainer = stock_trainer(checkpoint, rows, tuned=True, num_train_epochs=3)
        self.trainer.train()

    def profile(self, texts: Iterable[str]) -> dict[str, Values]:
        """Score messages in their own order."""
        self.trainer.args.train_sampling_strategy = "sequential"
        rows = [{"input_ids": ids} for ids in self.tokenise(list(texts))]
        probability = softmax(self.trainer.predict(rows).predictions, axis=1)
        return {harness.TARGET: pd.DataFrame(probability, columns=self.classes_)}


def rival(model: str, corpus: str) -> tuple[float, pd.DataFrame]:
    """Load, tokenise and train with the paper's recipe."""
    run, began = harness.run(corpus), time.perf_counter()
    fitted = Stock(models.ENCODERS[model].checkpoint, run.messages.iloc[run.splits[0].train])
    return time.perf_counter() - began, run.transfer(fitted, run.calibrations(fitted))


def measure(model: str, corpus: str) -> dict[str, Any]:
    """Train both on the whole corpus."""
    cases, accuracy = [], []
    for name, contender in ("rplib, fast recipe", ours), ("tuned Trainer, paper's recipe", rival):
        seconds, predictions = harness.isolated(contender, model, corpus)
        accuracy.append(metrics(predictions)["balanced_accuracy"])
        cases.append({"contender": name, "seconds": seconds, **accuracy[-1].as_dict()})
    return {
        "model": model,
        "corpus": corpus,
        "ratio": cases[1]["seconds"] / cases[0]["seconds"],
        "difference": (accuracy[0] - accuracy[1]).as_dict(),
        "cases": cases,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="minilm", choices=["minilm", "bert", "mpnet", "deberta"])
    parser.add_argument("--corpus", default="mdc")
    harness.main(parser, measure)
