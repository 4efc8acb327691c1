"""The ways to rewrite a text, under the names that commands and records give them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rplib.rewriting import classic, guided, neutral
from rplib.rewriting.edits import apply


@dataclass(frozen=True)
class Job:
    """Some texts, and all that any method may need to rewrite them."""

    texts: list[str]
    log_odds: guided.LogOdds
    similarity: float
    using: str | None
    rng: np.random.Generator


@dataclass(frozen=True)
class Method:
    """A way to rewrite. One that ``generates`` with a language model is a hundred times slower."""

    title: str
    rewrite: Callable[[Job], list[str]]
    generates: bool = False


def _identifiers(job: Job) -> list[str]:
    documents = zip(job.texts, neutral.parsed(job.texts), strict=True)
    return [apply(text, neutral.neutralise(document)) for text, document in documents]


METHODS = {
    "ours": Method(
        "Ours", lambda job: guided.rewrite(job.texts, job.log_odds, job.similarity, job.rng)
    ),
    "thorough": Method("Ours, thorough", lambda job: guided.flatten(job.texts, job.log_odds)),
    "identifiers": Method("Identifiers only", _identifiers),
    "synonyms": Method("Similar words", lambda job: classic.synonyms(job.texts, job.rng)),
    "errors": Method("Errors", lambda job: classic.errors(job.texts, job.rng)),
    "punctuation": Method("Punctuation", lambda job: classic.punctuation(job.texts, job.rng)),
    "paraphrase": Method(
        "Paraphrase", lambda job: classic.paraphrase(job.texts, job.using), generates=True
    ),
    "translate": Method(
        "Round trip", lambda job: classic.translate(job.texts, job.using), generates=True
    ),
    "random": Method("Random deletions", lambda job: classic.random(job.texts, job.rng)),
}
