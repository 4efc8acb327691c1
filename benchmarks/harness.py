"""What every benchmark shares: its data, a clean process for each contender, and the report."""

import argparse
import json
import multiprocessing
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from datetime import date
from typing import Any

import pandas as pd

from rplib import corpora
from rplib.errors import InputError
from rplib.models.trainer import hardware
from rplib.runs.execute import environment
from rplib.runs.run import Run
from rplib.runs.spec import RunSpec

TARGET = "recipient_gender"


def run(corpus: str) -> Run:
    """Return a corpus under the published protocol."""
    return Run(RunSpec(corpus, protocol="published"), corpora.load(corpus))


def isolated(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function in a new process, so that no contender gains from another's tuning."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["benchmarks.trainer"])
    with ProcessPoolExecutor(1, context) as pool:
        return pool.submit(function, *arguments).result()


def main(parser: argparse.ArgumentParser, measure: Callable[..., dict[str, Any]]) -> None:
    """Run a benchmark, and print its cases as a table or as one JSON object."""
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    options = vars(parser.parse_args())
    as_json = options.pop("json")
    try:
        result = measure(**options)
    except InputError as error:
        sys.exit(str(error))
    result |= {"date": str(date.today()), **environment(), **hardware.describe()}
    if as_json:
        print(json.dumps(result, indent=1))
    else:
        print(pd.DataFrame(result.pop("cases")).round(3).to_string(index=False))
        print(*(f"{name}: {value}" for name, value in result.items()), sep="\n")
