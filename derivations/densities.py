"""The normal density, written once."""

from symbolic_pr.expr.nodes import Neg
from symbolic_pr.expr.shapes import shape_of
from symbolic_pr.model import HALF, PI, Expr, det, exp, sqrt


def normal_density(point: Expr, mean: Expr, covariance: Expr) -> Expr:
    distance = HALF * (point - mean).T * covariance**-1 * (point - mean)
    return 1 / ((2 * PI) ** (shape_of(point).rows / 2) * det(covariance) ** HALF) * exp(-distance)


def normal_pdf(point: Expr, mean: Expr, deviation: Expr) -> Expr:
    """In one dimension, by the standard deviation."""
    offset = point + mean.arg if isinstance(mean, Neg) else point - mean
    return 1 / (sqrt(2 * PI) * deviation) * exp(-(offset**2 / (2 * deviation**2)))
