"""Result folders: whole files, reuse of finished steps, and nothing of the user's lost."""

import errno
import itertools
import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import genesift
from genesift.pipeline.store import formats
from genesift.pipeline.store.folder import opened
from tests.helpers import tables_in, written

STORED = Path(__file__).parent / "stored"


@pytest.fixture
def words(small_files, tmp_path):
    return ["run", *small_files, "--resamples", 2, "--no-report", "--out", tmp_path / "out"]


def reused(said):
    return {line.split()[-1].rstrip(".") for line in said.splitlines() if "Reusing" in line}


def test_a_repeat_reuses_every_step_and_changes_nothing(cli, words):
    assert reused(cli(*words)[1]) == set()
    first, record = tables_in(words[-1]), json.loads((words[-1] / "run.json").read_text("utf-8"))
    assert reused(cli(*words, "--threads", 1)[1]) == {"de", "checks", "gsea", "chains"}
    assert tables_in(words[-1]) == first
    assert json.loads((words[-1] / "run.json").read_text("utf-8")) == record


@pytest.mark.parametrize(
    ("change", "kept"),
    [
        (["--top", 5], "de checks gsea chains"),
        (["--min-support", 2], "de checks gsea"),
        (["--min-size", 20], "de checks"),
        (["--seed", 1], "de checks"),
        (["--quantile"], ""),
        (["--no-resume"], ""),
    ],
)
def test_changing_an_option_redoes_only_what_depends_on_it(cli, words, tmp_path, change, kept):
    cli(*words)
    assert reused(cli(*words, *change)[1]) == set(kept.split())
    cli(*words[:-1], tmp_path / "fresh", *change)
    assert tables_in(words[-1]) == tables_in(tmp_path / "fresh")


def test_a_changed_input_or_a_damaged_step_is_redone(cli, words, tmp_path):
    cli(*words)
    with (tmp_path / "network.tsv").open("a") as file:
        file.write("g1\tg2\t1\n")
    next(words[-1].glob(".genesift/steps/checks-*/sample_checks.tsv")).write_text("damaged")
    assert reused(cli(*words)[1]) == {"de", "gsea"}


def test_the_study_file_repeats_the_run_wherever_the_project_moves(cli, words, tmp_path, tmp_path_factory):
    cli(*words, "--min-size", 20)
    moved = shutil.copytree(
        tmp_path, tmp_path_factory.mktemp("elsewhere") / "project", ignore=shutil.ignore_patterns(".genesift")
    )
    expected = tables_in(words[-1])
    shutil.rmtree(tmp_path)
    assert cli("run", moved / "out/study.toml")[0] == 0
    assert tables_in(moved / "out") == expected
    with (moved / "out/study.toml").open("a") as file:
        file.write('skip = ["chains"]\n')
    assert cli("run", moved / "out/study.toml", "--top", 3)[0] == 0
    assert not (moved / "out/chains.tsv").exists()
    assert genesift.load(moved / "out").facts["shortlist"]["top"] == 3


def test_inputs_from_memory_are_saved_so_that_the_study_file_works(demo, tmp_path):
    again = genesift.run(demo[1] / "study.toml", out=tmp_path, report=False, skip=["nmf", "dedc", "shortlist"])
    for name in ("de", "gsea", "chains", "mirna_sets", "terms", "candidates"):
        pd.testing.assert_frame_equal(again[name], demo[0][name])


def test_a_result_reads_back_exactly(demo):
    loaded = genesift.load(demo[1])
    for name, table in (demo[0].tables | demo[0].details).items():
        exactly = {"check_exact": True, "check_dtype": False, "check_column_type": False}
        pd.testing.assert_frame_equal(loaded[name], table.reset_index(drop=True), **exactly)
    assert (loaded.notes, loaded.facts) == (demo[0].notes, demo[0].facts)


