"""Plants one slip at a time in the displays of some notes, and prints the share that `check` catches.

The slips are edits of the text, and owe nothing to the edits that the checker tries. One is caught if its formula
gets an error. Every display with an equals sign and no error counts, so some slips are in definitions or do no harm.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from random import Random
from typing import NamedTuple

import click

from symbolic_pr.notes.parallel import check_each
from symbolic_pr.notes.results import FileResult, Severity
from symbolic_pr.notes.source import Formula
from symbolic_pr.notes.source.course import NoteFile, read_course, source_of

GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
TRANSPOSE = r"(?:T|\\top|\\intercal|\\math(?:rm|sf)\{T\})"
EDITS = {
    "sign": (r"[+-]", lambda match: "-" if match[0] == "+" else "+"),
    "exponent": (r"\^(?:([2-8])|\{([2-8])\})", lambda match: f"^{{{int(match[1] or match[2]) + 1}}}"),
    "dropped factor": (r"(?<![\w.^_])(?:[2-9]|\\[dt]?frac\{1\}\{\w\})(?= ?[A-Za-z(]| ?\\(?:pi|mu|sigma|sum))", " "),
    "dropped transpose": (rf"\^(?:\{{{TRANSPOSE}\}}|{TRANSPOSE})", " "),
    "swapped index": (r"_(?:([ijk])|\{([ijk])\})", lambda match: "_{i}" if "j" in match[0] else "_{j}"),
    "inverted fraction": (rf"(\\[dt]?frac)\s*({GROUP})\s*(?!\2)({GROUP})", r"\1\3\2"),
}
WORDS = re.compile(rf"\\(?:text|label|tag\*?|eqref|ref|hspace)\s*{GROUP}|\\\\\[.*?\]")


class Slip(NamedTuple):
    file: NoteFile
    formula: Formula
    start: int
    end: int
    new: str

    def planted(self) -> NoteFile:
        return replace(self.file, text=self.file.text[: self.start] + self.new + self.file.text[self.end :])


def has_error(result: FileResult, start: int, end: int) -> bool:
    return any(found.severity is Severity.ERROR and start <= found.span.start <= end for found in result.findings)


def slips_in(file: NoteFile, result: FileResult, kind: str) -> Iterator[Slip]:
    source, (pattern, edit) = source_of(file), EDITS[kind]
    math = WORDS.sub(lambda match: " " * len(match[0]), source.math)
    for formula in source.formulas:
        is_equation = formula.is_display and "=" in math[slice(*formula.span)]
        if is_equation and not formula.is_ignored and not has_error(result, *formula.outer):
            for match in re.compile(pattern).finditer(math, *formula.span):
                yield Slip(file, formula, *match.span(), edit(match) if callable(edit) else match.expand(edit))


@click.command(help=__doc__)
@click.argument("notes", nargs=-1, required=True, type=click.Path(exists=True))
@click.option("--seed", default=0, show_default=True)
@click.option("--each", default=20, type=click.IntRange(1), show_default=True, help="The most slips of each kind.")
@click.option("--jobs", type=click.IntRange(1), help="How many cores to use.")
@click.option("--misses", is_flag=True, help="List the slips that were not caught.")
def main(notes: tuple[str, ...], seed: int, each: int, jobs: int | None, misses: bool) -> None:
    course = read_course(notes)
    if course.unreadable:
        raise click.ClickException("\n".join(course.unreadable))
    # The offsets of a notebook's formulas are not those of its file.
    files = [replace(f, text=source_of(f).text) for f in course.files if f.path.suffix.lower() != ".ipynb"]
    checked = list(zip(files, check_each(files, jobs, keeps_trees=False), strict=True))
    planted, caught = Counter[str](), Counter[str]()
    for kind in EDITS:
        possible = [slip for file, result in checked for slip in slips_in(file, result, kind)]
        slips = Random(f"{seed} {kind}").sample(possible, min(each, len(possible)))
        for slip, result in zip(slips, check_each([s.planted() for s in slips], jobs, keeps_trees=False), strict=True):
            start, end = slip.formula.outer
            is_caught = has_error(result, start, end + len(slip.new) - (slip.end - slip.start))
            planted[kind] += 1
            caught[kind] += is_caught
            if misses and not is_caught:
                line, old = slip.file.text.count("\n", 0, slip.start) + 1, slip.file.text[slip.start : slip.end]
                print(f"{slip.file.path}:{line}: {kind}: {old} -> {slip.new}")
    planted["all"], caught["all"] = planted.total(), caught.total()
    for kind, count in planted.items():
        print(f"{kind:18} {caught[kind]:4} of {count:4}  {caught[kind] / max(count, 1):4.0%}")


if __name__ == "__main__":
    main()
