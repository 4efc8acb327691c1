"""The letters that Charles Darwin sent, from the Darwin Correspondence Project's repository."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

import pandas as pd

from rplib.corpora.table import GENDERS, age_groups

DARWIN = "nameregs_1"
_TEI = {"": "http://www.tei-c.org/ns/1.0"}
_BLOCKS = {"p", "lb", "cell", "item", "ab", "head", "mn"}  # elements that part words
# Such as "1809-82", "b. 1840" or "1801/2-70". A year of activity, "fl. 1870s", is no birth.
_BORN = re.compile(r"(?:b\. |bap\. )?(?:c\. )?(\d{4})")


def read(archive: Path, most: int | None = None) -> pd.DataFrame:
    """Return one row a letter that he alone sent to one person, or at ``most`` so many each.

    The text leaves out the salutation, enclosures and the editors' notes.
    """
    with ZipFile(archive) as files:
        paths = {Path(name).stem: name for name in files.namelist() if name.endswith(".xml")}
        contents = (files.read(paths[n]) for n in sorted(paths) if "xml/letters/" in paths[n])
        letters = pd.DataFrame(filter(None, map(_letter, contents)))
        known = sorted(set(letters["recipient"]) & set(paths))
        entries = {name: fromstring(files.read(paths[name])) for name in known}
    people = pd.DataFrame.from_dict(
        {name: _person(each) for name, each in entries.items() if _tag(each) == "person"}, "index"
    )
    letters = letters.join(people, "recipient", "inner").reset_index(drop=True)
    # An attribute belongs to a person, so their age is the one that they had at the middle letter.
    age = letters.groupby("recipient")["year"].transform("median") - letters["born"]
    messages = letters[["text", "recipient"]].assign(
        author=DARWIN, recipient_gender=letters["gender"], recipient_age=age_groups(age)
    )
    if most:
        messages = messages.sample(frac=1, random_state=0).groupby("recipient").head(most)
    return messages.sort_index().reset_index(drop=True)


def _letter(content: bytes) -> dict[str, object] | None:
    if f"{DARWIN}.xml".encode() not in content:
        return None
    letter = fromstring(content)
    senders, recipients = _parties(letter, "sent"), _parties(letter, "received")
    body = letter.find(".//div[@type='letter']//div[@type='transcription']", _TEI)
    if senders != [DARWIN] or len(recipients) != 1 or body is None:
        return None
    date = letter.find(".//correspAction[@type='sent']/date", _TEI)
    when = None if date is None else date.get("when") or date.get("notBefore")
    text = " ".join(_text(body).replace("|", " ").split())  # the editors' bar is a line's end
    return {"text": text, "recipient": recipients[0], "year": when and int(when[:4])}


def _parties(letter: Element, action: str) -> list[str]:
    names = letter.findall(f".//correspAction[@type='{action}']/persName", _TEI)
    return [Path(name.get("key", "")).stem for name in names]


def _text(element: Element) -> str:
    inside = (_text(child) + (child.tail or "") for child in element)
    text = "" if _tag(element) == "note" else (element.text or "") + "".join(inside)
    return f" {text} " if _tag(element) in _BLOCKS else text


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _person(person: Element) -> dict[str, object]:
    sex, dates = person.find("sex", _TEI), person.find("note[@type='dates']", _TEI)
    born = None if dates is None else _BORN.match("".join(dates.itertext()).strip())
    gender = None if sex is None else GENDERS.get(sex.get("value", ""))
    return {"gender": gender, "born": born and int(born[1])}
