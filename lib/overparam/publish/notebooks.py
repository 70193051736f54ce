"""An executed notebook is its source's prose around executed code, in a form that never varies."""

import hashlib
import json
from pathlib import Path

import nbformat
from nbformat import NotebookNode

_INJECTED = "injected-parameters"
# Other tags say only how a cell is shown.
_STEERING = ("parameters", "skip-execution", "raises-exception")


def fingerprint(notebook: NotebookNode, *, prose: bool = True) -> str:
    """A hash of what an author writes, or without `prose` of what decides a run."""
    cells = [
        (cell.cell_type, [tag for tag in _tags(cell) if prose or tag in _STEERING], cell.source)
        for cell in notebook.cells
        if prose or cell.cell_type == "code"
    ]
    return hashlib.sha256(json.dumps(cells).encode()).hexdigest()


def with_prose(executed: NotebookNode, source: NotebookNode) -> NotebookNode:
    """`source` with the outputs of `executed`, and no times, versions or random ids."""
    code, cells = [cell for cell in executed.cells if cell.cell_type == "code"], []
    for cell in source.cells:
        if cell.cell_type != "code":
            cells.append(cell)
            continue
        cells.append(code.pop(0))
        cells[-1].metadata = cell.metadata
        if code and _INJECTED in _tags(code[0]):
            cells.append(code.pop(0))
    for index, cell in enumerate(cells):
        cell.id = f"cell-{index}"
        cell.metadata = {"tags": _tags(cell)} if _tags(cell) else {}
        if cell.get("outputs"):
            cell.outputs = _joined(cell.outputs)
    language = {"name": "python", "pygments_lexer": "ipython3", "file_extension": ".py"}
    metadata = {"kernelspec": source.metadata.kernelspec, "language_info": language}
    joined: NotebookNode = nbformat.from_dict(
        {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    )
    return joined


# These two skip validation, which is most of the time that nbformat takes.
def read_notebook(path: Path) -> NotebookNode:
    notebook: NotebookNode = nbformat.v4.reads(path.read_bytes())
    return notebook


def write_notebook(notebook: NotebookNode, path: Path) -> None:
    path.write_bytes(f"{nbformat.v4.writes(nbformat.from_dict(notebook))}\n".encode())


def _tags(cell: NotebookNode) -> list[str]:
    return list(cell.metadata.get("tags", []))


def _joined(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Where a kernel cuts printed text into pieces depends on its timing."""
    joined = outputs[:1]
    for output in outputs[1:]:
        if output.output_type == "stream" and output.name == joined[-1].get("name"):
            joined[-1].text += output.text
        else:
            joined.append(output)
    return joined
