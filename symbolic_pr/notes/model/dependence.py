"""What depends on what, as far as the derivatives of a link show it."""

from collections.abc import Hashable, Sequence

from ...expr.nodes import ONE, ZERO, Call, Derivative, Expr, Label, Neg, Pow, Reduce, Sym, Transpose
from ...expr.walk import free_symbols, is_func, rational, structure, walk
from .chance import is_statistic
from .definitions import keys_in
from .facts import Naming, Scope, Unread

# What a bare ∇ is taken by.
PARAMETERS = Sym("?θ")


def dependencies_in(nodes: Sequence[Expr], scope: Scope) -> dict[Hashable, list[Expr]]:
    """The variables that a name depends on, where the link takes its derivative and does not show how."""
    pairs = [(n.body, plain_variable(n.variable)) for n in nodes if isinstance(n, Derivative)]
    pairs += [(n.args[0], PARAMETERS) for n in nodes if isinstance(n, Call) and n.head.name == "∇"]
    if not pairs:
        return {}
    found: dict[Hashable, set[Expr]] = {}
    summed = {node.index for node in nodes if isinstance(node, Reduce)}
    # Where a derivative does not show its variable, the unknown functions under it are what depends on it.
    hidden = [(body, variable) for body, variable in pairs if not depends_on(body, variable)]
    calls = [
        (node, variable)
        for body, variable in hidden
        for node in walk(body)
        if isinstance(node, Call) and node.head.name != "∇"
    ]
    for body, variable in (*hidden, *calls):
        if isinstance(body, Sym | Call) and not is_statistic(body):
            found.setdefault(subject_of(body), set()).add(variable)
            if any(place in summed and place not in free_symbols(body) for place in getattr(variable, "positions", ())):
                found[subject_of(body)].add(ZERO)
    for body, variable in pairs:
        for call in (node for node in walk(body) if isinstance(node, Call) and _is_labelled(node, variable)):
            found.setdefault(subject_of(call), set()).add(variable)
    # L depends on w through z, if the link has the derivative of z by w.
    direct = {key: variables - _further(variables, found) for key, variables in found.items()}
    chosen = {
        key: sorted(variables, key=structure) for key, variables in direct.items() if _are_apart(variables, scope)
    }
    # Of two that each depend on the other, neither can be put in first.
    return {key: variable for key, variable in chosen.items() if not _leads_back(key, chosen)}


def _is_labelled(call: Call, variable: Expr) -> bool:
    """The θ of q_θ(z) is one of its arguments."""
    name = getattr(variable, "name", None)
    is_named = any(isinstance(index, Label) and index.text == name for index in call.head.indices)
    return is_named and not is_statistic(call) and not depends_on(call, variable)


def _are_apart(variables: set[Expr], scope: Scope) -> bool:
    """None is a function of another, as the page may say, or as members of one sequence may be."""
    subjects = set(map(subject_of, variables))
    if ZERO in variables or len(subjects) < len(variables):
        return False
    names = {getattr(variable, "name", None) for variable in variables}
    # As x → h → y says.
    if any(fact.is_formula and len(names & fact.names) > 1 for name in names for fact in scope.recent(Unread, name)):
        return False
    facts = ((subject, fact) for subject in subjects if len(subjects) > 1 for fact in scope.recent(Naming, subject))
    return all(keys_in(fact.definition.value).isdisjoint(subjects - {subject}) for subject, fact in facts)


def _further(variables: set[Expr], found: dict[Hashable, set[Expr]]) -> set[Expr]:
    """All that these variables depend on in turn."""
    reached: set[Expr] = set()
    for _ in found:
        reached |= {
            each for u in variables | reached if isinstance(u, Sym | Call) for each in found.get(subject_of(u), ())
        }
    return reached


def inverses_in(nodes: Sequence[Expr]) -> set[Expr]:
    """The Σ⁻¹ that a derivative is taken by. It is then the symbol, and Σ its inverse."""
    variables = {node.variable for node in nodes if isinstance(node, Derivative)}
    powers = (each for each in variables if isinstance(each, Pow) and rational(each.exponent) == -1)
    families = {getattr(each, "family", None) for each in variables}
    inverted = {each.base.family for each in powers if isinstance(each.base, Sym)} - families
    return {Pow(node, Neg(ONE)) for node in nodes if isinstance(node, Sym) and node.family in inverted}


def _leads_back(key: Hashable, variables: dict[Hashable, list[Expr]]) -> bool:
    reached = {key}
    for _ in variables:
        parts = walk(*(variable for each in reached for variable in variables.get(each, ())))
        subjects = {subject_of(part) for part in parts if isinstance(part, Sym | Call)}
        if key in subjects:
            return True
        reached |= subjects
    return False


def plain_variable(variable: Expr) -> Expr:
    """The σ of ∂σ², and the x of ∂xᵀ."""
    if isinstance(variable, Transpose):
        return variable.arg
    return variable.base if isinstance(variable, Pow) and rational(variable.exponent) == 2 else variable


def iterate_for(variable: Expr, body: Expr) -> Expr:
    """The slope ∇_w L(w_t) is taken at w_t, and likewise at w_0 or w*."""
    if not isinstance(variable, Sym) or variable.positions or variable.mark or variable.accents:
        return variable
    members = {symbol for symbol in free_symbols(body) if symbol.name == variable.name}
    if len(members) != 1:
        return variable
    (member,) = members
    may_be_an_entry = any(isinstance(index, Sym) and index.name != "t" for index in member.indices)
    is_an_argument = any(isinstance(node, Call) and member in walk(*node.args) for node in walk(body))
    return member if is_an_argument and not may_be_an_entry else variable


def subject_of(name: Expr) -> Hashable:
    name = name.args[0] if is_func(name, "named") else name
    return ("call", name.head.family) if isinstance(name, Call) else getattr(name, "family", None)


def depends_on(body: Expr, variable: Expr) -> bool:
    """Also by a component: f(x) depends on x_j."""
    variable = variable.args[0] if is_func(variable, "named") else variable
    symbol = variable.head if isinstance(variable, Call) else variable
    return isinstance(symbol, Sym) and any(
        isinstance(node, Sym) and (node.name.lower(), node.accents) == (symbol.name.lower(), symbol.accents)
        for node in walk(body)
    )
