"""Cross models, corpora and seeds into a list of runs."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from typing import Any

from rplib.corpora.catalogue import population
from rplib.runs.spec import RunSpec

SEEDS = (0, 1, 2)
#: The corpora of dialogue that the default profile was run on.
DIALOGUES = ("swda", "mdc", "pdnc")
#: The corpora of messages that real people wrote, of which the last three are chats.
WRITTEN = ("darwin", "realpersonachat", "persuasion", "casino")
SEVEN = (*DIALOGUES, *WRITTEN)


def grid(
    models: Iterable[str],
    corpora: Iterable[str],
    seeds: Iterable[int] = (0,),
    protocol: str = "published",
    scoring: Iterable[str] = (),
    **fixed: Any,
) -> list[RunSpec]:
    """List a run for each combination. Each model also scores the other ``scoring`` corpora."""
    specs = []
    for seed, model, corpus in product(seeds, models, corpora):
        spec = RunSpec(corpus, protocol=protocol, model=model, seed=seed, **fixed)
        others = [name for name in scoring if population(name) != population(corpus)]
        specs += [spec, *(replace(spec, scored_on=name) for name in others)]
    return specs
