"""One normal distribution, the modified quadratic discriminant, and the divergence between two classes."""

import sympy

from ...errors import InputError
from .. import library
from ..classes import (
    MU,
    SIGMA,
    Model,
    X,
    ask_classes,
    decide,
    models_of,
    on_the_line,
    require_covariance,
    require_length,
)
from ..densities import Density
from ..display import side_by_side
from ..eigen import decompose, rows_of, show_axes
from ..formulas import Exact
from ..roots import logarithm
from ..schema import Gaussian, Mqdf, TwoClasses, x
from ..solution import Sheet, omega
from ..tidy import tidy
from .bounds import over_the_line


def density_at(point: Exact, mean: Exact, covariance: Exact) -> Exact:
    return tidy(library.normal_density(point, mean, covariance))


def gaussian(problem: Gaussian, sheet: Sheet) -> None:
    show, mean, covariance = sheet.show, problem.mean, problem.covariance
    require_length(mean, require_covariance(sheet.signs, covariance, "covariance").rows, "mean")
    given = f"${MU} = {show(mean)}$, ${SIGMA} = {show(covariance)}$"
    sheet.state(f"A normal distribution has {given}.", f"正态分布的参数为 {given}。")
    sheet.ask("Find the eigenvalues and the whitening transform.", "求协方差矩阵的特征值和白化变换。")
    whitened = r"$\mathbf{y} = \mathbf{A}^\top \mathbf{x}$"
    sheet.convention("whitening", "y = A^T x", f"The whitened vector is {whitened}.", f"白化后的向量为 {whitened}。")
    axes = decompose(sheet, SIGMA, covariance)
    sheet.answer("eigenvalues", "Eigenvalues", "特征值", values := [axis.value for axis in axes])
    show_axes(sheet, SIGMA, axes, len(axes))
    whitening = tidy(
        library.apply(
            "whitening", "whitening", {"U": rows_of(axes).T, "Lambda": sympy.ImmutableMatrix(sympy.diag(*values))}
        )
    )
    sheet.step(
        "Divide each eigenvector by the root of its eigenvalue.",
        "把每个特征向量除以其特征值的平方根。",
        f"{library.formula('whitening', 'whitening')} {show.equals(whitening)}",
    )
    sheet.answer("whitening", "Whitening transform", "白化变换", library.as_matrix(whitening))
    if problem.observe is None:
        return
    point = require_length(problem.observe, len(mean), "observe")
    sheet.state(f"The observation is ${X} = {show.point(point)}$.", f"观测值为 ${X} = {show.point(point)}$。")
    sheet.ask(
        "Find the squared Mahalanobis distance and the density at the observation.",
        "求观测值处的马氏距离平方和概率密度。",
    )
    gap, inverse = point - mean, tidy(covariance.inv())
    distance, density = tidy((gap.T * inverse * gap)[0]), density_at(point, mean, covariance)
    numbers = rf"= {show(gap)}^\top {show(inverse)} {show(gap)}" * (len(mean) < 5)
    sheet.step(
        "The squared Mahalanobis distance.",
        "马氏距离的平方。",
        rf"r^2 = ({X} - {MU})^\top {SIGMA}^{{-1}} ({X} - {MU}) {numbers} {show.equals(distance)}",
    )
    sheet.answer("mahalanobis_squared", "Squared Mahalanobis distance", "马氏距离的平方", distance)
    sheet.step(
        f"The density, with $|{SIGMA}| {show.equals(tidy(covariance.det()))}$.",
        f"概率密度，其中 $|{SIGMA}| {show.equals(tidy(covariance.det()))}$。",
        rf"p({X}) = \frac{{e^{{-r^2 / 2}}}}{{(2\pi)^{{d/2}} |{SIGMA}|^{{1/2}}}} {show.equals(density)}",
    )
    sheet.answer("density", "Density", "概率密度", density)


