import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

import genesift
from benchmarks import real, simulated
from genesift.knowledge import builtin
from genesift.methods.redundancy import representatives
from genesift.model import Question
from genesift.stats.linear import estimate, moderated
from genesift.stats.sample_test import log_p_samples
from tests.helpers import reference, said


@pytest.mark.real
def test_matches_fgsea():
    found = genesift.gsea(
        real.STUDIES / "rankings/naive.vs.th1.rnk", sets=real.STUDIES / "rankings/mouse.reactome.gmt", map_ids=False
    ).gsea
    both = reference("th1_fgsea.tsv.gz").merge(found, on="set")
    assert len(both) == len(found) == 586
    np.testing.assert_allclose(both["es_x"], both["es_y"], atol=1e-9, rtol=0)
    np.testing.assert_allclose(both["nes_x"], both["nes_y"], rtol=0.03)
    assert both["leading_edge_x"].tolist() == both["leading_edge_y"].tolist()
    assert np.log2(both["pvalue_x"] / both["pvalue_y"]).std() < 0.25


@pytest.mark.real
@pytest.mark.parametrize(("study", "least"), [(real.IFNG, 70), (real.NHBE, 40)])
def test_real_contrasts_keep_their_pathways(study, least):
    assert (genesift.gsea(study[0], **study[1], sets=[real.HALLMARK, real.KEGG]).gsea["tier"] == 1).sum() >= least


AWKWARD = {
    "one-sided": np.abs,
    "nearly one-sided": lambda scores: scores + 2.5,
    "heavy ties": np.round,
    "mostly zeros": lambda scores: scores.where(scores.abs() > 2, 0),
    "one huge score": lambda scores: scores.mask(scores == scores.max(), 1e7),
}


@pytest.mark.parametrize("form", AWKWARD.values(), ids=AWKWARD)
def test_awkward_rankings_get_a_p_value_for_every_set(form):
    ranking = form(simulated.ranking(1500))
    order = list(ranking.sort_values().index)
    sets = simulated.sets(1500, 30) | {
        "top": list(ranking.nlargest(40, keep="all").index),
        "bottom": order[:150],
        "tiny": order[-1:],
        "nearly top": order[-45:-5],
    }
    table = genesift.gsea(ranking, sets=sets, min_size=1).gsea.set_index("set")
    assert np.isfinite(table[["es", "nes", "pvalue"]]).all().all()
    assert table["pvalue"].between(0, 1, "right").all()
    assert table["es"]["top"] == pytest.approx(1)
    assert table["pvalue"]["top"] < 0.1


def test_the_very_top_has_the_chance_of_one_set():
    ranking = pd.Series(np.linspace(3, -2.9, 200), simulated.genes(200))
    found = genesift.gsea(ranking, sets={"top": list(ranking.index[:20])}).gsea.iloc[0]
    assert found["es"] == pytest.approx(1)
    assert found["pvalue"] == pytest.approx(2 / 1.6136e27, rel=0.1)  # 200 choose 20, and about half are positive


def test_tables_depend_on_neither_row_order_nor_threads():
    ranking, sets = simulated.ranking(1000).round(1), simulated.sets(1000, 60)
    first = genesift.gsea(ranking, sets=sets, threads=1).gsea
    pd.testing.assert_frame_equal(
        genesift.gsea(ranking.sample(frac=1, random_state=0), sets=sets, threads=3).gsea, first, check_exact=True
    )
    assert not genesift.gsea(ranking, sets=sets, seed=1).gsea["pvalue"].equals(first["pvalue"])


def test_correlated_genes_fool_the_gene_test_but_not_the_sample_test():
    sets, tiers = simulated.sets(1200, 60, largest=80), []
    for seed in range(12):
        matrix, options = simulated.study(1200, 5, 5, seed)
        tiers.append(genesift.gsea(matrix, **options, sets=sets).gsea["tier"])
    assert sum(tier.notna().any() for tier in tiers) >= 11
    assert sum((tier == 1).any() for tier in tiers) <= 2


def test_a_planted_set_is_in_tier_1_with_samples_and_tier_2_without(small, small_sets):
    result = genesift.gsea(small[0], **small[1], sets=small_sets)
    top = result.gsea.iloc[0]
    assert (top["set"], top["tier"], top["pvalue"]) == ("set0", 1, max(top["p_genes"], top["p_samples"]))
    assert genesift.gsea(result.de, sets=small_sets).gsea.set_index("set")["tier"]["set0"] == 2


def test_a_sets_p_values_do_not_depend_on_the_other_collections():
    matrix, options = simulated.study(6000, 4, 4, shift=1.0)
    hallmarks = builtin.collection("hallmark")
    matrix.index = pd.unique(np.append(hallmarks.genes[hallmarks.members.indices], hallmarks.genes))[:6000]
    alone, beside = (genesift.gsea(matrix, **options, sets=["hallmark", *more]).gsea for more in ([], ["reactome"]))
    both = alone.merge(beside, on="set")
    assert (both["p_samples_x"] < 1).sum() > 25
    np.testing.assert_allclose(both[["p_samples_x", "p_genes_x"]], both[["p_samples_y", "p_genes_y"]], rtol=1e-6)


def test_paper_mode_uses_1000_permutations_and_says_it_is_uncalibrated(small, small_sets):
    result = genesift.gsea(small[0], **small[1], sets=small_sets | {"pair": ["g0", "g1"]}, paper=True)
    np.testing.assert_allclose(result.gsea["pvalue"] * 1000, (result.gsea["pvalue"] * 1000).round())
    assert result.gsea["pvalue"].min() == pytest.approx(0.001)
    assert "pair" in set(result.gsea["set"])
    assert "uncalibrated" in said(result)


def test_near_duplicates_fold_under_the_best():
    rows = np.zeros((4, 40), dtype=bool)
    rows[0, :10] = rows[1, 1:11] = rows[2, 8:30] = rows[3, 10:30] = True
    assert representatives(np.array(list("abcd")), sparse.csr_array(rows)).tolist() == list("aacc")


def test_ora_is_the_hypergeometric_test_within_the_background():
    genes = simulated.genes(100)
    result = genesift.ora([*genes[:10], "elsewhere"], background=list(genes), sets={"a": [*genes[4:24], "unmeasured"]})
    row = result.ora.iloc[0]
    assert (row["size"], row["overlap"], row["expected"], row["tier"]) == (20, 6, 2.0, 2)
    assert row["pvalue"] == pytest.approx(stats.hypergeom.sf(5, 100, 20, 10))
    assert "elsewhere" in said(result)
    with pytest.raises(genesift.InputError, match="--background"):
        genesift.ora(list(genes))


@pytest.mark.parametrize(("per_group", "prior_df", "total_df"), [(3, 6, 10), (4, 6, 12)])
def test_in_a_small_study_sets_that_share_their_noise_do_not_vouch_for_each_other(per_group, prior_df, total_df):
    is_case = np.arange(2 * per_group) < per_group
    scores = np.tile(np.random.default_rng(0).normal(size=len(is_case)) + 6 * is_case, (100, 1))
    design, ones = Question.between(is_case), np.ones(len(scores))
    log_p = log_p_samples(scores, design, lambda _: scores, ones, ones)
    t = moderated(estimate(scores, design), ones, prior_df)[0]
    np.testing.assert_allclose(log_p, np.log(2) + stats.t.logsf(t, total_df))
