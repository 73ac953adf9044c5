import ast
import importlib
import inspect
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = ["cluster", "solve", "pdbgen", "workers", "storage"]
CONFINED = {"ray": {"cluster", "workers"}, "zarr": {"storage"}, "click": {"cluster"}, "rich": {"cluster"}}


def test_imports_point_down_and_libraries_stay_in_their_packages():
    for level, package in enumerate(PACKAGES):
        for file in (ROOT / package).rglob("*.py"):
            for node in ast.walk(ast.parse(file.read_text())):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    name = (getattr(node, "module", None) or node.names[0].name).partition(".")[0]
                    assert name not in PACKAGES[:level] and package in CONFINED.get(name, {package}), (file, name)


@pytest.mark.parametrize("package", ["pdbgen", "solve", "cluster", "cluster.jobs"])
def test_public_functions_can_be_inspected(package):
    """A signature evaluates its annotations, so none may name what only the type checker imports."""
    module = importlib.import_module(package)
    functions = list(filter(inspect.isfunction, (getattr(module, name) for name in module.__all__)))
    assert functions and all(
        inspect.signature(each).return_annotation is not inspect.Signature.empty for each in functions
    )
