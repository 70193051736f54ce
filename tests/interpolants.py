import overparam as op


def interpolant(x, d, m, *, real=False, basis=op.FourierFeatures):
    """Chapter 4's model: the interpolator of the inputs `x`, as a function."""
    problem = basis(op.polynomial_weights(d, m))
    sample = problem.at(x)
    return problem.function(
        op.min_norm_interpolator(sample.X, sample.targets if real else sample.y)
    )
