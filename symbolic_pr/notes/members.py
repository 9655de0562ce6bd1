"""The members of a chain, with what the rest of the notes settles: products, operators, primes and dots."""

from collections.abc import Sequence
from dataclasses import replace

from ..expr.nodes import Add, Call, Derivative, Expr, Operator, Pow, Rel, Sym, Transpose
from ..expr.walk import transform, walk
from ..latex.chains import Chain
from ..reading.calls import bare_names, resolve_calls
from ..reading.declared import is_capital
from ..reading.dots import with_dots_read
from ..reading.ranges import with_all_indices
from .document import Document
from .lexicon import CUES
from .scope import Scope

_T = Sym("t")


def members_of(chain: Chain, document: Document, scope: Scope) -> list[Expr | None]:
    """None for a member that cannot be read."""
    settled = iter(settle([m.expr for m in chain.members if m.expr is not None], document, scope))
    return [None if member.expr is None else next(settled) for member in chain.members]


def settle(exprs: list[Expr], document: Document, scope: Scope) -> list[Expr]:
    nodes = walk(*exprs)
    if not any(isinstance(node, Call | Derivative | Pow) for node in nodes):
        return with_all_indices([with_dots_read(expr) for expr in exprs])
    bare = bare_names(exprs)
    transposes = _is_transposing_t(nodes, scope)

    def spelled(node: Expr) -> Expr:
        if isinstance(node, Pow) and transposes and node.exponent == _T:
            return Transpose(node.base, span=node.span)
        if isinstance(node, Call) and node.head not in bare and (name := document.operators.get(node.head.name)):
            is_operator = node.head.name == "E" or (
                len(node.args) == 1 and not node.head.indices and _has_capital(node.args[0])
            )
            return replace(node, head=replace(node.head, name=name)) if is_operator and not node.head.bold else node
        return node

    def completed(node: Expr) -> Expr:
        if isinstance(node, Derivative) and isinstance(node.body, Sym):
            return replace(node, body=scope.with_arguments(node.body))
        return _primed(node, document, scope) if isinstance(node, Call) and node.head.mark else node

    resolved = (resolve_calls(transform(expr, spelled), bare, document.functions, scope.declared) for expr in exprs)
    return with_all_indices([with_dots_read(transform(expr, completed)) for expr in resolved])


def _has_capital(expr: Expr) -> bool:
    return any(isinstance(node, Sym) and (is_capital(node) or node.accents) for node in walk(expr))


def _is_transposing_t(nodes: Sequence[Expr], scope: Scope) -> bool:
    """Whether t is only ever a superscript, and somewhere that of an array beside a matrix or itself."""
    bases = [node.base for node in nodes if isinstance(node, Pow) and node.exponent == _T]
    if not bases or len(bases) < nodes.count(_T):
        return False

    def is_array(symbol: Sym) -> bool:
        shape = scope.declared(symbol).shape
        return not shape.is_scalar if shape else symbol.bold or is_capital(symbol)

    powers = (node.base for node in nodes if isinstance(node, Pow))
    has_matrix = any(isinstance(base, Sym) and is_capital(base) and is_array(base) for base in powers)
    return all(
        any(isinstance(n, Sym) and is_array(n) for n in walk(base)) or (isinstance(base, Add) and has_matrix)
        for base in bases
    )


def _follows_from(defined: Call, document: Document, start: int) -> bool:
    """Whether only a "so" stands between a formula about the function and the chain at `start`."""
    link = CUES["bare_consequence"].search(document.source.prose, max(start - 200, 0), start)
    before = link and next((p for p in document.passages if p.formula.outer.end == link.start()), None)
    return bool(before and defined in before.exprs)


def _primed(call: Call, document: Document, scope: Scope) -> Expr:
    """f'(x) is a derivative if f(x) has been defined, and the text speaks of derivatives or infers it at once."""
    defined = scope.with_arguments(replace(call.head, mark=""))
    start = scope.chain.start
    if set(call.head.mark) != {"'"} or not isinstance(defined, Call) or len(defined.args) != 1 or len(call.args) != 1:
        return call
    is_announced = CUES["derivative"].search(document.source.prose, max(start - 600, 0), start + 200)
    if not (is_announced or (not call.head.indices and _follows_from(defined, document, start))):
        return call
    variable = call.args[0] if isinstance(call.args[0], Sym) else defined.args[0]
    slope: Expr = replace(defined, args=(variable,), span=None)
    for _ in call.head.mark:
        slope = Derivative(slope, variable, span=call.span)
    return (
        slope
        if variable == call.args[0]
        else Operator("at", (Rel("=", variable, call.args[0]),), slope, span=call.span)
    )
