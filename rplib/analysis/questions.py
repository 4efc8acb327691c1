"""Tables for the questions that the recipient paper leaves open."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import expit

from rplib import models
from rplib.analysis import intervals
from rplib.analysis.gaps import clustered_slope, holm
from rplib.analysis.intervals import Estimate
from rplib.analysis.metrics import classes, log_odds, metrics, with_answers
from rplib.analysis.scores import contrast, over_seeds, scores
from rplib.runs.profiles import CONTROLS, PAPER_MODELS
from rplib.runs.records import Record
from rplib.runs.results import Results
from rplib.runs.settings import IDENTIFIERS, SETTINGS

_ESTIMATE = list(Estimate().as_dict())


def strict(results: Results, controls: bool = False, **wanted: object) -> Results:
    """Select strict runs on the two simulated ``controls``, or else on the real corpora."""
    corpora = list(CONTROLS) if controls else ["swda", "mdc", "pdnc"]
    usual: dict[str, object] = {
        "protocol": "strict",
        "model": "tfidf",
        "corpus": corpora,
        "seed": 0,
    }
    return results.where(**usual | wanted)


def masking(results: Results, controls: bool = False) -> pd.DataFrame:
    """Return what masking each class of identifier costs, beyond masking as many other words."""
    tables = []
    for name in IDENTIFIERS:
        masked, others = (
            strict(results, controls, setting=f"{h}-{name}") for h in ("mask", "random")
        )
        left = scores(masked, by=["corpus"]).set_index("corpus")["estimate"]
        cost = contrast(others, masked).assign(setting=f"mask-{name}", model="tfidf")
        tables.append(cost.assign(masked=cost["corpus"].map(left)))
    return pd.concat(tables)[["corpus", "model", "setting", "masked", *_ESTIMATE]]


def telling_words(record: Record, most: int = 12) -> pd.DataFrame:
    """List each class's words whose z passes 3, strongest first."""
    words = record.table.groupby("label").head(most)
    listed = words["word"].where(words["z"] > 3).groupby(words["label"])
    found = listed.agg(lambda each: ", ".join(each.dropna()) or "(none)")
    return pd.DataFrame({"class": found.index, "words": found.to_numpy()})


def deletion(record: Record) -> pd.DataFrame:
    """Return the log-odds lost by deleting the words that each method ranks highest."""
    return pd.DataFrame(
        {"method": method, "top_is_identifier": rows["identifier"].mean()}
        | intervals.mean(rows, rows["lost"]).as_dict()
        for method, rows in record.predictions().groupby("method", sort=False)
    )


def accommodation(record: Record, focus: str = "female") -> pd.DataFrame:
    """Compare how each author speaks to the ``focus`` class with how they speak to the rest."""
    rows = record.predictions().dropna(subset="label")
    rows = rows[rows.groupby("author")["label"].transform("nunique") > 1]
    measures = rows.drop(
        columns=rows.filter(["recipient", "author", "group", "label", "other", "messages"])
    )
    columns = measures.loc[:, measures.std() > 0].assign(x=(rows["label"] == focus).astype(float))
    weight = rows["messages"].clip(upper=10)  # so that no long friendship decides the answer
    totals = columns.mul(weight, axis=0).groupby(rows["author"]).transform("sum")
    within = columns - totals.div(weight.groupby(rows["author"]).transform("sum"), axis=0)
    x = within.pop("x").to_numpy()
    slopes = [
        {"measure": name} | clustered_slope(rows, y.to_numpy(), x, weight.to_numpy())
        for name, y in within.items()
    ]
    return holm(pd.DataFrame(slopes)).assign(authors=rows["author"].nunique())


def attributes(record: Record) -> pd.DataFrame:
    """Return how far above chance a record is, on each of its attributes."""
    found = []
    for name in record.attributes:
        rows = record.predictions(attribute=name)
        score, count = metrics(rows, "recipient")["balanced_accuracy"], rows["label"].nunique()
        above = score.shifted(-1 / count).as_dict()
        attribute = name.removeprefix("recipient_").replace("+", " and ")
        labels = {"attribute": attribute, "classes": count, "together": len(record.attributes) > 1}
        found.append(labels | above | {"p": score.p_value(1 / count)})
    return pd.DataFrame(found)


