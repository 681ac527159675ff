"""Entropies up to a constant, by comparing volumes or by counting."""

from math import lgamma, log

import numpy as np


def ball(p: float, d: int, eps: float) -> float:
    def log_volume(q: float) -> float:
        return d * (log(2) + lgamma(1 + 1 / q)) - lgamma(1 + d / q)

    return log_volume(p) - log_volume(2) - d * log(eps)


def ellipsoid(decay: float, eps: float) -> float:
    """With the half-axes j^(-decay)."""
    return float(np.log(np.arange(1.0, 10**5) ** -decay / eps).clip(0).sum())


def wavelet_box(smoothness: float, d: int, eps: float) -> float:
    """Level l has 2^(l*d) bumps, each of height up to 2^(-l*smoothness)."""
    levels = np.arange(100.0)
    return float((2 ** (levels * d) * np.log(2 ** (-levels * smoothness) / eps).clip(0)).sum())


def staircases(eps: float) -> float:
    """The monotone paths on a grid of mesh eps."""
    return lgamma(3 / eps + 1) - lgamma(2 / eps + 1) - lgamma(1 / eps + 1)


def power_series(eps: float) -> float:
    """With coefficients up to 2^(-j)."""
    return float(np.log(2.0 ** -np.arange(1000) / eps).clip(0).sum())
