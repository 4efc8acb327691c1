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
    if not (source / ".git").exists() or not shutil.which("git"):
        return None
    describe = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    return (
        subprocess.run(describe, cwd=source, capture_output=True, text=True).stdout.strip() or None
    )
