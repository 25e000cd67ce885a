"""The speed and accuracy of `auto_density` beside kernel estimators."""

import numpy as np
import statsmodels.api as sm
from KDEpy import FFTKDE
from scipy.stats import gaussian_kde, gmean

import wavelib as wl
from tests.benchmarks import density_suites as suites

POINTS = 1024
REPLICATES = 16
TUNED_SIZES, UNTUNED_SIZES = (200, 2_000, 20_000), (50, 500, 5_000)
SMALL = 30
FOLDS = 5
SHIPPED = {
    "engel": "income food",
    "mice": "days",
    "motorcycle": "acceleration",
    "nile": "flow",
    "penguins": "bill_length_mm flipper_length_mm body_mass_g",
    "wind": "speed",
}
STATSMODELS = {
    "anes96": "age",
    "co2": "co2",
    "copper": "COPPERPRICE",
    "elnino": "JAN",
    "grunfeld": "invest",
    "heart": "age survival",
    "macrodata": "infl unemp tbilrate",
    "star98": "LOWINC AVSALK",
    "statecrime": "murder poverty",
    "sunspots": "SUNACTIVITY",
}


def fit_case(name, x, groups, target=None, weights=None):
    labels, grid = np.unique(groups), np.linspace(x.min(), x.max(), POINTS)

    def ours():
        fit = wl.auto_density(x, groups, weights=weights)
        return [fit.joint_pdf(grid, label) for label in labels]

    def peer():
        for label in labels:
            rows = groups == label
            FFTKDE(bw="ISJ").fit(x[rows], None if weights is None else weights[rows]).evaluate(
                POINTS
            )

    return f"auto_density, {name}", ours, "KDEpy, ISJ", peer, target


def cases():
    rng = np.random.default_rng(0)
    for n in (10**3, 10**5, 10**6):
        groups, z = rng.integers(4, size=n), rng.normal(size=n)
        yield fit_case(f"4 normal groups, n = {n:,}", z + groups, groups, 2)
        two_humps = z / 2 + 3 * (rng.random(n) < 0.4)
        yield fit_case(f"4 bimodal groups, n = {n:,}", two_humps + groups, groups, 2)
        yield fit_case(f"4 lognormal groups, n = {n:,}", np.exp(z) + groups, groups, 2)
        claws = suites.TUNED["claw"].rvs(n, rng)
        yield fit_case(f"4 claw groups, n = {n:,}", claws + groups, groups, 2)
    n = 10**5
    groups, x = rng.integers(4, size=n), rng.normal(size=n)
    yield fit_case(f"rounded values, n = {n:,}", x.round(1), groups)
    yield fit_case(f"weights, n = {n:,}", x, groups, weights=rng.random(n))
    yield fit_case(
        f"text labels, n = {n:,}", x, np.array(["north", "south", "east", "west"])[groups]
    )
    yield fit_case(f"200 groups, n = {n:,}", x, rng.integers(200, size=n))
    fit, kernel, t = wl.auto_density(x[:1000]), gaussian_kde(x[:1000]), x[:POINTS]
    yield "auto_density pdf, 1,024 points", lambda: fit.pdf(t), "SciPy", lambda: kernel(t), None
    yield (
        "auto_density cdf, 1,024 points",
        lambda: fit.cdf(t),
        "SciPy",
        lambda: [kernel.integrate_box_1d(-np.inf, point) for point in t],
        None,
    )
    yield "auto_density rvs, 100,000", lambda: fit.rvs(n), "SciPy", lambda: kernel.resample(n), None


def estimate(x, grid):
    return wl.auto_density(x).pdf(grid)


def ratios(densities, sizes, peers):
    """Our mean squared error over the best peer's, for each density and size."""
    table = {}
    for name, density in densities.items():
        for n in sizes:
            data = suites.samples(name, density, n, REPLICATES)
            ours, *theirs = (
                suites.mean_squared_error(f, density, data) for f in [estimate, *peers]
            )
            table[name, n] = ours / min(theirs)
    return table


