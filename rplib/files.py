"""Where rplib keeps things, and how it writes them without leaving half a file."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from pickle import UnpicklingError
from zipfile import BadZipFile

import platformdirs

from rplib.errors import InputError

_PACKAGE = Path(__file__).parent
IN_CHECKOUT = not (_PACKAGE / "_source").is_dir()
#: The folder that holds ``book/``, ``notebooks/`` and ``results/``. A wheel carries a copy.
SOURCE = _PACKAGE.parent if IN_CHECKOUT else _PACKAGE / "_source"
#: What the readers of the cache raise for a file that is missing, cut short or overwritten.
DAMAGED = (OSError, ValueError, LookupError, TypeError, EOFError, BadZipFile, UnpicklingError)


def cache(name: str) -> Path:
    """Return a folder of the user's cache, which ``RPLIB_CACHE`` moves. Only they can open it."""
    if not os.environ.get("RPLIB_CACHE"):
        private(_cache_root())
    return private(_cache_root() / name)


def private(folder: Path) -> Path:
    """Make a folder if need be, and close it to other users."""
    folder.mkdir(0o700, parents=True, exist_ok=True)
    with suppress(OSError):  # it is someone else's, or its drive has no permissions
        folder.chmod(0o700)
    return folder


@contextmanager
def atomic(path: Path, secret: bool = False) -> Iterator[Path]:
    """Yield a scratch path, then move the file or folder written there into place.

    It gets the permissions of what it replaces. Only its owner can read one that is ``secret``, or
    in the cache.
    """
    target = path.resolve()
    secret = secret or target.is_relative_to(_cache_root().resolve())
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=target.parent) as scratch:
        draft = Path(scratch) / target.name
        yield draft
        files = list(draft.iterdir()) if draft.is_dir() else [draft]
        for file in files:
            with file.open("r+b") as written:
                os.fsync(written.fileno())
        with suppress(OSError):
            for each in {draft, *files} if secret else ():
                each.chmod(0o700 if each.is_dir() else 0o600)
            if target.is_file() and not secret:
                shutil.copymode(target, draft)
        draft.replace(target)


def destination(out: str | Path) -> Path:
    """Return the path that a user gave for a result, unless it is empty."""
    if not str(out).strip():
        raise InputError("The name to write to is empty. Give a path.")
    return Path(out)


def _cache_root() -> Path:
    return Path(os.environ.get("RPLIB_CACHE") or platformdirs.user_cache_dir("rplib")).expanduser()
