"""Checking notes: every link of every formula, in the order of the text."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..expr.nodes import Span
from ..proof.decide import InternalError
from ..proof.verdict import Decision, Verdict, unchecked
from ..work import TooMuchWork, limited
from .chain import ChainInContext
from .divergences import Divergences
from .document import Document, Passage
from .equations import Equations
from .ledger import Ledger
from .links import LinkJudge
from .named_formulas import NamedFormulas
from .normal_laws import judge_normal_law
from .pen_slips import slips_in
from .results import FileResult, Link, Severity, Side
from .scope import Scope
from .source import Source
from .source.course import NoteFile, source_of
from .statements import collect_facts
from .worked_numbers import WorkedNumbers


def check_text(text: str, path: str = "notes.md") -> FileResult:
    """The suffix of `path` says whether the text is Markdown, TeX, a notebook or plain."""
    return check_file(NoteFile(Path(path), text))


def check_file(file: NoteFile) -> FileResult:
    return Checker(file).run()


class Checker:
    def __init__(self, file: NoteFile) -> None:
        settings = file.settings
        notation = Document(Source(settings.notation, ".txt", settings.macros)) if settings.notation else None
        self.file, self.document = file, Document(source_of(file))
        self.facts, self.ledger = collect_facts(self.document, notation=notation), Ledger(self.document)
        self.equations, self.divergences = Equations(self.ledger), Divergences(self.ledger)
        self.named_formulas = NamedFormulas(self.ledger)
        self.worked_numbers = WorkedNumbers(self.ledger)

    def run(self) -> FileResult:
        source, ledger = self.document.source, self.ledger
        for span in source.unclosed:
            message = "this formula is never closed, so it was not checked"
            ledger.remark(span, Severity.WARNING, "unclosed-formula", message)
        for span, reason in source.skipped:
            side = Side(" ".join(source.text[slice(*span)].split()))
            ledger.links.append(Link(source.line_of(span.start), Verdict.UNCHECKED, reason, True, side, span=span))
        if not source.formulas:
            message = r"no formulas were found between dollar signs, in \(...\) or \[...\], or in environments"
            ledger.remark(Span(0, 0), Severity.WARNING, "no-formulas", message)
        for number in range(len(self.document.passages)):
            self._passage(number)
        for span in self.file.unfollowed:
            message = "no .tex or .sty file of this name was found, so its macros and formulas are not known"
            ledger.remark(span, Severity.NOTE, "missing-input", message)
        return FileResult(str(self.file.path), sorted(ledger.findings, key=lambda f: (f.line, f.column)), ledger.links)

    def _passage(self, number: int) -> None:
        passage = self.document.passages[number]
        if passage.formula.is_ignored:
            self._whole(passage, unchecked("a comment asks to ignore it"))
        elif passage.problem:
            self._whole(passage, unchecked(str(passage.problem)))
        else:
            with self._guarded(passage):
                for slip in slips_in(self.document, number):
                    self.ledger.accuse(passage, slip.span, slip.code, unchecked(slip.message))
            cited = self.document.source.cited_by(passage.formula)
            try:
                with limited(passage.formula.span):
                    for chain in passage.chains:
                        self._chain(ChainInContext(self.document, passage, chain, Scope(self.facts, chain.span, cited)))
            except TooMuchWork as reason:
                self._whole(passage, unchecked(str(reason)))

    def _whole(self, passage: Passage, decision: Decision) -> None:
        span = passage.formula.span
        self.ledger.link(passage, span, decision, Side(" ".join(self.document.source.math[slice(*span)].split())))

    def _chain(self, context: ChainInContext) -> None:
        with self._guarded(context.passage):
            (self._links if context.chain.relations else self._expression)(context)

    @contextmanager
    def _guarded(self, passage: Passage) -> Iterator[None]:
        """One formula must never stop the rest, whatever goes wrong in it."""
        try:
            yield
        except RecursionError:
            self._whole(passage, unchecked("the formula is nested too deeply"))
        except Exception as fault:
            kind = "" if isinstance(fault, InternalError) else f"{type(fault).__name__}: "
            self._whole(passage, unchecked(f"internal error, please report it: {kind}{fault}"))

    def _expression(self, context: ChainInContext) -> None:
        member = context.chain.members[0]
        is_words = all(item.kind == "text" for item in member.items)
        decision = self.divergences.judge(context, 0)
        if decision is None and member.problem and context.passage.formula.is_display and not is_words:
            decision = unchecked(str(member.problem))
        if decision:
            self.ledger.link(context.passage, member.span, decision, self.ledger.side(context, 0, 0))
        else:
            self.divergences.note_quotation(context)

    def _links(self, context: ChainInContext) -> None:
        chain, ledger, judge = context.chain, self.ledger, LinkJudge(context, self.ledger)
        named: dict[int, Decision] = {}
        for member in range(len(chain.members)):
            if not named and (decision := self.divergences.judge(context, member)):
                named[max(member - 1, 0)] = decision
                judge.blamed |= {member} if decision.verdict is Verdict.REFUTED else set()
        for link, relation in enumerate(chain.relations):
            decision = named.get(link) or judge_normal_law(context, link, ledger) or judge.judge(link)
            is_open = decision.verdict in {Verdict.DEFINITION, Verdict.UNCHECKED} and not judge.blamed and not named
            worked = self.worked_numbers.judge(context, link, is_open=is_open)
            decision = worked or (self.named_formulas.judge(context, link) if is_open else None) or decision
            if decision.verdict.holds or decision.verdict is Verdict.REFUTED:
                self.facts.settle(chain.span, tuple(filter(None, context.members[link : link + 2])))
            left, right = (ledger.side(context, link, offset) for offset in (0, 1))
            place = chain.members[link + 1].span
            if link == len(chain.relations) - 1 and decision.verdict in {Verdict.DEFINITION, Verdict.UNCHECKED}:
                is_definition = context.comparison(link) is not None and context.defines_name(link)
                if followed := self.equations.follow(context, link, is_definition=is_definition):
                    decision = followed[1]
            ledger.link(context.passage, place, decision, left, relation.text, right)
