"""The normal density by its covariance, and on the line by its standard deviation."""

from symbolic_pr.expr.laws import normal_density
from symbolic_pr.expr.nodes import Neg
from symbolic_pr.model import PI, Expr, exp, sqrt

__all__ = ["normal_density", "normal_pdf"]


def normal_pdf(point: Expr, mean: Expr, deviation: Expr) -> Expr:
    offset = point + mean.arg if isinstance(mean, Neg) else point - mean
    return 1 / (sqrt(2 * PI) * deviation) * exp(-(offset**2 / (2 * deviation**2)))
