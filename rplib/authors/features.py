"""The learnt steps of the profiling systems, as scikit-learn transformers."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils.sparsefuncs import mean_variance_axis

from rplib.authors.language import optional
from rplib.models.counts import Counts
from rplib.models.features import Supervised
from rplib.models.text import clean


class ContentWords(Supervised):
    """Of the ``frequent`` commonest words, keep those whose rates differ most between classes."""

    def __init__(self, frequent: int = 2000, keep: int = 500) -> None:
        self.frequent = frequent
        self.keep = keep

    def fit(self, counts: Any, y: Any) -> Self:
        """Rank words by the ratio of their rate in one class to their rate in the rest."""
        total = counts.sum(axis=0)
        common = np.argsort(-total, kind="stable")[: self.frequent]
        inside = (
            pd.get_dummies(pd.DataFrame(y).astype(object)).to_numpy(float).T @ counts[:, common]
        )
        own, rest = (normalize(side + 1, "l1") for side in (inside, total[common] - inside))
        ratio = np.log(own / rest).max(axis=0)
        self.columns_ = common[np.argsort(-ratio, kind="stable")[: self.keep]]
        return self

    def transform(self, counts: Any) -> np.ndarray:
        """Return each kept word's share of a text."""
        return np.asarray(normalize(counts, "l1")[:, self.columns_].toarray())


class Topics(TransformerMixin, BaseEstimator):
    """Turn word counts into LDA's topic shares, or into whether each topic is ``present``."""

    def __init__(
        self, topics: int = 10, passes: int = 10, present: bool = False, random_state: int = 0
    ) -> None:
        self.topics = topics
        self.passes = passes
        self.present = present
        self.random_state = random_state

    def fit(self, counts: Any, y: object = None) -> Self:
        """Find the topics."""
        lda = LatentDirichletAllocation(self.topics, max_iter=self.passes)
        self.lda_ = lda.set_params(random_state=self.random_state).fit(counts)
        return self

    def transform(self, counts: Any) -> np.ndarray:
        """Return a column a topic. Present means a share of 1%, below which gensim omits it."""
        shares = self.lda_.transform(counts)
        return np.asarray(shares >= 0.01 if self.present else shares, float)


class OpenTopics(TransformerMixin, BaseEstimator):
    """Topic shares under gensim's hierarchical Dirichlet process, which chooses their number."""

    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    def fit(self, counts: Any, y: object = None) -> Self:
        """Find the topics in one pass over at most 1,024 texts, and each word's share in them."""
        rows = np.random.default_rng(self.random_state).permutation(counts.shape[0])[:1024]
        corpus = optional("gensim.matutils").Sparse2Corpus(sparse.csc_matrix(counts[rows].T))
        names = {number: str(number) for number in range(counts.shape[1])}
        hdp = optional("gensim.models").HdpModel(corpus, names, random_state=self.random_state)
        prevalence, words = hdp.hdp_to_lda()
        used = prevalence >= 0.01 * prevalence.max()
        self.shares_ = normalize((prevalence[used, None] * words[used]).T, "l1").astype("float32")
        return self

    def transform(self, counts: Any) -> np.ndarray:
        """Return the mean of the shares of a text's words."""
        return np.asarray(normalize(counts, "l1") @ self.shares_)


class Habits(TransformerMixin, BaseEstimator):
    """Tf-idf that favours habits: terms whose use in one half of a text predicts the other half."""

    def __init__(self, counts: Counts) -> None:
        self.counts = counts

    def fit(self, texts: Iterable[str], y: object = None) -> Self:
        """Weight each term by the root of its split-half reliability."""
        self.counts_, self.tfidf_ = clone(self.counts), TfidfTransformer(sublinear_tf=True)
        self.tfidf_.fit(self.counts_.fit_transform(texts))
        first, second = (self.tfidf_.transform(self.counts_.transform(texts, h)) for h in (0, 1))
        together, apart = (mean_variance_axis(x, 0)[1] for x in (first + second, first - second))
        reliability = (together - apart) / (together + apart + 1e-12)
        self.tfidf_.idf_ = self.tfidf_.idf_ * np.sqrt(reliability.clip(0) + 0.02)
        return self

    def transform(self, texts: Iterable[str]) -> Any:
        """Return a row of length one for each text."""
        return self.tfidf_.transform(self.counts_.transform(texts))


class MeanOfLines(TransformerMixin, BaseEstimator):
    """Embed up to ``most`` evenly spaced lines of a text, such as its tweets, and take the mean."""

    def __init__(self, encoder: Any, most: int = 64) -> None:
        self.encoder = encoder
        self.most = most

    def fit(self, texts: Iterable[str], y: object = None) -> Self:
        """Load the encoder."""
        self.encoder_ = clone(self.encoder).fit([])
        return self

    def transform(self, texts: Iterable[str]) -> np.ndarray:
        """Return one vector a text."""
        chosen = []
        for text in texts:
            lines = clean(text).replace("[URL]", "").replace("[USER]", "").split("\n")
            places = np.linspace(0, len(lines) - 1, min(len(lines), self.most), dtype=int)
            chosen.append([lines[place].strip() for place in places])
        vectors = normalize(self.encoder_.transform([line for lines in chosen for line in lines]))
        sizes = np.array([len(lines) for lines in chosen])
        return np.asarray(np.add.reduceat(vectors, sizes.cumsum() - sizes) / sizes[:, None])


class UnitSpread(TransformerMixin, BaseEstimator):
    """Scale a block of features to a total variance of one, so that blocks count alike."""

    def fit(self, block: Any, y: object = None) -> Self:
        """Measure the spread."""
        variance = mean_variance_axis(sparse.csr_array(block), 0)[1].sum()
        self.spread_ = float(np.sqrt(variance)) or 1.0
        return self

    def transform(self, block: Any) -> Any:
        """Divide by it."""
        return block / self.spread_
