"""Turn texts into a matrix of one feature family, reading each text once for all the folds."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from threading import Lock
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from rplib.errors import InputError, check_name
from rplib.models.step import Step, as_texts
from rplib.models.text import clean, words_of_each
from rplib.registry import Registry

#: From texts and their language to each text's tokens, or to its named measures.
FeatureFamily = Callable[[Sequence[str], str], list[Any] | pa.Array]
#: A matrix of counts with a row for each text, and the term that each column counts.
_Read = tuple[sparse.csr_array, pa.Array]
_TEXT, _BLOCK = pa.large_string(), 10_000
#: Some distinct texts, and their counts for each way of reading them so far.
Reading = tuple[pd.Index, dict[Any, _Read]]
_corpus: ContextVar[Reading | None] = ContextVar("corpus", default=None)
_one_reader = Lock()


def each_text(see: Callable[[str, str], Any]) -> FeatureFamily:
    """Make a feature family of a function of one text and its language."""
    return lambda texts, language: [see(text, language) for text in texts]


FEATURE_FAMILIES = Registry(
    "feature_families",
    {
        "whole": each_text(lambda text, _: [text]),
        "words": lambda texts, _: words_of_each(texts),
        "characters": each_text(lambda text, _: list(clean(text))),
    },
)


@contextmanager
def read_once(texts: pd.Series, earlier: Reading | None = None) -> Iterator[Reading]:
    """Let every :class:`Counts` in this block share one reading of some texts.

    Only raw counts are shared. What a model keeps of them depends on its training texts alone. An
    ``earlier`` reading is used again if it has all the texts.
    """
    distinct = pd.Index(pd.unique(as_texts(texts)), dtype=object)
    covered = earlier and (earlier[0].get_indexer(distinct) >= 0).all()
    reading = earlier if earlier and covered else (distinct, {})
    token = _corpus.set(reading)
    try:
        yield reading
    finally:
        _corpus.reset(token)


@dataclass(eq=False)
class Counts(Step):
    """Count a family's n-grams, or take its measures.

    Parameters
    ----------
    family
        A name in ``FEATURE_FAMILIES``.
    shortest, longest
        The lengths of the n-grams.
    min_df, max_share
        The fewest training texts that must have a term, and the largest share that may.

    Examples
    --------
    >>> counts = Counts("words", longest=2).fit(["Yes, sir", "yes"])
    >>> counts.get_feature_names_out().tolist(), counts.transform(["sir sir"]).toarray().tolist()
    (['sir', 'yes', 'yes sir'], [[2.0, 0.0, 0.0]])
    """

    kind = "counts"
    family: str
    language: str = "en"
    shortest: int = 1
    longest: int = 1
    min_df: int = 1
    max_share: float = 1.0
    dense: bool = False

    def fit(self, texts: Iterable[str], y: object = None) -> Self:
        """Choose the terms."""
        self.fit_transform(texts)
        return self

    def fit_transform(self, texts: Iterable[str], y: object = None) -> Any:
        """Choose the terms, and return a row for each text."""
        matrix, terms = self._read(texts)
        df = np.bincount(matrix.indices, minlength=len(terms))
        kept = np.flatnonzero((df >= self.min_df) & (df <= self.max_share * matrix.shape[0]))
        if not len(kept):
            raise InputError("No word recurs in the training messages. Add more.")
        kept = kept[pc.sort_indices(terms.take(kept))]
        self.terms_ = terms.take(kept)
        return self._columns(matrix, kept)

    def transform(self, texts: Iterable[str], half: int | None = None) -> Any:
        """Return a row for each text, or for ``half`` 0 or 1 of each."""
        matrix, terms = self._read(texts, half)
        ours = pc.index_in(terms, value_set=self.terms_).fill_null(-1).to_numpy()
        places = np.full(len(self.terms_), len(terms))
        places[ours[ours >= 0]] = np.flatnonzero(ours >= 0)
        return self._columns(matrix, places)

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """Return the terms."""
        return np.asarray(self.terms_.to_numpy(zero_copy_only=False))

    def _columns(self, matrix: sparse.csr_array, places: np.ndarray) -> Any:
        """Take some columns. The place after the last stands for a term that no text has."""
        wider = (matrix.shape[0], matrix.shape[1] + 1)
        taken = sparse.csr_array((matrix.data, matrix.indices, matrix.indptr), wider)[:, places]
        taken.data = taken.data.astype(float)
        return taken.toarray() if self.dense else _narrow(taken)

    def _read(self, texts: Iterable[str], half: int | None = None) -> _Read:
        texts = as_texts(texts)
        how = (self.family, self.language, self.shortest, self.longest, half)
        if shared := _corpus.get():
            known, readings = shared
            with _one_reader:
                rows = known.get_indexer(pd.Index(texts, dtype=object))
                if (covered := (rows >= 0).all()) and how not in readings:
                    readings[how] = _read(known.tolist(), *how)
            if covered:
                matrix, terms = readings[how]
                return matrix[rows], terms
        return _read(texts.tolist(), *how)


def view(texts: Sequence[str], family: str, language: str = "en") -> list[Any]:
    """Return a family's tokens, or its measures, for each text."""
    check_name("feature family", family, FEATURE_FAMILIES)
    found = FEATURE_FAMILIES[family](texts, language)
    return found if isinstance(found, list) else [each or [] for each in found.to_pylist()]


