"""A corpus folder as ConvoKit saves it, under its present or its older names."""

import json
import logging
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from rplib.corpora import sheets, values
from rplib.corpora.table import decode, with_attributes
from rplib.errors import InputError

log = logging.getLogger("rplib")
_OLDER = {"user": "speaker", "root": "conversation_id", "reply-to": "reply_to"}
_PICKLED = "<##bin{"  # how a value begins that stands for one in a file of its own


def read(folder: Path, encoding: str | None = None) -> pd.DataFrame:
    """Return one row an utterance, with each speaker's metadata as attributes.

    The recipient is the speaker replied to or, failing that, the other party of a conversation
    between two. The pickled metadata that ConvoKit may keep beside it is never opened.
    """
    listings = [path for n in ("speakers.json", "users.json") if (path := folder / n).is_file()]
    turns = [path for n in ("jsonl", "json") if (path := folder / f"utterances.{n}").is_file()]
    if not listings or not turns:
        raise InputError(
            f"{folder} is not a ConvoKit corpus: it needs utterances.jsonl and speakers.json."
        )
    if "switchboard" in folder.name.lower():
        log.warning(
            "ConvoKit's converter gives each Switchboard turn to the wrong speaker. Use swda."
        )
    rows = sheets.read(turns[0], encoding=encoding)
    rows = rows.rename(columns={old: new for old, new in _OLDER.items() if new not in rows})
    for name in sorted({"id", "text", "speaker"} - set(rows)):
        raise InputError(f"The lines of {turns[0]} have no {name!r}.")
    keys = rows.reindex(columns=["id", *_OLDER.values()]).apply(values.strings)
    keys = keys.where(keys != "").astype("string")
    author, conversation = keys["speaker"], _conversations(keys)
    replied = keys["reply_to"].map(dict(zip(keys["id"], author, strict=True))).astype("string")
    parties = author.groupby(conversation)
    first, last = parties.transform("min"), parties.transform("max")
    other = first.mask((author == first).fillna(False), last).where(
        parties.transform("nunique") == 2
    )
    recipient = replied.where((replied != author).fillna(False), other)
    if recipient.isna().all():
        log.warning(
            "No message has a recipient: none replies to another speaker, and no conversation is "
            "between two. Only authors can be profiled."
        )
    messages = {"text": rows["text"], "author": author, "recipient": recipient}
    return with_attributes(
        pd.DataFrame(messages | {"conversation": conversation}), _people(listings[0], encoding)
    )


def _conversations(keys: pd.DataFrame) -> pd.Series:
    """Name each utterance's conversation. One without is in that of its chain of replies."""
    place = pd.Series(np.arange(len(keys)), keys["id"])
    parent = keys["reply_to"].map(place[~place.index.duplicated()]).dropna().astype(int)
    links = sparse.coo_array((np.ones(len(parent)), (parent.index, parent)), (len(keys),) * 2)
    chain = keys.groupby(connected_components(links, directed=False)[1])
    stated = keys["conversation_id"].fillna(chain["conversation_id"].transform("first"))
    return stated.fillna(chain["id"].transform("first"))


def _people(path: Path, encoding: str | None) -> pd.DataFrame:
    """Flatten the speakers' metadata. A nested value goes by its last key, unless another does."""
    try:
        speakers = json.loads(decode(path.read_bytes(), path, encoding))
        facts = [_flattened(each.get("meta", each) or {}) for each in speakers.values()]
    except (json.JSONDecodeError, AttributeError) as error:
        raise InputError(f"{path} is not a JSON object of speakers: {error}") from error
    uses = Counter(keys[-1] for keys in {keys for each in facts for keys in each})
    named = [
        {k[-1] if uses[k[-1]] == 1 else "_".join(k): v for k, v in each.items()} for each in facts
    ]
    return pd.DataFrame(named, pd.Index(list(speakers), dtype="string"), dtype=object)


def _flattened(metadata: dict[str, object]) -> dict[tuple[str, ...], object]:
    found: dict[tuple[str, ...], object] = {}
    for key, value in metadata.items():
        if isinstance(value, dict):
            found |= {(key, *keys): each for keys, each in _flattened(value).items()}
        elif not isinstance(value, list) and not str(value).startswith(_PICKLED):
            found[key,] = value
    return found
