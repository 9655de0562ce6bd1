"""Printed means, covariances, scatter matrices and eigenvalues, recomputed from the data on the page."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ..catalog import statistics
from ..catalog.statistics import Table
from ..errors import Unsupported
from ..expr.definitions import head_of
from ..expr.nodes import Call, Expr, Label, Matrix, Num, Pow, Sym
from ..expr.walk import is_func, rational, walk
from ..latex.printer import to_latex
from ..numeric.compare import points
from ..proof.counterexample import show
from ..proof.verdict import Counterexample, Decision, Verdict, unchecked
from ..reading.declared import Declared
from ..reading.readings import Readings
from .chain import ChainInContext
from .edits import Edit
from .facts import variables
from .ledger import Ledger
from .lexicon import CUES
from .repair import first_repair, retyped
from .results import Severity

_EXAMPLE_LINES, _TABLES_KEPT = 24, 4
_LETTERS = {
    "mean": {r"\mu", "m", "M", r"\mathbb{E}"},
    "covariance": {r"\Sigma", "S", "C", "R", "Cov", "Var", r"\sigma", "s"},
    "eigenvalue": {r"\lambda"},
    "eigenvector": {"w", "W", "u", "v", "e", r"\phi", r"\varphi", r"\Phi", r"\xi"},
}


@dataclass(frozen=True)
class _Candidate:
    value: Table
    convention: str = ""
    # If the value comes from numbers that the page had rounded, what the data give.
    exact: Table | None = None


@dataclass
class _Example:
    section: int = -1
    line: int = 0
    # By the subscript of their name.
    classes: dict[str, Table] = field(default_factory=dict)
    points: dict[Expr, Table] = field(default_factory=dict)
    # Square tables as printed, each with its value before rounding.
    tables: list[tuple[Table, Table]] = field(default_factory=list)
    has_results: bool = False
    # Where the last data or table ended.
    last_numbers: int = 0
    eigenvalues_used: list[float] = field(default_factory=list)

    @property
    def samples(self) -> list[Table]:
        return list(self.classes.values()) or ([np.vstack(list(self.points.values()))] if len(self.points) > 2 else [])


class WorkedNumbers:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger, self.example = ledger, _Example()

    def judge(self, context: ChainInContext, link: int, *, is_open: bool) -> Decision | None:
        """Sees every link, to gather data. Only one that `is_open` gets a verdict here."""
        name, printed = context.members[0], context.members[link + 1]
        is_last = link == len(context.members) - 2 and context.chain.relations[link].text in {"=", "≈"}
        if not is_last or name is None or printed is None or variables(printed) or context.chain.listed_after:
            return None
        line = self.ledger.source.line_of(context.chain.span.start)
        if self.example.section != context.scope.section or line - self.example.line > _EXAMPLE_LINES:
            self.example = _Example(context.scope.section, line)
        if self._gathered(name, printed, line):
            self.example.last_numbers = context.passage.formula.outer.end
            return None
        if (value := _value(printed)) is None:
            return None
        kind = _kind(name) if is_open and not context.is_supposed else None
        candidates = [c for c in self._candidates(kind, name, value) if _is_comparable(c.value, value)] if kind else []
        fitting = next((c for c in candidates if _agrees(c.value, value, printed)), None)
        example, decision = self.example, None
        if kind and fitting:
            decision = self._upheld(context, link, kind, fitting) if self._is_spoken_of(context, kind) else None
            example.eigenvalues_used += [float(fitting.value)] if kind == "eigenvalue" and value.size == 1 else []
        elif kind and candidates:
            decision = self._accuse(context, link, kind, min(candidates, key=lambda c: _distance(c.value, value)))
        if candidates:
            example.has_results, example.line = True, line
        if len(value) == len(value.T) > 1:
            example.tables = [*example.tables[1 - _TABLES_KEPT :], (value, fitting.value if fitting else value)]
            example.line, example.last_numbers, example.eigenvalues_used = line, context.passage.formula.outer.end, []
        return decision

    def _gathered(self, name: Expr, printed: Expr, line: int) -> bool:
        if is_func(printed, "set"):
            rows = [_value(entry) for entry in printed.args]
        elif (
            isinstance(name, Sym)
            and name.name in {"x", "X"}
            and len(name.positions) == 1
            and rational(name.positions[0])
        ):
            rows = [_value(printed)]
        else:
            return False
        flat = [np.ravel(row) for row in rows if row is not None and 1 in (*row.shape, row.size)]
        if len(flat) < len(rows) or len({len(row) for row in flat}) != 1:
            return False
        known = [*self.example.classes.values(), *self.example.points.values()]
        if self.example.has_results or any(table.shape[1] != len(flat[0]) for table in known):
            self.example = _Example(self.example.section)
        self.example.line = line
        if len(flat) > 1:
            self.example.classes[_subscript(name)] = np.array(flat)
        else:
            self.example.points[name] = np.array(flat)
        return True

    def _candidates(self, kind: str, name: Expr, printed: Table) -> Iterator[_Candidate]:
        example, subscript = self.example, _subscript(name)
        if kind in {"eigenvalue", "eigenvector"}:
            # An eigenvalue is printed only as often as it occurs.
            used = list(example.eigenvalues_used) if printed.size == 1 else []
            for candidate in self._spectral(kind, printed):
                if candidate.value.size == 1 and float(candidate.value) in used:
                    used.remove(float(candidate.value))
                else:
                    yield candidate
            return
        is_of_all = not subscript or subscript.lower() in {"t", "x", "total", "w", "b"}
        classes = [example.classes[subscript]] if subscript in example.classes else example.samples * is_of_all
        scatters = {"w": statistics.within, "b": statistics.between}
        compute = statistics.means if kind == "mean" else scatters.get(subscript.lower(), statistics.covariances)
        if not classes or (compute in scatters.values() and len(classes) < 2):
            return
        is_deviation = isinstance(name, Sym) and name.name in {r"\sigma", "s"}
        for value, convention in compute(classes):
            yield _Candidate(np.sqrt(abs(value)) if is_deviation else value, convention)

    def _spectral(self, kind: str, printed: Table) -> Iterator[_Candidate]:
        example = self.example
        tables = example.tables[::-1] or [
            (c, c) for c, _ in (statistics.covariances(example.samples) if example.samples else ())
        ]
        for rounded, exact in tables:
            before, after = (statistics.eigenpairs(table)[kind == "eigenvector"] for table in (exact, rounded))
            if kind == "eigenvector":
                before, after = ([_scaled_like(row, printed) for row in rows] for rows in (before, after))  # type: ignore[assignment]
            elif printed.size > 1:
                before, after = ([values, values[::-1]] for values in (before, after))  # type: ignore[assignment]
            yield from (_Candidate(np.asarray(value)) for value in before)
            pairs = zip(after, before, strict=False) if (rounded != exact).any() else ()
            yield from (_Candidate(np.asarray(value), exact=np.asarray(true)) for value, true in pairs)

    def _is_spoken_of(self, context: ChainInContext, kind: str) -> bool:
        start = context.passage.formula.outer.start
        return bool(CUES[f"worked_{kind}"].search(self.ledger.source.prose, max(start - 600, 0), start))

    def _upheld(self, context: ChainInContext, link: int, kind: str, fitting: _Candidate) -> Decision:
        span = context.chain.members[link + 1].span
        if fitting.exact is not None:
            message = f"this {kind} comes from a matrix that was rounded early; the data give {_shown(fitting.exact)}"
            self.ledger.remark(span, Severity.WARNING, "rounding", message)
            return unchecked(message)
        reason = f"the {kind} recomputed from the numbers on the page, up to the printed rounding"
        if fitting.convention and not CUES["names_convention"].search(context.lead_in):
            self.ledger.remark(span, Severity.NOTE, "convention", f"this fits the data if {fitting.convention}")
        return Decision(Verdict.CONFIRMED, ", where ".join(filter(None, [reason, fitting.convention])))

    def _accuse(self, context: ChainInContext, link: int, kind: str, nearest: _Candidate) -> Decision | None:
        """Only if the sentence says what the number is, and nothing says that it belongs to other data."""
        printed, source = context.members[link + 1], self.ledger.source
        words = source.lead_in(context.passage.formula, may_be_finished=True)
        assert printed is not None
        start, end = self.example.last_numbers, context.passage.formula.outer.start
        since, between = (
            source.prose[start:end],
            (p for p in context.document.passages if start <= p.formula.span.start < end),
        )
        if any(not isinstance(c.members[0].expr, Sym | Pow) for passage in between for c in passage.chains):
            return None
        if (
            not CUES[f"worked_{kind}"].search(words)
            or not CUES["plain_words"].fullmatch(since)
            or kind == "eigenvector"
        ):
            return None
        value, right = _value(printed), nearest.value if nearest.exact is None else nearest.exact
        assert value is not None
        if _agrees(right, value, printed, slack=1.5):
            message = f"the data give {_shown(right)}; this may have been rounded early or cut off"
            self.ledger.remark(context.chain.members[link + 1].span, Severity.WARNING, "rounding", message)
            return unchecked(message)

        def works(edited: Expr) -> bool:
            return (mended := _value(edited)) is not None and _agrees(right, mended, edited)

        shaped = right.reshape(value.shape) if right.size == value.size else right
        repair = first_repair(
            context, link + 1, [Edit(printed, new, "number") for new in retyped(printed, shaped)], works
        )
        example = Counterexample({}, _shown(right), _shown(value), names=("the data give", "the page has"))
        decision = Decision(
            Verdict.REFUTED, f"this is not the {kind} of the numbers on the page, under any usual convention", example
        )
        span = context.chain.members[link + 1].span
        self.ledger.accuse(context.passage, span, "wrong-number", decision, repair, "recomputed from the data")
        context.distrust()
        return decision


def _head(name: Expr) -> Sym | None:
    name = name.base if isinstance(name, Pow) and rational(name.exponent) == 2 else name
    return head_of(name) if isinstance(name, Sym | Call) else None


def _kind(name: Expr) -> str | None:
    head = _head(name)
    if head is None or head.mark or (isinstance(name, Call) and len(head.name) == 1):
        return None
    return (
        "mean"
        if "bar" in head.accents and head.name in "xX"
        else next((k for k, v in _LETTERS.items() if head.name in v), None)
    )


def _subscript(name: Expr) -> str:
    head = _head(name)
    return "".join(
        i.text if isinstance(i, Label) else to_latex(i) for i in ((*head.indices, *head.upper) if head else ())
    )


def _value(printed: Expr) -> Table | None:
    reading = next(Readings([printed], lambda _: Declared()).usual(), None)
    try:
        value = np.atleast_2d(next(points(reading.sides[0])).values[0]) if reading else None
    except Unsupported:
        return None
    return None if value is None or np.iscomplexobj(value) else value


def _is_comparable(value: Table, printed: Table) -> bool:
    """A printed 0 stands for a vector of zeros too."""
    return bool(np.isfinite(value).all()) and (value.size == printed.size or (printed.size == 1 and not printed.any()))


def _distance(value: Table, printed: Table) -> float:
    return float(abs(np.ravel(value) - np.ravel(printed)).sum())


def _agrees(value: Table, printed: Table, expr: Expr, slack: float = 0.5) -> bool:
    entries = next((node.entries for node in walk(expr) if isinstance(node, Matrix)), (expr,))
    places = np.array([max((n.places for n in walk(entry) if isinstance(n, Num)), default=0) for entry in entries])
    places = np.where(places > 0, places, places.max())
    room = np.where(places > 0, slack * 10.0**-places, 0) + 1e-9
    return bool((abs(np.ravel(value) - np.ravel(printed)) <= (room if len(room) == printed.size else room.max())).all())


def _scaled_like(unit: Table, printed: Table) -> Table:
    """An eigenvector may have any sign and length."""
    return np.asarray(unit * (unit @ np.ravel(printed))) if unit.size == printed.size else unit


def _shown(value: Table) -> str:
    return show(np.atleast_2d(value) if value.size > 1 else float(np.ravel(value)[0]), 5)
