"""A file as people save it gives what the clean file gives, or a message that names the cause."""

import contextlib
import datetime
import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import genesift
from benchmarks import simulated
from genesift import InputError
from genesift.io import source, table
from genesift.io.gene_list import read_gene_list
from genesift.io.matrix import read_matrix
from genesift.io.network import read_networks
from genesift.io.ranking import read_ranking
from genesift.io.sheet import match_names, read_sheet
from tests.helpers import said, written


def zipped(text):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("table.tsv", text)
        archive.writestr("__MACOSX/._table.tsv", "junk")
    return content.getvalue()


def workbook(rows):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"strings_to_numbers": True, "default_date_format": "d-mmm"}) as book:
        book.add_worksheet("notes").write(0, 0, "see the next sheet")
        sheet = book.add_worksheet("data")
        for number, row in enumerate(rows):
            sheet.write_row(number + 1, 1, row)
    return content.getvalue()


def by_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


SAVINGS = {
    "commas": lambda text: text.replace("\t", ","),
    "spaces": lambda text: text.replace("\t", " "),
    "semicolons and decimal commas": lambda text: text.replace("\t", ";").replace(".", ","),
    "separator hint": lambda text: "sep=;\n" + text.replace("\t", ";"),
    "quoted": by_line(lambda line: '"' + line.replace("\t", '","') + '"'),
    "quoted with tabs": by_line(lambda line: '"' + line.replace("\t", '"\t"') + '"'),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "Windows-1252": lambda text: ("# traité à 5 µM\n" + text).encode("cp1252"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "zip": zipped,
    "workbook": lambda text: workbook([line.split("\t") for line in ["Table S1", "", *text.splitlines()]]),
    "title": lambda text: "Supplementary table 2, all rows\t\n\t\n" + text,
    "comments": lambda text: "# made on day 3, by a tool\n#\n" + text + "# the end\n",
    "empty rows": lambda text: "\n" + text.replace("\n", "\n\t\n", 3) + "\n \n\t\n",
    "padding": by_line(lambda line: " " + line.replace("\t", " \t ") + "\xa0"),
    "trailing tabs": by_line(lambda line: line + "\t\t"),
    "capitals in the header": lambda text: (
        text.split("\n", 1)[0].upper().replace("\tS", "\ts") + "\n" + text.split("\n", 1)[1]
    ),
    "repeated header": lambda text: text + text.split("\n", 1)[0] + "\n",
    "typographic minus": lambda text: text.replace("\t-", "\t\u2212"),
}


def _matrix(path):
    matrix = read_matrix(path)
    return matrix.ids.tolist(), matrix.samples.tolist(), matrix.values.tolist()


def _network(path):
    network = read_networks([path], 0)[0]
    return sorted(zip(network.genes[network.source], network.genes[network.target], network.sign))


KINDS = {
    "ranking": (
        simulated.ranking(30).round(4).to_csv(sep="\t"),
        lambda path: read_ranking(path)[["gene", "score"]].to_numpy().tolist(),
    ),
    "matrix": (simulated.study(30, 2, 2, counts=False)[0].to_csv(sep="\t"), _matrix),
    "sheet": (
        simulated.study(30, 3, 3, blocks="pairs")[1]["samples"].to_csv(sep="\t", index=False),
        lambda path: read_sheet(path, ["group"]).to_numpy().tolist(),
    ),
    "network": (simulated.network(30, 40).to_csv(sep="\t", index=False), _network),
    "list": ("gene\n" + "\n".join(simulated.genes(30)) + "\n", lambda path: read_gene_list(path).tolist()),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("kind", KINDS)
def test_however_a_table_is_saved(tmp_path, kind, saving):
    clean, read = KINDS[kind]
    clean = clean.replace("\r\n", "\n")
    assert read(written(tmp_path / "saved.dat", SAVINGS[saving](clean))) == read(written(tmp_path / "clean.tsv", clean))


@pytest.mark.parametrize(
    ("text", "scores"),
    [
        ("a\t1.5\nb\t-2\n", {"a": 1.5, "b": -2}),
        ('"x"\n"a" 1.5\n"b" -2\n', {"a": 1.5, "b": -2}),
        ("7157\t1.5\n3569\t-2\n", {"7157": 1.5, "3569": -2}),
        (",gene,score\n0,a,1.5\n1,b,-2\n", {"a": 1.5, "b": -2}),
        ("score,gene\n1.5,a\n-2,b\n", {"a": 1.5, "b": -2}),
        ("a\t1.5\nb\t-2\nc\tNA\nd\t#N/A\ne\t\nTotal\t-0.5\n", {"a": 1.5, "b": -2}),
        ("a\t1.5\nb\t-2\na\t-0.5\nb\t-2\n", {"a": 1.5, "b": -2}),
        ("a\tInf\nb\t-2\nc\t1\n", {"a": 2, "b": -2, "c": 1}),
        (",baseMean,log2FoldChange,stat,pvalue,padj\na,9,1,3.5,0.01,NA\nb,9,-1,-2,0.1,0.2\n", {"a": 3.5, "b": -2}),
        ("logFC\tAveExpr\tt\tP.Value\na\t1\t5\t3.5\t0.01\nb\t-1\t5\t-2\t0.1\n", {"a": 3.5, "b": -2}),
        ("genes\tlogFC\tF\tPValue\na\t1\t50\t0.001\nb\t-1\t9\t0.01\nc\t2\t99\t0\n", {"a": 3, "b": -2, "c": 3}),
        (",p_val,avg_log2FC,pct.1,p_val_adj\na,0.001,1,0.5,1\nb,0.01,-1,0.5,1\n", {"a": 3, "b": -2}),
        ("gene,log2FoldChange,stat,pvalue\na,1,11,0.001\nb,-1,7,0.01\n", {"a": 3, "b": -2}),
        (
            "ID\tt\tlogFC\tGene.symbol\n1_at\t3.5\t1\ta\n2_at\t1\t1\ta\n3_at\t-2\t-1\tb\n4_at\t9\t1\t\n",
            {"a": 3.5, "b": -2},
        ),
    ],
)
def test_rankings_and_de_tables(tmp_path, text, scores):
    frame = read_ranking(written(tmp_path / "ranking.txt", text))
    assert dict(zip(frame["gene"], frame["score"])) == pytest.approx(scores)


def test_rank_by_overrides(tmp_path):
    path = written(tmp_path / "de.csv", "gene,log2FoldChange,stat,pvalue\na,1,3.5,0.01\nb,-4,-2,0.1\n")
    assert [read_ranking(path, by)["score"].tolist() for by in ("log2fc", "signed_p")] == [
        [1, -4],
        pytest.approx([2, -1]),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("gene\tscore\n", "no rows"),
        ("a\t1\nb\t1\n", "same score"),
        ("a\nb\nc\n", "genesift ora"),
        ("a\t1\nb\tabout 2\nc\t3\nd\t4\ne\t5\n", "'about 2' in column 2 of the row that starts with 'b'"),
        ("gene\tpvalue\na\t0.1\nb\t0.2\n", "no direction"),
        ("a\t1,234\nb\t2,345\n", "decimals or thousands"),
        ("gene,score\na,1.5\nb,2,5\nc,3.5\nd,4.5\n", "more cells than the header"),
        ('gene,score\n"a,1\nb,2\n"c,3\nd,4\ne,5\nf,6\n', "quotation mark"),
        (b"\x89PNG\r\n\x1a\n\0\0\0", "text"),
        (gzip.compress(b"a\t1\n" * 999, mtime=0)[:-20], "cut short"),
    ],
)
def test_unusable_rankings_name_their_file_and_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"ranking.txt.*{cause}"):
        read_ranking(written(tmp_path / "ranking.txt", text))


