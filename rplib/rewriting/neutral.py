"""Take the direct identifiers of gender out of English, and keep it grammatical."""

import re
from collections.abc import Iterator
from typing import Any

from rplib.authors.language import tagger
from rplib.models.identifiers import ADDRESS, KIN, first_names
from rplib.rewriting.edits import Edit, change, of_token
from rplib.rewriting.wordlists import NEUTRAL_WORDS, TITLES

_CALLED = {*ADDRESS, *KIN}
_PLURAL = {"is": "are", "was": "were", "has": "have", "does": "do"}
_BEFORE_A_NAME = ("my", "dear", "dearest", "old", "young", "little", "good", "poor")


def parsed(texts: list[str]) -> list[Any]:
    """Return spaCy's analysis of each text."""
    documents = list(tagger("en", dependencies=True).pipe(texts, batch_size=64))
    for document, text in zip(documents, texts, strict=True):
        document.user_data["text"] = text
    return documents


def neutralise(document: Any) -> list[Edit]:
    """List the edits that drop vocatives, and make titles, names, kin and pronouns neutral."""
    edits: list[Edit] = []
    for token in document:
        word = token.lower_.rstrip(".")
        rest = document[token.i + 1 : token.i + 3].text
        # A text that has lost its apostrophes has "Don t".
        unsure = rest[:2] == "t " or (token.i and document[token.i - 1].pos_ == "PROPN")
        if vocative := _vocative(token):
            edits += vocative
        elif word in TITLES and token.is_title and re.match(r"(\. |and )?[A-Z][a-z]", rest):
            edits += of_token(token, "Mx" if rest[0] == "." else "Mx.")
        elif word in ("he", "she"):
            edits += [*of_token(token, "they"), *_agreement(token)]
        elif word in ("her", "his"):
            alone = "them" if word == "her" else "theirs"
            edits += of_token(token, "their" if token.dep_ == "poss" else alone)
        elif word in NEUTRAL_WORDS and token.pos_ != "VERB" and rest != "of a":
            edits += of_token(token, NEUTRAL_WORDS[word])
        elif token.pos_ == "PROPN" and token.text in first_names() and not unsure:
            edits += of_token(token, token.text[0])
    return edits


def _vocative(token: Any) -> list[Edit]:
    """Delete a name or a form of address that ends at this token and that commas set off."""
    document, text = token.doc, token.doc.user_data["text"]

    def names(each: Any) -> bool:
        return bool(each.lower_.rstrip(".") in _CALLED or (each.pos_ == "PROPN" and each.is_title))

    after = document[token.i + 1].text if token.i + 1 < len(document) else "."
    if not names(token) or after[0] not in ",.!?;-\N{EM DASH}":
        return []
    first = token.i
    while first and (names(document[first - 1]) or document[first - 1].lower_ in _BEFORE_A_NAME):
        first -= 1
    span, before = document[first : token.i + 1], document[first - 1].text if first else "."
    personal = any(t.lower_.rstrip(".") in _CALLED or t.text in first_names() for t in span)
    subject = span.root.dep_.startswith("nsubj") and span.root.head.tag_ in ("VBZ", "VBD")
    listed = span.root.dep_ in ("conj", "appos") and span.root.head.pos_ == "PROPN"
    if not personal or subject or listed or span.root.conjuncts:
        return []
    if before == ",":
        verb = document[min(token.i + 2, len(document) - 1)]
        splits = after == "," and any(t.dep_ == "nsubj" and t.i < first for t in verb.children)
        return [(document[first - 1].idx, span.end_char + splits, "")]
    if before.lower() in ("yes", "no", "hey", "hi", "hello", "thanks", "oh"):
        return [(document[first - 1].idx + len(before), span.end_char, "")]
    opens = before[-1] in '.!?"\N{LEFT DOUBLE QUOTATION MARK}' and after == ","
    return change(text, span.start_char, span.end_char, "") if opens else []


def _agreement(subject: Any) -> Iterator[Edit]:
    """Make plural each verb whose subject has become "they"."""
    if not subject.dep_.startswith("nsubj") or subject.conjuncts:
        return
    head = subject.head
    shared = [v for v in head.conjuncts if not any("subj" in c.dep_ for c in v.children)]
    for verb in head, *(each for each in shared if each.i > head.i):
        finite = next((child for child in verb.children if child.dep_.startswith("aux")), verb)
        if finite.lower_[1:] == "s" and not finite.is_alpha:
            perfect = finite.dep_ == "aux" and verb.tag_ != "VBG"
            perfect |= verb.lower_ in ("got", "been", "had")
            yield from of_token(finite, finite.text[0] + ("ve" if perfect else "re"))
        elif finite.lower_ in _PLURAL:
            yield from of_token(finite, _PLURAL[finite.lower_])
        elif finite.tag_ == "VBZ":
            yield from of_token(finite, finite.lemma_)
