"""The sample-level test: does a set's score differ between the groups by more than it varies within them?

Tests that shuffle genes assume that genes are independent. This one takes its noise from the samples.
"""

from collections.abc import Callable

import numpy as np

from genesift.compute import Array
from genesift.model import Design
from genesift.stats.linear import fit, moderated_t, without_blocks


def standardized(log_values: Array, design: Design) -> Array:
    """Genes without their block effects, at unit variance over all samples."""
    values = without_blocks(log_values, design)
    deviation = np.sqrt(np.einsum("ij,ij->i", values, values) / values.shape[1])
    values /= np.where(deviation > 1e-9, deviation, np.inf)[:, None]
    return values


def log_p_samples(
    log_values: Array, design: Design, score: Callable[[Array], Array], sizes: Array, direction: Array
) -> Array:
    """ln p per set; 0 where the samples move against `direction`.

    `score` turns standardized genes x samples into sets x samples.
    """
    t, log_p = moderated_t(fit(score(standardized(log_values, design)), design), np.log(sizes))
    return np.where(t * direction > 0, log_p, 0.0)