def proper_scores(record: Record) -> dict[str, Estimate]:
    """Score a record's distributions over bands against the soft truth. Lower is better."""
    found: dict[str, list[Estimate]] = {"log loss": [], "ranked probability": []}
    for name in record.attributes:
        rows = record.predictions(attribute=name)
        said, truth = (
            rows[[p + c for c in classes(rows)]].to_numpy(float) for p in ("p_", "true_")
        )
        losses = -(truth * np.log(said.clip(1e-4))).sum(axis=1), ranked_probability(said, truth)
        for scores_, loss in zip(found.values(), losses, strict=True):
            scores_.append(intervals.mean(rows, loss, thresholded=False))
    return {name: Estimate.mean(each) for name, each in found.items()}


def ranked_probability(said: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Return the mean squared gap between two cumulative distributions, for each row.

    >>> ranked_probability(np.array([[0.5, 0.5, 0.0]]), np.array([[0.0, 0.0, 1.0]])).tolist()
    [0.625]
    """
    return np.asarray(np.square((said - truth).cumsum(axis=1)[:, :-1]).mean(axis=1))


def fuzzy(results: Results) -> pd.DataFrame:
    """Return each way of training's gain in proper scores, over the bands' bare frequencies."""
    found = []
    for (corpus, target), runs in results.grouped(["corpus", "target"]).items():
        scored = {(r.spec.model, r.spec.setting): proper_scores(r) for r in runs.records}
        if len(scored) < 3:
            continue
        prior, hard, soft = (
            scored["prior", "soft-bands"],
            *(scored["tfidf", each] for each in ("hard-bands", "soft-bands")),
        )
        about = "five traits" if "," in target else target.replace("_", " ")
        gains = {"hard": (prior, hard), "soft": (prior, soft), "soft over hard": (hard, soft)}
        found += [
            {"corpus": corpus, "attribute": about, "rule": rule, "training": training}
            | (worse[rule] - better[rule]).as_dict()
            for rule in prior
            for training, (worse, better) in gains.items()
        ]
    return pd.DataFrame(found, columns=["corpus", "attribute", "rule", "training", *_ESTIMATE])


def sources(table: pd.DataFrame) -> list[str]:
    """Say for each row whether its corpus was ``trained_on`` alone, with others, or not at all."""
    return [
        "Its own" if not isinstance(names, tuple) else "All" if corpus in names else "The others"
        for corpus, names in zip(table["corpus"], table["trained_on"], strict=True)
    ]


def candidates(results: Results, corpora: list[str]) -> Results:
    """Select the runs that the book's ensembles choose from."""
    names = ["tfidf", "characters", "minilm", *PAPER_MODELS]
    return results.where(corpus=corpora, model=names, setting=[None, "every-message"])


def ensemble(results: Results, focus: str = "female") -> pd.DataFrame:
    """Score each member, all of them together, and the subset that does best on validation people.

    An ensemble averages log-odds. Only seeds for which every member has a record count.
    """
    scored: dict[tuple[str, str], list[Estimate]] = {}
    for runs in (each for each in results.grouped(["corpus", "seed"]).values() if not each.missing):
        records = runs.records
        entries: dict[str, tuple[Record, ...]] = {_member(record): (record,) for record in records}
        entries |= {"All together": tuple(records), "Chosen on validation": _best(records, focus)}
        for name, members in entries.items():
            scored.setdefault((records[0].spec.corpus, name), []).append(_blend(members, focus))
    rows = [
        {"corpus": c, "predictor": name} | over_seeds(each) for (c, name), each in scored.items()
    ]
    return pd.DataFrame(rows, columns=["corpus", "predictor", *over_seeds([])])


def _member(record: Record) -> str:
    setting = SETTINGS.get(record.spec.setting or "", "").lower()
    return ", ".join(filter(None, [models.title(record.spec.model), setting]))


def _best(records: list[Record], focus: str) -> tuple[Record, ...]:
    """Return the smallest subset with the best balanced accuracy on the validation people."""
    from sklearn.metrics import balanced_accuracy_score

    odds = {record: log_odds(record.predictions("validation"), focus) for record in records}
    truth = records[0].predictions("validation")["label"] == focus
    return max(
        (subset for n in range(len(records)) for subset in combinations(records, n + 1)),
        key=lambda subset: balanced_accuracy_score(
            truth, np.mean([odds[r] for r in subset], 0) > 0
        ),
    )


def _blend(members: tuple[Record, ...], focus: str) -> Estimate:
    tables = [record.predictions() for record in members]
    odds = np.mean([log_odds(t, focus) for t in tables], 0)
    [rest] = set(classes(tables[0])) - {focus}
    return metrics(with_answers(tables[0], expit(odds), focus, rest))["balanced_accuracy"]
