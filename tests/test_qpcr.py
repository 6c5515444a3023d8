import numpy as np
import pandas as pd
import pytest
from scipy import stats

import genesift
from tests.helpers import said, written

WIDE = pd.DataFrame(
    {
        "sample": ["c1", "c2", "c3", "t1", "t2", "t3"],
        "group": ["control"] * 3 + ["treated"] * 3,
        "GAPDH": [18.0, 19, 18.5, 18, 20, 19],
        "ACTB": [16.0, 17, 16.5, 16, 18, 17],
        "IL6": [27.1, 27.9, 27.5, 25.2, 26.8, 26],
        "TP53": [24.0, 25.2, 24.3, 25, 27.1, 25.9],
    }
)
LONG = WIDE.melt(["sample", "group"], var_name="Target Name", value_name="CT")
REFERENCES = ["GAPDH", "actb"]


def test_fold_change_and_test():
    table = genesift.qpcr(WIDE, reference=REFERENCES).qpcr.set_index("gene")
    delta = WIDE["IL6"] - WIDE[["GAPDH", "ACTB"]].mean(axis=1)
    assert table["fold_change"].to_dict() == pytest.approx({"IL6": 4, "TP53": 0.5})
    assert table["pvalue"]["IL6"] == pytest.approx(stats.ttest_ind(delta[:3], delta[3:]).pvalue)
    assert table["sd_case"]["IL6"] == pytest.approx((2 ** (10 - delta[3:])).std())


def test_every_layout_gives_one_answer(tmp_path):
    expected, sheet = genesift.qpcr(WIDE, reference=REFERENCES).qpcr, WIDE[["sample", "group"]]
    replicates = pd.concat([LONG.assign(CT=LONG["CT"] + step, Well=f"A{n}") for n, step in enumerate((-0.1, 0.1))])
    export = written(tmp_path / "run.csv", "Block Type;96\n\n" + replicates.to_csv(index=False, sep=";", decimal=","))
    by_gene = WIDE.drop(columns="group").set_index("sample").T.rename_axis("gene")
    for found in (
        genesift.qpcr(export, reference=REFERENCES),
        genesift.qpcr(by_gene, reference=REFERENCES, samples=sheet),
    ):
        pd.testing.assert_frame_equal(found.qpcr, expected)


def test_the_gene_cp_is_no_column_of_crossing_points():
    table = genesift.qpcr(WIDE.rename(columns={"IL6": "CP"}), reference=REFERENCES).qpcr
    assert table.set_index("gene")["fold_change"]["CP"] == pytest.approx(4)


def test_replicate_wells_side_by_side():
    table = LONG.assign(Ct1=LONG["CT"] - 0.1, Ct2=LONG["CT"] + 0.1).drop(columns="CT")
    pd.testing.assert_frame_equal(*(genesift.qpcr(cts, reference=REFERENCES).qpcr for cts in (table, WIDE)))


def test_controls_called_ct_and_a_ct_of_40_among_later_ones():
    cts = pd.DataFrame(
        [[18.0] * 6, [39.8, 40, 40.2, 41.5, 42, 42.5]], ["GAPDH", "IL6"], ["CT1", "CT2", "CT3", "a", "b", "c"]
    )
    sheet = pd.DataFrame({"sample": cts.columns, "group": WIDE["group"]})
    assert genesift.qpcr(cts.rename_axis("gene"), reference="GAPDH", samples=sheet).qpcr["log2fc"][0] == pytest.approx(
        -2
    )


def test_a_sample_without_template_is_no_replicate():
    water = pd.DataFrame([("NTC", "control", 35.2, 34.1, 38.0, 37.5)], columns=WIDE.columns)
    table = genesift.qpcr(pd.concat([WIDE, water], ignore_index=True), reference=REFERENCES).qpcr
    assert table.set_index("gene")["fold_change"].to_dict() == pytest.approx({"IL6": 4, "TP53": 0.5})


@pytest.mark.parametrize("word", ["Undetermined", "n.d.", ">40", "40"])
def test_an_undetermined_replicate_is_counted_and_left_out(tmp_path, word):
    extra = pd.DataFrame([("c1", "control", "IL6", word)], columns=LONG.columns)
    result = genesift.qpcr(
        written(tmp_path / "ct.csv", pd.concat([LONG, extra]).to_csv(index=False)), reference=REFERENCES
    )
    assert result.qpcr.set_index("gene").loc["IL6", ["fold_change", "undetermined"]].tolist() == pytest.approx([4, 1])


def _cts(**genes):
    names = [f"{group}{n}" for group in "ct" for n in range(6)]
    steady = 20 + np.resize([0, 0.2, -0.1], 12)
    return pd.DataFrame({"sample": names, "group": ["control"] * 6 + ["treated"] * 6, "GAPDH": steady, **genes})


