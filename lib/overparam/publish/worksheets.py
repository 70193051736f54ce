"""A chapter's exercises as a small notebook, with the code that they need and no solutions."""

import ast
import re
import symtable
from collections.abc import Iterator
from dataclasses import dataclass

import nbformat
from nbformat import NotebookNode

from overparam.publish.readable import Readable

_EXERCISE = re.compile(r"^(`{3,})\{exercise\}.*?^\1$", re.DOTALL | re.MULTILINE)
_NOTE = (
    "Run the code below first: it is the part of the chapter that the exercises build on. It needs "
    "overparam to be installed. The solutions are in the book, at the end of the chapter."
)


def worksheet(readable: Readable, chapter: str) -> NotebookNode:
    source = readable.sources.notebook(chapter)
    lesson, solutions = split_code(source)
    cells = [("markdown", f"# {readable.sources.title(chapter)}: exercises\n\n{_NOTE}")]
    cells += [("code", code) for code in lesson[:2]]  # the parameters, and the imports
    if needed := _needed(lesson[2:], solutions):
        cells.append(("code", needed))
    for cell in source.cells:
        for exercise in _EXERCISE.finditer(cell.source):
            cells += [("markdown", readable.markdown(chapter, exercise[0])), ("code", "")]
    made = [
        nbformat.v4.new_code_cell(text) if kind == "code" else nbformat.v4.new_markdown_cell(text)
        for kind, text in cells
    ]
    for i, cell in enumerate(made):
        cell.id = f"cell-{i}"  # random ones would make each build differ
    sheet: NotebookNode = nbformat.v4.new_notebook(
        cells=made,
        metadata={"kernelspec": source.metadata.kernelspec},
    )
    return sheet


def split_code(notebook: NotebookNode) -> tuple[list[str], list[str]]:
    """The code cells before the first exercise, and those after it."""
    lesson: list[str] = []
    solutions: list[str] = []
    part = lesson
    for cell in notebook.cells:
        if cell.cell_type == "code":
            part.append(cell.source)
        elif _EXERCISE.search(cell.source):
            part = solutions
    return lesson, solutions


@dataclass(frozen=True)
class _Statement:
    code: str
    reads: set[str]
    sets: set[str]
    changes: set[str]  # such as a list that it appends to
    is_function: bool


def _needed(lesson: list[str], solutions: list[str]) -> str:
    """The lesson's statements on which the solutions depend, found from the last one back."""
    earlier, later = [*_statements(lesson)], [*_statements(solutions)]
    # A function reads its globals when it is called.
    calls = {name: each.reads for each in earlier if each.is_function for name in each.sets}
    wanted: set[str] = set()
    kept = []
    for place, statement in reversed([*enumerate(earlier + later)]):
        if place < len(earlier):
            if not wanted & (statement.sets | statement.changes):
                continue
            kept.append(f"\n{statement.code}\n" if "\n" in statement.code else statement.code)
        wanted -= statement.sets
        waiting = statement.reads | statement.changes
        seen: set[str] = set()
        while waiting:
            seen |= waiting
            waiting = {name for each in waiting for name in calls.get(each, ())} - seen
        wanted |= seen
    return re.sub(r"\n{3,}", "\n\n", "\n".join(reversed(kept))).strip()


def _statements(cells: list[str]) -> Iterator[_Statement]:
    for cell in cells:
        lines = cell.splitlines()
        for node in ast.parse(cell).body:
            code = "\n".join(lines[node.lineno - 1 : node.end_lineno])
            scope = symtable.symtable(code, "cell", "exec")
            sets = {s.get_name() for s in scope.get_symbols() if s.is_assigned() or s.is_imported()}
            reads = set(_globals_read(scope))
            if isinstance(node, ast.For):
                reads -= sets
            is_function = isinstance(node, ast.FunctionDef)
            changes = set() if is_function else set(_changed(node)) - (sets - reads)
            yield _Statement(code, reads, sets, changes - {"show"}, is_function)


def _globals_read(scope: symtable.SymbolTable) -> Iterator[str]:
    yield from (s.get_name() for s in scope.get_symbols() if s.is_referenced() and s.is_global())
    for inner in scope.get_children():
        yield from _globals_read(inner)


def _changed(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        if isinstance(node, ast.AugAssign):
            target: ast.expr = node.target
        elif isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store):
            target = node
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            if not isinstance(target := node.value.func, ast.Attribute):
                continue
        else:
            continue
        while isinstance(target, ast.Subscript | ast.Attribute):
            target = target.value
        if isinstance(target, ast.Name):
            yield target.id