def words_and_pairs(texts: Iterable[str]) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Count every word of some texts, and every pair of words."""
    matrix, terms = Counts("words", longest=2)._read(texts)
    words = len(terms) - pc.sum(pc.match_substring(terms, " "), min_count=0).as_py()
    return matrix[:, :words], matrix[:, words:]


def _read(
    texts: list[str], family: str, language: str, shortest: int, longest: int, half: int | None
) -> _Read:
    if half is not None:
        texts = [text[half * len(text) // 2 : (half + 1) * len(text) // 2] for text in texts]
    if isinstance(view(texts[:1], family, language)[0], dict):
        return _measures(view(texts, family, language))
    see = FEATURE_FAMILIES[family]
    blocks = (see(texts[i : i + _BLOCK], language) for i in range(0, len(texts), _BLOCK))
    tokens = pa.concat_arrays([pa.array(block, pa.list_(_TEXT)) for block in blocks])
    grams = list(_ngrams(tokens, longest, "" if family == "characters" else " "))[shortest - 1 :]
    matrices, names = zip(*grams, strict=True)
    return _narrow(sparse.hstack(matrices, "csr")), pa.concat_arrays(names)


def _measures(texts: list[dict[str, float]]) -> _Read:
    columns, names = pd.factorize(as_texts(name for text in texts for name in text))
    values = np.array([value for text in texts for value in text.values()], float)
    ends = np.cumsum([0, *map(len, texts)])
    matrix = sparse.csr_array((values, columns, ends), (len(texts), len(names)))
    return _narrow(matrix), pa.array(names, _TEXT)


def _ngrams(tokens: pa.Array, longest: int, between: str) -> Iterator[_Read]:
    """Count n-grams as pairs of numbers, and spell out only the distinct ones."""
    encoded = tokens.flatten().dictionary_encode()
    word, vocabulary = encoded.indices.to_numpy(), encoded.dictionary
    row = pc.list_parent_indices(tokens).to_numpy().astype(np.int32)
    code, names = word, vocabulary
    for skip in range(longest):
        if skip:
            code, pairs = pd.factorize(code[:-1].astype(np.int64) * len(vocabulary) + word[skip:])
            start, end = np.divmod(pairs, max(len(vocabulary), 1))
            glue = pa.scalar(between, _TEXT)
            names = pc.binary_join_element_wise(names.take(start), vocabulary.take(end), glue)
        inside = row[: len(code)] == row[skip:]
        cells = (row[skip:][inside], code[inside].astype(np.int32))
        ones = np.ones(len(cells[0]), np.float32)
        yield sparse.csr_array((ones, cells), (len(tokens), len(names))), names


def _narrow(matrix: sparse.csr_array) -> sparse.csr_array:
    """Use 32-bit indices, the only kind that scikit-learn's trees and SVMs take."""
    matrix.indices, matrix.indptr = sparse.safely_cast_index_arrays(matrix)
    return matrix
