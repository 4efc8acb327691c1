"""Write the commit into a wheel, so that records made on Colab name it too."""

import runpy
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CommitHook(BuildHookInterface):
    """Add one file to the wheel's copy of the book's sources."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """Ask git, with the code that a clone uses."""
        module = runpy.run_path(str(Path(self.root, "rplib/commit.py")))
        if version != "editable" and (commit := module["commit"](Path(self.root))):
            self._scratch = tempfile.TemporaryDirectory()
            file = Path(self._scratch.name, module["FILE"])
            file.write_text(commit, encoding="ascii")
            build_data["force_include"][str(file)] = f"rplib/_source/{file.name}"
