"""The reader of Markdown and plain text, in the dialects that course notes are written in."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from html import unescape

from ...expr.nodes import Span
from ...latex.macros import Defined, Macro
from .blocks import Blocks
from .definitions import Delimiter
from .draft import MATHTYPE, PICTURE, UNCONVERTED, Draft, Formula, Skipped
from .scanner import NO_BLANK_LINE, Handler, Scanner

_QUOTE_MARKS = re.compile(r"^(?:[ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)?>)+", re.MULTILINE)
_ATX = re.compile(r"^[ ]{0,3}(#{1,6})(?=[ \t])", re.MULTILINE)
_SETEXT = re.compile(r"(?:\A|(?<=\n\n))[^\s|*-].*\n(?:(=)==+|---+)[ \t]*$", re.MULTILINE)
_FRONT_MATTER = re.compile(r"\A---\n(?:.*\n)*?---$", re.MULTILINE)
_YAML_MACRO = re.compile(r"^ +'?(?P<name>\\[A-Za-z]+)'?: *'(?P<body>.*)' *$", re.MULTILINE)
_INDENTED = "it is indented by four spaces, which Markdown shows as code"
_PICTURE = "it is a picture; write it between dollar signs"
_OBJECTS = {
    MATHTYPE: "it is a MathType or Equation 3.0 object; convert it to an Office equation",
    PICTURE: "it is a picture; if it shows a formula, type that with Insert > Equation",
    UNCONVERTED: "pandoc cannot read this equation; type it again with Insert > Equation",
}
_UNREAD_TAGS = ("code", "pre", "script", "style", "del", "s", "strike")
_RENDERERS = r"codecogs\.com|zhihu\.com/equation|githubusercontent\.com/render/math|upmath\.me|[?&]cht=tx"


def _between(opener: str, closer: str) -> str:
    """It ends where its like begins, so that many unclosed ones do not each scan the whole file."""
    return rf"{opener}(?:(?!{opener}|{closer})[\s\S])*+(?:{closer})"


def _with(action: Callable[[Draft, Span], None]) -> Handler:
    def handle(scanner: Scanner, match: re.Match[str]) -> int:
        action(scanner.draft, Span(*match.span()))
        return match.end()

    return handle


def _math_in(group: str, *, is_display: bool = False) -> Handler:
    return lambda scanner, match: scanner.found(
        Span(*match.span(group)),
        Span(*match.span()),
        is_display=is_display or "display" in match.string[match.start() : match.start(group)],
    )


def _html_comment(scanner: Scanner, opener: re.Match[str]) -> int:
    if (end := scanner.text.find("-->", opener.start() + 2, scanner.end)) < 0:
        scanner.draft.skip(Span(opener.start(), scanner.end), "it follows a comment that is never closed")
        return scanner.end
    scanner.draft.hide_comment(Span(opener.start(), end + 3))
    return end + 3


def _picture(draft: Draft, span: Span) -> None:
    draft.skipped.append(Skipped(span, _OBJECTS.get(draft.text[slice(*span)], _PICTURE)))
    draft.hide(span)


def _doubled(scanner: Scanner, opener: re.Match[str]) -> int:
    r"""Where Markdown takes one backslash off before MathJax sees the page, \\( opens a formula."""
    is_display = opener[0].endswith("[")
    closer = scanner.closer(opener, r"\\\\\]" if is_display else r"\\\\\)")
    if closer is None:
        return scanner.unclosed(opener)
    span = Span(opener.end(), closer.start())
    scanner.draft.math.put(span.start, _halved(scanner.draft.math[span]))
    return scanner.found(span, Span(opener.start(), closer.end()), is_display=is_display)


def _doubled_environment(scanner: Scanner, opener: re.Match[str]) -> int:
    if (closer := scanner.closer(opener, re.escape(opener[0].replace("begin", "end")))) is None:
        return scanner.unclosed(opener)
    whole = Span(opener.start(), closer.end())
    return scanner.found(whole, whole, is_display=True)


_IN_ANY_TEXT: list[tuple[str, Handler]] = [
    ("|".join(_OBJECTS), _with(_picture)),
    ("<!--", _html_comment),
    (r"^[ \t]*%[^\n]*", _with(Draft.hide_comment)),
    (r"\$\$`(?P<gitlab>[^`]+)`\$\$", _math_in("gitlab", is_display=True)),
    (r"\$`(?P<github>[^`]+)`\$", _math_in("github")),
    (r"(?:\{math\}|:math:)(?P<quotes>`+)(?P<role>[^`]+)(?P=quotes)", _math_in("role")),
    (r"""<script type=["']math/tex[^>]*>(?P<script>(?:(?!</?script)[\s\S])*+)</script>""", _math_in("script")),
    (r"(?:\{\w+\}|:\w+:)`[^`\n]*`(?<!\$`)", lambda _, match: match.end()),
    (rf"(?<!`)(?P<ticks>`++){NO_BLANK_LINE}+?(?<!`)(?P=ticks)(?!`)", _with(Draft.hide)),
    (r"~~[^~\n]+\$~~", _with(Draft.hide)),
    *((_between(rf"<{tag}(?=[\s>])", f"</{tag}>"), _with(Draft.hide)) for tag in _UNREAD_TAGS),
    (r"\\begin\{(?P<verbatim>verbatim|lstlisting|minted|comment)\}(?:(?!\\(?:begin|end)\{(?P=verbatim)\})[\s\S])*+"
     r"\\end\{(?P=verbatim)\}", _with(Draft.hide)),
]  # fmt: skip
_IN_MARKDOWN: list[tuple[str, Handler]] = [
    # Obsidian. A line that only begins with %% is a comment of TeX or MyST.
    (r"(?<!%)%%(?!%)(?:(?:(?!%%).)*+%%|(?:(?!%%)[\s\S])*+(?:(?<!\n)%%|%%(?=[ \t]*$)))", _with(Draft.hide_comment)),
    # kramdown, Liquid, and a link that is defined only to hold a remark.
    (_between(r"\{::comment\}", r"\{:/(?:comment)?\}"), _with(Draft.hide_comment)),
    (_between(r"\{%-? *comment *-?%\}", r"\{%-? *endcomment *-?%\}"), _with(Draft.hide_comment)),
    (r"^\[(?://|comment)\]: *(?:#|<>).*", _with(Draft.hide_comment)),
    (_between(r"\{%-? *highlight\b", r"\{%-? *endhighlight *-?%\}"), _with(Draft.hide)),
    (r"\{% *(?:math|katex)[ a-z]*%\}(?P<liquid>(?:(?!\{% )[\s\S])*+)\{% *end(?:math|katex) *%\}", _math_in("liquid")),
    (r"\{\{< *katex[^<>]*>\}\}(?P<hugo>(?:(?!\{\{<)[\s\S])*+)\{\{< */katex *>\}\}", _math_in("hugo")),
    (r"\\\\begin\{(?:equation|align|gather|eqnarray)\*?\}", _doubled_environment),
    (r"\{%-? *(?:end)?raw *-?%\}", _with(Draft.erase)),
    (r"^\\\$\$(?P<kramdown>[^$\n]+)\$\$", _math_in("kramdown")),
    (r"\\\\(?:\(|\[(?![-\d. ]+[a-z]{2}\]))", _doubled),
    (rf"!\[[^\[\]\n]*\]\([^)\s]*?(?:{_RENDERERS})[^\n)]*\)|<img\b[^<>]*?(?:{_RENDERERS})[^<>]*>", _with(_picture)),
    (r"(?<=\]\()(?:https?://|data:)[^\s)]*+|(?<=src=\")data:[^\s\"]*+", _with(Draft.hide)),
]


