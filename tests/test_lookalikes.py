"""Files that look like one thing and hold another. Each gives the answer of its clean twin, or names its cause."""

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

import genesift
from benchmarks import simulated
from genesift import InputError
from genesift.io.gene_list import read_gene_list
from genesift.io.network import read_networks
from genesift.io.ranking import read_ranking
from genesift.io.sheet import read_sheet, short_names
from tests.helpers import said, written

GENES, P = simulated.genes(120), np.geomspace(1e-6, 0.9, 120)
CHANGE, NOISE = np.resize([1, -1], 120) * np.linspace(3, 0.1, 120), np.random.default_rng(0).random(120)


def _gaps(values):
    return np.random.default_rng(0).random(values.shape) < 0.03


@pytest.mark.parametrize(
    "saved",
    [
        lambda logs: (2**logs).div((2**logs).iloc[:, 8:].mean(axis=1), axis=0),
        lambda logs: 100 * (2**logs).div((2**logs).sum(axis=1), axis=0),
        lambda logs: (2 ** (logs + 14)).mask(_gaps(logs), 1),
        lambda logs: logs.mask(_gaps(logs), -999),
        lambda logs: (100 * 2**logs / (2**logs).sum()).map("{:.6f}%".format),
    ],
    ids=["folds of the controls", "rows that sum to 100", "1 for missing", "-999 for missing", "percent signs"],
)
def test_ratios_and_codes_for_gaps_keep_their_fold_changes(saved, tmp_path):
    logs, options = simulated.study(1000, 8, 8, counts=False, shift=-2.0)
    found = genesift.de(written(tmp_path / "a.tsv", saved(logs).to_csv(sep="\t")), **options).de.set_index("gene")
    assert len(found) == 1000
    assert found["log2fc"][logs.index[:40]].mean() == pytest.approx(-2, abs=0.2)
    assert found["log2fc"].drop(logs.index[:40]).abs().max() < 1.5


def test_logs_around_1_are_no_ratios_and_mostly_empty_samples_no_copies(small):
    logs, options = simulated.study(1000, 4, 4, counts=False)
    assert genesift.de(logs.clip(0) / 7, **options).facts["de"]["scale"] == "log"
    panel = small[0].head(60).reindex(simulated.genes(1900), fill_value=0)
    assert len(genesift.de(panel, **small[1]).de) == 60


def test_summaries_beside_the_samples_and_genes_are_neither(small):
    counts = small[0]
    wider = counts.assign(Mean_case=counts.iloc[:, :4].mean(axis=1), Max=counts.max(axis=1))
    assert genesift.de(wider).sample_checks["sample"].tolist() == list(counts.columns)
    longer = pd.concat([counts, pd.DataFrame({"Median": counts.median(), "Age": 40 + np.arange(8)}).T])
    assert genesift.de(longer, **small[1]).de["gene"].tolist() == genesift.de(counts, **small[1]).de["gene"].tolist()


def test_a_copy_with_a_few_cells_changed_is_a_copy(small):
    counts = small[0].assign(s3=np.where(np.arange(400) % 80, small[0]["s2"], small[0]["s3"]))
    with pytest.raises(InputError, match="s3 is a copy of s2"):
        genesift.de(counts, **small[1])


def test_the_folders_in_sample_names_reach_no_result(small, tmp_path):
    counts = small[0].rename(columns="/home/someone/bams/{}.bam".format)
    genesift.de(counts, **small[1], out=tmp_path)
    for name in ("run.json", "report.html", "sample_checks.tsv"):
        assert "s0.bam" in (text := (tmp_path / name).read_text("utf-8")) and "someone" not in text
    assert short_names([f"/home/someone/{name}/out.bam" for name in "ab"]) == ["a/out.bam", "b/out.bam"]
    assert short_names(["KO/1", "WT/2"]) == ["KO/1", "WT/2"]


def test_a_sheet_with_its_groups_above_its_samples_or_written_once(small, tmp_path):
    sheet = small[1]["samples"]
    across = written(tmp_path / "sheet.tsv", sheet[["group", "sample"]].T.to_csv(sep="\t", header=False))
    found = genesift.de(small[0], samples=across, contrast=simulated.CONTRAST)
    pd.testing.assert_frame_equal(found.de, genesift.de(small[0], **small[1]).de)
    gappy = sheet.assign(group=sheet["group"].mask(sheet["sample"] == "s1", ""))
    assert "'group' is empty for s1" in said(genesift.de(small[0], samples=gappy, contrast=simulated.CONTRAST))


@pytest.mark.parametrize(
    "columns",
    [
        {"p-value(Diet)": NOISE, "p-value(KO vs. WT)": P, "Ratio(KO vs. WT)": 2**CHANGE},
        {"Absolute AVG Log2 Ratio": abs(CHANGE), "AVG Log2 Ratio": CHANGE, "Pvalue": P},
        {"Exp. q-value: Combined": NOISE, "Abundance Ratio: (KO)": 2**CHANGE, "Abundance Ratio Adj. P-Value: (KO)": P},
        {"logFC_dex": CHANGE, "adj.P.Val": P, "FDR_dex_x_cell": NOISE},
    ],
    ids=["Partek", "Spectronaut", "Proteome Discoverer", "a further test"],
)
def test_the_test_that_belongs_to_the_fold_change_is_taken(columns):
    found = read_ranking(pd.DataFrame({"gene": GENES} | columns))
    np.testing.assert_allclose(found["log2fc"], CHANGE)
    np.testing.assert_allclose(found.get("pvalue", found.get("padj")), P)


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"pval": P, "sigma_sq": NOISE - 0.5}, "'sigma_sq' does not follow"),
        ({"Fold change": 2 ** abs(CHANGE), "Higher in": np.where(CHANGE > 0, "KO", "WT"), "P": P}, "'Higher in'"),
        ({"logFC_6h": CHANGE, "p_6h": P, "logFC_24h": 2 * CHANGE, "p_24h": P / 2}, "side by side"),
    ],
)
def test_a_table_without_one_direction_is_no_ranking(columns, cause):
    with pytest.raises(InputError, match=cause):
        read_ranking(pd.DataFrame({"gene": GENES} | columns))