def ratio_table(table):
    names, sizes = (list(dict.fromkeys(keys)) for keys in zip(*table, strict=True))
    rows = {name: [table[name, n] for n in sizes] for name in names}
    rows["**Geometric mean**"] = gmean(list(rows.values()))
    (worst, size), losses = max(table, key=table.get), sum(ratio > 1 for ratio in table.values())
    return [
        "| Density | " + " | ".join(f"n = {n:,}" for n in sizes) + " |",
        "|---|" + "--:|" * len(sizes),
        *(
            f"| {name} | " + " | ".join(f"{r:.2f}" for r in row) + " |"
            for name, row in rows.items()
        ),
        "",
        f"Over all {len(table)} cases the geometric mean is **{gmean(list(table.values())):.2f}**. "
        f"We lose {losses} of them, those above 1. "
        f"The worst is {worst} at n = {size:,}, with {table[worst, size]:.2f}.",
    ]


def held_out_gains():
    """Our mean held-out log-likelihood less that of Scott's rule, for each real column."""
    tables = {name: wl.datasets.load(name) for name in SHIPPED}
    tables |= {name: getattr(sm.datasets, name).load_pandas().data for name in STATSMODELS}
    gains = {}
    for name, columns in (SHIPPED | STATSMODELS).items():
        for column in columns.split():
            x = np.asarray(tables[name][column], dtype=float)
            # The faulty wind record alone would cost Scott's rule hundreds of nats a row.
            x = x[x < 1000] if name == "wind" else x[~np.isnan(x)]
            fold, gain = np.random.default_rng(0).permutation(x.size) % FOLDS, 0
            for k in range(FOLDS):
                train, test = x[fold != k], x[fold == k]
                gain += np.sum(np.log(estimate(train, test)) - gaussian_kde(train).logpdf(test))
            gains[f"{name} `{column}`"] = gain / x.size
    return gains


def accuracy():
    peers = suites.PEERS.values()
    small = list(ratios(suites.TUNED | suites.UNTUNED, [SMALL], [suites.scott]).values())
    gains = held_out_gains()
    losses = [f"{name} ({gain:.3f})" for name, gain in gains.items() if gain < 0]
    lines = [
        "### Automatic density: the standard densities",
        "",
        "Each entry is the mean integrated squared error of `auto_density` over "
        f"{REPLICATES} samples, divided by that of the best peer on the same samples. "
        "Below 1, we win. The peers are SciPy's `gaussian_kde` (Scott's rule), fastkde, and "
        "KDEpy's improved Sheather–Jones rule, both as shipped and with its bandwidth rescaled "
        "to the width of its grid. The first fifteen densities are Marron and Wand's normal "
        "mixtures. Our constants were tuned on other samples from these twenty densities and "
        "thirteen more.",
        "",
        *ratio_table(ratios(suites.TUNED, TUNED_SIZES, peers)),
        "",
        "### Automatic density: densities not used for tuning",
        "",
        "The method is the same. This list was fixed before any constant was chosen. "
        "Only gamma(2) was used afterwards, as one of nine checks on the test for cliffs.",
        "",
        *ratio_table(ratios(suites.UNTUNED, UNTUNED_SIZES, peers)),
        "",
        f"With only {SMALL} rows there is little to adapt to. Against Scott's rule alone, the "
        f"geometric mean over both lists is then {gmean(small):.2f} and the worst case "
        f"{max(small):.2f}.",
        "",
        "### Automatic density: real data",
        "",
        f"We took {len(gains)} columns from the book's data sets and those of statsmodels, "
        f"without the faulty wind record, and scored them by {FOLDS}-fold held-out "
        "log-likelihood. These columns were also used to check the handling of rounded values. "
        f"The median gain over Scott's rule is {np.median(list(gains.values())):.3f} nats a row. "
        f"We lose on {len(losses)}: {', '.join(losses) or 'none'}.",
    ]
    return "\n".join(lines) + "\n"
