"""The hidden units' activation functions and their slopes.

The C library's exp and tanh take one value at a time. These take a processor vector at a time.
"""

import math
from typing import Any

import numpy as np

from medbp.network.compiling import Array, Real, helper

TANH, LOGISTIC = range(2)
ACTIVATIONS = {"tanh": TANH, "logistic": LOGISTIC}
LN2 = math.log(2)


@helper
def _pade(r: Any, real: Real) -> tuple[float, float]:
    """Padé's approximation of degree 6: for small r, exp(r) is (even + odd) / (even - odd)."""
    square = r * r
    even = real(1) + square * (real(5 / 44) + square * (real(1 / 792) + square * real(1 / 665280)))
    return even, r * (real(1 / 2) + square * (real(1 / 66) + square * real(1 / 15840)))


@helper
def _exp_as_fraction(x: float) -> tuple[float, float]:
    """Numerator and denominator of exp(x), with x held within ±700. NaN stays NaN."""
    x = min(max(x, -700.0), 700.0)
    # exp(x) = 2^k exp(r), with k whole and r small.
    k = np.rint(x * (1 / LN2))
    even, odd = _pade(x - k * LN2, np.float64)
    # Adding 2^52 leaves k + 1023 in the lowest bits; the shift makes that a float's exponent.
    power = np.int64(np.float64(k + (2.0**52 + 1023)).view(np.int64) << 52).view(np.float64)
    return power * (even + odd), even - odd


@helper
def exp(x: float) -> float:
    numerator, denominator = _exp_as_fraction(x)
    return numerator / denominator


@helper
def logistic(x: float) -> float:
    numerator, denominator = _exp_as_fraction(x)
    return numerator / (numerator + denominator)


@helper
def activate(activation: int, units: Array, rows: int) -> None:
    """Replace each unit's weighted sum by its activation. tanh(x) is (exp(2x) - 1) / (exp(2x) + 1)."""
    stretch, shift = (2.0, 1.0) if activation == TANH else (1.0, 0.0)
    for j in range(len(units)):
        if isinstance(units[j, 0], np.float32) and activation == TANH:
            for r in range(rows):  # to single precision, Padé's approximation holds as far as tanh differs from ±1
                even, odd = _pade(min(max(units[j, r], np.float32(-9)), np.float32(9)), np.float32)
                units[j, r] = (even + even) * odd / (even * even + odd * odd)
        else:
            for r in range(rows):
                numerator, denominator = _exp_as_fraction(stretch * units[j, r])
                units[j, r] = (numerator - shift * denominator) / (numerator + denominator)


@helper
def multiply_by_slope(activation: int, units: Array, deltas: Array, rows: int) -> None:
    """The chain rule through an activation a: the slope is (1 - a)(1 + a) for tanh, else (1 - a) a."""
    one, shift = units.dtype.type(1), units.dtype.type(activation == TANH)
    for j in range(len(units)):
        for r in range(rows):
            deltas[j, r] *= (one - units[j, r]) * (shift + units[j, r])
