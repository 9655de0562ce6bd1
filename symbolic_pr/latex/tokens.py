"""Text to tokens, each with its place in the source."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..expr.nodes import Span
from .macros import Macros, Unexpandable, expand_call
from .vocabulary import INVISIBLE, LETTERS, NAMES, RELATIONS, SIGNS, TEXT

MAX_FORMULA_CHARACTERS = 20_000


class Unreadable(Exception):
    """Notation that the parser does not know. Nothing is ever skipped instead."""

    def __init__(self, reason: str, span: Span) -> None:
        super().__init__(reason)
        self.span = span


@dataclass(frozen=True)
class Item:
    """A token, or a group that holds further items.

    Tokens are a `letter`, `digit`, `name`, `text`, `relation`, `command`, `unknown`, or a sign, whose kind is
    its meaning in the vocabulary. The kind of a group is its brackets, such as `()`, or its command.
    """

    kind: str
    text: str
    span: Span
    parts: tuple[tuple["Item", ...], ...] = ()
    bold: bool = False


def extent(items: tuple[Item, ...] | list[Item]) -> Span:
    return Span(items[0].span.start, items[-1].span.end)


_BARE_NAMES = "|".join(sorted(NAMES - {"const"}, key=len, reverse=True))
_TOKEN = re.compile(
    rf"""
      (?P<space>\s+|(?<!\d)%[^\n]*|\\\\\[[-\d.]+\s*[a-z]{{2}}\](?P<spaced_row>))
    | (?P<text>(?:{"|".join(re.escape(command) for command in sorted(TEXT))})\s*\{{(?P<words>[^{{}}]*)\}})
    | \\(?P<environment>begin|end)\s*\{{(?P<which>[A-Za-z]+)\*?\}}
    | (?P<thousands>(?<=\d)(?:\{{,\}}|\\,)(?=\d{{3}}(?!\d)))
    | (?P<digit>[0-9]|\.(?=[0-9]|\\(?:overline|bar|dot)(?![a-z])))
    | (?P<name>(?<![A-Za-z])const(?:ant)?(?![A-Za-z])|(?:Cov|Var)(?=\s*(?:\\left)?[(\[])
              |(?<![A-Za-z])(?:{_BARE_NAMES})(?=\s*(?:\\left|\\big)?(?:[(\[|]|\\\{{)|_)
              |(?<![A-Za-z])[A-Za-z][a-z]{{2,}}(?=\(|\\left\()
              |(?<![A-Za-z])(?:log|ln|exp|sin|cos)(?![A-Za-z]))
    | (?P<han>[\u3400-\u9fff]+)
    | \\operatorname\*|\\not\s*=|\\[A-Za-z]+|\\[\s\S]|:=|<=|>=|\.\.\.|[\s\S]
    """,
    re.VERBOSE,
)


def tokenize(text: str, span: Span, macros: Macros | None = None) -> list[Item]:
    """The tokens that a macro stands for all have the place of its call."""
    if span.end - span.start > MAX_FORMULA_CHARACTERS:
        raise Unreadable(f"the formula is longer than {MAX_FORMULA_CHARACTERS:,} characters", span)
    items: list[Item] = []
    position = span.start
    while match := _TOKEN.match(text, position, span.end):
        position = match.end()
        if macros and match[0] in macros:
            try:
                expansion, position = expand_call(text, match.start(), span.end, macros)
            except Unexpandable as reason:
                raise Unreadable(str(reason), Span(*match.span())) from None
            call = Span(match.start(), position)
            items += (replace(item, span=call) for item in tokenize(expansion, Span(0, len(expansion))))
        else:
            items += _items(match)
        if len(items) > MAX_FORMULA_CHARACTERS:
            raise Unreadable("the macros in this formula grow too large", span)
    return items


def _items(match: re.Match[str]) -> Iterator[Item]:
    source, span = match[0], Span(*match.span())
    if match.lastgroup is None and source.isascii() and source.isalpha():
        yield Item("letter", source, span)
    elif match["spaced_row"] is not None:
        yield Item("row", source, span)
    elif match["space"] or (source in INVISIBLE and not match["thousands"]):
        return
    elif match["thousands"]:
        yield Item("digit", "", span)
    elif match["text"] or match["han"]:
        if words := (match["han"] or match["words"]).strip():
            yield Item("text", words, span)
    elif source == "ᵀ":
        yield from (Item("^", source, span), Item("top", source, span))
    elif SIGNS.get(source) == "iint":
        yield from [Item("int", source, span)] * 2
    elif match["environment"]:
        yield Item(match["environment"], match["which"], span)
    elif match["digit"]:
        yield Item("digit", source, span)
    elif match["name"] or (source[0] == "\\" and source[1:] in NAMES):
        yield Item("name", source.lstrip("\\"), span)
    elif source in LETTERS:
        yield Item("letter", LETTERS[source], span)
    elif source in RELATIONS or (source.startswith(r"\not") and source.endswith("=")):
        yield Item("relation", RELATIONS.get(source, "≠"), span)
    elif source in SIGNS or source == "%":
        yield Item(SIGNS.get(source, "%"), source, span)
    else:
        yield Item("command" if source[0] == "\\" else "unknown", source.rstrip("*"), span)
