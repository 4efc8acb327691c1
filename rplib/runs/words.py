"""A record of the words that tell the classes apart. It holds only words that many people use."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from rplib.analysis import intervals
from rplib.corpora.catalogue import USER_TABLE
from rplib.corpora.table import MIN_PEOPLE, counterpart, role_of, roles
from rplib.models.counts import Counts, view
from rplib.models.identifiers import ADDRESS, KIN
from rplib.models.personal import personal
from rplib.protocols import weights

if TYPE_CHECKING:
    from rplib.runs.run import Run

_KEPT = 20  # words a class


def words(run: "Run") -> pd.DataFrame:
    """Rank each class's words by log-odds under an informative prior (Monroe et al. 2008).

    A word counts once a message, and messages are weighted as the protocol weights them. A number
    is cut in two, at the middle person.
    """
    target = run.targets[0]
    rows = _in_halves(run.messages, target)
    counter, texts = Counts("words"), run.inputs[rows.index]
    present = counter.fit_transform(texts) > 0
    terms, weight = counter.get_feature_names_out(), weights(rows, target, run.protocol)
    label, classes = rows[target].factorize(sort=True)
    by_class = (intervals.indicators(label, len(classes)) * weight[:, None]).T.tocsr() @ present
    total, fine = by_class.sum(axis=0), shareable(rows, present, terms)
    if run.spec.corpus == USER_TABLE:
        few_authors = "author" not in rows or rows["author"].nunique() < MIN_PEOPLE
        fine &= ~pd.Index(terms).isin(personal(texts, few_authors))
    prior, tables = 1000 * total / total.sum(), []
    people, present = run.pseudonyms.loc[rows.index], present.tocsc()
    for place, name in enumerate(classes):
        inside = by_class[[place]].toarray()[0]
        own, rest = inside + prior, total - inside + prior
        odds = np.log(own / (own.sum() - own)) - np.log(rest / (rest.sum() - rest))
        z = odds / np.sqrt(1 / own + 1 / rest)
        table = pd.DataFrame({"label": name, "word": terms, "log_odds": odds, "z": z})
        table = table[fine].nlargest(_KEPT, "z")
        tables.append(
            table.join(
                _shares(people, present[:, table.index], label == place, weight).set_axis(
                    table.index
                )
            )
        )
    return pd.concat(tables, ignore_index=True)


def _in_halves(rows: pd.DataFrame, target: str) -> pd.DataFrame:
    if rows[target].dtype != float:
        return rows
    people = rows.groupby(role_of(target))[target].first()
    middle = min(people.median(), people[people < people.max()].max())
    columns = rows.filter([target, counterpart(target)]).items()
    halves = {
        n: (c > middle).map({True: "higher", False: "lower"}).where(c.notna()) for n, c in columns
    }
    return rows.assign(**halves)


def _shares(
    people: pd.DataFrame, present: Any, inside: np.ndarray, weight: np.ndarray
) -> pd.DataFrame:
    """Return each word's ``share`` of a class's messages and of the ``rest``, and the gap."""
    both = sparse.hstack([np.ones((len(weight), 1)), present], "csr")
    terms = sparse.hstack([both * (weight * side)[:, None] for side in (inside, ~inside)], "csr")

    def shares(sums: np.ndarray) -> list[np.ndarray]:
        return [side[..., 1:] / side[..., :1] for side in np.split(sums, 2, axis=-1)]

    def differences(sums: np.ndarray) -> dict[str, np.ndarray]:
        return {str(n): each for n, each in enumerate(np.subtract(*shares(sums)).T)}

    found = intervals.jackknife(people, sparse.csr_array(terms), differences).values()
    table = pd.DataFrame(
        [each.as_dict() for each in found], columns=["estimate", "low", "high"], dtype=float
    )
    share, rest = shares(terms.sum(axis=0))
    return table.assign(share=share, rest=rest).round(4)


def shareable(rows: pd.DataFrame, counts: Any, terms: np.ndarray) -> np.ndarray:
    """Mark the terms that are in no id, and that several authors, recipients and groups have."""
    units = rows.filter([*roles(rows), "group"])
    fine = np.ones(len(terms), bool)
    for _, names in units.items():
        unit, distinct = names.factorize(use_na_sentinel=False)
        members = sparse.csr_array((np.ones(len(unit)), (unit, np.arange(len(unit)))))
        fine &= ((members @ counts) > 0).sum(axis=0) >= min(MIN_PEOPLE, len(distinct))
    ids = view(units.stack().dropna().unique().tolist(), "words")
    titles = {*ADDRESS, *KIN}  # "Miss" gives no "Miss Bates" away
    named = {word for words in ids for word in words if word not in titles or len(words) == 1}
    return fine & ~pd.Index(terms).isin(named)


def telling(table: pd.DataFrame, most: int = 12) -> pd.DataFrame:
    """From a record of words, keep those whose z passes 3 and whose interval is above zero."""
    return table[(table["z"] > 3) & (table["low"] > 0)].groupby("label").head(most)


def telling_words(table: pd.DataFrame) -> pd.DataFrame:
    """List each class's :func:`telling` words in one cell, strongest first."""
    found = telling(table).groupby("label")["word"].agg(", ".join)
    found = found.reindex(table["label"].unique(), fill_value="(none)")
    return pd.DataFrame({"class": found.index, "words": found.to_numpy()})
