"""A formula that the notes call by a name of the catalog, compared with the catalog's by meaning."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from itertools import chain, islice

from ..catalog.entries import Entry, Form, catalog, folded, pattern
from ..catalog.roles import Binding, Parts, bindings, in_authors_symbols, likeness
from ..catalog.stored import read
from ..expr.definitions import Definition, head_of, is_probability, unfold
from ..expr.nodes import ONE, Add, Call, Derivative, Expr, Func, Num, Pow, Sym, Trait
from ..expr.walk import is_func, rational, terms_of, transform, walk
from ..latex.printer import to_latex
from ..latex.vocabulary import RELATION_COMMANDS, STATISTICS
from ..numeric.compare import is_multiple
from ..proof.verdict import Decision, Verdict, unchecked
from ..reading.declared import is_capital
from .chain import ChainInContext
from .comparison import Comparison
from .edits import STRONG, Edit, edits
from .facts import variables
from .ledger import Ledger
from .lexicon import CUES
from .repair import Repair, first_repair
from .scope import BareScope
from .senses import EQUAL, Kind, Sense

_TOPIC_REACH, _PARAGRAPH, _ATTEMPTS = 6000, 500, 24
_LIKELY_BINDINGS, _ALL_BINDINGS = 4, 60
# Fewer nodes than this fit too many formulas to be recognised without their left side.
_DISTINCTIVE = 12
_SIGNS = {"=": "=", ":=": "=", "∝": "=", "<": "≤", "≤": "≤", ">": "≥", "≥": "≥"}
_DEFINITE_LETTERS = {r"\Sigma", r"\Lambda", "S", "V"}
# A formula that has a logarithm more, or a factor 1/n less, is likely to be meant as another one.
_NEAR_MISSES = [*(kind for kind in STRONG if kind not in {"count", "function"}), "symbol"]
compiled = cache(pattern)
_parts = lru_cache(maxsize=1000)(Parts)


@dataclass(frozen=True)
class _Trial:
    """One form of an entry in the author's symbols."""

    entry: Entry
    form: Form
    binding: Binding
    known: Parts
    written: Parts
    sides: tuple[Expr, ...]
    context: ChainInContext

    @cached_property
    def expected(self) -> list[Expr]:
        return [in_authors_symbols(side, self.known, self.written, self.binding) for side in self.known.exprs]

    @cached_property
    def _scope(self) -> BareScope:
        pairs = ((role, part) for role, part in self.binding.roles.items() if isinstance(role, Sym))
        positive = (
            part.name
            for role, part in pairs
            if isinstance(part, Sym)
            and (not is_capital(part) or (role.name in _DEFINITE_LETTERS and len(role.indices) < 2))
        )
        return BareScope(self.context.scope, dict.fromkeys(positive, frozenset({Trait.DEFINITE})))

    @cached_property
    def comparison(self) -> Comparison:
        return self._compared(-1)

    def _compared(self, side: int, written: Expr | None = None) -> Comparison:
        sense = Sense(Kind.PROPORTIONAL) if self.entry.scale == "direction" and side == -1 else EQUAL
        written = _plain(written or self.sides[side])
        return Comparison(self.expected[side], written, self._scope, attempts=_ATTEMPTS, sense=sense)

    def accepts(self, written: Expr) -> bool:
        return self._compared(-1, written).holds

    @cached_property
    def has_same_left(self) -> bool:
        return len(self.sides) == 1 or self._compared(0).holds

    @cached_property
    def confirmation(self) -> Decision | None:
        if not (self.has_same_left and self.comparison.holds):
            return None
        if self.form.needs_rows and not self._has_rows:
            return unchecked("this order holds only if the samples are row vectors")
        return self.comparison.confirmation

    @property
    def _has_rows(self) -> bool:
        shapes = (self._scope.declared(node).shape for node in walk(self.sides[-1]) if isinstance(node, Sym))
        return any(shape and shape.is_vector and shape.rows == ONE for shape in shapes)


