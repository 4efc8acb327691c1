"""The learnt steps of the profiling systems."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import digamma

from rplib.authors.heads import NearestProfile
from rplib.authors.language import optional
from rplib.authors.vectors import WordVectors
from rplib.models.counts import Counts
from rplib.models.features import Tfidf, unit_rows
from rplib.models.step import Step
from rplib.models.text import clean


@dataclass(eq=False)
class ContentWords(Step):
    """Of the ``frequent`` commonest words, keep those whose rates differ most between classes."""

    kind, supervised = "content words", True
    frequent: int = 2000
    keep: int = 500

    def fit(self, counts: Any, y: Any = None) -> Self:
        """Rank words by the ratio of their rate in one class to their rate in the rest."""
        from sklearn.preprocessing import normalize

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
        return np.asarray(unit_rows(counts, 1)[:, self.columns_].toarray())


@dataclass(eq=False)
class Topics(Step):
    """Turn word counts into LDA's topic shares, or into whether each topic is ``present``."""

    kind = "topics"
    topics: int = 10
    passes: int = 10
    present: bool = False
    random_state: int = 0

    def fit(self, counts: Any, y: object = None) -> Self:
        """Find the topics, as a weight for each word."""
        from sklearn.decomposition import LatentDirichletAllocation

        lda = LatentDirichletAllocation(self.topics, max_iter=self.passes)
        lda.set_params(random_state=self.random_state).fit(counts)
        self.words_ = lda.exp_dirichlet_component_
        return self

    def transform(self, counts: Any) -> np.ndarray:
        """Return a column a topic. Present means a share of 1%, below which gensim omits it."""
        texts = (np.split(each, counts.indptr[1:-1]) for each in (counts.indices, counts.data))
        shares = np.array(list(map(self._infer, *texts)))
        return np.asarray(shares >= 0.01 if self.present else shares, float)

    def _infer(self, terms: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Take the variational steps that scikit-learn's ``transform`` takes for one text."""
        words, mass = self.words_[:, terms], np.ones(self.topics)
        for _ in range(100):
            prior, before = np.exp(digamma(mass) - digamma(mass.sum())), mass
            each_word = times / (prior @ words + np.finfo(float).eps)
            mass = 1 / self.topics + prior * (words @ each_word)
            if np.abs(mass - before).mean() < 1e-3:
                break
        return np.asarray(mass / mass.sum())


@dataclass(eq=False)
class OpenTopics(Step):
    """Topic shares under gensim's hierarchical Dirichlet process, which chooses their number."""

    kind = "open topics"
    random_state: int = 0

    def fit(self, counts: Any, y: object = None) -> Self:
        """Find the topics in one pass over at most 1,024 texts, and each word's share in them."""
        from sklearn.preprocessing import normalize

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
        return np.asarray(unit_rows(counts, 1) @ self.shares_)


@dataclass(eq=False)
class Habits(Step):
    """Tf-idf that favours habits: terms whose use in one half of a text predicts the other half."""

    kind = "habits"
    counts: Counts

    def fit(self, texts: Iterable[str], y: object = None) -> Self:
        """Weight each term by the root of its split-half reliability."""
        self.tfidf_ = Tfidf().fit(self.counts.fit_transform(texts))
        first, second = (self.tfidf_.transform(self.counts.transform(texts, h)) for h in (0, 1))
        together, apart = _variances(first + second), _variances(first - second)
        reliability = (together - apart) / (together + apart + 1e-12)
        self.tfidf_.idf_ *= np.sqrt(reliability.clip(0) + 0.02)
        return self

    def transform(self, texts: Iterable[str]) -> Any:
        """Return a row of length one for each text."""
        return self.tfidf_.transform(self.counts.transform(texts))


@dataclass(eq=False)
class MeanOfLines(Step):
    """Embed up to ``most`` evenly spaced lines of a text, such as its tweets, and take the mean."""

    kind = "mean of lines"
    encoder: Step
    most: int = 64

    def fit(self, texts: Iterable[str], y: object = None) -> Self:
        """Load the encoder."""
        self.encoder.fit([])
        return self

    def transform(self, texts: Iterable[str]) -> np.ndarray:
        """Return one vector a text."""
        chosen = []
        for text in texts:
            lines = clean(text).replace("[URL]", "").replace("[USER]", "").split("\n")
            places = np.linspace(0, len(lines) - 1, min(len(lines), self.most), dtype=int)
            chosen.append([lines[place].strip() for place in places])
        vectors = self.encoder.transform([line for lines in chosen for line in lines])
        vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        sizes = np.array([len(lines) for lines in chosen])
        return np.asarray(np.add.reduceat(vectors, sizes.cumsum() - sizes) / sizes[:, None])


@dataclass(eq=False)
class UnitSpread(Step):
    """Scale a block of features to a total variance of one, so that blocks count alike."""

    kind = "unit spread"

    def fit(self, block: Any, y: object = None) -> Self:
        """Measure the spread."""
        self.spread_ = float(np.sqrt(_variances(block).sum())) or 1.0
        return self

    def transform(self, block: Any) -> Any:
        """Divide by it."""
        return block / self.spread_


def _variances(block: Any) -> np.ndarray:
    from sklearn.utils.sparsefuncs import mean_variance_axis

    return np.asarray(mean_variance_axis(sparse.csr_array(block), 0)[1])


#: What saved models of these systems hold, besides the core's steps.
STEPS: list[type[Step]] = [
    *(ContentWords, Topics, OpenTopics, Habits, MeanOfLines, UnitSpread),
    *(NearestProfile, WordVectors),
]
