"""Keep tests and doctests away from the user's cache, records and corpora."""

import os
from pathlib import Path

import pytest

# Small tensors gain nothing from more threads, and lose a great deal on a busy machine.
os.environ.setdefault("OMP_NUM_THREADS", "1")
DATA = os.environ.get("RPLIB_DATA")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Give each test an empty cache, results folder and data folder."""
    (tmp_path / "data").mkdir()
    for name in "cache", "results", "data":
        monkeypatch.setenv(f"RPLIB_{name.upper()}", str(tmp_path / name))
    for name in [name for name in os.environ if name.startswith("GITHUB_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def real_data(monkeypatch):
    """Let a test read the real corpora."""
    if not DATA:
        pytest.skip("RPLIB_DATA names no folder of corpora")
    monkeypatch.setenv("RPLIB_DATA", DATA)
    return Path(DATA)
