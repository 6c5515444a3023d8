"""A linear model per row, and the moderated t and F of Smyth (2004)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from genesift.compute import Array, slices
from genesift.model import Design, Question
from genesift.model.design import absorbed, basis, beyond, combined, indicators, level_means, leverages
from genesift.stats.pvalues import log_f_tail, log_t_two_sided

# A few samples cannot show how heavy the tail of the variances is. Where the fitted prior is narrower than this, the
# noisiest rows may borrow too small a variance, and pass.
CAUTIOUS_PRIOR_DF = 6
CELLS_AT_ONCE = 2**16  # which stay in the processor's cache
MOST_DENSE_LEVELS = 64
MOST_TESTED_TOGETHER = 20


class Estimates(NamedTuple):
    """Of each row. After an F, `effect` and `information` hold a line for each tested coefficient, if those are few."""

    effect: Array
    information: Array  # the effect's variance is variance / information
    variance: Array
    df: Array
    explained: Array  # the sum of squares that the question accounts for
    tested_df: Array  # 0 where nothing can be tested
    signed: bool


class Tests(NamedTuple):
    stat: Array  # t or F; NaN where there is no test
    log_p: Array
    se: Array  # NaN after an F
    df: Array


class _Solved(NamedTuple):
    effect: Array  # tested coefficients x rows
    information: Array  # of each of those alone
    explained: Array
    tested_df: Array
    squares: Array
    df: Array
    log_det: Array  # of the covariance and of the information, as the restricted likelihood needs them
    residuals: Array  # weighted, and freed of their correlation


def _eliminated(gram: Array, sums: Array, sizes: Array, tested: int) -> tuple[Array, Array, Array, Array]:
    """Solve many normal equations at once, along the last axis.

    Gives the coefficients, the inverse pivots, and the variances and sum of squares of the last `tested` coefficients.
    A column that those before it span has an inverse pivot of 0, and no coefficient.
    """
    inverses, first = np.zeros(gram.shape[1:]), len(gram) - tested
    for a in range(len(gram)):
        np.divide(1, gram[a, a], out=inverses[a], where=gram[a, a] > 1e-9 * sizes[a] + 1e-20)
        factors = gram[a, a + 1 :] * inverses[a]
        gram[a + 1 :, a + 1 :] -= factors[:, None] * gram[a, a + 1 :]
        sums[a + 1 :] -= factors * sums[a]
        gram[a, a + 1 :] = factors
    explained = (sums[first:] ** 2 * inverses[first:]).sum(axis=0)
    effects, undone = sums * inverses, np.eye(tested)[:, :, None] * np.ones(gram.shape[2])
    for a in reversed(range(len(gram))):
        effects[a] -= (gram[a, a + 1 :] * effects[a + 1 :]).sum(axis=0)
        if a >= first:
            undone[a - first] -= np.einsum("bg,bcg->cg", gram[a, a + 1 :], undone[a - first + 1 :])
    return effects, inverses, (undone**2 * inverses[first:]).sum(axis=1), explained


def solved(
    values: Array, model: Array, weights: Array | None = None, last: Array | None = None, design: Design | None = None
) -> Iterator[tuple[slice, _Solved]]:
    """Fit the rows a block at a time, each on the samples where it has a value.

    The columns `last` follow the `model`, and are tested. A `design` lends its correlated subjects. One factor never
    enters the equations: of a fixed one each level's mean is removed, and of subjects as much of it as makes their
    samples independent.
    """
    (level, x), ratio, tested = absorbed(model), None, 0 if last is None else last.shape[1]
    if design is not None and design.subjects is not None and (rho := design.correlation) is not None:
        level, x, ratio = combined(design.subjects), np.hstack([indicators(level), x]), rho / (1 - rho)
    x = x if last is None else np.hstack([x, last])
    (count, width), levels = x.shape, int(level.max()) + 1
    # Sums over each level: of 1, and of each column.
    places = (np.arange(width + 1) * levels + level[:, None]).ravel(), np.repeat(np.arange(count), width + 1)
    summing = sparse.csr_array((np.hstack([np.ones((count, 1)), x]).ravel(), places))
    summing = summing if levels > MOST_DENSE_LEVELS else summing.toarray()
    members, by_level, products = summing[:levels], summing[levels:], (x.T[:, None] * x.T).reshape(-1, count)
    for rows in slices(max(len(values), 1), CELLS_AT_ONCE // max(count, width * width // 8, width * levels // 4)):
        y, w, present = np.array(values[rows].T, float, order="C"), np.ones((count, 1)), np.ones((count, 1))
        if weights is not None:
            w = np.array(weights[rows].T if weights.ndim == 2 else weights[:, None], float, order="C")
        if np.isnan(y.sum()):
            present, y = 1.0 * ~np.isnan(y), np.nan_to_num(y)
            w = w * present
        root, df, weighted = np.sqrt(w), present.sum(axis=0), y if weights is None else w * y
        if ratio is None:
            by, sizes, y_sums = w, members @ w, members @ weighted
            df, log_det, shares = df - (sizes > 0).sum(axis=0), 0.0, (removed := 1 / np.maximum(sizes, 1e-100))
        else:
            by, sizes, y_sums = root, members @ present, members @ (root * y)
            log_det, removed = np.log1p(sizes * ratio).sum(axis=0), ratio / (1 + sizes * ratio)
            shares = (1 - (1 + sizes * ratio) ** -0.5) / np.maximum(sizes, 1)
        x_sums = (by_level @ by).reshape(width, levels, w.shape[1])
        whole, lost = (products @ w).reshape(width, width, w.shape[1]), x_sums * removed
        gram, sums = whole - np.einsum("alg,blg->abg", lost, x_sums), x.T @ weighted
        sums -= np.einsum("alg,lg->ag", lost, y_sums)
        effects, inverses, variances, explained = _eliminated(gram, sums, np.einsum("aag->ag", whole), tested)
        y -= x @ effects
        means = (y_sums - np.einsum("alg,ag->lg", x_sums, effects)) * shares
        means = means[level] if levels > 1 else means
        if ratio is None:
            y -= means
            y *= root
        else:
            y = y * root - present * means
        own, used = slice(width - tested, None), inverses > 0
        yield (
            rows,
            _Solved(
                effects[own],
                np.divide(1, variances, out=np.zeros(variances.shape), where=used[own]),
                explained,
                used[own].sum(axis=0),
                np.einsum("ij,ij->j", y, y),
                df - used.sum(axis=0),
                log_det - np.log(np.where(used, inverses, 1)).sum(axis=0),
                y.T,
            ),
        )


def _squares_by_source(rows: Array, design: Design) -> Array:
    """Rows x sources of noise: each group with a spread of its own, between and within subjects."""
    groups = np.ones((rows.shape[1], 1)) if design.spreads is None else indicators(design.spreads)
    if design.subjects is None or design.correlation is None:
        return rows**2 @ groups
    subjects = combined(design.subjects)
    between = level_means(rows, subjects)[:, subjects]
    return np.hstack([between**2 @ groups, (rows - between) ** 2 @ groups])


def _sources(question: Question) -> tuple[Array, Array]:
    """Each source's share in the noise of the answer, and its degrees of freedom."""
    design, count = question.design, len(question.labels)
    groups = np.ones((count, 1)) if design.spreads is None else indicators(design.spreads)
    columns = np.vstack([question.nuisance.T, question.tested.T]) * np.sqrt(
        1 if design.weights is None else design.weights
    )
    totals = groups.sum(axis=0)
    if design.subjects is not None and (rho := design.correlation) is not None:
        subjects = combined(design.subjects)
        sizes = np.bincount(subjects)[subjects]
        columns -= level_means(columns, subjects)[:, subjects] * (1 - (1 + sizes * rho / (1 - rho)) ** -0.5)
        totals = np.concatenate([1 / sizes @ groups, (1 - 1 / sizes) @ groups])
    spent, on_nuisance = (
        _squares_by_source(basis(c.T).T, design).sum(axis=0) for c in (columns, columns[: -question.df])
    )
    shares = np.where(totals - spent > 0.5, np.maximum(spent - on_nuisance, 0) + 1e-9, 0)
    return shares / (shares.sum() or 1), np.maximum(totals - spent, 0.5)


