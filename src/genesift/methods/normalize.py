"""From counts or linear values to comparable log2 values."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from genesift.compute import Array, slices
from genesift.messages import InputError, counted, listing, note
from genesift.model import Design, Expression, Fit
from genesift.stats.linear import row_means

MIN_COUNT = 10
MIN_TOTAL = 15
FEWEST_TO_SCALE = 50  # genes; in a smaller panel, most may well have changed
LARGE = 2**24  # cells


def expressed(counts: Array, smallest_group: float) -> Array:
    """The rule of Chen, Lun and Smyth (2016): about ten counts in most samples of the smallest group."""
    sizes = counts.sum(axis=0)
    needed = smallest_group if smallest_group <= 10 else 10 + 0.7 * (smallest_group - 10)
    enough = (counts >= MIN_COUNT * (1 - 1e-14) * sizes / np.median(sizes)).sum(axis=1) >= needed - 1e-9
    return enough & (counts.sum(axis=1) >= MIN_TOTAL - 1e-9)


def _two_of(values: Array, low: int, high: int) -> tuple[float, float]:
    """Those at these places, were they sorted. NumPy finds one at a time several times faster than two at once."""
    upper = np.partition(values, low)[low:]
    return upper[0], np.partition(upper, high - low)[high - low]


def _inside_trim(values: Array, share: float) -> Array:
    """Which values have a mean rank outside the trimmed ends."""
    cut = int(len(values) * share)
    low, high = _two_of(values, cut, len(values) - cut - 1)

    def stays(edge: float) -> bool:
        rank = (np.count_nonzero(values < edge) + np.count_nonzero(values <= edge) + 1) / 2
        return bool(cut + 1 <= rank <= len(values) - cut)

    return (values >= low if stays(low) else values > low) & (values <= high if stays(high) else values < high)


def _columns(values: Array, rows: Array) -> Iterator[Array]:
    """Each in one piece of memory, without a copy of the whole matrix."""
    for some in slices(values.shape[1], 32):
        yield from np.ascontiguousarray(values[rows, some].T, dtype=float)


def tmm_factors(counts: Array) -> Array:
    """Trimmed means of M values (Robinson and Oshlack 2010), with a geometric mean of 1."""
    rows, sizes = np.flatnonzero(counts.any(axis=1)), counts.sum(axis=0, dtype=float)
    place = 0.75 * (len(rows) - 1)
    around, share = [int(place), int(np.ceil(place))], place % 1
    quartiles = np.array([_two_of(column, *around) for column in _columns(counts, rows)]) @ [1 - share, share] / sizes
    chosen = np.argmin(np.abs(quartiles - quartiles.mean()))
    if np.median(quartiles) < 1e-20:
        chosen = np.argmax([np.sqrt(column).sum() for column in _columns(counts, rows)])
    rows = rows[counts[rows, chosen] > 0]
    shares, log_factors = counts[rows, chosen] / sizes[chosen], np.zeros(len(sizes))
    logs = np.log2(shares)
    for j, column in enumerate(_columns(counts, rows)):
        if not len(both := np.flatnonzero(column > 0)):
            continue
        own, reference = column.take(both) / sizes[j], shares.take(both)
        ratios = np.log2(own / reference)
        keep = np.flatnonzero(_inside_trim(ratios, 0.3) & _inside_trim(np.log2(own) + logs.take(both), 0.05))
        variance = (1 / own[keep] - 1) / sizes[j] + (1 / reference[keep] - 1) / sizes[chosen]
        if len(keep) and variance.all():
            log_factors[j] = (ratios[keep] / variance).sum() / (1 / variance).sum()
    return 2 ** (log_factors - log_factors.mean())


def require_filled_samples(expression: Expression, values: Array) -> None:
    if (empty := ~((values > 0) | (values < 0)).any(axis=0)).any():
        raise InputError(
            f"These samples are empty, with nothing but zeros: {listing(expression.samples[empty])}. Remove them from "
            "the sample sheet or the matrix."
        )


def per_million(expression: Expression) -> Array:
    """Linear values: TPM from counts with lengths, CPM from those without. A gene without a length is NaN."""
    if expression.scale != "counts":
        return 2**expression.values if expression.scale == "log" else expression.values
    require_filled_samples(expression, expression.values)
    rates = expression.values
    if expression.lengths is not None:
        rates = rates / np.where(expression.lengths > 0, expression.lengths, np.nan)[:, None]
    return rates / np.nansum(rates, axis=0) * 1e6


def _require_genes(keep: Array, reason: str) -> None:
    if keep.sum() < 2:
        raise InputError(
            f"Nearly every gene is {reason}, so there is nothing to compare. Check the matrix and --scale."
        )
    if not keep.all():
        note(f"{counted((~keep).sum(), 'row')} of {len(keep):,} left out as {reason}.")


def _shifts(logs: Array, *, of_counts: bool = True) -> Array:
    """Each sample's trimmed mean of log ratios to the average sample.

    Values that come `of_counts` are weighted as TMM does, so that they agree with those. Otherwise the better expressed
    half count equally: arrays saturate at the top. NaN marks what is too low to have a ratio. Genes without one are
    preferred, as they have a fair average.
    """
    seen = (~np.isnan(logs)).sum(axis=1)
    logs = logs[seen >= max(np.sort(seen)[-min(10 * FEWEST_TO_SCALE, len(seen))], 0.5 * logs.shape[1])]
    if len(logs) < FEWEST_TO_SCALE:
        note("There are too few genes to scale the samples to each other, so they were taken as normalised.")
        return np.zeros(logs.shape[1])
    means, shifts = row_means(logs), np.zeros(logs.shape[1])
    weights = np.exp2(means - means.max()) * _inside_trim(means, 0.05) if of_counts else np.ones(len(means))
    rows = np.flatnonzero(of_counts | (means >= np.median(means)))
    means, weights = means[rows], weights[rows]
    for j, column in enumerate(_columns(logs, rows)):
        present = np.flatnonzero(~np.isnan(column))
        ratios = (column - means)[present]
        kept = weights[present] * _inside_trim(ratios, 0.3) if len(present) else np.zeros(0)
        shifts[j] = ratios @ kept / kept.sum() if kept.any() else 0.0
    if np.ptp(shifts) > 0.1:
        note(f"The samples were scaled to each other, by up to {2 ** np.ptp(shifts):.2f}-fold.")
    return shifts - shifts.mean()


def _scaled(values: Array, floor: float) -> Array:
    """Linear values, of which those up to the floor tell nothing about a sample's scale."""
    some = values[:: values.size // LARGE + 1]
    return values * 2 ** -_shifts(np.log2(np.where(some > floor, some, np.nan)))


def _shifted(logs: Array) -> Array:
    """Where many values share the lowest one, it is a pseudocount or a floor, and must stay where it is."""
    if (logs == (lowest := np.nanmin(logs))).mean() < 0.002:
        return logs - _shifts(logs[:: logs.size // LARGE + 1], of_counts=False)
    return np.log2(_scaled(np.exp2(logs - lowest) - 1, 0) + 1) + lowest


def logged(expression: Expression, smallest_group: float, *, between_samples: bool = True) -> Expression:
    """Linear values as log2(x + 1), without the genes that are low throughout."""
    values, floor = expression.values, 0.0
    require_filled_samples(expression, values)
    if (values < 0).any() and (values > 0).any():
        floor = max(1.0, float(np.quantile(values[values > 0], 0.1)))
        note(
            f"{(values < 0).mean():.0%} of the values are negative, as old arrays' are; all were floored at "
            f"{floor:.3g}."
        )
    values = _scaled(values, floor) if between_samples else values
    keep = (values > max(floor, 1)).sum(axis=1) >= smallest_group - 1e-9
    _require_genes(keep, "low throughout")
    expression = replace(expression, values=values, scale="log").take_genes(keep)
    values = np.maximum(expression.values, floor, out=expression.values)
    np.log2(np.add(values, 1, out=values), out=values)
    return expression


def quantile_normalized(values: Array) -> Array:
    """Give every sample the mean distribution. Ties share their mean rank, and gaps stay gaps."""
    grid = np.linspace(0, 1, len(values))
    present = [np.sort(column[~np.isnan(column)]) for column in values.T]
    target = np.mean([np.interp(grid, np.linspace(0, 1, len(column)), column) for column in present], axis=0)
    shares = (pd.DataFrame(values).rank().to_numpy() - 1) / np.maximum([len(column) - 1 for column in present], 1)
    return np.ascontiguousarray(np.interp(shares, grid, target))


def normalize(
    expression: Expression, smallest_group: float, *, quantile: bool = False, between_samples: bool = True
) -> Fit:
    """The log2 values of the genes that can be tested, under a model that has only an intercept.

    Parameters
    ----------
    smallest_group
        In how many samples a gene must be expressed.
    quantile
        Whether to give all samples one distribution.
    between_samples
        Whether to scale the samples so that most genes do not change. Otherwise they are taken to be comparable.
    """
    counts = sizes = None
    if expression.scale == "counts":
        require_filled_samples(expression, expression.values)
        _require_genes(keep := expressed(expression.values, smallest_group), "too low in count")
        values = expression.values[keep].astype(float, copy=False)
        require_filled_samples(expression, values)
        counts, sizes = values.astype(np.float32 if values.size > LARGE else float), values.sum(axis=0)
        sizes = sizes * tmm_factors(counts) if between_samples else np.full(len(sizes), sizes.mean())
        np.log2(np.multiply(np.add(values, 0.5, out=values), 1e6 / (sizes + 1), out=values), out=values)
        genes = expression.genes.take(keep)
    else:
        linear = expression.scale == "linear"
        logs = logged(expression, smallest_group, between_samples=between_samples) if linear else expression
        _require_genes(keep := np.fmax.reduce(logs.values, axis=1) > np.fmin.reduce(logs.values, axis=1), "constant")
        genes, values = logs.genes.take(keep), logs.values if keep.all() else logs.values[keep]
        values = _shifted(values) if between_samples and not linear else values
    values = quantile_normalized(values) if quantile else values
    return Fit(genes, values, Design(expression.samples), None, counts, sizes, trend=expression.scale == "linear")
