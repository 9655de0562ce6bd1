"""The search for typed readings of the sides of a link."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from heapq import heappop, heappush
from itertools import islice

from ..errors import Unsupported
from ..expr.nodes import Expr, Identity, Mul, Pow, Shape, Sym, Trait
from ..expr.shapes import ShapeError, shape_of
from ..expr.walk import rational, walk
from ..latex.printer import to_latex
from ..work import spend
from .declared import COLUMN, ROW, Declarations, is_capital
from .events import with_joint_distribution
from .notation import Notation, applied, notations
from .statistics import with_random_symbols
from .typist import Typist
from .usage import Choices, Usage

MAX_ATTEMPTS = 600
_FAR_FETCHED, _MAX_COST = 4, 8


@dataclass(frozen=True)
class Reading:
    """`remark` names an accepted convention. `proviso` names a guess, so such a reading can only excuse."""

    sides: list[Expr]
    notation: Notation
    proviso: str = ""
    # It fits only with a small letter as a matrix, or the like.
    far_fetched: bool = False
    # How its shapes differ from those that the letters and fonts suggest.
    guess: str = ""
    # It fits only if a capital is a vector and (XᵀX)⁻¹ a number, which would hide factors in the wrong order.
    is_doubtful: bool = False


@dataclass
class Readings:
    """Computed on demand. Once `usual` is exhausted without a result, `obstacle` says why."""

    exprs: Sequence[Expr]
    declared: Declarations
    attempts: int = MAX_ATTEMPTS
    # Turns the typed sides into those of the equation that is claimed, as for "∝".
    posed: Callable[[list[Expr]], list[Expr]] = list
    obstacle: ShapeError | Unsupported | None = field(default=None, init=False)
    _usual: dict[Notation, Reading | None] = field(default_factory=dict, init=False)

    def usual(self) -> Iterator[Reading]:
        """The likeliest shapes under each notation."""
        for notation in notations(self.exprs, self.declared):
            if notation not in self._usual:
                self._usual[notation] = next(self._search(notation), None)
            if reading := self._usual[notation]:
                yield reading

    def rivals(self) -> Iterator[Reading]:
        """Other shapes that are nearly as likely."""
        for reading in self.usual():
            yield from islice(self._search(reading.notation), 1, 6)
            if any(isinstance(node, Sym) and node.shape.is_vector for node in walk(*reading.sides)):
                as_rows = islice(self._search(reading.notation, vectors_are_rows=True), 1)
                yield from (replace(rival, proviso="the vectors are rows") for rival in as_rows)

    def as_matrices(self, reading: Reading) -> Reading | None:
        """For a link with no sign of linear algebra, the reading of its undeclared capitals as matrices."""
        nodes = walk(*reading.sides)
        if any(isinstance(n, Sym) and (not n.shape.is_scalar or Trait.RANDOM in n.traits) for n in nodes):
            return None
        usage = Usage(self._prepared(reading.notation), self.declared)
        capitals = [u for u in usage.units if is_capital(u) and u not in usage.heads and not usage.statement(u).shape]
        if usage.has_arrays or not capitals:
            return None
        typist = Typist(usage, {u: usage.choices(u, capitals_are_matrices=True)[0][1] for u in usage.units})
        try:
            sides = typist.finish(typist.fit(self._prepared(reading.notation)), None)
            sides = self._completed(sides, reading.notation)
        except (ShapeError, Unsupported):
            return None
        names = " and ".join(f"${to_latex(usage.units[unit][0])}$" for unit in capitals)
        return Reading(sides, reading.notation, f"{names} {'is a number' if len(capitals) == 1 else 'are numbers'}")

    def _prepared(self, notation: Notation) -> list[Expr]:
        return applied(self.exprs, notation, self.declared)

    def _completed(self, sides: list[Expr], notation: Notation) -> list[Expr]:
        sides = self.posed(with_random_symbols(sides))
        return with_joint_distribution(sides) if notation.is_joint else sides

    def _search(self, notation: Notation, *, vectors_are_rows: bool = False) -> Iterator[Reading]:
        try:
            exprs = self._prepared(notation)
        except Unsupported as obstacle:
            self.obstacle = self.obstacle or obstacle
            return
        spend(cost_of_typing := 15 * len(walk(*exprs)))
        usage = Usage(exprs, self.declared)
        best: tuple[int, dict[Sym, Shape]] | None = None
        conflicts: list[dict[Sym, Shape]] = []
        choices = {unit: usage.choices(unit) for unit in usage.units}
        for unit in (unit for unit in choices if vectors_are_rows and usage.statement(unit).shape is None):
            choices[unit] = [(cost, ROW if shape == COLUMN else shape) for cost, shape in choices[unit]]
        for cost, shapes in islice(_by_cost(choices), self.attempts):
            if cost > (best[0] + 1 if best else _MAX_COST):
                return
            if any(conflict.items() <= shapes.items() for conflict in conflicts):
                continue
            spend(cost_of_typing)
            typist = Typist(usage, shapes)
            try:
                built = typist.fit(exprs)
            except ShapeError as error:
                self.obstacle = self.obstacle or _with_named_sizes(error, typist)
                # Only other shapes for these very symbols can mend it.
                names = {
                    getattr(node, "name", "I").lower()
                    for node in walk(*error.culprits)
                    if isinstance(node, Sym | Identity)
                }
                conflicts.append({unit: shape for unit, shape in shapes.items() if unit.name.lower() in names})
                continue
            except Unsupported as obstacle:
                self.obstacle = obstacle
                return
            best = best or (cost, shapes)
            guess = _difference(usage, best[1], shapes)
            unusual = _difference(usage, {unit: options[0][1] for unit, options in choices.items()}, shapes)
            for number, letter in enumerate([*typist.size_letters(), None]):
                proviso = guess or ("the sizes are named otherwise" if number else "")
                try:
                    sides = self._completed(typist.finish(built, letter), notation)
                except Unsupported as obstacle:
                    self.obstacle = self.obstacle or obstacle
                    return
                yield Reading(
                    sides, notation, proviso, cost >= _FAR_FETCHED, unusual, bool(unusual) and _inverts_number(sides)
                )


def _inverts_number(sides: list[Expr]) -> bool:
    inverted = (node.base for node in walk(*sides) if isinstance(node, Pow) and rational(node.exponent) == -1)
    products = (base for base in inverted if isinstance(base, Mul) and shape_of(base).is_scalar)
    return any(isinstance(s, Sym) and is_capital(s) and s.shape.is_vector for s in walk(*products))


def _by_cost(choices: dict[Sym, Choices]) -> Iterator[tuple[int, dict[Sym, Shape]]]:
    """Every combination, cheapest first."""
    options = list(choices.values())
    queue = [(0, (0,) * len(options), 0)]
    while queue:
        cost, picks, first_open = heappop(queue)
        yield cost, {unit: choices[unit][pick][1] for unit, pick in zip(choices, picks, strict=True)}
        for n in range(first_open, len(options)):
            if picks[n] + 1 < len(options[n]):
                extra = options[n][picks[n] + 1][0] - options[n][picks[n]][0]
                heappush(queue, (cost + extra, (*picks[:n], picks[n] + 1, *picks[n + 1 :]), n))


def _difference(usage: Usage, usual: dict[Sym, Shape], other: dict[Sym, Shape]) -> str:
    def kind(shape: Shape) -> str:
        return "a number" if shape.is_scalar else "a vector" if shape.is_vector else "a matrix"

    changed = [unit for unit in usual if usual[unit] != other[unit]]
    return " and ".join(f"${to_latex(usage.units[unit][0])}$ is {kind(other[unit])}" for unit in changed)


def _with_named_sizes(error: ShapeError, typist: Typist) -> ShapeError:
    sizes = iter(typist.finish([size for shape in error.shapes for size in shape], None))
    return ShapeError(error.template, tuple(Shape(next(sizes), next(sizes)) for _ in error.shapes), error.culprits)
