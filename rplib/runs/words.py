"""A record of the words that tell the classes apart. It holds only words that many people use."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from rplib.corpora.table import MIN_PEOPLE, roles
from rplib.models.counts import Counts, view
from rplib.models.identifiers import ADDRESS, KIN
from rplib.protocols import weights

if TYPE_CHECKING:
    from rplib.runs.run import Run


def words(run: "Run") -> pd.DataFrame:
    """Rank each class's words by log-odds under an informative prior (Monroe et al. 2008).

    A word counts once a message, and messages are weighted as the protocol weights them.
    """
    rows, target = run.messages, run.targets[0]
    counter = Counts("words")
    present = counter.fit_transform(run.inputs[rows.index]) > 0
    terms = counter.get_feature_names_out()
    weighted = pd.get_dummies(rows[target]).mul(weights(rows, target, run.protocol), axis=0)
    by_class = weighted.to_numpy().T @ present
    total, fine = by_class.sum(axis=0), shareable(rows, present, terms)
    prior, tables = 1000 * total / total.sum(), []
    for label, inside in zip(weighted.columns, by_class, strict=True):
        own, rest = inside + prior, total - inside + prior
        odds = np.log(own / (own.sum() - own)) - np.log(rest / (rest.sum() - rest))
        z = odds / np.sqrt(1 / own + 1 / rest)
        table = pd.DataFrame({"label": label, "word": terms, "log_odds": odds, "z": z})
        tables.append(table[fine].nlargest(20, "z"))
    return pd.concat(tables, ignore_index=True)


def shareable(rows: pd.DataFrame, counts: Any, terms: np.ndarray) -> np.ndarray:
    """Mark the terms that are in no id, and that several authors, recipients and groups have."""
    units = rows.filter([*roles(rows), "group"])
    fine = np.ones(len(terms), bool)
    for _, names in units.items():
        unit, distinct = names.factorize(use_na_sentinel=False)
        members = sparse.csr_array((np.ones(len(unit)), (unit, np.arange(len(unit)))))
        enough = min(MIN_PEOPLE, len(distinct)) if names.name == "group" else MIN_PEOPLE
        fine &= ((members @ counts) > 0).sum(axis=0) >= enough
    ids = view(units.stack().dropna().unique().tolist(), "words")
    titles = {*ADDRESS, *KIN}  # "Miss" gives no "Miss Bates" away
    named = {word for words in ids for word in words if word not in titles or len(words) == 1}
    return fine & ~pd.Index(terms).isin(named)


def telling_words(table: pd.DataFrame, most: int = 12) -> pd.DataFrame:
    """From a record of words, list each class's whose z passes 3, strongest first."""
    words = table.groupby("label").head(most)
    listed = words["word"].where(words["z"] > 3).groupby(words["label"])
    found = listed.agg(lambda each: ", ".join(each.dropna()) or "(none)")
    return pd.DataFrame({"class": found.index, "words": found.to_numpy()})
