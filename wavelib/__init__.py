"""Wavelet density estimation and robust L1-wavelet regression."""

from wavelib import datasets
from wavelib.basis import Basis
from wavelib.density.estimators import linear_density, nonlinear_density

__version__ = "0.1.0"

__all__ = ["Basis", "datasets", "linear_density", "nonlinear_density"]
