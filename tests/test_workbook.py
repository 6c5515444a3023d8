import pandas as pd
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from genesift.io.workbook import sheet_as_text
from genesift.io.workbook_writer import write_workbook
from genesift.io.writer import write_table


def test_a_hidden_sheet_is_read_only_by_name(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        book.add_worksheet("new").write_row(0, 0, ["a", 1])
        (old := book.add_worksheet("old")).write_row(0, 0, ["b", 2, 3])
        old.hide()
    assert [sheet_as_text(path, name) for name in (None, "old")] == ["a\t1\n", "b\t2\t3\n"]


def test_gaps_stay_empty_and_a_cut_is_told(tmp_path):
    tables = {
        "odd": pd.DataFrame({"text": [None, "<r>a&b</r>", "\ud800"], "number": [1.5, None, 2]}, dtype=object),
        "long": pd.DataFrame({"text": ["x" * 40_000]}),
    }
    write_workbook(path := tmp_path / "book.xlsx", tables | {"odd": tables["odd"].astype({"number": float})})
    assert sheet_as_text(path, "odd") == "text\tnumber\n\t1.5\n<r>a&b</r>\t\n?\t2\n"
    assert sheet_as_text(path, "long").endswith("long.tsv has all.\n")


def test_text_stays_text_in_a_sheet(tmp_path):
    cells = ["=1+1", "SEPT2", "007", "100%", "%s", "a_x0041_b", "\x07bell", "肝臓"]
    write_workbook(path := tmp_path / "book.xlsx", {"genes": pd.DataFrame({"=gene": cells, "n": range(8)})})
    rows = CalamineWorkbook.from_path(path).get_sheet_by_name("genes", load_merged_cells=False).to_python()
    assert rows == [["=gene", "n"], *map(list, zip(cells, range(8)))]


@given(st.lists(st.tuples(st.text(st.characters(codec="utf-8", exclude_characters="\0")), st.floats()), min_size=1))
def test_a_table_reads_back_exactly(tmp_path, rows):
    table = pd.DataFrame(rows, columns=['a "text"', "number"]).astype({'a "text"': object})
    write_table(path := tmp_path / "table.tsv", table)
    options = {"keep_default_na": False, "na_values": {"number": [""]}, "float_precision": "round_trip"}
    read = pd.read_csv(path, sep="\t", dtype=table.dtypes.to_dict(), skip_blank_lines=False, **options)
    pd.testing.assert_frame_equal(read, table, check_exact=True)
