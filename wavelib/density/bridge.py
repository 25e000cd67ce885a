"""The smooth weight u(y, v) that turns a category into a function of a real variable."""

import numpy as np
from numpy.typing import ArrayLike

from wavelib._inputs import Floats, known_numbers


def bridge(y: ArrayLike, v: ArrayLike) -> Floats:
    """u(y, v), which is 1 at y = v and falls smoothly to 0 at v ± 1; `y` and `v` broadcast.

    >>> bridge([1, 1.5, 2, 2.001, 3], 2)
    array([0. , 0.5, 1. , 1. , 0. ])
    """
    from scipy.special import expit  # the printed ratio of exponentials overflows near y = v

    gap = np.abs(known_numbers(y, "y", infinite=True) - known_numbers(v, "v"))
    gap = np.clip(gap, 1e-9, 1 - 1e-9)  # u is already 1 or 0 to the last bit at these ends
    return np.asarray(expit(1 / gap - 1 / (1 - gap)))[()]
