"""Each verdict at the default parameters. nbval ties the committed notebooks to a fresh run."""

from pathlib import Path

import nbformat
import pytest
from overparam.publish.sources import Sources
from overparam.report.outputs import claims_of
from ruamel.yaml import YAML

SOURCES = Sources.find()
PINNED = YAML(typ="safe").load(Path(__file__).with_name("verdicts.yml"))


@pytest.mark.parametrize("chapter", SOURCES.chapters())
def test_verdicts(chapter):
    claims = claims_of(nbformat.read(SOURCES.path(chapter, ".ipynb"), as_version=4))
    assert {claim["id"]: claim["verdict"] for claim in claims} == PINNED[chapter]
    assert all(claim["evidence"] for claim in claims)


@pytest.mark.parametrize("chapter", SOURCES.chapters())
def test_every_control_fails(chapter):
    claims = claims_of(nbformat.read(SOURCES.path(chapter, ".ipynb"), as_version=4))
    assert not [claim["id"] for claim in claims if claim["control"]["verdict"] != "fails"]


def test_ids_are_unique_across_the_book():
    ids = [name for chapter in PINNED.values() for name in chapter]
    assert len(ids) == len(set(ids))