def mqdf(problem: Mqdf, sheet: Sheet) -> None:
    show = sheet.show
    ask_classes(sheet, problem.classes, with_priors=False)
    if any(c.prior is not None for c in problem.classes):
        raise InputError("class.prior: the cost of MQDF has no term for a prior")
    if problem.variant == 1 and (problem.h2 is None or problem.keep is not None):
        raise InputError("h2: variant 1 needs h2, and takes no keep")
    if problem.variant == 2 and problem.keep is None:
        raise InputError("keep: variant 2 needs the number of eigenvalues to keep")
    settings = [f"$k = {problem.keep}$"] * (problem.keep is not None)
    settings += [] if problem.h2 is None else [f"$h^2 = {show(sheet.signs.require_positive(problem.h2, 'h2'))}$"]
    at = f"${X} = {show.point(problem.observe)}$"
    sheet.state(
        f"The observation is {at}, and the classifier is MQDF{problem.variant} with {' and '.join(settings)}.",
        f"观测值为 {at}，分类器为 MQDF{problem.variant}，取 {'，'.join(settings)}。",
    )
    sheet.ask("Find the cost of each class, and classify the observation.", "求各类的代价，并作出判决。")
    sheet.convention(
        "priors",
        "equal",
        "The priors are equal, and the class of least cost wins.",
        "各类先验概率相等，判给代价最小的类。",
    )
    models = models_of(sheet, problem, may_be_singular=True)
    if any(model.mean is None for model in models):
        raise InputError("class: MQDF needs samples or a normal for every class")
    require_length(problem.observe, models[0].dimension, "observe")
    if (problem.keep or 0) > models[0].dimension:
        raise InputError(f"keep: there are only {models[0].dimension} eigenvalues")
    costs = [_cost(problem, sheet, model, number) for number, model in enumerate(models)]
    sheet.answer("costs", "Costs", "代价", costs)
    decide(sheet, problem.classes, costs, "The least cost wins", "取代价最小的类")


def _cost(problem: Mqdf, sheet: Sheet, model: Model, number: int) -> Exact:
    show, signs, name, size = sheet.show, sheet.signs, f"{SIGMA}_{{{number + 1}}}", model.dimension
    axes, keep = decompose(sheet, name, model.covariance), size if problem.keep is None else problem.keep
    if keep:
        show_axes(sheet, name, axes, keep, r"\boldsymbol{\phi}")
    if signs.of(axes[-1].value) == 0:
        sheet.step(
            f"${name}$ is singular, so the plain QDF is undefined. The constant $h^2$ mends that.",
            f"${name}$ 奇异，普通的 QDF 没有定义，引入常数 $h^2$ 可以解决。",
        )
    gap = problem.observe - model.mean
    along = [tidy(axis.unit.dot(gap)) for axis in axes]
    values = {
        "d": size,
        "k": keep,
        "x": problem.observe,
        "mu": model.mean,
        **library.numbered("y_{}", along),
        **library.numbered("lambda_{}", (a.value for a in axes)),
    }
    lines = [
        side_by_side(rf"y_{{{n}}}^2 {show.equals(tidy(y**2))}" for n, y in enumerate(along[: min(keep, 6)], 1))
    ] * bool(keep)
    values["h2"] = problem.h2 or sympy.S.One
    if problem.variant == 2:
        lines.append(rf"\|{X} - {MU}\|^2 {show.equals(tidy(gap.dot(gap)))}")
        if problem.h2 is None and keep < size:
            values["h2"] = tidy(library.apply("mqdf", "h2", values))
            lines.append(f"{library.formula('mqdf', 'h2')} {show.equals(values['h2'])}")
        if signs.of(values["h2"]) == 0 or (keep and signs.of(axes[keep - 1].value) == 0):
            raise InputError(
                f"keep: the covariance of class {number + 1} is too singular for it; keep fewer eigenvalues, or give h2"
            )
    key = f"mqdf{problem.variant}"
    cost = tidy(library.apply("mqdf", key, values))
    sheet.step(
        rf"The cost of ${omega(number)}$, with $y_i = \boldsymbol{{\phi}}_i^\top ({X} - {MU})$.",
        rf"${omega(number)}$ 的代价，其中 $y_i = \boldsymbol{{\phi}}_i^\top ({X} - {MU})$。",
        *lines,
        f"g_{{{number + 1}}} = {library.result('mqdf', key).latex} {show.equals(cost)}",
    )
    return cost


