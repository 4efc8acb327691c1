"""The lists of runs that the book is built from."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from typing import Any

from rplib.corpora import population
from rplib.errors import unknown
from rplib.runs.spec import RunSpec

SEEDS = (0, 1, 2)
PAPER_MODELS = ("bert", "mpnet", "deberta")
PAPER_CORPORA = ("swda", "mdc", "tic")
_AT_HAND = ("swda", "mdc", "pdnc")
_SIMULATED = ("simulated", "simulated-films")


def profile(name: str) -> list[RunSpec]:
    """Return a profile's specs, in the order in which they run."""
    if name not in PROFILES:
        raise unknown("profile", name, PROFILES)
    return list(dict.fromkeys(PROFILES[name]()))


def _grid(
    models: Iterable[str],
    corpora: Iterable[str],
    seeds: Iterable[int] = (0,),
    protocol: str = "published",
    scoring: Iterable[str] = (),
    **fixed: Any,
) -> list[RunSpec]:
    """Cross models, corpora and seeds. Each model also scores the other ``scoring`` corpora."""
    specs = []
    for seed, model, corpus in product(seeds, models, corpora):
        spec = RunSpec(corpus, protocol=protocol, model=model, seed=seed, **fixed)
        others = [name for name in scoring if name != population(corpus)]
        specs += [spec, *(replace(spec, scored_on=name) for name in others)]
    return specs


def _statistics(corpora: Iterable[str]) -> list[RunSpec]:
    return _grid(["chance"], corpora, kind="statistics")


def _cheap(corpora: tuple[str, ...], scoring: tuple[str, ...]) -> list[RunSpec]:
    """List the baselines, and the tf-idf runs that the core chapters and the audit draw on."""
    return [
        *_statistics(corpora),
        *_grid(["chance", "other-party"], corpora, SEEDS),
        *_grid(["other-party"], corpora, protocol="strict"),
        *_grid(["tfidf"], corpora, SEEDS, scoring=scoring),
        *_grid(["tfidf"], corpora, SEEDS, "strict"),
        *_grid(["tfidf"], corpora, SEEDS, target="author_gender"),
        *_grid(["tfidf"], corpora, protocol="strict", target="author_gender"),
        *_grid(["tfidf"], corpora, SEEDS, "published-classes"),
        *_grid(["tfidf"], corpora, protocol="strict-message"),
        *_grid(["tfidf"], corpora, protocol="strict-person"),
        *_grid(["tfidf"], corpora, protocol="strict-both"),
    ]


def _smoke() -> list[RunSpec]:
    return [
        *_cheap(_SIMULATED, _SIMULATED),
        *_grid(["tiny"], _SIMULATED, (0, 1), scoring=_SIMULATED),
        *_grid(["tiny"], ["simulated"], train_seed=1),
        *_grid(["tiny:fast"], ["simulated"]),
        *_grid(["tiny"], ["simulated"], hyperparameters={"bucket": False}),
    ]


def _default() -> list[RunSpec]:
    scoring = (*_AT_HAND, "tennis-words")
    probes = [f"{model}:probe" for model in PAPER_MODELS]
    return [
        *_grid(["minilm"], _AT_HAND, scoring=scoring),
        *_grid(["minilm"], ["mdc"], train_seed=1),
        *_cheap(_AT_HAND, scoring),
        *_statistics(["swda-swapped"]),
        *_grid(["tfidf"], ["swda-swapped"], SEEDS),
        *_grid(["tfidf"], ["swda-swapped"], SEEDS, "published-classes"),
        # Each real checkpoint has to find a planted signal.
        *_grid(["minilm", *PAPER_MODELS], ["simulated"]),
        # What the trainer's short cuts cost.
        *_grid(["minilm:fast"], _AT_HAND),
        *_grid(["minilm"], ["mdc"], hyperparameters={"bucket": False}),
        # The reproduction, most telling runs first.
        *_grid(["minilm"], ["swda-swapped"], scoring=scoring),
        *_grid(["bert"], ["swda", "swda-swapped"], scoring=scoring),
        *_grid(PAPER_MODELS, ["mdc"], scoring=scoring),
        *_grid(["minilm"], _AT_HAND, (1, 2), scoring=scoring),
        *_grid(probes, _AT_HAND, SEEDS, scoring=scoring),
        *_grid(probes, _AT_HAND, SEEDS, target="author_gender"),
    ]


def _paper() -> list[RunSpec]:
    return [
        *_statistics(PAPER_CORPORA),
        *_grid(PAPER_MODELS, PAPER_CORPORA, SEEDS, scoring=PAPER_CORPORA),
    ]


PROFILES = {"smoke": _smoke, "default": _default, "paper": _paper}
