"""The working copies that JupyterLab opens."""

import ast
import re
from itertools import pairwise

import nbformat
import pytest
from overparam.publish.lab import write_copies
from overparam.publish.sources import Sources

SOURCES = Sources.find()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    assert not list(write_copies(SOURCES, folder))
    return folder


def cells(notebook, kind):
    return [cell.source for cell in notebook.cells if cell.cell_type == kind]


def prose(folder, chapter):
    return "\n".join(cells(nbformat.read(folder / f"{chapter}.ipynb", as_version=4), "markdown"))


@pytest.mark.parametrize("chapter", SOURCES.chapters())
def test_a_copy_has_the_chapters_code_and_none_of_the_books_markup(folder, chapter):
    copy = nbformat.read(folder / f"{chapter}.ipynb", as_version=4)
    ours, theirs = ("\n".join(cells(each, "code")) for each in (copy, SOURCES.notebook(chapter)))
    assert ast.dump(ast.parse(ours)) == ast.dump(ast.parse(theirs))
    markup = r"```{|:::|}`|^:\w+:|\\\?|^\(.*\)=$|(?<!`)\b(?:figure|table|theorem|equation)-\w"
    assert not re.findall(markup, prose(folder, chapter), re.MULTILINE)


def test_captions_references_and_citations_are_written_out(folder):
    assert "**Figure 1.3.**" in prose(folder, "regimes")
    assert "[Figure 4.2](adversarial.ipynb)" in prose(folder, "bridges")
    assert "(Narang, 2020; Xu et al., 2008)" in prose(folder, "bridges")


@pytest.mark.parametrize("chapter", SOURCES.chapters())
def test_each_caption_stands_directly_under_what_it_names(folder, chapter):
    copy = nbformat.read(folder / f"{chapter}.ipynb", as_version=4)
    captions = [
        (above, found[1])
        for above, cell in pairwise(copy.cells)
        for found in re.finditer(r"(?m)^\*\*(Figure|Table) [\w.]+\*\*", cell.source)
    ]
    assert captions
    for above, kind in captions:
        shown = [each for each in above.outputs if "scrapbook" in each.get("metadata", {})]
        assert [("image/png" in each.data) for each in shown] == [kind == "Figure"]


def test_no_number_in_the_text_passes_for_that_of_a_rerun(folder):
    text = " ".join(prose(folder, "fragility").split())
    assert "on `n` points of which 10\\%\N{DAGGER} have" in text


def test_an_edited_copy_is_kept(tmp_path):
    list(write_copies(SOURCES, tmp_path))
    path = tmp_path / "bridges.ipynb"
    path.write_text(path.read_text("utf-8").replace("n: int = 32", "n: int = 64"), "utf-8")
    assert list(write_copies(SOURCES, tmp_path)) == [path]
    assert "n: int = 64" in path.read_text("utf-8")
