import numpy as np
import pandas as pd
import pytest
from overparam.report import style


@pytest.mark.parametrize("scale", ["linear", "log"])
def test_a_band_is_the_arithmetic_mean_and_two_standard_errors_on_any_axis(scale):
    _, (axes,) = style.panels()
    axes.set_yscale(scale)
    ticks = axes.yaxis.get_major_locator()
    style.band(axes, pd.DataFrame({"x": 1, "y": [0, 10, 20, 90]}), "x", "y", color="k")
    heights = axes.collections[0].get_paths()[0].vertices[:, 1]
    assert axes.lines[0].get_ydata() == pytest.approx([30])
    assert [heights.min(), heights.max()] == pytest.approx(30 + np.sqrt(5000 / 3) * np.r_[-1, 1])
    assert (axes.get_yscale(), axes.yaxis.get_major_locator()) == (scale, ticks)
