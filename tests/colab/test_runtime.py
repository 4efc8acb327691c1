"""The wheel on Colab's library versions, in kernels that have a stand-in for ``google.colab``."""

import json
import os
import re
import subprocess
import sys
import zipfile
from importlib.metadata import distributions
from pathlib import Path

import nbformat
import papermill
import pytest
from packaging.utils import canonicalize_name
from packaging.version import Version

from rplib.commit import commit
from rplib.corpora.simulated import Simulation
from rplib.files import SOURCE

pytestmark = pytest.mark.colab
HERE, BASE = Path(__file__).parent, SOURCE / ".venv/colab"
PACKAGES = "lib/python3.13/site-packages"
VERSIONS = dict(re.findall(r"^(\S+)==(\S+)", (HERE / "versions.txt").read_text(), re.M))
DATA = os.environ.get("RPLIB_DATA", "")
CHAPTERS = ["formalisation", "preprocessing", "fine_tuning", "transfer", "gender_gaps", "kappa"]


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    """A new Colab machine, with the wheel uploaded, on which a chapter's first cell has run.

    Colab's libraries stay in an environment below this one, which so holds just what pip changes.
    """
    root = tmp_path_factory.mktemp("colab")
    subprocess.run([BASE / "bin/python", "-m", "venv", root / "env"], check=True)
    (root / "env" / PACKAGES / "colab.pth").write_text(f"{BASE / PACKAGES}\n{HERE / 'stand_in'}\n")
    command = [str(root / "env/bin/python"), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    kernel = {
        "argv": [*command, "--ext=google.colab"],
        "display_name": "Colab",
        "language": "python",
    }
    (root / "kernels/python3").mkdir(parents=True)
    (root / "kernels/python3/kernel.json").write_text(json.dumps(kernel))

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JUPYTER_PATH", str(root))
        patch.setenv("PYTHONDONTWRITEBYTECODE", "1")
        set_up = nbformat.read(SOURCE / "notebooks/kappa.ipynb", 4)
        set_up.cells[2:] = [nbformat.v4.new_code_cell("import rplib")]
        with pytest.raises(papermill.PapermillExecutionError, match="make wheel"):
            papermill.execute_notebook(set_up, None, cwd=root)
        subprocess.run([sys.executable, "-m", "build", "--wheel", "-o", root, SOURCE], check=True)
        papermill.execute_notebook(set_up, None, cwd=root)
        yield root


@pytest.fixture(autouse=True)
def as_on_colab(monkeypatch, tmp_path):
    """Let the wheel's own records be found, and let nothing more be installed."""
    monkeypatch.delenv("RPLIB_RESULTS")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def test_installing_upgrades_nothing_and_replaces_only_what_builds_pages(machine):
    added = distributions(path=[str(machine / "env" / PACKAGES)])
    added = {canonicalize_name(each.name): each.version for each in added}
    replaced = added.keys() & VERSIONS.keys()
    assert "rplib" in added
    assert replaced <= {"sphinx", "alabaster", "markdown-it-py"}
    assert all(Version(added[name]) < Version(VERSIONS[name]) for name in replaced)


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_runs_and_draws_its_figures(machine, tmp_path, name):
    done = papermill.execute_notebook(SOURCE / f"notebooks/{name}.ipynb", None, cwd=tmp_path)
    figures = [each for each in outputs(done) if "image/png" in each.get("data", {})]
    assert figures
    assert all(each.metadata["image/png"]["alt"] for each in figures)
    assert "Warning" not in "".join(each.get("text", "") for each in outputs(done))


def test_corpora_splits_and_records_pass_their_own_tests_there(machine, tmp_path, monkeypatch):
    monkeypatch.delenv("PIP_NO_INDEX")
    python = [machine / "env/bin/python", "-m"]
    subprocess.run(
        [*python, "pip", "install", "--target", tmp_path / "lib", "hypothesis"], check=True
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "lib"), "RPLIB_DATA": DATA}
    tests = ["tests/corpora", "tests/test_protocols.py", "tests/runs/test_records.py"]
    subprocess.run([*python, "pytest", "-q", *tests], cwd=SOURCE, env=environment, check=True)


def test_a_report_builds(machine, tmp_path):
    Simulation(0.5).table().to_csv(tmp_path / "mine.csv")
    study = [machine / "env/bin/rplib", "study", "mine.csv", "--out", "report"]
    subprocess.run(study, cwd=tmp_path, check=True)
    manifests = [json.loads(m.read_text()) for m in tmp_path.glob("home/**/manifest.json")]
    assert {each["commit"] for each in manifests} == {commit(SOURCE)}
    assert "The messages reveal" in (tmp_path / "report/index.html").read_text()


def test_the_papers_notebook_leaves_only_records_and_the_book_on_drive(
    machine, tmp_path, monkeypatch
):
    (cloud := tmp_path / "cloud/MyDrive").mkdir(parents=True)
    monkeypatch.setenv("STAND_IN_DRIVE", str(cloud.parent))
    parameters = {"profile": "smoke", "folder": str(tmp_path / "drive/MyDrive/paper")}
    source = SOURCE / "notebooks/paper_on_colab.ipynb"
    done = papermill.execute_notebook(source, None, parameters, cwd=tmp_path)

    flushed, announced = (json.dumps(each) for each in done.cells[-1].outputs[-2:])
    assert ("Flushed" in flushed, "book.zip" in announced) == (True, True)
    assert sorted(os.listdir(cloud / "paper")) == ["book.zip", "data", "results"]  # noqa: PTH208
    promised = int(re.search(r"under (\d+) MB", source.read_text())[1])
    assert sum(file.stat().st_size for file in cloud.rglob("*")) < promised * 1e6
    with zipfile.ZipFile(cloud / "paper/book.zip") as book:
        assert b"nothing above is about real people" in book.read("index.html")
