"""Robust locally weighted regression (Cleveland 1979)."""

import numpy as np

from genesift.compute import Array
from genesift.jit import vector_kernel


@vector_kernel
def _local_lines(x: Array, y: Array, trust: Array, anchors: Array, neighbours: int) -> Array:
    fitted, first = np.empty(len(anchors)), 0
    for a in range(len(anchors)):
        centre = x[anchors[a]]
        while first + neighbours < len(x) and centre - x[first] > x[first + neighbours] - centre:
            first += 1
        reach = max(centre - x[first], x[first + neighbours - 1] - centre, 1e-300)
        near_x, near_y = x[first : first + neighbours], y[first : first + neighbours]
        near_trust = trust[first : first + neighbours]
        total = sum_x = sum_y = sum_xx = sum_xy = 0.0
        for j in range(neighbours):
            offset = near_x[j] - centre
            closeness = max(1 - (abs(offset) / reach) ** 3, 0.0)
            w = closeness**3 * near_trust[j]
            total += w
            sum_x += w * offset
            sum_y += w * near_y[j]
            sum_xx += w * offset * offset
            sum_xy += w * offset * near_y[j]
        fitted[a] = y[anchors[a]]
        if total > 0:
            mean_x, fitted[a] = sum_x / total, sum_y / total
            spread = sum_xx / total - mean_x**2
            if spread > (0.001 * (x[-1] - x[0])) ** 2:
                fitted[a] -= mean_x * (sum_xy / total - mean_x * fitted[a]) / spread
    return fitted


def lowess(x: Array, y: Array, span: float) -> tuple[Array, Array]:
    """Points of the smoothed curve, about a hundredth of the range of x apart. It is straight between them."""
    order = np.argsort(x, kind="stable")
    x, y = x[order], y[order]
    anchors = [0]
    while x[anchors[-1]] < x[-1]:
        past_ties, past_step = np.searchsorted(x, x[anchors[-1]] + np.array([0, 0.01 * (x[-1] - x[0])]), "right")
        anchors.append(max(past_ties, past_step - 1))
    places, trust = np.array(anchors), np.ones(len(x))
    for _ in range(4):
        fitted = _local_lines(x, y, trust, places, min(len(x), max(2, int(span * len(x) + 1e-7))))
        errors = np.abs(y - np.interp(x, x[places], fitted))
        cutoff = 6 * np.median(errors)
        if cutoff <= 1e-7 * errors.mean():
            break
        trust = (1 - np.minimum(errors / cutoff, 1) ** 2) ** 2
    return x[places], fitted
