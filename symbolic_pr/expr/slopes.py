"""The slope h'(a) of an unknown function, as the derivative of h(u) at u = a."""

from dataclasses import replace

from .nodes import Call, Derivative, Expr, Operator, Rel, Sym

_ARGUMENT = Sym("argument")


def slope_of(call: Call) -> Operator:
    return Operator("at", (Rel("=", _ARGUMENT, call.args[0]),), Derivative(replace(call, args=(_ARGUMENT,)), _ARGUMENT))


def sloped_call(expr: Expr) -> Call | None:
    """The h(a) of h'(a)."""
    match expr:
        case Operator("at", (Rel(_, _, place),), Derivative(Call() as call, _)):
            found = replace(call, args=(place,))
            return found if slope_of(found) == expr else None
    return None
