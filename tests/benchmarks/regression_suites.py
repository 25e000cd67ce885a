"""Simulated problems for `auto_regression`, and the peers' least errors on them.

The estimator was tuned on the ingredients of STANDARD, AWKWARD and MIXED. Those of UNTUNED
played no part, and must not be used for tuning.
"""

import itertools
import zlib
from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter
from scipy.signal import lfilter
from statsmodels.nonparametric.smoothers_lowess import lowess

from wavelib.experiments import signals


def bell(t, centre, sharpness):
    return np.exp(-sharpness * (t - centre) ** 2)


def one_sided(rng, n, share, low, high):
    return rng.standard_normal(n) + (rng.random(n) < share) * rng.uniform(low, high, n)


def bursts(rng, n, length, every):
    noise = rng.standard_normal(n)
    for start in rng.integers(0, n - length, 1 + n // every):
        noise[start : start + length] += rng.choice([-1, 1]) * rng.uniform(8, 30)
    return noise


def correlated(innovations, memory):
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], innovations)


def with_gaps(rng, n, *gaps):
    x = rng.random(n) * (1 - sum(length for _, length in gaps))
    for start, length in gaps:
        x[x > start] += length
    return x


CURVES = signals.SIGNALS | {
    "growth": lambda t: np.exp(3 * t),
    "peak": lambda t: t + 2 * bell(t, 0.5, 200),
    "seasons": lambda t: 3 * t + np.sin(24 * np.pi * t),
    # Only MIXED has the rest.
    "line": lambda t: t,
    "logistic": lambda t: 1 / (1 + np.exp(8 - 20 * t)),
    "blip": lambda t: 0.6 * t + 0.3 * bell(t, 0.3, 100) - 0.6 * (t > 0.8),
    "waves": lambda t: 2 * np.cos(4 * np.pi * t) + np.cos(24 * np.pi * t),
    "angles": lambda t: np.interp(t, [0, 0.15, 0.2, 0.5, 0.6, 0.65, 1], [5, 8, 2, 8, 2, 7, 4]),
    "sawtooth": lambda t: (3.4 * t) % 1,
    "spectrum": lambda t: bell(t, 0.23, 500) + 2 * bell(t, 0.4, 2000) + 3 * bell(t, 0.7, 8000),
    "ringing": lambda t: np.exp(-4 * t) * np.cos(30 * t),
    "stairs": lambda t: np.floor(5 * t**1.5),
    "root": np.sqrt,
}
NOISES = {name: law.draw for name, law in signals.NOISES.items()} | {
    "15% high": lambda rng, n: one_sided(rng, n, 0.15, 5, 15),
    "bursts of 5": lambda rng, n: bursts(rng, n, 5, 200),
    "AR(0.6)": lambda rng, n: correlated(rng.standard_normal(n), 0.6),
    "fan": lambda rng, n: rng.standard_normal(n) * np.linspace(0.2, 2, n),
    "exponential": lambda rng, n: rng.exponential(size=n) - np.log(2),
    # Only MIXED has the rest.
    "t3": lambda rng, n: rng.standard_t(3, n),
    "uniform": lambda rng, n: rng.uniform(-2, 2, n),
    "10% low": lambda rng, n: -one_sided(rng, n, 0.1, 4, 40),
    "20% high": lambda rng, n: one_sided(rng, n, 0.2, 10, 10),
    "bursts of 4": lambda rng, n: bursts(rng, n, 4, 120),
    "AR(0.4), t4": lambda rng, n: correlated(rng.standard_t(4, n), 0.4),
    "loud middle": lambda rng, n: (
        rng.laplace(size=n) * np.interp(np.arange(n) / n, [0.35, 0.4, 0.7, 0.71], [0.4, 2, 2, 0.4])
    ),
    "lognormal": lambda rng, n: 1.5 * (rng.lognormal(0, 0.7, n) - 1),
}
DESIGNS = {
    "even": lambda rng, n: signals.even_design(n),
    "random": lambda rng, n: rng.random(n),
    "one gap": lambda rng, n: with_gaps(rng, n, (0.45, 0.2)),
    "skewed": lambda rng, n: rng.beta(1, 4, n),
    "50 values": lambda rng, n: (rng.integers(0, 50, n) + 0.5) / 50,
    # Only MIXED has the rest.
    "two gaps": lambda rng, n: with_gaps(rng, n, (0.12, 0.1), (0.55, 0.12)),
    "bell": lambda rng, n: rng.beta(4, 4, n),
    "squares": lambda rng, n: rng.random(n) ** 2.5,
    "in fives": lambda rng, n: np.repeat(signals.even_design(n // 5), 5),
    "rounded": lambda rng, n: rng.random(n).round(2),
}


class Case(NamedTuple):
    curve: str
    noise: str
    design: str
    n: int
    strength: int  # the curve's standard deviation, in units of the noise's scale

    def sample(self, number):
        """Sorted x, y and the true curve at x."""
        rng = np.random.default_rng([zlib.crc32(repr(tuple(self)).encode()), number])
        x, curve = np.sort(DESIGNS[self.design](rng, self.n)), CURVES[self.curve]
        truth = self.strength * curve(x) / curve(signals.even_design(4096)).std()
        return x, truth + NOISES[self.noise](rng, self.n), truth


def balanced(count, *factors, seed=0):
    """Cases in which the levels of each factor appear equally often, paired at random."""
    rng = np.random.default_rng(seed)
    columns = [rng.permutation(np.resize(levels, count)).tolist() for levels in factors]
    return [Case(*row) for row in zip(*columns, strict=True)]


CLASSICS = ["blocks", "bumps", "heavisine", "doppler", "sine", "triangle"]
STANDARD = [
    Case(*row)
    for row in itertools.product(CLASSICS, signals.NOISES, ["even", "random"], [512, 4096], [7, 2])
]
AWKWARD = balanced(
    140,
    ["blocks", "heavisine", "doppler", "sine", "cusp", "growth", "peak", "seasons"],
    ["gaussian", "t2", "15% high", "bursts of 5", "AR(0.6)", "fan", "exponential"],
    list(DESIGNS)[:5],
    [100, 250, 1000, 2500],
    [2, 5, 15],
)
MIXED = balanced(
    160,
    list(CURVES)[-10:],
    list(NOISES)[-8:],
    ["even", *list(DESIGNS)[-5:]],
    [150, 150, 400, 700, 700, 2000, 3000, 20000],
    [2, 4, 10],
    seed=3,
)

NEW_CURVES = {
    "hyperbola": lambda t: 1 / (t + 0.08),
    "Runge": lambda t: 1 / (1 + 100 * (t - 0.45) ** 2),
    "chirp": lambda t: np.sin(25 * t**2),
    "arches": lambda t: np.abs(np.sin(11 * t)),
    "plateau": lambda t: np.clip(6 - 20 * np.abs(t - 0.55), 0, 2),
    "square wave": lambda t: np.sign(np.sin(17 * t)) + t,
    "doses": lambda t: sum((t > s) * np.exp(-6 * (t - s)) for s in (0.1, 0.42, 0.7)),
    "quartic": lambda t: (t - 0.1) * (t - 0.4) * (t - 0.7) * (t - 0.95),
}
NEW_NOISES = {
    "logistic": lambda rng, n: rng.logistic(0, 0.6, n),
    "slash": lambda rng, n: 0.5 * rng.standard_normal(n) / rng.random(n),
    "8% high": lambda rng, n: rng.normal(size=n) + (rng.random(n) < 0.08) * rng.gamma(2, 8, n),
    "12% low, t5": lambda rng, n: rng.standard_t(5, n) - 7 * (rng.random(n) < 0.12),
    "Gumbel": lambda rng, n: rng.gumbel(size=n) + np.log(np.log(2)),
    "pulsing": lambda rng, n: rng.normal(size=n) * np.exp(np.sin(np.linspace(0, 9, n))),
    "bursts of 3": lambda rng, n: bursts(rng, n, 3, 150),
}
NEW_DESIGNS = {
    "jittered": lambda rng, n: (np.arange(n) + rng.random(n)) / n,
    "three gaps": lambda rng, n: with_gaps(rng, n, (0.2, 0.06), (0.48, 0.08), (0.8, 0.07)),
    "U-shaped": lambda rng, n: rng.beta(0.5, 0.5, n),
    "in threes": lambda rng, n: np.repeat(rng.random(n // 3), 3),
    "rising": lambda rng, n: rng.beta(3, 1, n).round(3),
}
UNTUNED = balanced(
    120, *map(list, (NEW_CURVES, NEW_NOISES, NEW_DESIGNS)), [210, 600, 1500, 6000], [2, 5, 10]
)
CURVES |= NEW_CURVES
NOISES |= NEW_NOISES
DESIGNS |= NEW_DESIGNS


def smooth_lowess(x, y, rows):
    """LOWESS over `rows` neighbours. It interpolates between fits a tenth of a span apart."""
    delta = np.quantile(x[rows - 1 :] - x[: x.size - rows + 1], 0.25) / 10
    with np.errstate(all="ignore"):  # a span inside one tied x divides by zero
        return lowess(y, x, frac=rows / x.size, delta=delta, is_sorted=True, return_sorted=False)


def smooth_median(x, y, rows):
    """A running median over about `rows` neighbours, averaged within tied x."""
    _, group, counts = np.unique(x, return_inverse=True, return_counts=True)
    return (np.bincount(group, median_filter(y, rows | 1, mode="reflect")) / counts)[group]


def error(smoother, samples, *options):
    """The median over the samples of the mean squared error at the design points."""
    errors = [np.mean((smoother(x, y, *options) - truth) ** 2) for x, y, truth in samples]
    return np.median(np.nan_to_num(errors, nan=np.inf))


def peer_errors(samples):
    """The errors of LOWESS and of the median filter, each at its best span for the true curve."""
    n = samples[0][0].size
    spans = sorted({round(n / 1.5**k) for k in range(30) if n / 1.5**k >= 2.5})
    medians = [error(smooth_median, samples, rows) for rows in spans]
    # LOWESS is slow, so walk downhill from the median filter's best span.
    best, tried = min(np.argmin(medians) + 1, len(spans) - 1), {}
    while new := {max(best - 1, 0), best, min(best + 1, len(spans) - 1)} - set(tried):
        tried |= {k: error(smooth_lowess, samples, spans[k]) for k in new}
        best = min(tried, key=lambda k: (tried[k], -k))
    return tried[best], min(medians)
