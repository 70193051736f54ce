"""What `check` finds, and its forms: words, JSON, HTML and a plot."""

import html
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

from overparam.learners.separability import name_rows
from overparam.models.arrays import Array
from overparam.report.numbers import fixed, percent, plain
from overparam.userdata.table import listed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMAT = 1


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis:
    """Whether the SVM equals least squares on one data set. Print it, or show it in a notebook.

    What needs an SVM is None for data that are not separable.

    Attributes
    ----------
    n, d : int
        Rows, and columns of features.
    classes : dict
        The labels that became ``"+1"`` and ``"-1"``.
    class_sizes : dict
        The number of rows in each.
    kernel : dict
        Its name and parameters.
    intercept : bool
        Whether both learners had one.
    first_row : int
        Rows count from 1 in a file, leaving out the header and blank rows, and from 0 in Python.
    separable : bool or None
        None if double precision cannot tell. A note then says why.
    certificate_rows : list of int
        Rows that already cannot be separated on their own.
    intercept_would_help : bool or None
        Whether data that are not separable become so with an intercept.
    support_vectors : int or None
        How many rows lie on the margin.
    margin : float or None
        The least distance from a row to the SVM's boundary.
    equals_least_squares : bool or None
        Whether every row is a support vector, so that the two learners are one.
    rows_beyond_margin : list of dict
        The `row` and `excess` (margin less 1) of each row that is no support vector, largest first.
    interpolates : bool
        Whether least squares fits every label exactly.
    angle_degrees : float or None
        The angle between the two learners' weights.
    folds : int
        The number of folds behind the held-out errors.
    svm_error, least_squares_error : float or None
        Cross-validated. None if a class has only one row.
    rank : int
        The directions of the rows that are above rounding level.
    condition_number : float or None
        The largest singular value over the smallest that counts for the rank.
    effective_dimension : float or None
        The squared mean of the Gram matrix's diagonal over the mean square of the rest. It
        estimates d for isotropic features. None if the rows are orthogonal.
    n_log_n : float
        The order of the effective dimension at which the learners come to agree.
    centring_trap : bool
        Whether centred columns and unequal classes rule out interpolation.
    notes : list of str
        Whatever was left out, assumed or lost to rounding.
    svm_margins, least_squares_margins : ndarray or None
        Each row's margin. They are left out of `to_dict`.
    """

    n: int
    d: int
    classes: dict[str, list[str]]
    class_sizes: dict[str, int]
    kernel: dict[str, Any]
    intercept: bool
    first_row: int
    separable: bool | None
    interpolates: bool
    folds: int
    least_squares_error: float | None
    rank: int
    condition_number: float | None
    effective_dimension: float | None
    n_log_n: float
    centring_trap: bool
    notes: list[str]
    least_squares_margins: Array
    certificate_rows: list[int] = field(default_factory=list)
    intercept_would_help: bool | None = None
    support_vectors: int | None = None
    margin: float | None = None
    equals_least_squares: bool | None = None
    angle_degrees: float | None = None
    svm_error: float | None = None
    rows_beyond_margin: list[dict[str, Any]] = field(default_factory=list)
    svm_margins: Array | None = None

    def to_dict(self) -> dict[str, Any]:
        """List the findings as plain values.

        Returns
        -------
        dict
            What ``overparam check --json`` prints.
        """
        names = [each.name for each in fields(self) if not each.name.endswith("_margins")]
        return {"format": FORMAT} | {name: getattr(self, name) for name in names}

    def plot(self) -> "Figure":
        """Draw each row's margin under both learners.

        Returns
        -------
        matplotlib.figure.Figure
            The rows are in order of margin.
        """
        from overparam.userdata.plot import margins

        return margins(self.svm_margins, self.least_squares_margins)

    def __repr__(self) -> str:
        lines = [
            textwrap.fill(text, 88, initial_indent=f"{topic:<17}", subsequent_indent=" " * 17)
            for topic, text in self._findings()
        ]
        return "\n".join([self._answer(), "", *lines])

    def _repr_html_(self) -> str:
        cell = 'style="text-align: left; vertical-align: top"'
        rows = [
            f"<tr><th {cell}>{topic}</th><td {cell}>{html.escape(text)}</td></tr>"
            for topic, text in self._findings()
        ]
        # The classes keep MathJax from reading a label's dollar signs as maths.
        opening = '<div class="diagnosis tex2jax_ignore mathjax_ignore">'
        return f"{opening}<p><b>{self._answer()}</b></p><table>{''.join(rows)}</table></div>"

    def _answer(self) -> str:
        if self.separable is None:
            return "Rounding leaves it open whether these data are separable, so there is no SVM."
        if not self.separable:
            return "These data are not separable, so there is no hard-margin SVM."
        relation = "equals" if self.equals_least_squares else "is not"
        return f"On these data the SVM {relation} least squares."

    def _findings(self) -> Iterator[tuple[str, str]]:
        settings = [
            f"{name} {plain(value)}" for name, value in self.kernel.items() if name != "name"
        ]
        model = ", ".join([f"{self.kernel['name']} kernel", *settings])
        yield (
            "Data",
            f"{self.n:,} rows and {self.d:,} features, neither centred nor scaled by this check.",
        )
        sides = (
            f"{side} is {listed(names)} ({self.class_sizes[side]:,} rows)"
            for side, names in self.classes.items()
        )
        yield "Labels", f"{'; '.join(sides)}."
        yield "Model", f"{model.capitalize()}, {'with an' if self.intercept else 'no'} intercept."
        if self.separable is not None:
            yield from self._comparison() if self.separable else self._obstacle()
        fits = "fits every label exactly" if self.interpolates else "cannot fit every label exactly"
        angle = (
            ""
            if self.angle_degrees is None
            else f" It is {fixed(self.angle_degrees, 1)} degrees from the SVM."
        )
        yield "Least squares", f"It {fits}.{angle}"
        yield "Held-out error", self._errors()
        condition = (
            f", with condition number {plain(self.condition_number, 3)}"
            if self.condition_number
            else ""
        )
        yield "Rank", f"{self.rank:,}{condition}."
        effective = (
            plain(self.effective_dimension, 3)
            if self.effective_dimension is not None
            else "infinite"
        )
        yield (
            "Dimension",
            (
                f"Effectively {effective}, beside n log n = {plain(self.n_log_n, 3)}. With "
                "Gaussian features, the two learners usually agree from about twice that."
            ),
        )
        if self.centring_trap:
            yield (
                "Centring trap",
                (
                    "The columns are centred and the classes are unequal. Centred rows sum to "
                    "zero, and so do the scores of any model without an intercept. The labels do "
                    "not, so no such model can fit them all, however many features there are. "
                    "Allow an intercept, or do not centre."
                ),
            )
        yield from (("Note", note) for note in self.notes)

    def _comparison(self) -> Iterator[tuple[str, str]]:
        yield (
            "SVM",
            f"{self.support_vectors:,} of {self.n:,} rows are support vectors. The margin is "
            f"{plain(self.margin or 0)}.",
        )
        if beyond := self.rows_beyond_margin:
            worst = ", ".join(
                f"row {each['row']} by {plain(each['excess'], 3)}" for each in beyond[:5]
            )
            more = f", and {len(beyond) - 5:,} more" if len(beyond) > 5 else ""
            yield "What breaks it", f"Margins that exceed 1: {worst}{more}. {self._counting()}"

    def _obstacle(self) -> Iterator[tuple[str, str]]:
        rows = name_rows(self.certificate_rows)
        yield (
            "Proof",
            f"To rounding error, no boundary is right on all of {rows}. {self._counting()}",
        )
        if not self.intercept:
            yield (
                "An intercept",
                "It would make them separable."
                if self.intercept_would_help
                else "It would not help.",
            )

    def _errors(self) -> str:
        if self.least_squares_error is None:
            return "Not measured: a class has only one row."
        svm = "" if self.svm_error is None else f"SVM {percent(self.svm_error, 1)}, "
        squares = percent(self.least_squares_error, 1)
        return f"In {self.folds}-fold cross-validation: {svm}least squares {squares}."

    def _counting(self) -> str:
        return f"Rows of data count from {self.first_row}."
