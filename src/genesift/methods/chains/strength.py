"""The norm of d = delta M, for the observed changes and for many shuffles of them at once."""

import math

import numpy as np

from genesift.compute import Array
from genesift.jit import vector_kernel


@vector_kernel
def add_norms(chains: Array, effects: Array, changes: Array, row_of: Array, totals: Array) -> None:
    """Add each chain's norm to its row of `totals`. Both `changes` and `totals` have a column per shuffle."""
    shuffles = changes.shape[1]
    entry, squares = np.empty(shuffles, changes.dtype), np.zeros(shuffles, changes.dtype)
    for chain in range(len(chains)):
        for target in chains[chain]:
            for s in range(shuffles):
                entry[s] = changes[target, s]
            for source in chains[chain]:
                if effects[source, target] > 0:
                    for s in range(shuffles):
                        entry[s] += changes[source, s]
                elif effects[source, target] < 0:
                    for s in range(shuffles):
                        entry[s] -= changes[source, s]
            for s in range(shuffles):
                squares[s] += entry[s] * entry[s]
        row = row_of[chain]
        for s in range(shuffles):
            totals[row, s] += math.sqrt(squares[s])
            squares[s] = 0
