"""Find the book's address on GitHub, and write it into what Colab needs."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rplib.commit import git
from rplib.errors import InputError

_ON_GITHUB = re.compile(
    r"(?:\w+://)?(?:[^@/]+@)?(?:www\.)?github\.com(?::\d+)?[:/]([\w-]+/[\w.-]+?)(?:\.git)?/?"
)
_SET_UP = """\
# On Colab, install rplib: from its wheel if you have uploaded one, or else from GitHub.
import sys
from importlib.util import find_spec
from pathlib import Path

repository = "{}"
if "google.colab" in sys.modules and not find_spec("rplib"):
    source = next(Path().glob("rplib-*.whl"), repository and f"git+{{repository}}")
    if not source:
        raise RuntimeError(
            "Upload the file that `make wheel` writes, or set `repository` above to the book's "
            "address on GitHub. Then run this cell again."
        )
    %pip install --quiet "{{source}}\""""


@dataclass(frozen=True)
class Repository:
    """A branch on GitHub. ``name`` is the owner and the repository, with a slash between."""

    name: str
    branch: str

    @property
    def url(self) -> str:
        """The repository's page."""
        return f"https://github.com/{self.name}"


def configured(settings: dict[str, Any]) -> Repository | None:
    """Return the repository that ``_config.yml`` names, if it names one."""
    if not (url := settings["repository"].get("url")):
        return None
    if not (match := _ON_GITHUB.fullmatch(url)):
        raise InputError("repository.url in _config.yml must be on github.com, or be left out.")
    return Repository(match[1], settings["repository"]["branch"])


def find(settings: dict[str, Any], source: Path) -> Repository | None:
    """Take the address from the configuration, or GitHub Actions, or the remotes of a clone."""
    branch = settings["repository"]["branch"]
    return configured(settings) or _of_workflow(branch) or _of_clone(source, branch)


def set_up_cell(repository: Repository | None) -> str:
    """Return the code that installs ``rplib`` on Colab."""
    return _SET_UP.format(f"{repository.url}@{repository.branch}" if repository else "")


def buttons(repository: Repository | None) -> dict[str, Any]:
    """Return Jupyter Book's settings for launch buttons. With no address there are none.

    A button opens a notebook on GitHub. ``RPLIB_COLAB_BRANCH`` names a branch that holds the built
    notebooks, which unlike the sources have the address in them.
    """
    if not repository:
        return {"launch_buttons": {}}
    branch = os.environ.get("RPLIB_COLAB_BRANCH") or repository.branch
    return {
        "repository": {"url": repository.url, "branch": branch},
        "launch_buttons": {"colab_url": "https://colab.research.google.com"},
    }


def _of_workflow(branch: str) -> Repository | None:
    server = os.environ.get("GITHUB_SERVER_URL", "https://github.com")
    match = _ON_GITHUB.fullmatch(f"{server}/{os.environ.get('GITHUB_REPOSITORY', '')}")
    # In a pull request the ref's name is no branch, and the base is.
    ref = os.environ.get("GITHUB_BASE_REF") or os.environ.get("GITHUB_REF_NAME")
    return Repository(match[1], ref or branch) if match else None


def _of_clone(source: Path, branch: str) -> Repository | None:
    remotes = [line.split()[:2] for line in git(source, "remote", "-v").splitlines()]
    for _, url in sorted(remotes, key=lambda remote: remote[0] != "origin"):
        if match := _ON_GITHUB.fullmatch(url):
            return Repository(match[1], branch)
    return None
