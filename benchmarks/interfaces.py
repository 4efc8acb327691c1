"""Time the commands that have no rival, from the command line, from Python and in a notebook."""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import Any

import nbformat

from benchmarks import harness, tables
from benchmarks.processes import cost

#: Each table's size, and that of the smaller one which is rewritten. That takes English only.
SIZES = {"lines": (50_000, 1_000), "letters": (3_000, 40), "chat": (50_000, 0)}


def _jobs(folder: str, name: str) -> dict[str, tuple[list[str], dict[str, str]]]:
    """Make what the jobs read, and return each one's command with its arguments, and options."""
    size, few = SIZES[name]
    file = tables.written(folder, name, size)
    for model in "tfidf", "other-party" if name != "letters" else "chance":
        answers = ["--model", model, "--predictions", f"{model}.csv"]
        cost(folder, ["-m", "rplib", "evaluate", file, *answers])
    jobs = {
        "evaluate": (["evaluate", file], {}),
        "evaluate --control": (["evaluate", file], {"control": "room"}),
        "evaluate --mask": (["evaluate", file], {"mask": "identifiers"}),
        "compare": (["compare", "tfidf.csv", f"{model}.csv"], {}),
        "study": (["study", file], {"out": "report"}),
    }
    if few:
        cost(folder, ["-m", "rplib", "train", file, "--out", "model"])
        rewritten = ["protect", "model", tables.written(folder, name, few)]
        jobs["protect"] = rewritten, {"out": "out.csv"}
    return jobs


def measure() -> dict[str, Any]:
    """Run each job once through each interface. A notebook's time is that of its one cell."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, (size, few) in SIZES.items():
            for job, ((command, *given), options) in _jobs(folder, name).items():
                flags = [f"--{option}={value}" for option, value in options.items()]
                call = f"import rplib; print(rplib.{command}(*{given}, **{options}))"
                notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(call)])
                nbformat.write(notebook, path := Path(folder, "job.ipynb"))
                cost(folder, ["-m", "papermill", path, path, "--kernel", "python3"])
                line = cost(folder, ["-m", "rplib", command, *given, *flags])
                rows.append(
                    {"job": job, "table": name, "messages": few if job == "protect" else size}
                    | {"command_line": line.seconds, "python": cost(folder, ["-c", call]).seconds}
                    | {"notebook": nbformat.read(path, 4).cells[0].metadata.papermill.duration}
                    | {"peak_gb": line.peak_gb}
                )
                print(rows[-1], file=sys.stderr)
    return {"cases": rows}


if __name__ == "__main__":
    harness.main(argparse.ArgumentParser(description=__doc__), measure)