def _by_own_noise(found: Estimates, squares: Array, shares: Array, df: Array, design: Design) -> Estimates:
    """With each row's variance put together from its `squares` in each source, which has these `shares` and `df`."""
    present, parts = np.maximum(found.df, 1e-9) / design.residual_df, squares * (shares / df) + 1e-100
    variance, own_df, kept = parts.sum(axis=1), 1 / (shares**2 / df).sum(), np.ones(1)
    if design.correlation is not None:
        # A row that varies mostly between subjects has only their degrees of freedom, on both sides of an F. The far
        # tail is that of its noisiest source.
        own_df = np.minimum(own_df, variance**2 / (parts**2 / df).sum(axis=1))
        noisiest = (squares / df)[:, shares > 0.01].max(axis=1) + 1e-100
        kept = np.clip(variance / noisiest, 1 / np.maximum(found.tested_df, 1), 1)
    return found._replace(
        variance=variance / present,
        df=np.minimum(own_df * present, found.df),
        explained=found.explained * kept,
        tested_df=found.tested_df * kept,
    )


def estimate(values: Array, question: Question, weights: Array | None = None, *, pooled: bool = False) -> Estimates:
    """Ask the question of every row.

    Parameters
    ----------
    values
        Rows x the question's samples. A row is fitted on the samples where it has a value.
    weights
        The precision of each value. By default, the design's group weights.
    pooled
        Trust that the design's group weights and its correlation within subjects hold for every row, as limma does.
        Otherwise a row's variance is put together from its own noise in each group, and between and within subjects,
        with Satterthwaite's degrees of freedom.
    """
    design = question.design
    weights = design.weights if weights is None else weights
    sources = None if pooled or (design.spreads is None and design.correlation is None) else _sources(question)
    # A factor of many levels is quicker to remove by centring, in one fit with it and one without.
    few = question.df <= MOST_TESTED_TOGETHER
    model, last = (question.nuisance, question.tested) if few else (design.matrix, None)
    effect, information = np.zeros((2, question.df * few, len(values)))
    explained, tested_df, squares, df = np.zeros((4, len(values)))
    by_source = np.zeros((len(values), len(sources[0]) if sources else 0))
    for rows, part in solved(values, model, weights, last, design):
        effect[:, rows], information[:, rows], explained[rows], tested_df[rows], squares[rows], df[rows] = part[:6]
        if sources:
            by_source[rows] = _squares_by_source(part.residuals, design)
    for rows, part in () if few else solved(values, question.nuisance, weights, None, design):
        explained[rows], tested_df[rows] = np.maximum(part.squares - squares[rows], 0), part.df - df[rows]
    effect, information = (effect[0], information[0]) if question.signed else (effect, information)
    found = Estimates(effect, information, squares / np.maximum(df, 1), df, explained, tested_df, question.signed)
    return _by_own_noise(found, by_source, *sources, design) if sources and sources[0].any() else found


