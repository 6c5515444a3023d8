"""Providers' own layouts. The rows are made up."""

import json

import pandas as pd
import pytest

import genesift
from benchmarks import real, simulated
from genesift import InputError
from genesift.io import network as network_reader
from genesift.io import table
from genesift.io.gene_list import read_gene_list
from genesift.io.gene_sets import read_sets
from genesift.io.gene_tables import read_gene_info, read_orthologs
from genesift.io.network import read_networks
from genesift.io.targets import read_targets
from genesift.knowledge import builtin
from genesift.messages import notes_into
from tests.helpers import said, written

OBO = """format-version: 1.2

[Term]
id: GO:0000001
name: parent
namespace: biological_process

[Term]
id: GO:0000002
name: child
namespace: biological_process
alt_id: GO:0000009
is_a: GO:0000001 ! parent

[Term]
id: GO:0000003
name: part
namespace: biological_process
relationship: part_of GO:0000002 ! child

[Term]
id: GO:0000004
name: regulation
namespace: biological_process
relationship: regulates GO:0000001 ! parent
"""
REPLACED = "\n[Term]\nid: GO:0000009\nname: obsolete child\nis_obsolete: true\nreplaced_by: GO:0000002\n"
ANNOTATIONS = [("A", "involved_in", 3), ("B", "involved_in", 9), ("C", "NOT|involved_in", 2), ("D", "involved_in", 4)]
GAF = "!gaf-version: 2.2\n" + "".join(
    f"DB\tid\t{gene}\t{how}\tGO:000000{term}\tref\tIDA\t\tP\n" for gene, how, term in ANNOTATIONS
)
GENE2GO = "#tax_id\tGeneID\tGO_ID\tEvidence\tQualifier\n10090\tM\tGO:0000001\tIDA\t-\n"
GENE2GO += "".join(f"9606\t{gene}\tGO:000000{term}\tIDA\t{how.replace('|', ' ')}\n" for gene, how, term in ANNOTATIONS)
GO = {"parent": "AB", "child": "AB", "part": "A", "regulation": "D"}
KEG = (
    "+D\tGENES\n!\nA09100 Metabolism\nB\nB  09101 Sugars\nC    00010 One [PATH:hsa00010]\nD      11 A; first\tK1\nD  "
    "    12 B, b2; second\n"
)
KEG += "C    00020 Empty\nA<b>Human Diseases</b>\nB  Cancer\nC    05200 Two [PATH:hsa05200]\nD      13 C; third\n"
LEAVES = [{"name": "K00001  A, B; an enzyme"}]
BRITE = json.dumps(
    {
        "children": [
            {
                "name": "09100 M",
                "children": [{"name": "S", "children": [{"name": "00010 One [PATH:ko00010]", "children": LEAVES}]}],
            }
        ]
    }
)


def files(tmp_path, contents):
    return [written(tmp_path / name, text) for name, text in contents.items()]


def load_sets(paths):
    return read_sets(
        paths, species="Homo sapiens", taxon="9606", skip_categories=["09160"], default_ontology=builtin.ontology
    )[0]


