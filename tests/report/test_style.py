import matplotlib as mpl
import seaborn as sns
from overparam.report import style


def test_the_colours_and_the_grid_are_seaborns():
    with style.themed():
        ours = dict(mpl.rcParams)
    assert ours["axes.prop_cycle"].by_key()["color"] == sns.color_palette("colorblind", 8).as_hex()
    assert style.shades(5) == sns.color_palette("viridis", 6).as_hex()[:5]
    grid = {key: value for key, value in sns.axes_style("whitegrid").items() if "axes" in key}
    assert {key: ours[key] for key in grid} == grid
