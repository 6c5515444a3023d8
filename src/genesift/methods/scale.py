"""Whether a matrix holds counts, linear values or logs, told from the shape of its values."""

from dataclasses import replace

import numpy as np
import pandas as pd

from genesift.compute import Array
from genesift.messages import InputError, counted, listing, note
from genesift.model.expression import Matrix, Scale

LARGEST_LOG = 64
INTENSITY_NEGATIVES = 0.02  # background-corrected arrays have more negatives than this, damaged counts fewer
ESTIMATED_WHOLE = 0.15  # quantifiers give a whole count to every gene whose reads are all its own
_DESCRIPTIONS = {"counts": "counts", "linear": "linear values, such as TPM or intensities", "log": "log2 values"}


def _refuse(matrix: Matrix, bad: Array, what: str, fix: str) -> None:
    if bad.any():
        row, column = np.unravel_index(np.argmax(bad), bad.shape)
        count, place = counted(bad.sum(), "value is", "values are"), f"{matrix.ids[row]} in {matrix.samples[column]}"
        raise InputError(f"{matrix.name}: {count} {what}, first for {place}. {fix}")


def _spread_grows(values: Array) -> bool:
    """Whether the highest genes vary in proportion to their level, as they do before logs are taken."""
    rows = np.nan_to_num(values, posinf=0, neginf=0)
    rows = rows[rows.std(axis=1) > 0]
    top = rows[np.argsort(-rows.mean(axis=1))[: max(50, len(rows) // 10)]]
    level, spread = np.log(np.abs(top.mean(axis=1)) + 1e-300), np.log(top.std(axis=1))
    return len(top) >= 20 and np.cov(level, spread)[0, 1] > 0.6 * level.var()


def _is_relative(values: Array) -> bool:
    """Whether each gene was divided by a level of its own: by its controls' mean, or by its sum over the samples."""
    if len(values) <= 20 or (values < 0).any() or (values == np.round(values)).all():
        return False
    means, count = np.nanmean(values, axis=1), values.shape[1]
    if any(np.mean(np.isclose(means * count, total, rtol=0.002)) > 0.9 for total in (1, 100)):
        return True
    if not 0.85 < np.median(means) < 1.2 or np.mean((means > 0.5) & (means < 2)) < 0.8:
        return False
    # Logs can lie around 1 too, but then all samples agree on which genes are high.
    others = pd.DataFrame(count * means[:, None] - values).rank()
    with np.errstate(invalid="ignore", divide="ignore"):
        return pd.DataFrame(values).rank().corrwith(others).fillna(0).min() < 0.3


def _guess(values: Array, totals: Array) -> Scale:
    filled = values[np.isfinite(values) & (values != 0)]
    if not len(filled):
        return "counts"
    whole, negative = np.mean(filled == np.round(filled)), np.mean(values < 0) > INTENSITY_NEGATIVES
    middle, high, top, highest = np.quantile(np.abs(filled), [0.5, 0.9, 0.999, 0.9999])
    if whole < 1 and len(values) > 20 and any(np.allclose(totals, total, rtol=0.002) for total in (1, 100, 1e6)):
        return "linear"
    if highest <= LARGEST_LOG and whole < 1:
        return "linear" if not negative and top > 3 * high and _spread_grows(values) else "log"
    if highest <= LARGEST_LOG and len(values) > 20:  # counts vary at least by their mean, and rounded logs far less
        rows = values[np.isfinite(values).all(axis=1)]
        rows = rows[rows.mean(axis=1) >= middle]
        if negative or (len(rows) > 10 and np.median(rows.var(axis=1, ddof=1) / rows.mean(axis=1)) < 0.25):
            return "log"
    # No gene is read a million times in the middle of the range: such whole numbers are a mass spectrometer's.
    return "counts" if whole >= ESTIMATED_WHOLE and not negative and middle < 1e6 else "linear"


def _code_for_gaps(values: Array, scale: Scale | None) -> float | None:
    """Measured values run down to their lowest. A 0, 1 or -999 that nothing lies near stands for "not measured"."""
    lowest = np.nanmin(values)
    if len(others := values[values > lowest]) < 100:
        return None
    if lowest in (-99, -999, -9999):
        return lowest if others.min() > lowest / 3 else None
    far = np.mean(others <= (5 if scale == "log" else 100)) < 0.001
    return lowest if lowest in (0, 1) and far and np.mean(values == lowest) >= 0.005 else None


def with_scale(matrix: Matrix, given: Scale | None) -> Matrix:
    """The matrix with its scale settled, and checked to hold only values that fit it."""
    totals = matrix.values.sum(axis=0)
    if not np.isfinite(totals).all():
        blank, totals = np.isnan(matrix.values), np.nansum(np.clip(matrix.values, -1e300, 1e300), axis=0)
        if blank.all(axis=0).any():
            raise InputError(f"{matrix.name}: {listing(matrix.samples[blank.all(axis=0)])} has no values. Remove it.")
        if blank.all(axis=1).any():
            note(f"{counted(blank.all(axis=1).sum(), 'row')} without any value dropped.")
            matrix = matrix.take(~blank.all(axis=1))
    values, step = matrix.values, 1 + min(matrix.values.size // 100_000, len(matrix.values) // 1000)
    if np.nanmax(values) > 1e15 or np.nanmin(values) < -1e15:
        _refuse(matrix, (np.abs(values) > 1e15) & (values > -np.inf), "infinite or too large", "Leave the cells empty.")
    fixed = given or matrix.scale
    relative = fixed in (None, "linear") and _is_relative(values[::step])
    scale: Scale = "linear" if relative else fixed or _guess(values[::step], totals)
    if fixed != "counts" and (code := _code_for_gaps(values[::step], scale)) is not None:
        note(f"In this matrix {code:g} means not measured: {(values == code).mean():.1%} of the values are missing.")
        values = np.where(values == code, np.nan, values)
        if code < 0:
            return with_scale(replace(matrix, values=values), given)
        return with_scale(replace(matrix, values=values if scale == "log" else np.log2(values)), "log")
    if not given:
        note(f"The matrix was taken to hold {_DESCRIPTIONS[scale]} (see --scale).")
    if scale != "log":
        _refuse(matrix, np.isneginf(values), "infinite", "Correct them, or give --scale log.")
    if scale == "log":
        _refuse(matrix, values > 200, "too large for a log", "Correct them, or give --scale linear.")
        if np.isneginf(values).any():
            note(f"{counted(np.isneginf(values).sum(), 'value')} of -Inf, the log of 0, taken as missing.")
            values = np.where(np.isneginf(values), np.nan, values)
    elif scale == "counts":
        _refuse(matrix, np.isnan(values), "missing", "A missing count is not 0: fill it in or drop the gene.")
        _refuse(matrix, values < 0, "negative", "Give the raw counts, and adjust for batches with --block.")
        if not (values[:2000] == np.round(values[:2000])).all():
            note("Some counts are fractional, as estimated counts are. They were used without rounding.")
    elif relative or (totals.min() > 0 and totals.max() < 101 and len(values) > 20):
        note(f"The values are {'ratios' if relative else 'shares of each sample'}, and were scaled to a million.")
        values = values * (1e6 / np.median(totals))
    return replace(matrix, values=values, scale=scale)
