"""Naive Bayes for categorical features."""

import sympy

from ...errors import InputError
from ...proof.words import say
from ..classes import ask_classes, decide, priors_of, require_length, same_dimension
from ..display import MAX_COLUMNS, MAX_POINTS, MAX_ROWS
from ..schema import NaiveBayes
from ..solution import Sheet, Work, omega, quoted
from ..tidy import tidy
from .bayes import posteriors_of


def solve(problem: NaiveBayes, sheet: Sheet) -> None:
    classes, show, smoothing = problem.classes, sheet.show, problem.smoothing
    ask_classes(sheet, classes)
    width = same_dimension([len(c.samples[0]) for c in classes])
    observed = require_length(problem.observe, width, "observe")
    if sheet.signs.of(smoothing) < 0:
        raise InputError("smoothing: must not be negative")
    listed = quoted(", ".join(observed))
    sheet.state(f"The observation is ({listed}).", f"观测值为（{listed}）。")
    sheet.ask("Find its posteriors by naive Bayes, and classify it.", "用朴素贝叶斯方法求后验概率，并作出判决。")
    head = [say("Class", "类别"), *(f"$x_{{{k + 1}}}$" for k in range(min(width, MAX_COLUMNS)))]
    more = [r"$\cdots$"] * (width > MAX_COLUMNS)
    table = [[*head, *more]]
    for n, given in enumerate(classes):
        shown = given.samples if len(given.samples) <= MAX_POINTS else [*given.samples[:MAX_ROWS], ["…"] * width]
        table += [[f"${omega(n)}$", *map(quoted, row[:MAX_COLUMNS]), *more] for row in shown]
    sheet.solution.shown.append(Work(say("The samples are these.", "训练样本如下。"), table=table))
    priors = priors_of(sheet, classes)
    words = (
        rf"Each count of a feature value is raised by ${show(smoothing)}$; the priors are not smoothed.",
        rf"每个特征取值的计数都加 ${show(smoothing)}$，先验概率不作平滑。",
    )
    sheet.convention(
        "smoothing", str(smoothing), *(words if smoothing != 0 else ("Counts are not smoothed.", "计数不作平滑。"))
    )
    factors, rows = [], []
    for k, value in enumerate(observed):
        kinds = {row[k] for c in classes for row in c.samples}
        if value not in kinds and smoothing == 0:
            raise InputError(
                f"observe: no sample has {value!r} as feature {k + 1}; check its spelling, or set smoothing"
            )
        counts = [
            (sum(row[k] == value for row in c.samples) + smoothing, len(c.samples) + smoothing * len(kinds))
            for c in classes
        ]
        factors.append([hits / total for hits, total in counts])
        rows.append(
            [
                f"$x_{{{k + 1}}}$ = {quoted(value)}",
                *(f"${show.factor(hits)} / {show.factor(total)}$" for hits, total in counts),
            ]
        )
    sheet.table(
        r"Count each observed value in each class, for $P(x_k \mid \omega_i)$.",
        r"在各类中统计每个观测值出现的频率，得到 $P(x_k \mid \omega_i)$。",
        ["", *(f"${omega(n)}$" for n in range(len(classes)))],
        rows,
    )
    columns = list(zip(*factors, strict=True))
    likelihoods = [tidy(sympy.Mul(*column)) for column in columns]
    lines = [
        rf"p(x \mid {omega(n)}) = {show.product(*column)} {show.equals(likelihoods[n])}"
        for n, column in enumerate(columns)
    ]
    sheet.step(
        "The features are taken to be independent, so their chances multiply.",
        "假定各特征条件独立，类条件概率是各特征概率之积。",
        *lines,
    )
    posteriors = posteriors_of(sheet, priors, likelihoods, "observe")
    decide(sheet, classes, [-p for p in posteriors], "The largest posterior wins", "取后验概率最大的类")
