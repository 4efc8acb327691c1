"""How much each word of a text counts towards a profiler's answer."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from rplib.models.identifiers import WORD, replaced
from rplib.models.profiler import Profiler


def support(profiler: Profiler, texts: list[str], attribute: str) -> np.ndarray:
    """Return each text's log-odds of the class that the first is given, or else its estimate."""
    answer = profiler.profile(texts)[attribute]
    if isinstance(answer, pd.Series):
        return answer.to_numpy()
    p = answer[answer.iloc[0].idxmax()].to_numpy(float).clip(1e-9, 1 - 1e-9)
    return np.asarray(np.log(p / (1 - p)))


def without(text: str, words: Iterable[re.Match[str]]) -> str:
    """Delete some of a text's words."""
    return replaced(text, [(*word.span(), "") for word in words])


def by_deletion(profiler: Profiler, text: str, attribute: str) -> np.ndarray:
    """Return the support that is lost when each word in turn is deleted."""
    shorter = [without(text, [word]) for word in WORD.finditer(text)]
    whole, *rest = support(profiler, [text, *shorter], attribute)
    return np.asarray(whole - np.array(rest))


def by_gradients(profiler: Profiler, text: str, attribute: str, steps: int = 32) -> np.ndarray:
    """Return a fine-tuned encoder's integrated gradients, from a text of padding, for each word."""
    import torch
    from captum.attr import LayerIntegratedGradients

    encoder: Any = profiler.heads_[attribute][1]
    network, spans = encoder.network_.eval(), np.array(encoder.locate_(text))
    ids = torch.tensor(encoder.tokenise_([text]), device=next(network.parameters()).device)
    special = torch.from_numpy(spans[:, 0] == spans[:, 1]).to(ids.device)
    winner = int(profiler.profile([text])[attribute].to_numpy().argmax())
    slope = profiler.calibrations_.get(attribute, {}).get("message", {}).get("slope", 1.0)

    def log_odds(batch: torch.Tensor) -> torch.Tensor:
        scores = slope * network(batch, torch.ones_like(batch, dtype=torch.bool))
        rest = [column for column in range(scores.shape[1]) if column != winner]
        return torch.as_tensor(scores[:, winner] - scores[:, rest].logsumexp(1))

    method = LayerIntegratedGradients(log_odds, network.encoder.get_input_embeddings())
    blank = ids.where(special, network.encoder.config.pad_token_id or 0)
    found: Any = method.attribute(ids, blank, n_steps=steps, internal_batch_size=8)
    words = np.array([word.span() for word in WORD.finditer(text)]).reshape(-1, 2)
    overlap = (words[:, :1] < spans[:, 1]) & (spans[:, 0] < words[:, 1:])
    return np.asarray(
        overlap / overlap.sum(axis=0).clip(1) @ found[0].sum(-1).detach().cpu().numpy()
    )
