"""The blocks of Markdown that are not plain prose: fences, directives, admonitions and indented code.

markdown-it finds them. Formulas are left to the scanner, since no dialect's rules for them fit the others' pages.
"""

import re
from functools import cache
from typing import TYPE_CHECKING

from ...expr.nodes import Span
from .draft import Case, Draft, Formula
from .headings import case_kind

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_MAX_DEPTH = 20
_HAS_BLOCKS = re.compile(r"```|~~~|:::|!!!|\?\?\?|^[> ]*(?: {4}|\t)", re.MULTILINE)
# A tab of MkDocs is indented like an admonition.
_TAB = re.compile(r'===(?=[+!]? +")')
# A row of a formula may be indented with tildes.
_TILDES = re.compile(r"~{3,}(?=.*\\)")
_INFO = re.compile(r"\s*(?P<brace>\{)?\s*(?P<name>[=.#]?[\w:+-]*)(?(brace)(?P<attributes>[^}]*)\}?)")
_OPTIONS = re.compile(r"---+\n(?:.*\n)*?---+\n|(?:[ \t]*:[\w-]+:(?:[ \t].*)?\n)*")
_LABEL = re.compile(r"^[ \t]*:?(?:label|name):[ \t]*(\S+)", re.MULTILINE)
_MATH = {"math", "katex", "mathjax", ".math"}
_RAW_TEX = {"=tex", "=latex", "asis"}
# MyST's directives for code, and the engines of knitr and Quarto. Any other directive holds Markdown.
_CODE = re.compile(
    r"code(?:-\w+)?|sourcecode|literalinclude|doctest|test\w+|i?python\d?|jupyter-execute|toctree|bibliography|raw|r|rcpp"
    r"|rscript|julia|octave|matlab|stan|stata|sas|sql|ba?sh|z?sh|awk|perl|ruby|node|o?js|s?css|c|cc|cpp|go|scala|haskell"
    r"|fortran\d*|tikz|dot|graphviz|mermaid|d3|cat|comment|verbatim|embed|exec|webr(?:-r)?|pyodide|glue:\w+|[=.#].*|"
)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.admon import admon_plugin
    from mdit_py_plugins.colon_fence import colon_fence_plugin
    from mdit_py_plugins.deflist import deflist_plugin
    from mdit_py_plugins.footnote import footnote_plugin

    parser = MarkdownIt("commonmark", {"html": False}).use(admon_plugin).use(colon_fence_plugin).use(deflist_plugin)
    return parser.use(footnote_plugin, inline=False, move_to_end=False).disable("inline")


class Blocks:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        # These are code unless they are rows of a formula, which only the scanner can tell.
        self.indented: list[Span] = []

    def read(self, text: str, offset: int, depth: int = 0) -> None:
        """`text` has the rows from `offset` on, less the indentation and marks of the blocks around them."""
        if not _HAS_BLOCKS.search(text) or depth > _MAX_DEPTH:
            return
        text = _TILDES.sub("~", _TAB.sub("!!!", text))
        if "!!!" in text or "???" in text:
            # Unlike MkDocs, the plug-in ends an admonition at two blank lines, unless they are indented.
            text = re.sub(r"(?<=\n\n)(?=\n)", " " * 40, text)
        for token in _parser().parse(text):
            first, after = (row + offset for row in token.map or (0, 0))
            if token.type == "code_block":
                self.indented.append(self.draft.rows(first, after))
            elif token.type == "admonition_open":
                self._erase_marker(first)
                self._case(first, after, token.meta["tag"], token.content)
            elif token.type in {"fence", "colon_fence"}:
                self._fence(token, first, after, depth)

    def _fence(self, token: "Token", first: int, after: int, depth: int) -> None:
        draft, info = self.draft, _INFO.match(token.info)
        assert info is not None
        name, argument = info["name"].lower(), token.info[info.end() :].strip()
        content = token.content if token.content.endswith("\n") or not token.content else token.content + "\n"
        body_end = first + 1 + content.count("\n")
        is_directive = bool(info["brace"]) and (not _CODE.fullmatch(name) or (name, argument) == ("raw", "latex"))
        is_division = token.type == "colon_fence" and not (info["brace"] and name.startswith(("code", "literal")))
        if name == "eval-rst":
            return draft.skip(draft.rows(first, after), "it is within reStructuredText, which is not read")
        if not (is_directive or is_division or name in _MATH | _RAW_TEX or name.startswith("ad-")):
            if body_end >= after:
                return draft.skip(draft.rows(first, after), "it follows a code fence that is never closed")
            return draft.hide(draft.rows(first, after))
        options = _OPTIONS.match(content)[0] if info["brace"] else ""  # type: ignore[index]
        body_start = first + 1 + options.count("\n")
        opening = draft.rows(first, first + 1)
        draft.erase(Span(opening.start, opening.start + draft.text[slice(*opening)].rfind(argument)))
        draft.erase(draft.rows(first + 1, body_start))
        draft.erase(draft.rows(body_end, after))
        if name in _MATH and "$$" not in content:
            body = Span(
                opening.start if argument else draft.rows(body_start, after).start, draft.rows(first, body_end).end
            )
            labels = tuple(_LABEL.findall(options))
            return self._math(body, draft.rows(first, after), labels, is_split=bool(info["brace"]))
        self._case(first, after, f"{name} {info['attributes'] or ''}", argument)
        return self.read(content[len(options) :], body_start, depth + 1)

    def _math(self, body: Span, block: Span, labels: tuple[str, ...], *, is_split: bool) -> None:
        """In a directive, a blank line parts two formulas."""
        text, cuts = self.draft.math[body], [body.start]
        for gap in re.finditer(r"(?<=\S)[ \t]*\n[ \t]*\n\s*(?=\S)", text) if is_split else ():
            part = text[cuts[-1] - body.start : gap.start()]
            if part.count(r"\begin") == part.count(r"\end") and part.count("{") == part.count("}"):
                cuts.append(body.start + gap.end())
        last = block.end - self.draft.text.endswith("\n", *block)
        for start, end in zip(cuts, [*cuts[1:], min(body.end, last)], strict=True):
            outer = Span(block.start if start == body.start else start, last if end >= min(body.end, last) else end)
            self.draft.add(Formula(Span(min(start, end), end), outer, is_display=True, labels=labels))

    def _case(self, first: int, after: int, name: str, title: str) -> None:
        if kind := case_kind(name) or case_kind(title.strip('"').partition(" ")[0]):
            self.draft.cases.append(Case(self.draft.rows(first, after), kind))

    def _erase_marker(self, row: int) -> None:
        line = self.draft.rows(row, row + 1)
        if marker := re.compile(r"[!?=]{3}[+!]?").search(self.draft.text, *line):
            self.draft.erase(Span(*marker.span()))
