"""The runs behind a report on one corpus, which ``rplib study`` and three chapters share."""

from collections.abc import Iterable
from dataclasses import replace

from rplib.runs.profiles import Study
from rplib.runs.spec import RunSpec


def runs(
    corpus: str, target: str, further: Iterable[str] = (), other_known: bool = True
) -> list[RunSpec]:
    """List a report's runs, with any ``further`` models. The other party may not be known."""
    spec = RunSpec(corpus, target)
    baselines = ["chance", "other-party"] if other_known else ["chance"]
    return [
        *(replace(spec, model=name) for name in [*baselines, "tfidf"]),
        replace(spec, model="chance", kind="statistics"),
        replace(spec, model="chance", kind="words"),
        replace(spec, model="characters", hyperparameters=(("longest_ngram", 3),)),
        *(replace(spec, model=name) for name in further),
        replace(spec, protocol="strict-message"),
    ]


def example(profile: str) -> list[RunSpec]:
    """List the runs of the report that a profile's book shows."""
    return runs("planted" if profile == "smoke" else "swda", "recipient_gender")


STUDY = Study({"smoke": lambda: example("smoke"), "default": lambda: example("default")})
