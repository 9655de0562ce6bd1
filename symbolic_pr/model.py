"""Everything that is needed to write a derivation, in the library or in a file of your own."""

from .algebra.rewrite import (
    combine_logs,
    expand,
    expand_logs,
    factor,
    merge_sums,
    simplify,
    split_expectations,
    split_sums,
)
from .algebra.tidy import tidy
from .expr.build import (
    HALF,
    IMAGINARY,
    INFINITY,
    PI,
    absolute,
    at_most,
    blocks,
    conjugate,
    count,
    delta,
    det,
    equation,
    exp,
    expectation,
    gradient,
    index,
    integral,
    largest,
    ln,
    matrix,
    minimum,
    norm,
    normal_cdf,
    product_over,
    scalar,
    smallest,
    sqrt,
    summation,
    trace,
    vector,
)
from .expr.nodes import ONE, ORTHOGONAL, ZERO, Call, Expr, Identity, Sym, Trait
from .expr.walk import substitute
from .proof.derivation import Derivation
from .proof.words import say

__all__ = [
    "HALF", "IMAGINARY", "INFINITY", "ONE", "ORTHOGONAL", "PI", "ZERO", "Call", "Derivation", "Expr", "Identity",
    "Sym", "Trait", "absolute", "at_most", "blocks", "combine_logs", "conjugate", "count", "delta", "det",
    "equation", "exp", "expand", "expand_logs", "expectation", "factor", "gradient", "index", "integral", "largest",
    "ln", "matrix", "merge_sums", "minimum", "norm", "normal_cdf", "product_over", "say", "scalar", "simplify",
    "smallest", "split_expectations", "split_sums", "sqrt", "substitute", "summation", "tidy", "trace", "vector",
]  # fmt: skip
