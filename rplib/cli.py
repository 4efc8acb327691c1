"""Arguments in, one library call, a table or JSON out."""

import argparse
import errno
import json
import logging
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import Any

import rplib


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    options = vars(_parser().parse_args(argv))
    command, as_json = options.pop("command"), options.pop("json", False)
    options = dict(options.pop("set", [])) | options
    logging.basicConfig(format="%(message)s")
    logging.getLogger("rplib").setLevel(logging.INFO)
    try:
        with redirect_stdout(sys.stderr):
            result = getattr(rplib, command)(**options)
    except rplib.InputError as error:
        print(f"rplib: {error}", file=sys.stderr)
        return 1
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        remedy = "Make room on the disk" if full else "Check the path and its permissions"
        print(f"rplib: {error}. {remedy}, then run again. No record is lost.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("rplib: interrupted. Run the same command to go on.", file=sys.stderr)
        return 130
    if as_json:
        print(
            json.dumps(json.loads(json.dumps(result), parse_constant=lambda _nan: None), indent=1)
        )
    else:
        print(_PRINTERS[command](result))
    problems = result["unavailable"] if command == "run" else {}
    for corpus, problem in problems.items():
        print(f"rplib: skipped the runs that need {corpus}. {problem}", file=sys.stderr)
    return 1 if problems else 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("rplib", description=rplib.__doc__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(
            name, help=summary, description=summary, argument_default=argparse.SUPPRESS
        )

    book = add("book", "execute the notebooks and build the book")
    run = add("run", "make the records that a profile lacks; resumes")
    describe = add("describe", "count a corpus's messages, people and attributes")
    evaluate = add("evaluate", "train a model and score it on held-out people")
    for command in book, run:
        command.add_argument("--profile", help="smoke, default or paper (default: default)")
    for command in describe, evaluate:
        command.add_argument("corpus", help="swda, mdc, tic, pdnc, simulated, or a message table")
    for command in run, describe, evaluate:
        command.add_argument("--json", action="store_true", help="print one JSON object")
    book.add_argument("--out", metavar="DIR", help="where the pages go (default: _build/html)")
    run.add_argument("--dry-run", action="store_true", help="only list what is missing")
    evaluate.add_argument("--target", help="attribute to predict (default: recipient_gender)")
    evaluate.add_argument("--model", help="tfidf (default), minilm, bert:probe, owner/model, ...")
    evaluate.add_argument("--protocol", help="strict (default) or published")
    evaluate.add_argument("--seed", type=int, help="of the split and of training (default: 0)")
    evaluate.add_argument(
        "--set", type=setting, action="append", metavar="NAME=VALUE", help="change a hyperparameter"
    )
    return parser


def setting(text: str) -> tuple[str, Any]:
    """Parse ``NAME=VALUE``. On a ValueError argparse reports an invalid setting."""
    name, value = text.split("=")
    return name, json.loads(value.lower())


def _description(result: dict[str, Any]) -> str:
    counts = {name: n for name, n in result.items() if isinstance(n, int | float) and n}
    lines = [f"{name.replace('_', ' '):<18}{n:>10,.0f}" for name, n in counts.items()]
    for name, values in result["attributes"].items():
        shown = ", ".join(f"{value!r} {n:,}" for value, n in values.items())
        lines.append(f"{name}: {shown if len(values) <= 12 else f'{len(values)} values'}")
    return "\n".join(lines)


def _evaluation(result: dict[str, Any]) -> str:
    interval = "{estimate:.3f} ({low:.3f} to {high:.3f})".format_map
    lines = [
        f"{result['test_messages']:,} test messages, {result['test_people']:,} people. "
        f"Chance is {result['chance']:.3f}.",
        f"{'95% intervals':<26}{'by message':<25}by person",
    ]
    for name, by_person in result["by_person"].items():
        lines.append(
            f"{name.replace('_', ' '):<26}{interval(result[name]):<25}{interval(by_person)}"
        )
    lines.append(f"{'pooled balanced accuracy':<26}{interval(result['pooled_balanced_accuracy'])}")
    for cell in result["cells_left_out"]:
        fate = "Pooled within its class" if cell["pooled"] else "Left out of balanced accuracy"
        facts = "{label!r} with other party {other!r} ({people} people, {messages:,} messages)"
        lines.append(f"{fate}: {facts.format_map(cell)}")
    return "\n".join(lines).replace("(nan to nan)", "(no interval)")


def _progress(result: dict[str, Any]) -> str:
    from rplib.runs.spec import RunSpec

    lines = [f"missing: {RunSpec(**spec)}" for spec in result["missing"]]
    return "\n".join([*lines, f"{len(result['recorded'])} recorded, {len(lines)} missing"])


_PRINTERS: dict[str, Any] = {
    "book": "Open {}".format,
    "run": _progress,
    "describe": _description,
    "evaluate": _evaluation,
}
