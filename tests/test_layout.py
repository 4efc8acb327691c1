"""The core stands alone, and every name that the manual has given still works."""

import ast
import inspect
import pkgutil
import re

import pytest
from docstring_parser import numpydoc

from rplib.files import SOURCE

CORE = [
    "corpora",
    "protocols",
    "models",
    "runs",
    "analysis",
    "errors",
    "files",
    "registry",
    "commit",
    "defaults",
    "memory",
]
#: The API reference of version 0.3.0.
DOCUMENTED = {
    "rplib": "book run describe evaluate study train predict explain protect InputError",
    "rplib.pan": "train predict score",
    "rplib.corpora": "load",
    "rplib.corpora.simulated": "Simulation.table Simulation.ceiling",
    "rplib.protocols": "Protocol chunk sample weights split",
    "rplib.models": "build",
    "rplib.models.profiler": "Profiler.fit Profiler.profile",
    "rplib.models.saving": "load",
    "rplib.models.encoders": "FineTunedEncoder.predict_proba FrozenEncoder.transform",
    "rplib.rewriting": "rewrite",
    "rplib.runs.spec": "RunSpec",
    "rplib.runs.profiles": "profile",
    "rplib.runs.execute": "execute",
    "rplib.runs.records": "Store.open Record.manifest Record.spec Record.table Record.predictions",
    "rplib.runs.results": "Results.load Results.where Results.core Results.records Results.missing",
    "rplib.analysis.intervals": "Estimate.mean Estimate.as_dict Estimate.standard_error",
    "rplib.analysis.metrics": "metrics cells by_person bootstrap",
    "rplib.analysis.scores": "scores contrast transfer",
    "rplib.analysis.gaps": "gaps",
    "rplib.analysis.planted": "trial score",
    "rplib.analysis.agreement": "kappa agreement",
}


def imported(file):
    """Yield the part of rplib that each import in a file names, wherever in the file it stands."""
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                path = f"{getattr(node, 'module', '')}.{alias.name}.".strip(".").split(".")
                if path[0] == "rplib":
                    yield path[1] if len(path) > 1 else "rplib"


@pytest.mark.parametrize("part", CORE)
def test_the_core_imports_only_the_core(part):
    files = [*SOURCE.glob(f"rplib/{part}/**/*.py"), *SOURCE.glob(f"rplib/{part}.py")]
    assert files
    assert {name for file in files for name in imported(file)} <= set(CORE)


@pytest.mark.parametrize("module", DOCUMENTED)
def test_a_documented_name_stays(module):
    for name in DOCUMENTED[module].split():
        assert inspect.getdoc(pkgutil.resolve_name(f"{module}:{name}"))


def functions_of_the_reference():
    page = (SOURCE / "book/manual/api.md").read_text()
    names = re.findall(r"autofunction:: (\S+)", page)
    for module, members in re.findall(r"automodule:: (\S+)\n +:members: (.+)", page):
        names += [f"{module}.{member}" for member in members.split(", ")]
    return [name for name in names if inspect.isfunction(pkgutil.resolve_name(name))]


@pytest.mark.parametrize("name", functions_of_the_reference())
def test_a_public_call_documents_its_parameters_its_result_and_an_example(name):
    call = pkgutil.resolve_name(name)
    doc = numpydoc.parse(inspect.getdoc(call))
    described = {word for each in doc.params for word in re.findall(r"\w+", each.arg_name)}
    assert described == set(inspect.signature(call).parameters)
    assert doc.returns
    assert doc.examples
