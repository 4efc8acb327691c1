"""The lists of runs that the book is built from."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from typing import Any

from rplib.corpora import LANGUAGES, VERIFICATION, pan, population
from rplib.errors import unknown
from rplib.models import PLAIN
from rplib.runs.settings import IDENTIFIERS, REWRITINGS
from rplib.runs.spec import RunSpec

SEEDS = (0, 1, 2)
PAPER_MODELS = ("bert", "mpnet", "deberta")
PAPER_CORPORA = ("swda", "mdc", "tic")
PAN15 = tuple(f"pan15-{code}" for code in LANGUAGES)
SYSTEMS = ("content-words", "forest", "ngram-topics", "caps", "ours")
GENRES = (("pan15-en", "pan14-blogs"), ("csi-essays", "csi-reviews"))
CONTROLS = ("planted", "unplanted")
SEVERAL = "recipient_gender,recipient_age,recipient_education,recipient_dialect"
INTERSECTIONS = ("recipient_gender+age", "recipient_gender+dialect")
TRAITS = ",".join(f"author_{name}" for name in pan.TRAITS)
PROTECTED = {"mdc": "recipient_gender", "pdnc": "recipient_gender", "swda": "author_gender"}
#: The corpus on which each profile's book shows the report of ``rplib study``.
REPORTED = {"smoke": "planted", "default": "swda", "paper": "swda"}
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


def _authors() -> list[RunSpec]:
    """List the runs on PAN 2015 and across genres. Only ``scored_on`` reads a test set."""
    whole: dict[str, Any] = {"corpora": PAN15, "target": "author_*"}
    compared = ["prior", *SYSTEMS, "ours:plain"]
    learners = [f"content-words:{name}" for name in ("tree", "forest", "bayes")]
    ablation = ["ngram-topics:ngrams", "ngram-topics:topics", "ngram-topics"]
    official = [
        *_grid(compared, **whole, protocol="official"),
        *_grid(["chance"], **whole, protocol="official", kind="recurrence"),
    ]
    across: dict[str, Any] = {"protocol": "grouped", "target": "author_gender,author_age"}
    dutch: dict[str, Any] = {"protocol": "strict", "target": "author_gender"}
    return [
        *_grid(["chance"], [*PAN15, *GENRES[0][1:], *GENRES[1]], kind="statistics", **dutch),
        *_grid([*compared, *learners], **whole, seeds=SEEDS, protocol="grouped"),
        *_grid(compared, **whole, protocol="ungrouped"),
        *_grid(ablation, **whole, protocol="ten-fold"),
        *_grid(["ngram-topics:tagged"], PAN15[:1], protocol="ten-fold", target="author_*"),
        *_grid(learners, **whole, protocol="official"),
        *_grid(["forest"], **whole, protocol="official", kind="importance"),
        *_grid(["ngram-topics"], PAN15[:1], protocol="official", target="author_*", kind="topics"),
        *(replace(s, scored_on=test) for s in official for test in (None, f"{s.corpus}-test")),
        *_grid(["caps"], ["pan14-blogs"], protocol="grouped", target="author_gender,author_age5"),
        *(
            spec
            for pair, options in zip(GENRES, (across, dutch), strict=True)
            for sources in (pair[:1], pair[1:], pair)
            for spec in _grid(
                ["prior", "ngram-topics", "caps", "ours"], pair, trained_on=sources, **options
            )
        ),
    ]


def _questions(real: tuple[str, ...]) -> list[RunSpec]:
    """List the runs on the paper's open questions, on the two controls and on any real corpora."""

    def strict(models: Iterable[str], corpora: Iterable[str], **fixed: Any) -> list[RunSpec]:
        return _grid(models, corpora, protocol="strict", **fixed)

    def some(*names: str) -> tuple[str, ...]:
        return (*CONTROLS, *(name for name in names if name in real))

    everywhere = some(*real)
    masks = [f"{how}-{what}" for what in IDENTIFIERS for how in ("mask", "random")]
    halves, parties = ["mask-content", "mask-function"], ["joint", "told", "exchange"]
    specs = [
        *(
            s
            for each in [None, *masks, *parties]
            for s in strict(["tfidf"], everywhere, setting=each)
        ),
        *strict(["chance"], everywhere, kind="words"),
        *strict(["tiny"], CONTROLS, kind="deletion"),
        *(s for each in halves for s in strict(["tfidf"], some("swda", "pdnc"), setting=each)),
        *strict(["style:punctuation"], some("swda", "pdnc")),
    ]
    for corpus in some("swda"):
        encoder = "tiny" if corpus in CONTROLS else "minilm"
        for target in SEVERAL.split(","):
            specs += strict(
                ["tfidf", f"{encoder}:probe", f"{encoder}:shared"], [corpus], target=target
            )
        specs += strict([f"{encoder}:shared"], [corpus], target=SEVERAL)
        specs += [s for target in INTERSECTIONS for s in strict(["tfidf"], [corpus], target=target)]
    numbers = {"recipient_birth_year": some("swda"), "author_open": CONTROLS}
    numbers[TRAITS] = PAN15 if real else ()
    for target, corpora in numbers.items():
        specs += strict(["prior"], corpora, target=target, setting="soft-bands")
        for each in "hard-bands", "soft-bands":
            specs += strict(["tfidf"], corpora, target=target, setting=each)
    for corpus in CONTROLS:
        specs += strict(["tfidf"], [corpus], trained_on=("planted-2",))
        specs += strict(["tfidf"], [corpus], trained_on=(corpus, "planted-2"))
    specs += _grid(["tfidf", "characters"], some("mdc"), SEEDS)
    specs += _grid(["tfidf", "characters"], some("mdc"), SEEDS, setting="every-message")
    if not real:
        return specs
    tagged = some("swda", "pdnc")
    for corpus in real:
        specs += strict(["tfidf"], [corpus], trained_on=tuple(n for n in real if n != corpus))
    return [
        *specs,
        *strict(["tfidf"], real, trained_on=real),
        *strict(["minilm:fast"], ["pdnc"], kind="deletion"),
        *strict(["chance"], tagged, kind="accommodation"),
        *strict([name for name in PLAIN if name.startswith("style")], tagged),
        *strict(["content-words", "ours:plain"], tagged),
        *strict(["ngram-topics", "caps"], tagged, hyperparameters={"passes": 2}),
        *strict(["forest"], tagged, hyperparameters={"trees": 100}),
    ]