def hide_blocks(draft: Draft, cells: Sequence[Span]) -> list[Span]:
    """Gives the indented blocks, which are not hidden yet."""
    for marks in _QUOTE_MARKS.finditer(draft.text):
        for mark in re.finditer(">", marks[0]):
            draft.erase(Span(marks.start() + mark.start(), marks.start() + mark.end()))
    blocks = Blocks(draft)
    for cell in cells:
        blocks.read(draft.text[slice(*cell)], draft.row_at(cell.start))
    return sorted(blocks.indented)


def front_matter_macros(text: str) -> Iterator[Defined]:
    """MyST lists them under `math`."""
    for match in _YAML_MACRO.finditer(text, 0, head.end()) if (head := _FRONT_MATTER.match(text)) else ():
        arity = max(map(int, re.findall(r"#(\d)", match["body"])), default=0)
        yield Defined(match["name"], Macro(match["body"].replace("''", "'"), arity), Span(*match.span()))


def read_markdown(
    draft: Draft, cells: Sequence[Span], indented: list[Span], delimiters: dict[str, Delimiter], *, is_plain: bool
) -> None:
    def maybe_code(scanner: Scanner, indent: re.Match[str]) -> int:
        number = bisect_right(indented, indent.start(), key=lambda block: block.start) - 1
        # A block that began within a formula goes on as that did.
        if number < 0 or indented[number].start != indent.start():
            return indent.end()
        draft.skip(indented[number], _INDENTED)
        return indented[number].end

    markup = (
        _IN_ANY_TEXT if is_plain else [(r"^(?: {4}| {0,3}\t)(?![ \t]*%)", maybe_code), *_IN_MARKDOWN, *_IN_ANY_TEXT]
    )
    scanner = Scanner(draft, delimiters, markup, is_tex=False)
    for cell in cells:
        scanner.scan(cell)
    for formula in draft.formulas:
        _restore_relations(draft, formula)
        if not is_plain:
            draft.math.put(formula.span.start, _unescaped(draft.math[formula.span]))
    prose = str(draft.prose)
    draft.levels |= {match.start(): len(match[1]) for match in _ATX.finditer(prose)}
    draft.levels |= {match.start(): 1 if match[1] else 2 for match in _SETEXT.finditer(prose) if not is_plain}


