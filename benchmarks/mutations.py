"""Puts one edit into each link that holds, and counts how many `check` catches and how many its fix undoes.

Usage: python benchmarks/mutations.py [--misses] NOTES...
"""

import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from random import Random

from symbolic_pr.expr.nodes import Expr, Span, Sym
from symbolic_pr.expr.walk import walk
from symbolic_pr.latex.printer import to_latex
from symbolic_pr.notes.chain import ChainInContext
from symbolic_pr.notes.check import check_file, source_of
from symbolic_pr.notes.comparison import Comparison
from symbolic_pr.notes.document import Document
from symbolic_pr.notes.edits import edits
from symbolic_pr.notes.repair import Repair, written_out
from symbolic_pr.notes.scope import Scope
from symbolic_pr.notes.source.course import NoteFile, read_course
from symbolic_pr.notes.statements import collect_facts

KINDS = ("transpose", "ratio", "inverse", "sign", "factor", "index", "order")


def links_by_place(file: NoteFile) -> dict[Span, tuple[ChainInContext, int]]:
    document = Document(source_of(file))
    facts = collect_facts(document)
    return {
        member.span: (ChainInContext(document, passage, chain, Scope(facts, chain.span)), number)
        for passage in document.passages
        for chain in passage.chains
        for number, member in enumerate(chain.members)
        if number and chain.relations[number - 1].text == "="
    }


def mutation(context: ChainInContext, member: int) -> Repair | None:
    """A seeded edit that changes the value or the shape. Nobody transposes where there are only numbers."""
    expr = context.members[member]
    assert expr is not None
    random = Random(context.chain.members[member].span.start)
    typed = context.shown(member - 1)[1] or expr
    has_arrays = any(isinstance(node, Sym) and not node.shape.is_scalar for node in walk(typed))
    for kind in (kind for kind in random.sample(KINDS, len(KINDS)) if has_arrays or kind != "transpose"):
        options = list(edits(expr, expr, [kind]))
        for edit in random.sample(options, min(len(options), 3)):
            edited = edit.applied_to(expr)
            changed = Comparison(expr, edited, context.scope)
            is_different = changed.confirmation is None and changed.refutation.verdict == "refuted"
            if is_different and (written := written_out(edit, context, member, partial(is_same, edited))):
                return written
    return None


def is_same(meant: Expr, typed: Expr) -> bool:
    return to_latex(meant) == to_latex(typed)


def outcomes(file: NoteFile) -> Iterator[tuple[str, str]]:
    links, before = links_by_place(file), check_file(file)
    known = Counter(finding.message for finding in before.findings if finding.severity == "error")
    for link in (link for link in before.links if link.verdict.holds and link.span in links):
        context, member = links[link.span]
        if (slip := mutation(context, member)) is None:
            continue
        text = file.text[: slip.span.start] + slip.text + " " + file.text[slip.span.end :]
        formula = context.passage.formula.outer
        errors = [f for f in check_file(replace(file, text=text)).findings if f.severity == "error"]
        found = [f for f in errors if formula.start <= f.span.start < formula.end + len(slip.text)]
        is_caught = found and Counter(finding.message for finding in errors) - known
        mended = [text[: f.span.start] + f.fix + " " + text[f.span.end :] for f in found if f.fix]
        is_restored = any(restores(replace(file, text=version), context, member) for version in mended)
        yield (
            "missed" if not is_caught else "restored" if is_restored else "caught",
            f"{file.path}:{link.line} {slip.text}",
        )


def restores(file: NoteFile, original: ChainInContext, member: int) -> bool:
    """Whether the member has its first value again, however it is spelled."""
    start, expr = original.chain.span.start, original.members[member]
    again = [c.members[n] for c, n in links_by_place(file).values() if c.chain.span.start == start and n == member]
    return bool(expr and again and again[0]) and Comparison(expr, again[0], original.scope).holds


def listed(file: NoteFile) -> list[tuple[str, str]]:
    return list(outcomes(file))


def main() -> None:
    paths = [argument for argument in sys.argv[1:] if argument != "--misses"]
    # The text of a notebook is not its file, so an edit has no place there.
    files = [file for file in read_course(paths).files if file.path.suffix != ".ipynb"]
    with ProcessPoolExecutor() as pool:
        results = [outcome for found in pool.map(listed, files) for outcome in found]
    if not results:
        sys.exit("no link holds in these notes")
    if "--misses" in sys.argv:
        print(*(place for outcome, place in results if outcome == "missed"), sep="\n")
    counts = Counter(outcome for outcome, _ in results)
    caught, restored = counts["caught"] + counts["restored"], counts["restored"]
    print(
        f"{len(results)} edits: {caught / len(results):.0%} caught, {restored / len(results):.0%} restored by the fix"
    )


if __name__ == "__main__":
    main()
