"""Load a pretrained encoder and its tokeniser, or build the tiny one that needs no download."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers

from rplib.errors import InputError

TINY = "tiny"
_TINY_WORDS = 8192


@dataclass(frozen=True)
class Pretrained:
    """An encoder, the function from texts to its token ids, and the commit it was loaded from."""

    encoder: Any
    tokenise: Callable[[list[str]], list[list[int]]]
    revision: str | None = None


def load(checkpoint: str, max_length: int) -> Pretrained:
    """Load a checkpoint from the Hugging Face Hub or a folder. No code of its own is run."""
    if checkpoint == TINY:
        return _tiny(max_length)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        # Some DeBERTa checkpoints are stored in float16, in which Adam's loss turns to NaN.
        encoder = transformers.AutoModel.from_pretrained(
            checkpoint, dtype=torch.float32, trust_remote_code=False
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(checkpoint, trust_remote_code=False)
        snapshot = Path(str(transformers.utils.cached_file(checkpoint, "config.json"))).parent
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot load the encoder {checkpoint!r}: {str(error).splitlines()[0]} "
            "Check the name and the connection, or give a folder that holds it."
        ) from error
    # Not every tokeniser knows its model's limit, and RoBERTa's kind skips two positions.
    positions = getattr(encoder.config, "max_position_embeddings", max_length)
    skipped = getattr(getattr(encoder, "embeddings", None), "padding_idx", -1) + 1
    limit = min(max_length, tokenizer.model_max_length, positions - skipped)

    def tokenise(texts: list[str]) -> list[list[int]]:
        return list(tokenizer(texts, truncation=True, max_length=limit)["input_ids"])

    return Pretrained(encoder, tokenise, None if Path(checkpoint).is_dir() else snapshot.name)


def _tiny(max_length: int) -> Pretrained:
    config = transformers.BertConfig(
        vocab_size=_TINY_WORDS + 2,
        hidden_size=32,
        intermediate_size=64,
        num_hidden_layers=2,
        num_attention_heads=2,
        max_position_embeddings=max_length,
    )
    # Like a published checkpoint, it has the same weights wherever it is loaded.
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        encoder = transformers.BertModel(config)

    def tokenise(texts: list[str]) -> list[list[int]]:
        words = (text.lower().encode().split()[: max_length - 1] for text in texts)
        return [[1, *(2 + zlib.crc32(word) % _TINY_WORDS for word in each)] for each in words]

    return Pretrained(encoder, tokenise)
