import os
import subprocess
import sys
from typing import ClassVar, NamedTuple

import pytest
from overparam import cli
from overparam.chapters import plan
from overparam.chapters.parameters import ChapterParameters
from overparam.errors import InputError
from overparam.publish.pdf import QUIET, find_browser
from overparam.publish.sources import Sources
from playwright.sync_api import sync_playwright

BUILD = "overparam build --quick --pdf"


@pytest.fixture(scope="session")
def chromium():
    try:
        return find_browser()
    except InputError:
        if os.environ.get("CI"):
            raise
        pytest.skip("no Chromium or Chrome is installed")


@pytest.fixture(scope="session")
def site(chromium, tmp_path_factory):
    folder = tmp_path_factory.mktemp("book")
    subprocess.run([sys.executable, "-m", *BUILD.split()], cwd=folder, check=True)
    return folder / "_build" / "html"


# For one module only: Playwright's event loop would get in the way of the tests that start kernels.
@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=list(QUIET))


class Outcome(NamedTuple):
    status: int
    out: str
    error: str


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Runs `overparam` in this process, from an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cli.signal, "signal", lambda *_: None)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["overparam", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            cli.main()
        return Outcome(stopped.value.code, *capsys.readouterr())

    return run


class ToyParameters(ChapterParameters):
    size: int
    rates: list[float]
    crash: bool
    note: str

    quick: ClassVar = {"size": 2}

    def floats_needed(self):
        return self.size


TOY = """\
# %% [markdown]
# # 1. Toy

# %% tags=["parameters"]
size: int = 3  # a count
rates: list[float] = [0.5]  # a list
crash: bool = False  # whether a cell raises
note: str = ""  # text

# %%
double = 2 * size
print(repr((double, rates, note)))

# %%
assert not crash, "as asked"
"""


@pytest.fixture
def toy(monkeypatch, tmp_path):
    """A book of one small chapter, in place of the real one."""
    root, real = tmp_path / "toy book", Sources.find().root
    (root / "book" / "_static").mkdir(parents=True)
    (root / "_config.yml").write_bytes((real / "_config.yml").read_bytes())
    (root / "_toc.yml").write_text("format: jb-book\nroot: book/index\nchapters:\n- file: book/toy")
    (root / "book" / "index.md").write_text("# A toy book")
    (root / "book" / "references.bib").write_text("")
    (root / "book" / "_static" / "book.css").write_text("")
    (root / "book" / "toy.py").write_text(TOY)
    monkeypatch.setattr(Sources, "find", lambda: Sources(root))
    monkeypatch.setattr(plan, "parameters_model", lambda _: ToyParameters)
    return Sources(root)
