"""Conventions that authors differ in, and a tree with one choice of them applied."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ..errors import Unsupported
from ..expr.build import INFINITY, MINUS_INFINITY
from ..expr.nodes import (
    ONE,
    Add,
    Call,
    Const,
    Derivative,
    Expr,
    Func,
    Integral,
    Matrix,
    Mul,
    Neg,
    Operator,
    Pow,
    Reduce,
    Rel,
    Sym,
    Trait,
    Transpose,
    as_expr,
)
from ..expr.walk import altered, bound_by, is_func, map_children, rational, walk
from ..latex.vocabulary import STATISTICS
from .declared import Declarations
from .events import has_related_probabilities
from .integrals import has_limits, with_integrals_read
from .ranges import with_explicit_ranges
from .statistics import statistic

_E, _PI = Sym("e"), Sym(r"\pi")


@dataclass(frozen=True)
class Notation:
    log_base: int | None = None
    imaginary: Sym | None = None
    primes_transpose: bool = False
    numerator_layout: bool = False
    tuples_are_columns: bool = False
    # Integrals are read as sums over any finite set of points, which is all that linearity needs.
    integrals_as_sums: bool = False
    # Probabilities are those of one joint distribution, and not unrelated functions.
    is_joint: bool = False
    # Which argument of `either` counts: a rate or a scale, for instance.
    convention: int = 0
    remark: str = ""


def notations(exprs: Sequence[Expr], declared: Declarations) -> Iterator[Notation]:
    """The likeliest conventions, then each that differs from them in one respect."""
    nodes = walk(*exprs)
    functions = {node.name for node in nodes if isinstance(node, Func) and len(node.args) == 1}
    letter = _imaginary_letter(nodes, declared)
    exponents = [n.exponent for n in nodes if isinstance(n, Pow) and n.base == _E]
    exponents += [n.args[0] for n in nodes if isinstance(n, Func) and n.name == "exp"]
    is_complex = bool(functions & {"overline", "conj"}) or letter in walk(*exponents)
    primed = [altered(node, mark="") for node in nodes if isinstance(node, Sym) and node.mark == "'"]
    is_array = any(s.bold or ((shape := declared(s).shape) and not shape.is_scalar) for s in primed)
    usual = Notation(imaginary=letter if is_complex else None, primes_transpose="prime" in functions or is_array)
    integrals = [node for node in nodes if isinstance(node, Integral)]
    is_definite = all(map(has_limits, integrals))
    is_explicit = is_definite and not any(isinstance(node, Call) for node in walk(*integrals))
    yield (usual := replace(usual, integrals_as_sums=not is_explicit))
    # An unknown function has no integral over an infinite range.
    is_finite = all(integral.lower and integral.upper and INFINITY not in walk(integral) for integral in integrals)
    if integrals and (is_explicit or is_finite):
        yield replace(usual, integrals_as_sums=is_explicit)
    if has_related_probabilities(nodes):
        yield replace(usual, integrals_as_sums=True, is_joint=True, remark="for any joint distribution")
    for number, label in {
        n: label for e in nodes if is_func(e, "either") for n, label in enumerate(e.args[3::2], 1)
    }.items():
        yield replace(usual, convention=number, remark=getattr(label, "text", ""))
    if letter:
        meaning = "a real number" if is_complex else "the imaginary unit"
        yield replace(usual, imaginary=None if is_complex else letter, remark=f"reading ${letter.name}$ as {meaning}")
    if primed and "prime" not in functions:
        meaning = "part of the name" if usual.primes_transpose else "a transpose"
        yield replace(usual, primes_transpose=not usual.primes_transpose, remark=f"reading a prime as {meaning}")
    if functions & {"log", "lg"}:
        yield from (replace(usual, log_base=base, remark=f"reading log to base {base}") for base in (2, 10))
    if any(isinstance(node, Derivative) for node in nodes):
        yield replace(usual, numerator_layout=True, remark="in numerator layout")
    if any(isinstance(node, Func) and node.name == "named" and _is_tuple(node.args[1]) for node in nodes):
        yield replace(usual, tuples_are_columns=True, remark="reading lists of coordinates as columns")


def _is_tuple(expr: Expr) -> bool:
    return isinstance(expr, Matrix) and expr.width == len(expr.entries)


def _imaginary_letter(nodes: list[Expr], declared: Declarations) -> Sym | None:
    if not (letters := {node for node in nodes if isinstance(node, Sym) and node.name in {"i", "j"}}):
        return None
    indices = set(walk(*(p for node in nodes if isinstance(node, Sym) for p in node.positions)))
    indices |= {node.index for node in nodes if isinstance(node, Reduce)}
    return next((s for s in (Sym("i"), Sym("j")) if s in letters - indices and not declared(s).firm), None)


def applied(exprs: Sequence[Expr], notation: Notation, declared: Declarations) -> list[Expr]:
    """Raises `Unsupported` for what has no meaning that the engine can test."""
    nodes = walk(*exprs)
    is_selective = any(isinstance(n, Derivative) or (isinstance(n, Sym) and n.name == r"\delta") for n in nodes)
    if is_selective and any(isinstance(n, Reduce) and n.lower and rational(n.lower) not in {0, 1} for n in nodes):
        raise Unsupported("it is not known whether a free index lies in the range of a partial sum")
    exprs = with_explicit_ranges(with_integrals_read(exprs, as_sums=notation.integrals_as_sums))
    constants: dict[Expr, Expr] = {notation.imaginary: Const("i")} if notation.imaginary else {}
    names = {node.name for node in nodes if isinstance(node, Sym)}
    if _E.name in names and _is_euler(nodes) and not declared(_E).firm:
        constants[_E] = Const("e")
    if _PI.name in names and _is_pi(nodes) and not declared(_PI).firm:
        constants[_PI] = Const("pi")
    is_complex = bool(notation.imaginary) or any(
        isinstance(n, Sym) and Trait.COMPLEX in declared(n).traits for n in nodes
    )

    def change(node: Expr) -> Expr:
        _refuse(node, is_complex)
        match node:
            case Func("named", (name, value)):
                column = notation.tuples_are_columns and _is_tuple(value)
                return altered(node, args=(name, Transpose(change(value)) if column else change(value)))
            case Sym() if node in constants and not node.bold:
                return altered(constants[node], span=node.span)
            case Sym(mark="'") if notation.primes_transpose:
                return Transpose(altered(node, mark=""), span=node.span)
            case Sym(mark="*") | Sym(accents=("bar",)) if Trait.COMPLEX in declared(plain := _undecorated(node)).traits:
                return Func("conj", (plain,), span=node.span)
            case Sym(r"\delta", (first, second)) if not declared(node).firm:
                return Func("delta", (first, second), span=node.span)
            case Sym():
                return node
            case Call(Sym(r"\Gamma", (), mark=""), (arg,)):
                return Func("gamma", (change(arg),), span=node.span)
            case Func("either", args):
                return change(args[2 * notation.convention] if 2 * notation.convention < len(args) else args[0])
            case Call(head) if head.name in STATISTICS:
                return altered(statistic(node, change), span=node.span)
            case Call(_, args):
                return altered(node, args=tuple(change(_opaque(arg)) for arg in args))
            case Integral() | Reduce() | Operator() | Rel():
                return map_children(node, lambda part: part if part in (INFINITY, MINUS_INFINITY) else change(part))
            case Func("norm", (arg, order)):
                return altered(node, args=(change(arg), order))
            case Func("overline", args):
                return Func("conj", tuple(map(change, args)), span=node.span)
            case Func("log" | "lg", (arg,)) if notation.log_base or node.name == "lg":
                return Func("log", (change(arg), as_expr(notation.log_base or 10)), span=node.span)
            case Derivative() if notation.numerator_layout:
                return Func("numerator", (map_children(node, change),), span=node.span)
            case Matrix() if (entry := _repeated_diagonal(node)) is not None:
                return Mul((change(entry), Sym("I", bold=True)), span=node.span)
        return map_children(node, change)

    return [change(expr) for expr in exprs]


def is_testable(expr: Expr, declared: Declarations) -> bool:
    try:
        return bool(applied([expr], next(notations([expr], declared)), declared))
    except Unsupported:
        return False


def _opaque(argument: Expr) -> Expr:
    """The data in L(θ; {x_n}) and the dots in p(x_1, …, x_n) are just more arguments."""
    return Sym("data") if argument == Const("dots") or is_func(argument, "set") else argument


def _undecorated(symbol: Sym) -> Sym:
    return altered(symbol, mark="", accents=())


def _is_euler(nodes: list[Expr]) -> bool:
    """A lone e, or its square, is as likely to be an error term."""
    powers = [n for n in nodes if isinstance(n, Pow) and n.base == _E and rational(n.exponent) != 2]
    return bool(powers) or any(isinstance(n, Func) and n.name in {"ln", "log", "exp"} for n in nodes)


def _is_pi(nodes: list[Expr]) -> bool:
    """In 1 - π and ∂/∂π it is a probability."""
    return Add((ONE, Neg(_PI))) not in nodes and not any(isinstance(n, Derivative) and n.variable == _PI for n in nodes)


def _repeated_diagonal(matrix: Matrix) -> Expr | None:
    """The a of a matrix that is drawn with dots as a times the identity."""
    dots, rows = Const("dots"), matrix.rows
    if dots not in matrix.entries or len(rows) != matrix.width:
        return None
    drawn = [(r == c, entry) for r, row in enumerate(rows) for c, entry in enumerate(row) if entry != dots]
    diagonal = {entry for on_diagonal, entry in drawn if on_diagonal}
    is_diagonal = all(on_diagonal or rational(entry) == 0 for on_diagonal, entry in drawn)
    return diagonal.pop() if is_diagonal and len(diagonal) == 1 else None


def _refuse(node: Expr, is_complex: bool) -> None:
    match node:
        case Operator() if not isinstance(bound_by(node), Sym):
            raise Unsupported("an extremum inside a formula is not checked")
        case Call(head) if head.name in {"O", "o", r"\mathcal{O}", r"\Theta"}:
            raise Unsupported("orders of growth are not checked")
        case Const("dots"):
            raise Unsupported("the pattern of the terms left to dots is not clear")
        case Const("const"):
            raise Unsupported("a constant is understood only as a term of its own")
        case Const("infinity") | Func("set"):
            raise Unsupported("sets and infinite ranges are not checked")
        case Func("overline" | "conj") if not is_complex:
            raise Unsupported("a bar or star may be a conjugate or something else, and nothing is declared complex")
