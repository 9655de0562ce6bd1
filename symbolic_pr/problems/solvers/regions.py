"""Decision regions on the line, and the errors that they make."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise

import numpy as np
import sympy

from ...algebra.special import Phi
from ...proof.words import in_chinese, say
from .. import drawings
from ..classes import AnyClass, Model, interval, named, on_the_line
from ..densities import Density, inside
from ..display import side_by_side
from ..formulas import Exact
from ..roots import closed_roots, logarithm, numeric_roots
from ..schema import Bayes, x
from ..signs import Signs
from ..solution import Sheet, omega
from ..tidy import tidy


@dataclass(frozen=True)
class Region:
    """`crossing` has the formulas of the densities at its high end, unless that is the edge of one of them."""

    low: Exact
    high: Exact
    action: int
    crossing: tuple[Exact, ...] = ()
    has_tie: bool = False


def partition(signs: Signs, densities: list[Density], weights: Exact) -> list[Region]:
    """Where each row of `weights` times the densities is least. Places where all densities vanish are left out."""
    regions: list[Region] = []
    for low, high in pairwise(signs.ascending(end for density in densities for end in density.ends)):
        formulas = [density.near(inside(low, high), signs) for density in densities]
        if not any(formula != 0 for formula in formulas):
            continue
        risks = list(weights * sympy.Matrix(formulas))
        crossings = _crossings(signs, densities, weights, formulas, low, high)
        for start, end in pairwise(signs.ascending([low, *crossings, high])):
            middle = signs.precise(inside(start, end)) if crossings else inside(start, end)
            values = [risk.subs(x, middle) for risk in risks]
            best = Signs({}, {}).least([signs.precise(value) for value in values]) if crossings else signs.least(values)
            region = Region(start, end, best[0], has_tie=len(best) > 1)
            if regions and regions[-1].high == start:
                if regions[-1].action == region.action:
                    region = replace(region, low=(last := regions.pop()).low, has_tie=last.has_tie or region.has_tie)
                elif start in crossings:
                    regions[-1] = replace(regions[-1], crossing=tuple(formulas))
            regions.append(region)
    return regions


def _crossings(
    signs: Signs, densities: list[Density], weights: Exact, formulas: list[Exact], low: Exact, high: Exact
) -> list[Exact]:
    found = []
    for first, second in combinations(range(weights.rows), 2):
        gap = sympy.Add(*(tidy(weights[first, n] - weights[second, n]) * formula for n, formula in enumerate(formulas)))
        roots = closed_roots(gap, x, signs)
        if roots is None:
            grid = np.concatenate([density.grid(signs, 241) for density in densities])
            ends = [signs.number(end) for end in (low, high)]
            grid = np.append(
                grid, [end + side * 1e-12 for end, side in zip(ends, (1, -1), strict=True) if np.isfinite(end)]
            )
            roots = list(numeric_roots(gap, x, grid[(ends[0] < grid) & (grid < ends[1])]))
        found += [root for root in roots if signs.compare(low, root) < 0 < signs.compare(high, root)]
    return found


def boundaries_of(regions: list[Region]) -> list[Exact]:
    return [left.high for left, right in pairwise(regions) if left.high == right.low]


def mass(signs: Signs, density: Density, regions: Sequence[Region]) -> Exact:
    total = sympy.Add(*(density.mass(region.low, region.high, signs) for region in regions))
    return tidy(as_tails(total, signs))


def as_tails(value: Exact, signs: Signs) -> Exact:
    """With Φ(-z) for 1 - Φ(z), where that is shorter."""
    value = tidy(value)
    turned = value.replace(
        lambda e: isinstance(e, Phi) and bool(signs.precise(e.args[0]) > 0), lambda e: 1 - Phi(tidy(-e.args[0]))
    )
    return min(tidy(turned), value, key=sympy.count_ops)


def action_name(classes: Sequence[AnyClass], action: int) -> str:
    return named(classes, action) if action < len(classes) else say("reject", "拒识")


def show_regions(sheet: Sheet, classes: Sequence[AnyClass], regions: list[Region]) -> None:
    rows = [[f"${interval(sheet, *map(_briefly, (r.low, r.high)))}$", action_name(classes, r.action)] for r in regions]
    sheet.table("The decision regions.", "决策域如下。", [say("Region", "区间"), say("Decision", "判决")], rows)
    sheet.answer(
        "boundaries",
        "Boundaries",
        "分界点",
        boundaries_of(regions),
        shown=None if boundaries_of(regions) else say("none", "无"),
    )


def _briefly(end: Exact) -> Exact:
    return end if end.free_symbols or len(str(end)) < 24 else end.evalf(20)


def integral_over(sheet: Sheet, regions: Sequence[Region], number: int) -> str:
    """Long limits go by the names that the working gave them."""
    signs = [
        rf"\int_{{{sheet.show(_briefly(r.low))}}}^{{{sheet.show(_briefly(r.high))}}} p(x \mid "
        rf"{omega(number)})\,\mathrm{{d}}x"
        for r in regions
    ]
    return " + ".join(signs) or "0"


def solve(problem: Bayes, sheet: Sheet, priors: list[Exact], models: list[Model], losses: Exact) -> None:
    classes, densities, signs = problem.classes, on_the_line(models), sheet.signs
    count, by_prior = len(classes), sympy.diag(*priors)
    regions = partition(signs, densities, losses * by_prior)
    _show_crossings(sheet, regions, losses * by_prior, problem.loss is not None)
    show_regions(sheet, classes, regions)
    names = [action_name(classes, region.action) for region in regions]
    shown = say(", ".join(names), "，".join(in_chinese(name) for name in names))
    chosen = [classes[r.action].name if r.action < count else "reject" for r in regions]
    sheet.answer("regions", "Regions from left to right", "决策域（从左到右）", chosen, shown=shown)
    plain = regions
    if problem.loss is not None:
        _risk(sheet, priors, densities, losses, regions)
        plain = partition(signs, densities, (sympy.ones(count) - sympy.eye(count)) * by_prior)
        rows = [[f"${interval(sheet, _briefly(r.low), _briefly(r.high))}$", named(classes, r.action)] for r in plain]
        sheet.table(
            "The Bayes error is that of the minimum-error rule, which has these regions.",
            "贝叶斯错误率对应最小错误率决策，其决策域如下。",
            [say("Region", "区间"), say("Decision", "判决")],
            rows,
        )
    _error(sheet, priors, densities, plain)
    sheet.draw(
        lambda: drawings.weighted_densities(signs, densities, priors, [(r.low, r.high, r.action) for r in regions])
    )


def _show_crossings(sheet: Sheet, regions: list[Region], weights: Exact, has_loss: bool) -> None:
    show = sheet.show
    if has_loss:
        sheet.step(
            "At each $x$, take the action of least risk.",
            "在每个 $x$ 处取条件风险最小的决策。",
            r"\min_i \sum_j \lambda_{ij}\, p(x \mid \omega_j) P(\omega_j)",
        )
    else:
        sheet.step(
            "At each $x$, choose the class whose weighted density is largest.",
            "在每个 $x$ 处取加权密度最大的类。",
            r"\max_i\, p(x \mid \omega_i) P(\omega_i)",
        )
    meetings: dict[tuple[int, int, Exact], list[Exact]] = {}
    for left, right in (pair for pair in pairwise(regions) if pair[0].crossing):
        first, second = sorted((left.action, right.action))
        meetings.setdefault((first, second, left.crossing), []).append(left.high)
    for (first, second, formulas), roots in meetings.items():
        names = [f"${omega(n)}$" if n < weights.cols else say("rejecting", "拒识") for n in (first, second)]
        margins = tidy(weights[second, :] - weights[first, :])
        general = [
            " + ".join(
                rf"{show.factor(s * m)}\, p(x \mid {omega(n)})" for n, m in enumerate(margins) if sheet.signs.of(m) == s
            )
            or "0"
            for s in (1, -1)
        ]
        sides = [
            sympy.Add(
                *(s * m * formula for m, formula in zip(margins, formulas, strict=True) if sheet.signs.of(m) == s)
            )
            for s in (1, -1)
        ]
        sheet.step(
            f"At their boundary, {names[0]} and {names[1]} are equally good.",
            f"在分界点处，{names[0]} 与 {in_chinese(names[1])} 同样好。",
            " = ".join(general),
            " = ".join(map(show, sides)),
            *_in_logarithms(sheet, sides),
            side_by_side(f"x {show.equals(root)}" for root in roots),
        )
    if len(regions) == 1:
        sheet.step(
            "One decision is best everywhere, so there is no boundary.", "同一个决策处处最优，所以不存在分界点。"
        )
    if any(not r.crossing and r.high == right.low for r, right in pairwise(regions)):
        sheet.step("The decision also changes where a density begins or ends.", "在某一类密度的端点处，判决也会改变。")
    if any(region.has_tie for region in regions):
        sheet.solution.has_tie = True
        sheet.step(
            "On part of the line two decisions tie. Either is optimal there, and the first is given.",
            "在部分区间上两个决策并列最优，任取其一即可，这里取前者。",
        )


def _in_logarithms(sheet: Sheet, sides: list[Exact]) -> list[str]:
    if not all(not side.is_Add and side != 0 for side in sides) or not any(
        e.has(x) for e in sympy.Add(*sides).atoms(sympy.exp)
    ):
        return []
    constant, varying = sympy.powsimp(sides[0] / sides[1]).as_independent(x, as_Add=False)
    if not isinstance(varying, sympy.exp):
        return []
    return [f"{sheet.show(sympy.expand(varying.exp))} = {sheet.show(logarithm(1 / constant))}"]


def _error(sheet: Sheet, priors: list[Exact], densities: list[Density], regions: list[Region]) -> None:
    show, signs, errors, lines = sheet.show, sheet.signs, [], []
    for n, density in enumerate(densities):
        wrong = [region for region in regions if region.action != n]
        errors.append(mass(signs, density, wrong))
        lines.append(
            rf"\varepsilon_{{{n + 1}}} {f'= {integral_over(sheet, wrong, n)}' * bool(wrong)} {show.equals(errors[-1])}"
        )
    error = tidy(sum(prior * e for prior, e in zip(priors, errors, strict=True)))
    terms = " + ".join(rf"{show.factor(prior)}\,\varepsilon_{{{n}}}" for n, prior in enumerate(priors, 1))
    sheet.step(
        "Each class errs outside its own region.",
        "各类样本落在本类决策域之外时发生错误。",
        *lines,
        rf"P(e) = {terms} {show.equals(error)}",
    )
    sheet.answer("bayes_error", "Bayes error", "贝叶斯错误率", error)


def _risk(sheet: Sheet, priors: list[Exact], densities: list[Density], losses: Exact, regions: list[Region]) -> None:
    show, signs, count = sheet.show, sheet.signs, len(priors)
    chances = sympy.Matrix(
        losses.rows, count, lambda a, n: mass(signs, densities[n], [r for r in regions if r.action == a])
    )
    risk = as_tails(sum(losses.multiply_elementwise(chances) * sympy.Matrix(priors)), signs)
    head = ["", *(f"${omega(n)}$" for n in range(count))]
    rows = [
        [rf"$\alpha_{{{a + 1 if a < count else 'r'}}}$", *(f"${show.cell(chance)}$" for chance in row)]
        for a, row in enumerate(chances.tolist())
    ]
    sheet.table(
        r"Integrate each density over each region, for the chances $P(\alpha_i \mid \omega_j)$.",
        r"把各类密度在各决策域上积分，得到 $P(\alpha_i \mid \omega_j)$。",
        head,
        rows,
    )
    sheet.step(
        "Weigh them by the losses and the priors.",
        "按损失和先验概率加权求和。",
        rf"R = \sum_i \sum_j \lambda_{{ij}} P(\alpha_i \mid \omega_j) P(\omega_j) {show.equals(risk)}",
    )
    sheet.answer("bayes_risk", "Bayes risk", "贝叶斯风险", risk)
    if losses.rows > count:
        rate = as_tails(chances[-1, :].dot(sympy.Matrix(priors).T), signs)
        words = (
            ("The chance of a rejection.", "拒识率。")
            if rate != 0
            else ("Rejecting is never best, so the reject region is empty.", "拒识在任何位置都不是最优的，拒识域为空。")
        )
        sheet.step(*words, rf"P(\alpha_r) = \sum_j P(\alpha_r \mid \omega_j) P(\omega_j) {show.equals(rate)}")
        sheet.answer("reject_rate", "Reject rate", "拒识率", rate)
