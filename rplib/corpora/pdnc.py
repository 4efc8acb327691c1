"""The Project Dialogism Novel Corpus, from its repository's archive."""

from ast import literal_eval
from pathlib import Path
from zipfile import ZipFile

import pandas as pd

from rplib.corpora.table import GENDERS, with_attributes


def read(archive: Path) -> pd.DataFrame:
    """Return one row a quotation that one character addresses to exactly one other."""
    with ZipFile(archive) as files:
        names = sorted(name for name in files.namelist() if name.endswith("/quotation_info.csv"))
        novels = [_novel(files, name.rpartition("/")[0]) for name in names]
    return pd.concat(novels, ignore_index=True)


def _novel(files: ZipFile, folder: str) -> pd.DataFrame:
    characters, quotations = (
        pd.read_csv(files.open(f"{folder}/{name}_info.csv"), dtype=str, keep_default_na=False)
        for name in ("character", "quotation")
    )
    title = folder.rpartition("/")[2]
    # Names repeat across novels, so a character's id includes the title.
    characters.index = pd.Index(title + "/" + characters["Main Name"])
    aliases = characters["Aliases"].map(lambda names: list(literal_eval(names))).explode()
    aliases = aliases.drop_duplicates(keep=False)
    ids = dict(zip(aliases, aliases.index, strict=True))
    ids |= dict(zip(characters["Main Name"], characters.index, strict=True))

    addressees = quotations["addressees"].map(literal_eval)
    messages = pd.DataFrame(
        {
            "text": quotations["quoteText"].str.split().str.join(" "),
            "author": quotations["speaker"].map(ids),
            "recipient": addressees.map(lambda names: ids.get(names[0]) if names else None),
            "group": title,
        }
    )
    directed = (addressees.str.len() == 1) & (messages["author"] != messages["recipient"])
    gender = characters["Gender"].map(GENDERS).to_frame("gender")
    return with_attributes(messages[directed].dropna(), gender)