def divergence(problem: TwoClasses, sheet: Sheet) -> None:
    ask_classes(sheet, problem.classes, with_priors=False)
    sheet.ask("Find the Kullback-Leibler divergence in both directions.", "求两个方向的 KL 散度。")
    sheet.convention(
        "logarithm",
        "natural",
        "Logarithms are natural, so the divergence is in nats.",
        "对数取自然对数，散度的单位是奈特。",
    )
    models = models_of(sheet, problem)
    if all(model.mean is not None for model in models):
        sheet.step(
            "For two normal distributions the divergence has a closed form.",
            "两个正态分布之间的 KL 散度有闭式解。",
            r"\mathrm{KL}(p_1 \,\|\, p_2) = " + library.result("kl-divergence", "normals").latex,
        )
    sheet.solution.groundwork = len(sheet.solution.steps)
    for key, order, words in (
        ("kl", (0, 1), ("Divergence", "KL 散度")),
        ("kl_reversed", (1, 0), ("Reversed divergence", "反向的 KL 散度")),
    ):
        name, pair = rf"\mathrm{{KL}}(p_{order[0] + 1} \,\|\, p_{order[1] + 1})", [models[n] for n in order]
        value = (
            _of_normals(sheet, name, pair)
            if all(m.mean is not None for m in pair)
            else _of_densities(sheet, name, on_the_line(pair))
        )
        sheet.answer(key, *words, value)


def _of_normals(sheet: Sheet, name: str, pair: list[Model]) -> Exact:
    (first, second), show = pair, sheet.show
    values = {
        "d": first.dimension,
        **library.numbered("mu_{}", (m.mean for m in pair)),
        **library.numbered("Sigma_{}", (m.covariance for m in pair)),
    }
    value = tidy(library.apply("kl-divergence", "normals", values).replace(sympy.log, logarithm))
    gap, inverse = first.mean - second.mean, second.covariance.inv()
    ratio, distance, spread = map(
        tidy,
        (
            second.covariance.det() / first.covariance.det(),
            (gap.T * inverse * gap)[0],
            (first.covariance * inverse).trace(),
        ),
    )
    terms = rf"\ln\left({show(ratio)}\right) + {show(distance)} + {show(spread)} - {first.dimension}"
    numbers = rf"\frac{{1}}{{2}} \left[{terms}\right]"
    sheet.step("Put in the parameters.", "代入参数。", f"{name} = {numbers} {show.equals(value)}")
    return value


def _of_densities(sheet: Sheet, name: str, pair: list[Density]) -> Exact:
    first, second = pair
    if (
        sheet.signs.compare(first.ends[0], second.ends[0]) < 0
        or sheet.signs.compare(first.ends[-1], second.ends[-1]) > 0
    ):
        sheet.step(
            "The second density vanishes where the first does not.",
            "在前一个密度为正的区间上，后一个密度为零。",
            rf"{name} = \infty",
        )
        return sympy.oo

    def integrand(formulas: list[Exact]) -> Exact:
        logs = [sympy.expand_log(sympy.log(f), force=True) if f.has(sympy.exp) else sympy.log(f) for f in formulas]
        # Multiplied out, a polynomial would round to zero near its root.
        gap = sympy.expand(logs[0] - logs[1], log=False)
        return (
            sympy.S.Zero
            if formulas[0] == 0
            else formulas[0] * gap.replace(sympy.log, lambda z: sympy.log(sympy.factor(z)))
        )

    # A power law has no mean, so against exponential tails the integral diverges.
    is_infinite = any(
        end.is_infinite
        and not heavy.has(sympy.exp)
        and light.has(sympy.exp)
        and sympy.limit(abs(x * integrand([heavy, light])), x, end) != 0
        for end, heavy, light in ((first.ends[n], first.pieces[n].formula, second.pieces[n].formula) for n in (0, -1))
    )
    value = sympy.oo if is_infinite else over_the_line(sheet.signs, pair, integrand)
    general = r"\int p(x) \ln \frac{p(x)}{q(x)}\,\mathrm{d}x"
    sheet.step(
        "Integrate, with $p$ the first density and $q$ the second.",
        "记前一个密度为 $p$，后一个为 $q$，求出积分。",
        f"{name} = {general} {sheet.show.equals(value)}",
    )
    return value
