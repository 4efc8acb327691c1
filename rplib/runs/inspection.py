"""Records of what a corpus or a model relies on. They hold only words that many people use."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics.pairwise import cosine_similarity

from rplib.corpora.table import MIN_PEOPLE, attributes, counterpart, roles
from rplib.files import cache
from rplib.models import evidence
from rplib.models.counts import Counts, view
from rplib.models.identifiers import WORD, class_of
from rplib.models.language import entries
from rplib.protocols import weights
from rplib.runs.run import Run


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
    titles = {*entries("address"), *entries("kin")}  # "Miss" gives no "Miss Bates" away
    named = {word for words in ids for word in words if word not in titles or len(words) == 1}
    return fine & ~pd.Index(terms).isin(named)


def words(run: Run) -> pd.DataFrame:
    """Rank each class's words by log-odds under an informative prior (Monroe et al. 2008).

    A word counts once a message, and messages are weighted as the protocol weights them.
    """
    rows, target = run.messages, run.targets[0]
    counter = Counts("words")
    present = counter.fit_transform(rows["text"]) > 0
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


def deletion(run: Run) -> pd.DataFrame:
    """Delete the fifth of a message's words that a method ranks highest, and see what is lost."""
    split, target = run.splits[0], run.targets[0]
    model, _ = run.fit(split, cache("checkpoints") / run.spec.key)
    texts, rng = run.messages["text"].iloc[split.test], np.random.default_rng(run.spec.seed)
    texts = texts[texts.str.count(" ").between(5, 30)].sample(frac=1, random_state=rng).head(200)
    rows = {}
    for row, text in texts.items():
        words = list(WORD.finditer(text))
        rankings = {
            "gradients": evidence.by_gradients(model, text, target),
            "deletion": evidence.by_deletion(model, text, target),
            "random": rng.random(len(words)),
        }
        for method, scores in rankings.items():
            top = [words[place] for place in np.argsort(-scores)[: len(words) // 5]]
            whole, rest = evidence.support(model, [text, evidence.without(text, top)], target)
            rows[row, method] = (whole - rest, bool(top and class_of(top[0])))
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["lost", "identifier"]).round(4)
    table.index = pd.MultiIndex.from_tuples(table.index, names=["message", "method"])
    return table.reset_index().join(run.pseudonyms, on="message")


def importance(run: Run) -> pd.DataFrame:
    """Sum a forest's impurity importance over each feature family, for each attribute."""
    model, _ = run.fit(run.splits[0])
    union, text = model.features_[0][0], run.messages["text"].iloc[:1]
    families = [
        n for n, step in union.transformer_list for _ in range(step.transform(text).shape[1])
    ]
    tables = [
        pd.DataFrame({"target": name, "family": families, "share": head.feature_importances_})
        for name, (_, head) in model.heads_.items()
    ]
    sums = pd.concat(tables).groupby(["target", "family"], sort=False, as_index=False)
    return sums.agg(share=("share", "sum"), features=("share", "size"))


def topics(run: Run) -> pd.DataFrame:
    """List each LDA topic's likeliest words, and the share of texts in which it is present."""
    model, _ = run.fit(run.splits[0])
    steps, rows = model.features_[0][0].named_transformers["topics"], run.messages
    counts, terms = steps[0].transform(rows["text"]), steps[0].get_feature_names_out()
    fine = shareable(rows, counts, terms) & np.array([term.isalpha() for term in terms])
    ranked = np.argsort(-steps[1].lda_.components_[:, fine], axis=1)[:, :8]
    listed = [", ".join(each) for each in terms[fine][ranked]]
    return pd.DataFrame({"words": listed, "present": steps[1].transform(counts).mean(axis=0)})


def recurrence(run: Run) -> pd.DataFrame:
    """For each author of ``scored_on``, or else of the corpus, find the nearest training author.

    The search reads only texts. Labels are compared afterwards, and no model uses the result.
    """
    probe = run.on(run.spec.scored_on) if run.spec.scored_on else run
    train, test = run.messages, probe.messages
    counts = Counts("words and marks", longest=2, min_df=2).fit_transform(
        pd.concat([train, test])["text"]
    )
    vectors = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    similarity = cosine_similarity(vectors[len(train) :], vectors[: len(train)])
    labels = attributes(train)
    same = (test[labels].to_numpy()[:, None] == train[labels].to_numpy()).all(axis=2)
    theirs, ours = (
        [{x for x in text.split("\n") if len(x) >= 30} for text in side["text"]]
        for side in (test, train)
    )
    quoted = np.array([[not first.isdisjoint(second) for second in ours] for first in theirs])
    if probe is run:
        for matrix in similarity, same, quoted:
            np.fill_diagonal(matrix, 0)
    nearest = similarity.argmax(axis=1)
    return probe.pseudonyms.assign(
        similarity=similarity.max(axis=1).round(3),
        nearest_agrees=same[np.arange(len(test)), nearest],
        agreeing=same.sum(axis=1),
        candidates=len(train) - (probe is run),
        shares_tweet=quoted.any(axis=1),
        shares_tweet_and_labels=(quoted & same).any(axis=1),
    )


def accommodation(run: Run) -> pd.DataFrame:
    """Average some measures of style over the messages from each author to each recipient."""
    rows, target = run.messages, run.targets[0]
    families = ["structure", "punctuation", "dictionaries", "formality"]
    parts = [
        pd.DataFrame(view(rows["text"].tolist(), n, run.card.language), rows.index)
        for n in families
    ]
    chosen = [
        "word length",
        "sentence length",
        "F",
        "?",
        "!",
        "emotions",
        "family",
        "contractions",
        "slang",
    ]
    measures = pd.concat(parts, axis="columns")[chosen]
    keys = run.pseudonyms.loc[rows.index].drop(columns="topic", errors="ignore")
    keys = keys.assign(label=rows[target], other=rows[counterpart(target)])
    pairs = (measures / measures.std().replace(0, 1)).groupby([keys[name] for name in keys])
    return pairs.mean().round(4).assign(messages=pairs.size()).reset_index()
