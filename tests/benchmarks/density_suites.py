"""Known densities, the kernel estimators that `auto_density` is compared with, and their errors."""

import zlib

import numpy as np
from scipy import stats
from scipy.interpolate import CubicSpline

GRID_POINTS = 2**15


class Mixture:
    """A mixture of frozen SciPy distributions, given as (weight, distribution) pairs."""

    def __init__(self, *parts):
        weights, self.parts = zip(*parts, strict=True)
        self.weights = np.array(weights) / sum(weights)

    def pdf(self, x):
        return sum(w * part.pdf(x) for w, part in zip(self.weights, self.parts, strict=True))

    def rvs(self, size, rng):
        counts = rng.multinomial(size, self.weights)
        draws = [part.rvs(count, rng) for count, part in zip(counts, self.parts, strict=True)]
        return rng.permutation(np.concatenate(draws))

    def grid(self):
        """Points that cover all but a negligible part of any squared error."""
        low = min(part.ppf(0.005) for part in self.parts)
        high = max(part.ppf(0.995) for part in self.parts)
        return np.linspace(low - 0.4 * (high - low), high + 0.41 * (high - low), GRID_POINTS)


def one(distribution):
    return Mixture((1, distribution))


def normals(*parts):
    return Mixture(*[(weight, stats.norm(mean, sd)) for weight, mean, sd in parts])


def boxes(*parts):
    return Mixture(*[(weight, stats.uniform(a, b - a)) for weight, a, b in parts])


# The first fifteen are Marron and Wand's normal mixtures.
TUNED = {
    "normal": normals((1, 0, 1)),
    "skewed": normals((1, 0, 1), (1, 1 / 2, 2 / 3), (3, 13 / 12, 5 / 9)),
    "strongly skewed": normals(*[(1, 3 * ((2 / 3) ** k - 1), (2 / 3) ** k) for k in range(8)]),
    "kurtotic": normals((2, 0, 1), (1, 0, 0.1)),
    "outlier": normals((1, 0, 1), (9, 0, 0.1)),
    "bimodal": normals((1, -1, 2 / 3), (1, 1, 2 / 3)),
    "separated bimodal": normals((1, -1.5, 0.5), (1, 1.5, 0.5)),
    "skewed bimodal": normals((3, 0, 1), (1, 1.5, 1 / 3)),
    "trimodal": normals((9, -1.2, 0.6), (9, 1.2, 0.6), (2, 0, 0.25)),
    "claw": normals((5, 0, 1), *[(1, k / 2 - 1, 0.1) for k in range(5)]),
    "double claw": normals(
        (0.49, -1, 2 / 3), (0.49, 1, 2 / 3), *[(1 / 350, (k - 3) / 2, 0.01) for k in range(7)]
    ),
    "asymmetric claw": normals(
        (0.5, 0, 1), *[(2.0 ** (1 - k) / 31, k + 0.5, 2.0**-k / 10) for k in range(-2, 3)]
    ),
    "asymmetric double claw": normals(
        *[(0.46, 2 * k - 1, 2 / 3) for k in range(2)],
        *[(1 / 300, -k / 2, 0.01) for k in (1, 2, 3)],
        *[(7 / 300, k / 2, 0.07) for k in (1, 2, 3)],
    ),
    "smooth comb": normals(
        *[(2.0 ** (5 - k), (65 - 96 / 2**k) / 21, 32 / 63 / 2**k) for k in range(6)]
    ),
    "discrete comb": normals(
        *[(6, (12 * k - 15) / 7, 2 / 7) for k in range(3)],
        *[(1, 2 * k / 7, 1 / 21) for k in (8, 9, 10)],
    ),
    "uniform": one(stats.uniform()),
    "exponential": one(stats.expon()),
    "lognormal": one(stats.lognorm(1)),
    "steps": boxes((0.15, 0, 0.3), (0.45, 0.3, 0.5), (0.1, 0.5, 0.75), (0.3, 0.75, 1)),
    "t3": one(stats.t(3)),
}

# Fixed before any constant was chosen. Do not tune on these.
UNTUNED = {
    "gamma(2)": one(stats.gamma(2)),
    "beta(2, 5)": one(stats.beta(2, 5)),
    "Laplace": one(stats.laplace()),
    "logistic": one(stats.logistic()),
    "Cauchy": one(stats.cauchy()),
    "Gumbel": one(stats.gumbel_r()),
    "triangle": one(stats.triang(0.3)),
    "half-normal": one(stats.halfnorm()),
    "semicircle": one(stats.semicircular()),
    "Pareto(3)": one(stats.pareto(3)),
    "truncated normal": one(stats.truncnorm(-1, 2)),
    "two boxes": boxes((2, 0, 1), (1, 2, 4)),
    "box on a normal": Mixture((3, stats.norm()), (1, stats.uniform(0.5, 0.5))),
    "far cluster": normals((9, 0, 1), (1, 30, 2)),
    "three gammas": Mixture(*[(4 - k, stats.gamma(3, 6 * k, 0.8**k)) for k in range(3)]),
    "peak on a slope": Mixture((9, stats.expon(0, 3)), (1, stats.laplace(4, 0.1))),
}


def samples(name, density, n, count):
    """The same `count` samples of size n on every run."""
    rng = np.random.default_rng([zlib.crc32(name.encode()), n])
    return [density.rvs(n, rng) for _ in range(count)]


def scott(x, grid):
    nodes = np.linspace(grid[0], grid[-1], 400)  # SciPy is too slow for the whole grid
    return CubicSpline(nodes, stats.gaussian_kde(x)(nodes))(grid)


def fast_kde(x, grid):
    from fastkde.fastKDE import pdf

    values, axis = pdf(x, use_xarray=False, num_points=4097)
    return np.interp(grid, axis, values, left=0, right=0)


def sheather_jones(x, grid, bandwidth="ISJ"):
    from KDEpy import FFTKDE

    return np.interp(grid, *FFTKDE(bw=bandwidth).fit(x).evaluate(2**14), left=0, right=0)


def corrected_sheather_jones(x, grid):
    """KDEpy scales its bandwidth by the data's range, where its grid is twice that or more."""
    from KDEpy.bw_selection import improved_sheather_jones

    unit = np.ptp(x) / 12  # at a range of 12 the grid is exactly twice as wide
    return sheather_jones(x, grid, 2 * unit * improved_sheather_jones(x[:, None] / unit))


PEERS = {
    "SciPy": scott,
    "fastkde": fast_kde,
    "KDEpy": sheather_jones,
    "KDEpy corrected": corrected_sheather_jones,
}


def mean_squared_error(estimator, density, data):
    """The mean integrated squared error, over the samples that the estimator accepts."""
    grid = density.grid()
    truth, errors = density.pdf(grid), []
    for x in data:
        try:
            errors.append(np.trapezoid((estimator(x, grid) - truth) ** 2, grid))
        except ValueError:
            if estimator not in PEERS.values():
                raise
    return np.mean(errors) if errors else np.inf