def row_means(values: Array) -> Array:
    means = values.mean(axis=1)
    gaps = np.isnan(means)
    means[gaps] = np.nanmean(values[gaps], axis=1)
    return means


def left_by(model: Array, values: Array) -> Array:
    left = np.empty(values.shape)
    for rows, part in solved(values, model):
        left[rows] = part.residuals
    return left


def residuals(values: Array, design: Design) -> Array:
    """What the whole model leaves. Gaps become 0."""
    return left_by(design.matrix, values)


def without_nuisance(values: Array, question: Question) -> Array:
    """What the model leaves without the tested part, so that the labels play no role. Gaps become 0."""
    return left_by(question.nuisance, values)


def excess_kurtosis(values: Array, design: Design, weights: Array | None) -> float:
    """Of the noise, as the mean over a sample of the rows. It is 0 for normal noise, or if few rows are whole."""
    rows = np.flatnonzero(~np.isnan(values[:: (step := len(values) // 2000 + 1)].sum(axis=1))) * step
    free, df = 1 - leverages(design.matrix), design.residual_df
    if len(rows) < 100 or df < 3:
        return 0.0
    parts = solved(values[rows], design.matrix, None if weights is None else weights[rows], None, design)
    peaks = np.concatenate(
        [(np.square(part.residuals**2).sum(axis=1) / (part.squares**2 + 1e-100)) for _, part in parts]
    )
    return max((peaks.mean() * df * (df + 2) - 3 * (free**2).sum()) / (free**4).sum(), 0.0)


def profiles(values: Array, question: Question) -> Array:
    """Rows x the question's levels: their centred means, adjusted for the other terms."""
    others = question.design.columns(question.adjusted)
    levels = beyond((question.labels[:, None] == question.levels).astype(float), others)
    to_means = np.linalg.pinv(levels, 1e-9).T
    means = values @ to_means  # which is blind to the other terms, in a row without gaps
    gaps = np.flatnonzero(np.isnan(means[:, 0]))
    means[gaps] = left_by(others, values[gaps]) @ to_means
    return means


def _spline_basis(x: Array, fitted: Array) -> Array:
    """Natural cubic splines with up to four knots, at quantiles of the `fitted` values. Beyond those they are lines."""
    count = 1 + (len(fitted) >= 3) + (len(fitted) >= 6) + (len(fitted) >= 30)
    knots = np.unique(np.quantile(fitted, np.linspace(0, 1, min(count, len(np.unique(fitted))))))
    if len(knots) < 2:
        return np.ones((len(x), 1))
    cubes = np.maximum(x[:, None] - knots, 0) ** 3
    cubes = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
    return np.column_stack([np.ones(len(x)), x, cubes[:, :-1] - cubes[:, -1:]])


def _inverse_trigamma(target: float) -> float:
    low, high = 1e-8, 1e12
    for _ in range(45):
        middle = (low * high) ** 0.5
        low, high = (middle, high) if special.zeta(2, middle) > target else (low, middle)
    return low


def variance_prior(variance: Array, df: Array, trend: Array | None, most_df: float = np.inf) -> tuple[Array, float]:
    """The scaled inverse chi-squared prior whose log moments match those of the variances, within `most_df`."""
    usable = df > 0
    if usable.sum() < 3:
        return np.ones(len(df)), 0.0
    half = df[usable] / 2
    floored = np.maximum(variance[usable], 1e-5 * (np.median(variance[usable]) or 1.0))
    logs = np.log(floored) - special.digamma(half) + np.log(half)
    curves = np.ones((len(df), 1)) if trend is None else _spline_basis(trend, trend[usable])
    coefficients, _, rank, _ = np.linalg.lstsq(curves[usable], logs)
    centre = curves @ coefficients
    halves, counts = np.unique(half, return_counts=True)
    sampling = np.average(special.zeta(2, halves), weights=counts)
    excess = ((logs - centre[usable]) ** 2).sum() / (len(logs) - rank) - sampling
    excess = max(excess, special.zeta(2, most_df / 2)) if most_df < np.inf else excess
    if excess <= 0:
        return np.full(len(df), floored.mean()) if trend is None else np.exp(centre), np.inf
    half_prior = _inverse_trigamma(excess)
    return np.exp(centre + special.digamma(half_prior) - np.log(half_prior)), 2 * half_prior


def moderated(
    found: Estimates,
    trend: Array | None = None,
    most_prior_df: float = np.inf,
    prior: tuple[Array, float] | None = None,
    heavier: float = 0.0,
) -> Tests:
    """Test with variances shrunk to a prior.

    Parameters
    ----------
    trend
        A number per row, in which the prior variance may vary smoothly.
    most_prior_df
        A cap on the weight of the fitted prior.
    prior
        A variance per row and its degrees of freedom, in place of the prior that is fitted to these rows.
    heavier
        What to add to 1 / df, where the statistic has a heavier tail than normal noise would give it.
    """
    centre, prior_df = prior or variance_prior(found.variance, found.df, trend, most_prior_df)
    df = np.minimum(found.df + prior_df, 1e6 if prior else found.df.sum())
    df = df / (1 + df * heavier)
    testable = (found.tested_df > 0) & (df > 0)
    own_share = np.divide(found.df, found.df + prior_df, out=np.zeros(len(df)), where=testable)
    variance = np.where(testable, np.maximum(own_share * found.variance + (1 - own_share) * centre, 1e-24), np.nan)
    if found.signed:
        se = np.sqrt(variance / np.maximum(found.information, 1e-300))
        return Tests(found.effect / se, log_t_two_sided(found.effect / se, df), se, df)
    f = found.explained / np.maximum(found.tested_df, 1) / variance
    return Tests(f, log_f_tail(f, found.tested_df, df), np.full(len(f), np.nan), df)