@pytest.mark.parametrize(
    ("contents", "expected"),
    [
        ({"a.gmt": "one\t\tA\tB\tA\t\t\r\n\t\t\ntwo\thttp://x\tC\r\n"}, {"one": "AB", "two": "C"}),
        ({"a.gmt": "one\tA\tB\tC\ntwo\tB\tA\tD\n"}, {"one": "ABC", "two": "ABD"}),
        ({"a.gmt": "GO:0000001\tits name\tA,1.0\tB,0.5\n"}, {"its name": "AB"}),
        ({"a.gmt": "Its name%WikiPathways_1%WP1%Homo sapiens\turl\t1\t2\n"}, {"Its name": "12"}),
        ({"a.gmx": "one\ttwo\nna\tna\nA\tC\nB\t\n"}, {"one": "AB", "two": "C"}),
        ({"a.csv": "gene,term\nA,one\nB,one\nC,two\n"}, {"one": "AB", "two": "C"}),
        ({"a.tsv": "one\tA\none\tB\ntwo\tC\n"}, {"one": "AB", "two": "C"}),
        ({"a.tsv": "pathway\tgenes\none\tA, B\ntwo\tC\n"}, {"one": "AB", "two": "C"}),
        ({"a.json": '{"one": {"geneSymbols": ["A", "B"]}}'}, {"one": "AB"}),
        ({"go.obo": OBO, "a.gaf": GAF}, GO),
        ({"gene2go": GENE2GO, "go.obo": OBO}, GO),
        ({"go.obo": OBO.replace("\n\n", "\n"), "a.gaf": GAF}, GO),
        ({"go.obo": OBO.replace("\n", "\n\n"), "a.gaf": GAF}, GO),
        ({"go.obo": "! a comment\n" + OBO.replace("[Term]", "! another\n[Term]"), "a.gaf": GAF}, GO),
        ({"go.obo": OBO.replace("part_of GO:0000002", 'BFO:0000050  GO:0000002 {source="x"}'), "a.gaf": GAF}, GO),
        ({"go.obo": OBO.replace("alt_id: GO:0000009\n", "") + REPLACED, "a.gaf": GAF}, GO),
        (
            {"go.obo": OBO.replace("name: child\n", ""), "a.gaf": GAF},
            {"parent": "AB", "GO:0000002": "AB", "part": "A", "regulation": "D"},
        ),
        (
            {"mart.txt": "Gene stable ID\tGO term accession\tGO term name\nA\tGO:1\tone\nB\tGO:1\tone\nC\t\t\n"},
            {"one": "AB"},
        ),
        ({"a.keg": KEG}, {"One": "AB"}),
        ({"a.keg": KEG.replace("11 A; first\tK1", "7 myosin, heavy\tK00001 MYH; myosin")}, {"One": "7B"}),
        ({"a.json": BRITE}, {"One": "AB"}),
        (
            {
                "link": "path:hsa00010\thsa:1\npath:hsa00010\thsa:2\n",
                "list": "hsa00010\tDrugs - other - Homo sapiens (human)\n",
            },
            {"Drugs - other": "12"},
        ),
        ({"link": "hsa:1\tpath:hsa00010\n"}, {"hsa00010": "1"}),
        (
            {
                "r.txt": '1\tR-HSA-1\thttps://x/#/1\t5" end \tTAS\tHomo sapiens\n'
                "2\tR-MMU-1\thttps://x/#/2\tOther\tIEA\tMus musculus\n"
            },
            {'5" end': "1"},
        ),
    ],
)
def test_gene_sets(tmp_path, contents, expected):
    sets = load_sets(files(tmp_path, contents))
    assert {name: "".join(sorted(sets.genes[sets.of(row)])) for row, name in enumerate(sets.names)} == expected


def test_obo_escapes_and_default_namespace(tmp_path):
    obo = "default-namespace: molecular_function\n[Term]\nid: GO:0000003\nname: 1\\,2-\\{a\\}\\Wb\\! ! c\n"
    sets = load_sets(files(tmp_path, {"go.obo": obo, "a.gaf": GAF}))
    assert (list(sets.names), list(sets.sources)) == (["1,2-{a} b!"], ["GO MF"])


def test_annotations_alone_are_propagated_in_the_built_in_ontology(tmp_path):
    sets = load_sets(
        files(tmp_path, {"a.gaf": "!gaf-version: 2.2\nDB\tid\tA\tinvolved_in\tGO:0006915\tref\tIDA\t\tP\n"})
    )
    assert {"apoptotic process", "cell death", "biological_process"} < set(sets.names)


def test_sets_that_share_a_name_both_stay(tmp_path):
    path = written(tmp_path / "a.gmt", "same\t\tg1\tg2\nsame\t\tg3\tg4\nsame\t\tg2\tg1\n")
    result = genesift.gsea(simulated.ranking(50), sets=path, min_size=1)
    assert set(result.gsea["set"]) == {"same", "same (2)"}
    assert "renamed" in said(result)


