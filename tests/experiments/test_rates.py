import numpy as np
import pytest
from scipy import stats

from wavelib.experiments.rates import fit_slope, monte_carlo_mean, rate_plot

SIZES = 2.0 ** np.arange(3, 9)


def test_slope_and_error_are_those_of_least_squares(rng):
    values = rng.lognormal(size=SIZES.size)
    line = stats.linregress(np.log(SIZES), np.log(values))
    assert fit_slope(SIZES, values) == pytest.approx((line.slope, line.stderr))


def test_propagated_error_is_the_spread_of_repeated_slopes(rng):
    truth = SIZES**-0.5
    errors = truth * np.linspace(0.01, 0.05, SIZES.size)
    slopes = [fit_slope(SIZES, rng.normal(truth, errors)).value for _ in range(1000)]
    assert fit_slope(SIZES, truth, errors).error == pytest.approx(np.std(slopes), rel=0.1)


def test_mean_has_the_usual_standard_error(rng):
    samples = rng.normal(size=30)
    assert monte_carlo_mean(samples) == pytest.approx((samples.mean(), stats.sem(samples)))


@pytest.mark.parametrize("values", [[1, 2], [1, 0, 2], [1, 2, 3, 4]])
def test_slope_refuses_what_has_no_logarithmic_line(values):
    with pytest.raises(ValueError, match="values"):
        fit_slope([1, 2, 4], values)


def test_rate_plot_labels_measured_and_reference_slopes(ax):
    rate_plot(SIZES, {"error": 1 / SIZES}, slopes={"theory": -0.5}, ax=ax)
    labels = [text.get_text() for text in ax.get_legend().get_texts()]
    assert labels == ["error: slope -1.00", "theory: slope -0.50"]
    assert ax.lines[1].get_ydata() == pytest.approx((SIZES / 8) ** -0.5 / 8)
