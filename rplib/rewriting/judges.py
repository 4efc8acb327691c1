"""Measure meaning and fluency, with three models that no rewriter uses."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import pandas as pd
import torch
from sklearn.preprocessing import normalize
from transformers import AutoModelForCausalLM, AutoModelForSequenceClassification

from rplib.models import ENCODERS
from rplib.models.encoders import FrozenEncoder
from rplib.models.trainer.checkpoints import with_head

SIMILARITY = ENCODERS["mpnet"].checkpoint
ENTAILMENT = "cross-encoder/nli-MiniLM2-L6-H768"
FLUENCY = "distilbert/distilgpt2"
_MOST_CHARACTERS = 1000


def judge(before: pd.Series, after: pd.Series) -> pd.DataFrame:
    """Score each pair of texts, on no more than the first 1,000 characters or so.

    ``entailment`` is the probability that the original entails its rewriting, and ``surprise`` is
    the logarithm of the ratio of their perplexities.
    """
    shares = [min(_MOST_CHARACTERS / len(text), 1) for text in before]
    old, new = (
        [text[: round(share * len(text))] for text, share in zip(side, shares, strict=True)]
        for side in (before, after)
    )
    vectors = normalize(FrozenEncoder(SIMILARITY).fit([]).transform(old + new))
    scores = {
        "similarity": (vectors[: len(old)] * vectors[len(old) :]).sum(axis=1),
        "entailment": list(_entailment(old, new)),
        "surprise": [_loss(b) - _loss(a) for a, b in zip(old, new, strict=True)],
    }
    return pd.DataFrame(scores, before.index).astype(float).round(4)


@torch.no_grad()
def _entailment(premises: list[str], conclusions: list[str]) -> Iterator[float]:
    tokenizer, model = with_head(ENTAILMENT, AutoModelForSequenceClassification)
    for pair in zip(premises, conclusions, strict=True):
        batch = tokenizer(*pair, truncation=True, max_length=512, return_tensors="pt")
        scores = model(**batch.to(model.device)).logits[0].softmax(0)
        yield float(scores[model.config.label2id["entailment"]])


@cache
@torch.no_grad()
def _loss(text: str) -> float:
    tokenizer, model = with_head(FLUENCY, AutoModelForCausalLM)
    batch: Any = tokenizer(tokenizer.bos_token + text, truncation=True, return_tensors="pt")
    ids = batch["input_ids"].to(model.device)
    return float(model(ids, labels=ids).loss)
