"""Principal components, Fisher's axes, K-L axes ranked by class, and the discriminant plane."""

import sympy

from ...errors import InputError
from ...proof.words import say
from .. import drawings, library
from ..classes import MU, SIGMA, X, ask_classes, fit, priors_of, require_covariance, same_dimension
from ..display import MAX_COLUMNS, MAX_ROWS, side_by_side
from ..eigen import Axis, answer_axes, decompose, plain_direction, show_axes, show_direction, state_axes
from ..formulas import Exact
from ..schema import Pca, Plane, Scattered
from ..solution import Sheet
from ..tidy import tidy

WITHIN, BETWEEN = r"\mathbf{S}_w", r"\mathbf{S}_b"


def _kept(keep: int | None, most: int) -> int:
    if keep is not None and keep > most:
        raise InputError(f"keep: there {'is only 1 axis' if most == 1 else f'are only {most} axes'}")
    return keep or most


def _scores(sheet: Sheet, data: Exact, axes: Exact, formula: str) -> None:
    """Many samples get decimals only: nobody reads hundreds of radicals."""
    show = sheet.show
    if data.shape[0] <= MAX_ROWS or sheet.signs.ranges:
        scores = tidy(data * axes.T).tolist()
    else:
        scores = (sheet.signs.array(data) @ sheet.signs.array(axes).T).tolist()
    width = min(axes.rows, MAX_COLUMNS - 2)
    head = ["$k$", *(f"$z_{{k{n + 1}}}$" for n in range(width))]
    rows = [
        [f"${k + 1}$", *(f"${show.cell(z)}$" if k < MAX_ROWS or k >= len(scores) - 2 else "" for z in row[:width])]
        for k, row in enumerate(scores)
    ]
    sheet.table(f"Project the samples: ${formula}$.", f"把样本投影到这些方向上：${formula}$。", head, rows)
    sheet.answer("scores", "Scores", "投影值", scores, shown=say("in the table above", "见上表"))


def pca(problem: Pca, sheet: Sheet) -> None:
    show, signs, samples = sheet.show, sheet.signs, problem.samples
    if samples is None:
        covariance = require_covariance(signs, problem.covariance, "covariance", may_be_singular=True)
        sheet.state(
            f"The covariance matrix is ${SIGMA} = {show(covariance)}$.",
            f"协方差矩阵为 ${SIGMA} = {show(covariance)}$。",
        )
    else:
        sheet.state(
            f"The {samples.rows} samples are ${show.points(samples)}$.",
            f"{samples.rows} 个样本为 ${show.points(samples)}$。",
        )
        mean, covariance = fit(sheet, samples, problem.ddof, "", "samples")
    size, keep = covariance.rows, _kept(problem.keep, covariance.rows)
    sheet.state(
        f"PCA is to reduce the {'standardised ' * problem.standardize}data to {keep} dimension{'s' * (keep > 1)}.",
        f"现用主成分分析把{'标准化后的' * problem.standardize}数据降到 {keep} 维。",
    )
    sheet.ask(
        "Find the eigenvalues, their shares of the variance, the axes"
        f"{', the scores' * (samples is not None)} and the mean squared error.",
        f"求特征值、方差贡献率、主轴{'、各样本的投影值' * (samples is not None)}和均方误差。",
    )
    scale = sympy.eye(size)
    if signs.of(covariance.trace()) == 0 or (problem.standardize and not all(map(signs.of, covariance.diagonal()))):
        raise InputError(
            f"{'covariance' if samples is None else 'samples'}: "
            f"{'a feature does' if problem.standardize else 'the data do'} not vary"
        )
    if problem.standardize:
        scale = sympy.diag(*(1 / sympy.sqrt(variance) for variance in covariance.diagonal()))
        covariance = scale * covariance * scale
        sheet.convention(
            "standardize", True, "Each feature is divided by its standard deviation.", "每个特征都除以其标准差。"
        )
        sheet.step(
            "After standardising, the covariance is the correlation matrix.",
            "标准化后，协方差矩阵就是相关系数矩阵。",
            f"{SIGMA} {show.equals(covariance)}",
        )
    sheet.answer("covariance", "Covariance", "协方差矩阵", covariance)
    axes = decompose(sheet, SIGMA, covariance)
    values, total = [axis.value for axis in axes], tidy(covariance.trace())
    sheet.answer("eigenvalues", "Eigenvalues", "特征值", values)
    show_axes(sheet, SIGMA, axes, keep)
    kept = answer_axes(sheet, "Axes", "主轴", [axis.direction for axis in axes[:keep]])
    explained = [tidy(value / total) for value in values]
    error = tidy(library.apply("pca", "error", {"m": keep, "d": size, **library.numbered("lambda_{}", values)}))
    sheet.step(
        "Each axis explains its eigenvalue's share of the variance, "
        "and the error is the sum of the dropped eigenvalues.",
        "各主轴解释的方差比例等于其特征值所占的比例，均方误差是被舍弃的特征值之和。",
        side_by_side(
            rf"\frac{{\lambda_{{{n}}}}}{{\operatorname{{tr}} {SIGMA}}} {show.equals(share)}"
            for n, share in enumerate(explained[: min(keep, 6)], 1)
        ),
        f"{library.formula('pca', 'error')} {show.equals(error)}",
    )
    sheet.answer("explained", "Shares of the variance", "方差贡献率", explained)
    sheet.answer("mse", "Mean squared error", "均方误差", error)
    if samples is not None:
        if samples.rows > MAX_ROWS and not signs.ranges:
            data = (signs.array(samples) - signs.array(mean).T) @ signs.array(scale)
        else:
            data = (samples - sympy.ones(samples.rows, 1) * mean.T) * scale
        centred = rf"({X}_k - {MU})" if not problem.standardize else rf"\tilde{{{X}}}_k"
        _scores(sheet, data, kept, rf"z_{{ki}} = \mathbf{{u}}_i^\top {centred}")
        if size > 1 and (size == 2 or keep > 1):
            drawn, names = (data, r"\tilde{x}") if problem.standardize else (samples, "x")
            drawn = drawn if size == 2 else data
            sheet.draw(lambda: drawings.projections([signs.array(drawn)], signs.array(kept), names))