def _identification() -> list[RunSpec]:
    """List the runs on attribution, verification and rewriting."""
    articles = RunSpec("c50", "author_identity", "official", scored_on="c50-test")
    short = (("max_length", 128),)
    attributors = {"delta": (), "characters": (), "minilm:probe": short}
    problems = RunSpec("pan14-en-essays", "author_same", "official", "chance", kind="verification")
    evasion = replace(problems, corpus="pan14-en-novels", kind="evasion")
    quick = ("ours", "synonyms", "errors", "punctuation", "random")
    return [
        *(
            replace(articles, model=model, hyperparameters=options, setting=setting)
            for model, options in attributors.items()
            for setting in (None, "mask-content")
        ),
        *(replace(problems, corpus=name) for name in VERIFICATION),
        *(
            RunSpec(corpus, target, kind="protection", setting=method)
            for corpus, target in PROTECTED.items()
            for method in REWRITINGS
        ),
        RunSpec("mdc", kind="examples"),
        *(replace(evasion, setting=method) for method in quick),
    ]


def study(
    corpus: str, target: str, further: Iterable[str] = (), other: bool = True
) -> list[RunSpec]:
    """List the runs of a report on one corpus. ``other`` is whether the other party is known."""
    spec = RunSpec(corpus, target)
    return [
        *(replace(spec, model=name) for name in ["chance", *["other-party"] * other, "tfidf"]),
        replace(spec, model="chance", kind="statistics"),
        replace(spec, model="chance", kind="words"),
        replace(spec, model="characters", hyperparameters=(("longest_ngram", 3),)),
        *(replace(spec, model=name) for name in further),
        replace(spec, protocol="strict-message"),
    ]


def _smoke() -> list[RunSpec]:
    return [
        *_cheap(_SIMULATED, _SIMULATED),
        *_grid(["tiny"], _SIMULATED, (0, 1), scoring=_SIMULATED),
        *_grid(["tiny"], ["simulated"], train_seed=1),
        *_grid(["tiny:fast"], ["simulated"]),
        *_grid(["tiny"], ["simulated"], hyperparameters={"bucket": False}),
        *_questions(()),
        *study(REPORTED["smoke"], "recipient_gender"),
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
        *_authors(),
        *_questions(_AT_HAND),
        *study(REPORTED["default"], "recipient_gender"),
        *_identification(),
        # The reproduction, most telling runs first.
        *_grid(["minilm"], ["swda-swapped"], scoring=scoring),
        *_grid(["bert"], ["swda", "swda-swapped"], scoring=scoring),
        *_grid(PAPER_MODELS, ["mdc"], scoring=scoring),
        *_grid(["minilm"], _AT_HAND, (1, 2), scoring=scoring),
        *_grid(probes, _AT_HAND, SEEDS, scoring=scoring),
        *_grid(probes, _AT_HAND, SEEDS, target="author_gender"),
        # The rest of the paper's grid that has a corpus, and the controls on its own encoders.
        *_grid(PAPER_MODELS, ["swda", "mdc"], SEEDS, scoring=scoring),
        *_grid(["minilm", *PAPER_MODELS], ["swda-swapped"], SEEDS),
        *_grid(["bert"], ["swda", "mdc"], train_seed=1),
        *_grid(["bert"], ["swda", "swda-swapped"], SEEDS, "published-classes"),
        *_grid(["bert"], ["swda", "mdc"], hyperparameters={"bucket": False}),
    ]


def _paper() -> list[RunSpec]:
    return [
        *_statistics(PAPER_CORPORA),
        *_grid(PAPER_MODELS, PAPER_CORPORA, SEEDS, scoring=PAPER_CORPORA),
    ]


PROFILES = {"smoke": _smoke, "default": _default, "paper": _paper}
