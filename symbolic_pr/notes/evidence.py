"""The signs that an author claims two sides to be equal, and does not define, demand or solve something."""

from dataclasses import dataclass
from functools import cached_property

from ..errors import Unsupported
from ..expr.build import INFINITY
from ..expr.definitions import Definition, is_probability
from ..expr.nodes import Call, Derivative, Expr, Integral, Matrix, Num, Reduce, Sym
from ..expr.shapes import UNEQUAL_SHAPES
from ..expr.walk import bound_by, is_func, mentions, walk
from ..numeric.compare import is_multiple
from ..reading.events import has_related_probabilities
from ..reading.usage import may_be_identity, written
from .blame import Blame
from .chain import ChainInContext, Claim
from .comparison import Comparison
from .facts import variables
from .lexicon import CUES
from .senses import EQUAL, Kind
from .statements import is_name

_EXAMPLE_LINES = 6
# A shorter condition is too easily one edit away from an identity.
_RICH_NODES = 14


@dataclass(frozen=True)
class Evidence:
    context: ChainInContext
    link: int
    comparison: Comparison

    @cached_property
    def claim(self) -> Claim:
        return self.context.claim(self.link)

    @property
    def _sides(self) -> tuple[Expr, Expr]:
        return self.comparison.left, self.comparison.right

    @cached_property
    def is_rule_of_probability(self) -> bool:
        has_both = all(any(isinstance(n, Call) and is_probability(n) for n in walk(side)) for side in self._sides)
        return has_both and not self.context.is_supposed and has_related_probabilities(walk(*self._sides))

    @property
    def is_new_name(self) -> bool:
        is_unknown = self.claim is Claim.NAMING and len(self.comparison.views) == 1
        return is_unknown and variables(self._sides[0]) != variables(self._sides[1]) and not self.is_rule_of_probability

    @cached_property
    def is_computed(self) -> bool:
        """The left side is there to be worked out, and holds all that the right side is made of."""
        comparison, left = self.comparison, self.comparison.left
        if self._is_derivative_of_formula:
            return True
        if any(is_func(node, "cases") for node in walk(comparison.right)) or self.context.is_supposed:
            return False
        is_slope = isinstance(left, Derivative) and len(comparison.views) > 1 and self.claim is not Claim.DEMAND
        is_calculus = any(_is_calculus(node) for node in walk(left)) and not _has_unknown_function(left)
        is_asked = is_slope or is_calculus or comparison.standard_fact(left) is not None
        return is_asked and comparison.follows_from_left and comparison.sense.kind in {Kind.EQUAL, Kind.ANTIDERIVATIVE}

    @property
    def _is_derivative_of_formula(self) -> bool:
        left = self.comparison.left
        return isinstance(left, Derivative) and not isinstance(left.body, Sym | Call) and self.claim is not Claim.DEMAND

    @cached_property
    def is_rich(self) -> bool:
        """Whether it rests on definitions, and is long enough that no accident makes it nearly an identity."""
        view = self.comparison.views[-1]
        is_long = len(written(view.sides)) >= _RICH_NODES and len(variables(*view.sides)) > 1
        return (
            bool(view.used)
            and is_long
            and self.comparison.is_trusted
            and (self._is_solved_for or not self.context.is_supposed)
        )

    @cached_property
    def _is_solved_for(self) -> bool:
        """R² = 1 - 1/(F + 1), where F was defined by R²."""
        name, (left, right) = self.comparison.left, self.comparison.views[-1].sides
        is_circular = self.claim is Claim.NAMING and left == name and mentions(right, name)
        return is_circular and bool(CUES["solving"].search(self.context.lead_in))

    @property
    def asserts_value(self) -> bool:
        """Of a link that ends in a constant: ∫ … = 1, or three terms that are said to cancel."""
        is_stationary = any(isinstance(n, Derivative) for n in walk(*filter(None, self.context.members)))
        is_normalised = (
            bool(variables(self.comparison.left)) and _is_calculus(self.comparison.left) and self._has_free_constant
        )
        return not is_stationary and not is_normalised and (self.is_computed or self.is_rich)

    @property
    def _has_free_constant(self) -> bool:
        """∫ c x² dx = 1 asks for c."""
        left = self.comparison.views[-1].sides[0]
        bound = set(map(bound_by, walk(left)))
        return (
            len(variables(left) - bound - {Sym("e"), Sym(r"\pi")}) > 0
            and not self.comparison.views[-1].used
            and not CUES["conclusion"].search(self.context.lead_in)
        )

    @cached_property
    def restates_name(self) -> bool:
        """Whether the name on the left has a value already, which the right side is to equal."""
        comparison, (name, value) = self.comparison, self._sides
        if self.is_rule_of_probability or self.is_computed:
            return True
        if len(comparison.views) == 1 or is_name(value) or comparison.sense is not EQUAL:
            return False
        if comparison.standard_fact(name):
            return not self.context.is_supposed
        if mentions(value, name) or not comparison.is_trusted:
            return False
        is_concluded = CUES["consequence"].search(self.context.lead_in) and not self.context.is_supposed
        return self._is_solved_for or (
            bool(is_concluded) and not comparison.unmatched_symbols() and not self._is_rescaled
        )

    @property
    def _is_rescaled(self) -> bool:
        """A criterion is often defined again, without its factor."""
        reading = self.comparison.fullest
        return reading is None or is_multiple(*reading.sides)

    @property
    def may_have_stray_symbol(self) -> bool:
        is_claimed = self.claim is Claim.STEP or self.comparison.standard_fact(self.comparison.left) is not None
        return is_claimed and not self.comparison.approximate

    @cached_property
    def is_worked_number(self) -> bool:
        """Plain arithmetic, or arithmetic on values that the same example has just given."""
        context, comparison = self.context, self.comparison
        if not comparison.is_arithmetic or self.claim is Claim.NAMING:
            return False
        used = [fact for fact in comparison.views[-1].used if fact.line or not fact.is_standard]
        if not used:
            return not all(isinstance(side, Num) for side in self._sides) or len(context.members) > 2
        line = context.document.source.line_of(context.chain.span.start)
        # "n - 1 = 19" may well open the next example, where a longer calculation goes on with this one.
        is_calculation = len(context.members) > 2
        is_close = all((is_calculation and line - f.line <= _EXAMPLE_LINES) or _has_table(f.statement) for f in used)
        return is_close and not context.is_supposed and comparison.is_trusted

    @cached_property
    def has_firm_mismatch(self) -> bool:
        """Whether the shapes cannot fit, in a way that does not rest on a guess about any array."""
        declared = self.context.scope.declared
        symbols = {node for node in walk(*self._sides) if isinstance(node, Sym)}
        sized = [
            s
            for s in symbols
            if (may_be_identity(s) and s.indices) or (declared(s).firm and _is_array(declared(s).shape))
        ]
        if len(sized) < 2:
            return False
        readings = self.comparison.as_written.readings
        if any(not reading.far_fetched for reading in readings.usual()) or isinstance(readings.obstacle, Unsupported):
            return False
        mismatch = self.comparison.suspicion.mismatch
        return mismatch is not None and (
            mismatch.template in {UNEQUAL_SHAPES, "{} cannot multiply {}"} or self.has_unequal_sizes
        )

    @property
    def has_unequal_sizes(self) -> bool:
        """Two arrays of one kind clash in sizes that the text itself gives, so no broadcasting explains it."""
        mismatch, declared = self.comparison.suspicion.mismatch, self.context.scope.declared
        if mismatch is None or len(mismatch.shapes) != 2 or any(s.is_scalar or s.is_vector for s in mismatch.shapes):
            return False
        symbols = [node for node in walk(*self._sides) if isinstance(node, Sym)]
        stated = [size for s in symbols if declared(s).firm for size in declared(s).shape or ()]
        stated += [size for s in symbols if may_be_identity(s) for size in s.indices]
        names = {getattr(size, "name", size) for size in stated}
        arrays = (s for s in walk(*mismatch.culprits) if isinstance(s, Sym) and not s.shape.is_scalar)
        is_declared = all(any(s.name == t.name and declared(t).firm for t in symbols) for s in arrays)
        return is_declared and all(getattr(size, "name", size) in names for shape in mismatch.shapes for size in shape)

    @property
    def may_be_solved(self) -> bool:
        """A chain in one unknown may end in the equation that is to be solved."""
        is_last = self.link == len(self.context.members) - 2
        return is_last and len(variables(*self._sides)) < 2 and not self.is_computed

    def is_shown_by(self, blame: Blame) -> bool:
        """An equation that one edit turns into an identity was meant as one, unless it is to be solved."""
        if blame.is_corroborated or self.comparison.suspicion.mismatch:
            return not (self.may_be_solved and blame.is_trivial)
        if blame.is_weak:
            return False
        if self.claim is Claim.NAMING and blame.member == self.link and not self.is_rule_of_probability:
            return False
        if self.is_computed:
            return self.claim is not Claim.DEMAND or not blame.is_trivial or self.comparison.is_arithmetic
        if self.claim is Claim.DEMAND and (blame.member > self.link or blame.kind in {"index", "argument", "repeated"}):
            return False
        return not blame.is_trivial and (
            self.claim is Claim.STEP or len(variables(*self.comparison.views[-1].sides)) > 1
        )

    @property
    def may_hide_relation(self) -> bool:
        """x̄ beside x_i, sums over data and unknown functions all come with properties that prose may have given."""
        comparison = self.comparison
        nodes = written(comparison.views[-1].sides)
        if comparison.sense.kind not in {Kind.EQUAL, Kind.ANTIDERIVATIVE} or any(is_func(n, "drawn") for n in nodes):
            return True
        if comparison.fullest and comparison.fullest.notation.integrals_as_sums:
            return True
        has_estimate = any(isinstance(node, Sym) and (node.accents or node.mark) for node in nodes)
        has_sum = any(isinstance(node, Reduce) for node in nodes) and not self.is_computed
        return has_estimate or has_sum or any(_is_unknown_function(node) and not _is_prior(node) for node in nodes)


def _is_array(shape: object) -> bool:
    return shape is not None and not getattr(shape, "is_scalar", True)


def _is_calculus(node: Expr) -> bool:
    if isinstance(node, Reduce):
        return node.upper == INFINITY
    return bound_by(node) is not None or is_func(node, "between") or isinstance(node, Integral)


def _is_unknown_function(node: Expr) -> bool:
    return isinstance(node, Call) and node.head.name != r"\Gamma"


def _has_unknown_function(expr: Expr) -> bool:
    return any(_is_unknown_function(node) or (isinstance(node, Sym) and bool(node.positions)) for node in walk(expr))


def _is_prior(node: Expr) -> bool:
    return isinstance(node, Call) and is_probability(node) and len(node.args) == 1


def _has_table(statement: object) -> bool:
    return isinstance(statement, Definition) and any(isinstance(node, Matrix) for node in walk(statement.value))
