"""Undecimated wavelet shrinkage, shared by the two automatic estimators."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.fft import irfft, rfft
from numpy.typing import NDArray

from wavelib._inputs import Floats
from wavelib.basis import Basis

Spectra = NDArray[np.complex128]


class Frame(NamedTuple):
    """Every shift of ψ on a circle of samples. Row j spans 2^(j+1) samples: 0 is the finest."""

    wavelets: Spectra  # of each level's ψ, with unit norm and centred on sample 0
    squares: Spectra  # of each level's ψ²
    shares: Floats  # 2^-(j+1), which undoes the redundancy of level j

    def details(self, signal: Floats) -> Floats:
        """The coefficients, one row a level and one column a sample."""
        return irfft(self.wavelets * rfft(signal), signal.size)

    def variances(self, variance: Floats) -> Floats:
        """The coefficients' variances, given those of independent samples."""
        rows = irfft(self.squares * rfft(variance), variance.size)
        np.maximum(rows, variance.min(), out=rows)  # true but for rounding
        return rows

    def combine(self, details: Floats) -> Floats:
        """The part of a signal that these coefficients carry."""
        spectrum = self.shares @ (rfft(details) * self.wavelets.conj())
        return irfft(spectrum, details.shape[1])


class Shrunk(NamedTuple):
    """The estimate, and the leverage of each sample. Leverages sum to the degrees of freedom."""

    values: Floats
    leverage: Floats


@lru_cache(maxsize=24)
def frame(wavelet: str, size: int, levels: int) -> Frame:
    """Build the undecimated transform of `size` samples."""
    wrapped = [np.bincount(np.arange(f.size) % size, f, size) for f in Basis(wavelet).filters]
    low, high = np.fft.fft(wrapped)
    frequency, smooth, rows = np.arange(size // 2 + 1), np.ones(size // 2 + 1), []
    for level in range(levels):
        dilated = (frequency << level) % size
        psi, smooth = irfft(smooth * high[dilated], size), smooth * low[dilated]
        centre = -np.angle(rfft(psi**2)[1]) * size / (2 * np.pi)
        rows.append(np.roll(psi, -int(np.floor(centre + 0.25))))
    return Frame(rfft(rows), rfft(np.square(rows)), np.cumprod(np.full(levels, 0.5)))


def local_mean(rows: Floats, reach: float) -> Floats:
    """Average row j round the circle, over `reach` × 2^(j+1) samples on either side."""
    from scipy.ndimage import uniform_filter1d

    means = np.empty_like(rows)
    for level, row in enumerate(rows):
        width = 2 * int(min(reach * 2 ** (level + 1), (row.size - 1) / 2)) + 1
        uniform_filter1d(row, width, output=means[level], mode="wrap")
    return np.maximum(means, 0, out=means)  # running sums can round below zero


def shrink(
    signal: Floats,
    variance: Floats | Callable[[Floats], Floats],
    *,
    wavelet: str,
    thresholds: Floats,
    pilot_reach: float,
    wiener_reach: float,
) -> Shrunk:
    """Remove independent noise from a periodic signal, in two passes.

    The pilot multiplies each coefficient d, of variance v, by (1 − (λ/E)²)₊, where E is the
    local mean of d²/v. The Wiener pass multiplies d by θ/(θ + 1) instead, where θ is the local
    mean of d²/v for the pilot's own coefficients. What is coarser than the last level is kept.

    Parameters
    ----------
    signal : ndarray
        Equally spaced samples, which the caller has padded or mirrored.
    variance : ndarray or callable
        Each sample's positive variance, or a function that gives it from the signal's mean.
    wavelet : str
        A name that `Basis` accepts.
    thresholds : ndarray
        λ > 0 for each level, finest first. Its length is the number of levels.
    pilot_reach, wiener_reach : float
        The half-widths of the two local means, in units of each level's scale.

    Examples
    --------
    >>> wiggle = np.tile([4.9, 5.1], 4)
    >>> options = dict(wavelet="haar", thresholds=np.full(2, 3), pilot_reach=1, wiener_reach=1)
    >>> shrink(wiggle, np.ones(8), **options).values.round(6)
    array([5., 5., 5., 5., 5., 5., 5., 5.])
    """
    transform = frame(wavelet, signal.size, thresholds.size)
    details, limits = transform.details(signal), thresholds[:, None]
    noise = transform.variances(variance(signal) if callable(variance) else variance)
    energy = np.maximum(local_mean(details**2 / noise, pilot_reach), limits)
    pilot = signal - transform.combine(details * (limits / energy) ** 2)
    if callable(variance):
        noise = transform.variances(variance(pilot))
    removed = 1 / (1 + local_mean(transform.details(pilot) ** 2 / noise, wiener_reach))
    return Shrunk(signal - transform.combine(details * removed), 1 - transform.shares @ removed)
