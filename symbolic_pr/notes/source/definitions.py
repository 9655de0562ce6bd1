"""The macros and environments that a page defines, and those of them that stand for the delimiters of a formula."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ...expr.nodes import Span
from ...latex.macros import Defined, Macro, Macros, definitions
from ...latex.vocabulary import DISPLAY_ENVIRONMENTS
from .draft import group_at, inside

_DISPLAYS = "|".join(sorted(DISPLAY_ENVIRONMENTS))
_ROWS = "aligned|split|gathered"
_SWITCHES = r"noindent|par|small|footnotesize|displaystyle|nonumber|notag|ignorespaces\w*"
_SPACING = rf"(?:\s|\\(?:{_SWITCHES})\b|\\vspace\*?\{{[^{{}}]*\}})*+"
_OPENER = re.compile(
    rf"{_SPACING}(?:\\begin\{{subequations\}}\s*)?"
    rf"(?P<mark>\\begin\{{(?:{_DISPLAYS})\*?\}}(?:\{{\d\}})?|\\(?:{_DISPLAYS})\b|\\[\[(]|\$\$?)"
)
_CLOSER = re.compile(
    rf"(?:\\end\{{(?:{_DISPLAYS})\*?\}}|\\end(?:{_DISPLAYS})\b|(?<!\\)\\[\])]|\$\$?)(?:\s*\\end\{{subequations\}})?{_SPACING}\Z"
)
_LAYOUT = re.compile(rf"{_SPACING}\\(?:begin|end)\{{(?:{_ROWS})\}}{_SPACING}|\\label\{{[^{{}}]*\}}|\\nonumber|\\notag")
_ENVIRONMENT = re.compile(
    r"\\(?:(?:re)?newenvironment\*?|(?P<whole>NewEnviron))\s*\{(?P<name>[A-Za-z]+)\*?\}\s*"
    r"(?:\[(?P<arity>\d)\](?:\[(?P<default>[^\]]*)\])?)?"
)
# \def\ba#1\ea{\begin{align}#1\end{align}} is the usual way round amsmath's reading ahead.
_DELIMITED = re.compile(r"\\def\s*(?P<opener>\\[A-Za-z]+)\s*#1\s*(?P<closer>\\[A-Za-z]+)")


def all_definitions(text: str) -> list[Defined]:
    r"""In order. As in LaTeX, an environment `eq` is the macros `\eq` and `\endeq`, if it opens a formula."""
    found = sorted([*_environments(text), *_delimited(text), *definitions(text)], key=lambda d: d.span.start)
    outermost: list[Defined] = []
    for defined in found:
        if not outermost or defined.span.start >= outermost[-1].span.end or defined.span == outermost[-1].span:
            outermost.append(defined)
    return outermost


def _environments(text: str) -> Iterator[Defined]:
    for match in _ENVIRONMENT.finditer(text):
        first = group_at(text, match.end(), len(text))
        last = first if match["whole"] else first and group_at(text, first.end, len(text))
        if first is None or last is None:
            continue
        begin, end = (text[slice(*inside(group))] for group in (first, last))
        begin, end = begin.partition(r"\BODY")[::2] if match["whole"] else (begin, end)
        span = Span(match.start(), last.end)
        if _OPENER.match(begin):
            yield Defined("\\" + match["name"], Macro(begin, int(match["arity"] or 0), match["default"]), span)
            yield Defined(r"\end" + match["name"], Macro(end), span)
        else:
            # Under a name that nothing calls: it is only to be kept out of the page.
            yield Defined(match["name"], Macro(begin), span)


def _delimited(text: str) -> Iterator[Defined]:
    for match in _DELIMITED.finditer(text):
        if body := group_at(text, match.end(), len(text)):
            before, _, after = text[slice(*inside(body))].partition("#1")
            if _OPENER.match(before):
                yield Defined(match["opener"], Macro(before), Span(match.start(), body.end))
                yield Defined(match["closer"], Macro(after), Span(match.start(), body.end))


@dataclass(frozen=True)
class Delimiter:
    """A macro that opens a formula, closes one, or does both. `inner` is what it adds to the mathematics."""

    opens: bool
    closes: bool
    is_display: bool
    inner: Macro
    # Dollar signs close a formula as well as open one.
    toggles: bool = False

    @property
    def bare_body(self) -> str:
        return _LAYOUT.sub("", self.inner.body).strip()


def delimiters(macros: Macros) -> dict[str, Delimiter]:
    found = {name: _delimiter(macro, macros) for name, macro in macros.items() if name.startswith("\\")}
    return {name: delimiter for name, delimiter in found.items() if delimiter}


def _delimiter(macro: Macro, macros: Macros) -> Delimiter | None:
    # Such macros are often built from others: \def\eq#1{\be #1 \ee}.
    body = re.sub(
        r"\A\s*(\\[A-Za-z]+)|(\\[A-Za-z]+)\s*\Z", lambda call: _if_delimiting(call, macros), macro.body
    ).strip()
    if body.startswith(r"\ensuremath"):
        return Delimiter(opens=True, closes=True, is_display=False, inner=macro)
    opener = _OPENER.match(body)
    start = opener.end() if opener else 0
    closer = _CLOSER.search(body, start)
    inner = body[start : closer.start() if closer else len(body)]
    if not (opener or closer) or "$" in inner or _CLOSER.search(inner) or re.search(r"(?<!\\)\\[\[\]]", inner):
        return None
    if not opener and (closer is None or "$" in closer[0] or re.search(rf"\\begin\{{(?:{_DISPLAYS})", inner)):
        return None
    mark = opener["mark"] if opener else ""
    is_display = mark not in {"$", r"\(", r"\begin{math}"}
    return Delimiter(bool(opener), bool(closer), is_display, replace(macro, body=inner), "$" in mark and not closer)


def _if_delimiting(call: re.Match[str], macros: Macros) -> str:
    macro = macros.get(call[0].strip())
    is_half = macro and not macro.arity and bool(_OPENER.match(macro.body)) != bool(_CLOSER.search(macro.body))
    return f" {macro.body} " if macro and is_half else call[0]
