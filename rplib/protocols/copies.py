"""Find messages that repeat another person's, such as forwards or one person under two ids.

A model that has read the original can answer for its copy from memory.
"""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from rplib.models.counts import words_and_pairs

#: A text that more people than this have is a stock phrase. A new person would get it too.
STOCK_PEOPLE = 10
#: From this many words, two people are unlikely to have been sent the same text by accident.
LONG_WORDS = 8
_FEWEST_PAIRS, _ALIKE, _TRIES = 5, 0.5, 10


def copies(texts: pd.Series, people: pd.Series) -> np.ndarray:
    """Mark each message that is a copy, or nearly a copy, of another person's.

    Letter case and punctuation do not count. The person whose id sorts first keeps the original. A
    short message is a copy only if most of its person's messages repeat one other person's.

    Parameters
    ----------
    texts, people
        Each message, and the id of the person that it is to profile.

    Returns
    -------
    numpy.ndarray
        True for each copy.

    Examples
    --------
    >>> news = "the night train to the coast leaves an hour early on Sunday"
    >>> texts = pd.Series([news, f"Fwd: {news}!", "Thanks", "Thanks"])
    >>> copies(texts, pd.Series(["a", "b", "a", "b"])).tolist()
    [False, True, False, False]
    """
    person = people.factorize(sort=True)[0]
    words, pairs = words_and_pairs(texts)
    rng = np.random.default_rng(0)
    exact = pd.factorize(sum(each @ rng.random(each.shape[1]) for each in (words, pairs)))[0]
    long = words.sum(axis=1) >= LONG_WORDS

    owner = _owner(exact, person)
    shared = pd.Series(person).groupby([person, owner]).transform("size").to_numpy()
    twin = (shared >= 3) & (2 * shared > np.bincount(person)[person])
    near = _owner(_alike(pairs, long, rng), person)
    return np.asarray(((owner != person) & (long | twin)) | (near != person))


def _owner(text: np.ndarray, person: np.ndarray) -> np.ndarray:
    """Return who has the original of each message. Everyone owns their stock phrases."""
    people = pd.Series(person).groupby(text)
    return np.where(people.transform("nunique") <= STOCK_PEOPLE, people.transform("min"), person)


def _alike(pairs: sparse.csr_array, long: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Give one number to long texts that share half their pairs of words.

    Pairs that many texts have, as in a signature, are left out. Comparing every two texts would be
    too slow, so only those with the same MinHash are compared (Broder 1997).
    """
    size = len(long)
    has = pairs[:, np.bincount(pairs.indices, minlength=pairs.shape[1]) <= max(20, size / 200)] > 0
    rows = np.flatnonzero(long & (np.diff(has.indptr) >= _FEWEST_PAIRS))
    has, found = has[rows], [np.empty((2, 0), int)]
    for _ in range(_TRIES if len(rows) else 0):
        orders = rng.integers(2**31, size=(2, has.shape[1]))
        a, b = (np.minimum.reduceat(order[has.indices], has.indptr[:-1]) for order in orders)
        bucket = pd.factorize(a << 31 | b)[0]
        first = np.unique(bucket, return_index=True)[1][bucket]
        later = np.flatnonzero(first != np.arange(len(rows)))
        ours, theirs = has[later], has[first[later]]
        close = (ours * theirs).sum(axis=1) >= _ALIKE * (ours + theirs).sum(axis=1)
        found.append(rows[[later[close], first[later[close]]]])
    edges = np.hstack(found)
    graph = sparse.coo_array((np.ones(edges.shape[1]), tuple(edges)), (size, size))
    return np.asarray(connected_components(graph, directed=False)[1])
