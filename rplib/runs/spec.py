"""What to run, in enough detail to find its record again."""

import hashlib
import json
import re
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

from rplib import models
from rplib.corpora.catalogue import USER_TABLE, card
from rplib.errors import check_name, check_seed
from rplib.models.identifiers import Hidden
from rplib.protocols import PROTOCOLS
from rplib.runs.kinds import KINDS


@dataclass(frozen=True)
class RunSpec:
    """One model trained on one corpus under one protocol, and scored on one corpus.

    Parameters
    ----------
    corpus, target, protocol, model
        Names, as :func:`rplib.evaluate` takes them. A user's corpus is called ``"table"``.
    seed, train_seed
        The seeds of the split and of training. They are equal unless set apart.
    hyperparameters
        Pairs of name and value that differ from the model's recipe.
    scored_on
        Another corpus to score, in place of the test people of ``corpus``.
    kind
        ``"predictions"``, or one of the other tables in ``rplib.runs.kinds.KINDS``.
    setting
        For predictions, one of ``rplib.runs.settings.SETTINGS``. For rewriting, the method.
    trained_on
        The corpora to train on, where that is not ``corpus`` alone.
    mask
        Words that the model does not get to read: ``"identifiers"``, or a list. A record has only
        a fingerprint of the list, since it may hold names.

    Examples
    --------
    >>> print(RunSpec("mdc", model="bert", protocol="published", scored_on="swda"))
    bert on mdc, recipient_gender, published, seed 0, scored on swda
    """

    corpus: str
    target: str = "recipient_gender"
    protocol: str = "strict"
    model: str = "tfidf"
    seed: int = 0
    train_seed: int | None = None
    hyperparameters: tuple[tuple[str, Any], ...] = ()
    scored_on: str | None = None
    kind: str = "predictions"
    setting: str | None = None
    trained_on: tuple[str, ...] | None = None
    mask: Hidden | None = None

    def __post_init__(self) -> None:
        check_name("protocol", self.protocol, PROTOCOLS)
        check_name("kind", self.kind, KINDS)
        kind = KINDS[self.kind]
        if self.setting is not None or kind.needs_setting:
            check_name(f"setting of {self.kind}", self.setting, kind.settings or ["(it has none)"])
        if self.train_seed is None:
            object.__setattr__(self, "train_seed", self.seed)
        for seed in self.seed, self.train_seed:
            check_seed(seed)
        object.__setattr__(
            self, "hyperparameters", tuple(sorted(dict(self.hyperparameters).items()))
        )
        object.__setattr__(self, "trained_on", tuple(self.trained_on or ()) or None)
        models.recipe(self.model, dict(self.hyperparameters))

    @property
    def corpora(self) -> list[str]:
        """The corpora that the run reads."""
        names = (self.corpus, *(self.trained_on or ()), self.scored_on)
        return list(dict.fromkeys(filter(None, names)))

    @property
    def training(self) -> Self:
        """The run that trains this one's model."""
        return replace(self, scored_on=None)

    @property
    def reseeded(self) -> bool:
        """Whether the training seed was set apart from the split's."""
        return self.train_seed != self.seed

    @property
    def family(self) -> str:
        """The kind of model: ``probe``, ``fine-tuned``, or its name less any variant."""
        return str(models.look_up(self.model).family)

    def as_dict(self) -> dict[str, Any]:
        """Return the spec as JSON takes it."""
        mask = f"list {fingerprint({'': self.mask})}" if type(self.mask) is tuple else self.mask
        return {**vars(self), "hyperparameters": dict(self.hyperparameters), "mask": mask}

    def recipe(self) -> dict[str, Any]:
        """Spell out what the names stand for today."""
        cards = {name: card(name) for name in self.corpora}
        model = models.recipe(self.model, dict(self.hyperparameters))
        if "/" in self.model and (folder := Path(model["checkpoint"])).is_dir():
            # Unlike a name on the Hub, a folder is often refilled with other weights.
            model["modified"] = max(path.stat().st_mtime for path in [folder, *folder.iterdir()])
        revision = KINDS[self.kind].revision
        if self.corpus == USER_TABLE:
            revision += 2  # for changes in reading a user's table, which no built-in corpus felt
        return {
            "revision": revision,
            "model": model,
            "protocol": asdict(PROTOCOLS[self.protocol]),
            "corpora": {name: [each.chunk, *each.shares] for name, each in cards.items()},
        }

    @property
    def key(self) -> str:
        """A file name that changes whenever the spec or its recipe does."""
        words = [self.corpus, self.target, self.protocol, self.model, self.seed, self.scored_on]
        if self.kind != "predictions":
            words = [self.corpus, self.kind]
        words.append(self.setting)
        slug = re.sub(r"\W+", "-", "-".join(str(word) for word in words if word is not None))
        identity = {**self.as_dict(), "hyperparameters": None, "recipe": self.recipe()}
        return f"{slug[-120:].strip('-')}-{fingerprint(identity)}"

    def __str__(self) -> str:
        if self.kind != "predictions":
            model = None if self.model == "chance" else self.model
            parts = [f"{self.kind} of {self.corpus}", model, self.setting, self.scored_on]
            return ", ".join(filter(None, parts))
        words = [f"{self.model} on {self.corpus}", self.target, self.protocol, f"seed {self.seed}"]
        if self.reseeded:
            words.append(f"training seed {self.train_seed}")
        words += [f"{name}={value}" for name, value in self.hyperparameters]
        if self.setting:
            words.append(self.setting)
        if self.mask:
            words.append("masked")
        if self.trained_on:
            words.append(f"trained on {' and '.join(self.trained_on)}")
        if self.scored_on:
            words.append(f"scored on {self.scored_on}")
        return ", ".join(words)


def fingerprint(values: dict[str, Any]) -> str:
    """Hash a JSON object. Nulls are skipped, so that a new option that is off changes no key."""
    text = json.dumps(values)
    canonical = json.loads(
        text, object_hook=lambda d: {k: v for k, v in d.items() if v is not None}
    )
    return hashlib.sha256(json.dumps(canonical, sort_keys=True).encode()).hexdigest()[:10]
