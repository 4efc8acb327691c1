"""Count what a message table holds."""

from typing import Any

import pandas as pd

from rplib.corpora.table import CONTEXT, ROLES, attributes, digest, role_of


def summarise(table: pd.DataFrame) -> dict[str, Any]:
    """Count messages, people and attribute values. A kind of id that is absent counts as 0.

    >>> summarise(pd.DataFrame({"text": ["hi", "bye"], "recipient_age": "old"}))["attributes"]
    {'recipient_age': {'old': 2}}
    """

    def tally(values: pd.Series) -> dict[str, int]:
        return {str(value): int(n) for value, n in values.value_counts().sort_index().items()}

    def once_each(name: str) -> pd.Series:
        return table[[role_of(name), name]].dropna().drop_duplicates()[name]

    names = sorted(attributes(table))
    return {
        "messages": len(table),
        "dropped_empty": table.attrs.get("dropped", 0),
        **{f"{n}s": int(table[n].nunique()) if n in table else 0 for n in (*ROLES, *CONTEXT)},
        "mean_characters": float(table["text"].str.len().mean()),
        "attributes": {name: tally(table[name]) for name in names},
        "people": {n: tally(once_each(n)) for n in names if role_of(n) in table},
        "digest": digest(table),
    }
