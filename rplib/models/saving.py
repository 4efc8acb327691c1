"""Save a trained profiler in one file, and load it without running any code from that file."""

import sys
from importlib import import_module
from pathlib import Path
from typing import Any, cast
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from rplib.errors import InputError
from rplib.files import atomic
from rplib.models.profiler import Profiler

FORMAT = 1
_MARK = b"rplib model, format "
_MAX_BYTES = 8 * 1024**3
# Saved files name these classes, so a class that moves needs an entry under its old name.
_OURS = {
    "counts": "Counts",
    "encoders": "FineTunedEncoder FrozenEncoder",
    "features": "ContentWords Habits MeanOfLines OpenTopics SharedLayer Topics UnitSpread",
    "heads": "EvenRidge NearestProfile",
    "profiler": "Profiler",
}
_TRUSTED = [
    *(f"rplib.models.{module}.{name}" for module, names in _OURS.items() for name in names.split()),
    "numpy.dtype",
    "sklearn.tree._tree.Tree",
]


def _skops() -> Any:
    """Import skops without torch, which its walk through scikit-learn's packages would load."""
    bridge, modules = "sklearn.externals.array_api_compat.torch", cast(dict, sys.modules)
    modules.setdefault(bridge, None)
    try:
        return import_module("skops.io")
    finally:
        if modules[bridge] is None:
            del modules[bridge]


def check_writable(path: Path) -> None:
    """Refuse to replace anything but a saved model."""
    if path.exists() and _format(path) is None:
        raise InputError(f"{path} exists and is not a saved model. Choose another name.")


def save(profiler: Profiler, path: Path) -> None:
    """Write a skops archive, whole or not at all, with the format in its zip comment."""
    check_writable(path)
    with atomic(path) as draft:
        _skops().dump(profiler, draft, compression=ZIP_DEFLATED, compresslevel=1)
        with ZipFile(draft, "a") as archive:
            archive.comment = _MARK + b"%d" % FORMAT


def load(model: str | Path | Profiler) -> Profiler:
    """Open a saved model. One that names a class outside a short list is refused."""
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
    io = _skops()
    try:
        profiler = io.load(path, trusted=_TRUSTED)
    except InputError:
        raise
    except Exception as error:  # a damaged archive can fail in any of its readers
        cause = str(error).partition("\n")[0]
        raise InputError(f"{path} is damaged or unsafe, and was not loaded: {cause}") from error
    if not isinstance(profiler, Profiler):
        raise InputError(f"{path} holds no profiler. Make one with `rplib train`.")
    return profiler


def _format(path: Path) -> int | None:
    try:
        with ZipFile(path) as archive:
            return int(archive.comment.removeprefix(_MARK))
    except (BadZipFile, OSError, ValueError):
        return None
