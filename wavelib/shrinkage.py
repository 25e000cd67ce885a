"""Undecimated wavelet shrinkage, shared by the two automatic estimators."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.fft import irfft, rfft
from numpy.typing import NDArray

from wavelib._inputs import Floats
from wavelib.basis import Basis


class Shrunk(NamedTuple):
    values: Floats
    leverage: Floats  # of each sample; the sum is the degrees of freedom


@lru_cache(maxsize=24)
def frame(wavelet: str, size: int, levels: int) -> NDArray[np.complex128]:
    """The spectra of ψ and of ψ² on a circle of samples: a row a level, finest first."""
    wrapped = [np.bincount(np.arange(f.size) % size, f, size) for f in Basis(wavelet).filters]
    (low, high), smooth, rows = np.fft.fft(wrapped), np.ones(size // 2 + 1), []
    for level in range(levels):
        dilated = (np.arange(smooth.size) << level) % size
        psi, smooth = irfft(smooth * high[dilated], size), smooth * low[dilated]
        centre = -np.angle(rfft(psi**2)[1]) * size / (2 * np.pi)
        rows.append(np.roll(psi, -int(np.floor(centre + 0.25))))
    return rfft(np.array([rows, np.square(rows)]))


def shrink(
    signal: Floats,
    variance: Floats | Callable[[Floats], Floats],
    *,
    wavelet: str,
    thresholds: Floats,
    pilot_reach: float,
    wiener_reach: float,
) -> Shrunk:
    """Remove independent noise of the given `variance` (or function of the mean) from a circle.

    The pilot multiplies a coefficient d, of variance v, by (1 − (λ/E)²)₊, where E is the local
    mean of d²/v. The Wiener pass multiplies d by θ/(θ + 1), where θ is that mean for the pilot.
    `thresholds` has λ for each level j = 0 (finest), 1, ...; whatever is coarser is kept.
    The means reach ± `reach` × 2^(j+1) samples.
    """
    from scipy.ndimage import uniform_filter1d

    size, limits, estimate = signal.size, thresholds[:, None], signal
    psi, squares = frame(wavelet, size, limits.size)
    shares = 0.5 ** np.arange(1, limits.size + 1)  # undo each level's redundancy
    details = irfft(psi * rfft(signal), size)
    for is_pilot, reach in ((True, pilot_reach), (False, wiener_reach)):
        if is_pilot or callable(variance):
            each = variance(estimate) if callable(variance) else variance
            noise = np.maximum(irfft(squares * rfft(each), size), each.min())  # despite rounding
        energy = (details if is_pilot else irfft(psi * rfft(estimate), size)) ** 2 / noise
        for row, share in zip(energy, shares, strict=True) if reach else ():
            width = 2 * int(min(reach / share, (size - 1) / 2)) + 1
            uniform_filter1d(row, width, output=row, mode="wrap")
        energy = np.maximum(energy, limits if is_pilot else 0)
        removed = (limits / energy) ** 2 if is_pilot else 1 / (1 + energy)
        estimate = signal - irfft(shares @ (rfft(details * removed) * psi.conj()), size)
    return Shrunk(estimate, 1 - shares @ removed)