def test_dates_in_a_workbook_become_their_genes(tmp_path, human_ranking):
    rows = [[datetime.date(2024, 9, 2) if gene == "SEPTIN2" else gene, score] for gene, score in human_ranking.items()]
    result = genesift.gsea(
        f"{written(tmp_path / 'ranking.xlsx', workbook(rows))}#data", sets={"a": ["SEPTIN2", "TP53"]}, min_size=2
    )
    assert result.gsea["size"].tolist() == [2]


def _featurecounts(counts):
    table = counts.add_prefix("bam/").add_suffix("Aligned.sortedByCoord.out.bam").reset_index(names="Geneid")
    notes = pd.DataFrame({"Chr": "1;1", "Start": "5;9", "End": 20, "Strand": "+;+", "Length": 16}, table.index)
    return "# Program:featureCounts\n" + pd.concat([table[["Geneid"]], notes, table.iloc[:, 1:]], axis=1).to_csv(
        sep="\t", index=False
    )


MATRICES = {
    "short header": lambda m: m.to_csv(sep="\t", index_label=False),
    "unnamed first column": lambda m: m.to_csv(index_label=""),
    "samples in rows": lambda m: m.T.to_csv(index_label="sample"),
    "columns in another order": lambda m: m.iloc[:, ::-1].to_csv(),
    "featureCounts": _featurecounts,
    "GCT": lambda m: (
        "#1.2\n400\t8\n" + m.assign(Description="na")[["Description", *m]].to_csv(sep="\t", index_label="Name")
    ),
    "HTSeq's summary rows": lambda m: pd.concat([m, m[:1].set_axis(["__no_feature"]) * 999]).to_csv(),
    "a gene in two rows": lambda m: pd.concat([m[:1] - 7, m[1:], m[:1] * 0 + 7]).to_csv(),
    "a copied row": lambda m: pd.concat([m, m[:1]]).to_csv(),
    "a column that the sheet lacks": lambda m: m.assign(pilot=-1.5).to_csv(),
    "a row of groups above the header": lambda m: "," + ",".join("xxxxyyyy") + "\n" + m.to_csv(),
    "commas between thousands": lambda m: m.map("{:,}".format).to_csv(),
    "points between thousands": lambda m: m.map(lambda n: f"{n:,}".replace(",", ".")).to_csv(sep=";"),
}


