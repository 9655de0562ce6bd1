"""The parameters of two normal classes that give a stated boundary."""

import sympy

from ...errors import InputError
from ...proof.words import say
from ..classes import ask_classes, losses_of, models_of, priors_of
from ..display import side_by_side
from ..formulas import Exact
from ..roots import numeric_roots, search_grid
from ..schema import InverseBoundary, coordinates
from ..signs import Signs
from ..solution import Sheet
from ..tidy import tidy
from .surface import log_odds, loss_weights


def solve(problem: InverseBoundary, sheet: Sheet) -> None:
    show, signs, unknowns = sheet.show, sheet.signs, list(sheet.signs.ranges)
    ask_classes(sheet, problem.classes)
    if not unknowns or any(c.normal is None and c.samples is None for c in problem.classes):
        raise InputError("class: this needs two normal classes, with [symbols] for the unknowns")
    weights = loss_weights(sheet, priors_of(sheet, problem.classes), losses_of(sheet, problem.loss, 2))
    models = models_of(sheet, problem)
    variables, listed = coordinates(models[0].dimension), ", ".join(map(show, unknowns))
    if (
        problem.boundary.free_symbols - {*variables, *unknowns}
        or not problem.boundary.is_polynomial(*variables)
        or sympy.total_degree(problem.boundary, *variables) not in {1, 2}
    ):
        raise InputError(f"boundary: expected a linear or quadratic equation in {', '.join(map(str, variables))}")
    sheet.state(
        f"The boundary is ${show(problem.boundary)} = 0$.", f"已知决策面方程为 ${show(problem.boundary)} = 0$。"
    )
    sheet.ask(f"Find ${listed}$.", f"求 ${listed}$。")
    odds = log_odds(models, weights).polynomial
    sheet.step(
        "The difference of the two discriminants, in the unknowns.",
        "用未知量写出两类判别函数之差。",
        f"g = {show(sympy.collect(sympy.expand(odds, log=False), variables))}",
    )
    equations = _equations(sheet, odds, problem.boundary, variables)
    # The conditions that validating the classes gathered are tested on each solution instead.
    conditions, signs.conditions = signs.conditions, []
    found = [s for s in _solved(equations, signs) if _is_allowed(signs, s, conditions)]
    proper = [s for s in found if not _is_degenerate(odds, s, variables)]
    if len(proper) < len(found):
        sheet.step(
            "A solution that makes the two classes the same gives no boundary, and is left out.",
            "使两类分布相同的解不产生决策面，应舍去。",
        )
    rows = sorted(
        ([tidy(s.get(u, u)) for u in unknowns] for s in proper), key=lambda row: [signs.number(v) for v in row]
    )
    lines = [
        side_by_side(f"{show(u)} {show.equals(v)}" for u, v in zip(unknowns, row, strict=True) if u != v)
        for row in rows
    ]
    if not rows:
        sheet.step(
            "No allowed values satisfy these equations, so no such classes exist.",
            "方程在允许的范围内无解，这样的两类不存在。",
        )
    elif any(value.free_symbols for row in rows for value in row):
        sheet.step(
            "There are infinitely many solutions: the symbols on the right are free.",
            "解有无穷多组，等号右边的参数可以任取。",
            *lines,
        )
    else:
        sheet.step(
            f"There {'is one solution' if len(rows) == 1 else f'are {len(rows)} solutions'}.",
            f"共有 {len(rows)} 组解。",
            *lines,
        )
    shown = say("; ".join(f"${line}$" for line in lines) or "none", "；".join(f"${line}$" for line in lines) or "无解")
    sheet.answer("solutions", "Solutions", "解", rows, shown=shown)


def _equations(sheet: Sheet, odds: Exact, boundary: Exact, variables: list[Exact]) -> list[Exact]:
    if len(variables) == 1 and sympy.degree(boundary, variables[0]) == 1:
        point = -boundary.subs(variables[0], 0) / boundary.diff(variables[0])
        equations, words = (
            [tidy(odds.subs(variables[0], point))],
            ("It must vanish at the boundary.", "它在分界点处应为零。"),
        )
    else:
        ours, given = (sympy.Poly(sympy.expand(p, log=False), *variables).as_dict() for p in (odds, boundary))
        pivot = max(given, key=sum)
        equations = [
            tidy(ours.get(m, 0) * given[pivot] - ours.get(pivot, 0) * given.get(m, 0))
            for m in sorted({*ours, *given} - {pivot}, reverse=True)
        ]
        words = (
            "Its coefficients must be proportional to those of the given equation.",
            "它的各项系数应与给定方程的系数成比例。",
        )
    equations = [equation for equation in equations if equation != 0]
    sheet.step(*words, *(f"{sheet.show(equation)} = 0" for equation in equations))
    return equations


def _solved(equations: list[Exact], signs: Signs) -> list[dict[Exact, Exact]]:
    unknowns = list(signs.ranges)
    if any(equation.is_number for equation in equations):
        return []
    # With its logarithms of numbers named, the system is polynomial to SymPy.
    constants = {f: sympy.Dummy(real=True) for equation in equations for f in equation.atoms(sympy.log) if f.is_number}
    back = {dummy: f for f, dummy in constants.items()}
    try:
        found = (
            sympy.solve([e.xreplace(constants) for e in equations], unknowns, dict=True, simplify=False, check=False)
            if equations
            else [{}]
        )
    except NotImplementedError as error:
        if len(unknowns) == len(equations) == 1:
            return [
                {unknowns[0]: root}
                for root in numeric_roots(equations[0], unknowns[0], search_grid(signs.ranges[unknowns[0]]))
            ]
        raise InputError("boundary: the equations for the unknowns have no closed-form solution") from error
    return [{unknown: value.xreplace(back) for unknown, value in solution.items()} for solution in found]


def _is_allowed(signs: Signs, solution: dict[Exact, Exact], conditions: list[Exact]) -> bool:
    limits = [
        *conditions,
        *(s for s, kind in signs.ranges.items() if kind != "real"),
        *(1 - s for s, kind in signs.ranges.items() if kind == "probability"),
    ]
    values = [signs.precise(v) for v in solution.values() if not v.free_symbols]
    tested = [limit.xreplace(solution) for limit in limits]
    return all(v.is_real for v in values) and all(
        limit.free_symbols or signs.precise(limit) > 1e-30 for limit in tested
    )


def _is_degenerate(odds: Exact, solution: dict[Exact, Exact], variables: list[Exact]) -> bool:
    varying = [c for powers, c in sympy.Poly(sympy.expand(odds, log=False), *variables).terms() if sum(powers)]
    values = [tidy(coefficient.xreplace(solution)) for coefficient in varying]
    return all(value.is_number and abs(value.evalf()) < 1e-20 for value in values)
