"""Designs beyond two groups, and the check of the sheet against the model."""

import numpy as np
import pandas as pd
import pytest

import genesift
from benchmarks import questions, real, simulated
from genesift import InputError
from tests.helpers import reference, said

DESIGNS = real.REFERENCE / "designs"
FLU = real.INFLUENZA[0], DESIGNS / "influenza_samples.tsv"
MACROPHAGES = real.IFNG[0], DESIGNS / "macrophage_samples.tsv"
MORE_THAN_ADDED = "condition: (IFNg_SL1344 - SL1344) - (IFNg - naive)"


@pytest.mark.real
@pytest.mark.parametrize(
    ("name", "study", "options"),
    [
        ("influenza_time", FLU, {"design": "~ sex + time", "test": "time"}),
        ("influenza_day4", FLU, {"design": "~ sex + time", "contrast": "time:Day4:Day0"}),
        ("influenza_slope", FLU, {"design": "~ sex + day", "test": "day"}),
        ("macrophage_interaction", MACROPHAGES, {"design": "~ donor + ifng * salmonella", "test": "ifng:salmonella"}),
        ("macrophage_interaction", MACROPHAGES, {"block": "donor", "contrast": MORE_THAN_ADDED}),
        ("chol_subject", (real.CHOL[0], real.CHOL[1]["samples"]), {"contrast": real.TUMOUR, "subject": "patient"}),
    ],
)
def test_real_designs_match_limma(name, study, options):
    expected = reference(f"designs/{name}.tsv.gz")
    plain, default = (
        expected.merge(genesift.de(study[0], samples=study[1], **options, group_weights=weigh).de, on="gene")
        for weigh in (False, True)
    )
    assert len(plain) > 0.99 * len(expected)
    if len(plain) == len(expected) and "subject" not in options:
        np.testing.assert_allclose(plain["stat_y"], plain["stat_x"], rtol=1e-5, atol=1e-5)
    assert plain["stat_y"].corr(plain["stat_x"]) > 0.9999
    assert default["stat_y"].corr(default["stat_x"]) > 0.98


@pytest.mark.parametrize("name", questions.QUESTIONS)
def test_each_question_finds_its_signal_and_nothing_in_noise(name):
    planted = questions.designed(name, False, 2.0, 0)
    for test, answer in planted.items():
        assert answer.hits[answer.planted].mean() > 0.8, test
        nulls = [questions.designed(name, seed % 2 == 1, 0.0, seed)[test] for seed in range(8)]
        assert sum(null.hits.any() for null in nulls) <= 2, test


def _study(cause=None, strength=0.8, shift=0.0, **columns):
    """Twelve against twelve, in which the levels or the numbers of the column `cause` move every gene."""
    matrix, options = simulated.study(1000, 12, 12, counts=False, shift=shift, shifted=slice(100))
    sheet, rng = options["samples"].assign(**columns), np.random.default_rng(0)
    if cause:
        codes = pd.factorize(sheet[cause])[0]
        matrix += rng.normal(0, strength, (1000, codes.max() + 1))[:, codes]
    return matrix, options | {"samples": sheet, "map_ids": False}


def _findings(result):
    return int((result.de["padj_cautious"] < 0.05).sum())


@pytest.mark.parametrize(
    ("column", "values", "given", "fix"),
    [
        ("mouse", np.repeat(list("ABCDEF"), 4), {}, {"subject": "mouse"}),
        ("mouse", np.repeat(list("ABCDEF"), 4), {"block": "mouse"}, {"subject": "mouse"}),
        ("clone", np.repeat(list("PABC"), [12, 4, 4, 4]), {}, {"subject": "clone"}),
        ("batch", np.repeat([1, 2, 3], [12, 6, 6]), {}, {"subject": "batch"}),
        ("batch", list("x" * 10 + "y" * 2 + "x" * 2 + "y" * 10), {}, {"block": "batch"}),
        ("batch", [2] * 10 + [1, 3] + [1] * 5 + [3] * 5 + [2, 2], {"covariate": "batch"}, {"block": "batch"}),
    ],
)
def test_a_structure_that_would_give_false_findings_stops_the_run(column, values, given, fix):
    matrix, options = _study(column, **{column: values})
    with pytest.raises(InputError, match=f"--{next(iter(fix))} {column}"):
        genesift.de(matrix, **options, **given)
    assert _findings(genesift.de(matrix, **options, **fix)) <= 1
    if "block" not in given:
        assert _findings(genesift.de(matrix, **options, **given, ignore=column)) > 30


