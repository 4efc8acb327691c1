"""CaSiNo, in which two strangers negotiate over camping supplies, from its makers' repository."""

import json
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import pandas as pd

from rplib.corpora.archives import member
from rplib.corpora.table import ADULT, age_groups, with_attributes

_TRAITS = {
    "extroverted": "extraversion",
    "stable": "emotional-stability",
    "agreeable": "agreeableness",
    "conscientious": "conscientiousness",
    "open": "openness-to-experiences",
}


def read(archive: Path) -> pd.DataFrame:
    """Return one row a message, without the presses of a button such as Submit-Deal.

    The corpus has no ids, and people came back. Those whose answers to its survey are all the same
    count as one person.
    """
    with ZipFile(archive) as files:
        names = (member(files, f"data/split/casino_{n}.json") for n in ("train", "valid", "test"))
        dialogues = [each for name in names for each in json.loads(files.read(name))]
    dialogues.sort(key=lambda dialogue: dialogue["dialogue_id"])
    answers = {
        (dialogue["dialogue_id"], seat): _answers(participant)
        for dialogue in dialogues
        for seat, participant in sorted(dialogue["participant_info"].items())
    }
    seats = pd.DataFrame(answers.values(), pd.MultiIndex.from_tuples(answers))
    ids = seats.groupby(list(seats), sort=False).ngroup().astype(str)
    person = ids.to_dict()
    turns = (
        (turn["text"], person[number, turn["id"]], person[number, seat], str(number))
        for dialogue in dialogues
        for number in [dialogue["dialogue_id"]]
        for turn in dialogue["chat_logs"]
        for seat in dialogue["participant_info"]
        if seat != turn["id"] and not turn["task_data"]
    )
    messages = pd.DataFrame(turns, columns=["text", "author", "recipient", "conversation"])
    people = seats.groupby(ids).first().drop(columns="svo")
    age = age_groups(people["age"].where(people["age"] >= ADULT))
    return with_attributes(messages, people.assign(age=age))


def _answers(participant: dict[str, Any]) -> dict[str, Any]:
    facts, personality = participant["demographics"], participant["personality"]
    return {
        **{name: facts[name] for name in ("gender", "age", "education")},
        **{ours: f"{personality['big-five'][theirs]:.2f}" for ours, theirs in _TRAITS.items()},
        "svo": personality["svo"],
    }
