"""Kernels that come from a process which has loaded the libraries for them."""

import subprocess
import sys
import time

import psutil
import pytest
from toy_book import Checkout, edit, printed, snapshot, still_running

pytestmark = pytest.mark.chapters


@pytest.fixture
def checkout(tmp_path):
    checkout = Checkout(tmp_path)
    checkout.add_chapter("second")
    return checkout


@pytest.mark.parametrize("forks", [True, False])
def test_a_chapter_sees_nothing_of_the_one_before_and_equals_a_run_alone(checkout, forks):
    if forks and sys.platform != "linux":
        pytest.skip("only Linux forks")
    root, library = checkout.root, checkout.root / "lib/overparam/publish"
    edit(library / "spare.py", 'sys.platform == "linux"', str(forks))
    edit(library / "kernels.py", "worthwhile and FORKS", "worthwhile")  # as `serve` warms one up
    for chapter in ("toy", "second"):
        cell = f"""import sys; os.seen = getattr(os, "seen", 0) + 1; double = os.seen
open({str(root / "log")!r}, "a").write(f"{{'seaborn' in sys.modules}} ")"""
        edit(root / f"book/{chapter}.py", "double = 2 * size", cell)
    subprocess.run(**checkout.command("build", "--jobs", "1"), check=True)
    subprocess.run(**checkout.command("run", "second", "--out", "alone"), check=True)
    assert (root / "log").read_text() == f"True {forks} False "  # which had their imports ready
    assert printed(root / "_build") == "(1, [0.5], '')"
    assert snapshot(root / "_build/results/second") == snapshot(root / "alone/results/second")


def test_a_kernel_that_dies_is_reported(checkout):
    edit(checkout.root / "book/second.py", "time.sleep(seconds)", "os._exit(0)")
    built = subprocess.run(**checkout.command("build"), capture_output=True)
    assert built.returncode == 1
    assert "second: the cell at line 19 killed the kernel" in built.stderr


def test_a_killed_build_leaves_no_process(checkout):
    reached = checkout.root / "reached"
    edit(checkout.root / "book/toy.py", "assert not crash,", f"open({str(reached)!r}, 'w'),")
    with subprocess.Popen(**checkout.command("build", "-p", "toy.seconds=600")) as build:
        while not reached.exists():
            assert build.poll() is None
            time.sleep(0.1)
        children = psutil.Process(build.pid).children(recursive=True)
        build.kill()
    assert not still_running(children)
