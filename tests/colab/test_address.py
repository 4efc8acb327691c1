"""The book's address on GitHub, and what is promised about versions."""

import os
import re
import subprocess
import tomllib

import nbformat
import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import rplib
from rplib.files import SOURCE
from rplib.publishing import builder, colab

UNSET = {"repository": {"branch": "main"}}


def git(folder, *arguments):
    return subprocess.check_output(["git", *map(str, arguments)], cwd=folder, text=True)


@pytest.fixture
def clone(tmp_path):
    (folder := tmp_path / "clone").mkdir()
    git(folder, "init", "--quiet")
    return folder


@pytest.mark.parametrize(
    ("remote", "name"),
    [
        ("https://github.com/ada/book.git", "ada/book"),
        ("https://user:token@github.com/ada/my.book/", "ada/my.book"),
        ("git@github.com:ada/book.git", "ada/book"),
        ("ssh://git@github.com:22/ada/book", "ada/book"),
        ("https://gitlab.com/ada/book.git", None),
        ("https://notgithub.com/ada/book.git", None),
        ("/srv/github.com/ada/book", None),
    ],
)
def test_a_remote_gives_an_address_only_if_it_is_on_github(clone, remote, name):
    git(clone, "remote", "add", "origin", remote)
    assert colab.find(UNSET, clone) == (name and colab.Repository(name, "main"))


def test_the_configuration_comes_before_the_workflow_and_that_before_the_remotes(
    clone, monkeypatch
):
    git(clone, "remote", "add", "a-friend", "https://github.com/friend/book")
    git(clone, "remote", "add", "origin", "https://github.com/fork/book")
    assert colab.find(UNSET, clone).name == "fork/book"
    (installed := clone / "site-packages").mkdir()
    assert colab.find(UNSET, installed) is None
    monkeypatch.setenv("GITHUB_REPOSITORY", "workflow/book")
    monkeypatch.setenv("GITHUB_REF_NAME", "trunk")
    assert colab.find(UNSET, clone) == colab.Repository("workflow/book", "trunk")
    settings = {"repository": {"url": "https://github.com/named/book", "branch": "v1"}}
    assert colab.find(settings, clone) == colab.Repository("named/book", "v1")
    with pytest.raises(rplib.InputError, match="must be on github"):
        colab.find({"repository": {"url": "https://example.org/a/b", "branch": "v1"}}, clone)


def test_building_never_runs_a_set_up_cell(tmp_path):
    cell = nbformat.v4.new_code_cell("1 / 0", metadata={"tags": ["set-up"]})
    notebook = builder.tidied(nbformat.v4.new_notebook(cells=[cell]))
    notebook.cells[0].source = "1 / 0"
    nbformat.write(notebook, tmp_path / "one.ipynb")
    [done] = builder.executed("smoke", [tmp_path / "one.ipynb"]).values()
    [cell] = builder.tidied(done, colab.Repository("ada/book", "main")).cells
    assert (cell.outputs, '"https://github.com/ada/book@main"' in cell.source) == ([], True)


def test_the_workflow_pushes_the_built_notebooks_where_the_buttons_point(clone, tmp_path):
    job = yaml.safe_load((SOURCE / ".github/workflows/pages.yml").read_text())["jobs"]["build"]
    [script] = [step["run"] for step in job["steps"] if "git push" in step.get("run", "")]
    git(tmp_path, "init", "--quiet", "--bare", "hub")
    git(clone, "remote", "add", "origin", tmp_path / "hub")
    (clone / ".gitignore").write_text("_build/\n")
    (built := clone / "_build/html/_sources/notebooks").mkdir(parents=True)
    for name in "kappa.ipynb", "../index.ipynb", "page.md":
        (built / name).touch()
    environment = os.environ | job["env"] | {"RUNNER_TEMP": str(tmp_path)}
    subprocess.run(["bash", "-ec", script], cwd=clone, env=environment, check=True)
    pushed = git(tmp_path / "hub", "ls-tree", "-r", "--name-only", job["env"]["RPLIB_COLAB_BRANCH"])
    assert pushed.split() == ["index.ipynb", "notebooks/kappa.ipynb"]


def test_each_lower_bound_is_a_version_that_is_tested():
    tested = {}
    for file in "constraints.txt", "tests/colab/versions.txt":
        pins = re.findall(r"^(\S+)==(\S+)", (SOURCE / file).read_text(), re.M)
        tested |= {canonicalize_name(name): version for name, version in pins}
    project = tomllib.loads((SOURCE / "pyproject.toml").read_text())["project"]
    for needed in map(Requirement, project["dependencies"]):
        [bound] = [each.version for each in needed.specifier if each.operator == ">="]
        assert f"{tested[needed.name]}.".startswith(f"{bound}."), needed