def _restore_relations(draft: Draft, formula: Formula) -> None:
    """A row of a formula may begin with "greater than". Only as many marks as its delimiters have are a quote's."""
    first, last = draft.row_at(formula.outer.start), draft.row_at(formula.outer.end - 1)
    if first == last:
        return
    marks = [_QUOTE_MARKS.match(draft.text, draft.line_starts[row]) for row in range(first, last + 1)]
    closes_alone = marks[-1] and re.match(
        r"\s*(?:\$\$|\\\]|\\end|```)", draft.text[marks[-1].end() : formula.outer.end]
    )
    depth = max(row[0].count(">") if row else 0 for row in (marks[0], marks[-1] if closes_alone else None))
    for row in filter(None, marks[1:]):
        for mark in list(re.finditer(">", row[0]))[depth:]:
            draft.math.put(row.start() + mark.start(), ">")


def _halved(latex: str) -> str:
    """Two backslashes before a space are a row's end, which the author did not double."""
    return re.sub(r"\\{3,}|\\\\(?=[^\s&])", lambda run: ("\\" * ((len(run[0]) + 1) // 2)).rjust(len(run[0])), latex)


_ESCAPE = re.compile(
    r"\\(?:text\w*|mathrm|mathit|mathtt|operatorname\*?|mbox)\s*\{[^{}]*\}|(?P<rows>\\{4}|\\{3}(?=\s))|\\\\"
    r"|(?P<escaped>\\\*|\\_(?![A-Za-z]{3}))|(?P<entity>&(?:[lg]t|amp|nbsp|e[mn]sp|#\d+);)"
    r"|(?P<dropped><br ?/?>|(?<![\d\\])%.*)"
)


def _unescaped(latex: str) -> str:
    """Without what was added to get the formula past Markdown. In a name such as n\\_samples, the escape is TeX's."""

    def plain(match: re.Match[str]) -> str:
        kept = {"rows": r"\\", "escaped": match[0][1:], "entity": unescape(match[0]), "dropped": ""}
        return kept.get(str(match.lastgroup), match[0]).rjust(len(match[0]))

    if re.search(r"(?<!\\)\\\\begin\{", latex) and not re.search(r"(?<!\\)\\begin\{", latex):
        latex = _halved(latex)
    elif r"\\}" in latex and r"\\{" in latex and r"\begin" not in latex:
        latex = re.sub(r"\\\\(?=[{}|,;!])", r" \\", latex)
    return _ESCAPE.sub(plain, latex)
