"""Train the model behind candidates.tsv, and write its weights into the source tree.

    GENESIFT_TEST_DATA=... python -m scripts.train_candidate_model

The diseases that accuracy is reported on play no part. Diseases that resemble one of them are left out,
and their genes are removed from every training list and from the negatives. A third of the training
diseases is used only to choose the width of the hidden layer.
"""

from pathlib import Path

import numpy as np
from sklearn.neural_network import MLPClassifier

from benchmarks.diseases import held_out, network_and_sets, other_diseases
from genesift.methods.terms.features import NAMES, Features

TARGET = Path(__file__).resolve().parent.parent / "src/genesift/methods/terms/weights.py"
FOLDS = 5
NEGATIVES = 400  # per fold: at random, and as many again from the top of the walk, where errors cost most
MOST_SHARED = 0.2


def training_lists(network):
    reported = [set(genes["place"]) for _, genes in held_out(network).groupby("disease")]
    excluded = set().union(*reported)
    lists = set()
    for _, genes in other_diseases(network).groupby("disease"):
        genes = set(genes["place"])
        distinct = all(len(genes & other) < MOST_SHARED * min(len(genes), len(other)) for other in reported)
        if distinct and 10 <= len(genes - excluded) <= 150:
            lists.add(tuple(sorted(genes - excluded)))
    return sorted(lists), np.isin(np.arange(len(network.genes)), list(excluded))


def examples(features, genes, excluded, rng):
    held = np.zeros((len(excluded), FOLDS), dtype=bool)
    held[list(genes), rng.permutation(len(genes)) % FOLDS] = True
    known = held.any(axis=1)
    pool = np.flatnonzero(~known & ~excluded)
    for values, positive in zip(features.of(known[:, None] & ~held), held.T):
        hard = pool[
            np.argsort(-(values[pool, NAMES.index("walk")] + values[pool, NAMES.index("similarity")]))[:NEGATIVES]
        ]
        easy = rng.choice(np.setdiff1d(pool, hard), NEGATIVES, replace=False)
        rows = np.concatenate([np.flatnonzero(positive), hard, easy])
        weights = np.where(np.isin(rows, easy), len(pool) / NEGATIVES, 1.0)
        yield np.column_stack([values[rows], positive[rows], np.where(positive[rows], 2000 / len(genes), weights)])


def fitted(rows, width):
    mean, sd = rows[:, :-2].mean(axis=0), rows[:, :-2].std(axis=0)
    model = MLPClassifier((width,), alpha=0.1, batch_size=2000, learning_rate_init=0.005, max_iter=80, random_state=0)
    model.fit((rows[:, :-2] - mean) / sd, rows[:, -2], sample_weight=rows[:, -1] / rows[:, -1].mean())
    hidden = model.coefs_[0] / sd[:, None]
    return hidden, model.intercepts_[0] - mean @ hidden, model.coefs_[1][:, 0], model.intercepts_[1][0]


def loss(weights, rows):
    hidden, bias, output, intercept = weights
    odds = np.maximum(rows[:, :-2] @ hidden + bias, 0) @ output + intercept
    return np.average(np.logaddexp(0, np.where(rows[:, -2], -odds, odds)), weights=rows[:, -1])


def main():
    network, sets = network_and_sets()
    features, rng = Features(network.neighbours, sets.members), np.random.default_rng(0)
    lists, excluded = training_lists(network)
    rows = [np.vstack(list(examples(features, genes, excluded, rng))) for genes in lists]
    choosing, learning = np.vstack(rows[::3]), np.vstack([part for n, part in enumerate(rows) if n % 3])
    losses = {width: loss(fitted(learning, width), choosing) for width in (4, 8, 16)}
    print(f"{len(lists)} training diseases; loss by width: {losses}")
    hidden, bias, output, _ = fitted(np.vstack(rows), min(losses, key=losses.get))
    TARGET.write_text(
        '"""The candidate model, as scripts/train_candidate_model.py wrote it. HIDDEN has a row per feature."""\n\n'
        f"# fmt: off\nHIDDEN = [\n{''.join(f'    {row},{chr(10)}' for row in np.round(hidden, 3).tolist())}]\n"
        f"HIDDEN_BIAS = {np.round(bias, 3).tolist()}\nOUTPUT = {np.round(output, 3).tolist()}\n"
    )


if __name__ == "__main__":
    main()
