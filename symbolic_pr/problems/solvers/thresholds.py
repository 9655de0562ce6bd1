"""Rules that fix the threshold of the likelihood ratio by a condition on the two errors."""

from collections.abc import Callable
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np
import sympy

from ...errors import InputError
from .. import drawings, library
from ..classes import ask_classes, losses_of, models_of, on_the_line
from ..densities import Density, cell_masses
from ..display import side_by_side
from ..formulas import Exact
from ..roots import closed_roots, numeric_roots
from ..schema import Minimax, NeymanPearson, x
from ..signs import Signs
from ..solution import Sheet
from ..tidy import DIGITS, tidy
from .regions import Region, integral_over, mass, partition, show_regions
from .surface import loss_weights

# Of the two errors. It rises with the first and falls with the second.
Condition = Callable[[Exact, Exact], Exact]
_T = sympy.Dummy("t", real=True)


def _sketch(signs: Signs, densities: list[Density], condition: Condition) -> tuple[list[Region], float]:
    """The regions and log threshold, roughly: cells of a fine grid go to the second class in order of their ratio."""
    edges, first, second = cell_masses(signs, densities)
    first, second = first / first.sum(), second / second.sum()
    with np.errstate(divide="ignore"):
        ratios = np.round(np.clip(np.log(second) - np.log(first), -1e3, 1e3), 9)
    # Where the ratio is flat, cells are taken from the side on which the second class lies.
    side = 1 if second @ edges >= first @ edges else -1
    order = np.lexsort((-side * edges, -ratios))
    one, other = sympy.symbols("one other")
    excess = sympy.lambdify((one, other), sympy.sympify(condition(one, other)).xreplace(signs.reference), "math")
    taken = min(int(np.searchsorted(excess(np.cumsum(first[order]), 1 - np.cumsum(second[order])), 0)), len(order) - 1)
    actions = np.isin(np.arange(len(order)), order[: taken + 1]).astype(int)
    starts = [
        (int(action), next(cells)[0])
        for action, cells in groupby(zip(edges, actions, strict=True), key=lambda cell: cell[1])
    ]
    support = signs.ascending(end for density in densities for end in density.ends)
    cuts = [support[0], *(sympy.Float(start) for _, start in starts[1:]), support[-1]]
    return [Region(low, high, action) for (low, high), (action, _) in zip(pairwise(cuts), starts, strict=True)], float(
        ratios[order[taken]]
    )


def _errors(signs: Signs, densities: list[Density], regions: list[Region]) -> list[Exact]:
    return [mass(signs, density, [r for r in regions if r.action != n]) for n, density in enumerate(densities)]


def _with_cuts(regions: list[Region], cuts: list[Exact]) -> list[Region]:
    ends = [regions[0].low, *cuts, regions[-1].high]
    return [replace(region, low=low, high=high) for region, (low, high) in zip(regions, pairwise(ends), strict=True)]


def meeting(signs: Signs, densities: list[Density], condition: Condition) -> list[Region]:
    """The likelihood-ratio rule whose errors meet the condition."""
    # With symbols, the shape of the rule depends on how the two classes lie to each other.
    signs.compare(densities[0].centre, densities[1].centre)
    signs.compare(densities[0].width, densities[1].width)
    regions, log_ratio = _sketch(signs, densities, condition)
    support = [end for density in densities for end in density.ends]
    cuts = [next((end for end in support if signs.number(end) == r.high), r.high) for r in regions[:-1]]
    loose = [n for n, cut in enumerate(cuts) if cut.is_Float]
    centre = densities[0].centre
    is_mirrored = len(loose) == 2 and all(d.is_symmetric and d.centre == centre for d in densities)
    if len(loose) > 1 and not is_mirrored:
        return _by_threshold(signs, densities, condition, log_ratio)
    if not loose:
        return _with_cuts(regions, cuts)
    guess = cuts[loose[-1]]
    cuts[loose[0]], cuts[loose[-1]] = 2 * centre - _T, _T
    trial = Signs({}, {**signs.reference, _T: guess})
    equation = condition(*_errors(trial, densities, _with_cuts(regions, cuts)))
    roots, width = closed_roots(equation, _T, signs), min(signs.number(d.width) for d in densities)
    if roots is None:
        roots = list(numeric_roots(equation, _T, float(guess) + width * np.sinh(np.linspace(-4, 4, 41)) / 20))
    if not roots:
        raise InputError("no threshold was found that meets the condition on the errors")
    root = min(roots, key=lambda root: abs(signs.number(root) - guess))
    cuts = [tidy(cut.subs(_T, root)) for cut in cuts]
    signs.ascending([*cuts, *support])
    return _with_cuts(regions, cuts)


