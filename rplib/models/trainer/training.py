"""The fine-tuning loop."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import torch
from sklearn.metrics import recall_score
from torch import Tensor
from torch.nn.functional import cross_entropy, mse_loss
from tqdm import tqdm

from rplib.errors import InputError
from rplib.files import DAMAGED, atomic
from rplib.models.trainer import hardware
from rplib.models.trainer.network import Network, Tokens
from rplib.models.trainer.optimiser import MixedAdam, used_rows_only
from rplib.models.trainer.replay import Replayed

POINTS_PER_EPOCH = 10


@dataclass
class Progress:
    """How far a training has come. ``curve`` has the mean loss, and validation scores by epoch."""

    step: int = 0
    seconds: float = 0.0
    epoch_ends: list[float] = field(default_factory=list)  # in seconds
    losses: list[float] = field(default_factory=list)
    curve: list[dict[str, float]] = field(default_factory=list)


def batches(
    lengths: np.ndarray, size: int, bucket: bool, rng: np.random.Generator
) -> list[np.ndarray]:
    """Deal one epoch into batches in random order. With ``bucket``, like lengths go together."""
    order = rng.permutation(len(lengths))
    if bucket:
        order = order[np.argsort(lengths[order], kind="stable")]
    return [order[start : start + size] for start in rng.permutation(range(0, len(order), size))]


def train(
    network: Network,
    tokens: Tokens,
    labels: np.ndarray,
    weights: np.ndarray,
    epochs: list[list[np.ndarray]],
    learning_rate: float,
    validation: np.ndarray | None = None,
    checkpoint: Path | None = None,
) -> Progress:
    """Minimise weighted cross-entropy with Adam, at a rate that falls linearly to zero.

    If ``labels`` and ``weights`` have a column for each of some numbers, it is the squared error.
    ``epochs`` lists each epoch's batches, and ``validation`` the rows to score after it. Training
    goes on from ``checkpoint`` if that file exists, to the result it would have had unbroken.
    """
    plan = [batch for epoch in epochs for batch in epoch]
    per_epoch = len(epochs[0])
    device = hardware.device()
    y = torch.tensor(labels, dtype=torch.long if labels.ndim == 1 else torch.float32)
    w = torch.tensor(weights, dtype=torch.float32)
    interval = float(os.environ.get("RPLIB_CHECKPOINT_SECONDS", 180))

    with hardware.explained_memory_errors(), used_rows_only(network, tokens) as tokens:
        optimiser = MixedAdam(network)
        progress = _resume(checkpoint, optimiser)
        step: Callable[..., Tensor] = partial(_step, network, optimiser)
        if network.own_forward and device.type == "cuda":
            step = Replayed(step)
        saved = time.monotonic()
        began = saved - progress.seconds
        remaining = plan[progress.step :]
        network.train()
        for batch in tqdm(
            remaining, "Fine-tuning", len(plan), initial=progress.step, mininterval=5
        ):
            inputs = [torch.tensor(learning_rate * (1 - progress.step / len(plan)))]
            for rows, ids, mask in network.passes(tokens, batch):
                inputs += [ids, mask, y[rows], w[rows] / len(batch)]
            progress.losses.append(step(*(each.to(device) for each in inputs)).item())
            progress.step += 1

            if progress.step * POINTS_PER_EPOCH % per_epoch < POINTS_PER_EPOCH:
                _add_point(progress, progress.step / per_epoch)
            if progress.step % per_epoch == 0 and validation is not None and len(validation):
                guess = network.outputs([tokens[row] for row in validation]).argmax(1)
                truth = labels[validation]
                score = recall_score(truth, guess, labels=np.unique(truth), average="macro")
                progress.curve[-1]["validation_balanced_accuracy"] = float(score)
                network.train()

            progress.seconds = time.monotonic() - began
            if progress.step % per_epoch == 0:
                progress.epoch_ends.append(progress.seconds)
            finished = progress.step == len(plan)
            if checkpoint and (finished or time.monotonic() - saved >= interval):
                _save(checkpoint, optimiser, progress, finished)
                saved = time.monotonic()
    return progress


def _step(network: Network, optimiser: MixedAdam, rate: Tensor, *passes: Tensor) -> Tensor:
    """Learn from one batch and return its loss. Each pass is ids, mask, labels and shares."""
    total = torch.zeros_like(rate)
    for start in range(0, len(passes), 4):
        ids, mask, labels, shares = passes[start : start + 4]
        measure = mse_loss if labels.is_floating_point() else cross_entropy
        loss = measure(network(ids, mask), labels, reduction="none").flatten() @ shares.flatten()
        optimiser.backward(loss)
        total += loss.detach()
    optimiser.step(rate)
    return total


def _add_point(progress: Progress, epoch: float) -> None:
    loss = float(np.mean(progress.losses))
    if not np.isfinite(loss):
        raise InputError(
            "The loss is no longer a number. Lower learning_rate, or set RPLIB_PRECISION=float32."
        )
    progress.curve.append({"epoch": round(epoch, 3), "loss": round(loss, 5)})
    progress.losses.clear()


def _save(checkpoint: Path, optimiser: MixedAdam, progress: Progress, finished: bool) -> None:
    state = {
        "optimiser": optimiser.state(moments=not finished),
        "progress": vars(progress),
        "cpu_random": torch.get_rng_state(),
        "gpu_random": torch.cuda.get_rng_state() if torch.cuda.is_available() else None,
    }
    with atomic(checkpoint) as draft, draft.open("wb") as file:
        try:
            torch.save(state, file)
        except RuntimeError as error:
            # On a full disk, torch's writer hides the OSError behind one of its own.
            raise error.__context__ or error from None


def _resume(checkpoint: Path | None, optimiser: MixedAdam) -> Progress:
    if not checkpoint or not checkpoint.exists():
        return Progress()
    try:
        state = torch.load(checkpoint, map_location="cpu", weights_only=True)
        progress = Progress(**state["progress"])
    except (RuntimeError, *DAMAGED) as error:
        raise InputError(f"{checkpoint} is damaged. Delete it to train from the start.") from error
    optimiser.restore(state["optimiser"])
    torch.set_rng_state(state["cpu_random"])
    if torch.cuda.is_available() and state["gpu_random"] is not None:
        torch.cuda.set_rng_state(state["gpu_random"])
    return progress
