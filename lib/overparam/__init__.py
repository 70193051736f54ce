"""Certified hard-margin SVMs, interpolators, and what the book measures on them.

The names in ``__all__`` are public. Everything else in the package is internal.
"""

from overparam.errors import (
    InputError,
    NotCertifiedError,
    NotSeparableError,
    OverparamError,
    RoundingWarning,
    RunError,
)
from overparam.learners.hard_margin import (
    GramFit,
    HardMarginFit,
    hard_margin_svm,
    hard_margin_svm_gram,
)
from overparam.learners.interpolator import InterpolatorFit, min_norm_interpolator, ridge_regression
from overparam.learners.multiclass import MulticlassFit, multiclass_svm
from overparam.learners.ridge import ridge_threshold
from overparam.learners.robust import (
    HingeFit,
    KernelHingeFit,
    regularized_svm,
    regularized_svm_gram,
    robust_svm,
    robust_svm_gram,
    sklearn_C,
)
from overparam.measures.agreement import leave_one_out_margins
from overparam.measures.margins import MarginBound, gradient_weighted_margins, margin_bound
from overparam.measures.pairing import largest_pairing
from overparam.measures.risks import Recovery, recovery, weak_feature_risk
from overparam.measures.signs import SignPattern, sign_pattern
from overparam.measures.thresholds import Thresholds, penalty_thresholds
from overparam.measures.worst_case import WorstCase, worst_case
from overparam.models.ensembles import weak_features
from overparam.models.expansions import FourierSeries, LegendreSeries
from overparam.models.features import fourier_features, legendre_features, ridge_features
from overparam.models.inputs import midpoints, sign
from overparam.models.uncertainty import Ball, Box, Ellipsoid
from overparam.models.weights import Bilevel, polynomial_weights
from overparam.studies.bilevel import bilevel_risks
from overparam.studies.proliferation import Estimate, all_support_probability
from overparam.userdata.checking import check
from overparam.userdata.diagnosis import Diagnosis

__all__ = [
    "Ball",
    "Bilevel",
    "Box",
    "Diagnosis",
    "Ellipsoid",
    "Estimate",
    "FourierSeries",
    "GramFit",
    "HardMarginFit",
    "HingeFit",
    "InputError",
    "InterpolatorFit",
    "KernelHingeFit",
    "LegendreSeries",
    "MarginBound",
    "MulticlassFit",
    "NotCertifiedError",
    "NotSeparableError",
    "OverparamError",
    "Recovery",
    "RoundingWarning",
    "RunError",
    "SignPattern",
    "Thresholds",
    "WorstCase",
    "all_support_probability",
    "bilevel_risks",
    "check",
    "fourier_features",
    "gradient_weighted_margins",
    "hard_margin_svm",
    "hard_margin_svm_gram",
    "largest_pairing",
    "leave_one_out_margins",
    "legendre_features",
    "margin_bound",
    "midpoints",
    "min_norm_interpolator",
    "multiclass_svm",
    "penalty_thresholds",
    "polynomial_weights",
    "recovery",
    "regularized_svm",
    "regularized_svm_gram",
    "ridge_features",
    "ridge_regression",
    "ridge_threshold",
    "robust_svm",
    "robust_svm_gram",
    "sign",
    "sign_pattern",
    "sklearn_C",
    "weak_feature_risk",
    "weak_features",
    "worst_case",
]
