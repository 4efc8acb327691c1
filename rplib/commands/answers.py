"""Set a model's answers beside a user's own rows."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from rplib.corpora import sheets, writing
from rplib.corpora.table import ROLES
from rplib.errors import InputError


def beside(rows: pd.DataFrame, found: Mapping[str, Any]) -> pd.DataFrame:
    """Add each attribute's answer and probabilities, in place of any that the rows had."""
    columns = {}
    for name, answer in found.items():
        columns[f"predicted_{name}"] = (
            answer.round(4) if answer.ndim == 1 else answer.idxmax(axis=1)
        )
        for label, probability in answer.items() if answer.ndim == 2 else ():
            prefix = f"p_{name}_" if len(found) > 1 else "p_"
            columns[f"{prefix}{label}"] = probability.astype(float).round(4)
    added = pd.DataFrame(columns).reindex(rows.index)
    table = pd.concat([rows.drop(columns=list(added), errors="ignore"), added], axis="columns")
    table.attrs = rows.attrs
    return table


def by_person_file(out: Path, needed: bool, *inputs: object) -> Path | None:
    """Return the file beside ``out`` that is to be written or removed, if there is one.

    Only a file that ``predict`` itself wrote is ever replaced or removed.
    """
    path = out.with_stem(f"{out.stem}-by-person")
    with suppress(InputError):
        writing.check_writable(path, *inputs)
        if path.exists():
            names = sheets.read(path, sheets.ANSWERS).columns.tolist()
            if names[:2] in ([role, "messages"] for role in ROLES) and sheets.ANSWERS(names):
                return path
        elif needed:
            return path
    if needed:
        raise InputError(
            f"The answers by person would replace {path}. Move it, or choose another name."
        )
    return None
