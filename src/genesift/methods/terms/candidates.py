"""New candidate genes, and how well the same procedure recovers the user's own genes."""

import numpy as np
import pandas as pd

from genesift.compute import Array, generator
from genesift.messages import warn
from genesift.methods.terms import weights
from genesift.methods.terms.features import Features
from genesift.model import GeneSets, Network, Outcome
from genesift.stats.two_sample import auroc

FOLDS = 5
TOP = 100
LISTED = 500
REASONS = 3
MODEL, WALK, DEGREE = "genesift", "random walk", "degree alone"


def predict(features: Array) -> Array:
    """One hidden layer. The score orders genes; it is no probability."""
    hidden = np.maximum(features @ np.array(weights.HIDDEN) + np.array(weights.HIDDEN_BIAS), 0)
    return hidden @ np.array(weights.OUTPUT)


def cross_validate(features: Features, known: Array, folds: Array) -> pd.DataFrame:
    """Hide each fold of the known genes in turn, and rank it among all genes but the remaining known ones."""
    held = np.zeros((len(features.degree), folds.max() + 1), dtype=bool)
    held[known, folds] = True
    seeds = held.any(axis=1, keepdims=True) & ~held
    degree = np.repeat(features.degree[None], held.shape[1], axis=0)
    rows = []
    for method, scores in {
        MODEL: predict(features.of(seeds)),
        WALK: features.walk(seeds, 0.5, 30).T,
        DEGREE: degree,
    }.items():
        areas, recalls = [], []
        for score, training, hidden in zip(scores, seeds.T, held.T):
            areas.append(auroc(score[~training], hidden[~training]))
            recalls.append(hidden[~training][np.argsort(-score[~training], kind="stable")[:TOP]].sum() / hidden.sum())
        rows.append((method, np.mean(areas), np.std(areas, ddof=1) / np.sqrt(len(areas)), np.mean(recalls)))
    return pd.DataFrame(rows, columns=["method", "auroc", "auroc_se", "recall_top100"])


def _reasons(genes: Array, known: Array, network: Network, best_terms: GeneSets) -> pd.DataFrame:
    links, terms = network.neighbours[genes][:, known], best_terms.members.T.tocsr()[genes]
    terms.sort_indices()
    rows = []
    for row in range(len(genes)):
        near = sorted(network.genes[known[links.indices[links.indptr[row] : links.indptr[row + 1]]]])
        named = list(best_terms.names[terms.indices[terms.indptr[row] : terms.indptr[row + 1]][:REASONS]])
        more = f" and {len(near) - 5} more known genes" if len(near) > 5 else ""
        parts = [f"linked to {', '.join(near[:5])}{more}"] * bool(near) + [f"in {'; '.join(named)}"] * bool(named)
        because = "; ".join(parts) or "near the known genes in the network, or annotated like them"
        rows.append((because, ";".join(near), ";".join(name.replace(";", ",") for name in named)))
    return pd.DataFrame(rows, columns=["because", "known_neighbours", "terms"])


def candidates(known: Array, network: Network, sets: GeneSets, best_terms: GeneSets, seed: int) -> Outcome:
    """Candidates, and the cross-validated accuracy. `known` holds places in the network."""
    features = Features(network.neighbours, sets.members)
    accuracy = cross_validate(features, known, generator(seed, 6).permutation(len(known)) % FOLDS)
    model, degree = (accuracy.set_index("method").loc[name] for name in (MODEL, DEGREE))
    better = bool(model["auroc"] - degree["auroc"] > model["auroc_se"])
    if not better:
        warn(
            f"For this gene list the candidates are no better than picking well-connected genes (AUROC "
            f"{model['auroc']:.2f} against {degree['auroc']:.2f}), so do not rely on them."
        )
    is_known = np.isin(np.arange(len(network.genes)), known)
    scores = predict(features.of(is_known[:, None]))[0]
    order = np.argsort(-scores, kind="stable")
    order = order[~is_known[order]]
    top = order[:LISTED]
    table = pd.DataFrame(
        {"gene": network.genes[top], "score": scores[top], "degree": features.degree[top].astype(np.int64)}
    )
    table = pd.concat([table, _reasons(top, known, network, best_terms)], axis=1)
    return Outcome(
        {"candidates": table, "candidates_accuracy": accuracy}, facts={"candidates": {"better_than_degree": better}}
    )