@pytest.mark.parametrize(
    "columns",
    [
        {"Ranking": np.arange(1, 121), "correlation": CHANGE},
        {"z": CHANGE, "pval": CHANGE.argsort().argsort() / 120},
        {"logFC": abs(CHANGE), "t": abs(CHANGE), "P": P, "strand": np.resize(["+", "-"], 120)},
    ],
    ids=["places", "one-sided p", "only genes that rose"],
)
def test_sound_rankings_keep_their_scores(columns):
    np.testing.assert_allclose(abs(read_ranking(pd.DataFrame({"gene": GENES} | columns))["score"]), abs(CHANGE))


def test_a_row_of_totals_and_exponents_with_a_point_spoil_no_table(tmp_path):
    text = "gene;logFC;pvalue\nA;1,5;1.2e-05\nB;-0,5;0,25\nC;0,1;0,9\nTotal;1,1;1,15\n"
    assert read_ranking(written(tmp_path / "de.csv", text))["pvalue"].tolist() == [1.2e-5, 0.25, 0.9]


def test_tables_under_titles_of_their_own_are_not_pooled(tmp_path):
    table = pd.DataFrame({"gene": GENES, "logFC": CHANGE, "pvalue": P})
    text = f"6 h\n{table[:60].to_csv(index=False)}\n24 h\n{table[60:].to_csv(index=False)}"
    with pytest.raises(InputError, match="another starts at '24 h'"):
        read_ranking(written(tmp_path / "both.csv", text))


@pytest.mark.parametrize(
    ("title", "labels", "count"),
    [
        ("call", ["Up", "Down", *["NotSig"] * 4], 40),
        ("KOvsWT", [1, -1, 0, 0, 0, 0], 40),
        ("DE", ["yes", "yes", "no"], 80),
        ("Signal_peptide", ["yes", "no", "no"], 120),
        ("Upregulated", [True, False], 120),
        ("Upregulated in", ["Tumor", "Normal"], 120),
        ("CNV", [1, -1, 0], 120),
    ],
)
def test_a_list_is_the_rows_that_are_marked_as_changed(title, labels, count):
    assert len(read_gene_list(pd.DataFrame({"gene": GENES, title: np.resize(labels, 120)}))) == count


@pytest.mark.parametrize(
    "text", [' [1] "A1" "B1" "C1"\n [4] "D1" "E1" "F1"\n', "A1/B1/C1/D1/E1/F1", "A1、B1、C1、D1、E1、F1"]
)
def test_lists_as_programs_print_them(tmp_path, text):
    assert list(read_gene_list(written(tmp_path / "genes.txt", text))) == ["A1", "B1", "C1", "D1", "E1", "F1"]


@pytest.mark.parametrize("marked", ["'{}", "{}*", "{}.", "{}-mRNA"])
def test_marks_on_symbols_hide_no_gene(human_ranking, marked):
    sets = {"some": list(human_ranking.index[:30])}
    assert genesift.gsea(human_ranking.rename(marked.format), sets=sets).gsea["size"].tolist() == [30]


def test_a_gene_followed_by_all_its_terms(tmp_path):
    text = "".join(f"g{n}\tGO:9000001" + "\tGO:9000002" * (n % 2) + "\n" for n in range(40))
    found = genesift.gsea(simulated.ranking(200), sets=written(tmp_path / "wego.txt", text), map_ids=False).gsea
    assert dict(zip(found["set"], found["size"])) == {"GO:9000001": 40, "GO:9000002": 20}


@pytest.mark.parametrize(
    "columns",
    [
        {"Target gene": "B", "TF": "A", "sign": -1},
        {"Kinase": "A", "TF": "B", "sign": -1},
        {"Drug target": "A", "Downstream gene": "B", "effect": "inhibits stabilization"},
        {"Gene": "B", "Regulator": "A", "sign": -1},
        *({"source": "A", "target": "B", "effect": word} for word in ("reduces", "destabilizes", "⊣")),
    ],
)
def test_who_inhibits_whom(columns):
    network = read_networks([pd.DataFrame([columns])], 0)[0]
    assert [*network.genes[network.source], *network.genes[network.target], *network.sign] == ["A", "B", -1]


def test_numbered_kinds_of_arrow_are_no_signs():
    with pytest.raises(InputError, match="codes, not signs"):
        read_networks([pd.DataFrame({"source": ["A", "B"], "target": "C", "effect": [1, 2]})], 0)


def test_cells_merged_down_a_column_count_in_each_row(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "samples.xlsx") as book:
        sheet = book.add_worksheet()
        for cells, text in {"B2:B3": "sample", "C2:C3": "condition", "C4:C6": "control", "C7:C9": "treated"}.items():
            sheet.merge_range(cells, text)
        sheet.write_column("B4", list("abcdef"))
    found = read_sheet(tmp_path / "samples.xlsx", ["condition"])
    assert found.to_dict("list") == {"sample": list("abcdef"), "condition": ["control"] * 3 + ["treated"] * 3}


def test_a_table_without_any_set_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"pairs\.txt: no set with genes"):
        genesift.gsea(simulated.ranking(200), sets=written(tmp_path / "pairs.txt", "set\tgene\n\tg0\n\tg1\n"))
