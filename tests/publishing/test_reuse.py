"""A build executes a chapter again if anything that it depends on has changed, and only then."""

import shutil

import nbformat
import pytest

import rplib
from rplib.publishing import builder, kernels, reuse
from rplib.runs.execute import execute
from rplib.runs.profiles import profile
from rplib.runs.records import Store

DRAW = "import secrets; print(secrets.token_hex())"


def written(path, code):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    nbformat.write(builder.tidied(notebook), path)
    return path


def test_a_chapter_is_kept_until_something_changes(tmp_path, monkeypatch):
    for name in "book/benchmarks/x.json", "book/page.md", "rplib/__init__.py":
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("1")
    monkeypatch.setattr(reuse, "SOURCE", tmp_path)
    monkeypatch.setattr(rplib, "__file__", str(tmp_path / "rplib/__init__.py"))
    chapter, seen = written(tmp_path / "one.ipynb", DRAW), set()

    def is_executed():
        [done] = reuse.executed("smoke", [chapter]).values()
        new = done.cells[0].outputs[0].text not in seen
        seen.add(done.cells[0].outputs[0].text)
        return new

    changes = {
        "itself": lambda: written(chapter, DRAW + " # again"),
        "rplib": lambda: (tmp_path / "rplib/__init__.py").write_text("2"),
        "data": lambda: (tmp_path / "book/benchmarks/x.json").write_text("2"),
        "a new record": lambda: execute(profile("smoke")[:1], Store.open()),
        "a lost record": lambda: shutil.rmtree(tmp_path / "results"),
        "a setting": lambda: monkeypatch.setenv("RPLIB_PRECISION", "float16"),
        "a library": lambda: monkeypatch.setattr(reuse, "distributions", list),
        "damage": lambda: (tmp_path / "cache/chapters/smoke/one.ipynb").write_text("{"),
    }
    assert is_executed()
    for name, change in changes.items():
        assert not is_executed(), name
        change()
        assert is_executed(), name
    (tmp_path / "book/page.md").write_text("2")
    assert not is_executed()


def test_chapters_that_share_a_kernel_share_no_variable(tmp_path, monkeypatch):
    monkeypatch.setattr(kernels.os, "cpu_count", lambda: 1)
    first = written(tmp_path / "first.ipynb", "left_over = 1")
    second = written(tmp_path / "second.ipynb", "print(left_over)")
    with pytest.raises(rplib.InputError, match=r"second.*NameError"):
        kernels.executed("smoke", [first, second])
