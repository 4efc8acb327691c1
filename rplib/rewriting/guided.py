"""Our method: neutralise the identifiers, then make the few edits that the evidence calls for."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
from numpy.linalg import norm
from sklearn.preprocessing import normalize

from rplib.models import ENCODERS
from rplib.models.encoders import FrozenEncoder
from rplib.rewriting import lexicon
from rplib.rewriting.edits import Edit, apply, change, facts, of_token
from rplib.rewriting.neutral import neutralise, parsed
from rplib.rewriting.wordlists import ALIKE, FILLERS, INTENSIFIERS

#: From texts to a row of log-odds for each, which is zero for a text that says nothing.
LogOdds = Callable[[list[str]], np.ndarray]
_Found = dict[tuple["_Draft", str, str], list[Edit]]
NEUTRAL, WORTH_AN_EDIT = 0.05, 0.04  # in log-odds
_OPENERS = ("and", "but", "oh")
_SET_OFF = re.compile(rf"(?:^|(?<=[,.!?] )|(?<=[\"“]))(?:{'|'.join(FILLERS)})(?=[,.!])", re.I)
_HAS_ALIKE = re.compile(rf"(?<![\w'-])(?:{'|'.join(ALIKE)})(?![\w'-])", re.I)


@dataclass(eq=False)
class _Draft:
    """A text, the edits that are settled, and the ways to edit it further."""

    document: Any
    text: str
    settled: list[Edit]
    start: Any = None  # its log-odds after the settled edits
    excess: Any = None  # how far that is from the aim
    options: list["_Option"] = field(default_factory=list)
    chosen: list["_Option"] = field(default_factory=list)

    @property
    def least_gain(self) -> float:
        """What an edit has to achieve. In a long text no single word counts for much."""
        return min(WORTH_AN_EDIT, 10 / len(self.text))

    def edits(self) -> list[Edit]:
        return self.settled + [edit for option in self.chosen for edit in option.edits]

    def is_free(self, edits: list[Edit]) -> bool:
        return not any(a < d and c < b for c, d, _ in self.edits() for a, b, _ in edits)

    def version(self, *further: Edit) -> str:
        return apply(self.text, [*self.edits(), *further])


@dataclass(eq=False)
class _Option:
    """One change to every use of a word in a draft, and the shift in log-odds that it causes."""

    draft: _Draft
    word: str
    new: str
    edits: list[Edit]
    shift: Any = None

    def gain(self, excess: np.ndarray) -> float:
        return float(norm(excess) - norm(excess + self.shift))


def rewrite(
    texts: list[str], log_odds: LogOdds, similarity: float, rng: np.random.Generator
) -> list[str]:
    """Bring each text's log-odds close to zero, on a side that is drawn at random.

    To stop always short of zero, or always beyond it, would leave the answer in the sign.
    """
    drafts = _drafts(texts, log_odds)
    for draft in drafts:
        draft.excess = draft.start * (1 + rng.choice([-1, 1]) * NEUTRAL / (norm(draft.start) or 1))
    revealing = [draft for draft in drafts if norm(draft.excess) > NEUTRAL]
    for options in _safe, lambda these: _substitutions(these, log_odds):
        for option in _tried(options(revealing), log_odds):
            option.draft.options.append(option)
    for draft in revealing:
        draft.chosen = _choice(draft)
    _keep_meaning(revealing, similarity)
    return [draft.version() for draft in drafts]


def flatten(texts: list[str], log_odds: LogOdds) -> list[str]:
    """Drop or standardise each inessential word that has any weight, whichever way a text leans.

    It takes more edits than :func:`rewrite`, but which are made does not depend on the answer.
    """
    drafts = _drafts(texts, log_odds)
    plainer = [o for o in _safe(drafts) if not o.new or o.new == ALIKE[o.word][0]]
    for option in _tried(plainer, log_odds):
        if norm(option.shift) > option.draft.least_gain / 4 and option.draft.is_free(option.edits):
            option.draft.chosen.append(option)
    return [draft.version() for draft in drafts]


def _drafts(texts: list[str], log_odds: LogOdds) -> list[_Draft]:
    drafts = [_Draft(each, each.user_data["text"], neutralise(each)) for each in parsed(texts)]
    for draft, row in zip(drafts, log_odds([each.version() for each in drafts]), strict=True):
        draft.start = row
    return drafts


def _safe(drafts: list[_Draft]) -> list[_Option]:
    """List the edits that need no model to vouch for them."""
    found: _Found = defaultdict(list)
    for draft in drafts:
        text = draft.text
        for match in _SET_OFF.finditer(text):
            found[draft, match[0].lower(), ""] += change(text, *match.span(), "")
        for match in _HAS_ALIKE.finditer(text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")):
            old, last = match[0].lower(), text[match.end() : match.end() + 1] != " "
            # "Yes, I am" cannot be contracted.
            for new in (n for n in ALIKE.get(old, []) if n != old and not (last and "'" in n)):
                found[draft, old, new] += change(text, *match.span(), re.sub(r"^i\b", "I", new))
        for token in filter(_is_droppable, draft.document):
            found[draft, token.lower_, ""] += of_token(token, "")
    return [_Option(*key, edits) for key, edits in found.items()]


def _is_droppable(token: Any) -> bool:
    if token.lower_ in _OPENERS:
        return bool(token.is_sent_start and len(token.sent) > 4)
    modifies = token.dep_ in ("advmod", "amod") and token.i < token.head.i
    # "Not very good" is kinder than "not good".
    return token.lower_ in INTENSIFIERS and modifies and all(t.dep_ != "neg" for t in token.sent)


def _substitutions(drafts: list[_Draft], log_odds: LogOdds) -> list[_Option]:
    """Find the words behind the log-odds that are left, by deleting each, and their stand-ins."""
    left = {d: d.excess + sum(option.shift for option in _choice(d)) for d in drafts}
    uses = defaultdict(list)
    for draft in (each for each in drafts if norm(left[each]) > NEUTRAL):
        for token in filter(lexicon.is_replaceable, draft.document):
            uses[draft, token.lower_].append(token)
    deletions = [
        _Option(*key, "", [(t.idx, t.idx + len(t), "") for t in tokens])
        for key, tokens in uses.items()
    ]
    # Few words have a stand-in, so more are asked about than would be needed if all had one.
    asked, wanted = [], {draft: 3 * norm(excess) for draft, excess in left.items()}
    for option in sorted(_tried(deletions, log_odds), key=lambda o: -o.gain(left[o.draft])):
        draft, gain = option.draft, option.gain(left[option.draft])
        if wanted[draft] > 0 and gain > 2 * draft.least_gain:
            asked += [(draft, token) for token in uses[draft, option.word]]
            wanted[draft] -= gain
    found: _Found = defaultdict(list)
    for (draft, token), words in zip(
        asked, lexicon.substitutes([t for _, t in asked]), strict=True
    ):
        for word in words:
            found[draft, token.lower_, word] += of_token(token, word)
    return [_Option(*key, edits) for key, edits in found.items()]


def _tried(options: list[_Option], log_odds: LogOdds) -> list[_Option]:
    """Return the options that keep the facts, each with the shift that it causes alone."""
    stated = cache(facts)
    versions = {o: o.draft.version(*o.edits) for o in options if o.draft.is_free(o.edits)}
    versions = {o: new for o, new in versions.items() if facts(new) == stated(o.draft.text)}
    for option, row in zip(
        versions, log_odds([*versions.values()]) if versions else [], strict=True
    ):
        option.shift = row - option.draft.start
    return list(versions)


def _choice(draft: _Draft) -> list[_Option]:
    """Take the option that leaves least excess, again and again, until none is worth an edit."""
    excess, options, trial = draft.excess, list(draft.options), _Draft(None, draft.text, [])
    while options and norm(excess) > NEUTRAL:
        gains = norm(excess) - norm(excess + np.array([each.shift for each in options]), axis=1)
        if gains.max() < draft.least_gain:
            break
        if trial.is_free((best := options.pop(gains.argmax())).edits):
            trial.chosen.append(best)
            excess = excess + best.shift
    return trial.chosen


def _keep_meaning(drafts: list[_Draft], similarity: float) -> None:
    """Halve the edits of a text that has one in every ten words, until it is similar enough."""
    while drafts := [each for each in drafts if len(each.chosen) > len(each.text.split()) / 10]:
        vectors = normalize(_encoder().transform(t for d in drafts for t in (d.text, d.version())))
        far = (vectors[::2] * vectors[1::2]).sum(axis=1) < similarity
        drafts = [draft for draft, too_far in zip(drafts, far, strict=True) if too_far]
        for draft in drafts:
            del draft.chosen[len(draft.chosen) // 2 :]


@cache
def _encoder() -> Any:
    return FrozenEncoder(ENCODERS["minilm"].checkpoint).fit([])