def _by_threshold(signs: Signs, densities: list[Density], condition: Condition, log_ratio: float) -> list[Region]:
    """Boundaries that move separately have no closed form, so the threshold is found numerically."""
    if signs.ranges:
        raise InputError("the boundaries of this problem have no closed form in its symbols; give them numbers")

    def regions(level: float) -> list[Region]:
        return partition(signs, densities, sympy.Matrix([[0, 1], [sympy.exp(sympy.Float(level, DIGITS)), 0]]))

    def excess(level: float) -> float:
        return signs.number(condition(*_errors(signs, densities, regions(float(level)))))

    from scipy.optimize import brentq

    reach = next(r for r in (0.02, 0.3, 5, 100) if excess(log_ratio - r) >= 0 >= excess(log_ratio + r) or r == 100)
    return regions(brentq(excess, log_ratio - reach, log_ratio + reach, xtol=1e-15))


def _show_rule(
    sheet: Sheet, problem: NeymanPearson | Minimax, densities: list[Density], regions: list[Region], condition: str
) -> list[Exact]:
    show, signs = sheet.show, sheet.signs
    names = [sympy.Symbol(f"t_{n}" if len(regions) > 2 else "t") for n in range(1, len(regions))]
    general = _with_cuts(regions, names)
    lines = [
        rf"\varepsilon_{n + 1} = {integral_over(sheet, [r for r in general if r.action != n], n)}" for n in range(2)
    ]
    sheet.step(
        r"The best rule chooses $\omega_2$ where the likelihood ratio $p(x \mid \omega_2) / p(x \mid \omega_1)$ "
        "exceeds a threshold. Its errors are these.",
        r"最优决策在似然比 $p(x \mid \omega_2) / p(x \mid \omega_1)$ 大于某个阈值时判为 $\omega_2$，两类错误率如下。",
        *lines,
    )
    solved = side_by_side(f"{show(name)} {show.equals(r.high)}" for name, r in zip(names, regions, strict=False))
    sheet.step(
        "The condition on the errors fixes the threshold.",
        "由错误率应满足的条件确定阈值。",
        condition,
        *[solved] * bool(names),
    )
    if any(_has_flat_ratio(signs, densities, region.high) for region in regions[:-1]):
        sheet.step(
            "The ratio is constant around this boundary, so other rules with the same errors exist.",
            "似然比在该分界点附近是常数，所以还有其他规则能达到同样的错误率。",
        )
    show_regions(sheet, problem.classes, regions)
    errors = _errors(signs, densities, regions)
    sheet.step(
        "Integrate.", "求出积分。", *(rf"\varepsilon_{n} {show.equals(error)}" for n, error in enumerate(errors, 1))
    )
    sheet.draw(
        lambda: drawings.weighted_densities(signs, densities, None, [(r.low, r.high, r.action) for r in regions])
    )
    return errors


def _has_flat_ratio(signs: Signs, densities: list[Density], cut: Exact) -> bool:
    first, second = (density.near(cut, signs) for density in densities)
    is_inside = all(cut not in density.ends for density in densities)
    return is_inside and (0 in (first, second) or not sympy.expand(sympy.powsimp(first / second)).has(x))


def _heights_at_boundary(signs: Signs, densities: list[Density], regions: list[Region]) -> list[Exact]:
    cuts = [region.high for region in regions[:-1]]
    edges = [end for density in densities for end in (density.ends[0], density.ends[-1])]
    cut = next((cut for cut in reversed(cuts) if cut not in edges), cuts[-1])
    return [density.at(cut, signs) for density in densities]


