"""Printed means, covariances, scatter matrices and eigenvalues, recomputed from the data of their example."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ...catalog import statistics
from ...catalog.statistics import Table
from ...errors import Unsupported
from ...expr.nodes import Call, Div, Expr, Label, Matrix, Pow, Sym
from ...expr.walk import free_symbols, is_func, rational, walk
from ...latex.printer import to_latex
from ...proof.decide import decide_recomputed
from ...proof.verdict import unchecked
from ..judging.rounding import literals
from ..judging.standing import Standing
from ..lexicon import CUES
from ..model.claim import Claim
from ..model.page import Page, of_whole_page
from ..model.view import View
from ..prose.mood import Mood
from .casting import letter_of

_EXAMPLE_LINES, _TABLES_KEPT, _ROUGHLY_ONE = 24, 4, 0.02
_LETTERS = {
    "mean": {r"\mu", "m", "M", "E"},
    "covariance": {r"\Sigma", "S", "C", "R", "cov", r"\sigma", "s"},
    "eigenvalue": {r"\lambda"},
    "eigenvector": {"w", "W", "u", "v", "e", r"\phi", r"\varphi", r"\Phi", r"\xi"},
}


@dataclass(frozen=True)
class Recomputed:
    """A value under some convention. If it comes from a rounded table, `exact` is what the data give."""

    value: Table
    convention: str = ""
    exact: Table | None = None


@dataclass(frozen=True)
class Worked:
    """A printed statistic, and the nearest that the data give. It `is_direct` if no other work stands between."""

    kind: str
    printed: Table
    room: Table
    nearest: Recomputed
    is_direct: bool

    def fits(self, value: Table, slack: float = 1) -> bool:
        return decide_recomputed(value, self.printed, self.room * slack).verdict.holds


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
    # The formula that has the last data or table.
    last: int = 0
    eigenvalues_used: list[float] = field(default_factory=list)

    @property
    def samples(self) -> list[Table]:
        return list(self.classes.values()) or ([np.vstack(list(self.points.values()))] if len(self.points) > 2 else [])

    def recomputed(self, kind: str, name: Expr, printed: Table) -> Iterator[Recomputed]:
        subscript = _subscript(name)
        if kind.startswith("eigen"):
            # An eigenvalue is printed only as often as it occurs.
            used = list(self.eigenvalues_used) if printed.size == 1 else []
            for found in self._spectral(kind, printed):
                if found.value.size == 1 and found.value.item() in used:
                    used.remove(found.value.item())
                else:
                    yield found
            return
        of_all = self.samples if subscript.lower() in {"", "t", "x", "total", "w", "b"} else []
        classes = [self.classes[subscript]] if subscript in self.classes else of_all
        scatters = {"w": statistics.within, "b": statistics.between}
        compute = statistics.means if kind == "mean" else scatters.get(subscript.lower(), statistics.covariances)
        is_deviation = isinstance(name, Sym) and name.name in {r"\sigma", "s"}
        for value, convention in compute(classes) if len(classes) > (compute in scatters.values()) else ():
            yield Recomputed(np.sqrt(abs(value)) if is_deviation else value, convention)

    def _spectral(self, kind: str, printed: Table) -> Iterator[Recomputed]:
        of_data = [(table, table) for table, _ in (statistics.covariances(self.samples) if self.samples else ())]
        for rounded, exact in self.tables[::-1] or of_data:
            before, after = (list(_spectrum(table, kind, printed)) for table in (exact, rounded))
            yield from map(Recomputed, before)
            if (rounded != exact).any():
                yield from (Recomputed(value, exact=true) for value, true in zip(after, before, strict=False))


def _spectrum(table: Table, kind: str, printed: Table) -> Iterator[Table]:
    values, vectors = statistics.eigenpairs(table)
    if kind == "eigenvalue":
        yield from (values, values[::-1]) if printed.size > 1 else map(np.asarray, values)
    else:
        # An eigenvector may have any sign and length.
        yield from (unit * (unit @ np.ravel(printed)) for unit in vectors if unit.size == printed.size)


class Examples:
    """Sees the links of a page in their order."""

    def __init__(self) -> None:
        self.example = _Example()
        self.worked: dict[Claim, Worked] = {}

    def see(self, claim: Claim) -> None:
        setting, name = claim.setting, claim.setting.members()[0]
        is_last = claim.second == len(setting.chain.relations) and claim.relation in {"=", "≈"} and claim.is_readable
        if not is_last or name is None or free_symbols(claim.sides[1]) or setting.chain.listed_after:
            return
        start = setting.chain.span.start
        line, section = setting.page.source.line_of(start), setting.page.section_at(start)
        if self.example.section != section or line - self.example.line > _EXAMPLE_LINES:
            self.example = _Example(section, line)
        if self._gathered(claim, name):
            self.example.line, self.example.last = line, setting.passage.number
            return
        example, kind = self.example, _kind(name) if setting.mood is not Mood.ASSUMED else None
        is_wanted = (
            isinstance(claim.sides[1], Matrix)
            or (kind and (example.samples or example.tables))
            or any(isinstance(n, Matrix) for n in walk(claim.sides[1]))
        )
        if not is_wanted or (printed := _value(claim, claim.sides[1])) is None:
            return
        exact, room = printed, _room(claim.sides[1], printed)
        found = example.recomputed(kind, name, printed) if kind else ()
        # A printed 0 stands for a vector of zeros too.
        comparable = [
            f
            for f in found
            if np.isfinite(f.value).all()
            and (f.value.size == printed.size or (not printed.any() and printed.size == 1))
        ]
        if kind and comparable:
            options = [Worked(kind, printed, room, each, _is_direct(claim, example.last)) for each in comparable]
            nearest = min(options, key=lambda each: abs(np.ravel(each.nearest.value) - np.ravel(printed)).sum())
            fitting = next((each for each in options if each.fits(each.nearest.value)), None)
            self.worked[claim], example.has_results, example.line = fitting or nearest, True, line
            exact = fitting.nearest.value if fitting else printed
            example.eigenvalues_used += [exact.item()] if fitting and kind == "eigenvalue" and exact.size == 1 else []
        if len(printed) == len(printed.T) > 1:
            example.tables = [*example.tables[1 - _TABLES_KEPT :], (printed, exact)]
            example.line, example.last, example.eigenvalues_used = line, setting.passage.number, []

    def _gathered(self, claim: Claim, name: Expr) -> bool:
        printed = claim.sides[1]
        is_point = (
            isinstance(name, Sym) and name.name in {"x", "X"} and [bool(rational(p)) for p in name.positions] == [True]
        )
        rows = [
            _value(claim, entry)
            for entry in (printed.args if is_func(printed, "set") else [printed] if is_point else [])
        ]
        flat = [np.ravel(row) for row in rows if row is not None and 1 in row.shape]
        if len(flat) < len(rows) or len({len(row) for row in flat}) != 1:
            return False
        known = [*self.example.classes.values(), *self.example.points.values()]
        if self.example.has_results or any(table.shape[1] != len(flat[0]) for table in known):
            self.example = _Example(self.example.section)
        if len(flat) > 1:
            self.example.classes[_subscript(name)] = np.array(flat)
        else:
            self.example.points[name] = np.array(flat)
        return True


@of_whole_page
def examples_of(_: Page) -> Examples:
    return Examples()


def _is_direct(claim: Claim, last: int) -> bool:
    page, passage = claim.setting.page, claim.setting.passage
    words = page.source.prose[page.passages[last].formula.outer.end : passage.formula.outer.start]
    names = (chain.members[0].expr for between in page.passages[last + 1 : passage.number] for chain in between.chains)
    return all(isinstance(name, Sym | Pow) for name in names) and bool(CUES["plain_words"].fullmatch(words))


def _head(name: Expr) -> Sym | None:
    name = name.base if isinstance(name, Pow) and rational(name.exponent) == 2 else name
    return name.head if isinstance(name, Call) and len(name.head.name) > 1 else name if isinstance(name, Sym) else None


def _kind(name: Expr) -> str | None:
    if (head := _head(name)) is None or head.mark:
        return None
    is_mean = "bar" in head.accents and head.name in "xX"
    return "mean" if is_mean else next((kind for kind, letters in _LETTERS.items() if letter_of(head) in letters), None)


def _subscript(name: Expr) -> str:
    scripts = (*head.indices, *head.upper) if (head := _head(name)) else ()
    return "".join(script.text if isinstance(script, Label) else to_latex(script) for script in scripts)


def _value(claim: Claim, printed: Expr) -> Table | None:
    view = View(claim.setting, (printed, printed))
    try:
        value = view.trial.frame.evaluate(view.typed()[0])
    except Unsupported:
        return None
    return None if np.iscomplexobj(value) else np.asarray(value.reshape(-1, *value.shape[-2:])[0])


def _room(expr: Expr, printed: Table) -> Table:
    """Half of the last place of each entry. A whole number among decimals has as many places as they."""
    entries = next((node.entries for node in walk(expr) if isinstance(node, Matrix)), (expr,))
    places = np.array([max((number.places for number in literals(entry)), default=0) for entry in entries])
    places = np.where(places > 0, places, places.max())
    room = np.where(places > 0, 0.5 * 10.0**-places, 0)
    return np.asarray(room if len(room) == printed.size else room.max())


def as_worked_number(claim: Claim, _: Standing) -> Standing | None:
    page, number = claim.setting.page, claim.setting.passage.number
    worked = examples_of(page).worked.get(claim)
    if (
        not worked
        or worked.nearest.exact is not None
        or not CUES[f"worked_{worked.kind}"].search(page.prose.before(number, 400))
    ):
        return None
    decision = decide_recomputed(worked.nearest.value, worked.printed, worked.room)
    reason = f"the {worked.kind} recomputed from the numbers on the page, up to the printed rounding"
    if worked.kind == "eigenvector" and _is_wrongly_normalised(claim, worked):
        return Standing(unchecked("it is an eigenvector, but the root before it does not give it the length 1"))
    return (
        Standing(decision.saying(", where ".join(filter(None, [reason, worked.nearest.convention]))))
        if decision.verdict.holds
        else None
    )


def _is_wrongly_normalised(claim: Claim, worked: Worked) -> bool:
    has_root = any(isinstance(node, Div) and is_func(node.bottom, "sqrt") for node in walk(claim.sides[1]))
    return has_root and abs(np.linalg.norm(worked.printed) - 1) > _ROUGHLY_ONE
