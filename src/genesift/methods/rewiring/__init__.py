"""Rewiring: genes whose correlations with other genes differ between two groups, whatever their mean and spread do."""

import numpy as np

from genesift.compute import Array, generator, slices, spread
from genesift.messages import counted, note
from genesift.methods.dedc.groups import nuisance, require_correlatable, require_genes
from genesift.methods.rewiring.modules import modules
from genesift.methods.rewiring.profiles import GENES_PER_PIECE, common_patterns, profiles
from genesift.model import Fit, GeneSets, Outcome, Question
from genesift.stats.pvalues import ALPHA, adjust, best_first

PATTERNS = 64
SHARPNESS = 0.3  # near 0 a gene's evidence is its mean z squared over the patterns; at 0.5 nearly its largest
SHUFFLES = (50, 400)  # the fewest and the most
SHUFFLED_GENES = 400_000  # genes x shuffles, within those limits
HIGHEST_R = 0.999


def _changes(shared: tuple[Array, Array, Array], rows: slice) -> tuple[Array, Array]:
    """For some genes: the Fisher z of each pattern under the real labels, and the log evidence under each labelling."""
    scores, patterns, labellings = shared
    columns = np.ascontiguousarray(scores[rows].T)
    sizes = labellings[0].sum(), (~labellings[0]).sum()
    products, squares = patterns @ columns, np.einsum("ij,ij->j", columns, columns)
    scale, evidence = np.float32(sum(1 / (size - 2) for size in sizes) ** -0.5), []
    for first in labellings[::-1]:
        part = columns[first]
        inside, inside_squares = patterns[:, first] @ part, np.einsum("ij,ij->j", part, part)
        z = scale * (
            _fisher(inside, patterns[:, first], inside_squares)
            - _fisher(products - inside, patterns[:, ~first], squares - inside_squares)
        )
        mean = np.expm1(np.minimum(SHARPNESS * z * z, 80)).mean(axis=0)
        evidence.append(np.log(np.log1p(mean) + 1e-12))
    return z.T, np.array(evidence[::-1])


def _fisher(products: Array, patterns: Array, squares: Array) -> Array:
    r = products / np.maximum(np.linalg.norm(patterns, axis=1), 1e-6)[:, None] / np.sqrt(np.maximum(squares, 1e-6))
    return np.arctanh(np.clip(r, -HIGHEST_R, HIGHEST_R, out=r), out=r)


def _tested(scores: Array, cases: int, seed: int) -> tuple[Array, Array, float]:
    """Genes x patterns of z, each gene's p-value, and that of all genes together."""
    rng, is_case = generator(seed, 21), np.arange(scores.shape[1]) < cases
    patterns = common_patterns(scores, PATTERNS, rng)  # found without the labels, so shuffles need not find them anew
    shuffles = int(np.clip(SHUFFLED_GENES // len(scores), *SHUFFLES))
    labellings = np.array([is_case, *(rng.permutation(is_case) for _ in range(shuffles))])
    pieces = spread(_changes, (scores, patterns, labellings), slices(len(scores), GENES_PER_PIECE), "Rewiring")
    evidence = np.hstack([piece for _, piece in pieces])
    overall = evidence.mean(axis=1)
    evidence -= evidence[1:].mean(axis=0)
    # A shuffle is part of the mean that it is measured from, and the real labels are not.
    null = np.sort(evidence[1:], axis=None) * np.sqrt((shuffles + 1) / (shuffles - 1))
    pvalue = (len(null) - np.searchsorted(null, evidence[0]) + 1) / (len(null) + 1)
    return np.vstack([z for z, _ in pieces]), pvalue, float((overall >= overall[0]).mean())


def _effect(shared: tuple[Array, Array], rows: slice) -> Array:
    scores, gram = shared
    return np.einsum("ij,ij->i", scores[rows] @ gram, scores[rows])


def effects(scores: Array, cases: int) -> Array:
    """The root mean square, over all other genes, of the change in correlation. No genes x genes array is made."""
    weights = np.where(np.arange(scores.shape[1]) < cases, 1 / cases, -1 / (scores.shape[1] - cases))
    gram = (scores.T @ scores * np.outer(weights, weights)).astype(np.float32)
    sums = np.concatenate(spread(_effect, (scores, gram), slices(len(scores), GENES_PER_PIECE)))
    return np.sqrt(np.maximum(sums.astype(float), 0) / (len(scores) - 1))


def rewiring(fit: Fit, question: Question, sets: GeneSets | None = None, seed: int = 0) -> Outcome:
    """Test each gene for changed correlations, and group those that changed alike. `sets` name the groups."""
    fit, question = fit.two_groups(question, "Co-expression")
    require_correlatable(question)
    genes, sides = fit.genes, (question.is_case, ~question.is_case)
    groups, removed = list(map(np.flatnonzero, sides)), [nuisance(question, side) for side in sides]
    scores, rows = profiles(fit.values, fit.counts, groups, removed, seed)
    if dropped := len(genes) - len(rows):
        note(f"Rewiring: {counted(dropped, 'gene')} left out for missing values, or as too low or constant in a group.")
    require_genes(len(rows))
    genes, cases = genes.take(rows), len(groups[0]) - removed[0].shape[1]
    z, pvalue, overall = _tested(scores, cases, seed)
    # Genes share their noise, so none passes unless all together do.
    effect, padj = effects(scores, cases), np.maximum(adjust(pvalue), overall)
    found = np.flatnonzero(padj < ALPHA)
    found = found[np.argsort(-effect[found], kind="stable")]
    module, described = modules(genes.labels, scores, cases, found, z[found], sets, seed)
    table = genes.frame(effect=effect, pvalue=pvalue, padj=padj, module=module)
    return Outcome(
        {"rewired": best_first(table, padj >= ALPHA, -effect), "rewired_modules": described},
        facts={"rewiring": {"genes": len(genes), "rewired": len(found), "pvalue": overall}},
    )