def edges(paths, min_score=400):
    network = read_networks(paths, min_score)[0]
    return {
        f"{network.genes[a]}{' >|'[sign]}{network.genes[b]}"
        for a, b, sign in zip(network.source, network.target, network.sign)
    }


@pytest.mark.parametrize(
    ("direction", "expected"),
    [
        ("-", {"A B"}),
        ("->", {"A>B"}),
        ("<-", {"A B", "B>A"}),
        ("<->", {"A>B", "B>A"}),
        ("-|", {"A|B"}),
        ("|-", {"A B", "B|A"}),
        ("|->", {"A>B", "B|A"}),
        ("<-|", {"A|B", "B>A"}),
        ("|-|", {"A|B", "B|A"}),
    ],
)
def test_reactome_directions(tmp_path, direction, expected):
    assert (
        edges(
            [
                written(
                    tmp_path / "fi.txt", f"Gene1\tGene2\tAnnotation\tDirection\tScore\nA\tB\tinput\t{direction}\t1.00\n"
                )
            ]
        )
        == expected
    )


def test_only_regulation_makes_chains_by_default(tmp_path):
    rows = [
        "g0\tg1\tcatalyze\t->",
        "g0\tg2\tactivate; catalyzed by\t<->",
        "g0\tg3\tGErel: expression by\t<-",
        "g0\tg4\tinhibite\t-|",
    ]
    path = written(tmp_path / "fi.txt", "Gene1\tGene2\tAnnotation\tDirection\n" + "\n".join(rows))
    options = {"network": path, "genes": list(simulated.genes(5)), "min_support": 1, "max_length": 2}
    default, paper = (
        set(genesift.chains(simulated.ranking(9), **options, paper=p).chains.query("length == 2")["chain"])
        for p in (False, True)
    )
    assert default == {"g0>g2", "g3>g0", "g0>g4"}
    assert paper == default | {"g0>g1", "g2>g0"}


LINKS = "protein1 protein2 combined_score\n9606.ENSP1 9606.ENSP2 700\n9606.ENSP1 9606.ENSP3 150\n"
INFO = "#string_protein_id\tpreferred_name\tprotein_size\n9606.ENSP1\tA\t9\n9606.ENSP2\tB\t9\n9606.ENSP3\tC\t9\n"
OMNIPATH = "source\ttarget\tsource_genesymbol\ttarget_genesymbol"
OMNIPATH += "\tconsensus_direction\tconsensus_stimulation\tconsensus_inhibition\n"
OMNIPATH += "P1\tP2\tA\tB\tTrue\tTrue\tFalse\nP1\tP3\tA\tC\t1\t0\t1\nP2\tP3\tB\tC\tTrue\tTrue\tTrue\n"


@pytest.mark.parametrize(
    ("contents", "expected"),
    [
        ({"links.txt": LINKS, "info.txt": INFO}, {"A B"}),
        ({"web.tsv": "#node1\tnode2\thomology\tcombined_score\nA\tB\t0\t0.400\nA\tC\t0\t0.399\n"}, {"A B"}),
        ({"api.tsv": "stringId_A\tstringId_B\tpreferredName_A\tpreferredName_B\tscore\nx\ty\tA\tB\t0.9\n"}, {"A B"}),
        ({"omnipath.tsv": OMNIPATH}, {"A>B", "A|C", "B C"}),
        ({"a.sif": "A activates B C\nB inhibits C\nD\nC pp D\n"}, {"A>B", "A>C", "B|C", "C D"}),
        ({"a.tsv": "source\tinteraction\ttarget\nA\t-1\tB\nB\t1\tC\n"}, {"A|B", "B>C"}),
        ({"trrust.tsv": "A\tB\tRepression\t1\nB\tC\tUnknown\t2\nA\tC\tActivation\t3\n"}, {"A|B", "B C", "A>C"}),
        ({"a.tsv": "A\tB\t+\nB\tC\t-\n"}, {"A>B", "B|C"}),
        ({"a.csv": "A,B,0.9\nB,C,0.4\n"}, {"A B", "B C"}),
        ({"a.csv": "target,source,effect\nB,A,Repression\n"}, {"A|B"}),
    ],
)
def test_networks(tmp_path, contents, expected):
    assert edges(files(tmp_path, contents)) == expected


