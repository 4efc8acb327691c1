"""Hugging Face encoders as steps of a model.

PyTorch takes seconds to import, so it and the trainer are imported only where an encoder is used.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rplib.files import DAMAGED, atomic
from rplib.models.baselines import linear
from rplib.models.features import SharedLayer
from rplib.models.model import Parts, Task, with_head
from rplib.models.step import Classifier, Step, as_texts, softmax


def fine_tuned(task: Task, **settings: Any) -> Parts:
    """Train every weight of an encoder. All the numbers that are asked for share one training."""
    settings |= {"random_state": task.seed, "folder": task.folder}
    if task.numeric:
        return with_head([FineTunedEstimates(**settings)], linear(task, C=1.0))
    return with_head([], FineTunedEncoder(**settings))


def probe(task: Task, checkpoint: str, C: float, max_length: int) -> Parts:
    """Read a frozen encoder with a linear head."""
    from sklearn.preprocessing import StandardScaler

    encoder = FrozenEncoder(checkpoint, max_length, task.folder)
    return with_head([encoder, StandardScaler()], linear(task, C))


def shared_probe(task: Task, **settings: Any) -> Parts:
    """Read a frozen encoder through a layer that the attributes share."""
    from sklearn.preprocessing import StandardScaler

    single = probe(task, **settings)
    steps = [*single.steps, SharedLayer(random_state=task.seed), StandardScaler()]
    return with_head(steps, single.head)


@dataclass(eq=False)
class _FineTuned(Step):
    """The training and the saving that classes and numbers have in common."""

    checkpoint: str
    learning_rate: float = 2e-5
    epochs: int = 3
    batch_size: int = 16
    max_length: int = 512
    bucket: bool = True
    random_state: int = 0
    folder: Path | None = None
    top_layers: int | None = None

    def _train(self, texts: list[str], labels: np.ndarray, weights: np.ndarray) -> Self:
        """Train on as many texts as there are weights. The rest are only scored, for the curve."""
        import joblib
        import torch

        from rplib.models.trainer import checkpoints, hardware, training
        from rplib.models.trainer.network import Network

        pretrained = checkpoints.load(self.checkpoint, self.max_length)
        self.tokenise_, self.locate_ = pretrained.tokenise, pretrained.locate
        self.revision_ = pretrained.revision
        tokens = self.tokenise_(texts)
        lengths = np.array([len(each) for each in tokens[: len(weights)]])

        rng = np.random.default_rng(self.random_state)
        epochs = [
            training.batches(lengths, self.batch_size, self.bucket, rng) for _ in range(self.epochs)
        ]
        given = {name: value for name, value in self.get_params().items() if value is not None}
        settings = sorted((given | {"folder": None}).items())
        name = joblib.hash(
            [repr(settings), self.revision_, np.concatenate(tokens), labels, weights]
        )
        with torch.random.fork_rng():
            torch.manual_seed(self.random_state)
            self.network_ = Network(pretrained.encoder, self._outputs())
            if self.top_layers:
                self.network_.freeze_all_but(self.top_layers)
            progress = training.train(
                self.network_,
                tokens,
                labels,
                weights,
                epochs,
                self.learning_rate,
                validation=np.arange(len(lengths), len(tokens)),
                checkpoint=Path(self.folder, f"{name}.pt") if self.folder else None,
            )
        self.epoch_seconds_ = np.diff(progress.epoch_ends, prepend=0)
        self.report_ = {
            "revision": self.revision_,
            **hardware.describe(),
            "tokens": int(lengths.sum()) * self.epochs,
            "training_seconds": round(progress.seconds, 1),
            "curve": progress.curve,
        }
        return self

    def _outputs(self) -> int:
        raise NotImplementedError

    def __getstate__(self) -> dict[str, Any]:
        state = _portable(self)
        if hasattr(self, "network_"):
            tensors = self.network_.state_dict().items()
            state["weights_"] = {name: each.float().cpu().numpy() for name, each in tensors}
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        import torch

        from rplib.models.trainer import checkpoints
        from rplib.models.trainer.network import Network

        weights = state.pop("weights_", None)
        super().__setstate__(state | {"folder": None})
        if weights:
            pretrained = checkpoints.load(self.checkpoint, self.max_length, self.revision_)
            self.tokenise_, self.locate_ = pretrained.tokenise, pretrained.locate
            self.network_ = Network(pretrained.encoder, self._outputs())
            self.network_.load_state_dict({n: torch.tensor(w) for n, w in weights.items()})


@dataclass(eq=False)
class FineTunedEncoder(Classifier, _FineTuned):
    """An encoder with one linear head, and every weight trained.

    Parameters
    ----------
    checkpoint
        A name on the Hugging Face Hub, a folder, or ``"tiny"``.
    bucket
        Batch messages of like length together, which saves the work of padding.
    folder
        Where to save progress. A second ``fit`` with the same data and settings resumes from there.
    top_layers
        Train only the head and this many of the last layers, which is quicker.

    Examples
    --------
    >>> model = FineTunedEncoder("tiny", learning_rate=0.01, epochs=20)
    >>> model.fit(["yes sir", "yes madam"], ["male", "female"]).predict(["yes madam"]).tolist()
    ['female']
    """

    kind = "fine-tuned classes"

    def fit(
        self,
        texts: Iterable[str],
        y: Any = None,
        sample_weight: ArrayLike | None = None,
        validation: tuple[Iterable[str], ArrayLike] | None = None,
    ) -> Self:
        """Fine-tune. The ``validation`` texts and labels are only scored, for the curve."""
        self.classes_, labels = np.unique(np.asarray(y), return_inverse=True)
        held_texts, held_y = validation or ([], self.classes_[:0])
        weights = np.ones(len(labels)) if sample_weight is None else np.asarray(sample_weight)
        labels = np.append(labels, self.classes_.searchsorted(np.asarray(held_y)))
        return self._train([*texts, *held_texts], labels, weights)

    def predict_proba(self, texts: Iterable[str]) -> np.ndarray:
        """Return the probability of each class in ``classes_``."""
        return softmax(self.network_.outputs(self.tokenise_(list(texts))))

    def _outputs(self) -> int:
        return len(self.classes_)


class FineTunedEstimates(_FineTuned):
    """Turn texts into estimates of some numbers, in standard deviations, by fine-tuning on all.

    Its parameters are those of :class:`FineTunedEncoder`.

    Examples
    --------
    >>> texts, model = ["yes sir", "hi kid"], FineTunedEstimates("tiny", 0.01, epochs=60)
    >>> model.fit_transform(texts, [60.0, 10.0]).round().tolist()
    [[1.0], [-1.0]]
    """

    kind, supervised = "fine-tuned numbers", True

    def fit(self, texts: Iterable[str], y: Any = None) -> Self:
        """Minimise the squared error of the values that are known."""
        from sklearn.preprocessing import scale

        values = scale(pd.DataFrame(y).to_numpy(float))
        self.n_outputs_, known = values.shape[1], np.isfinite(values)
        return self._train(list(texts), np.nan_to_num(values), known / self.n_outputs_)

    def transform(self, texts: Iterable[str]) -> np.ndarray:
        """Return a column for each number."""
        return self.network_.outputs(self.tokenise_(list(texts)))

    def _outputs(self) -> int:
        return int(self.n_outputs_)


@dataclass(eq=False)
class FrozenEncoder(Step):
    """Turn texts into the mean of an encoder's last layer.

    Parameters
    ----------
    checkpoint
        A name on the Hugging Face Hub, a folder, or ``"tiny"``.
    max_length
        The most tokens that are read of a text.
    folder
        Where to keep the vectors, so that a text is embedded once for all splits and runs.

    Examples
    --------
    >>> FrozenEncoder("tiny").fit([]).transform(["yes sir"]).shape
    (1, 32)
    """

    kind = "frozen encoder"
    checkpoint: str
    max_length: int = 512
    folder: Path | None = None

    def fit(self, texts: Iterable[str], y: ArrayLike | None = None) -> Self:
        """Load the encoder. Nothing is learnt from the texts."""
        self._load(None)
        return self

    def _load(self, revision: str | None) -> None:
        from rplib.models.trainer import checkpoints, hardware
        from rplib.models.trainer.network import Network

        pretrained = checkpoints.load(self.checkpoint, self.max_length, revision)
        self.tokenise_, self.network_ = pretrained.tokenise, Network(pretrained.encoder)
        self.network_.narrow()
        self.report_: dict[str, Any] = {"revision": pretrained.revision, **hardware.describe()}

    def __getstate__(self) -> dict[str, Any]:
        return _portable(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state | {"folder": None})
        if "report_" in state:
            self._load(state["report_"]["revision"])

    def transform(self, texts: Iterable[str]) -> np.ndarray:
        """Return one vector a text."""
        import joblib
        from tqdm import tqdm

        texts = as_texts(texts)
        # Without a revision, nothing says that the weights are the ones that filled the cache.
        if not self.folder or not self.report_["revision"]:
            return self.network_.outputs(self.tokenise_(texts.tolist()))
        source = (self.report_["revision"], self.report_["precision"], self.max_length)
        folder = Path(self.folder, "-".join(map(str, source)))
        keys = pd.util.hash_array(texts)
        wanted = set(keys.tolist())
        known: dict[int, np.ndarray] = {}
        for file in folder.glob("*.npz"):
            # What a damaged file held is embedded again.
            with suppress(*DAMAGED), np.load(file) as shard:
                if not wanted.isdisjoint(held := shard["keys"].tolist()):
                    known |= zip(held, shard["vectors"], strict=True)
        new = pd.Series(texts, keys).drop_duplicates().drop(list(known), errors="ignore")
        new = new.sort_values(key=lambda text: text.str.len()) if len(new) else new
        for start in tqdm(range(0, len(new), 2048), "Embedding", delay=5):
            part = new.iloc[start : start + 2048]
            vectors = self.network_.outputs(self.tokenise_(part.tolist()))
            with atomic(folder / f"{joblib.hash(part.index)}.npz") as draft:
                np.savez(draft, keys=part.index, vectors=vectors)
            known |= zip(part.index.tolist(), vectors, strict=True)
        return np.stack([known[key] for key in keys.tolist()])


def _portable(estimator: Step) -> dict[str, Any]:
    """Leave out what the checkpoint's name and revision restore, and this machine's cache."""
    local = ("tokenise_", "locate_", "network_", "folder")
    return {name: value for name, value in vars(estimator).items() if name not in local}
