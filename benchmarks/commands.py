"""Time the everyday commands beside the scripts that a user would write instead."""

import argparse
import sys
import tempfile
from typing import Any

from benchmarks import harness, tables
from benchmarks.processes import cost

_READ = "import sys, joblib, pandas as pd; table = pd.read_csv(sys.argv[1], keep_default_na=False)"
_MODEL = """
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True, token_pattern=sys.argv[2])
model = make_pipeline(words, LogisticRegression(class_weight="balanced", max_iter=1000))
"""
_EVALUATE = """
from sklearn.model_selection import GroupKFold, cross_val_predict
groups, y = table.get("group", table.recipient), table.recipient_gender
cross_val_predict(model, table.text, y, groups=groups, cv=GroupKFold(5), method="predict_proba")
"""
_PREDICT = """
table.assign(p=joblib.load("rival").predict_proba(table.text)[:, 0]).to_csv("rival.csv")
"""
_SENTENCE = "Good morning, madam, the letter came by train"
_EXPLAIN = f"""
import joblib
words = {_SENTENCE!r}.split()
texts = [" ".join(words[:i] + words[i + 1 :]) for i in range(len(words) + 1)]
p = joblib.load("rival").predict_proba(texts)[:, 0]
print(dict(zip(words, p[-1] - p)))
"""
#: Each command's arguments and its script. That is given the table, and the pattern of a word.
COMMANDS = {
    "evaluate": (["{}"], _READ + _MODEL + _EVALUATE),
    "train": (
        ["{}", "--out", "model"],
        _READ + _MODEL + "joblib.dump(model.fit(table.text, table.recipient_gender), 'rival')",
    ),
    "predict": (
        ["model", "{}", "--out", "out.csv"],
        _READ + _PREDICT,
    ),
    "explain": (["model", _SENTENCE], _EXPLAIN),
}
TABLES = [("lines", 5_000), ("lines", 100_000), ("letters", 7_000), ("chat", 100_000)]
_JAPANESE = r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+"


def measure(repeats: int) -> dict[str, Any]:
    """Run each command and its script in turn, and keep the least of their times."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, size in [*TABLES, ("lines", 1_000_000)]:
            file, word = tables.written(folder, name, size), _JAPANESE if name == "chat" else r"\w+"
            for command in COMMANDS if (name, size) in TABLES else ["evaluate"]:
                arguments, script = COMMANDS[command]
                lines = [["-m", "rplib", command, *(each.format(file) for each in arguments)]]
                if (name, size) in TABLES:
                    lines.append(["-c", script, file, word])
                rounds = [[cost(folder, line) for line in lines] for _ in range(repeats)]
                ours, *theirs = map(min, zip(*rounds, strict=True))
                row = {"command": command, "table": name, "messages": size}
                row |= {"seconds": ours.seconds, "peak_gb": ours.peak_gb}
                for each in theirs:
                    row |= {"seconds_rival": each.seconds, "ratio": each.seconds / ours.seconds}
                rows.append(row)
                print(row, file=sys.stderr)
    return {"repeats": repeats, "cases": rows}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    harness.main(parser, measure)
