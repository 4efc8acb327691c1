"""Find a corpus's archive, or download it from its publisher."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from zipfile import ZipFile

from rplib.errors import InputError
from rplib.files import cache


@dataclass(frozen=True)
class Archive:
    """A published file. ``sha256`` is None where the publisher fixes no bytes."""

    name: str
    url: str | None = None
    sha256: str | None = None

    @classmethod
    def of_commit(cls, name: str, repository: str, commit: str) -> Self:
        """GitHub builds this zip on demand and promises no checksum. The commit fixes its files."""
        return cls(name, f"https://github.com/{repository}/archive/{commit}.zip")

    def find(self) -> Path | None:
        """Return the copy in ``RPLIB_DATA``, or else an earlier download."""
        folders = [os.environ.get("RPLIB_DATA"), cache("downloads")]
        copies = (Path(folder).expanduser() / self.name for folder in folders if folder)
        return next((copy for copy in copies if copy.is_file()), None)

    def fetch(self) -> Path:
        """Return the file. Only a copy in ``RPLIB_DATA`` is exempt from the checksum."""
        found = self.find()
        if found and (found.parent != cache("downloads") or not self.url):
            return found
        if not self.url:
            raise InputError(f"{self.name} has no publisher to download from. {self.remedy}")
        import pooch

        checksum = self.sha256 and f"sha256:{self.sha256}"
        try:
            return Path(
                pooch.retrieve(self.url, checksum, self.name, cache("downloads"), progressbar=True)
            )
        except ValueError as error:
            raise InputError(f"The download fails its checksum. {self.remedy}") from error
        except OSError as error:
            cause = type(error).__name__
            raise InputError(f"The download failed ({cause}). {self.remedy}") from error

    @property
    def remedy(self) -> str:
        """Say which file goes where."""
        folder = os.environ.get("RPLIB_DATA") or "a folder, and set RPLIB_DATA to that folder"
        return f"Save {self.url or 'a copy'} as {self.name} in {folder}."


def member(files: ZipFile, path: str) -> str:
    """Find a repository's file in its zip, which may have one more folder on top."""
    for name in files.namelist():
        if path in (name, name.partition("/")[2]):
            return name
    raise LookupError(f"it has no {path}")
