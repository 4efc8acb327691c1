"""Persuasion for Good, in which one stranger asks another to donate, from its repository."""

from pathlib import Path
from zipfile import ZipFile

import pandas as pd

from rplib.corpora.archives import member
from rplib.corpora.table import ADULT, age_groups, big_five, with_attributes

_DIALOGUE, _PERSON, _ROLE = "B2", "B3", "B4"


def read(archive: Path) -> pd.DataFrame:
    """Return one row a turn. The answers on race, religion, politics and income are left out."""
    with ZipFile(archive) as files:
        turns, parts = (
            pd.read_csv(
                files.open(member(files, f"data/FullData/full_{name}.csv")),
                keep_default_na=False,  # "None" is something that people write
                na_values=[""],
            )
            for name in ("dialog", "info")
        )
    players = parts.set_index([_DIALOGUE, _ROLE])[_PERSON]
    roles = {"author": turns[_ROLE], "recipient": 1 - turns[_ROLE]}
    parties = {
        name: players.reindex(pd.MultiIndex.from_arrays([turns[_DIALOGUE], role])).to_numpy()
        for name, role in roles.items()
    }
    messages = pd.DataFrame({"text": turns["Unit"], **parties, "conversation": turns[_DIALOGUE]})
    return with_attributes(messages, _people(parts.drop_duplicates(_PERSON).set_index(_PERSON)))


def _people(answers: pd.DataFrame) -> pd.DataFrame:
    traits = ["extrovert.x", "neurotic.x", "agreeable.x", "conscientious.x", "open.x"]
    return pd.DataFrame(
        {
            "gender": answers["sex.x"].str.lower(),
            "age": age_groups(answers["age.x"].where(answers["age.x"] >= ADULT)),
            "education": answers["edu.x"].str.lower(),
        }
    ).join(big_five(answers[traits], highest=5))
