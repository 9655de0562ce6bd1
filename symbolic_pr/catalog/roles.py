"""Which of an author's symbols plays which role in a formula of the catalog."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from heapq import heappop, heappush
from itertools import count

from ..expr.definitions import is_position, is_probability
from ..expr.nodes import Call, Expr, Label, Reduce, Rel, Sym
from ..expr.walk import bound_by, children, is_func, map_children, substitute, transform, walk
from ..latex.vocabulary import STATISTICS

MAX_ROLES = 12
SAME_LETTER, USUAL_LETTER = 6, 4
_MAX_STEPS = 3000
_FIXED = {"e", "i", "j", r"\pi", "I", "1"}
_KNOWN_FUNCTIONS = {r"\Gamma", r"\Phi", "B", *STATISTICS}
_PRIORS = {r"\pi", "P", "p", r"\alpha"}
# Letters that textbooks use for the same thing.
_KINDRED_LETTERS = r"""
    \mu m M \theta; \Sigma S C V K R \Lambda \Omega; \sigma s h \ell l \gamma; x X y z t k u; Y X \Phi A H;
    \phi \varphi u v e w \Phi \psi; d n N p D k K m M l L c C r q T; a w W \beta \theta; b y t Y T d;
    \epsilon \varepsilon e; \Delta d r D \delta; U \Phi V E Q P; \Lambda D; f g s x; l a; r b; g G d \delta h;
    \gamma r w z \tau; a \epsilon \varepsilon t x c k \delta; a \alpha k; b \beta \lambda \theta;
    p \theta \mu \pi \phi q y; \tau \beta \lambda; p P f q Pr \mathbb{P}; \lambda \alpha k \delta;
    \theta \beta s \mu
