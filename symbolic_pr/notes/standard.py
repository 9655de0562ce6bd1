"""What notes use without defining it: the standard densities and moments, and special functions."""

import re
from collections.abc import Sequence

from ..catalog import distributions as catalog
from ..expr.build import exp, normal_cdf
from ..expr.nodes import ZERO, Call, Expr, Func, Pow, Rel, Sym
from ..expr.walk import walk
from ..latex.vocabulary import STATISTICS
from .lexicon import CUES

# The law of a variable of which only the mean and the covariance are stated.
MOMENTS = Sym("moments")
_FUNCTIONS_OF_A_LAW = {
    "M": catalog.MGF,
    "F": catalog.CDF,
    "f": catalog.DENSITY,
    "p": catalog.DENSITY,
    "P": catalog.DENSITY,
}
_OPERATORS_ON_A_LAW = {"h": catalog.ENTROPY, "H": catalog.ENTROPY, "mode": catalog.MODE}


def standard_value(use: Call, prose: str) -> Expr | None:
    """`prose` is the text so far, which says whether σ( ) is the logistic function."""
    name, (first, *others) = use.head.name, use.args
    if use.separators[:1] in (("|",), (";",)) and set(use.separators[1:]) <= {","} and name not in {"B", "t", "U"}:
        family = catalog.family_of(name, len(others))
        return catalog.under_any_convention(family, catalog.DENSITY, others, first) if family else None
    if use.head.indices or use.head.mark or use.head.accents or isinstance(first, Rel):
        return None
    if use.separators == (",",):
        is_beta = name == "B" and CUES["beta_function"].search(prose)
        return catalog.beta_function(first, others[0]) if is_beta else None
    if others:
        return None
    if name.lower() in {"sigmoid", "logistic", "expit"} or (name == r"\sigma" and CUES["sigmoid"].search(prose)):
        return 1 / (1 + exp(-first))
    if name == r"\Phi" and CUES["normal_cdf"].search(prose):
        return normal_cdf(first)
    named = {"relu": Func("max", (ZERO, first)), "logit": Func("ln", (first / (1 - first),))}
    return named.get(name.lower())


def variable_of(use: Sym | Call) -> Sym | None:
    """The X that E(X), f_X(x), p(x) or P(X = k) is about."""
    if isinstance(use, Sym):
        return use
    subject = use.head.indices[0] if len(use.head.indices) == 1 and use.head.name not in STATISTICS else use.args[0]
    subject = subject.left if isinstance(subject, Rel) and subject.op == "=" else subject
    return subject if isinstance(subject, Sym) else None


def value_under(law: Call, use: Sym | Call, words: str, *, is_averaged: bool) -> Expr | None:
    """What `use` is, if its variable has that distribution. The variable itself gets its first two moments.

    `words` surround the statement of the law and lead up to the use; they may say that something else is meant.
    """
    if law.head == MOMENTS:
        return Func("drawn", (use, *law.args)) if is_averaged and isinstance(use, Sym) else None
    if (found := catalog.law_of(law)) is None or CUES["another_law"].search(words):
        return None
    family, parameters = found
    if family.other_ways and not isinstance(parameters[-1], Pow) and re.search(family.other_ways, words, re.IGNORECASE):
        return None

    def value(quantity: str, point: Expr = catalog.POINT) -> Expr | None:
        return catalog.under_any_convention(family, quantity, parameters, point)

    if isinstance(use, Sym):
        mean, variance = (value(catalog.MEAN), value(catalog.VARIANCE)) if is_averaged else (None, None)
        return Func("drawn", (use, mean, variance)) if mean and variance else None
    name, first = use.head.name, use.args[0]
    if name in STATISTICS or name in _OPERATORS_ON_A_LAW:
        quantity = _OPERATORS_ON_A_LAW.get(name) or {"E": catalog.MEAN, "cov": catalog.VARIANCE}.get(STATISTICS[name])
        is_plain = len(use.args) == 1 and isinstance(first, Sym) and not use.head.indices
        return value(quantity) if quantity and is_plain and _is_scalar_law(quantity, parameters) else None
    if name not in _FUNCTIONS_OF_A_LAW or use.head.accents or use.head.mark or not _gives_parameters(use, parameters):
        return None
    quantity = _FUNCTIONS_OF_A_LAW[name]
    is_unclear = name in {"f", "F", "M"} and not use.head.indices
    point = first.right if isinstance(first, Rel) else first
    return value(quantity, point) if not is_unclear and _is_scalar_law(quantity, parameters) else None


def _gives_parameters(use: Call, parameters: Sequence[Expr]) -> bool:
    """p(x | μ, σ²) is still the density of x, but p(x | y) is not."""
    return "," not in use.separators[:1] and all(given in walk(*parameters) for given in use.args[1:])


def _is_scalar_law(quantity: str, parameters: Sequence[Expr]) -> bool:
    """Of several variables, only the density and the first two moments are known here."""
    has_matrix = any(isinstance(n, Sym) and (n.bold or n.name.lstrip("\\")[0].isupper()) for n in walk(parameters[-1]))
    return quantity in {catalog.DENSITY, catalog.MEAN, catalog.VARIANCE} or not has_matrix
