"""Includes and imports point one way, as docs/architecture.md says."""

import ast
import graphlib
import re

import pytest

from ascend_scatter import _native
from support.native_build import ROOT
from support.private_names import foreign_private_names

MAY_INCLUDE = {
    "chip": ["chip"],
    "op_kernel/contract": ["op_kernel/contract"],
    "op_kernel": ["op_kernel"],
    "op_host/core": ["op_host/core", "op_kernel/contract", "chip"],
    "op_host/cann": ["op_host", "op_kernel/contract"],
    "sim": ["sim", "chip"],
    "python/csrc": ["python/csrc", "op_kernel", "op_host/core", "sim", "chip"],
}
# What else each may include, besides the standard library.
FOREIGN = {
    "op_kernel": "kernel_operator.h",
    "op_host/cann": "(base|register|tiling)/.*",
    "python/csrc": "(pybind11|ATen|acl|c10|torch|torch_npu)/.*",
}


def included_by(path):
    """Huawei's headers are not in the tree, and so are left out."""
    names = re.findall(r'^#include "(.*)"', path.read_text(), re.MULTILINE)
    places = [(start / name).resolve() for name in names for start in (path.parent, ROOT)]
    return {place for place in places if place.is_file()}


def file_of(module):
    files = (module.with_suffix(".py"), module.with_suffix(".pyi"), module / "__init__.py")
    return next((file for file in files if file.is_file()), None)


def imported_by(path):
    modules = set()
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            modules |= {ROOT / "python" / name.name.replace(".", "/") for name in node.names}
        elif isinstance(node, ast.ImportFrom):
            start = path.parents[node.level - 1] if node.level else ROOT / "python"
            module = start / (node.module or "").replace(".", "/")
            for name in node.names:
                modules.add(module / name.name if file_of(module / name.name) else module)
    return set(filter(None, map(file_of, modules)))


def sources(directory):
    paths = [path for path in (ROOT / directory).rglob("*") if path.suffix in (".h", ".cpp")]
    assert paths
    return paths


@pytest.mark.parametrize("layer", MAY_INCLUDE)
def test_a_layer_includes_only_what_is_below_it(layer):
    for path in sources(layer):
        for header in included_by(path):
            allowed = any(header.is_relative_to(ROOT / below) for below in MAY_INCLUDE[layer])
            assert allowed, f"{path} includes {header}"


@pytest.mark.parametrize("layer", MAY_INCLUDE)
def test_a_layer_includes_only_its_own_foreign_headers(layer):
    for path in sources(layer):
        for name in re.findall(r'^#include ["<](.*\..*)[">]', path.read_text(), re.MULTILINE):
            ours = (path.parent / name).is_file() or (ROOT / name).is_file()
            assert ours or re.fullmatch(FOREIGN.get(layer, ""), name), f"{path} includes {name}"


def test_one_binding_has_no_torch_and_the_other_no_python():
    def having(header):
        paths = sorted(sources("python/csrc"))
        return [path.name for path in paths if re.search(header, path.read_text())]

    assert having("<(ATen|c10|torch)") == [
        path.name for path in sorted(sources("python/csrc")) if path.name.startswith("npu_")
    ]
    assert having("<pybind11") == ["module.cpp"]


def test_no_strategy_includes_another():
    strategies = set((ROOT / "op_kernel/strategies").glob("*.h"))
    assert {path for path in sources("op_kernel") if included_by(path) & strategies} == {
        ROOT / "op_kernel/entry/package_strategies.h"
    }


def test_the_package_stands_without_the_command_and_the_reference_without_the_kernel():
    package = ROOT / "python/ascend_scatter"
    assert not any("_ascend_scatter_cli" in path.read_text() for path in package.rglob("*.py"))
    assert imported_by(package / "reference.py") == {package / "_reference_checks.py"}
    assert not imported_by(package / "_reference_checks.py")


def python_sources():
    return [*(ROOT / "python").rglob("*.py"), *(ROOT / "examples").glob("*.py")]


def test_one_module_has_all_private_names_of_torch():
    found = {
        path.name: names
        for path in python_sources()
        if (names := foreign_private_names(path.read_text()))
    }
    assert {"_C", "_version", "_subclasses", "_inductor"} < found.pop("_torch_compat.py")
    assert not found


def test_examples_import_nothing_private():
    for path in (ROOT / "examples").glob("*.py"):
        assert imported_by(path) <= {ROOT / "python/ascend_scatter/__init__.py"}, path


def test_no_python_code_compares_with_the_name_of_a_reduction():
    for path in python_sources():
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Compare):
                constants = {one.value for one in ast.walk(node) if isinstance(one, ast.Constant)}
                assert not constants & set(_native.REDUCTIONS), f"{path}:{node.lineno}"


def test_there_is_no_cycle():
    graph = {path: included_by(path) for layer in MAY_INCLUDE for path in sources(layer)}
    graph |= {path: imported_by(path) for path in (ROOT / "python").rglob("*.py")}
    graphlib.TopologicalSorter(graph).prepare()
