"""The word vectors that an encoder starts from, which need neither its layers nor PyTorch."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy import sparse

from rplib.errors import InputError
from rplib.models.step import Step


@dataclass(eq=False)
class WordVectors(Step):
    """Turn texts into the sum of their tokens' vectors, each of length one.

    ``checkpoint`` is a name on the Hugging Face Hub or a folder, and a text is read as far as
    ``max_length`` tokens.
    """

    kind = "word vectors"
    checkpoint: str
    max_length: int = 64

    def fit(self, texts: Iterable[str], y: object = None) -> Self:
        """Load the vectors. Nothing is learnt from the texts."""
        self._load(None)
        return self

    def transform(self, texts: Iterable[str]) -> np.ndarray:
        """Return one vector a text."""
        tokens = [each.ids for each in self._tokenizer.encode_batch_fast(list(texts))]
        used, columns = np.unique(np.concatenate(tokens).astype(int), return_inverse=True)
        ends = np.cumsum([0, *map(len, tokens)])
        counts = sparse.csr_array((np.ones(len(columns), np.float32), columns, ends))
        vectors = self._vectors[used]
        return np.asarray(counts @ (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)))

    def _load(self, revision: str | None) -> None:
        from huggingface_hub import hf_hub_download
        from safetensors import safe_open
        from tokenizers import Tokenizer

        folder = Path(self.checkpoint)
        try:
            self.revision_ = None
            if not folder.is_dir():
                for file in "tokenizer.json", "model.safetensors":
                    folder = Path(hf_hub_download(self.checkpoint, file, revision=revision)).parent
                    self.revision_ = revision = folder.name
            self._tokenizer = Tokenizer.from_str((folder / "tokenizer.json").read_text("utf-8"))
            with safe_open(folder / "model.safetensors", "numpy") as weights:
                [name] = filter(lambda each: "word_embeddings" in each, weights.keys())
                self._vectors = weights.get_tensor(name)
        except (OSError, ValueError) as error:
            raise InputError(
                f"Cannot load word vectors from {self.checkpoint!r}: "
                f"{str(error).strip().splitlines()[0]} Check the name and the connection, or give "
                "the folder of an encoder like BERT, with tokenizer.json and model.safetensors."
            ) from error
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(self.max_length)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "revision_" in state:
            self._load(state["revision_"])
