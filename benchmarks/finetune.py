"""Time fine-tuning steps beside ``transformers.Trainer``, in real tokens a second.

A case is a few batches of like length, spread evenly over a corpus's lengths, so that they look as
they do in a full run. The tuned Trainer gets these very batches, which is better grouping than its
own sampler achieves. The default Trainer shuffles the same messages. The first pass is a burn-in.
"""

import argparse
import os
import resource
import sys
import time
from statistics import geometric_mean
from typing import Any
from unittest import mock

import numpy as np
import torch
import transformers

from benchmarks import harness
from benchmarks.trainer import stock_trainer
from rplib.models import ENCODERS
from rplib.models.trainer import checkpoints, hardware, training
from rplib.models.trainer.network import Network, Tokens

BATCH = 16
STEPS = {"mdc": 12, "swda": 2}
GPU_STEPS = 30


class Stopwatch:
    """Time the last ``steps`` of ``total`` ticks. A GPU is waited for only at the two ends."""

    def __init__(self, total: int, steps: int) -> None:
        self.left, self.steps = total, steps
        self.times: list[float] = []

    def tick(self) -> None:
        """Count a step."""
        self.left -= 1
        if self.left in (self.steps, 0):
            self.times.append(_now())

    def cost(self) -> dict[str, float]:
        """Return the seconds, and the peak memory of the GPU or else of the process."""
        unit = 1 if sys.platform == "darwin" else 1024
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
        peak = torch.cuda.max_memory_reserved() if torch.cuda.is_available() else peak
        return {"seconds": self.times[1] - self.times[0], "peak_gb": peak / 1e9}


def ours(checkpoint: str, tokens: Tokens, batches: np.ndarray) -> dict[str, float]:
    """Time rplib. Its embeddings keep the rows of the whole corpus, as in a full run."""
    network = Network(checkpoints.load(checkpoint, 512).encoder, classes=2)
    # The watch ticks as a step begins, so one more step ends the last that counts.
    plan = [batches[0], *batches, *batches, batches[0]]
    watch, passes = Stopwatch(len(plan), len(batches)), network.passes

    def ticking(*arguments: Any) -> Any:
        watch.tick()
        return passes(*arguments)

    labels = np.arange(len(tokens)) % 2
    with mock.patch.object(network, "passes", ticking):
        training.train(network, tokens, labels, np.ones(len(tokens)), [plan], 2e-5)
    weights = sum(each.numel() for each in network.encoder.encoder.layer.parameters())
    return watch.cost() | {"weights": weights}


def rival(checkpoint: str, messages: Tokens, tuned: bool, compiled: bool) -> dict[str, float]:
    """Time the Trainer. In float32 on a CPU, no kernel depends on the shape: one step burns in."""
    rows = [{"input_ids": ids, "label": i % 2} for i, ids in enumerate(messages)]
    shuffled = [rows[i] for i in np.random.default_rng(0).permutation(len(rows))]
    # Compilation starts again when a second shape appears, and so needs a second pass.
    burn_in = rows * (1 + compiled) if tuned else shuffled
    if not tuned and not torch.cuda.is_available():
        burn_in = [{"input_ids": messages[0][:8], "label": 0}] * BATCH
    trainer = stock_trainer(
        checkpoint,
        burn_in + (rows if tuned else shuffled),
        tuned,
        compiled,
        num_train_epochs=1,
        train_sampling_strategy="sequential",
    )
    watch = Stopwatch(len(burn_in + rows) // BATCH, len(rows) // BATCH)

    class Clock(transformers.TrainerCallback):
        def on_step_end(self, *_: Any, **__: Any) -> None:
            watch.tick()

    trainer.add_callback(Clock())
    trainer.train()
    return watch.cost()


def worst_memory(checkpoint: str, tokens: Tokens) -> float:
    """Return the peak of a step on the longest messages allowed, with a GPU's tokens a pass."""
    os.environ["RPLIB_PASS_TOKENS"] = "4096"
    longest = np.resize(np.concatenate(tokens[:1000]), (BATCH, 512))
    return ours(checkpoint, [*longest, *tokens], np.arange(BATCH)[None])["peak_gb"]


def multiply_rate() -> float:
    """Return the best operations a second of a large product, in the working precision."""
    size = 8192 if torch.cuda.is_available() else 2048
    matrix = torch.randn(size, size).to(hardware.device(), hardware.precision())
    seconds = []
    for _ in range(8):
        began = _now()
        matrix @ matrix.T
        seconds.append(_now() - began)
    return 2 * size**3 / min(seconds)


def measure(quick: bool, models: list[str], compiled: list[str]) -> dict[str, Any]:
    """Run every case."""
    rate = harness.isolated(multiply_rate)
    cases: list[dict[str, Any]] = []
    worst: dict[str, float] = {}
    for corpus, steps in STEPS.items():
        run = harness.run(corpus)
        texts = run.messages["text"].iloc[run.splits[0].train].tolist()
        for model in models[:1] if quick else models:
            print(f"Timing {model} on {corpus}", file=sys.stderr)
            checkpoint = ENCODERS[model].checkpoint
            tokens = checkpoints.load(checkpoint, 512).tokenise(texts)
            lengths = np.array([len(each) for each in tokens])
            count = steps // 2 if quick else steps * (3 if model == "minilm" else 1)
            count = GPU_STEPS if torch.cuda.is_available() else count
            starts = ((np.arange(count) + 0.5) / count * (len(tokens) - BATCH)).astype(int)
            batches = lengths.argsort(kind="stable")[starts[:, None] + np.arange(BATCH)]
            messages = [tokens[row] for row in batches.ravel()]

            costs = {"rplib": harness.isolated(ours, checkpoint, tokens, batches)}
            costs["default"] = harness.isolated(rival, checkpoint, messages, False, False)
            costs["eager"] = harness.isolated(rival, checkpoint, messages, True, False)
            if model in compiled and not quick:
                costs["compiled"] = harness.isolated(rival, checkpoint, messages, True, True)
            speed = {name: lengths[batches].sum() / cost["seconds"] for name, cost in costs.items()}
            if model == "deberta" and corpus == "mdc":
                worst["worst_peak_gb"] = harness.isolated(worst_memory, checkpoint, tokens)
            cases.append(
                {"model": model, "corpus": corpus, "steps": count}
                | {f"tokens_per_second_{name}": each for name, each in speed.items()}
                | {f"peak_gb_{name}": cost["peak_gb"] for name, cost in costs.items()}
                | {
                    "ratio_default": speed["rplib"] / speed["default"],
                    "ratio_tuned": speed["rplib"] / max(speed["eager"], speed.get("compiled", 0)),
                    "multiply_share": 6 * costs["rplib"]["weights"] * speed["rplib"] / rate,
                }
            )
    ratios = {n: geometric_mean(c[n] for c in cases) for n in ("ratio_default", "ratio_tuned")}
    return ratios | worst | {"multiply_gflops": rate / 1e9, "cases": cases}


def _now() -> float:
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="fewer steps of the first model")
    everything = ["minilm", "bert", "mpnet", "deberta"]
    parser.add_argument("--models", nargs="+", choices=everything, default=everything)
    parser.add_argument(
        "--compiled",
        nargs="*",
        choices=everything,
        default=everything[:2],
        help="models to try torch.compile on; it takes minutes a case and needs a C++ compiler",
    )
    harness.main(parser, measure)