@pytest.mark.parametrize("headed", [True, False])
def test_signors_chemicals_and_complexes_are_not_taken_for_genes(tmp_path, headed):
    relations = [
        ("A", "protein", "B", "protein", "up-regulates activity"),
        ("B", "protein", "C", "protein", "down-regulates quantity by destabilization"),
        ("A", "protein", "C", "protein", "unknown"),
        ("ATP", "smallmolecule", "A", "protein", "up-regulates"),
        ("C", "protein", "NPC", "complex", "form complex"),
        ("AKT", "proteinfamily", "B", "protein", "down-regulates"),
    ]
    header = [f"{name}{end}" for end in "AB" for name in ("ENTITY", "TYPE", "ID", "DATABASE")] + ["EFFECT"]
    header += [f"F{n}" for n in range(19)]
    rows = [
        [a, kind_a, "P1", "UNIPROT", b, kind_b, "P2", "UNIPROT", effect, *[""] * 17, f"SIGNOR-{n}", "0.5"]
        for n, (a, kind_a, b, kind_b, effect) in enumerate(relations)
    ]
    path = written(tmp_path / "signor.tsv", "\n".join(map("\t".join, [header] * headed + rows)))
    assert edges([path]) == {"A>B", "B|C", "A C"}
    assert set(read_networks([path], 0)[0].genes) == set("ABC")


def test_a_large_network_is_read_in_parts_and_then_from_the_cache(tmp_path, monkeypatch):
    paths = files(tmp_path, {"links.txt": LINKS, "info.txt": INFO})
    monkeypatch.setattr(table, "CHUNK_ROWS", 1)
    monkeypatch.setattr(network_reader, "CACHED_FROM_BYTES", 0)
    assert (edges(paths), edges(paths, 0.1)) == ({"A B"}, {"A B", "A C"})
    with pytest.raises(InputError, match=r"protein\.info"):
        edges(paths[:1])
    monkeypatch.delattr(network_reader, "_read_one")
    assert edges(paths) == {"A B"}


FAMILIES = (
    "miR family\tSeed+m8\tSpecies ID\tMiRBase ID\tMiRBase "
    "Accession\nmiR-1/206\tGGAAUGU\t9606\thsa-miR-1-3p\tMIMAT0000001\n"
)
FAMILIES += (
    "miR-1/206\tGGAAUGU\t9606\thsa-miR-206\tMIMAT0000002\nmiR-1/206\tGGAAUGU\t10090\tmmu-miR-206\tMIMAT0000003\n"
)
SITES = (
    "miR Family\tGene ID\tGene Symbol\tSpecies "
    "ID\tPCT\nmiR-1/206\tE1\tA\t9606\t0.1\nmiR-1/206\tE1\tA\t9606\tNULL\nmiR-1/206\tE2\tB\t10090\t0.2\n"
)
SUMMARY = (
    "Gene Symbol\tmiRNA family\tSpecies ID\tRepresentative miRNA\tCumulative weighted context++ "
    "score\nA\tGGAAUGU\t9606\thsa-miR-206\t-0.4\n"
)
MIRTARBASE = (
    "\ufeffmiRTarBase ID,miRNA,Target Gene,Target Gene (Entrez ID),Support Type\nT1,hsa-miR-206,A,1.0,Functional MTI\n"
)
MIRTARBASE += "T2,hsa-miR-206,B,2.0,Non-Functional MTI\nT3,mmu-miR-206,C,3.0,Functional MTI\n"


