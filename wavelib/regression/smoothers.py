"""Least-squares smoothers for data of known variance, and their weighted average."""

import numpy as np

from wavelib._inputs import Floats, Integers
from wavelib.shrinkage import Shrunk, shrink

SINES, MAX_JUMPS = 32, 24  # finer detail is left to the wavelets
JUMP_EVIDENCE = 16  # a jump must be four standard errors high
PRICE, JUMP_PRICE = 3, 10  # a degree of freedom costs more than Mallows's 2, as the fits adapt
THRESHOLD, PER_LOG = 2, 0.6  # a level with more coefficients needs a higher threshold
STIFFNESS = 7  # the penalty grows as this power of the frequency
LEAST_STEP = 0.1  # in standard errors: a smaller step of the Haar fit suggests no jump
HAAR_FREEDOM, SPLINE_BONUS = 1.5, 2  # Haar's leverage is understated; the spline wins a near tie


def wavelet_smooth(z: Floats, variance: Floats, wavelet: str, trend: Floats | int = 0) -> Shrunk:
    """Shrink `z`, mirrored at its ends in such a way that `trend` carries on past them."""
    from scipy.fft import next_fast_len

    n, size = z.size, next_fast_len(z.size * 3 // 2, real=True)
    place, trend = np.arange(size) - (size - n) // 2, trend + np.zeros(n)
    mirror, inside = np.minimum(np.abs(place), 2 * n - 2 - place), slice(-place[0], n - place[0])
    ramp = place * (trend[-1] - trend[0]) / (n - 1)  # without it the two ends would not meet
    padded = z[mirror] + 2 * (trend[np.clip(place, 0, n - 1)] - trend[mirror]) - ramp
    # Haar's task is to find jumps, so its coefficients stand alone against twice the threshold.
    reach = int(wavelet != "haar")
    levels = np.arange(max(n.bit_length() - 3, 3))
    limits = (2 - reach) * (THRESHOLD + PER_LOG * np.log(n / 2**levels))
    options = {"pilot_reach": reach, "wiener_reach": reach / 4}
    fit = shrink(padded, variance[mirror], wavelet=wavelet, thresholds=limits, **options)
    return Shrunk((fit.values + ramp)[inside], fit.leverage[inside])


def spline_smooth(x: Floats, z: Floats, variance: Floats, jumps: Integers) -> tuple[Shrunk, Floats]:
    """Fit a line, penalised sines and those `jumps` that prove real. Also give the smooth part."""
    from scipy.linalg import eigh

    k = np.arange(1, min(SINES, z.size, 12 + z.size // 10) + 1)
    design = np.vstack([x**0, x, np.sin(np.pi * np.outer(k, x)), x > x[jumps, None]])
    gram, moments, smooth = design / variance @ design.T, design @ (z / variance), k.size + 2
    gram += 1e-12 * gram[0, 0] * np.eye(len(gram))  # a far-off x makes columns collinear
    penalty, used = np.r_[0, 0, (k / 6) ** STIFFNESS, 0 * jumps] * gram[0, 0], np.arange(len(gram))
    best = np.inf
    while True:
        # One eigenbasis diagonalises the problem for every strength of the penalty.
        block = gram[np.ix_(used, used)]
        share, vectors = eigh(block, block + np.diag(penalty[used]), driver="gv")  # "gvd" can fail
        share, scores = np.clip(share, 1e-15, 1), moments[used] @ vectors
        gains = share / (share + np.logspace(-9, 6, 46)[:, None] * (1 - share))
        gain = _weights((1 - gains) ** 2 @ (scores**2 / share) + PRICE * gains.sum(1), 2) @ gains
        terms = vectors @ (gain / share * scores)
        evidence = (terms**2 / (vectors**2 @ (gain / share)))[smooth:]
        if np.any(evidence <= JUMP_EVIDENCE):
            weak = np.clip(np.sort(evidence)[evidence.size // 3], 4, JUMP_EVIDENCE)
            used = np.append(used[:smooth], used[smooth:][evidence > weak])
            continue
        values = terms @ design[used]
        risk = (values - z) ** 2 @ (1 / variance) + PRICE * gain.sum() + JUMP_PRICE * evidence.size
        if risk < best:
            leverage = np.full(z.size, (gain.sum() + evidence.size) / z.size)
            best, fit = risk, (Shrunk(values, leverage), terms[:smooth] @ design[:smooth])
        if not evidence.size:
            return fit
        used = used[:smooth]  # a staircase must also beat the curve with no jump at all


def blend(x: Floats, z: Floats, variance: Floats) -> Shrunk:
    """Average a spline with jumps and three wavelet fits, by their estimated risks."""
    from scipy.ndimage import maximum_filter1d, uniform_filter1d

    if z.size < 8:
        return spline_smooth(x, z, variance, np.arange(0))[0]
    haar = wavelet_smooth(z, variance, "haar")
    steps = np.abs(np.diff(haar.values)) / np.sqrt(variance[1:])
    jumps = np.flatnonzero(((steps == maximum_filter1d(steps, 5)) & (steps > LEAST_STEP))[2:-2]) + 2
    spline, trend = spline_smooth(x, z, variance, jumps[np.argsort(-steps[jumps])[:MAX_JUMPS]])
    # Wavelets see only the order of x, so take out what uneven spacing adds to the trend.
    fits, gaps = [spline, haar], np.diff(x)
    uneven = np.append(0, np.cumsum(np.diff(trend) * (1 - uniform_filter1d(gaps, 21) / gaps)))
    for wavelet in ("db2", "sym6"):
        values, leverage = wavelet_smooth(z - uneven, variance, wavelet, trend - uneven)
        fits.append(Shrunk(values + uneven, leverage))
    curves, leverages = np.swapaxes(fits, 0, 1)
    freedom = leverages.sum(axis=1) * [1, HAAR_FREEDOM, 1, 1] - [SPLINE_BONUS, 0, 0, 0]
    weights = _weights((curves - z) ** 2 @ (1 / variance) + PRICE * freedom, 4)
    return Shrunk(weights @ curves, weights @ leverages)


def _weights(risks: Floats, temperature: float) -> Floats:
    weights = np.exp((risks.min() - risks) / temperature)
    return np.asarray(weights / weights.sum())
