import json
from pathlib import Path

import pandas as pd
import pytest
from overparam import cli
from overparam.publish.sources import Sources

STORED = sorted(Path(__file__).with_name("stored").iterdir())
SMALL = ["--quick", "-p", "n=6", "-p", "trials=3", "-p", "steps=10"]


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("N=5", "no parameter 'N'. The names are: n, trials"),
        ("n=abc", "n takes a whole number (at least 4), but got 'abc'"),
        ("n=-3", "n takes a whole number (at least 4)"),
        ("n=4.5", "n takes a whole number"),
        ("n=true", "n takes a whole number"),
        ("p=.nan", "p takes a number"),
        ("qs=[0.5,", "qs takes a list"),
        ("qs=[]", "qs takes a list"),
        ("qs=[1.6]", "q must be at most p - r"),
        ("n=1000000", "limit is 4 GB"),
        ("trials=1e30", "trials takes"),
        ("trials=10000000000", "limit is 4 GB"),
        ("n", "-p takes NAME=VALUE"),
        ("regimes.n=5", "for the chapter 'regimes'"),
    ],
)
def test_a_bad_setting_is_refused_before_anything_is_written(command, setting, cause):
    status, _, error = command("run", "support_vectors", "-p", setting)
    assert status == 2
    assert cause in error
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("p.yml", "n: 64", "map each chapter"),
        ("p.yml", "", "map each chapter"),
        ("p.yml", "support_vector:\n  n: 64", "no chapter 'support_vector'"),
        ("p.yml", "support_vectors:\n  n: 8\n  n: 9", "duplicate key"),
        ("p.yml", "support_vectors: !!python/object/apply:print [1]", "cannot be read"),
        ("run.json", '{"format": 2}', "needs a newer overparam"),
        ("run.json", '{"format": 1}', "not a whole run.json"),
        ("run.json", '{"format": 1, ', "cannot be read"),
    ],
)
def test_a_bad_file_is_refused(command, name, content, cause):
    Path(name).write_text(content)
    status, _, error = command("run", "support_vectors", "--params", name)
    assert status == 2
    assert cause in error


def test_an_unknown_chapter_lists_the_known_ones(command):
    status, _, error = command("run", "../setup")
    assert status == 2
    assert "support_vectors" in error


def test_list_shows_chapters_and_parameters(command):
    assert "How many support vectors?" in command("list").out
    assert "n = 32\n    training points; takes a whole" in command("list", "support_vectors").out


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_yaml_gives_lists_booleans_and_floats(toy, tmp_path, encoding):
    path = tmp_path / "p.yml"
    path.write_text("toy:\r\n  rates: [1e-3, 2]\r\n  crash: false\r\n", encoding=encoding)
    plan = cli.make_plan(toy, ["toy"], files=[path])["toy"]
    assert plan == {"size": 3, "rates": [0.001, 2.0], "crash": False, "note": "", "seconds": 0}


def test_defaults_yield_to_quick_then_files_then_settings(toy, tmp_path):
    (tmp_path / "p.yml").write_text("toy: {size: 7}")
    choices = {"quick": True, "files": [tmp_path / "p.yml"], "settings": ["toy.size=9"]}
    plans = [cli.make_plan(toy, ["toy"], **dict(list(choices.items())[:k])) for k in range(4)]
    assert [plan["toy"]["size"] for plan in plans] == [3, 2, 7, 9]


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.name)
def test_files_of_every_released_format_still_open(path):
    stored = json.loads(path.read_bytes())
    plan = cli.make_plan(Sources.find(), [stored["chapter"]], files=[path])
    assert plan[stored["chapter"]].items() >= stored["parameters"].items()


@pytest.mark.chapters
def test_a_run_repeats_byte_for_byte_from_its_record_with_other_workers(command):
    assert command("run", "support_vectors", *SMALL, "-p", "table_lambdas=[1e-1, 3]").status == 0
    first = Path("_build/results/support_vectors")
    repeat = ["--params", first / "run.json", "--out", "again", "--jobs", 2]
    assert command("run", "support_vectors", *repeat).status == 0
    names = {path.name for path in first.iterdir()}
    assert {"figure-2.4.csv", "figure-2.4.pdf", "table-2.1.tex", "claims.json"} <= names
    for name in names:
        assert (first / name).read_bytes() == Path("again", *first.parts[1:], name).read_bytes()
    table = pd.read_csv(first / "table-2.1.csv")
    assert list(table)[:3] == ["lambda", "support_vectors", "alpha_1"]
    assert table["lambda"].tolist() == [0.1, 3]
    assert pd.read_csv(first / "figure-2.1.csv").query("panel == 'b'")["d"].eq(36).all()