@pytest.mark.parametrize(
    ("contents", "expected"),
    [
        ({"sites.txt": SITES, "families.txt": FAMILIES}, {("hsa-miR-1-3p", "A", 1), ("hsa-miR-206", "A", 1)}),
        ({"families.txt": FAMILIES, "summary.txt": SUMMARY}, {("hsa-miR-1-3p", "A", 0.4), ("hsa-miR-206", "A", 0.4)}),
        ({"mti.csv": MIRTARBASE}, {("hsa-miR-206", "A", 1)}),
        (
            {"mirdb.txt": "hsa-miR-206\tNM_01\t80.5\ncfa-miR-1\tXM_02\t60\n", "map.tsv": "refseq\tgene\nNM_01.3\tA\n"},
            {("hsa-miR-206", "A", 80.5)},
        ),
    ],
)
def test_targets(tmp_path, contents, expected):
    targets = read_targets(files(tmp_path, contents), taxon="9606", prefix="hsa").targets
    pairs = targets.weights.tocoo()
    assert set(zip(targets.mirnas[pairs.row], targets.genes[pairs.col], pairs.data)) == expected


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        (
            "DB Class Key\tNCBI Taxon ID\tSymbol\n1\t10090\tAa\n1\t9606\tA1\n1\t9606\tA2\n2\t10090\tBb\n",
            {("A1", "Aa"), ("A2", "Aa")},
        ),
        (
            (
                "#tax_id\tGeneID\trelationship\tOther_tax_id\tOther_GeneID\n9606\t1\tO\t10090\t11\n10090\t12\tO\t9606\t2\n9606\t1\tO\t7955\t13\n"
            ),
            {("1", "11"), ("2", "12")},
        ),
        ("DB Class Key\tNCBI Taxon ID\tSymbol\n1\t10090\tAa\n1\t9606\tA1\n1\t7955\tzz\n", {("A1", "Aa")}),
        ("MGI:1\tAa\t11\tHGNC:1\tA\t1\nMGI:2\tBb\t12\tHGNC:2\tB\t2\n", {("A", "Aa"), ("B", "Bb")}),
        (
            "Gene stable ID,Gene name,Human gene stable ID,Human gene name\nENSSSCG1,AA,ENSG01,A\nENSSSCG2,BB,,\n",
            {("A", "AA")},
        ),
        ("Gene stable ID,Gene name,Mouse gene stable ID,Mouse gene name\nENSG01,A,ENSMUSG1,Aa\n", {("A", "Aa")}),
        ("Gene stable ID,Mouse gene stable ID\nENSG01,ENSMUSG1\n", {("ENSG01", "ENSMUSG1")}),
        ("human_ensembl_gene\thuman_symbol\trat_name\trat_symbol\nENSG01\tA\tan enzyme\tAa\n", {("A", "Aa")}),
        ("human_symbol,rat_symbol,mouse_symbol\nTP53,Tp53,Trp53\n", {("TP53", "Trp53")}),
        ("Aa\tA\nBb\tB\n", {("A", "Aa"), ("B", "Bb")}),
    ],
)
def test_orthologs(tmp_path, text, pairs):
    assert set(map(tuple, read_orthologs(written(tmp_path / "a.txt", text), "10090").to_numpy())) == pairs


def test_orthologs_without_human_are_refused(tmp_path):
    text = "Gene stable ID,Gene name,Mouse gene stable ID,Mouse gene name\nENSDARG1,aa,ENSMUSG1,Aa\n"
    with pytest.raises(genesift.InputError, match="which column is human"):
        read_orthologs(written(tmp_path / "mart.csv", text), "10090")


def test_hgnc_has_previous_symbols(tmp_path):
    text = (
        'hgnc_id\tsymbol\talias_symbol\tprev_symbol\tentrez_id\tensembl_gene_id\nHGNC:1\tNEW\t"X|Y"\tOLD\t5\tENSG01\n'
    )
    assert read_gene_info(written(tmp_path / "hgnc.txt", text))[0].iloc[0].tolist() == [
        "NEW",
        "5",
        "ENSG01|",
        "OLD",
        "X|Y",
    ]