class NamedFormulas:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger, self.source = ledger, ledger.source
        topics, self._text = {entry.topic for entry in catalog()}, folded(self.source.text)
        self._mentions = {topic: [m.start() for m in compiled(topic).finditer(self._text)] for topic in topics}

    def judge(self, context: ChainInContext, link: int) -> Decision | None:
        """None unless the text names the formula, and it is clear whether it has it right."""
        sign, value = _SIGNS.get(context.chain.relations[link].text), context.members[link + 1]
        left = context.members[0 if _is_subject(context.members[0]) and sign == "=" else link]
        if (
            sign is None
            or left is None
            or value is None
            or (isinstance(value, Sym) and _is_subject(left))
            or not variables(value)
        ):
            return None
        named, mentioned = self._entries(context, left)
        trials = list(self._trials(context, named, left, sign, value, _LIKELY_BINDINGS))
        others = self._trials(context, mentioned, left, sign, value, _LIKELY_BINDINGS)
        # Trials are the costliest part of a check, and one in foreign letters of a formula not named hardly ever holds.
        for trial in _likeliest(trials or [trial for trial in others if trial.binding.strangers < 2]):
            if decision := trial.confirmation:
                return replace(decision, reason=f"it is {trial.entry.title}: {decision.reason.partition(', where')[0]}")
        if turned := next(self._turned_round(context, named, left, sign, value), None):
            reason = f"in {turned.entry.title} the sign points the other way"
            self.ledger.accuse(context.passage, context.chain.relations[link].span, "named-formula", unchecked(reason))
            return Decision(Verdict.REFUTED, reason)
        suspects = [trial for trial in _likeliest(trials) if self._may_accuse(trial, link, left)]
        found = self._slip(context, link, suspects) or self._known_slip(context, link, named, left, sign, value)
        if found is None:
            return None
        # A premise has settled the roles.
        limit = _LIKELY_BINDINGS if found[0].entry.premise else _ALL_BINDINGS
        further = self._trials(context, [*named, *mentioned], left, sign, value, limit)
        # Those that were tried already remember their outcome.
        everything = (next((old for old in trials if old == trial), trial) for trial in further)
        if rival := next(
            (
                trial
                for trial in everything
                if not _moves_letters(trial, found[0]) and self._is_right_in_some_way(trial, link)
            ),
            None,
        ):
            return unchecked(f"it is {rival.entry.title} only if its symbols or its scale are not the usual ones")
        return self._accuse(context, link, *found)

    def _entries(self, context: ChainInContext, left: Expr) -> tuple[list[Entry], list[Entry]]:
        """Those that the words before the formula name, and those that its paragraph only mentions."""
        (start, end), source = context.chain.span, self.source
        formula = context.passage.formula
        name = to_latex(left) if _is_subject(left) else ""
        words = folded(f"{source.lead_in(formula, may_be_finished=True)} {context.chain.lead} {name}")
        paragraph = self._text[max(formula.outer.start - _PARAGRAPH, 0) : formula.outer.start]
        named: list[Entry] = []
        mentioned: list[Entry] = []
        topics = {
            topic
            for topic, places in self._mentions.items()
            if (last := bisect_left(places, end)) and places[last - 1] >= start - _TOPIC_REACH
        }
        for entry in (entry for entry in catalog() if entry.topic in topics):
            is_named = _says(words, entry.cue)
            if not (is_named or _says(paragraph, entry.cue)) or _says(words, entry.unless):
                continue
            if (not entry.requires or _says(paragraph, entry.requires)) and not _says(paragraph, entry.forbids):
                # An equation is recognised by its left side too, so the name may stand further off.
                is_named |= bool(entry.latex) and not entry.moment and not _is_subject(left)
                (named if is_named else mentioned).append(entry)
        return named, mentioned

    def _trials(
        self,
        context: ChainInContext,
        entries: Sequence[Entry],
        left: Expr,
        sign: str,
        value: Expr,
        limit: int,
        *,
        are_wrong: bool = False,
    ) -> Iterator[_Trial]:
        if not entries:
            return
        stated = [d for d, fact in context.scope.definitions(value, look_ahead=False).items() if not fact.is_standard]
        values = dict.fromkeys((value, unfold(value, stated)))
        for entry in entries:
            if entry.moment and not _is_named_alike(entry, read(entry.latex), left):
                continue
            for form in (
                form for form in (entry.wrong_forms if are_wrong else entry.forms) if _SIGNS[form.sign] == sign
            ):
                by_value = _is_subject(form.left)
                is_vague = by_value and len(walk(form.right)) < _DISTINCTIVE
                if by_value != _is_subject(left) or (is_vague and not _is_named_alike(entry, form.left, left)):
                    continue
                known = _parts(*(form.left, form.right)[by_value:])
                favoured = list(zip(getattr(form.left, "args", ())[:1], getattr(left, "args", ())[:1], strict=False))
                for sides in ((v,) if by_value else (left, v) for v in values):
                    written = _parts(*map(_plain, sides))
                    for binding in islice(
                        bindings(known, written, favoured=favoured, only_best=limit < _ALL_BINDINGS), limit
                    ):
                        if not entry.exact_letters or all(role == part for role, part in binding.roles.items()):
                            yield _Trial(entry, form, binding, known, written, sides, context)

    def _turned_round(
        self, context: ChainInContext, entries: list[Entry], left: Expr, sign: str, value: Expr
    ) -> Iterator[_Trial]:
        if sign != "=" and not context.is_supposed and not CUES["hedge"].search(context.lead_in):
            trials = self._trials(
                context, [e for e in entries if e.key.startswith("inequalities")], left, "≤≥"[sign == "≤"], value, 1
            )
            yield from (trial for trial in trials if trial.confirmation)

    def _may_accuse(self, trial: _Trial, link: int, left: Expr) -> bool:
        context = trial.context
        words = self.source.lead_in(context.passage.formula, may_be_finished=True)
        is_hedged = (
            CUES["hedge"].search(words)
            or CUES["up_to_constant"].search(words)
            or context.chain.relations[link].text == "∝"
        )
        is_its_subject = len(trial.sides) == 2 or _is_named_alike(trial.entry, trial.form.left, left)
        is_as_written = trial.sides[-1] is context.members[link + 1] and not context.chain.members[link + 1].guessed
        is_sure = trial.binding.strangers <= (len(trial.binding.roles) > 3)
        return is_sure and is_as_written and is_its_subject and not is_hedged and trial.has_same_left

    def _slip(self, context: ChainInContext, link: int, suspects: list[_Trial]) -> tuple[_Trial, Repair | None] | None:
        for trial in suspects[:_LIKELY_BINDINGS]:
            if trial.comparison.suspicion.verdict is not Verdict.REFUTED:
                continue
            value = trial.sides[-1]
            whole = [Edit(value, trial.expected[-1], "formula")] * self._has_premise(trial)
            candidates = chain(edits(value, trial.expected[-1], _NEAR_MISSES), whole)
            candidates = chain(_off_by_one(value), candidates, _other_numbers(value, trial.expected[-1]))
            suspect = _suspect_parts(value, trial.expected[-1])
            likely = (edit for edit in candidates if id(edit.old) in suspect)
            if repair := first_repair(context, link + 1, whole or likely, trial.accepts):
                return trial, repair
        return None

    def _known_slip(
        self, context: ChainInContext, link: int, entries: list[Entry], left: Expr, sign: str, value: Expr
    ) -> tuple[_Trial, Repair | None] | None:
        for wrong in self._trials(context, [e for e in entries if e.slips], left, sign, value, 1, are_wrong=True):
            if self._may_accuse(wrong, link, left) and wrong.confirmation:
                form = wrong.entry.forms[0]
                return replace(wrong, form=form, known=Parts(form.right)), None
        return None

    def _has_premise(self, trial: _Trial) -> bool:
        """Whether the notes have defined what the entry is about, in the same symbols."""
        if not trial.entry.premise:
            return False
        known = Parts(read(trial.entry.premise))
        for fact in trial.context.scope.facts.definitions_before(trial.context.chain.span.start):
            assert isinstance(fact.statement, Definition)
            written = Parts(fact.statement.value)
            for binding in islice(bindings(known, written, fixed=trial.binding), 2):
                if replace(trial, binding=binding, known=known, written=written, sides=written.exprs).confirmation:
                    return True
        return False

    def _is_right_in_some_way(self, trial: _Trial, link: int) -> bool:
        if trial.confirmation:
            return True
        if trial.binding.strangers > 1 or not trial.has_same_left:
            return False
        comparison, context = trial.comparison, trial.context
        if trial.entry.scale and comparison.fullest and is_multiple(*comparison.fullest.sides):
            return True
        rivals = map(context.settled, context.chain.members[link + 1].rival_parses())
        return comparison.confirmation is not None or any(trial.accepts(rival) for rival in rivals)

    def _accuse(self, context: ChainInContext, link: int, trial: _Trial, repair: Repair | None) -> Decision | None:
        comparison = trial.comparison
        decision = comparison.refutation
        if repair and (decision.verdict is not Verdict.REFUTED or next(comparison.excuses(), None)):
            return None
        expected = to_latex(trial.expected[-1])
        if len(trial.expected) == 2:
            expected = f"{to_latex(trial.expected[0])} {RELATION_COMMANDS[trial.form.sign]} {expected}"
        example = (
            decision.counterexample
            if decision.verdict is Verdict.REFUTED and trial.entry.scale != "direction"
            else None
        )
        example = example and replace(example, names=("that is", "the printed formula is"))
        decision = Decision(Verdict.REFUTED, f"this is not {trial.entry.title}, which is ${expected}$", example)
        span = context.chain.members[link + 1].span
        self.ledger.accuse(
            context.passage, span, "named-formula", decision, repair, f"with it, this is {trial.entry.title}"
        )
        context.distrust()
        return decision