def test_a_gene_that_vanishes_from_most_cases_has_gone_down():
    cts = _cts(IL6=[30, 30.2, 29.8, 30.1, 30.3, 29.9, 28.6, 28.8, *["Undetermined"] * 4])
    row = genesift.qpcr(cts, reference="GAPDH").qpcr.iloc[0]
    assert row["log2fc"] == pytest.approx(30.05 - (28.6 + 28.8 + 4 * 40) / 6)
    assert row[["n_case", "n_control", "undetermined"]].tolist() == [2, 6, 4]


def test_reference_genes_that_move_apart_are_not_averaged():
    noise = np.resize([0.1, 0, -0.1, 0.05], 12)
    cts = _cts(ACTB=18 + noise - 2 * (np.arange(12) >= 6), B2M=22 - noise, IL6=25 + noise)
    with pytest.raises(genesift.InputError, match=r"ACTB and GAPDH move 4\.\d-fold apart"):
        genesift.qpcr(cts, reference=["GAPDH", "ACTB"])
    result = genesift.qpcr(cts, reference=["GAPDH", "ACTB", "B2M"])
    assert result.qpcr.set_index("gene")["fold_change"]["IL6"] == pytest.approx(1, abs=0.05)
    assert "ACTB moves" in said(result)


def test_signs_are_compared_with_sequencing(tmp_path):
    sequencing = pd.DataFrame(
        {"gene": ["ENSG00000136244", "ENSG00000141510"], "log2fc": [1.5, 0.4], "pvalue": [0.01, 0.2]}
    )
    result = genesift.qpcr(WIDE, reference=REFERENCES, sequencing=sequencing, out=tmp_path)
    assert result.qpcr.set_index("gene")["agrees"].to_dict() == {"IL6": "yes", "TP53": "no"}
    assert "1 moved the same way in sequencing, and 1 the opposite" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("table", "reference", "cause"),
    [
        (WIDE, "B2M", "B2M is not in the Ct table"),
        (LONG.assign(**{"Target Name": ""}), "GAPDH", "no well has a sample, a gene and a Ct"),
        (WIDE, (), "needs --reference"),
        (WIDE.replace({"control": "a"}), "GAPDH", "--contrast"),
        (LONG.replace({"t1": "c1"}), "GAPDH", "wells of sample 'c1' differ"),
    ],
)
def test_refusals(table, reference, cause):
    with pytest.raises(genesift.InputError, match=cause):
        genesift.qpcr(table, reference=reference)


def test_an_export_of_several_sections_with_an_omitted_well(tmp_path):
    wells = pd.concat([LONG.assign(Omit="false"), LONG.tail(1).assign(CT=35.0, Omit="true")])
    setup = "[Sample Setup]\nWell\tSample Name\n" + "".join(f"{n}\tc1\n" for n in range(96))
    text = (
        f"* Chemistry = SYBR\n\n{setup}\n[Results]\n" + wells.to_csv(sep="\t", index=False) + "\n[Melt Curve]\n1\t2\n"
    )
    result = genesift.qpcr(written(tmp_path / "export.txt", text), reference=REFERENCES)
    pd.testing.assert_frame_equal(result.qpcr, genesift.qpcr(WIDE, reference=REFERENCES).qpcr)
    assert "1 well marked Omit" in said(result)


def test_an_instruments_workbook_is_read_from_its_sheet_of_cts(tmp_path):
    settings = [["Block Type", "96-Well"], *([f"Calibration {n}", "No"] for n in range(45)), [], list(LONG.columns)]
    results = [*settings, *LONG.to_numpy().tolist(), [], ["Endogenous Control", "GAPDH"]]
    curves = pd.DataFrame({"Sample": "c1", "Cycle": range(1, 401), "Target Name": "IL6", "Rn": 1.5})
    with pd.ExcelWriter(tmp_path / "run.xlsx", engine="xlsxwriter") as book:
        curves.to_excel(book, sheet_name="Amplification Data", index=False)
        pd.DataFrame(results).to_excel(book, sheet_name="Results", index=False, header=False)
    found = genesift.qpcr(tmp_path / "run.xlsx", reference=REFERENCES)
    pd.testing.assert_frame_equal(found.qpcr, genesift.qpcr(WIDE, reference=REFERENCES).qpcr)


@pytest.mark.parametrize(
    ("column", "wanted", "unwanted"),
    [
        ("Content", "Unkn-01", "NRT"),
        ("Content", "Unkn", "Std-02"),
        ("Task", "UNKNOWN", "NTC"),
        ("Include", True, False),
    ],
)
def test_controls_and_standards_are_not_averaged_with_their_sample(column, wanted, unwanted):
    wells = pd.concat([LONG.assign(**{column: wanted}), LONG.tail(1).assign(CT=35.0, **{column: unwanted})])
    found = genesift.qpcr(wells.reset_index(drop=True), reference=REFERENCES)
    pd.testing.assert_frame_equal(found.qpcr, genesift.qpcr(WIDE, reference=REFERENCES).qpcr)
