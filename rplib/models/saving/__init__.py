"""Save a trained profiler as JSON and arrays in one file, and load it without running any code."""

import json
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np

from rplib.errors import InputError
from rplib.files import atomic
from rplib.models.profiler import Profiler
from rplib.models.saving import steps

FORMAT = 2
_MARK = b"rplib model, format "
_MAX_BYTES = 8 * 1024**3


def check_writable(path: Path) -> None:
    """Refuse to replace anything but a saved model."""
    if path.exists() and _format(path) is None:
        raise InputError(f"{path} exists and is not a saved model. Choose another name.")


def save(profiler: Profiler, path: Path) -> None:
    """Write a zip archive, whole or not at all, with the format in its comment."""
    check_writable(path)
    with atomic(path) as draft, ZipFile(draft, "w") as archive:

        def keep(array: np.ndarray) -> str:
            name = f"arrays/{len(archive.filelist)}.npy"
            with archive.open(name, "w", force_zip64=True) as file:
                np.save(file, array, allow_pickle=False)
            return name

        attributes = {
            name: {
                "numeric": name in profiler.numeric_,
                "reads": None if source < 0 else source,
                "head": steps.written(head, keep),
                "calibration": profiler.calibrations_.get(name),
            }
            for name, (source, head) in profiler.heads_.items()
        }
        model = {
            "model": profiler.model,
            "seed": profiler.seed,
            "hyperparameters": profiler.hyperparameters,
            "language": profiler.language_,
            "hidden": profiler.hidden_,
            "features": steps.written(profiler.features_, keep),
            "attributes": attributes,
        }
        with archive.open("model.json", "w", force_zip64=True) as file:
            file.write(json.dumps(model).encode())
        archive.comment = _MARK + b"%d" % FORMAT


def load(model: str | Path | Profiler) -> Profiler:
    """Open a saved model, from this release or any earlier one.

    Parameters
    ----------
    model
        A file that ``rplib train`` saved. A profiler is returned as it is.

    Returns
    -------
    Profiler

    Examples
    --------
    >>> load("model.rplib").profile(["good day, madam"])  # doctest: +SKIP
    """
    if isinstance(model, Profiler):
        return model
    path = Path(model)
    if (version := _format(path)) is None:
        raise InputError(f"{path} is not a saved model. Make one with `rplib train`.")
    if version > FORMAT:
        raise InputError(f"{path} was written by a newer rplib. Upgrade to read it.")
    with ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > _MAX_BYTES:
            raise InputError(f"{path} unpacks to more than the limit of {_MAX_BYTES >> 30} GiB.")
        try:
            if version == 1:
                from rplib.models.saving import format1

                return format1.read(archive)
            return _read(archive)
        except InputError as error:
            raise InputError(f"Cannot load {path}. {error}") from error
        except Exception as error:  # a damaged archive can fail in any of its readers
            cause = f"{type(error).__name__}: {error}".partition("\n")[0]
            raise InputError(f"{path} is damaged ({cause}). Copy it again.") from error


def _read(archive: ZipFile) -> Profiler:
    def step(value: Any) -> Any:
        return steps.read(value, lambda name: np.load(archive.open(name), allow_pickle=False))

    model = json.loads(archive.read("model.json"))
    attributes, hidden = model["attributes"].items(), model["hidden"]
    profiler = Profiler(model["model"], model["seed"], None, **model["hyperparameters"])
    profiler.language_ = model["language"]
    profiler.hidden_ = tuple(hidden) if isinstance(hidden, list) else hidden
    profiler.features_ = step(model["features"])
    profiler.numeric_ = [name for name, each in attributes if each["numeric"]]
    profiler.heads_ = {
        name: (-1 if each["reads"] is None else each["reads"], step(each["head"]))
        for name, each in attributes
    }
    profiler.calibrations_ = {n: by for n, each in attributes if (by := each["calibration"])}
    return profiler


def _format(path: Path) -> int | None:
    try:
        with ZipFile(path) as archive:
            return int(archive.comment.removeprefix(_MARK))
    except (BadZipFile, OSError, ValueError):
        return None