def test_hgncs_custom_download_lists_names_with_commas(tmp_path):
    text = "HGNC ID\tApproved symbol\tPrevious symbols\tAlias symbols\nHGNC:1\tNEW\tOLD, OLDER\tX, Y\n"
    genes = read_gene_info(written(tmp_path / "hgnc.txt", text))[0]
    assert genes[["symbol", "previous", "aliases"]].iloc[0].tolist() == ["NEW", "OLD|OLDER", "X|Y"]


def test_a_symbol_that_hgnc_withdrew_is_not_current(tmp_path):
    text = "HGNC ID\tApproved symbol\tStatus\tPrevious symbols\n"
    text += "HGNC:1\tOLD\tSymbol Withdrawn\t\nHGNC:2\tNEW\tApproved\tOLD\n"
    assert list(read_gene_info(written(tmp_path / "hgnc.txt", text))[0]["symbol"]) == ["NEW"]


def test_ncbis_official_symbols_of_the_main_taxon_are_used(tmp_path):
    rows = ["9606\t1\tOWN\tX\tMT-A", "9606\t2\tLOC2\t-\t-", "9606\t3\tB\tY\tB", "63221\t4\tOWN\t-\t-"]
    text = "#tax_id\tGeneID\tSymbol\tSynonyms\tSymbol_from_nomenclature_authority\n" + "\n".join(rows)
    genes, taxon = read_gene_info(written(tmp_path / "gene_info", text))
    assert genes[["symbol", "aliases"]].to_numpy().tolist() == [["MT-A", "OWN|X"], ["LOC2", ""], ["B", "Y"]]
    assert taxon == "9606"


def test_disease_tables_by_keyword_and_score():
    diseases = pd.DataFrame(
        {
            "geneSymbol": list("ABC"),
            "diseaseName": ["Glaucoma", "Open-angle glaucoma", "Asthma"],
            "score": [0.9, 0.1, 0.9],
        }
    )
    assert read_gene_list(diseases, ["GLAUCOMA"]).tolist() == ["A", "B"]
    assert read_gene_list(diseases, ["glaucoma", "asthma"], 0.5).tolist() == ["A", "C"]
    with pytest.raises(InputError, match="--keyword"):
        read_gene_list(diseases)


def test_a_cut_off_for_evidence_is_applied_or_said_not_to_be():
    cards = pd.DataFrame({"Gene Symbol": list("AB"), "Gifts": [40, 50], "Relevance score": [12.5, 0.3]})
    assert read_gene_list(cards, min_score=10).tolist() == ["A"]
    with notes_into(notes := []):
        assert read_gene_list(cards.iloc[:, :2], min_score=10).tolist() == ["A", "B"]
    assert [note.warning for note in notes if "--min-evidence does not apply" in note.text] == [True]


def test_the_cut_off_for_evidence_spares_the_background(small_sets):
    background = pd.DataFrame({"gene": simulated.genes(400), "score": 0.0})
    known = background.head(30).assign(score=1.0)
    found, plain = (
        genesift.ora(known, background=background, sets=small_sets, **o) for o in ({"min_evidence": 0.5}, {})
    )
    pd.testing.assert_frame_equal(found.ora, plain.ora)


@pytest.mark.real
@pytest.mark.parametrize(
    ("names", "count"),
    [
        (["kegg_ko00001_2021-07-19.keg.gz"], 436),
        (["kegg_ko00001_2021-07-19.converted.json.gz"], 436),
        (["ReactomePathways.gmt.gz"], 2546),
        (["wikipathways-20220310-gmt-Homo_sapiens.gmt.gz"], 724),
        (["samples/goa_human.head.gaf", "samples/goslim_generic.obo"], 69),
    ],
)
def test_real_collections(names, count):
    assert len(load_sets([real.KNOWLEDGE / name for name in names])) == count


@pytest.mark.real
def test_real_reactome_arrows_add_up():
    signs = read_networks([real.FI], 0)[0].sign
    assert (signs == 1).sum() == 40_352 + 41_856 + 2 * 15_397 + 1463 + 1119
    assert (signs == -1).sum() == 4764 + 5570 + 1463 + 1119 + 2 * 79