@pytest.mark.parametrize("form", MATRICES)
def test_however_a_matrix_is_laid_out(tmp_path, small, form):
    found, expected = (
        genesift.de(matrix, **small[1]).de
        for matrix in (written(tmp_path / "matrix.txt", MATRICES[form](small[0])), small[0])
    )
    pd.testing.assert_frame_equal(found, expected)


def test_sheet_order_extra_rows_and_spelling_do_not_matter(small):
    sheet = pd.concat([small[1]["samples"][::-1], pd.DataFrame({"sample": ["s99"], "group": ["case"]})])
    sheet["group"] = [
        "CONTROL",
        " control",
        "Control.",
        "control",
        "\uff43\uff41\uff53\uff45",
        "Case ",
        "case",
        "case",
        "case",
    ]
    result = genesift.de(small[0], samples=sheet, contrast="Group:case:control")
    pd.testing.assert_frame_equal(result.de, genesift.de(small[0], **small[1]).de)
    assert "s99" in said(result)


@pytest.mark.parametrize(
    ("wanted", "offered", "pairs"),
    [
        (["1-a", "1-b"], ["X1.b", "X1.a"], {0: 1, 1: 0}),
        (["a", "b"], ["out/b/Aligned.bam", "out/a/Aligned.bam"], {0: 1, 1: 0}),
        (["s1", "s10"], ["s10_L001.bam", "s1_L001.bam"], {0: 1, 1: 0}),
        (["TCGA-A-01", "TCGA-A-11"], ["TCGA-A-11A-R", "TCGA-A-01A-R"], {0: 1, 1: 0}),
        (["1_11", "11_1"], ["11.1", "1.11"], {0: 1, 1: 0}),
        (["a", "b", "c"], ["a", "b", "c_redo"], {0: 0, 1: 1}),
        (["s1"], ["s1_L001", "s1_L002"], {}),
    ],
)
def test_sample_names_pair_only_where_there_is_no_doubt(wanted, offered, pairs):
    assert match_names(wanted, offered) == pairs


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        (lambda m: m.to_csv().replace("s3", "s2"), "s2 appears more than once"),
        (lambda m: m.astype(object).mask(m == m.iloc[9, 1], "").to_csv(), "missing count is not 0"),
        (lambda m: m.to_csv(index=False), "holds values"),
        (lambda m: m.add_prefix("other").to_csv(), "do not match"),
    ],
)
def test_unusable_matrices(tmp_path, small, form, cause):
    with pytest.raises(InputError, match=cause):
        genesift.de(written(tmp_path / "matrix.csv", form(small[0])), **small[1])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"g\t1\t2\n" * 502_000, "500,000 rows"),
        (b"\t".join([b"1"] * 51_000) + b"\n", "50,000 columns"),
        (b"x" * 2**27, "64 MB"),
    ],
    ids=["rows", "columns", "line"],
)
def test_input_past_the_limits(tmp_path, content, cause):
    with pytest.raises(InputError, match=f"limit of {cause}"):
        read_matrix(written(tmp_path / "big.gz", gzip.compress(content, 1)))


