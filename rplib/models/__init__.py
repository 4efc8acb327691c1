"""Model names, the recipes they stand for, and the scikit-learn estimators that follow them.

A name is ``chance``, ``other-party``, ``tfidf``, or an encoder. An encoder is a short name, a name
on the Hugging Face Hub or a folder's path. It is fine-tuned with the paper's recipe unless
``:fast`` or ``:probe`` follows.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rplib.errors import InputError, unknown

ENCODERS = {
    "bert": ("BERT", "google-bert/bert-base-uncased"),
    "mpnet": ("MPNet", "sentence-transformers/all-mpnet-base-v2"),
    "deberta": ("DeBERTa", "cross-encoder/nli-deberta-v3-base"),
    "minilm": ("MiniLM", "sentence-transformers/all-MiniLM-L6-v2"),
    "tiny": ("Tiny", "tiny"),
}
PLAIN = {"chance": "Chance", "other-party": "Other party only", "tfidf": "tf-idf"}

#: The families of model that read the text.
READERS = ["tfidf", "probe", "fine-tuned"]

_PAPER = {"learning_rate": 2e-5, "epochs": 3, "batch_size": 16, "max_length": 512, "bucket": True}
# Raise a family's revision when its code changes what is learnt. Its records then stop matching.
_REVISIONS = {"chance": 1, "other-party": 1, "tfidf": 1, "probe": 1, "fine-tuned": 1}
_DEFAULTS: dict[str, dict[str, Any]] = {
    "tfidf": {"C": 1.0, "longest_ngram": 2, "min_df": 2},
    "": _PAPER,
    "fast": _PAPER | {"learning_rate": 6e-5, "epochs": 1},
    "probe": {"C": 0.01, "max_length": 512},
}


def title(model: str) -> str:
    """Return a model's name as the book prints it.

    >>> title("minilm:probe")
    'MiniLM (probe)'
    """
    if model in PLAIN:
        return PLAIN[model]
    encoder, variant = _parse(model)
    return (ENCODERS[encoder][0] if encoder in ENCODERS else encoder) + f" ({variant})" * bool(
        variant
    )


def recipe(model: str, overrides: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """Return everything about a model that decides what it learns."""
    if model in PLAIN:
        fixed, settings = {"family": model}, _DEFAULTS.get(model, {})
    else:
        encoder, variant = _parse(model)
        checkpoint = ENCODERS[encoder][1] if encoder in ENCODERS else encoder
        family = "probe" if variant == "probe" else "fine-tuned"
        fixed, settings = {"family": family, "checkpoint": checkpoint}, _DEFAULTS[variant]
        if encoder == "tiny" and family == "fine-tuned":
            settings = settings | {"learning_rate": 2e-3}  # it starts from random weights
    for name, value in (overrides or {}).items():
        if name not in settings:
            raise unknown(f"hyperparameter of {model}", name, settings or ["(it has none)"])
        kind = type(settings[name])
        fits = type(value) is kind or (kind, type(value)) == (float, int)
        if not fits or (kind is not bool and not value > 0):
            wanted = "true or false" if kind is bool else f"a positive {kind.__name__}"
            raise InputError(f"{name} must be {wanted}, not {value!r}.")
        settings = settings | {name: kind(value)}
    return {**fixed, "revision": _REVISIONS[fixed["family"]], **settings}


def build(model: str, seed: int = 0, folder: Path | None = None, **hyperparameters: Any) -> Any:
    """Return an unfitted classifier. ``folder`` is where it may keep checkpoints or embeddings.

    Each takes a sequence of texts, except ``other-party``, which takes that party's attribute.

    >>> build("tfidf", min_df=1).fit(["yes sir", "yes madam"], ["m", "f"]).predict(["sir"]).tolist()
    ['m']
    """
    from sklearn.dummy import DummyClassifier
    from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import Pipeline
    from sklearn.preprocessing import StandardScaler

    settings = recipe(model, hyperparameters)
    family, _ = settings.pop("family"), settings.pop("revision")
    if family == "chance":
        return DummyClassifier(strategy="stratified", random_state=seed)
    head = LogisticRegression(C=settings.pop("C", 1.0), solver="newton-cg", tol=1e-6)
    if family == "other-party":
        # Each value is one whole token, so this is a one-hot encoding of a list of strings.
        steps = [("value", CountVectorizer(token_pattern=r"(?s).+", lowercase=False))]
    elif family == "tfidf":
        words = TfidfVectorizer(
            token_pattern=r"\w+",
            ngram_range=(1, settings["longest_ngram"]),
            min_df=settings["min_df"],
            sublinear_tf=True,
        )
        steps = [("words", words)]
    else:
        from rplib.models.encoders import FineTunedEncoder, FrozenEncoder

        if family == "fine-tuned":
            return FineTunedEncoder(**settings, random_state=seed, folder=folder)
        steps = [("encoder", FrozenEncoder(**settings, folder=folder)), ("scale", StandardScaler())]
    return Pipeline([*steps, ("head", head)])


def _parse(model: str) -> tuple[str, str]:
    encoder, _, variant = model.rpartition(":")
    if variant not in ("fast", "probe"):
        encoder, variant = model, ""
    if encoder not in ENCODERS and "/" not in encoder:
        variants = [f"{name}{suffix}" for name in ENCODERS for suffix in ("", ":fast", ":probe")]
        raise unknown("model", model, [*PLAIN, *variants, "or a Hub name such as owner/model"])
    return encoder, variant
