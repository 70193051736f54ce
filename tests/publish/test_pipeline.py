import json
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import papermill
import psutil
import pytest
from overparam.publish import pdf, staging
from overparam.publish.sources import Sources
from toy_book import Checkout, edit, printed, snapshot, still_running

pytestmark = pytest.mark.chapters


def test_values_arrive_typed_and_text_stays_text(command, toy):
    note = '"; raise SystemExit("\\n é {x} ${HOME}\n'
    settings = ["-p", "size=5", "-p", "rates=[1e-3]", "-p", f"note={note}", "-p", "crash=false"]
    assert command("run", "toy", *settings).status == 0
    assert printed() == repr((10, [0.001], note))


def test_a_foreign_kernel_or_start_up_file_is_not_used(command, toy, tmp_path, monkeypatch):
    folder = tmp_path / "jupyter" / "kernels" / "python3"
    folder.mkdir(parents=True)
    spec = {"argv": ["false"], "display_name": "foreign", "language": "python"}
    (folder / "kernel.json").write_text(json.dumps(spec))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    (tmp_path / "start.py").write_text("repr = lambda _: 'foreign'")
    monkeypatch.setenv("PYTHONSTARTUP", str(tmp_path / "start.py"))
    assert command("run", "toy").status == 0
    assert printed() == "(6, [0.5], '')"


def test_a_failed_build_keeps_the_site_and_a_good_one_renews_it(command, toy):
    assert command("build").status == 0
    Path("_build/html/CNAME").write_text("mine")
    before = snapshot("_build")

    status, _, error = command("build", "-p", "toy.crash=true")
    assert status == 1
    assert "toy: the cell at line 19 raised AssertionError: as asked" in error
    assert "book/toy.py, line 19\n    assert not crash" in error
    assert snapshot("_build") == before

    edit(toy.root / "book" / "index.md", "book", "book\n\n{ref}`nowhere`")
    status, _, error = command("build")
    assert status == 1
    assert "undefined label" in error
    assert snapshot("_build") == before

    edit(toy.root / "book" / "index.md", "{ref}", "")
    edit(toy.path("toy", ".py"), "2 * size", "200 * size")
    assert command("build").status == 0
    assert "(600, " in Path("_build/html/book/toy.html").read_text()
    assert Path("_build/html/CNAME").read_text() == "mine"


def test_a_rebuild_keeps_her_pdf_her_results_and_a_run_made_meanwhile(command, toy, monkeypatch):
    def print_book(copy, stage, browser):
        (stage / "html/overparam.pdf").write_text("printed")

    monkeypatch.setattr(pdf, "find_browser", lambda: "a browser")
    monkeypatch.setattr(pdf, "print_book", print_book)
    assert command("build", "--pdf", "-p", "toy.size=4").status == 0
    assert "Nothing has changed" in command("build", "-p", "toy.size=4").error

    said = command("build", "--quick").error
    (kept,) = Path("_build").glob("kept-*")
    assert str(kept) in said
    assert (printed(), printed(kept)) == ("(4, [0.5], '')", "(8, [0.5], '')")
    assert "`build --pdf` prints it anew" in said
    assert Path("_build/html/overparam.pdf").read_text() == "printed"

    # A run that ends while the site is being built. Printing is the last step of that.
    monkeypatch.setattr(pdf, "print_book", lambda *_: command("run", "toy", "-p", "size=4"))
    assert command("build", "--pdf", "--quick").status == 0
    assert printed() == "(8, [0.5], '')"


def test_refresh_never_overwrites_edits_made_in_the_notebook_alone(command, toy):
    assert command("refresh").status == 0
    edit(toy.path("toy", ".py"), "2 * size", "4 * size")
    assert command("refresh").status == 0
    assert "(12, " in toy.path("toy", ".ipynb").read_text()
    edit(toy.path("toy", ".ipynb"), "4 * size", "5 * size")
    status, _, error = command("refresh")
    assert status == 2
    assert "has edits that toy.py lacks" in error
    assert "5 * size" in toy.path("toy", ".ipynb").read_text()


