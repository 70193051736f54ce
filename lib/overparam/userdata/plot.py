"""The picture that goes with a diagnosis."""

import numpy as np
from matplotlib.figure import Figure

from overparam.models.arrays import Array
from overparam.report import style


def margins(svm: Array | None, least_squares: Array) -> Figure:
    order = np.lexsort((least_squares.round(9), (least_squares if svm is None else svm).round(9)))
    with style.themed():
        figure, (axes,) = style.panels()
        for values, learner, label, marker, size in (
            (least_squares, "binary", "least squares", "s", 5),
            (svm, "svm", "SVM", "o", 3),
        ):
            if values is not None:
                colour, many = style.LEARNER_COLOURS[learner], len(order) > 2000
                axes.plot(
                    values[order], marker, color=colour, ms=size, label=label, rasterized=many
                )
        axes.axhline(1, **style.GUIDE)
        axes.set(xlabel="rows, in order of margin", ylabel=r"margin $y f(x)$")
        axes.set_ylim(min(axes.get_ylim()[0], 0), max(axes.get_ylim()[1], 1.5))
        return style.settled(style.with_legend(figure))