"""
_KINDRED = [set(letters.split()) for letters in _KINDRED_LETTERS.split(";")]


def likeness(first: str, second: str) -> int:
    if first == second:
        return SAME_LETTER
    return USUAL_LETTER if any(first in letters and second in letters for letters in _KINDRED) else 0


class Parts:
    """The symbols and probabilities of some formulas. Each is a template, with holes where an index runs."""

    def __init__(self, *exprs: Expr) -> None:
        self.exprs, nodes = exprs, walk(*exprs)
        self.bound = {variable for node in nodes if (variable := bound_by(node)) is not None}
        indexed = [node for node in nodes if isinstance(node, Sym) and node.positions]
        summed = {(s.name, s.accents) for s in indexed if self.bound & set(walk(*s.positions))}
        # Beside a μ_k that also runs as μ_j, a π_k is one of a family too.
        letters = {
            p
            for s in indexed
            if (s.name, s.accents) in summed
            for p in s.positions
            if isinstance(p, Sym) and is_position(p)
        }
        self._running = summed | {(s.name, s.accents) for s in indexed if letters & set(s.positions)}
        self.heads = {node.head for node in nodes if isinstance(node, Call)}
        self.occurrences = [atom for expr in exprs for atom in self._atoms(expr)]
        self.templates = list(dict.fromkeys(self.split(atom)[0] for atom in self.occurrences))

    def _atoms(self, expr: Expr) -> Iterator[Expr]:
        if self.is_atom(expr):
            yield expr
        elif not isinstance(expr, Sym):
            is_known = isinstance(expr, Call) and (expr.head.name in _KNOWN_FUNCTIONS or is_probability(expr))
            yield from (atom for child in children(expr)[is_known:] for atom in self._atoms(child))

    def is_atom(self, expr: Expr) -> bool:
        if isinstance(expr, Sym):
            return expr not in self.bound and not (expr.name in _FIXED and (expr.name == "I" or not expr.indices))
        is_event = isinstance(expr, Call) and any(isinstance(arg, Rel) and arg.op != "=" for arg in expr.args)
        return isinstance(expr, Call) and is_probability(expr) and not is_event

    def split(self, atom: Expr) -> tuple[Expr, list[Expr]]:
        """The template, and what stands in its holes."""
        filling: list[Expr] = []

        def hole(content: Expr) -> Expr:
            filling.append(content)
            return Sym(f"#{len(filling) - 1}")

        def opened(node: Expr) -> Expr:
            if node in self.bound:
                return hole(node)
            if isinstance(node, Sym) and (node.name, node.accents) in self._running:
                return map_children(node, lambda part: hole(part) if part in self.bound or is_position(part) else part)
            return node if isinstance(node, Sym) else map_children(node, opened)

        return opened(atom), filling

    @cached_property
    def operations(self) -> frozenset[str]:
        """Formulas that differ in these are not worth comparing."""
        nodes = walk(*self.exprs)
        found = {
            "log": any(is_func(node, "ln", "log") for node in nodes),
            "exp": any(is_func(node, "exp") or node == Sym("e") for node in nodes),
            "sum": bool(self.bound),
        }
        return frozenset(name for name, is_used in found.items() if is_used)

    @cached_property
    def free_indices(self) -> list[Expr]:
        filling = (content for atom in self.occurrences for content in self.split(atom)[1])
        return list(dict.fromkeys(c for c in filling if isinstance(c, Sym) and c not in self.bound))

    @cached_property
    def sizes(self) -> list[Expr]:
        """The templates that only say where sums end, which an author may leave out."""
        ends = [node.upper for node in walk(*self.exprs) if isinstance(node, Reduce)]
        return [t for t in self.templates if self.occurrences.count(t) == ends.count(t) > 0]


@dataclass(frozen=True)
class Binding:
    """`strangers` counts the roles that got a letter which is not usual for them."""

    roles: dict[Expr, Expr]
    score: int
    strangers: int


def bindings(
    known: Parts,
    written: Parts,
    *,
    fixed: Binding | None = None,
    favoured: Sequence[tuple[Expr, Expr]] = (),
    only_best: bool = False,
) -> Iterator[Binding]:
    """Every way to give each of the author's symbols one role, the likeliest first."""
    roles, spare = known.templates, len(known.templates) - len(written.templates)
    if spare and spare == len(known.sizes):
        roles = [role for role in roles if role not in known.sizes]
    if len(roles) != len(written.templates) or len(roles) > MAX_ROLES or known.operations != written.operations:
        return
    is_numbered_alike = {_subscripts(t) for t in roles} == {_subscripts(t) for t in written.templates}
    options = [
        {
            part: score
            + 2 * ((role, part) in favoured)
            + (is_numbered_alike and _subscripts(role) == _subscripts(part))
            for part in written.templates
            if (score := _fit(role, part, known, written)) is not None
            and (not fixed or fixed.roles.get(role, part) == part)
        }
        for role in roles
    ]
    if not all(options):
        return
    hopes = [sum(max(option.values()) for option in options[depth:]) for depth in range(len(roles) + 1)]
    order, best = count(), 0
    queue: list[tuple[int, int, int, tuple[Expr, ...]]] = [(-hopes[0], 0, 0, ())]
    for _ in range(_MAX_STEPS):
        if not queue:
            return
        hope, _, score, chosen = heappop(queue)
        if only_best and -hope < best:
            return
        if len(chosen) == len(roles):
            best = max(best, score)
            strangers = sum(options[n][part] < USUAL_LETTER for n, part in enumerate(chosen))
            yield Binding(dict(zip(roles, chosen, strict=True)), score, strangers)
            continue
        role = roles[len(chosen)]
        for part, gain in options[len(chosen)].items():
            if part not in chosen and all(
                _keeps_classes(role, part, *pair) for pair in zip(roles, chosen, strict=False)
            ):
                heappush(queue, (-(score + gain + hopes[len(chosen) + 1]), -next(order), score + gain, (*chosen, part)))


@lru_cache(maxsize=2000)
def _holes(template: Expr) -> int:
    return sum(isinstance(node, Sym) and node.name[0] == "#" for node in walk(template))


