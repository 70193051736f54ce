"""What is known before a run on which its results depend. Prose is no part of that."""

import ast
import functools
import json
import os
import platform
import sys
from collections.abc import Iterator, Mapping
from importlib import metadata
from pathlib import Path
from typing import Any, TypeAlias

from overparam.publish import digests
from overparam.publish.notebooks import fingerprint
from overparam.publish.sources import PACKAGE, Sources

Key: TypeAlias = dict[str, dict[str, str]]  # kind -> name -> what it was

_KINDS = {
    "code": "its code changed",
    "parameters": "parameters changed: {}",
    "data": "a data file changed: {}",
    "library": "the library changed: {}",
    "packages": "package versions changed: {}",
    "environment": "the environment changed: {}",
}
# These decide which modules a kernel finds, whether it asserts, and which warnings it shows.
_VARIABLES = ("PYTHONPATH", "PYTHONOPTIMIZE", "PYTHONWARNINGS")
_RUNNER = "import overparam.publish.runs"  # it writes some of the results


def chapter_keys(sources: Sources, plan: Mapping[str, Mapping[str, Any]]) -> dict[str, Key]:
    files, packages, keys = library(), installed(), {}
    for chapter, parameters in plan.items():
        notebook = sources.notebook(chapter)
        code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
        imported = _imported(f"{code}\n{_RUNNER}", files)
        paths = [value for value in parameters.values() if isinstance(value, str)]
        keys[chapter] = {
            "code": {"cells": fingerprint(notebook, prose=False)},
            "parameters": {name: json.dumps(value) for name, value in parameters.items()},
            # Unlike Path's, this test takes text that could be no file's name.
            "data": {p: digests.of_file(Path(p)) for p in paths if os.path.isfile(p)},  # noqa: PTH113
            "library": {
                name: digest
                for name, digest in files.items()
                if name in imported or not name.endswith((".py", ".js", ".css"))
            },
            "packages": packages,
            "environment": {name: os.environ[name] for name in _VARIABLES if name in os.environ},
        }
    return keys


def what_changed(old: Key, new: Key) -> str:
    reasons = []
    for kind, words in _KINDS.items():
        # A key of an earlier release may lack a kind.
        names = sorted({name for name, _ in old.get(kind, new[kind]).items() ^ new[kind].items()})
        if names:
            more = f" and {len(names) - 3} more" if names[3:] else ""
            reasons.append(words.format(", ".join(names[:3]) + more))
    return "; ".join(reasons)


def library() -> dict[str, str]:
    """Each file of the package, by its path within it."""
    paths = {path.relative_to(PACKAGE): path for path in PACKAGE.rglob("*")}
    return {
        name.as_posix(): digests.of_file(path)
        for name, path in sorted(paths.items())
        if path.is_file()
        and not any(part.startswith((".", "__pycache__", "_sources")) for part in name.parts)
    }


def installed() -> dict[str, str]:
    """The version of every package. Of two with one name, the first on the path counts."""
    folders = (Path(each) for each in sys.path)
    return _installed(tuple((each, each.stat().st_mtime_ns) for each in folders if each.is_dir()))


@functools.lru_cache(maxsize=1)
def _installed(_: object) -> dict[str, str]:
    """Reading them takes a third of a second. Any change of them changes a folder of the path."""
    found = (each.metadata for each in metadata.distributions())
    versions = {str(each["Name"]): str(each["Version"]) for each in reversed([*found])}
    return versions | {"Python": f"{platform.python_version()} on {platform.machine()}"}


def _imported(code: str, files: Mapping[str, str]) -> set[str]:
    """The package's modules that `code` can reach through import statements, or in doubt all."""
    reached: set[str] = set()
    try:
        waiting = list(_modules(code.encode()))
        while waiting:
            name = waiting.pop()
            if name in files and name not in reached:
                reached.add(name)
                waiting += _modules((PACKAGE / name).read_bytes())
    except (SyntaxError, ValueError):
        return set(files)
    return reached


@functools.cache
def _modules(source: bytes) -> tuple[str, ...]:
    """The files that the imports of `source` could mean."""
    paths = [name.split(".") for name in _names(ast.parse(source))]
    return tuple(
        "/".join(parts[1:end] + ending).removeprefix("/") + ".py"
        for parts in paths
        if parts[0] == "overparam"
        for end in range(1, len(parts) + 1)
        for ending in ([], ["__init__"])
    )


def _names(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            if node.level:
                raise ValueError("a relative import")
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
