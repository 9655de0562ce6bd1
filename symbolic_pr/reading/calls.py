"""Whether `A(x + y)` is a product or the value of a function."""

import itertools
from collections.abc import Collection, Sequence

from ..expr.nodes import ZERO, Add, Call, Derivative, Expr, Func, Mul, Num, Pow, Rel, Span, Sym, Transpose
from ..expr.walk import altered, factors_of, map_children, walk
from ..latex.vocabulary import STATISTICS
from .declared import Declarations

_USUAL_FUNCTIONS = frozenset(
    {"f", "g", "h", "p", "q", "P", "F", "G", "O", r"\mathcal{O}", r"\phi", r"\varphi", r"\psi", r"\Phi", r"\Gamma"}
)


def is_surely_function(call: Call) -> bool:
    name = call.head.name
    is_word = len(name) > 1 and not name.startswith("\\")
    return is_word or name in STATISTICS or len(call.args) > 1 or isinstance(call.args[0], Sym | Num | Call | Rel)


def function_key(head: Sym) -> str:
    """A signal x(t) does not make x_0(u - v) a function."""
    return head.name + "_" * (head.indices == (ZERO,))


def bare_names(exprs: Sequence[Expr]) -> set[Sym]:
    """The symbols that stand somewhere without a bracket after them."""
    nodes = walk(*exprs)
    excused = {id(n.head) for n in nodes if isinstance(n, Call)} | {
        id(n.body) for n in nodes if isinstance(n, Derivative)
    }
    return {node for node in nodes if isinstance(node, Sym) and id(node) not in excused}


def resolve_calls(expr: Expr, bare: Collection[Sym], functions: Collection[str], declared: Declarations) -> Expr:
    """`bare` holds the symbols that the same chain uses as variables, `functions` those applied elsewhere."""

    def is_product(call: Call) -> bool:
        head, statement = call.head, declared(call.head)
        if len(call.args) > 1 or isinstance(call.args[0], Rel) or head.name in STATISTICS:
            return False
        if statement.firm and statement.shape and not statement.shape.is_scalar:
            return not isinstance(call.args[0], Sym) or function_key(head) not in functions or head in bare
        if is_surely_function(call):
            return False
        return head in bare or statement.firm or not (function_key(head) in functions or head.name in _USUAL_FUNCTIONS)

    def split(node: Expr) -> tuple[Sym, Expr] | None:
        """A power or transpose after the bracket belongs to the bracket alone."""
        match node:
            case Call(head, (arg,)) if is_product(node):
                return head, resolved(arg)
            case Pow(base, exponent) if _adjoins(node, base) and (parts := split(base)):
                return parts[0], Pow(parts[1], resolved(exponent), span=_after(parts[0], node))
            case Transpose(arg) | Func("prime" | "factorial", (arg,)) if _adjoins(node, arg) and (parts := split(arg)):
                return parts[0], altered(map_children(node, lambda _: parts[1]), span=_after(parts[0], node))
        return None

    def resolved(node: Expr) -> Expr:
        if isinstance(node, Mul):
            factors = [part for f in node.factors for part in (split(f) or (resolved(f),))]
            return altered(node, factors=tuple(factors))
        parts = split(node)
        return Mul(parts, span=node.span) if parts else map_children(node, resolved)

    return resolved(expr)


def _adjoins(outer: Expr, inner: Expr) -> bool:
    """False for (A(x + y))^T, whose span begins at a bracket and not at the A."""
    head = next((node for node in walk(inner) if isinstance(node, Sym)), None)
    return not (outer.span and head and head.span) or outer.span.start == head.span.start


def _after(head: Sym, node: Expr) -> Span | None:
    return node.span and head.span and node.span._replace(start=head.span.end)


def may_hide_function(exprs: Sequence[Expr], functions: Collection[str], declared: Declarations) -> Sym | None:
    """An undeclared letter that was taken for a factor, though a bracket follows it wherever it stands."""
    leading: dict[int, Sym] = {}
    for node in walk(*exprs):
        factors = factors_of(node)
        for first, second in itertools.pairwise(factors):
            head = first.base if isinstance(first, Pow) else first
            if not (isinstance(head, Sym) and isinstance(second, Add | Mul) and declared(head).shape is None):
                continue
            if head in (Sym("i"), Sym("j")) or (len(head.positions) > 1 and head.name not in _USUAL_FUNCTIONS):
                continue
            if head is first or head.name in functions or head.name in _USUAL_FUNCTIONS:
                leading[id(head)] = head
    others = {node for node in walk(*exprs) if isinstance(node, Sym) and id(node) not in leading}
    return next((head for head in leading.values() if head not in others), None)
