"""edgeR's exact test and likelihood-ratio test, through the optional edgepython package."""

import warnings

import numpy as np

from genesift.messages import InputError, note
from genesift.methods.de import Changes
from genesift.methods.normalize import Normalized
from genesift.model import Design
from genesift.stats.pvalues import SMALLEST


def edger(data: Normalized, design: Design) -> Changes:
    """The exact test for two plain groups, else the likelihood-ratio test. `stat` is the signed z of the p-value."""
    try:
        import edgepython
    except ImportError:
        raise InputError(
            "The edgeR engine needs edgepython (GPL). In the genesift folder, run: pip install '.[edger]'. To go on "
            "without it, give --engine limma."
        ) from None
    from scipy.special import log_ndtr, ndtri_exp

    if data.counts is None or data.library_sizes is None:
        raise InputError("--engine edger needs counts, and this matrix holds other values. Leave --engine out.")
    design.require_estimable()
    totals, adjusted = data.counts.sum(axis=0), bool(design.blocks or design.covariates)
    note(f"Tested with edgeR's {'likelihood-ratio' if adjusted else 'exact'} test.")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        counts = edgepython.make_dgelist(
            data.counts, norm_factors=data.library_sizes / totals, group=design.is_case * 1
        )
        if adjusted:
            counts = edgepython.estimate_disp(counts, design.matrix, legacy_span=True)
            table = edgepython.glm_lrt(edgepython.glm_fit(counts, design.matrix))["table"]
            log_p = np.log(2) + log_ndtr(-np.sqrt(np.maximum(table["LR"].to_numpy(), 0)))
        else:
            table = edgepython.exact_test(edgepython.estimate_disp(counts, legacy_span=True))["table"]
            log_p = np.log(np.clip(table["PValue"].to_numpy(), SMALLEST, 1))
    log2fc = table["logFC"].to_numpy()
    return Changes(
        data.genes, log2fc, table["logCPM"].to_numpy(), -np.sign(log2fc) * ndtri_exp(log_p - np.log(2)), log_p
    )