def neyman_pearson(problem: NeymanPearson, sheet: Sheet) -> None:
    ask_classes(sheet, problem.classes, with_priors=False)
    alpha, show = sheet.signs.require_probability(problem.alpha, "alpha"), sheet.show
    sheet.state(rf"The error on $\omega_1$ is fixed at ${show(alpha)}$.", f"第一类错误率固定为 ${show(alpha)}$。")
    sheet.ask(
        r"Find the rule with the least error on $\omega_2$, that error, and the threshold of the likelihood ratio.",
        "求使第二类错误率最小的决策规则、该错误率和似然比的阈值。",
    )
    densities = on_the_line(models_of(sheet, problem))
    regions = meeting(sheet.signs, densities, lambda first, _: first - alpha)
    errors = _show_rule(sheet, problem, densities, regions, rf"\varepsilon_1 = {show(alpha)}")
    sheet.answer("errors", "Errors on the two classes", "两类错误率", errors)
    first, second = _heights_at_boundary(sheet.signs, densities, regions)
    if first != 0:
        ratio = library.apply("neyman-pearson", "likelihood_ratio", {"p(t|omega_1)": first, "p(t|omega_2)": second})
        sheet.step(
            "The threshold of the likelihood ratio.",
            "似然比的阈值。",
            f"{library.formula('neyman-pearson', 'likelihood_ratio')} {show.equals(tidy(sympy.powsimp(ratio)))}",
        )


def minimax(problem: Minimax, sheet: Sheet) -> None:
    ask_classes(sheet, problem.classes, with_priors=False)
    losses, signs, show = losses_of(sheet, problem.loss, 2), sheet.signs, sheet.show
    if losses.rows > 2:
        raise InputError("loss.reject: the minimax rule is solved without rejection")
    loss_weights(sheet, [1, 1], losses)
    sheet.state("The priors are unknown.", "先验概率未知。")
    sheet.ask(
        "Find the minimax rule, its risk and the least favourable priors.",
        "求最小最大决策规则、它的风险和最不利的先验概率。",
    )
    densities = on_the_line(models_of(sheet, problem))

    def risk(number: int, error: Exact) -> Exact:
        return losses[number, number] + (losses[1 - number, number] - losses[number, number]) * error

    worst = next((n for n in range(2) if signs.of(risk(n, 0) - risk(1 - n, 1)) >= 0), None)
    if worst is None:
        regions = meeting(signs, densities, lambda first, second: risk(0, first) - risk(1, second))
        one, other = sympy.symbols("varepsilon_1 varepsilon_2")
        errors = _show_rule(
            sheet,
            problem,
            densities,
            regions,
            rf"R_1 = R_2 \quad\Longleftrightarrow\quad {show(risk(0, one))} = {show(risk(1, other))}",
        )
        values = library.numbered("p(t|omega_{})", _heights_at_boundary(signs, densities, regions))
        values |= {f"lambda_{i + 1},{j + 1}": losses[i, j] for i in range(2) for j in range(2)}
        value = tidy(risk(0, errors[0]))
        prior = (
            sympy.S.Half if value == risk(0, 0) else tidy(library.apply("minimax", "least_favourable_prior", values))
        )
        sheet.step(
            "The risk is then the same for every prior. The least favourable prior makes this the Bayes rule.",
            "此时风险与先验概率无关。使该规则成为贝叶斯决策的先验概率就是最不利的先验概率。",
            f"R {show.equals(value)}",
            rf"P(\omega_1) = {library.result('minimax', 'least_favourable_prior').latex} {show.equals(prior)}",
        )
    else:
        value, prior = risk(worst, 0), sympy.Integer(1 - worst)
        sheet.step(
            "One class costs more, even when it is recognised, than any decision on the other. So always choose it.",
            "某一类即使判对，损失也不小于另一类的任何损失，所以总是判为该类。",
        )
        show_regions(sheet, problem.classes, [Region(-sympy.oo, sympy.oo, worst)])
    sheet.answer("risk", "Minimax risk", "最小最大风险", value)
    sheet.answer("least_favourable_priors", "Least favourable priors", "最不利的先验概率", [prior, tidy(1 - prior)])