def _moves_letters(rival: _Trial, usual: _Trial) -> bool:
    """Whoever uses the catalog's own letters throughout is taken to mean the same by them."""

    def letters(trial: _Trial) -> set[tuple[str, str]]:
        return {
            (head_of(r).name, head_of(p).name)
            for r, p in trial.binding.roles.items()
            if isinstance(r, Sym | Call) and isinstance(p, Sym | Call)
        }

    is_usual = len(usual.binding.roles) > 1 and all(role == part for role, part in letters(usual))
    return (
        is_usual
        and rival.entry is usual.entry
        and {role for role, _ in letters(rival)} == {r for r, _ in letters(usual)}
        and letters(rival) != letters(usual)
    )


@lru_cache(maxsize=500)
def _says(text: str, words: str) -> bool:
    return bool(words and compiled(words).search(text))


def _off_by_one(value: Expr) -> Iterator[Edit]:
    """n for n - 1. A factor 1/n is not lent, since a sum may be meant."""
    return (
        edit for edit in edits(value, Sym(""), ["count"]) if isinstance(edit.old, Sym | Add) and edit.old is not value
    )


def _suspect_parts(value: Expr, expected: Expr) -> set[int]:
    """Of two sums with as many terms, a term whose symbols no term of the other has must hold the slip."""
    terms, others = terms_of(value), [variables(term) for part in terms_of(expected) for term in terms_of(part)]
    odd = [term for term in terms if variables(term) not in others] if len(terms) == len(others) > 2 else []
    return {id(value), *map(id, walk(*(odd or terms)))}