def _scatters(problem: Scattered, sheet: Sheet) -> tuple[Exact, Exact, list[Exact]]:
    classes, show = problem.classes, sheet.show
    size, priors = same_dimension([c.samples.cols for c in classes]), priors_of(sheet, classes)
    means, covariances = zip(
        *(fit(sheet, c.samples, problem.ddof, f"_{{{n}}}", f"class[{n}].samples") for n, c in enumerate(classes, 1)),
        strict=True,
    )
    sheet.convention(
        "scatter",
        "prior-weighted",
        "The scatter matrices weigh each class by its prior.",
        "类内和类间散度矩阵都按先验概率加权。",
    )

    def weighted(parts: list[Exact]) -> Exact:
        return sympy.ImmutableMatrix(tidy(sum((p * part for p, part in zip(priors, parts, strict=True)), 0 * parts[0])))

    mean = weighted(list(means))
    within, between = weighted(list(covariances)), weighted([(m - mean) * (m - mean).T for m in means])
    if sheet.signs.of(tidy(within.det(method="berkowitz" if within.free_symbols else "bareiss"))) == 0:
        raise InputError(
            "class.samples: the within-class scatter is singular; within their classes, "
            f"the samples span fewer than {size} dimensions"
        )
    if not any(map(sheet.signs.of, between)):
        raise InputError("class.samples: the class means are all the same, so no direction separates them")
    sheet.step(
        "The scatter within and between the classes.",
        "类内散度矩阵和类间散度矩阵。",
        rf"{WITHIN} = \sum_i P_i {SIGMA}_i {show.exactly(within)}",
        rf"{MU} = \sum_i P_i {MU}_i {show.exactly(mean)}",
        rf"{BETWEEN} = \sum_i P_i ({MU}_i - {MU})({MU}_i - {MU})^\top {show.exactly(between)}",
    )
    return within, between, list(means)


def _draw(problem: Scattered, sheet: Sheet, axes: Exact) -> None:
    if axes.cols == 2 or axes.rows > 1:
        sheet.draw(
            lambda: drawings.projections(
                [sheet.signs.array(c.samples) for c in problem.classes], sheet.signs.array(axes)
            )
        )


def _fisher(sheet: Sheet, within: Exact, means: list[Exact], name: str) -> Exact:
    show, gap = sheet.show, means[0] - means[1]
    vector = tidy(
        library.apply("fisher-lda", "direction", {"S_w": within, **library.numbered("mu_{}", means)}) * sympy.ones(1, 1)
    )
    direction = plain_direction(vector, sheet.signs)
    numbers = f"= {show(tidy(within.inv()))} {show(gap)}" * (len(gap) < 4)
    sheet.step(
        "With two classes, Fisher's direction needs no eigenproblem.",
        "两类情形下，Fisher 方向可以直接求出。",
        f"{library.result('fisher-lda', 'direction').latex} {numbers} {show.equals(vector)}",
        show_direction(sheet, name, direction),
    )
    return direction


