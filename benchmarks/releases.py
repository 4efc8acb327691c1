"""Time ``pan`` and ``book`` beside version 0.3.0, which comes from this clone and needs skops."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import nbformat

from benchmarks import harness
from benchmarks.processes import Cost, cost
from rplib import corpora
from rplib.corpora.archives import Archive
from rplib.files import SOURCE

EARLIER = "31681bc"


def _run(source: Path, *arguments: object) -> Cost:
    variables = {"PYTHONPATH": str(source), "RPLIB_CACHE": str(source / ".cache")}
    return cost(source, ["-m", "rplib", *arguments], variables=variables)


def _pan(source: Path, system: str) -> dict[str, float]:
    archives = [corpora.card(name).source for name in ("pan15-en", "pan15-en-test")]
    training, test = (each.fetch().resolve() for each in archives if isinstance(each, Archive))
    trained = _run(source, "pan", "train", training, "--out", "english", "--system", system)
    answered = _run(source, "pan", "predict", "english", test, "--out", "answers")
    scores = json.loads(_run(source, "pan", "score", test, "answers", "--json").printed)
    return {"seconds": trained.seconds + answered.seconds, "score": scores["global"]}


def _without_new_chapters(today: Path, earlier: Path) -> None:
    """Leave only the prose of the chapters that the earlier book lacks. Other pages link to it."""
    for file in today.glob("notebooks/*.ipynb"):
        if not (earlier / "notebooks" / file.name).exists():
            notebook = nbformat.read(file, 4)
            notebook.cells = [cell for cell in notebook.cells if cell.cell_type == "markdown"]
            nbformat.write(notebook, file)


def measure() -> dict[str, Any]:
    """Run each version from a folder of its own."""
    with tempfile.TemporaryDirectory() as folder:
        earlier, today = Path(folder, "earlier"), Path(folder, "today")
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", SOURCE, earlier], check=True)
        subprocess.run(["git", "checkout", "--quiet", EARLIER], cwd=earlier, check=True)
        shutil.copytree(SOURCE, today, ignore=shutil.ignore_patterns(".*", "_build", "dist"))
        for source in earlier, today:
            subprocess.run([sys.executable, "-m", "compileall", "-q", source / "rplib"], check=True)
        _without_new_chapters(today, earlier)
        rival = {f"{name}_rival": each for name, each in _pan(earlier, "ours").items()}
        cases: list[dict[str, Any]] = [
            {"work": f"pan, {n}", **_pan(today, n), **rival} for n in ("ours", "ours:light")
        ]
        rival = {"seconds_rival": _run(earlier, "book").seconds}
        for work in "book", "book, after a change to one chapter":
            cases.append({"work": work, "seconds": _run(today, "book").seconds, **rival})
            changed = nbformat.read(file := today / "notebooks/kappa.ipynb", 4)
            changed.cells.append(nbformat.v4.new_markdown_cell("One more sentence."))
            nbformat.write(changed, file)
    return {"cases": [each | {"ratio": each["seconds_rival"] / each["seconds"]} for each in cases]}


if __name__ == "__main__":
    harness.main(argparse.ArgumentParser(description=__doc__), measure)
