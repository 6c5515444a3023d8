"""Random gene lists matched on a property, such as degree or expression, without drawing any."""

import math

import numpy as np

from genesift.compute import Array
from genesift.jit import kernel
from genesift.stats.hypergeometric import log_mass

LOG_HEADROOM = 690.0  # probabilities are held times e to this power, so that 1e-600 is still a float


def strata(values: Array, smallest: int) -> Array:
    """Codes for runs of neighbouring values, each of at least `smallest` genes. Equal values stay together."""
    _, place, counts = np.unique(values, return_inverse=True, return_counts=True)
    codes, code, filled = np.empty(len(counts), dtype=np.int64), 0, 0
    for index, count in reversed(list(enumerate(counts.tolist()))):  # from the top, where values are far apart
        if filled >= smallest:
            code, filled = code + 1, 0
        codes[index], filled = code, filled + count
    return (np.minimum(codes, code - 1) if filled < smallest and code else codes)[place]


@kernel
def log_matched_tail(observed: int, marked: Array, drawn: Array, totals: Array, log_factorial: Array) -> float:
    """ln P(a random list holds at least `observed` marked genes), if it has `drawn` genes of each stratum.

    The count is a sum of independent hypergeometric counts, convolved here with its top state absorbing.
    """
    if observed == 0:
        return 0.0
    chance, following = np.zeros(observed + 1), np.zeros(observed + 1)
    chance[0] = math.exp(LOG_HEADROOM)
    for s in range(len(totals)):
        if drawn[s] == 0 or marked[s] == 0:
            continue
        for hits in range(max(0, marked[s] + drawn[s] - totals[s]), min(marked[s], drawn[s]) + 1):
            mass = math.exp(log_mass(hits, marked[s], drawn[s], totals[s], log_factorial))
            for before in range(observed + 1):
                following[min(before + hits, observed)] += mass * chance[before]
        for count in range(observed + 1):
            chance[count], following[count] = following[count], 0.0
    return min(0.0, math.log(max(chance[observed], 1e-300)) - LOG_HEADROOM)
