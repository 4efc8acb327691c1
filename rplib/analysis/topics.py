"""Group messages by what they are about, for a corpus that has no topics of its own."""

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer

from rplib.protocols import Split

TOPICS = 30
_DIMENSIONS = 50
# Japanese writes its grammar in hiragana, so its content is the runs of kanji and of katakana.
_CONTENT = r"[\u3400-\u9fff]+|[\u30a1-\u30fc]{2,}|[^\W\d_\u3040-\u9fff]{3,}"


def inferred(messages: pd.DataFrame, splits: list[Split], seed: int = 0) -> pd.Series:
    """Cluster the conversations by their content words, and number each test message's cluster.

    Each split has clusters of its own, fitted to its training messages. No label is read. A message
    outside any conversation is clustered by itself.
    """
    alone = pd.Series(np.arange(len(messages)).astype(str), messages.index).radd("\x1f")
    unit = messages.get("conversation", alone).fillna(alone).factorize()[0]
    documents = messages["text"].groupby(unit).agg(" ".join).to_numpy(object)
    found = np.full(len(messages), -1)
    for fold, split in enumerate(splits):
        known = documents[np.unique(unit[split.train])]
        words = TfidfVectorizer(token_pattern=_CONTENT, stop_words="english", sublinear_tf=True)
        read = words.build_analyzer()
        if len({word for text in known[:1000] for word in read(text)}) < 2:
            continue  # with nothing to cluster by, it is all one topic
        counts = words.fit_transform(known)
        clusters = make_pipeline(
            TruncatedSVD(min(_DIMENSIONS, *counts.shape), random_state=seed),
            Normalizer(),
            KMeans(min(TOPICS, len(known)), random_state=seed),
        ).fit(counts)
        tested, place = np.unique(unit[split.test], return_inverse=True)
        cluster = clusters.predict(words.transform(documents[tested]))
        found[split.test] = fold * TOPICS + cluster[place]
    return pd.Series(found, messages.index)
