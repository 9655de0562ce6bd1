r"""An author's macros: finding their definitions, and expanding a call as text. TeX itself never runs."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ..expr.nodes import Span

MAX_EXPANSIONS, MAX_EXPANDED_CHARACTERS = 500, 20_000
_DEFINER = re.compile(
    r"\\(?P<definer>(?:re)?newcommand|providecommand|DeclareRobustCommand|DeclareMathOperator|DeclarePairedDelimiter"
    r"|[gex]?def|let)(?![A-Za-z])\*?\s*(?:\{\s*(?P<braced>\\[A-Za-z]+)\s*\}|(?P<bare>\\[A-Za-z]+))"
)
_UNIT = re.compile(r"\\[A-Za-z]+|\\[\s\S]|[\s\S]")


class Unexpandable(Exception):
    pass


@dataclass(frozen=True)
class Macro:
    """With a `default`, the first argument is optional. A pair of delimiters may be called with a star."""

    body: str
    arity: int = 0
    default: str | None = None
    is_pair: bool = False


Macros = Mapping[str, Macro]


@dataclass(frozen=True)
class Defined:
    name: str
    macro: Macro
    span: Span


class _Cursor:
    def __init__(self, text: str, position: int, end: int) -> None:
        self.text, self.position, self.end = text, position, min(end, position + MAX_EXPANDED_CHARACTERS)

    def take(self, pattern: str) -> str | None:
        match = re.compile(rf"\s*({pattern})").match(self.text, self.position, self.end)
        self.position = match.end() if match else self.position
        return match[1] if match else None

    def optional(self) -> str | None:
        return self._until("]") if self.take(r"\[") else None

    def argument(self) -> str:
        unit = self.take(r"\\[A-Za-z]+|\\[\s\S]|[^\s}]")
        if unit is None:
            raise Unexpandable("a macro lacks an argument")
        return self._until("}") if unit == "{" else unit

    def _until(self, closer: str) -> str:
        start, depth = self.position, 0
        for unit in _UNIT.finditer(self.text, start, self.end):
            if unit[0] == closer and depth == 0:
                self.position = unit.end()
                return self.text[start : unit.start()]
            depth += {"{": 1, "}": -1}.get(unit[0], 0)
        raise Unexpandable("the argument of a macro is never closed")


def definitions(text: str) -> Iterator[Defined]:
    """One that cannot be read is left out, so that its calls stay unread too."""
    position = 0
    while match := _DEFINER.search(text, position):
        cursor = _Cursor(text, match.end(), len(text))
        try:
            macro = _macro(match["definer"], cursor)
        except Unexpandable:
            position = match.end()
            continue
        position = cursor.position
        yield Defined(match["braced"] or match["bare"], macro, Span(match.start(), position))


def _macro(definer: str, cursor: _Cursor) -> Macro:
    if definer == "DeclareMathOperator":
        return Macro(rf"\operatorname{{{cursor.argument()}}}")
    if definer == "DeclarePairedDelimiter":
        return Macro(f"{cursor.argument()} #1 {cursor.argument()}", 1, is_pair=True)
    if definer == "let":
        cursor.take("=")
        return Macro(cursor.argument())
    if definer.endswith("def"):
        parameters = cursor.take(r"(?:#\d)*(?=\s*\{)")
        if parameters is None:
            raise Unexpandable("its parameters are delimited")
        return Macro(cursor.argument(), len(parameters) // 2)
    arity, default = (cursor.optional() or "0").strip(), cursor.optional()
    if not re.fullmatch(r"\d", arity):
        raise Unexpandable("its number of arguments is unclear")
    return Macro(cursor.argument(), int(arity), default)


def expand_call(text: str, start: int, end: int, macros: Macros) -> tuple[str, int]:
    """What the call at `start` stands for, and where it ends."""
    return _Expander(macros).call(text, start, end, frozenset())


class _Expander:
    def __init__(self, macros: Macros) -> None:
        self.macros, self.count = macros, 0

    def call(self, text: str, start: int, end: int, open_calls: frozenset[str]) -> tuple[str, int]:
        cursor = _Cursor(text, start, end)
        name = cursor.argument()
        macro = self.macros[name]
        if macro.is_pair:
            cursor.take(r"\*|\[\\[bB]ig+\]")
        arguments = []
        if macro.default is not None:
            given = cursor.optional()
            arguments.append(macro.default if given is None else given)
        arguments += [cursor.argument() for _ in range(macro.arity - len(arguments))]
        expanded = [self._all(argument, open_calls) for argument in arguments]

        def filled(match: re.Match[str]) -> str:
            if int(match[1]) > len(expanded):
                raise Unexpandable(f"the macro {name} uses an argument that it does not have")
            return f" {expanded[int(match[1]) - 1]} "

        # A macro that uses its own name means the command that it replaced.
        body = self._all(re.sub(r"#([1-9])", filled, macro.body), open_calls | {name})
        self.count += 1
        if self.count > MAX_EXPANSIONS or len(body) > MAX_EXPANDED_CHARACTERS:
            raise Unexpandable(f"the macro {name} grows too large")
        return _as_one_unit(body), cursor.position

    def _all(self, text: str, open_calls: frozenset[str]) -> str:
        parts, position = [], 0
        while unit := _UNIT.match(text, position):
            is_call = unit[0] in self.macros and unit[0] not in open_calls
            part, position = self.call(text, position, len(text), open_calls) if is_call else (unit[0], unit.end())
            parts.append(part)
        return "".join(parts)


def _as_one_unit(body: str) -> str:
    """Braces make it one argument. An alias of a command, or half an environment, must stay open to what follows."""
    is_open = re.fullmatch(r"\s*\\[A-Za-z]+\s*", body) or body.count(r"\begin") != body.count(r"\end")
    return f" {body} " if is_open else f"{{{body}}}"
