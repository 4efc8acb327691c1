"""Small tables in ordinary English, so that every feature family has something to count."""

import numpy as np
import pandas as pd

from rplib.corpora.simulated import Simulation

SENTENCES = [
    "Honestly, I really think that your brother will love the big garden!",
    "She said the train was late again, so we walked home.",
    "Well, sir, it isn't a terrible idea; however, nobody asked Mary.",
    "Oh, what a wonderful morning :) see http://example.org #sunshine",
    "My wife and I are happy here, although the roads are awful.",
    "Could you ask him whether the beautiful old bridge is open?",
    "lol @kim that film was so damn good",
    "Dear madam, my husband suddenly remembered the two letters.",
]


def messages():
    """Forty people's messages, with classes and numbers to predict."""
    table = Simulation(0.6, people=40, conversations=60, turns=4, extras=0.5).table()
    sentences = np.random.default_rng(0).choice(SENTENCES, len(table))
    return table.assign(text=table["text"] + ". " + sentences)


def problems():
    """Verification problems, in half of which the two documents have one author."""
    table = Simulation(0, 0, quirks=1.0, people=24, conversations=100).table()
    table["text"] += ". " + np.random.default_rng(0).choice(SENTENCES[:3], len(table))
    halves = table.groupby(["author", table.index % 4 // 2])["text"].agg(" ".join).unstack()
    number = np.arange(len(halves))
    about = {
        "author": halves.index,
        "author_same": np.where(number % 2, "y", "n"),
        "part": np.where(number < 16, "train", "test"),
    }
    questioned = np.where(number % 2, halves[1], np.roll(halves[1], 2))
    documents = {"known": halves[0].str[:600], "unknown": pd.Series(questioned).str[:600]}
    tables = (pd.DataFrame(about | {"document": n, "text": list(t)}) for n, t in documents.items())
    return pd.concat(tables, ignore_index=True)
