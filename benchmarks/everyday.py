"""Time scoring, resampling and reading beside the usual ways to do them."""

import argparse
import os
import re
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock
from zipfile import ZipFile

import numpy as np
import pandas as pd
import torch
import transformers
from sklearn.metrics import balanced_accuracy_score

from benchmarks import harness
from rplib import corpora, models, protocols
from rplib.analysis.metrics import bootstrap
from rplib.corpora.archives import Archive
from rplib.corpora.swda import MARKUP
from rplib.models.trainer import hardware

DRAWS, PREDICTIONS = 2000, 50_000


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """Return the shortest of some timings."""
    timings = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        timings.append(time.perf_counter() - began)
    return min(timings)


def our_scoring(texts: list[str]) -> float:
    """Time a fine-tuned MiniLM, tokenising included."""
    fitted = models.build("minilm", epochs=1).fit(["one", "two"], ["a", "b"])
    return seconds(lambda: fitted.predict_proba(texts), repeats=2)


def pipeline_scoring(texts: list[str], dtype: torch.dtype) -> float:
    """Time the same encoder in a pipeline, at the best of several batch sizes."""
    transformers.logging.set_verbosity_error()
    pipeline = transformers.pipeline(
        "text-classification", models.ENCODERS["minilm"].checkpoint, dtype=dtype
    )
    run = partial(pipeline, truncation=True)
    best = min((1, 4, 16, 64), key=lambda n: seconds(partial(run, texts[:128], batch_size=n), 2))
    return seconds(lambda: run(texts, batch_size=best), repeats=2)


def looped_bootstrap(predictions: pd.DataFrame) -> list[float]:
    """Resample recipients with pandas, and score each draw with scikit-learn."""
    rng, rows = np.random.default_rng(0), list(predictions.groupby("recipient").indices.values())
    female = predictions[["label", "predicted"]] == "female"
    scores = []
    for _ in range(DRAWS):
        drawn = female.iloc[
            np.concatenate([rows[i] for i in rng.integers(len(rows), size=len(rows))])
        ]
        scores.append(balanced_accuracy_score(drawn["label"], drawn["predicted"]))
    return scores


def plain_swda(archive: Path) -> pd.DataFrame:
    """Read, clean and chunk Switchboard as a short pandas script would."""
    with ZipFile(archive) as files:
        calls = pd.read_csv(files.open("swda/swda-metadata.csv"))
        names = [name for name in files.namelist() if name.endswith(".utt.csv")]
        wanted = ["conversation_no", "act_tag", "caller", "text"]
        units = pd.concat(pd.read_csv(files.open(name), usecols=wanted) for name in names)
    units = units[~units["act_tag"].str.contains("@")]
    markup = re.compile(rf"\*\[\[.*|{MARKUP}")
    units["text"] = units["text"].map(lambda text: " ".join(markup.sub(" ", text).split()))
    side = [units["conversation_no"], units["caller"]]
    units["chunk"] = (units["text"].str.len() + 1).groupby(side).cumsum() // 1000
    chunks = units.groupby(["conversation_no", "caller", "chunk"])["text"].agg(" ".join)
    return chunks.reset_index().merge(calls, on="conversation_no")


def measure() -> dict[str, Any]:
    """Run every comparison."""
    rows = []
    for corpus, count in ("mdc", 2000), ("swda", 200):
        texts = harness.run(corpus).messages["text"].sample(count, random_state=0).tolist()
        work = f"Scoring {count:,} {corpora.card(corpus).title} messages with MiniLM"
        mine = harness.isolated(our_scoring, texts)
        for dtype in dict.fromkeys([torch.float32, hardware.precision()]):
            beside = f"pipeline, best batch size, {str(dtype).removeprefix('torch.')}"
            rows.append((work, beside, mine, harness.isolated(pipeline_scoring, texts, dtype)))

    rng = np.random.default_rng(0)
    recipient, classes = rng.integers(2000, size=PREDICTIONS), np.array(["female", "male"])
    predictions = pd.DataFrame({"recipient": recipient, "label": classes[recipient % 2]})
    predictions["predicted"] = rng.choice(classes, PREDICTIONS)
    work = f"{DRAWS:,} bootstrap draws over 2,000 people, {PREDICTIONS:,} predictions"
    mine = seconds(lambda: bootstrap(predictions, draws=DRAWS), repeats=3)
    rows.append(
        (work, "pandas and scikit-learn loop", mine, seconds(lambda: looped_bootstrap(predictions)))
    )

    source = corpora.card("swda").source
    assert isinstance(source, Archive)
    archive = source.fetch()

    def cached() -> None:
        protocols.chunk(corpora.load("swda"), 1000)

    def cold() -> None:
        with (
            tempfile.TemporaryDirectory() as empty,
            mock.patch.dict(os.environ, RPLIB_CACHE=empty, RPLIB_DATA=str(archive.parent)),
        ):
            cached()

    plain = seconds(lambda: plain_swda(archive), repeats=3)
    for state, reader in ("cold", cold), ("cached", cached):
        rows.append(
            (f"Reading and chunking SWDA, {state}", "pandas script", seconds(reader, 3), plain)
        )
    table = pd.DataFrame(rows, columns=["work", "beside", "seconds_rplib", "seconds_rival"])
    table["ratio"] = table["seconds_rival"] / table["seconds_rplib"]
    return {"cases": table.to_dict("records")}


if __name__ == "__main__":
    harness.main(argparse.ArgumentParser(description=__doc__), measure)
