"""Speed and accuracy of `auto_regression` beside LOWESS and a median filter."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
import statsmodels.api as sm
from scipy.stats import gmean

import wavelib as wl
from tests.benchmarks import regression_suites as suites
from tests.benchmarks.problems import LEVELS, grid, lowess, regression_sample

SAMPLES, FOLDS = 5, 5
SHARES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1)  # the spans that cross-validation tries

METHOD = """\
### Automatic regression on simulated curves

Each case is a curve, a noise law, a design, a sample size and a strength, which is the curve's
standard deviation in units of the noise. Its error is the mean squared error at the design
points, as a median over five samples. The ratio divides our error by that of the better peer:
statsmodels' robust LOWESS or a median filter. Each peer gets the span that is best against the
true curve, from spans 1.5 times apart; for LOWESS the search walks downhill from the median
filter's best span. Below 1 we win. Means are geometric.

The *standard* suite has six classic curves and five symmetric noises. The *awkward* and *mixed*
suites add other curves, one-sided outliers, bursts, correlated, skewed and changing noise, gaps,
ties and small samples. The estimator was tuned on the ingredients of these three. The *untuned*
suite pairs eight further curves, seven noises and five designs at random. None of them played any
part in the tuning.
"""
REAL_METHOD = """\
### Automatic regression on real data

The score is the mean absolute error on held-out rows, over five random folds. LOWESS chooses its
span, from 1% to all of the rows, by cross-validation within each training set. These data sets
were in view while the estimator was designed.
"""


def fit_and_evaluate(x, y):
    return wl.auto_regression(x, y)(grid(x))


def cases():
    for n in (100, 10**3, 10**4, 10**5, 10**6):
        x, y = regression_sample(n)
        ours, peer = partial(fit_and_evaluate, x, y), partial(lowess, x, y, LEVELS[n])
        yield f"auto_regression, n = {n:,}", ours, "LOWESS", peer, 2 if n == 10**6 else 1 / 3


def ratio(case):
    samples = [case.sample(number) for number in range(SAMPLES)]
    ours = suites.error(lambda x, y: wl.auto_regression(x, y)(x), samples)
    return ours / min(suites.peer_errors(samples))


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    cells = ([f"{c:.2f}" if isinstance(c, float) else str(c) for c in line] for line in lines)
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)


def summary(name, ratios):
    values = np.array(list(ratios))
    return name, gmean(values), values.max(), f"{np.sum(values > 1)} of {values.size}"


def simulated():
    named = {
        "Standard": suites.STANDARD,
        "Awkward": suites.AWKWARD,
        "Mixed": suites.MIXED,
        "Untuned": suites.UNTUNED,
    }
    with ProcessPoolExecutor() as pool:
        results = {
            name: dict(zip(suite, pool.map(ratio, suite), strict=True))
            for name, suite in named.items()
        }
    columns = ["Mean ratio", "Worst", "Cases lost"]
    yield table(["Suite", *columns], [summary(name, r.values()) for name, r in results.items()])
    for suite, factor in [("Standard", "curve"), ("Untuned", "noise"), ("Untuned", "n")]:
        groups = {}
        for case, value in results[suite].items():
            groups.setdefault(getattr(case, factor), []).append(value)
        yield table(
            [f"{suite}, by {factor}", *columns], [summary(*g) for g in sorted(groups.items())]
        )
    yield "These are the three heaviest losses in each suite.\n"
    losses = [
        (
            name,
            "{}; noise: {}; design: {}; strength {}".format(*case[:3], case.strength),
            case.n,
            r[case],
        )
        for name, r in results.items()
        for case in sorted(r, key=r.get, reverse=True)[:3]
    ]
    yield table(["Suite", "Case", "Rows", "Ratio"], losses)


def real_data():
    for name in ("motorcycle", "nile", "engel", "wind"):
        yield name, *wl.datasets.load(name).values()
    penguins = wl.datasets.load("penguins")
    yield "penguins", penguins["bill_length_mm"], penguins["body_mass_g"]
    for name, x, y in [
        ("cancer", "population", "cancer"),
        ("ccard", "INCOME", "AVGEXP"),
        ("co2", None, "co2"),
        ("fair", "age", "yrs_married"),
        ("grunfeld", "value", "invest"),
        ("macrodata", None, "infl"),
        ("stackloss", "AIRFLOW", "STACKLOSS"),
        ("statecrime", "poverty", "murder"),
        ("strikes", "iprod", "duration"),
        ("sunspots", "YEAR", "SUNACTIVITY"),
    ]:
        frame = getattr(sm.datasets, name).load_pandas().data
        yield name, frame[x] if x else np.arange(len(frame)), frame[y]


def held_out(predict, x, y):
    fold = np.random.default_rng(1).permutation(x.size) % FOLDS
    parts = (fold == number for number in range(FOLDS))
    return sum(np.abs(predict(x[~k], y[~k], x[k]) - y[k]).sum() for k in parts) / x.size


def lowess_at(x, y, t, share):
    return np.interp(t, x, suites.smooth_lowess(x, y, round(share * x.size)))


def tuned_lowess_at(x, y, t):
    shares = [share for share in SHARES if share * x.size >= 3.5]
    scores = [held_out(partial(lowess_at, share=share), x, y) for share in shares]
    return lowess_at(x, y, t, shares[np.nanargmin(scores)])


def ours_at(x, y, t):
    return wl.auto_regression(x, y)(np.clip(t, x[0], x[-1]))


def real():
    rows = []
    for name, *columns in real_data():
        x, y = (np.asarray(column).astype(float) for column in columns)
        known = [row for row in np.argsort(x, kind="stable") if np.isfinite(x[row] + y[row])]
        ours, peer = (held_out(f, x[known], y[known]) for f in (ours_at, tuned_lowess_at))
        rows.append((name, len(known), ours / peer))
    rows.append(("Geometric mean", "", gmean([row[2] for row in rows])))
    return table(["Data", "Rows", "Ratio to LOWESS"], rows)


def accuracy():
    return "\n".join([METHOD, *simulated(), REAL_METHOD, real()])