def _other_numbers(value: Expr, expected: Expr) -> Iterator[Edit]:
    numbers = dict.fromkeys(node for node in walk(expected) if isinstance(node, Num))
    return (Edit(old, new, "factor") for old in walk(value) if isinstance(old, Num) for new in numbers if new != old)


def _likeliest(trials: list[_Trial]) -> list[_Trial]:
    """For each entry, the forms that fit the letters about as well as any."""

    def fit(trial: _Trial) -> float:
        return trial.binding.score / max(len(trial.binding.roles), 1)

    best = {trial.entry: max(fit(t) for t in trials if t.entry is trial.entry) for trial in trials}
    return sorted((t for t in trials if fit(t) > best[t.entry] - 2), key=fit, reverse=True)


@lru_cache(maxsize=100)
def _plain(value: Expr) -> Expr:
    """A density that is given by cases, without those where it is zero. A logarithm's base only changes the unit."""
    value = transform(value, lambda node: Func("ln", node.args[:1]) if is_func(node, "log") else node)
    branches = [branch for branch in value.args[::2] if rational(branch) != 0] if is_func(value, "cases") else []
    return branches[0] if len(branches) == 1 else value


def _subject(left: Expr) -> Expr:
    match left:
        case Pow(Sym() | Call() as base, exponent) if rational(exponent) == 2:
            return base
        case Derivative(body, _):
            return body
    return left


def _is_subject(left: Expr | None) -> bool:
    """Whether a left side only names the right one."""
    left = left and _subject(left)
    if isinstance(left, Call):
        return _parts(left).is_atom(left) or (
            not is_probability(left) and all(len(walk(arg)) < 6 and not _is_function_value(arg) for arg in left.args)
        )
    return isinstance(left, Sym)


def _is_function_value(expr: Expr) -> bool:
    return isinstance(expr, Call) and expr.head.name not in {"p", "q", "P", "Q"}


def _is_named_alike(entry: Entry, known: Expr, left: Expr) -> bool:
    first, second = _subject(known), _subject(left)
    if (
        not isinstance(first, Sym | Call)
        or not isinstance(second, Sym | Call)
        or isinstance(known, Derivative) != isinstance(left, Derivative)
    ):
        return False
    usual, name = head_of(first), head_of(second)
    if usual.name in STATISTICS or name.name in STATISTICS:
        is_plain = isinstance(second, Call) and isinstance(second.args[0], Sym) and len(second.args) == 1
        return is_plain and STATISTICS.get(usual.name) == STATISTICS.get(name.name)
    if name.mark == "'" and isinstance(second, Call) and not entry.scale:
        return False
    is_square = usual.name == r"\Sigma" and name.name in {r"\sigma", "s"} and isinstance(left, Pow)
    is_mean = usual.name == r"\mu" and "bar" in name.accents
    is_word = len(name.name.lstrip("\\")) > 2 and bool(compiled(entry.cue).search(folded(name.name)))
    return (
        bool(likeness(usual.name, name.name))
        or name.name in entry.names
        or is_square
        or is_mean
        or is_word
        or isinstance(left, Derivative)
    )
