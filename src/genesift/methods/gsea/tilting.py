"""Proposals for importance sampling: ways to draw sets under which a rare score is typical.

The ranking is cut into blocks. That the running sum reaches a score by the end of some block is
nearly a linear condition on the blocks' member counts, so an exponential tilt of the counts meets it.
"""

import math

import numpy as np

from genesift.compute import Array
from genesift.jit import inner_loop, kernel

SLOTS = 10  # a proposal mixes this many tilts, for different places of the peak


@kernel
def block_edges(weights: Array, small: float) -> Array:
    """Blocks are short at the top of the ranking, and wherever weights above `small` change fast."""
    edges, count = np.zeros(len(weights) + 1, np.int64), 0
    for place in range(1, len(weights)):
        start = edges[count]
        change = abs(weights[place] - weights[start]) / max(min(weights[place], weights[start]), small)
        if place + 1 > 1.22 * (start + 1) or change > 0.4:
            count += 1
            edges[count] = place
    edges[count + 1] = len(weights)
    return edges[: count + 2]


@kernel
def softplus(x: float) -> float:
    return max(x, 0.0) + math.log1p(math.exp(-abs(x)))


@inner_loop
def _moments(lengths: Array, pull: Array, size: int, base: float, tilt: float) -> tuple[float, ...]:
    """The log of the Chernoff bound up to a constant, then its two first and three second derivatives."""
    bound, d_base, d_tilt = -base * size, -1.0 * size, 0.0
    dd_base, dd_both, dd_tilt = 1e-12, 0.0, 1e-18
    for b in range(len(lengths)):
        odds = base + tilt * pull[b]
        small = math.exp(-abs(odds))
        expected = lengths[b] * (1.0 if odds > 0 else small) / (1 + small)
        variance = lengths[b] * small / (1 + small) ** 2
        bound += lengths[b] * (max(odds, 0.0) + math.log(1 + small))
        d_base += expected
        d_tilt += expected * pull[b]
        dd_base += variance
        dd_both += variance * pull[b]
        dd_tilt += variance * pull[b] ** 2
    return bound, d_base, d_tilt, dd_base, dd_both, dd_tilt


@kernel
def _tightest(lengths: Array, pull: Array, size: int, base: float, tilt: float) -> tuple[float, float, float]:
    """Minimise the bound by damped Newton steps. It is -inf if no set can meet the condition."""
    strongest = 0.0
    for value in pull:
        strongest = max(strongest, abs(value))
    here = _moments(lengths, pull, size, base, tilt)
    for _ in range(80):
        bound, d_base, d_tilt, dd_base, dd_both, dd_tilt = here
        if bound < -1:
            break
        determinant = max(dd_base * dd_tilt - dd_both**2, 1e-300)
        to_base = (dd_both * d_tilt - dd_tilt * d_base) / determinant
        to_tilt = (dd_both * d_base - dd_base * d_tilt) / determinant
        if -(d_base * to_base + d_tilt * to_tilt) < 0.02:
            return bound, base, tilt
        share = min(1.0, (8 + abs(tilt) * strongest) / (abs(to_base) + abs(to_tilt) * strongest))
        for _ in range(25):
            here = _moments(lengths, pull, size, base + share * to_base, tilt + share * to_tilt)
            if here[0] < bound:
                break
            share /= 2
        base, tilt = base + share * to_base, tilt + share * to_tilt
    return -np.inf, base, tilt


@kernel
def mixture(edges: Array, mean_weights: Array, size: int, score: float) -> tuple[Array, Array]:
    """Log odds of membership per block for a peak at each block's end, and the peak that each slot uses.

    No slot is filled if no tilt was found.
    """
    blocks, genes = len(mean_weights), edges[-1]
    lengths, pull = np.empty(blocks), np.empty(blocks)
    for b in range(blocks):
        lengths[b] = edges[b + 1] - edges[b]
    odds, bounds = np.empty((blocks, blocks)), np.full(blocks, -np.inf)
    even = math.log(size / (genes - size))
    base, tilt, best, hits, mass = even, 0.0, -np.inf, float(size), float(size)
    for peak in range(blocks - 2, -1, -1):
        end = edges[peak + 1]
        if end > size + (1 - score + 1e-9) * (genes - size):
            continue
        # The condition is linear around a guess at the members before the peak and at the set's weight.
        for _ in range(6 if score > 0.8 else 1):
            hits = min(hits, end)
            needed = score + (end - hits) / (genes - size)  # the share of the weight before the peak
            for b in range(blocks):
                spared = mass / (genes - size) * ((b <= peak) - hits / size + 0.3 / size)
                pull[b] = mean_weights[b] * ((b <= peak) - needed) + spared
            bound, new_base, new_tilt = _tightest(lengths, pull, size, base, tilt)
            if bound == -np.inf:
                break
            base, tilt, bounds[peak], guess, hits, mass = new_base, new_tilt, bound, hits, 0.0, 0.0
            for b in range(blocks):
                odds[peak, b] = base + tilt * pull[b] if tilt > 0 else even
                expected = lengths[b] / (1 + math.exp(min(-odds[peak, b], 700.0)))
                hits, mass = hits + (b <= peak) * expected, mass + expected * mean_weights[b]
            if abs(hits - guess) < 1:
                break
        bound, best = bounds[peak], max(best, bounds[peak])
        if bound < best - 12 and (bound > -np.inf or score < 0.8):
            break
    peaks = np.empty(SLOTS if best > -np.inf else 0, np.int64)
    # Flattening the bounds gives unlikely peaks some draws, which keeps the weights from having a heavy tail.
    total = reached = 0.0
    for peak in range(blocks):
        bounds[peak] = math.exp(0.7 * (bounds[peak] - best))
        total += bounds[peak]
    slot = 0
    for peak in range(blocks):
        reached += bounds[peak]
        while slot < len(peaks) and (slot + 0.5) / SLOTS * total <= reached:
            peaks[slot] = peak
            slot += 1
    return odds, peaks
