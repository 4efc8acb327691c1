"""RealPersonaChat, a corpus of Japanese chat, from its makers' repository."""

import json
import re
from pathlib import Path
from zipfile import ZipFile

import pandas as pd

from rplib.corpora.archives import member
from rplib.corpora.table import age_groups, big_five, with_attributes


def read(archive: Path, most: int | None = None) -> pd.DataFrame:
    """Return one row a turn, in order of time. ``most`` keeps only each pair's first dialogues."""
    with ZipFile(archive) as files:
        people = json.loads(files.read(member(files, "real_persona_chat/interlocutors.json")))
        names = (n for n in files.namelist() if re.search(r"/dialogues/\d+\.json$", n))
        # Two files repeat another's dialogue_id, so the file's name is the id.
        dialogues = {Path(name).stem: json.loads(files.read(name)) for name in names}
    # The numbers are not in order of time. An unknown time, "NaT", sorts last.
    began = {n: min(turn["timestamp"] for turn in d["utterances"]) for n, d in dialogues.items()}
    order = sorted(dialogues, key=lambda name: (began[name], name))
    pairs = pd.Series([" ".join(sorted(dialogues[n]["interlocutors"])) for n in order], order)
    turns = (
        (turn["text"], turn["interlocutor_id"], recipient, name)
        for name in pairs.groupby(pairs).head(most or len(pairs)).index
        for turn in dialogues[name]["utterances"]
        for recipient in dialogues[name]["interlocutors"]
        if recipient != turn["interlocutor_id"]
    )
    messages = pd.DataFrame(turns, columns=["text", "author", "recipient", "conversation"])
    return with_attributes(messages, _people(pd.json_normalize(list(people.values()))))


def without_ids(text: pd.Series) -> pd.Series:
    """Give names the mask of other personal details. The makers put the person's id there.

    >>> without_ids(pd.Series(["<AB>さん、こんにちは"])).item()[2:]
    'さん、こんにちは'
    """
    return text.str.replace("<[A-Z]{2}>", "\N{FULLWIDTH ASTERISK}" * 2, regex=True)


def _people(answers: pd.DataFrame) -> pd.DataFrame:
    answers = answers.set_index("interlocutor_id").rename(columns=lambda n: n.rpartition(".")[2])
    traits = ["Extraversion", "Neuroticism", "Agreeableness", "Conscientiousness", "Openness"]
    return pd.DataFrame(
        {
            "gender": answers["gender"].str.lower(),
            "age": age_groups(answers["age"].str.extract(r"(\d+)")[0].astype(int)),
            "education": answers["education"].str.lower(),
            "employment": answers["employment_status"].str.lower(),
        }
    ).join(big_five(answers[[f"BigFive_{name}" for name in traits]], highest=7))
