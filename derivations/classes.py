"""The symbols of Bayes decision theory, which many derivations share."""

from symbolic_pr.model import Call, Expr, Sym, Trait, count, index, integral, scalar, summation

c, i, j = count("c"), index("i"), index("j")
x, t, omega = scalar("x"), scalar("t"), scalar(r"\omega")
_DENSITY, _PROBABILITY = scalar("p", Trait.DENSITY, Trait.POSITIVE), scalar("P", Trait.PROBABILITY, Trait.POSITIVE)
evidence = _DENSITY(x)


def likelihood(number: Sym | int, at: Expr = x) -> Call:
    return _DENSITY(at, given=(omega[number],))


def prior(number: Sym | int) -> Call:
    return _PROBABILITY(omega[number])


def posterior(number: Sym | int) -> Call:
    return _PROBABILITY(omega[number], given=(x,))


def weighted(number: Sym | int, at: Expr = x) -> Expr:
    return likelihood(number, at) * prior(number)


def errors_at_threshold() -> tuple[Expr, Expr]:
    """The error on each of two classes, when the first is chosen below t."""
    return integral(likelihood(1), x, lower=t), integral(likelihood(2), x, upper=t)


BAYES_RULE = {evidence: summation(j, weighted(j), c), posterior(i): weighted(i) / evidence}
