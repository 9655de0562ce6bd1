"""Beamer's overlays. A formula is read as it stands on the last slide that it names."""

import re
from bisect import bisect_right
from dataclasses import replace

from ...expr.nodes import Span
from ...latex.macros import Macro, Macros
from .draft import Draft, Skipped, group_at, inside

_SPECIFICATION = r"<(?P<{}>[\w\s,:|@+.()*-]*)>"
_COMMAND = re.compile(
    r"\\(?:(?P<overlay>pause|alert|structure|only|uncover|visible|invisible|onslide[*+]?|action|alt|temporal)"
    rf"(?![A-Za-z])(?:\s*{_SPECIFICATION.format('slides')})?(?:(?<=pause)\[\d+\])?"
    rf"|(?:item|color|textcolor|text[a-z]{{2}}|emph|label|begin\{{[a-z]+\}}){_SPECIFICATION.format('aside')}"
    # A command of the author's may take a specification too.
    r"|[A-Za-z]+<(?P<own>[\d+][\d,-]*)>(?=\{)|\\)"
)
_TRAILING = re.compile(_SPECIFICATION.format("slides"))
# The others leave room for what they cover, so nothing else can take its place.
_BRANCHES = {"only": 1, "onslide*": 1, "alt": 2, "temporal": 3}
_EARLIER = "it is shown only on an earlier slide of its frame"


def resolve_overlays(draft: Draft, macros: Macros) -> None:
    text = str(draft.math)
    starts = [formula.outer.start for formula in draft.formulas]
    within: dict[int, list[re.Match[str]]] = {}
    for match in _COMMAND.finditer(text):
        number = bisect_right(starts, match.start()) - 1
        in_formula = number >= 0 and match.start() < draft.formulas[number].outer.end
        aside = "aside" if match["aside"] else "own" if match["own"] else None
        markup = Span(match.start(aside) - 1 if aside else match.start(), match.end())
        if aside or (match["overlay"] and f"\\{match['overlay']}" not in macros):
            (draft.math.blank if in_formula else draft.erase)(markup)
            if in_formula and match["overlay"]:
                within.setdefault(number, []).append(match)
    for number, commands in within.items():
        _choose_branches(draft, text, commands, draft.formulas[number].span.end)


def looked_through(macro: Macro, macros: Macros) -> Macro:
    """Without the overlay commands in its body that hide nothing for good."""

    def kept(command: re.Match[str]) -> str:
        name = command["overlay"]
        return command[0] if not name or name in _BRANCHES or f"\\{name}" in macros else " "

    return replace(macro, body=_COMMAND.sub(kept, macro.body))


def _choose_branches(draft: Draft, text: str, commands: list[re.Match[str]], end: int) -> None:
    choices, step = [], 1
    for command in commands:
        groups: list[Span] = []
        position = command.end()
        while len(groups) < _BRANCHES.get(command["overlay"], 0) and (group := group_at(text, position, end)):
            groups.append(group)
            position = group.end
        slides = command["slides"]
        if slides is None and groups and (trailing := _TRAILING.match(text, position, end)):
            slides = trailing["slides"]
            draft.math.blank(Span(*trailing.span()))
        choices.append((_ranges(slides or "1-", step), groups))
        step += "+" in (slides or "") or command["overlay"] == "pause"
    last = max((number for ranges, _ in choices for pair in ranges for number in pair if number), default=1)
    for ranges, groups in choices:
        is_named = any(first <= last <= (final or last) for first, final in ranges)
        # \only{named}, \alt{named}{otherwise}, \temporal{before}{named}{after}
        shown = (1 if is_named else 2) if len(groups) == 3 else (0 if is_named else 1)
        for group in groups[:shown] + groups[shown + 1 :]:
            if re.search(r"\w", draft.math[group]):
                draft.skipped.append(Skipped(inside(group), _EARLIER))
            draft.math.blank(group)


def _ranges(specification: str, step: int) -> list[tuple[int, int | None]]:
    """The first and last slide of each range. `step` is what a plus sign stands for."""

    def number(relative: re.Match[str]) -> str:
        return str(max(step - (relative[1] == ".") + int(relative[2] or 0), 1))

    parts = [re.sub(r"^(?:beamer|presentation|all):", "", part) for part in "".join(specification.split()).split("|")]
    own = next((part for part in parts if not re.search("[:@]", part)), "1-")
    found = re.findall(r"(?=[\d-])(\d{0,4})(-?)(\d{0,4})", re.sub(r"([+.])(?:\((-?\d{1,4})\))?", number, own))
    return [(int(first or 1), (int(final) if final else None) if dash else int(first)) for first, dash, final in found]
