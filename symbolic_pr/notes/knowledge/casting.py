"""A wording of the catalog with a page's symbols in its roles, and what their letters and indices allow."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import combinations

from ...catalog.entries import Entry, Wording
from ...expr.nodes import (
    ZERO,
    Add,
    Call,
    Derivative,
    Expr,
    Func,
    Label,
    Neg,
    Num,
    Operator,
    Pow,
    Reduce,
    Rel,
    Sym,
    Trait,
    Transpose,
)
from ...expr.walk import (
    altered,
    children,
    free_symbols,
    is_capital,
    is_func,
    mentions,
    rational,
    terms_of,
    transform,
    walk,
)
from ...latex.vocabulary import IDENTITY, OUTCOMES, STATISTICS
from ..model.definitions import is_name, is_probability
from ..model.standard import members
from .letters import are_interchangeable, is_a_count
from .roles import SLOTS, at_a_fraction, distinct_roles, plain, recast

SIGNS = {"=": "=", ":=": "=", "←": "=", "∼": "=", "∝": "=", "<": "<", "≤": "<", ">": ">", "≥": ">", "≷": ">", "≶": "<"}
# Where an entry has one of these, the same letter on a page has the same role.
_RESERVED = {r"\sigma", r"\Sigma", r"\mu"}
_SPREADS_AS_MEANS = {(mean, spread) for mean in (r"\mu", "E") for spread in (r"\sigma", r"\Sigma")}
_DEFINITE = {r"\Sigma", r"\Lambda", "S"}
OPTIMA = {"max", "min", "argmax", "argmin"}
_OPPOSITES = (("p", "q"), ("_w", "_b"), ("_r", "_s"), ("prior", "noise"))
_PAIRS = {(True, False), (False, True)}


def is_label(expr: Expr) -> bool:
    """Whether a left side only says what the right side is."""
    expr = at_a_fraction(expr)
    if isinstance(expr, Operator) and expr.name in OPTIMA:
        return is_label(expr.body)
    is_bound = isinstance(expr, Call) and any(isinstance(arg, Rel) and arg.op != "=" for arg in expr.args)
    # The moment of a sum depends on its factor, which a match of the right side would not look at.
    is_moment = isinstance(expr, Call) and expr.head.name in STATISTICS
    is_worked = is_moment and any(isinstance(node, Reduce) for node in walk(expr))
    return (is_name(expr) or isinstance(expr, Call | Derivative)) and not (is_bound or is_worked)


def letter_of(expr: Expr) -> str:
    """The letter that a name goes by. That of a derivative is ∇."""
    match at_a_fraction(expr):
        case Derivative():
            return "∇"
        case Sym(name) | Call(Sym(name)):
            return STATISTICS.get(name, name)
        case Func(name) if name == IDENTITY:
            return "I"
        case Pow(inner) | Func(_, (inner, *_)) | Operator(body=inner):
            return letter_of(inner)
    return ""


def shows_arrays(expr: Expr) -> bool:
    return any(isinstance(node, Transpose) or is_func(node, "norm", "inner") for node in walk(expr))


def tree_of(sides: Sequence[Expr], relation: str = "", *, is_loose: bool = False) -> Expr:
    """What is fingerprinted: the right side, or with a relation the greater side less the other."""
    if relation:
        lesser, greater = (
            sides[::-1] if SIGNS[relation] == ">" or (SIGNS[relation] == "=" and isinstance(sides[1], Num)) else sides
        )
        return plain(Add((greater, Neg(lesser))), is_loose=is_loose)
    return plain(sides[1], free_symbols(sides[0]), is_loose=is_loose)


@dataclass(frozen=True, eq=False, kw_only=True)
class Variant(Wording):
    """A wording whose `tree` is not the one of its LaTeX."""

    tree: Expr


@lru_cache(maxsize=1024)
def parsed(wording: Wording) -> tuple[Expr, tuple[Expr, ...]]:
    tree = (
        wording.tree
        if isinstance(wording, Variant)
        else tree_of(members(wording.latex), wording.relation, is_loose=wording.is_loose)
    )
    return tree, distinct_roles(tree)


@dataclass(frozen=True)
class Match:
    """`players` gives each role of the wording the page's symbol. The page has `factor` times the wording."""

    entry: Entry
    wording: Wording
    players: dict[Expr, Expr]
    factor: Fraction

    @property
    def is_scaled(self) -> bool:
        return self.factor != 1

    @property
    def may_be_scaled(self) -> bool:
        if self.wording.relation == "=":
            # A multiple of an equation says the same.
            return True
        return bool(self.entry.scale) and (self.factor > 0 or self.entry.scale != "positive")

    @property
    def letters(self) -> set[tuple[str, str]]:
        return {(letter_of(role), letter_of(player)) for role, player in self.players.items()}

    @property
    def has_usual_letters(self) -> bool:
        """But for counts, and for one at most."""
        others = (pair for pair in self.letters if not are_interchangeable(*pair) and not all(map(is_a_count, pair)))
        return len({role for role, _ in others}) <= (len(self.letters) > 3)

    @property
    def has_its_own_letters(self) -> bool:
        return all(role == letter for role, letter in self.letters)

    def beside(self, tree: Expr) -> tuple[Expr, Expr]:
        """The wording in the page's symbols and the page's tree, in both of which covariances are known as such."""
        covariances = {
            player.family
            for role, player in self.players.items()
            if isinstance(player, Sym) and letter_of(role) in _DEFINITE
        }

        def typed(node: Expr) -> Expr:
            if not isinstance(node, Sym) or node.family not in covariances:
                return node
            traits = frozenset({Trait.DEFINITE} if len(set(node.indices)) < 2 else ())
            return altered(node, traits=traits, bold=node.bold or is_capital(node))

        return transform(recast(parsed(self.wording)[0], self.players, tree), typed), transform(tree, typed)

    @property
    def has_traded_letters(self) -> bool:
        """Two letters play each other's roles, or the indices of one are the other way round where that matters."""
        is_traded = any(role != letter and (letter, role) in self.letters for role, letter in self.letters)
        return is_traded or bool(self._reversed())

    def _reversed(self) -> list[tuple[Expr, Expr]]:
        return [
            (role, player)
            for role, player in (self.players.items() if self.entry.is_ordered else ())
            if len({tuple(i in SLOTS for i in getattr(each, "indices", ())) for each in (role, player)} & _PAIRS) == 2
        ]

    def out_of_step(self, name: Expr) -> Expr | None:
        """The one player whose time is not as far from the others' as in the wording, as o_t is for o_{t+1}."""
        pairs = [(members(self.wording.latex)[0], name), *self.players.items()]
        times = [(player, _time_of(role), _time_of(player)) for role, player in pairs]
        gaps = [(player, own - usual) for player, usual, own in times if usual is not None and own is not None]
        odd = [player for player, gap in gaps if [each for _, each in gaps].count(gap) == 1]
        return odd[0] if len(gaps) > 2 and len(odd) == 1 and odd[0] is not name else None

    def keeps_letters(self) -> bool:
        pairs, wordings = self.players.items(), self.entry.wordings
        reserved = OUTCOMES | {letter for letter in _RESERVED if any(letter in each.latex for each in wordings)}
        heads = {node.head for node in walk(parsed(self.wording)[0]) if isinstance(node, Call)}
        marks = {tuple(map(mark_of, pair)) for pair in pairs}
        return (
            all(role == letter for role, letter in self.letters if letter in reserved or role in OUTCOMES)
            and self.letters.isdisjoint(_SPREADS_AS_MEANS)
            and not any({pair, pair[::-1]} <= marks for pair in _OPPOSITES)
            and not any(letter_of(role) == letter_of(player) for role, player in self._reversed())
            and all(isinstance(player, Sym) for role, player in pairs if role in heads)
            and all(_is_conditioned_alike(role, player) for role, player in pairs)
            and all(
                isinstance(player, Derivative) or player.__dict__.get("mark")
                for role, player in pairs
                if isinstance(role, Derivative)
            )
        )

    def is_opposite(self, name: Expr) -> bool:
        """The page calls it what the opposite of it is called, as S_b for S_w."""
        pair = mark_of(members(self.wording.latex)[0]), mark_of(name)
        return pair in _OPPOSITES or pair[::-1] in _OPPOSITES

    def keeps_indices(self, name: Expr) -> bool:
        """If μ_i and μ_j are played by m_1 and m_2, then P_i is not played by P_2, nor Σ by S_1."""
        scripts = [(scripts_of(role), scripts_of(player)) for role, player in self.players.items()]
        taken = {theirs for ours, theirs in _paired(scripts) if not isinstance(ours, Label)}
        # The indices of y_nk and of P(w_k | w_n) are in different orders.
        own = members(self.wording.latex)[0]
        pairs = _paired([*scripts, (scripts_of(own), scripts_of(name))] if type(own) is type(name) else scripts)
        # A slope may say at which member it is taken.
        unindexed = (
            scripts_of(p) for role, p in self.players.items() if not scripts_of(role) and not isinstance(p, Derivative)
        )
        return not any(map(taken.intersection, unindexed)) and not any(
            {(a, d), (c, b)} & pairs if a != c and b != d else a == c and isinstance(b, Sym) and isinstance(d, Sym)
            for (a, b), (c, d) in combinations(pairs, 2)
        )