def _fit(role: Expr, part: Expr, known: Parts, written: Parts) -> int | None:
    if _holes(role) != _holes(part) or (role in known.heads) != (part in written.heads):
        return None
    if isinstance(role, Call) and isinstance(part, Call):
        is_alike = role.separators == part.separators or (len(role.args) == len(part.args) == 1)
        is_posterior = [_is_class(call.args[0]) for call in (role, part)]
        is_same = role.head.name.lower() == part.head.name.lower()
        return USUAL_LETTER + 2 * is_same if is_alike and (len(role.args) == 1 or len(set(is_posterior)) == 1) else None
    if isinstance(role, Call) and isinstance(part, Sym):
        return USUAL_LETTER if len(role.args) == 1 and part.name in _PRIORS else None
    if not isinstance(role, Sym) or not isinstance(part, Sym):
        return None
    if len(role.indices) == len(part.indices) == 2 and len(set(role.indices)) != len(set(part.indices)):
        return None
    is_mean = role.name == r"\mu" and "bar" in part.accents
    letter = (
        USUAL_LETTER if is_mean else 0 if part.name == "x" and role.name == r"\mu" else likeness(role.name, part.name)
    )
    return letter + (bool(role.accents) == bool(part.accents)) + (bool(role.indices) == bool(part.indices))


def _is_class(argument: Expr) -> bool:
    return isinstance(argument, Rel) or (
        isinstance(argument, Sym) and argument.name in {r"\omega", "C", "c", "w", r"\mathcal{C}"}
    )


@lru_cache(maxsize=2000)
def _subscripts(template: Expr) -> tuple[Expr, ...]:
    found = [s for node in walk(template) if isinstance(node, Sym) for s in (*node.indices, *node.upper)]
    found += [node.right for node in walk(template) if isinstance(node, Rel)]
    return tuple(s for s in found if not (isinstance(s, Sym) and s.name[0] == "#"))


@lru_cache(maxsize=20_000)
def _keeps_classes(role: Expr, part: Expr, other_role: Expr, other_part: Expr) -> bool:
    """μ_i and P(ω_i) must go to one class, μ_i and μ_j to two, and a shared Σ to none."""
    known = [tuple(s for s in _subscripts(t) if is_position(s)) for t in (role, other_role)]
    written = [_subscripts(part), _subscripts(other_part)]
    if all(known) and [len(k) for k in known] == [len(w) for w in written]:
        pairs = [*zip(known[0], written[0], strict=True), *zip(known[1], written[1], strict=True)]
        return len(set(pairs)) == len({k for k, _ in pairs}) == len({w for _, w in pairs})
    if all(known) and len(known[0]) == len(known[1]) and all(written):
        return (known[0] == known[1]) == (written[0][-len(known[0]) :] == written[1][-len(known[0]) :])
    is_shared_by_both = written[0] == written[1] and any(isinstance(s, Sym) and is_position(s) for s in written[0])
    return not (any(known) and not all(known) and is_shared_by_both)


def in_authors_symbols(expr: Expr, known: Parts, written: Parts, binding: Binding) -> Expr:
    """Roles that the binding lacks, and all dummies, keep letters that the author does not use here."""
    taken = {node.name for node in walk(*written.exprs) if isinstance(node, Sym)} - {
        getattr(b, "name", "") for b in written.bound
    }
    letters = (
        Sym(letter) for letter in "kjilmrstuvwxyz" if letter not in taken and Sym(letter) not in walk(*known.exprs)
    )
    renamed: dict[Expr, Expr] = {b: next(letters) for b in known.bound if getattr(b, "name", "") in taken}
    renamed |= dict(zip(known.free_indices, written.free_indices, strict=False))
    if Sym("j") in walk(*written.exprs) and not {Sym("i"), Sym("j")} & {*written.bound, *written.free_indices}:
        renamed.setdefault(Sym("i"), Sym("j"))
    heads = [node.head for node in walk(*written.exprs) if isinstance(node, Call) and is_probability(node)]

    def moved(node: Expr) -> Expr:
        if not known.is_atom(node):
            if isinstance(node, Call) and is_probability(node):
                return replace(node, head=(heads or [node.head])[0], args=tuple(map(moved, node.args)))
            is_known = isinstance(node, Call) and node.head.name in _KNOWN_FUNCTIONS
            return renamed.get(node) or (
                node
                if isinstance(node, Sym)
                else map_children(node, lambda c: c if is_known and c is children(node)[0] else moved(c))
            )
        template, filling = known.split(node)
        holes = {Sym(f"#{n}"): transform(content, lambda s: renamed.get(s, s)) for n, content in enumerate(filling)}
        if template not in binding.roles and isinstance(template, Sym) and template.name in taken:
            template = replace(template, indices=(*template.indices, Label("all")))
        return substitute(binding.roles.get(template, template), holes)

    return moved(expr)
