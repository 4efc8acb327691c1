"""Our own steps, against scikit-learn's."""

import pickle
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone, is_classifier
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score

from rplib import InputError, models
from rplib.authors.features import Topics
from rplib.corpora.simulated import Simulation
from rplib.models.counts import Counts, view
from rplib.models.features import Tfidf
from rplib.models.linear import Logistic

TABLE = Simulation(0.5, people=40, conversations=100, turns=4, extras=0.5).table()
COUNTS = Counts("words", longest=2, min_df=2).fit(TABLE["text"]).transform([*TABLE["text"][1:], ""])


@pytest.mark.parametrize("sublinear", [False, True])
def test_tfidf(sublinear):
    ours, theirs = Tfidf(sublinear), TfidfTransformer(sublinear_tf=sublinear)
    found = (each.fit(COUNTS[:300]).transform(COUNTS[200:]).toarray() for each in (ours, theirs))
    np.testing.assert_allclose(*found)


@pytest.mark.parametrize("target", ["recipient_gender", "recipient_dialect"])
@pytest.mark.parametrize("C", [0.01, 1.0, 100.0])
@pytest.mark.parametrize("dense", [False, True])
def test_logistic_regression(target, C, dense):
    X = COUNTS[:, :60].toarray() * 5 - 3 if dense else Tfidf().fit_transform(COUNTS)
    y, weight = np.roll(TABLE[target].to_numpy(object), -1), np.geomspace(0.05, 20, len(TABLE))
    ours = Logistic(C).fit(X, y, weight)
    theirs = LogisticRegression(C=C, solver="newton-cg", tol=1e-10, max_iter=999).fit(X, y, weight)
    assert ours.classes_.tolist() == theirs.classes_.tolist()
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=2e-3)


def test_one_class_is_refused():
    with pytest.raises(InputError, match="single class"):
        Logistic().fit(np.eye(2), ["a", "a"])


def test_topic_shares():
    theirs = LatentDirichletAllocation(4, max_iter=3, random_state=0).fit(COUNTS)
    ours = Topics(4, passes=3).fit(COUNTS)
    np.testing.assert_allclose(ours.transform(COUNTS[-50:]), theirs.transform(COUNTS[-50:]), 1e-4)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.text(st.characters(max_codepoint=0x24F), max_size=12), max_size=4))
def test_words_are_what_the_usual_pattern_finds(texts):
    assert view(texts, "words") == [re.findall(r"\w+", text.lower()) for text in texts]


def test_scikit_learn_can_clone_search_score_and_pickle_a_built_model():
    model, texts, y = models.build("tfidf"), TABLE["text"], TABLE["recipient_gender"]
    assert is_classifier(model)
    assert cross_val_score(clone(model), texts, y, scoring="roc_auc", cv=2).min() > 0.6
    search = GridSearchCV(model, {"head__C": [1e-6, 1.0], "counts__longest": [1]}, cv=2)
    assert search.fit(texts, y).best_params_["head__C"] == 1.0
    again = pickle.loads(pickle.dumps(search.best_estimator_))
    assert again.predict(texts).tolist() == search.predict(texts).tolist()
