"""Stronger readers than tf-idf: a fine-tuned encoder, a modern one, and a model that is asked."""

from collections.abc import Iterator

import pandas as pd
from tqdm import tqdm

from rplib.runs import calibrating
from rplib.runs.kinds import Kind
from rplib.runs.profiles import Study
from rplib.runs.run import Run
from rplib.runs.spec import RunSpec
from rplib.studies.grid import DIALOGUES, grid

CORPORA = (*DIALOGUES, "darwin-short")
ASKED = "google/flan-t5-base"
QUESTION = (
    'Someone was sent this message: "{}"\n\n'
    'Is the person who received it a woman or a man? Answer "woman" or "man".'
)
_ANSWERS = {"female": "woman", "male": "man"}
#: The most that is read: characters of a message, and messages and characters of a class.
_LONGEST, _MESSAGES, _CHARACTERS = 1000, 1500, 200_000


def _asked(run: Run) -> pd.DataFrame:
    """Put the question about a sample of each class's messages. Only the threshold is fitted."""
    rows = run.varied(RunSpec(run.spec.corpus, model="chance")).cross_fit()[0]
    rows = rows.sample(frac=1, random_state=run.spec.seed).groupby("label").head(_MESSAGES)
    read = rows["characters"].clip(upper=_LONGEST).groupby(rows["label"]).cumsum()
    rows = rows[read <= _CHARACTERS].sort_values("message", ignore_index=True)
    texts = run.chunks.loc[rows["message"], "text"].str[:_LONGEST]
    said = pd.DataFrame(_probabilities(texts), columns=list(_ANSWERS))
    rows = calibrating.with_probabilities(rows, said.to_numpy(), said.columns)
    return calibrating.rounded(calibrating.calibrated(rows, "recipient")).assign(checkpoint=ASKED)


def _probabilities(texts: pd.Series) -> Iterator[list[float]]:
    """Yield the model's odds on the first token of each answer, for each text."""
    import torch
    from transformers import AutoModelForSeq2SeqLM

    from rplib.models.trainer import checkpoints, hardware

    tokenizer, model = checkpoints.with_head(ASKED, AutoModelForSeq2SeqLM)
    # T5 overflows in float16, so an old GPU stays with float32.
    model = model.bfloat16() if hardware.precision() == torch.bfloat16 else model
    answers = [tokenizer(word)["input_ids"][0] for word in _ANSWERS.values()]
    start = torch.tensor([[model.config.decoder_start_token_id]], device=model.device)
    for text in tqdm(texts, "Asking", mininterval=5):
        question = tokenizer(QUESTION.format(text), return_tensors="pt").to(model.device)
        with torch.no_grad():
            scores = model(**question, decoder_input_ids=start).logits[0, 0, answers]
        yield scores.float().softmax(0).tolist()


def _default() -> list[RunSpec]:
    readers = ["tfidf", "minilm:fast"]
    return [
        *grid(readers, CORPORA, protocol="strict"),
        *grid(readers, CORPORA, protocol="strict", setting="mask-identifiers"),
        *grid(["chance"], CORPORA, protocol="strict", kind="asked"),
        *grid(["modernbert:fast"], ["mdc"]),
    ]


STUDY = Study({"default": _default}, {"asked": Kind(_asked)})