def _is_conditioned_alike(role: Expr, player: Expr) -> bool:
    """Probabilities and losses do not play each other, and what is summed over is not moved behind the bar."""
    if not (isinstance(role, Call) and isinstance(player, Call)):
        return True
    if not is_probability(player):
        return not (is_probability(role) and player.head.name == r"\lambda")
    if not is_probability(role):
        return "|" not in role.separators
    if "|" in role.separators and "|" in player.separators:
        return _is_summed_first(player) == _is_summed_first(role)
    return _is_summed_first(player) or not _is_summed_first(role)


def _is_summed_first(call: Call) -> bool:
    events = call.args[: call.separators.index("|") + 1] if "|" in call.separators else call.args
    return any(mentions(part, slot) for part in (call.head, *events) for slot in SLOTS)


def shifted_indices(expr: Expr) -> Iterator[tuple[Expr, Fraction]]:
    """The t and the c of each index t + c."""
    for position in (position for node in walk(expr) if isinstance(node, Sym) for position in node.positions):
        letter, *rest = terms_of(position)
        if (shift := rational(rest[0]) if rest else Fraction(0)) is not None:
            yield letter, shift


def _time_of(role: Expr) -> Fraction | None:
    return next((shift for letter, shift in shifted_indices(role) if letter == Sym("t")), None)


def _paired(scripts: list[tuple[list[Expr], list[Expr]]]) -> set[tuple[Expr, Expr]]:
    return {pair for ours, theirs in scripts if len(ours) == len(theirs) for pair in zip(ours, theirs, strict=True)}


def mark_of(role: Expr) -> str:
    """What tells it from its opposite."""
    indices = getattr(role, "indices", ())
    if letter_of(role) in {r"\sigma", r"\Sigma"}:
        return "prior" if indices == (ZERO,) else "other" if indices else "noise"
    return "".join(f"_{i.text.lower()}" for i in indices if isinstance(i, Label) and i.text != "|") or letter_of(role)


def scripts_of(role: Expr) -> list[Expr]:
    if isinstance(role, Sym):
        own = [role] if role.name in {*"ij"} else [*role.indices, *role.upper]
        return [script for script in own if script not in (*SLOTS, Label("|"), ZERO)]
    return [role.right] if isinstance(role, Rel) else [script for part in children(role) for script in scripts_of(part)]
