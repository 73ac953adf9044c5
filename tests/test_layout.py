import ast
from pathlib import Path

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
