"""What release 0.1 made public still works, and gives the same seeded results."""

import json
from pathlib import Path

import pandas as pd
import pytest
from overparam import cli
from overparam.publish.sources import Sources
from releases import program_0_1

HERE = Path(__file__).parent
RELEASED = json.loads((HERE / "answers_0_1.json").read_bytes())
CHAPTERS = json.loads((HERE / "chapters_0_1.json").read_bytes())


def test_every_call_still_binds():
    now = program_0_1.interface()
    for name, then in RELEASED["interface"].items():
        positional = [each for each in then["parameters"] if each[1] != "KEYWORD_ONLY"]
        assert now[name]["parameters"][: len(positional)] == positional, name
        assert all(each in now[name]["parameters"] for each in then["parameters"]), name
        added = [each for each in now[name]["parameters"] if each not in then["parameters"]]
        assert not [each for each in added if "_empty" in each[2]], name
        assert set(then["fields"]) <= set(now[name]["fields"]), name


def test_the_answers_are_the_same():
    for name, values in program_0_1.answers().items():
        # That release solved hinge problems to about this accuracy.
        assert [*map(float, values)] == pytest.approx(RELEASED["answers"][name], rel=1e-5), name


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_its_parameters_are_taken(chapter, tmp_path):
    parameters = CHAPTERS[chapter]["parameters"]
    (tmp_path / "p.json").write_text(json.dumps({chapter: parameters}))
    plan = cli.make_plan(Sources.find(), [chapter], files=[tmp_path / "p.json"])
    assert plan[chapter].items() >= parameters.items()


@pytest.mark.chapters
@pytest.mark.parametrize("chapter", CHAPTERS)
def test_no_file_column_or_claim_is_gone(chapter, site):
    results = site / "results" / chapter
    for name, columns in CHAPTERS[chapter]["columns"].items():
        assert set(columns) <= set(pd.read_csv(results / name, nrows=0)), name
    ids = {claim["id"] for claim in json.loads((results / "claims.json").read_bytes())}
    assert set(CHAPTERS[chapter]["claims"]) <= ids
