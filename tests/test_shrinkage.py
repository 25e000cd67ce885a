"""The FFT shrinkage against the same two passes written with explicit matrices."""

import numpy as np
import pytest
import pywt

from wavelib.shrinkage import frame, shrink


def wavelet_matrices(wavelet, size, levels):
    """For each level, the circulant matrix whose rows are the shifts of ψ."""

    def circulant(taps, spacing):
        return sum(tap * np.roll(np.eye(size), k * spacing, axis=0) for k, tap in enumerate(taps))

    filters, smooth, matrices = pywt.Wavelet(wavelet), np.eye(size), []
    for level in range(levels):
        matrices.append(circulant(filters.rec_hi, 2**level) @ smooth)
        smooth = circulant(filters.rec_lo, 2**level) @ smooth
    return matrices


def literal_shrink(signal, variance, wavelet, thresholds, pilot_reach, wiener_reach):
    def local_mean(row, half):
        return np.mean([np.roll(row, k) for k in range(-int(half), int(half) + 1)], axis=0)

    pilot, estimate, freedom = signal.copy(), signal.copy(), signal.size
    matrices = wavelet_matrices(wavelet, signal.size, len(thresholds))
    for j, (w, limit) in enumerate(zip(matrices, thresholds, strict=True), 1):
        energy = local_mean((w @ signal) ** 2 / (w**2 @ variance(signal)), pilot_reach * 2**j)
        pilot -= w.T @ ((limit / np.maximum(energy, limit)) ** 2 * (w @ signal)) / 2**j
    for j, w in enumerate(matrices, 1):
        theta = local_mean((w @ pilot) ** 2 / (w**2 @ variance(pilot)), wiener_reach * 2**j)
        removal = w.T @ (w / (1 + theta[:, None])) / 2**j
        estimate, freedom = estimate - removal @ signal, freedom - np.trace(removal)
    return estimate, freedom


@pytest.mark.parametrize("wavelet", ["haar", "db2", "sym6"])
@pytest.mark.parametrize(("size", "pilot_reach", "wiener_reach"), [(64, 0, 1.5), (101, 1, 0)])
@pytest.mark.parametrize("variance_follows_mean", [False, True])
def test_agrees_with_matrices(wavelet, size, pilot_reach, wiener_reach, variance_follows_mean):
    signal = np.random.default_rng(size).poisson(np.where(np.arange(size) < 20, 40, 5)) * 1.0
    fixed, thresholds = np.linspace(2, 30, size), np.array([4.0, 3.0, 2.0])

    def variance(mean):
        return 1 + abs(mean) if variance_follows_mean else fixed

    result = shrink(
        signal,
        variance if variance_follows_mean else fixed,
        wavelet=wavelet,
        thresholds=thresholds,
        pilot_reach=pilot_reach,
        wiener_reach=wiener_reach,
    )
    values, freedom = literal_shrink(
        signal, variance, wavelet, thresholds, pilot_reach, wiener_reach
    )
    np.testing.assert_allclose(result.values, values, atol=1e-9)
    assert result.leverage.sum() == pytest.approx(freedom, rel=1e-3)


@pytest.mark.parametrize("wavelet", ["haar", "db4", "sym6"])
def test_wavelets_are_centred_so_that_leverage_is_local(wavelet):
    squares = np.fft.irfft(frame(wavelet, 512, 4)[1])
    assert np.all(abs(squares @ np.fft.fftfreq(512, 1 / 512)) < 1)


def test_noise_goes_and_a_jump_stays():
    truth = np.repeat([0.0, 10.0], 512)
    signal = truth + np.random.default_rng(0).normal(size=1024)
    options = {"thresholds": np.full(8, 6.0), "pilot_reach": 0.5, "wiener_reach": 0.5}
    result = shrink(signal, np.ones(1024), wavelet="haar", **options)
    assert np.mean((result.values - truth) ** 2) < 0.1
    assert result.values[512] - result.values[511] > 7
    assert result.leverage[512] > 10 * result.leverage[256]
