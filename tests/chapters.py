"""Reach the functions that a chapter defines, so that they are tested like any other code."""

import ast
from functools import cache
from types import SimpleNamespace

import nbformat

from rplib.files import SOURCE


@cache
def methods(name):
    """Run a notebook's imports and its cells tagged ``method``, and return what they define."""
    names = {}
    for cell in nbformat.read(SOURCE / f"notebooks/{name}.ipynb", 4).cells:
        tags = cell.metadata.get("tags", [])
        if cell.cell_type == "code" and "set-up" not in tags:
            code = ast.parse(cell.source)
            if "method" not in tags:
                code.body = [n for n in code.body if isinstance(n, ast.Import | ast.ImportFrom)]
            exec(compile(code, name, "exec"), names)
    return SimpleNamespace(**names)
