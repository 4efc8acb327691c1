"""Ask whose attribute a recipient model is reading."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from rplib.analysis.gaps import clustered_slope, holm
from rplib.analysis.intervals import Estimate, indicators, jackknife
from rplib.analysis.published import reported
from rplib.analysis.scores import contrast, in_order, scores, summarise
from rplib.corpora import population
from rplib.models import READERS
from rplib.runs.records import Record
from rplib.runs.results import Results

CELLS = ("female to female", "male to male", "female to male", "male to female")
PAIRS = ("same gender", "mixed", "same less mixed")


def cell_accuracies(predictions: pd.DataFrame) -> dict[str, Estimate]:
    """Return accuracy in each author-to-recipient cell, and in same-gender and mixed pairs.

    Half of "same less mixed" is how far above chance the predictions are as a guess at the author.
    """
    rows = predictions.dropna(subset="other")
    cell = pd.Index(CELLS).get_indexer(pd.Index(rows["other"] + " to " + rows["label"]))
    rows, cell = rows[cell >= 0], cell[cell >= 0]
    right = (rows["label"] == rows["predicted"]).to_numpy()

    def statistic(sums: np.ndarray) -> dict[str, np.ndarray]:
        accuracy = sums[..., 1::2] / (sums[..., 0::2] + sums[..., 1::2])
        same, mixed = accuracy[..., :2].mean(-1), accuracy[..., 2:].mean(-1)
        values = [*np.moveaxis(accuracy, -1, 0), same, mixed, same - mixed]
        return dict(zip(CELLS + PAIRS, values, strict=True))

    return jackknife(rows, indicators(2 * cell + right, 2 * len(CELLS)), statistic)


def cells(
    results: Results, names: Iterable[str] = CELLS, by: Iterable[str] = ("corpus", "model")
) -> pd.DataFrame:
    """Tabulate :func:`cell_accuracies` by corpus and model."""

    def measure(record: Record) -> dict[str, Estimate]:
        predictions = record.predictions()
        return cell_accuracies(predictions) if "other" in predictions else {}

    return summarise(results, measure, names, by)


def readings(results: Results, families: list[str] = READERS) -> pd.DataFrame:
    """Lay the recorded scores for recipients beside those for authors and with swapped speakers.

    ``band_low`` and ``band_high`` span the published scores for a corpus's recipients.
    """
    table = scores(results.where(target=..., family=families), by=["corpus", "model", "target"])
    table = table[table["seeds"].astype(bool) & ~table["model"].astype(str).str.endswith(":fast")]
    people = table["corpus"].map(population)
    reading = table["target"].map({"recipient_gender": "Recipient", "author_gender": "Author"})
    reading = reading.astype(object).mask(
        table["corpus"] != people, "Recipient, with\nspeakers swapped"
    )
    band = reported("balanced_accuracy").groupby("corpus")["published"]
    table = table.assign(
        corpus=people,
        reading=reading,
        band_low=people.map(band.min()),
        band_high=people.map(band.max()),
    )
    table = table[people.isin(results.core.values("corpus"))]
    return in_order(table.sort_values("reading", key=lambda r: r != "Recipient", kind="stable"))


def swap(results: Results) -> pd.DataFrame:
    """Return each model's score on SWDA with true and swapped ``speakers``, and the difference."""
    swapped = results.where(corpus="swda-swapped")
    true = results.where(corpus="swda", model=swapped.values("model"))
    tables = {
        "true": scores(true, by=["model"]),
        "swapped": scores(swapped, by=["model"]),
        "difference": contrast(swapped, true, by=["model"]),
    }
    table = pd.concat(each.assign(speakers=name) for name, each in tables.items())
    return in_order(table[["model", "speakers", "estimate", "low", "high"]])


def controlled_effect(predictions: pd.DataFrame, focus: str = "female") -> dict[str, float]:
    """Estimate how the chance that the recipient is ``focus`` moves with the model's score.

    It is a linear probability model, per standard deviation of the score, that compares messages
    with the same author's gender and the same topic, film or novel.
    """
    rows = predictions.dropna(subset="other")
    score = rows[f"p_{focus}"].astype(float)
    columns = pd.DataFrame({"y": rows["label"] == focus, "x": score / score.std()}, dtype=float)
    # Cross-fitted scores come from several models, so they are compared within a fold as well.
    controls = [rows[name] for name in ("other", "topic", "group", "fold") if name in rows]
    within = columns - columns.groupby(controls).transform("mean")
    return clustered_slope(rows, within["y"].to_numpy(), within["x"].to_numpy())


def permutation_test(
    predictions: pd.DataFrame, draws: int = 2000, seed: int = 0, focus: str = "female"
) -> dict[str, float]:
    """Test, by shuffling labels between people, whether ``focus`` recipients are called so more.

    Predictions are first centred on their mean for the author's gender. Labels move only within a
    film or novel. Of a cross-fit only the first fold is used, since its labels helped to make the
    other folds' predictions.
    """
    rows = predictions[predictions["fold"] == 0].dropna(subset="other")
    called = (rows["predicted"] == focus).astype(float)
    excess = (called - called.groupby(rows["other"]).transform("mean")).groupby(rows["recipient"])
    people = rows.groupby("recipient").first()
    block = people.get("group", people["fold"]).factorize()[0]

    # Sorting by block, with ties broken at random, shuffles within blocks.
    place = np.argsort(block, kind="stable").argsort()
    shuffles = (block + np.random.default_rng(seed).random((draws, len(block)))).argsort(axis=1)
    label = (people["label"] == focus).to_numpy()
    labels = np.vstack([label, label[shuffles[:, place]]])
    sums, sizes = excess.sum().to_numpy(), excess.size().to_numpy()
    lead = labels @ sums / (labels @ sizes) - ~labels @ sums / (~labels @ sizes)
    return {
        "observed": lead[0],
        "shuffled": lead[1:].mean(),
        "shuffled_95th": np.quantile(lead[1:], 0.95),
        "p": np.mean(lead >= lead[0] - 1e-12),
    }


def tests(results: Results, test: Callable[[pd.DataFrame], dict[str, float]]) -> pd.DataFrame:
    """Apply a test to each record that knows the author, and correct for their number."""
    rows = [
        {"corpus": corpus, "model": model, "protocol": protocol, **test(record.predictions())}
        for (corpus, model, protocol), runs in results.grouped(
            ["corpus", "model", "protocol"]
        ).items()
        for record in runs.records
        if "other" in record.table
    ]
    return holm(pd.DataFrame(rows) if rows else pd.DataFrame(columns=["corpus", "model", "p"]))
