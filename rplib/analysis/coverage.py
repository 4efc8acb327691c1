"""Simulate predictions whose true accuracy is known, to check intervals against."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

#: People, conversations and films. With films, everyone talks within one cast.
DESIGNS = {"calls": (200, 400, 0), "few films": (280, 700, 28), "many films": (600, 1200, 150)}
TRUTH = 0.6


def simulate(design: str, rng: np.random.Generator) -> pd.DataFrame:
    """Draw predictions that are right more often for some people, pairs and films than others.

    People are both authors and recipients, and some talk far more than others.
    """
    people, conversations, films = DESIGNS[design]
    cast = people // max(films, 1)
    activity = rng.lognormal(0, 0.7, people)
    caller = rng.choice(people, conversations, p=activity / activity.sum())
    called = caller // cast * cast + (caller + rng.integers(1, cast, conversations)) % cast
    turns = 2 + rng.poisson(6, conversations)
    conversation = np.repeat(np.arange(conversations), turns)
    forth = rng.random(len(conversation)) < 0.5
    author = np.where(forth, caller[conversation], called[conversation])
    recipient = np.where(forth, called[conversation], caller[conversation])

    person, film = rng.normal(size=people), rng.normal(size=people)
    effects = [
        (0.5, person[recipient]),
        (0.4, person[author]),
        (0.3, rng.normal(size=conversations)[conversation]),
        (0.3 if films else 0, film[recipient // cast]),
        (1.0, rng.normal(size=len(author))),
    ]
    noise = sum(size * effect for size, effect in effects) / np.hypot.reduce(
        [s for s, _ in effects]
    )
    gender = rng.integers(2, size=people)
    guess = gender[recipient] ^ (noise > ndtri(TRUTH))
    names = np.array(["female", "male"], dtype=object)
    rows = {"recipient": recipient, "author": author, "label": names[gender[recipient]]}
    rows |= {"other": names[gender[author]], "predicted": names[guess]}
    return pd.DataFrame(rows | ({"group": recipient // cast} if films else {}))
