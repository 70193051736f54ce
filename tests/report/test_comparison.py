import matplotlib as mpl
import overparam as op
import pandas as pd
import pytest
from overparam.report.style import LEARNER_COLOURS


def frame(problems=(0.1, 0.2), learners=("SVM",), sizes=(10,)):
    names = ["problem", "learner", "n", "trial"]
    index = pd.MultiIndex.from_product([problems, learners, sizes, range(2)], names=names)
    return index.to_frame(index=False).assign(some_risk=range(len(index)))


def test_it_draws_the_means_in_the_learners_colour_and_leaves_the_theme_alone():
    before = dict(mpl.rcParams)
    (axes,) = op.plot_risks(frame(), xlabel="q").axes
    (line,) = axes.lines
    assert line.get_xydata().tolist() == [[0.1, 0.5], [0.2, 2.5]]
    assert (line.get_color(), axes.get_xlabel()) == (LEARNER_COLOURS["svm"], "q")
    assert dict(mpl.rcParams) == before


def test_several_sizes_take_the_axis_and_each_problem_its_dashes():
    (axes,) = op.plot_risks(frame(sizes=(10, 20, 30))).axes
    assert [line.get_xdata().tolist() for line in axes.lines] == [[10, 20, 30]] * 2
    assert len({line.get_linestyle() for line in axes.lines}) == 2


def test_labels_stay_text():
    figure = op.plot_risks(frame(("$\\bad$", ("a", 1)), ("_hidden", "$x^^$", 3)))
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert len(figure.legends[0].texts) == 3


def test_a_missing_column_is_named():
    with pytest.raises(op.InputError, match="'some_risk', but is 'risk'"):
        op.plot_risks(frame(), "risk")
