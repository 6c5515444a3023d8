"""Options about the user's measurements and their samples."""

from typing import Literal

from genesift.pipeline.options import Options, Source, Sources, Texts, internal, option
from genesift.pipeline.options.resources import IdOptions, ListOptions


class Given(Options):
    data: Source = internal(None)  # what the command was given first


class ListedOptions(Given, ListOptions, group="Gene lists"):
    background: Source = option(None, "Every gene that could have made the list; by default the coding ones.")
    down: Source = option(None, "A list of genes that went down. The first list then holds those that went up.")


class SheetOptions(Options, group="Comparison"):
    samples: Sources = option((), "Sample sheet: a row for each sample of the matrix.", main=True)
    where: Texts = option((), "COLUMN=VALUE or COLUMN!=VALUE: keep only these samples, or these rows of a DE table.")
    sheet_columns: Texts = internal(())  # those that other options name, which help to find the header


class MatrixOptions(Given, SheetOptions, IdOptions, group="Matrix and ranking"):
    scale: Literal["counts", "linear", "log"] | None = option(None, "What the matrix holds; by default told from it.")
    lengths: Source = option(None, "Table of gene lengths, for TPM.")
    probes: Sources = option((), "Table from probes to genes.")
    transcripts: Source = option(None, "Table from transcripts to genes, for Salmon and kallisto.")
    merge: Sources = option((), "A further study's matrix, to merge on shared genes.")
    quantile: bool = option(False, "Quantile-normalise the log values.")
    strand: Literal["unstranded", "forward", "reverse"] | None = option(None, "STAR's column; by default told from it.")
    sum_by: Texts = option((), "Column that names the sample of each cell or lane, to add up their counts.")
    by: str | None = option(None, "Column, such as cell type: one analysis for each of its levels.")
    kind: str = internal("gene")  # what the rows are: gene or mirna
    centre_studies: bool = internal(False)  # merged studies are centred, in place of being blocks


class DataOptions(MatrixOptions):
    level: str | None = internal(None)  # of the column in `by`
