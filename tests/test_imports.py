"""Imports run one way, and the heavy libraries load only when they are needed."""

import ast
import subprocess
import sys
from pathlib import Path

import overparam
import pytest

PACKAGE = Path(overparam.__file__).parent
LAYERS = [
    ["errors"],
    ["version"],
    ["models"],
    ["learners"],
    ["measures"],
    ["problems"],
    ["studies"],
    ["report", "userdata", "estimators"],
    ["publish", "chapters", "claims"],
    ["cli", "job", "__init__"],
    ["__main__"],
]
HEIGHT = {name: height for height, names in enumerate(LAYERS) for name in names}
DISPLAY = {"matplotlib", "seaborn", "IPython", "nbformat", "papermill", "jupytext", "sphinx"}


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_no_module_imports_from_above_or_from_a_chapter_it_runs():
    for path in PACKAGE.rglob("*.py"):
        layer = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for top, *rest in imports(path):
            if top == "overparam" and not rest:
                assert layer == "claims", path
            elif top == "overparam":
                assert HEIGHT[rest[0]] <= HEIGHT[layer], path
                assert layer != "publish" or rest[0] not in ("chapters", "claims"), path
            assert top not in DISPLAY or HEIGHT[layer] > HEIGHT["studies"], path


@pytest.mark.parametrize("module", ["overparam", "overparam.cli"])
def test_heavy_libraries_wait(module):
    program = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not set(loaded) & (DISPLAY | {"cvxpy", "sklearn", "distributed"})
