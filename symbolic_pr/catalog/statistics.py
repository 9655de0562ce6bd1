"""The statistics of some samples, under each convention that textbooks use. The usual one comes first."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Table = NDArray[Any]
"""Samples are its rows."""
Conventions = Iterator[tuple[Table, str]]


def _scatter(samples: Table) -> Table:
    centred = samples - samples.mean(axis=0)
    return np.asarray(centred.T @ centred)


def means(classes: Sequence[Table]) -> Conventions:
    yield np.vstack(classes).mean(axis=0), ""
    yield np.mean([samples.mean(axis=0) for samples in classes], axis=0), "every class has the same weight"


def covariances(classes: Sequence[Table]) -> Conventions:
    samples = np.vstack(classes)
    yield _scatter(samples) / len(samples), ""
    yield _scatter(samples) / (len(samples) - 1), "it is divided by $n - 1$"
    yield _scatter(samples), "it is the scatter, not divided by $n$"
    yield samples.T @ samples / len(samples), "the mean is not subtracted"
    if len(classes) > 1:
        yield from ((value, words or "it is pooled over the classes") for value, words in within(classes))


def within(classes: Sequence[Table]) -> Conventions:
    scatters, sizes = np.array([_scatter(samples) for samples in classes]), np.array([len(c) for c in classes])
    yield scatters.sum(axis=0) / sizes.sum(), ""
    yield scatters.sum(axis=0), "it is not divided by $n$"
    yield scatters.sum(axis=0) / (sizes.sum() - len(classes)), "it is divided by $n - c$"
    for lost, words in ((0, "covariances"), (1, "unbiased covariances")):
        summed = (scatters / (sizes - lost)[:, None, None]).sum(axis=0)
        yield summed, f"it is the plain sum of the {words}"
        yield summed / len(classes), f"it is the plain mean of the {words}"


def between(classes: Sequence[Table]) -> Conventions:
    centres, sizes = np.array([samples.mean(axis=0) for samples in classes]), np.array([len(c) for c in classes])
    gaps = centres - np.vstack(classes).mean(axis=0)
    yield (gaps.T * sizes) @ gaps / sizes.sum(), ""
    yield (gaps.T * sizes) @ gaps, "it is not divided by $n$"
    yield gaps.T @ gaps, "the classes are not weighted"
    yield _scatter(centres) / len(classes), "every class has the same weight"
    if len(classes) == 2:
        yield 2 * _scatter(centres), "it is the outer product of the difference of the means"


def eigenpairs(matrix: Table) -> tuple[Table, Table]:
    """The real eigenvalues, descending, and their unit eigenvectors as rows."""
    values, vectors = np.linalg.eig(matrix)
    order = [n for n in np.argsort(-values.real) if abs(values[n].imag) < 1e-9]
    return values[order].real, vectors.T[order].real
