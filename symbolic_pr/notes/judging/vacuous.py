"""Signs that a link holds only because a view makes its changed part vanish, or holds something fixed."""

from collections import Counter

from ...expr.nodes import ONE, ZERO, Call, Derivative, Expr, Integral, Reduce, Sym, Transpose
from ...expr.walk import children, factors_of, free_symbols, is_func, terms_of, walk
from ...latex.vocabulary import EXPECTATION, IDENTITY, STATISTICS
from ..model.chance import is_statistic
from ..model.claim import Claim
from ..model.definitions import is_a_limit_in, is_probability, key_of, keys_in
from ..model.dependence import depends_on, subject_of
from ..model.facts import Naming, Scope
from ..model.kinds import valued
from ..model.senses import Upto, variable_of
from ..model.view import View
from ..prose.mood import Mood

_NEGLIGIBLE = 1e-7


def hides_a_change(view: View) -> bool:
    """A name that the step leaves standing is given a value, and the term that has changed vanishes with it."""
    zeros = [fact.relation.left for fact in view.premises if fact.relation.op == "=" and fact.relation.right == ZERO]
    left, right = map(keys_in, view.unfolded[:2])
    is_emptied = any(isinstance(name, Call) and key_of(name) in left & right for name in zeros) or _vanishes(view)
    if is_emptied and ZERO not in view.sides:
        return not view.but(premises=()).seems_to_hold
    # A square keeps the order only of what is never negative.
    if view.sense and len(view.sense.logged) > 1 and not view.comparison.is_valid.all():
        return True
    if _has_no_information(view) or _has_no_spread(view) or misses_a_case(view) or (view.names and _is_circular(view)):
        return True
    varying = view.sense.varying if view.sense and view.sense.upto is Upto.OPTIMUM else frozenset()
    for fact in (name for name in view.names if isinstance(name, Naming)):
        name, value = fact.definition.name, fact.definition.value
        # What is said of the last member, as θ_k = 0 among k classes, is not said of all.
        if fact.is_number and any(
            is_a_limit_in(each, side) for each in fact.definition.parameters for side in view.sides
        ):
            return True
        is_an_outcome = isinstance(name, Sym) and not varying.isdisjoint(map(variable_of, free_symbols(value)))
        parameters = fact.definition.parameters
        is_constant = isinstance(name, Call) and bool(parameters) and parameters.isdisjoint(walk(value))
        # That q = p may be the case in which two things that the step tells apart are the same.
        is_merged = isinstance(value, Sym) and value in walk(*view.sides)
        is_neutral = value == ONE or ZERO in factors_of(value) or is_func(value, IDENTITY)
        if is_an_outcome or is_constant or is_merged or is_neutral:
            without = view.but(names=tuple(other for other in view.names if other is not fact))
            is_left_standing = all(any(map(fact.definition.applied_to, walk(side))) for side in without.plain[:2])
            if is_left_standing and not without.seems_to_hold:
                return True
    return False


def _vanishes(view: View) -> bool:
    """Its premises leave 0 = 0 of a link between two formulas."""
    return bool(view.premises) and _is_zero(view)


def misses_a_case(view: View) -> bool:
    """An indicator is put in, and the sides agree only where it is 0."""
    return any(is_func(each.value, "cases") for each in view.unfolding.used) and _is_zero(view)


def _has_no_information(view: View) -> bool:
    """Under independence, every ratio under a logarithm is 1, whichever way up it stands."""
    has_logarithm = bool(view.lowering.joint.calls) and any(is_func(node, "ln", "log") for node in walk(*view.sides))
    return has_logarithm and not view.sense and ZERO not in view.setting.members() and _is_zero(view)


def _has_no_spread(view: View) -> bool:
    """The variance of an estimate vanishes where the view takes the estimate for a constant."""
    chance = view.lowering.chance
    spreads = (call for call in chance.calls if STATISTICS[call.head.name] != EXPECTATION)
    operands = (free_symbols(arg) for call in spreads for arg in call.args[:1])
    return any(
        any("hat" in symbol.accents for symbol in symbols) and all(s.family not in chance.random for s in symbols)
        for symbols in operands
    )


def _is_zero(view: View) -> bool:
    """Wherever its sides agree."""
    if not all(map(keys_in, view.sides)):
        return False
    sizes = abs(view.trial.frame.evaluate(view.typed()[0])).max(axis=(-2, -1)).reshape(-1)
    return not (view.comparison.is_valid & ~view.comparison.differs & (sizes > _NEGLIGIBLE)).any()


