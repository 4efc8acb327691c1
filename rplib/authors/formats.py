"""PAN's author-profiling layout, in a folder or a zip: an XML file an author, and ``truth.txt``."""

from collections.abc import Iterator
from pathlib import Path, PurePath
from xml.etree.ElementTree import Element, ParseError
from zipfile import BadZipFile, ZipFile, is_zipfile

import pandas as pd
from defusedxml import DefusedXmlException, ElementTree

from rplib.corpora.table import GENDERS, decode
from rplib.errors import InputError

TRAITS = ["extroverted", "stable", "agreeable", "conscientious", "open"]
NO_AGE = "XX-XX"
MAX_BYTES = 64 * 1024**2


def read(source: Path) -> pd.DataFrame:
    """Return one row a tweet or post, with its author's labels.

    Authors with the same five trait scores, gender and age share a ``group``. They may be one
    person.
    """
    messages = documents(source)[["text", "author"]]
    known = labels(source)
    for author in known.index.difference(pd.Index(messages["author"])):
        raise InputError(f"truth.txt names {author}, but {source} has no {author}.xml.")
    for author in pd.Index(messages["author"]).difference(known.index):
        raise InputError(f"{author}.xml has no line in truth.txt. Add one, or remove the file.")
    table = messages.join(known.add_prefix("author_"), on="author")
    if "open" in known:
        row = known.groupby(list(known), dropna=False).ngroup()
        table["group"] = table["author"].map(row).astype(str)
    return table


def read_blogs(source: Path) -> pd.DataFrame:
    """Return PAN 2014's blogs. ``age`` has PAN 2015's four bands, and ``age5`` its own five."""
    table = read(source)
    older = dict.fromkeys(["50-64", "65-XX"], "50-XX")
    return table.assign(
        author_age=table["author_age"].replace(older), author_age5=table["author_age"]
    )


def documents(source: Path) -> pd.DataFrame:
    """Return each document on one line, with its ``author`` and that author's ``language``."""
    rows = [
        (" ".join(text.split()), author, root.get("lang", "en").lower())
        for author, root in elements(source)
        for text in ["".join(each.itertext()) for each in root.iter("document")] or [""]
    ]
    return pd.DataFrame(rows, columns=["text", "author", "language"])


def elements(source: Path) -> Iterator[tuple[str, Element]]:
    """Yield each XML file's name, which is an author's id, and its ``<author>`` element."""
    seen = set()
    for path, content in _files(source, ".xml"):
        try:
            root = ElementTree.fromstring(content)
        except DefusedXmlException as error:
            raise InputError(f"{path} declares XML entities, which are never expanded.") from error
        except (ParseError, LookupError, ValueError) as error:
            raise InputError(f"{path} is not well-formed XML: {error}.") from error
        if root.tag != "author":
            raise InputError(f"{path} holds <{root.tag}> where PAN's format has <author>.")
        if path.stem in seen:
            raise InputError(f"{source} has two files named {path.name}. Give one data set.")
        seen.add(path.stem)
        yield path.stem, root
    if not seen:
        raise InputError(f"{source} holds no XML file.")


def labels(source: Path) -> pd.DataFrame:
    """Read a truth file, or the one in a folder or zip, into labels that are indexed by author."""
    lone = source.is_file() and not is_zipfile(source) and source.stat().st_size <= MAX_BYTES
    found = [(source, source.read_bytes())] if lone else list(_files(source, "truth.txt"))
    if len(found) != 1:
        raise InputError(f"{source} has {len(found)} files named truth.txt, and needs exactly one.")
    return _truth(*found[0]).dropna(axis="columns", how="all")


def _truth(path: PurePath, content: bytes) -> pd.DataFrame:
    rows: dict[str, dict[str, str | None]] = {}
    for number, line in enumerate(decode(content, path).split("\n"), 1):
        if line.strip():
            author, *fields = (field.strip() for field in line.split(":::"))
            where = f"{path}, line {number},"
            if len(fields) not in (2, 7):
                raise InputError(f"{where} is not id:::gender:::age followed by five traits.")
            if author in rows:
                raise InputError(f"{where} repeats the author {author}.")
            rows[author] = profile(where, *fields)
    if not rows:
        raise InputError(f"{path} is empty.")
    return pd.DataFrame.from_dict(rows, orient="index")


def profile(where: str, gender: str, age: str, *scores: str) -> dict[str, str | None]:
    """Spell one author's labels, or one answer, in a single way."""
    sex = GENDERS.get(gender.upper(), gender.lower())
    if sex not in GENDERS.values():
        raise InputError(f"{where} has the gender {gender!r}, and PAN allows female or male.")
    found = {"gender": sex, "age": None if age.upper() in ("", NO_AGE) else age.upper()}
    for trait, score in zip(TRAITS, scores, strict=False):
        value = pd.to_numeric(score.replace(",", "."), errors="coerce")
        if not abs(value) < float("inf"):
            raise InputError(f"{where} has {score!r} for {trait}, which is not a number.")
        found[trait] = str(float(value) + 0.0)
    return found


def _files(source: Path, ending: str) -> Iterator[tuple[PurePath, bytes]]:
    def wanted(name: str, size: int) -> bool:
        if not name.lower().endswith(ending) or PurePath(name).name.startswith("."):
            return False
        if size > MAX_BYTES:
            raise InputError(f"{name} is over the limit of {MAX_BYTES >> 20} MiB for one file.")
        return True

    if source.is_dir():
        paths = sorted(path for path in source.rglob("*") if path.is_file())
        yield from ((p, p.read_bytes()) for p in paths if wanted(str(p), p.stat().st_size))
        return
    try:
        with ZipFile(source) as archive:
            for member in sorted(archive.infolist(), key=lambda member: member.filename):
                if wanted(member.filename, member.file_size):
                    yield PurePath(member.filename), archive.read(member)
    except (BadZipFile, FileNotFoundError) as error:
        raise InputError(f"{source} is neither a folder nor a sound zip file.") from error