@pytest.mark.parametrize("folder", sorted(STORED.iterdir()), ids=lambda folder: folder.name)
def test_folders_and_study_files_of_every_format_still_open(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    before, loaded = tables_in(copy), genesift.load(copy)
    places = json.loads((copy / "run.json").read_text("utf-8"))["contrasts"]
    parts = {places[title]: part for title, part in loaded.contrasts.items()} | {".": loaded}
    for place, part in parts.items():
        assert part.tables.keys() == {path.stem for path in (copy / place).glob("*.tsv")}
        for name, table in part.tables.items():
            assert table.shape == pd.read_csv(copy / place / f"{name}.tsv", sep="\t").shape

    rebuilt, first = genesift.report(copy), next(iter(parts.values()))
    assert first.shortlist["gene"][0] in (copy / "report.html").read_text("utf-8")
    assert len(tables_in(copy)) == len(before)
    for old, new in zip(parts.values(), [*genesift.load(copy).contrasts.values(), rebuilt]):
        for name, table in old.tables.items():
            pd.testing.assert_frame_equal(new[name], table, check_exact=True)

    again = genesift.run(copy / "study.toml", report=False)
    assert next(iter(again.contrasts.values()), again).de["gene"].tolist() == first.de["gene"].tolist()


def test_a_newer_format_is_refused(tmp_path):
    written(tmp_path / "run.json", '{"format": 99, "version": "9.0"}')
    with pytest.raises(genesift.InputError, match="Upgrade genesift"):
        genesift.load(tmp_path)


@pytest.mark.parametrize(
    "change", ["another command", "another contrast", "another model", "another matrix under the same name"]
)
def test_results_of_another_question_are_moved_aside_and_the_users_files_stay(cli, words, tmp_path, change):
    cli(*words)
    first, mine = tables_in(words[-1]), written(words[-1] / "figures/mine.txt", "notes")
    second = {
        "another command": ["de", *words[1:6], "--no-report", *words[-2:]],
        "another contrast": [*words[:5], "group:control:case", *words[6:]],
        "another model": [*words, "--quantile"],
    }.get(change, words)
    if second is words:
        written(words[1], "".join(words[1].read_text().splitlines(keepends=True)[:-1]))
    status, said = cli(*second)
    assert (status, f"now in {tmp_path / 'out_1'}" in said) == (0, True)
    assert tables_in(tmp_path / "out_1") == first
    assert "gsea" in genesift.load(tmp_path / "out_1")
    cli(*second[: second.index("--out")], "--out", tmp_path / "fresh", *second[second.index("--out") + 2 :])
    assert tables_in(words[-1]) == tables_in(tmp_path / "fresh")
    assert mine.read_text() == "notes"


def test_the_working_folder_as_out_loses_nothing(cli, words, tmp_path, monkeypatch):
    words[-1].mkdir()
    monkeypatch.chdir(words[-1])
    cli(*words[:-1], ".")
    assert cli("de", *words[1:6], "--no-report", "--out", ".")[0] == 0
    assert "gsea" in genesift.load(tmp_path / "out_1")


def test_no_folder_is_named_in_what_gets_shared(cli, small_files, tmp_path):
    home = tmp_path / "home of jane doe"
    home.mkdir()
    words = [shutil.move(word, home) if isinstance(word, Path) else word for word in small_files]
    written(Path(words[0]), "A title\n" + Path(words[0]).read_text() + "g1" + "\t1" * 8 + "\n")
    status, said = cli("run", *words, "--resamples", 0, "--out", tmp_path / "out")
    assert (status, "counts.tsv" in said) == (0, True)
    record = (tmp_path / "out/run.json").read_text("utf-8")
    assert json.loads(record)["inputs"]["data"][0]["path"] == "counts.tsv"
    for text in (record, (tmp_path / "out/report.html").read_text("utf-8")):
        assert "jane doe" not in text
        assert tmp_path.name not in text
    assert "jane doe" in (tmp_path / "out/study.toml").read_text("utf-8")


def test_the_paths_in_a_folder_of_format_1_do_not_reach_its_new_report(tmp_path):
    copy = shutil.copytree(STORED / "format_1", tmp_path / "copy")
    record = json.loads((copy / "run.json").read_text("utf-8"))
    record["inputs"]["data"] = [{"path": "/home/jane doe/data.tsv", "sha256": "0" * 64}]
    record["notes"] += ["/home/jane doe/data.tsv: 1 row was skipped.", "../jane/data.tsv: 2 rows were merged."]
    written(copy / "run.json", json.dumps(record))
    assert [note.text for note in genesift.report(copy).notes[-2:]] == [
        "data.tsv: 1 row was skipped.",
        "data.tsv: 2 rows were merged.",
    ]
    assert "jane" not in (copy / "run.json").read_text("utf-8")


@pytest.mark.parametrize(("name", "after_a_run"), [("de.tsv", False), ("run.json", False), ("chains.tsv", True)])
def test_a_file_that_genesift_did_not_write_is_never_replaced(cli, words, name, after_a_run):
    if after_a_run:
        cli(*words)
    mine = written(words[-1] / name, "mine")
    status, said = cli(*words)
    assert (status, mine.read_text()) == (2, "mine")
    assert name in said


def test_a_result_cannot_be_the_input_of_the_run_that_replaces_it(cli, words):
    cli(*words)
    assert cli("gsea", words[-1] / "de.tsv", *words[6:8], *words[-2:])[0] == 2
    assert (words[-1] / "de.tsv").exists()


def test_bad_input_leaves_the_earlier_result_or_no_folder(cli, words):
    assert cli(*words, "--block", "nothing")[0] == 2
    assert not words[-1].exists()
    cli(*words)
    before = tables_in(words[-1])
    assert cli(*words, "--min-size", 399)[0] == 2
    assert tables_in(words[-1]) == before


def test_two_runs_cannot_share_a_folder(words):
    with opened(words[-1]):
        done = subprocess.run([sys.executable, "-m", "genesift", *map(str, words)], capture_output=True, text=True)
    assert done.returncode == 2
    assert "another run is writing here" in done.stderr


@pytest.mark.parametrize(
    ("failure", "status"), [(OSError(errno.ENOSPC, "No space left on device"), 1), (KeyboardInterrupt(), 130)]
)
def test_a_stop_at_any_write_leaves_whole_files_of_one_run(cli, words, tmp_path, monkeypatch, failure, status):
    words = ["de", *words[1:6], *words[-3:]]
    cli(*words[:-1], tmp_path / "old", "--quantile")
    cli(*words[:-1], tmp_path / "new")
    old, new = tables_in(tmp_path / "old"), tables_in(tmp_path / "new")
    for point in itertools.count():
        shutil.rmtree(words[-1], ignore_errors=True)
        shutil.copytree(tmp_path / "old", words[-1])
        calls = itertools.count()

        def failing(real, half_writes, point=point, calls=calls):
            def call(*arguments, **options):
                if next(calls) != point:
                    return real(*arguments, **options)
                if half_writes:
                    written(Path(arguments[half_writes - 1]), "gene\tsym")
                raise failure

            return call

        with monkeypatch.context() as patch:
            for owner, name, half_writes in (
                (formats, "write_table", 1),
                (shutil, "copyfile", 2),
                (Path, "write_text", 1),
                (Path, "replace", 0),
            ):
                patch.setattr(owner, name, failing(getattr(owner, name), half_writes))
            found, said = cli(*words)
        if found == 0:
            break
        left = tables_in(words[-1]).items()
        assert (found, "Traceback" in said) == (status, False)
        assert left <= old.items() or left <= new.items()
        assert cli(*words)[0] == 0
        assert tables_in(words[-1]) == new
    assert point > 12


KILLED = """
import os, pathlib, signal, sys
from genesift.cli import main
replace, left = pathlib.Path.replace, [int(sys.argv[1])]
def counting(*arguments):
    left[0] -= 1
    if not left[0]:
        os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
    return replace(*arguments)
pathlib.Path.replace = counting
main(sys.argv[2:])
"""


@pytest.mark.parametrize("renames", [3, 10])
def test_a_killed_run_goes_on_to_the_same_result(cli, words, tmp_path, renames):
    cli(*words[:-1], tmp_path / "whole")
    done = subprocess.run([sys.executable, "-c", KILLED, str(renames), *map(str, words)], capture_output=True)
    assert abs(done.returncode) == getattr(signal, "SIGKILL", signal.SIGTERM)
    assert tables_in(words[-1]).keys() < tables_in(tmp_path / "whole").keys()
    status, said = cli(*words)
    assert (status, "de" in reused(said)) == (0, True)
    assert tables_in(words[-1]) == tables_in(tmp_path / "whole")
