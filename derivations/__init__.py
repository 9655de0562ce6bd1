"""The library of derivations. Each is built on first use."""

from collections.abc import Callable
from dataclasses import replace
from difflib import get_close_matches
from functools import cache
from importlib import import_module

from symbolic_pr.errors import InputError
from symbolic_pr.proof.derivation import Derivation

# In the order of the course: each name with its module, its function and one line about it.
LIBRARY = {
    "gaussian-general": ("gaussian", "general", "Quadratic discriminant and decision surface of normal classes"),
    "gaussian-isotropic": ("gaussian", "isotropic", "Covariance σ²I: the nearest mean, and its hyperplane"),
    "gaussian-shared": ("gaussian", "shared", "One covariance for all classes: the linear discriminant"),
    "kl-divergence": ("kl_divergence", "kl_divergence", "The Kullback-Leibler divergence and its gradient"),
    "tsne": ("tsne", "tsne", "The similarities, cost and gradient of t-SNE"),
}


@cache
def derive(name: str) -> Derivation:
    if name not in LIBRARY:
        nearest = get_close_matches(name.lower(), LIBRARY, cutoff=0.4)
        hint = f"did you mean {' or '.join(nearest)}?" if nearest else "`derive --list` shows them all"
        raise InputError(f"there is no derivation named {name!r}; {hint}")
    module, function, _ = LIBRARY[name]
    build: Callable[[], Derivation] = getattr(import_module(f".{module}", __package__), function)
    return replace(build(), name=name)
