"""Besov sequence norms, and exponents α for which (E‖f̂ − f_*‖_p^p)^(1/p) is of order n^-α.

The paper's exponents hold 2/r and 2/p, as on the plane. The model is m problems on the line, so
the sharp ones hold 1/r and 1/p. Pass ``printed=True`` for the paper's. s, r and p broadcast.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from wavelib._inputs import Floats, known_numbers, whole_number


def linear_exponent(s: ArrayLike, r: ArrayLike, p: ArrayLike, *, printed: bool = False) -> Floats:
    """The exponent s′/(2s′ + 1) of the linear estimator (1.3), with s′ = s − (1/r − 1/p)₊.

    Theorem 1.2 prints s′ = s − (2/r − 2/p)₊. Either way, 2^j0 is to grow as n^(1 − 2α).

    >>> print(linear_exponent(1.25, 2, 4, printed=True), linear_exponent(1.25, 2, 4).round(3))
    0.3 0.333
    """
    s, over_r, over_p = _indices(s, r, p, printed)
    smoothness = s - np.maximum(over_r - over_p, 0)
    return smoothness / (2 * smoothness + 1)


def minimax_exponent(s: ArrayLike, r: ArrayLike, p: ArrayLike, *, printed: bool = False) -> Floats:
    """The lesser of s/(2s + 1) and, if r < p, (s − 1/r + 1/p)/(2(s − 1/r) + 1).

    The printed α of Theorems 1.1 and 1.3 uses its second term even if r ≥ p, and can be negative.

    >>> print(minimax_exponent(1.25, 2, 20), minimax_exponent(1.25, 2, 20, printed=True).round(3))
    0.32 0.233
    """
    s, over_r, over_p = _indices(s, r, p, printed)
    with np.errstate(divide="ignore", invalid="ignore"):  # the pole lies in the zone r ≥ p
        sparse = (s - over_r + over_p) / (2 * (s - over_r) + 1)
    return np.minimum(s / (2 * s + 1), np.where(printed | (over_r > over_p), sparse, np.inf))


def sequence_norm(values: ArrayLike, p: float) -> float:
    """The ℓ^p norm of all the entries of an array, for 1 ≤ p ≤ ∞.

    >>> sequence_norm([[3, 0], [0, -4]], 2)
    5.0
    """
    sizes, order = np.abs(known_numbers(values, "values")).ravel(), float(_order(p, "p"))
    largest = sizes.max(initial=0)  # dividing by it keeps high powers in range
    return float(largest and largest * np.linalg.norm(sizes / largest, order))


def besov_norm(
    coarse: ArrayLike, details: Iterable[ArrayLike], *, s: float, r: float, q: float, dimension: int
) -> float:
    """The norm ‖α_0‖_r + ‖{2^(j(s + d/2 − d/r)) ‖β_j‖_r}‖_q of Lemma 1.1, for d = `dimension`.

    `coarse` holds the α_0k, and `details` holds one array of β_jk for each j = 0, 1, 2, ….

    >>> besov_norm([1], [[0], [3, 4]], s=1, r=2, q=1, dimension=2)
    11.0
    """
    _order(r, "r"), _order(q, "q")
    growth = _smoothness(s) + whole_number(dimension, "dimension", 1, 2) * (1 / 2 - 1 / r)
    levels = [2 ** (j * growth) * sequence_norm(beta, r) for j, beta in enumerate(details)]
    return sequence_norm(coarse, r) + sequence_norm(levels, q)


def _indices(s: ArrayLike, r: ArrayLike, p: ArrayLike, printed: bool) -> tuple[Floats, ...]:
    dimension = 2 if printed else 1
    s, over_r, over_p = _smoothness(s), dimension / _order(r, "r"), dimension / _order(p, "p")
    if np.any((over_r > over_p) & (s <= over_r)):
        raise ValueError(f"s must exceed {dimension}/r wherever r < p")
    return s, over_r, over_p


def _smoothness(values: ArrayLike) -> Floats:
    if np.any((s := known_numbers(values, "s")) <= 0):
        raise ValueError(f"s must be positive, not {values!r}")
    return s


def _order(values: ArrayLike, name: str) -> Floats:
    if np.any((order := known_numbers(values, name, infinite=True)) < 1):
        raise ValueError(f"{name} must be at least 1, not {values!r}")
    return order