def _is_circular(view: View) -> bool:
    """A name that the step leaves standing comes back to itself through other names, which only constrains it."""
    left, right = map(free_symbols, view.sides)
    standing = {
        node
        for node in walk(*view.unfolded[:2])
        if is_func(node, "named") and node.args[0] in left and node.args[0] in right
    }
    return any(
        name in walk(*(part.args[1] for part in walk(value) if is_func(part, "named")))
        for name, value in map(children, standing)
    )


def held_fixed(claim: Claim, view: View) -> Sym | None:
    """A symbol that the page makes a function of what an operator varies, where that changes the result."""
    scope = claim.setting.scope
    for node in walk(*view.unfolded[:2]):
        match node:
            case Derivative(body, variable) | Reduce(_, variable, body) | Integral(body, variable):
                varying = {variable}
            case Call(_, (body, *_)) if is_statistic(node):
                varying = {s for s in free_symbols(body) if s.family in view.lowering.chance.random}
            case _:
                continue
        named = {part.args[0] for part in walk(body) if is_func(part, "named")} | varying
        # A probability shows what it depends on.
        named |= {part.head for part in walk(body) if isinstance(part, Call) and is_probability(part)}
        for symbol in (
            s for s in dict.fromkeys(free_symbols(body)) if s not in named and varying.isdisjoint(s.positions)
        ):
            if isinstance(node, Derivative) and _is_tied(symbol, node, scope):
                return symbol
            fact = next(iter(scope.recent(Naming, symbol.family)), None)
            is_dependent = fact and fact.mood is Mood.ASSUMED and _uses(fact.definition.value, varying, node)
            # The data of a model with noise stay as they are while its parameters vary.
            is_observed = fact and isinstance(node, Derivative) and _has_noise(fact.definition.value, varying, scope)
            if fact and is_dependent and not is_observed and scope.is_live(fact):
                fuller = view.but(names=(*view.names, fact))
                if not fuller.obstacle and not fuller.seems_to_hold:
                    return symbol
    return None


def _uses(value: Expr, varying: set[Expr], operator: Expr) -> bool:
    """A sum over all the z_k has the z_i that a slope is taken by."""
    summed = keys_in(value) if isinstance(operator, Derivative) else frozenset()
    return any(each in free_symbols(value) or (isinstance(each, Sym) and each.family in summed) for each in varying)


def _is_tied(symbol: Sym, slope: Derivative, scope: Scope) -> bool:
    """The page makes it one with the variable, as σ is with β = 1/σ², or gives it a law with that parameter."""
    variable = slope.variable.args[0] if is_func(slope.variable, "named") else slope.variable
    if not isinstance(variable, Sym) or variable.family == symbol.family:
        return False
    pair = frozenset({symbol.family, variable.family})
    namings = (f for f in scope.recent(Naming, variable.family)[:1] if keys_in(f.definition.value) == {symbol.family})
    equations = (fact for fact in scope.constraints(pair) if fact.keys == pair and fact.relation.op == "=")
    is_averaged = any(is_statistic(node) and symbol in walk(*children(node)[1:]) for node in walk(slope.body))
    drawn = scope.distribution(symbol) if is_averaged else None
    is_stated = any(fact.mood is Mood.ASSUMED and scope.is_live(fact) for fact in (*namings, *equations))
    return is_stated or bool(drawn and variable in walk(*drawn.distribution.args))


def _has_noise(model: Expr, parameters: set[Expr], scope: Scope) -> bool:
    terms = (term for term in terms_of(model)[1:] if isinstance(term, Sym) and term not in parameters)
    return any(map(scope.distribution, terms))


def taken_as_constant(view: View) -> Sym | None:
    """A slope vanishes only because its variable stands under it with other scripts, as w does in ∇_w L(w_t)."""
    for slope in (node for node in walk(*view.typed()) if isinstance(node, Derivative)):
        for variable in free_symbols(slope.variable)[:1]:
            alike = [symbol for symbol in free_symbols(slope.body) if depends_on(symbol, variable)]
            if alike and all(symbol.family != variable.family for symbol in alike):
                return alike[0]
    return None


def hides_a_transpose(view: View) -> bool:
    """The step gains or loses the transpose of something that the view takes for a number."""
    left, right = (
        Counter(subject_of(node.arg) for node in walk(side) if isinstance(node, Transpose) and node.span)
        for side in view.plain[:2]
    )
    changed = ((left - right) + (right - left)).keys() - {None}
    uses = (use for side in view.typing.exprs[:2] for use in valued(side) if subject_of(use) in changed)
    return any(view.typing.fit.of_symbol(use).is_scalar for use in uses)
