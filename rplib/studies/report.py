"""The runs behind a report on one corpus, which ``rplib study`` and three chapters share."""

from collections.abc import Iterable
from dataclasses import replace

from rplib.runs.profiles import Study
from rplib.runs.spec import RunSpec


def runs(main: RunSpec, further: Iterable[str] = (), other_known: bool = True) -> list[RunSpec]:
    """List a report's runs, the ``main`` one first. The other party's class may not be known."""
    plain = replace(main, mask=None)
    baselines = ["chance", "other-party"] if other_known else ["chance"]
    specs = [
        main,
        replace(main, mask=None if main.mask else "identifiers"),
        *(replace(plain, model=name) for name in baselines),
        replace(plain, model="chance", kind="statistics"),
        replace(main, model="chance", kind="words"),
        replace(main, model="characters", hyperparameters=(("longest_ngram", 3),)),
        *(replace(main, model=name) for name in further),
        replace(main, protocol="strict-message"),
    ]
    return list(dict.fromkeys(specs))


def example(profile: str) -> list[RunSpec]:
    """List the runs of the report that a profile's book shows."""
    return runs(RunSpec("planted" if profile == "smoke" else "swda"))


STUDY = Study({"smoke": lambda: example("smoke"), "default": lambda: example("default")})
