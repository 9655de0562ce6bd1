"""The sections of a page, and the cases: examples, theorems and the like, whose suppositions end with them."""

import re
from collections.abc import Iterator

from ...expr.nodes import Span
from .draft import CASE_LEVEL, Case, Draft, Heading

# A definition or a remark is no case: what it says holds on.
_KINDS = {
    "theorem": "theorem|thm|theo|定理",
    "lemma": "lemma|lem|引理",
    "corollary": "corollary|coro?|推论",
    "proposition": "proposition|prop|prp|claim|conjecture|cnj|命题",
    "example": "example|exa?mp?l?|exam|例|例子|例题",
    "counterexample": "counterexample|反例",
    "exercise": "exercise|exer?|exr|ex|problem|prob|question|习题|练习",
    "proof": "proof|pf|证明",
    "solution": "solution|soln?|answer|解|解答",
}
_KIND = re.compile(
    "(?<![^\\W_])(?:my|ad-)?(?:"
    + "|".join(f"(?P<{kind}>{names})" for kind, names in _KINDS.items())
    + r")s?(?:block|box)?\b"
)
_ENVIRONMENT = re.compile(r"\\(?P<side>begin|end)\s*\{(?P<name>\w+)\*?\}")
_NEW_THEOREM = re.compile(r"\\newtheorem\*?\s*\{(\w+)\}(?:\[\w+\])?\s*\{([^{}]*)\}")
_NUMBERED = re.compile(r"^(?:(?P<number>\d+(?:\.\d+)+)[ \t]+[^\n。.]{1,40}$|[一二三四五六七八九十]+、)", re.MULTILINE)
_BEFORE_TITLE = re.compile(r"(?:[\s#*_>•-]|\\\w+\*?\{|\[!|\d+(?:\.\d+)*\.? )*+")
_CASE_COMMAND = re.compile(r"\\[Ee]x(?:ercise|ample)\b")
_CASE_WORDS = re.compile(
    r"(?:special )?case\b|(?:first|second|third|fourth|last|general) case\b|example\b|exercise\b"
    r"|第[一二三四五六七八九\d]+[种类]|情[形况]\s*[一二三四五六七八九\d]|例子|例题|例\s*\d|数值例|习题",
    re.IGNORECASE | re.ASCII,
)


def case_kind(name: str) -> str | None:
    """Of an environment or directive, such as `prf:theorem` or `#exm-coins`."""
    match = _KIND.search(name.lower())
    return match and match.lastgroup


def headings_of(draft: Draft) -> list[Heading]:
    prose = str(draft.prose)
    levels = {match.start(): 1 + (match["number"] or "").count(".") for match in _NUMBERED.finditer(prose)}
    levels |= draft.levels
    found = {}
    for start in sorted({*draft.line_starts, *levels}):
        line = prose[start : start + 80].partition("\n")[0]
        title = _BEFORE_TITLE.sub("", line, count=1)
        title = line[1:] if _CASE_COMMAND.match(line) else title
        opens_case = bool((_CASE_WORDS.search if start in levels else _CASE_WORDS.match)(title))
        if start in levels or (opens_case and not line.lstrip().startswith(r"\end")):
            found[start] = Heading(start, levels.get(start, CASE_LEVEL), opens_case)
    # Where two cases end together, the outer one's heading stands for both.
    for heading in _of_cases(sorted([*draft.cases, *_environments(prose)]), prose):
        row_start = draft.line_starts[draft.row_at(heading.position)]
        if heading.kind and row_start not in levels and row_start in found and not found[row_start].kind:
            del found[row_start]
        if (
            heading.kind
            or heading.position not in found
            or (heading.position not in levels and not found[heading.position].opens_case)
        ):
            found[heading.position] = heading
    return [found[position] for position in sorted(found)]


def _environments(prose: str) -> Iterator[Case]:
    titles: dict[str, str] = dict(_NEW_THEOREM.findall(prose))
    opened: dict[str, list[int]] = {}
    for match in _ENVIRONMENT.finditer(prose):
        name: str = match["name"]
        if match["side"] == "begin":
            opened.setdefault(name, []).append(match.start())
        elif opened.get(name) and (kind := case_kind(titles.get(name, name))):
            yield Case(Span(opened[name].pop(), match.end()), kind)


def _of_cases(cases: list[Case], prose: str) -> list[Heading]:
    headings: list[Heading] = []
    # The end and the level of each case that is still open.
    opened: list[tuple[int, int]] = []
    for span, kind in [*cases, Case(Span(len(prose) + 1, 0), "")]:
        while opened and opened[-1][0] <= span.start:
            end, level = opened.pop()
            if kind in {"proof", "solution"} and level == CASE_LEVEL and not prose[end : span.start].strip():
                opened.append((span.end, level))
                break
            if end < len(prose):
                headings.append(Heading(end, level, opens_case=False))
        if kind:
            opened.append((span.end, opened[-1][1] + 1 if opened else CASE_LEVEL))
            headings.append(Heading(span.start, opened[-1][1], opens_case=True, kind=kind))
    return headings
