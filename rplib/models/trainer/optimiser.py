"""Adam, arranged so that a step touches as little memory as it can. The updates are Adam's own."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from rplib.models.trainer import hardware
from rplib.models.trainer.network import Network, Tokens

_FITS_IN_CACHE = 1 << 21  # weights


@contextmanager
def used_rows_only(network: Network, tokens: Tokens) -> Iterator[Tokens]:
    """Shrink the word embeddings to the rows that ``tokens`` use, and yield these renumbered.

    Adam never moves a row that has had no gradient, so the other rows need no updates.
    """
    if not network.own_forward or not network.encoder.get_input_embeddings().weight.requires_grad:
        yield tokens
        return
    full = network.encoder.get_input_embeddings()
    ids = np.concatenate(tokens)
    used = np.union1d(ids, np.arange((full.padding_idx or 0) + 1))
    rows = torch.from_numpy(used).to(full.weight.device)
    compact = nn.Embedding.from_pretrained(
        full.weight.detach()[rows], freeze=False, padding_idx=full.padding_idx, sparse=rows.is_cpu
    )
    network.encoder.set_input_embeddings(compact)
    try:
        yield np.split(used.searchsorted(ids), np.cumsum([len(each) for each in tokens])[:-1])
    finally:
        full.weight.detach()[rows] = compact.weight.detach()
        network.encoder.set_input_embeddings(full)


class MixedAdam:
    """Fused Adam on float32 weights, for a network that may compute with narrower copies."""

    def __init__(self, network: Network) -> None:
        self.weights = {each: each.detach() for each in network.parameters() if each.requires_grad}
        network.narrow()
        self.adam = torch.optim.Adam(self.weights.values(), fused=True)
        needs_scaling = hardware.precision() == torch.float16
        self.scaler = torch.amp.GradScaler(hardware.device().type, enabled=needs_scaling)

        # A narrow matrix is widened, updated and narrowed again while it is still in the cache.
        self.groups: list[list[nn.Parameter]] = [[]]
        for parameter in self.weights:
            size = sum(each.numel() for each in self.groups[-1])
            if parameter.dtype != torch.float32 and size >= _FITS_IN_CACHE:
                self.groups.append([])
            self.groups[-1].append(parameter)

        # Sparse gradients are added into one dense buffer, which is kept from step to step.
        self.buffers = {
            module.weight: torch.zeros_like(module.weight)
            for module in network.modules()
            if isinstance(module, nn.Embedding) and module.sparse
        }
        self._clear()

    def backward(self, loss: Tensor) -> None:
        """Add a loss's gradient to the step."""
        self.scaler.scale(loss).backward()

    @torch.no_grad()
    def step(self, learning_rate: Tensor) -> None:
        """Update every weight, and clear the gradients."""
        recording = learning_rate.is_cuda and torch.cuda.is_current_stream_capturing()
        self.adam.param_groups[0].update(lr=learning_rate, capturable=recording)
        for group in self.groups:
            for parameter in group:
                if parameter.grad is not None:
                    self.weights[parameter].grad = parameter.grad.float()
            self.scaler.step(self.adam)
            for parameter in group:
                self.weights[parameter].grad = None
                if parameter.dtype != torch.float32:
                    parameter.copy_(self.weights[parameter])
        self.scaler.update()
        self._clear()

    def state(self, moments: bool) -> dict[str, Any]:
        """Return the weights and, with ``moments``, all else that further steps need."""
        state: dict[str, Any] = {"weights": list(self.weights.values())}
        if moments:
            state |= {"adam": self.adam.state_dict(), "scaler": self.scaler.state_dict()}
        return state

    @torch.no_grad()
    def restore(self, state: dict[str, Any]) -> None:
        """Go back to a saved state, which may come from other hardware."""
        for (parameter, weight), saved in zip(self.weights.items(), state["weights"], strict=True):
            parameter.copy_(weight.copy_(saved))
        if "adam" in state:
            self.adam.load_state_dict(state["adam"])
        if state.get("scaler"):
            self.scaler.load_state_dict(state["scaler"])

    def _clear(self) -> None:
        for parameter in self.weights:
            parameter.grad = self.buffers[parameter].zero_() if parameter in self.buffers else None
