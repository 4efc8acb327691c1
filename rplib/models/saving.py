"""Save a trained profiler in one file, and load it without running any code from that file."""

import re
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from rplib.errors import InputError
from rplib.files import atomic
from rplib.models import MODELS
from rplib.models.counts import Counts
from rplib.models.encoders import FineTunedEncoder, FineTunedEstimates, FrozenEncoder
from rplib.models.features import SharedLayer
from rplib.models.profiler import Profiler

FORMAT = 1
_MARK = b"rplib model, format "
_MAX_BYTES = 8 * 1024**3
#: The core's classes, under the names that saved files give them. A model's entry adds its own.
_SAVED_CLASSES = {
    "rplib.models.counts.Counts": Counts,
    "rplib.models.encoders.FineTunedEncoder": FineTunedEncoder,
    "rplib.models.encoders.FineTunedEstimates": FineTunedEstimates,
    "rplib.models.encoders.FrozenEncoder": FrozenEncoder,
    "rplib.models.features.SharedLayer": SharedLayer,
    "rplib.models.profiler.Profiler": Profiler,
}
_ALSO_TRUSTED = ["numpy.dtype", "sklearn.tree._tree.Tree"]
# How skops names an object's class in its schema. A quotation mark inside a string has a backslash.
_CLASS = re.compile(r'"__class__": "(\w+)",\s*"__module__": "(rplib[\w.]*)"')


def _skops() -> Any:
    """Import skops without torch, which its walk through scikit-learn's packages would load."""
    bridge, modules = "sklearn.externals.array_api_compat.torch", cast(dict, sys.modules)
    modules.setdefault(bridge, None)
    try:
        import skops.io

        return skops.io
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
        dumped = draft.with_name(f"{draft.name}.skops")
        _skops().dump(profiler, dumped, compression=ZIP_DEFLATED, compresslevel=1)
        stored_names = {today: stored for stored, today in _names_today().items()}
        _renamed(dumped, draft, stored_names).replace(draft)
        with ZipFile(draft, "a") as archive:
            archive.comment = _MARK + b"%d" % FORMAT


def load(model: str | Path | Profiler) -> Profiler:
    """Open a saved model. One that names a class outside a short list is refused.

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
    names = _names_today()
    try:
        with TemporaryDirectory() as scratch:
            readable = _renamed(path, Path(scratch, "model"), names)
            profiler = _skops().load(readable, trusted=[*names.values(), *_ALSO_TRUSTED])
    except InputError:
        raise
    except Exception as error:  # a damaged archive can fail in any of its readers
        cause = str(error).partition("\n")[0]
        raise InputError(f"{path} is damaged or unsafe, and was not loaded: {cause}") from error
    if not isinstance(profiler, Profiler):
        raise InputError(f"{path} holds no profiler. Make one with `rplib train`.")
    return profiler


def _names_today() -> dict[str, str]:
    """Map each stored name of a class to where that class is now."""
    classes = dict(_SAVED_CLASSES)
    for entry in MODELS.values():
        classes.update(entry.saved_classes)
    return {stored: f"{each.__module__}.{each.__name__}" for stored, each in classes.items()}


def _renamed(archive: Path, copy: Path, names: Mapping[str, str]) -> Path:
    """Return a skops archive with its classes renamed: itself, unless that takes a ``copy``."""

    def rename(match: re.Match[str]) -> str:
        old = f"{match[2]}.{match[1]}"
        if names.get(old, old) == old:
            return match[0]
        module, _, name = names[old].rpartition(".")
        return f'"__class__": "{name}", "__module__": "{module}"'

    with ZipFile(archive) as source:
        schema = source.read("schema.json").decode()
        if (changed := _CLASS.sub(rename, schema)) == schema:
            return archive
        with ZipFile(copy, "w", ZIP_DEFLATED, compresslevel=1) as target:
            target.writestr("schema.json", changed)
            for member in sorted(set(source.namelist()) - {"schema.json"}):
                with source.open(member) as old, target.open(member, "w", force_zip64=True) as new:
                    shutil.copyfileobj(old, new)
    return copy


def _format(path: Path) -> int | None:
    try:
        with ZipFile(path) as archive:
            return int(archive.comment.removeprefix(_MARK))
    except (BadZipFile, OSError, ValueError):
        return None
