"""The tables that commands are timed on: short lines, long letters, and chat in Japanese."""

from pathlib import Path

import numpy as np
import pandas as pd

from rplib import corpora

_BUILT_IN = {"lines": "mdc", "letters": "darwin", "chat": "realpersonachat"}
_COLUMNS = ["text", "author", "recipient", "group", "recipient_gender", "author_gender"]


def written(folder: str, name: str, size: int) -> str:
    """Write a CSV of so many messages, and return its name.

    Past a corpus's size come copies of it, with new people and their words shuffled. ``room`` is
    dealt out at random, to have something to hold fixed.
    """
    if not (file := Path(folder, f"{name}-{size}.csv")).exists():
        rng, rows = np.random.default_rng(0), corpora.load(_BUILT_IN[name]).filter(_COLUMNS)
        copies = [rows := rows.dropna().sample(frac=1, random_state=0)]
        while sum(map(len, copies)) < size:
            ids = {n: f"{len(copies)}-" + rows[n] for n in ("author", "recipient", "group")}
            text = [" ".join(rng.permutation(each.split())) for each in rows["text"]]
            copies.append(rows.assign(text=text, **ids))
        pd.concat(copies).head(size).assign(room=rng.integers(12, size=size)).to_csv(
            file, index=False
        )
    return file.name
