"""Where rplib keeps things, and how it writes them without leaving half a file."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parent
IN_CHECKOUT = not (_PACKAGE / "_source").is_dir()
#: The folder that holds ``book/``, ``notebooks/`` and ``results/``. A wheel carries a copy.
SOURCE = _PACKAGE.parent if IN_CHECKOUT else _PACKAGE / "_source"


def cache(name: str) -> Path:
    """Return a folder of the user's cache, which ``RPLIB_CACHE`` moves."""
    root = os.environ.get("RPLIB_CACHE") or platformdirs.user_cache_dir("rplib")
    folder = Path(root).expanduser() / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def atomic(destination: Path) -> Iterator[Path]:
    """Yield a scratch path, then move the file or folder written there into place."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=destination.parent) as scratch:
        draft = Path(scratch) / destination.name
        yield draft
        for file in draft.iterdir() if draft.is_dir() else [draft]:
            with file.open("r+b") as written:
                os.fsync(written.fileno())
        draft.replace(destination)