def started(checkout):
    """A run that has reached a long cell, and the processes under it."""
    options = checkout.command("run", "toy", "-p", "seconds=600")
    process = subprocess.Popen(**options, stderr=subprocess.PIPE)
    while not (children := psutil.Process(process.pid).children(recursive=True)):
        assert process.poll() is None
        time.sleep(0.1)
    time.sleep(2)
    return process, children


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_earlier_results_and_no_litter_or_kernel(tmp_path, stop):
    checkout, earlier = Checkout(tmp_path), tmp_path / "_build/results/toy/table.csv"
    earlier.parent.mkdir(parents=True)
    earlier.write_text("earlier")
    process, children = started(checkout)
    process.send_signal(stop)
    said = process.communicate()[1]
    assert process.returncode == 1
    assert not re.search("died|Traceback", said)
    assert snapshot(tmp_path / "_build") == {"results/toy/table.csv": b"earlier"}
    assert not still_running(children)


def test_the_folder_of_a_killed_run_is_removed_by_the_next(tmp_path):
    checkout = Checkout(tmp_path)
    process, children = started(checkout)
    process.kill()
    process.communicate()
    assert not still_running(children)
    assert list(tmp_path.glob("_build/.overparam-staging-*"))
    said = subprocess.check_output(**checkout.command("run", "toy", "-p", "size=5"))
    assert not list(tmp_path.glob("_build/.overparam-staging-*"))
    assert "small fails (Toy): The size is under 5." in said
    assert "This changes no page." in said


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("os._exit(0)", "the cell at line 19 killed the kernel"),
        ("raise SystemExit", "the cell at line 19 ended the run early"),
        ("exit()", "the cell at line 19 ended the run early"),
        ("raise RuntimeError('mine')", "raised RuntimeError: mine"),
        ("raise OSError(28, 'No space left')", "a file could not be read or written"),
    ],
)
def test_a_broken_run_names_its_cause(command, toy, statement, cause):
    edit(toy.path("toy", ".py"), "time.sleep(seconds)", statement)
    status, _, error = command("run", "toy")
    assert status == 1
    assert cause in error
    assert ("memory" in error) == ("killed" in cause)
    assert not list(Path("_build").rglob("toy.ipynb"))  # as a result, or in the cache


def test_a_kernel_that_cannot_start_says_why(command, toy, tmp_path, monkeypatch):
    (tmp_path / "ipykernel_launcher.py").write_text("raise ImportError('no libzmq')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    status, _, error = command("run", "toy")
    assert status == 1
    assert "ImportError: no libzmq" in error


def test_a_run_that_cannot_be_swapped_in_is_not_lost(command, toy, monkeypatch):
    """As on Windows, while a result file is open."""

    def refuse(moves):
        raise PermissionError(13, "In use", "results/toy")

    with monkeypatch.context() as patch:
        patch.setattr(staging, "_rename_all", refuse)
        status, _, error = command("run", "toy")
    assert status == 1
    assert "Close any of its files" in error
    assert "Reused toy" in command("run", "toy").error
    assert printed() == "(6, [0.5], '')"


def test_jupyter_book_alone_warns_of_edits_that_it_cannot_see(command, toy):
    assert command("refresh").status == 0
    edit(toy.path("toy", ".py"), "Some prose", "New prose")
    program = "from jupyter_book.cli.main import main; main()"
    built = subprocess.run([sys.executable, "-c", program, "build", toy.root], capture_output=True)
    assert b"toy.py has edits that this site will lack" in built.stderr


@pytest.mark.parametrize(("setting", "cause"), [({"N": 5}, "no parameter"), ({"n": "x"}, "takes")])
def test_bare_papermill_is_guarded_too(setting, cause):
    notebook = str(Sources.find().path("support_vectors", ".ipynb"))
    with pytest.raises(papermill.PapermillExecutionError, match=cause):
        papermill.execute_notebook(notebook, None, setting, progress_bar=False)