def lda(problem: Scattered, sheet: Sheet) -> None:
    ask_classes(sheet, problem.classes)
    sheet.ask(
        "Find the scatter matrices, and Fisher's discriminant directions with their eigenvalues. Project the samples.",
        "求散度矩阵、Fisher 最佳投影方向及其特征值，并求样本的投影。",
    )
    within, between, means = _scatters(problem, sheet)
    sheet.answer("within", "Within-class scatter", "类内散度矩阵", within)
    sheet.answer("between", "Between-class scatter", "类间散度矩阵", between)
    most = min(len(means) - 1, within.rows)
    keep, name = _kept(problem.keep, most), f"{WITHIN}^{{-1}} {BETWEEN}"
    if len(means) == 2:
        state_axes(sheet)
        w = _fisher(sheet, within, means, r"\mathbf{w}")
        axes = [Axis(tidy((w.T * between * w)[0] / (w.T * within * w)[0]), w)]
        kept = answer_axes(sheet, "Axes", "投影方向", [w])
        criterion = (
            rf"\lambda = \frac{{\mathbf{{w}}^\top {BETWEEN} \mathbf{{w}}}}{{\mathbf{{w}}^\top {WITHIN} \mathbf{{w}}}}"
        )
        sheet.step(
            f"The criterion there is the one eigenvalue of ${name}$ that is not zero.",
            f"此方向上的准则值就是 ${name}$ 唯一的非零特征值。",
            f"{criterion} {sheet.show.equals(axes[0].value)}",
        )
    else:
        sheet.step(
            "The directions solve a generalised eigenproblem.",
            "最佳投影方向是广义特征值问题的解。",
            library.formula("fisher-lda", "eigenproblem"),
            f"{name} {sheet.show.equals(tidy(within.inv() * between))}",
        )
        axes = decompose(sheet, name, between, within)
        show_axes(sheet, name, axes, keep, r"\mathbf{w}")
        kept = answer_axes(sheet, "Axes", "投影方向", [axis.direction for axis in axes[:keep]])
    sheet.answer("eigenvalues", "Eigenvalues", "特征值", [axis.value for axis in axes[:most]])
    _scores(
        sheet,
        sympy.Matrix.vstack(*(c.samples for c in problem.classes)),
        kept,
        rf"z_{{ki}} = \mathbf{{w}}_i^\top {X}_k",
    )
    _draw(problem, sheet, kept)


def class_kl(problem: Scattered, sheet: Sheet) -> None:
    ask_classes(sheet, problem.classes)
    within, between, _ = _scatters(problem, sheet)
    keep, show = _kept(problem.keep, within.rows), sheet.show
    sheet.state(
        "Of the K-L axes of the within-class scatter, "
        f"the best {keep} by class separability {'are' if keep > 1 else 'is'} kept.",
        f"在类内散度矩阵的 K-L 坐标轴中，保留类别可分性最好的 {keep} 个。",
    )
    sheet.ask("Rank the axes, and say which to keep.", "对各坐标轴排序，并给出保留的坐标轴。")
    axes = decompose(sheet, WITHIN, within)
    show_axes(sheet, WITHIN, axes, len(axes), r"\boldsymbol{\phi}")
    ratios = [
        tidy(
            library.apply(
                "class-kl",
                "separability",
                {"lambda_1": a.value * a.direction.dot(a.direction), "phi_1": a.direction, "S_b": between},
                i=1,
            )
        )
        for a in axes
    ]
    listed = side_by_side(f"J_{{{n}}} {show.equals(ratio)}" for n, ratio in enumerate(ratios, 1))
    sheet.step(
        "The separability along each axis.",
        "各坐标轴上的可分性判据。",
        library.formula("class-kl", "separability"),
        listed,
    )
    order = sorted(range(len(axes)), key=lambda n: -sheet.signs.precise(ratios[n]))
    kept_names = ", ".join(rf"\boldsymbol{{\phi}}_{{{n + 1}}}" for n in order[:keep])
    sheet.step(f"Keep the best: ${kept_names}$.", f"保留判据最大的坐标轴：${kept_names}$。")
    if len(sheet.signs.ascending(ratios)) < len(ratios):
        sheet.step(
            "Some axes are equally good, so their order is a free choice.", "有些坐标轴的判据相等，其先后次序可以任取。"
        )
    sheet.answer("separability", "Separability", "可分性判据", [ratios[n] for n in order])
    kept = answer_axes(sheet, "Axes", "坐标轴", [axes[n].direction for n in order[:keep]])
    _draw(problem, sheet, kept)


def discriminant_plane(problem: Plane, sheet: Sheet) -> None:
    ask_classes(sheet, problem.classes)
    sheet.ask(
        "Find Fisher's direction, and the best direction that is orthogonal to it.",
        "求 Fisher 鉴别向量，以及与它正交的第二个鉴别向量。",
    )
    within, _, means = _scatters(problem, sheet)
    if within.rows < 2:
        raise InputError("class.samples: a plane needs two dimensions or more")
    state_axes(sheet)
    first = _fisher(sheet, within, means, r"\mathbf{w}_1")
    second = tidy(library.apply("discriminant-plane", "second", {"S_w": within, "m": means[0] - means[1]}))
    lines = [f"{library.result('discriminant-plane', 'second').latex} {sheet.show.equals(second)}"]
    words = (
        rf"The second vector, with $\mathbf{{m}} = {MU}_1 - {MU}_2$.",
        rf"第二个鉴别向量，其中 $\mathbf{{m}} = {MU}_1 - {MU}_2$。",
    )
    if not any(map(sheet.signs.of, second)):
        second = first.T.nullspace()[0]
        words = (
            "The means differ only along the first vector. No orthogonal direction separates them, so any will do.",
            "两类均值只在第一个鉴别向量的方向上有差别，与它正交的方向都不能区分两类，可以任取。",
        )
    second = plain_direction(second, sheet.signs)
    sheet.step(*words, *lines, show_direction(sheet, r"\mathbf{w}_2", second))
    axes = answer_axes(sheet, "Axes", "鉴别向量", [first, second])
    _draw(problem, sheet, axes)
