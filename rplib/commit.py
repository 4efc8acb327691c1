"""Name the commit of ``rplib`` that is running, for the manifests of records."""

import shutil
import subprocess
from pathlib import Path

#: Where a wheel keeps the commit that it was built from, within its copy of the sources.
FILE = "COMMIT"


def commit(source: Path) -> str | None:
    """Return a wheel's commit, or a clone's with ``-dirty`` if it has changes, or else None."""
    if (source / FILE).is_file():
        return (source / FILE).read_text(encoding="ascii")
    return git(source, "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*") or None


def git(source: Path, *arguments: str) -> str:
    """Return what git says of a folder that is a clone, and of any other nothing."""
    # An installed copy may lie inside some other project's clone, which git would speak of.
    if not (source / ".git").exists() or not shutil.which("git"):
        return ""
    answer = subprocess.run(["git", *arguments], cwd=source, capture_output=True, text=True)
    return answer.stdout.strip()
