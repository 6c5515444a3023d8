"""qPCR."""

from pathlib import Path
from typing import TYPE_CHECKING

from genesift.messages import InputError, listing, note, prefixed
from genesift.outcome import Outcome
from genesift.pipeline.columns import LOG2FC, PVALUES
from genesift.pipeline.options import Source, Texts, option
from genesift.pipeline.options.data import Given, SheetOptions
from genesift.pipeline.options.design import Adjustments, Asked, RankingOptions
from genesift.pipeline.options.resources import IdOptions
from genesift.pipeline.spec import Command, Table, step
from genesift.pipeline.views import Listing, Section

if TYPE_CHECKING:
    import pandas as pd

TABLES = [
    Table(
        "qpcr",
        "Each gene's change by qPCR",
        {"gene": "The gene", "fold_change": "2^-ddCt"}
        | LOG2FC
        | PVALUES
        | {
            "stat": "The t of its dCt",
            "undetermined": "Its wells without a Ct",
            "*_case": "Mean and SD of the cases' relative expression, and in how many it was detected",
            "*_control": "The same for the controls",
            "seq_log2fc": "Its log2 fold change by sequencing",
            "agrees": "Whether the two signs agree",
        },
    ),
    Table(
        "qpcr_samples",
        "Each gene in each sample",
        {
            "gene": "The gene",
            "sample": "The sample",
            "group": "Its group",
            "delta_ct": "The gene's Ct less that of the references",
            "relative": "Its expression over the controls' mean",
        },
    ),
]
SECTION = Section(
    "qPCR",
    "Which genes changed, relative to the reference genes?",
    [
        Listing(
            "qpcr",
            "Genes",
            {"gene": "Gene", "fold_change": "Fold change", "log2fc": "log2 FC", "pvalue": "p", "padj": "FDR"}
            | {"undetermined": "Undetected wells", "seq_log2fc": "log2 FC by sequencing", "agrees": "Same way"},
        )
    ],
)


class QpcrOptions(Given, SheetOptions, Asked, Adjustments, IdOptions, group="qPCR"):
    reference: Texts = option((), "Reference gene. Required.", main=True)
    sequencing: Source = option(None, "DE table or result folder to compare the signs with.", main=True)


def _plain_contrast(sheet: "pd.DataFrame") -> str:
    """The comparison, where one column has just two levels and one of them is plainly the control."""
    from genesift.io.levels import is_baseline, read_column

    columns = [column for name in sheet if len((column := read_column(sheet, name)).levels) == 2]
    found = [
        ":".join([column.name, *sorted(column.levels, key=is_baseline)])
        for column in columns
        if all(column.levels) and sum(map(is_baseline, column.levels)) == 1
    ]
    if len(found) != 1:
        raise InputError(
            "Say what to compare with --contrast COLUMN:CASE:CONTROL. The column can be in the Ct table or in "
            f"--samples; there are: {listing(sheet.columns, 10)}."
        )
    return found[0]


@step(tables=TABLES, section=SECTION)
def qpcr(options: QpcrOptions) -> Outcome:
    import numpy as np

    from genesift.io.layout import key
    from genesift.io.levels import select
    from genesift.io.qpcr import read_cts
    from genesift.io.sheet import align_sheet
    from genesift.io.source import is_path
    from genesift.methods import qpcr as method
    from genesift.model.expression import texts
    from genesift.pipeline.data import sheets
    from genesift.pipeline.identifiers import locate
    from genesift.pipeline.questions import build_question
    from genesift.pipeline.ranking import ranking, universe

    if not options.reference:
        raise InputError("qpcr needs --reference: the gene that every Ct is taken relative to, such as GAPDH.")
    wells, own_sheet = read_cts(options.data, options.reference[0], list(map(key, options.sheet_columns)))
    sheet = align_sheet(sheets(options)[0] if options.samples else own_sheet, list(wells["sample"].unique()))
    sheet = sheet[select(sheet, options.where)]
    if options.test:
        raise InputError("qpcr compares two groups. Give --contrast COLUMN:CASE:CONTROL in place of --test.")
    contrast = (options.contrast or [None])[0] or _plain_contrast(sheet)
    design = build_question(sheet, contrast=contrast, blocks=options.block, covariates=options.covariate).two_groups()
    outcome = method.qpcr(wells, options.reference, design) | Outcome(
        facts={"qpcr": {"case": design.case, "control": design.control}}
    )
    if (source := options.sequencing) is None:
        return outcome
    source = Path(source) / "de.tsv" if is_path(source) and Path(source).is_dir() else source
    other = RankingOptions(data=source, **vars(IdOptions.of(options)))
    with prefixed("Sequencing: "):
        table, order = outcome.tables["qpcr"], ranking(other)
    places = locate(options, texts(table["gene"]), universe(other)._replace(genes=order.genes), "The Ct table")
    if (places < 0).any():
        note(f"Not in the sequencing result: {listing(table['gene'][places < 0])}.")
    return outcome | Outcome(
        {"qpcr": method.with_sequencing(table, np.where(places >= 0, order.change[places], np.nan))}
    )


COMMAND = Command(
    "qpcr",
    "Turn Ct values into fold changes and tests, and compare them with sequencing.",
    ("table", "Ct values, long or wide."),
    [qpcr],
    main_table="qpcr",
    place=90,
)
