import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import papermill
import pytest
from overparam.publish.sources import Sources
from overparam.report.outputs import all_outputs

pytestmark = pytest.mark.chapters


def printed(folder="_build"):
    notebook = nbformat.read(Path(folder, "results/toy/toy.ipynb"), as_version=4)
    return next(all_outputs(notebook)).text.strip()


def snapshot(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def test_values_arrive_typed_and_text_stays_text(command, toy):
    note = '"; raise SystemExit("\\n é {x} ${HOME}\n'
    settings = ["-p", "size=5", "-p", "rates=[1e-3]", "-p", f"note={note}", "-p", "crash=false"]
    assert command("run", "toy", *settings).status == 0
    assert printed() == repr((10, [0.001], note))


def test_a_foreign_kernel_is_not_used(command, toy, tmp_path, monkeypatch):
    folder = tmp_path / "jupyter" / "kernels" / "python3"
    folder.mkdir(parents=True)
    spec = {"argv": ["false"], "display_name": "foreign", "language": "python"}
    (folder / "kernel.json").write_text(json.dumps(spec))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    assert command("run", "toy").status == 0


def test_a_failed_build_keeps_the_site_and_a_good_one_renews_it(command, toy):
    assert command("build").status == 0
    Path("_build/html/CNAME").write_text("mine")
    before = snapshot("_build")

    status, _, error = command("build", "-p", "toy.crash=true")
    assert status == 1
    assert "toy: code cell 4 raised AssertionError: as asked" in error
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


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_earlier_results_and_no_litter(tmp_path, stop):
    earlier = tmp_path / "results" / "support_vectors" / "figure-2.1.csv"
    earlier.parent.mkdir(parents=True)
    earlier.write_text("earlier")
    arguments = ["run", "support_vectors", "-p", "trials=50000", "--out", tmp_path]
    with subprocess.Popen([sys.executable, "-m", "overparam", *arguments]) as process:
        while process.poll() is None and not list(tmp_path.glob(".*/*.progress")):
            time.sleep(0.1)
        process.send_signal(stop)
    assert process.returncode == 1
    assert snapshot(tmp_path) == {earlier: b"earlier"}


@pytest.mark.parametrize(("setting", "cause"), [({"N": 5}, "no parameter"), ({"n": "x"}, "takes")])
def test_bare_papermill_is_guarded_too(setting, cause):
    notebook = str(Sources.find().path("support_vectors", ".ipynb"))
    with pytest.raises(papermill.PapermillExecutionError, match=cause):
        papermill.execute_notebook(notebook, None, setting, progress_bar=False)