@pytest.mark.parametrize("column", ["patient", "line"])
@pytest.mark.parametrize("question", ["age", "bs(age, df=3)"])
def test_subjects_that_each_have_their_own_number_are_no_replicates(column, question):
    ages = np.repeat([61, 34, 48, 72, 29, 55, 40, 67], 3)
    matrix, options = _study(column, **{column: np.repeat(list("ABCDEFGH"), 3)}, age=ages)
    options |= {"contrast": None, "test": question, "ignore": "group"}
    with pytest.raises(InputError, match=f"--subject {column}"):
        genesift.de(matrix, **options)
    assert _findings(genesift.de(matrix, **options, subject=column)) <= 1


def test_a_batch_that_follows_a_slope_stops_the_run():
    matrix, options = _study("batch", batch=np.repeat(list("xy"), 12), day=np.repeat(range(6), 4))
    with pytest.raises(InputError, match="--block batch"):
        genesift.de(matrix, **options | {"contrast": None}, test="day")


@pytest.mark.parametrize(("block", "fix"), [("donor", "--subject donor in place"), ("sex", "--subject cage")])
def test_a_block_does_not_hide_the_repeats_within_it(block, fix):
    matrix, options = _study("cage", cage=np.arange(24) // 4, **{block: np.arange(24) // 4 % 3})
    options["samples"] = options["samples"].drop(columns=["cage"] * (block == "donor"))
    with pytest.raises(InputError, match=fix):
        genesift.de(matrix, **options, block=block)


def test_a_word_among_measurements_hides_no_confounder():
    matrix, options = _study()
    quality = np.linspace(9, 5, 24).round(2)
    matrix += np.random.default_rng(0).normal(0, 0.3, (1000, 1)) * quality
    options["samples"]["rin"] = [*map(str, quality[:11]), "n.d.", *map(str, quality[12:])]
    with pytest.raises(InputError, match="--covariate rin"):
        genesift.de(matrix, **options)


@pytest.mark.real
def test_the_rest_is_no_group_that_a_sample_could_be_mislabelled_in():
    checks = genesift.de(real.IFNG[0], **real.IFNG[1] | {"contrast": "condition:IFNg:rest"}).sample_checks
    assert set(checks["flag"]) == {""}


def test_labels_of_times_are_no_subjects():
    matrix, options = _study(
        "time", time=np.repeat([f"T{n}" for n in range(6)], 4), day=np.repeat([0, 1, 2, 4, 7, 9], 4)
    )
    assert "--subject" not in said(genesift.de(matrix, **options | {"contrast": None}, test="day", ignore="group"))


@pytest.mark.parametrize("more", [{"hidden": "auto"}, {"hidden": 4}, {"by": "site"}])
def test_neither_hidden_factors_nor_other_tissues_let_subjects_pass(more):
    matrix, options = _study("mouse", mouse=np.repeat(list("ABCDEF"), 4), site="liver")
    if "by" in more:
        sound = simulated.study(1000, 12, 12, 1, counts=False)[0].add_prefix("lung ")
        sheet = options["samples"].assign(sample=sound.columns, site="lung", mouse=sound.columns)
        matrix, options["samples"] = matrix.join(sound), pd.concat([options["samples"], sheet], ignore_index=True)
    with pytest.raises(InputError, match="--subject mouse"):
        genesift.de(matrix, **options, **more)


@pytest.mark.parametrize("column", ["condition", "arm"])
def test_a_column_that_names_the_combinations_of_two_factors_is_no_subject(column):
    matrix, options = _study(column, shift=2.0, diet=list("uv") * 12, **{column: [*"ab" * 6, *"cd" * 6]})
    assert _findings(genesift.de(matrix, **options, block="diet")) > 50


def test_one_animal_to_a_group_is_said():
    matrix, options = _study(mouse=np.repeat(list("AB"), 12))
    assert "Each group is one 'mouse'" in said(genesift.de(matrix, **options))


def test_a_suggested_option_can_be_pasted():
    matrix, options = _study("Seq batch", **{"Seq batch": list("x" * 10 + "y" * 2 + "x" * 2 + "y" * 10)})
    with pytest.raises(InputError, match="--block 'Seq batch'"):
        genesift.de(matrix, **options)


def test_a_small_group_beside_a_large_one_is_doubted_only_where_noise_is_skewed():
    """Each gene is high in a few of the samples, as many are in tumours."""
    counts = np.zeros(2, int)
    for seed in range(5):
        matrix, options = simulated.study(2000, 3, 30, seed, counts=False)
        table = genesift.de(matrix + np.random.default_rng(seed).gamma(0.5, 2, matrix.shape), **options).de
        counts += (table[["padj", "padj_cautious"]] < 0.05).sum().to_numpy()
    assert counts[0] > 15 and counts[1] == 0
    matrix, options = simulated.study(2000, 3, 30, counts=False, shift=1.5, shifted=slice(200))
    result = genesift.de(matrix, **options)
    assert _findings(result) > 0.95 * (result.de["padj"] < 0.05).sum() > 100


def test_where_keeps_what_it_says():
    matrix, options = _study(sex=list("FFM") * 8, day=np.arange(24) % 4)
    assert len(genesift.de(matrix, **options, where="sex!=M").sample_checks) == 16
    with pytest.raises(InputError, match="COLUMN!=VALUE"):
        genesift.de(matrix, **options, where="day>=2")


def test_a_swap_is_named_under_a_slope():
    matrix, options = _study(day=np.repeat([0, 4, 8], 8))
    matrix.iloc[:200] += options["samples"]["day"].to_numpy() / 4
    options["samples"].loc[[0, 23], "day"] = [8, 0]
    checks = genesift.de(matrix, **options | {"contrast": None}, test="day", ignore="group").sample_checks
    assert checks.query("flag != ''")["sample"].tolist() == ["s0", "s23"]


def test_cells_are_summed_within_every_column_of_a_formula():
    matrix = simulated.study(300, 160, 160)[0]
    sheet = pd.DataFrame({"cell": matrix.columns, "donor": np.arange(320) // 40, "depth": np.arange(320) % 97})
    sheet = sheet.assign(state=np.where(sheet["donor"] < 4, "ill", "well"), kind=list("BT") * 160)
    options = {"samples": sheet, "sum_by": "donor", "design": "~ state*kind", "test": "state:kind"}
    assert len(genesift.de(matrix, **options).sample_checks) == 16
    with pytest.raises(InputError, match="'depth' measures each cell"):
        genesift.de(matrix, **options, covariate="depth")


def test_an_f_test_of_many_levels_equals_that_of_few(monkeypatch):
    matrix, options = _study(shift=1.0, time=list("abcdef") * 4)
    options |= {"contrast": None, "test": "time", "block": "group"}
    expected = genesift.de(matrix.mask(matrix > 11), **options).de
    monkeypatch.setattr("genesift.stats.linear.MOST_TESTED_TOGETHER", 2)
    pd.testing.assert_frame_equal(genesift.de(matrix.mask(matrix > 11), **options).de, expected)


def test_a_measurement_is_no_block():
    matrix, options = _study(shift=1.0, age=[*range(40, 52), 40, 41, *range(60, 70)])
    with pytest.raises(InputError, match="--covariate age"):
        genesift.de(matrix, **options, block="age")
    assert _findings(genesift.de(matrix, **options, covariate="age")) > 50


def test_a_forgotten_pairing_is_hinted_at_and_hidden_factors_regain_a_batch():
    matrix, options = _study("donor", shift=1.0, donor=list("ABCDEFGHIJKL") * 2)
    assert "--block donor" in said(without := genesift.de(matrix, **options))
    assert _findings(genesift.de(matrix, **options, block="donor")) > 2 * _findings(without)
    matrix, options = _study("batch", shift=1.0, batch=list("xyz") * 8)
    known = _findings(genesift.de(matrix, **options, block="batch"))
    options["samples"] = options["samples"].drop(columns="batch")
    assert (
        _findings(genesift.de(matrix, **options, hidden="auto"))
        > 0.9 * known
        > _findings(genesift.de(matrix, **options))
    )


@pytest.mark.real
def test_a_swapped_pair_of_airway_is_named():
    sheet = pd.read_csv(real.AIRWAY[1]["samples"], sep="\t")
    pair = sheet["cell"] == sheet["cell"][0]
    sheet.loc[pair, "dex"] = sheet["dex"][pair].to_numpy()[::-1]
    checks = genesift.de(real.AIRWAY[0], **real.AIRWAY[1] | {"samples": sheet}).sample_checks
    assert set(checks.query("flag != ''")["sample"]) == set(sheet.iloc[:, 0][pair])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"design": "~ group + __import__('os').getcwd()"}, "__import__"),
        ({"design": "~ group + I(open('x', 'w'))"}, "open"),
        ({"design": "~ group + colour"}, "colour"),
        ({"design": "~ group +* ("}, "--design"),
        ({"contrast": "group: case - sham"}, "sham"),
        ({"design": "~ group + twin"}, "twin"),
        ({"design": "~ group + group:twin", "contrast": None, "test": "group:twin"}, "lacks twin"),
        ({"contrast": "group: case - case"}, "with itself"),
    ],
)
def test_a_bad_formula_or_question_is_named_and_never_run(options, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matrix, given = _study(twin=list("u" * 12 + "v" * 12))
    with pytest.raises(InputError, match=cause):
        genesift.de(matrix, **given | options)
    assert not list(tmp_path.iterdir())


def test_without_a_question_the_samples_are_checked(small):
    result = genesift.de(small[0])
    assert list(result.tables) == ["sample_checks"]
    assert len(result.sample_checks) == 8


def test_lanes_of_a_plain_table_are_summed(small):
    matrix, options = small
    first = pd.DataFrame(np.random.default_rng(0).binomial(matrix, 0.4), matrix.index, matrix.columns)
    lanes = pd.concat([first.add_suffix("_1"), (matrix - first).add_suffix("_2")], axis=1)
    sheet = pd.concat([options["samples"]] * 2).rename(columns={"sample": "library"}).assign(run=lanes.columns)
    summed = genesift.de(lanes, samples=sheet, contrast=options["contrast"], sum_by="library").de
    pd.testing.assert_frame_equal(summed, genesift.de(matrix, **options).de)


@pytest.mark.parametrize("name", ["levels", "slope", "interaction", "repeated subjects"])
def test_any_question_gives_a_shortlist_a_report_and_its_methods(name, tmp_path, small_sets):
    options, shape = questions.QUESTIONS[name]
    matrix = simulated.study(400, 12, 12, counts=False)[0]
    matrix.iloc[:40] += 3 * shape
    result = genesift.run(matrix, samples=questions.SHEET, **options, sets=small_sets, resamples=2, out=tmp_path)
    assert result.shortlist["gene"].head(10).isin(matrix.index[:40]).sum() >= 9
    assert result.themes["set"][0] == "set0"
    assert ("F-statistics" in result.methods) == (name in {"levels", "interaction"})
    assert "set0" in (tmp_path / "report.html").read_text("utf-8")