def test_limits_on_cells_and_unpacked_size(tmp_path, small, monkeypatch):
    path = written(tmp_path / "matrix.gz", gzip.compress(small[0].to_csv().encode()))
    monkeypatch.setattr(table, "MAX_CELLS", 1000)
    with pytest.raises(InputError, match="1,000 cells"):
        read_matrix(path)
    monkeypatch.setattr(source, "MAX_BYTES", path.stat().st_size + 1)
    with pytest.raises(InputError, match="unpacked"):
        read_matrix(path)


PIECES = st.sampled_from(
    [
        b"\t",
        b"\n",
        b",",
        b";",
        b'"',
        b"#",
        b"-",
        b" ",
        b"NA",
        b"inf",
        b"1e999",
        b"0",
        b"\r",
        b"\xff",
        b"\xc3\xa9",
        b"\0",
        b"gene",
        b"s1",
    ]
)
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.sampled_from([0, 0, 1, 3, 20, 10_000]), st.lists(PIECES, max_size=4)),
    min_size=1,
    max_size=4,
)


@pytest.fixture(scope="module")
def uses():
    """For each kind of table: a clean one, and a whole analysis of it."""
    (matrix, options), sets = (
        simulated.study(12, 2, 2, blocks="pairs"),
        {"a": list(simulated.genes(4)), "b": list(simulated.genes(9)[3:])},
    )
    ranking, genes, network = simulated.ranking(12).round(2), list(simulated.genes(8)), simulated.network(12, 20)
    pairs = simulated.targets(400, 6).head(60)
    index = pd.Series([3.0, -1, 2, 0.5, -2, 1], simulated.genes(6, "miR-"))
    plain = {"min_size": 1, "threads": 1, "paper": True}
    return {
        "ranking": (ranking.to_csv(sep="\t"), lambda path: genesift.gsea(path, sets=sets, min_size=1, threads=1)),
        "matrix": (matrix.to_csv(), lambda path: genesift.de(path, **options)),
        "logs": (np.log2(matrix + 1).round(1).to_csv(sep="\t"), lambda path: genesift.de(path, **options)),
        "sheet": (
            options["samples"].to_csv(index=False),
            lambda path: genesift.de(matrix, **options | {"samples": path}),
        ),
        "sets": ("a\tx\tg0\tg1\tg2\nb\t\tg3\tg4\tg5\tg6\n", lambda path: genesift.gsea(ranking, sets=path, **plain)),
        "list": ("\n".join(genes), lambda path: genesift.ora(path, background=list(ranking.index), sets=sets, **plain)),
        "network": (
            network.to_csv(index=False),
            lambda path: genesift.chains(ranking, genes=genes, network=path, threads=1),
        ),
        "targets": (
            pairs.to_csv(index=False),
            lambda path: genesift.mirna(index, targets=path, sets={"a": list(pairs["gene"][::7])}, **plain),
        ),
        "cts": (
            "sample,group,R,G\na,control,18,25\nb,control,19,25\nc,drug,18,22\nd,drug,18,23\n",
            lambda path: genesift.qpcr(path, reference="R"),
        ),
    }


@pytest.mark.parametrize("kind", ["ranking", "matrix", "logs", "sheet", "sets", "list", "network", "targets", "cts"])
@settings(max_examples=120, phases=[Phase.generate])  # shrinking a failure takes minutes
@given(edits=EDITS)
def test_no_damage_gives_a_traceback(tmp_path, uses, kind, edits):
    content, use = uses[kind][0].encode(), uses[kind][1]
    for place, cut, pieces in edits:
        at = int(place**2 * len(content))  # headers get most of the damage
        content = content[:at] + b"".join(pieces) + content[at + cut :]
    with contextlib.suppress(InputError):
        assert use(written(tmp_path / "damaged.txt", content)).tables
