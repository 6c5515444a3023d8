"""Every option, once. The Python functions, the command line and study.toml are all made from these."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from numbers import Integral, Real
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias, TypedDict, get_args, get_origin, get_type_hints

from genesift.messages import InputError, listing

Source: TypeAlias = Any  # a path, a resource name, a pandas object, or AnnData
Texts: TypeAlias = str | Sequence[str]


@dataclass(frozen=True)
class Option:
    help: str
    default: Any = None
    repeats: bool = False
    least: float | None = None
    most: float | None = None


def repeated(text: str) -> Option:
    return Option(f"{text} Can repeat.", (), repeats=True)


class Common(TypedDict, total=False):
    out: Annotated[Source, Option("Folder for the results.")]
    report: Annotated[bool, Option("Write the report, figures and exports beside the tables.", True)]
    paper: Annotated[bool, Option("Compute what the paper describes. Its p-values are not calibrated.", False)]
    seed: Annotated[int, Option("Seed of all random draws.", 0, least=0)]
    threads: Annotated[
        int | None, Option("Threads to use; all by default. Results do not depend on it.", least=1, most=1024)
    ]
    scheduler: Annotated[
        Source, Option("Address of a Dask scheduler to spread the work over; in Python, also a client.")
    ]
    resume: Annotated[bool, Option("Reuse the finished steps of an earlier run in the same folder.", True)]


class Identifiers(TypedDict, total=False):
    species: Annotated[str | None, Option("Species of the data, such as human or mouse; by default told from the ids.")]
    map_ids: Annotated[bool, Option("Match gene ids through symbols and aliases, not only as exact strings.", True)]
    gene_info: Annotated[Source, Option("NCBI gene_info or HGNC table, in place of the built-in or fetched one.")]
    orthologs: Annotated[Source, Option("Table of human orthologs, or its resource name.")]


class Comparison(TypedDict, total=False):
    samples: Annotated[
        Source, repeated("Sample sheet or CLS file. Each matrix takes the sheet that names its samples.")
    ]
    contrast: Annotated[Texts, repeated("COLUMN:CASE:CONTROL, where CONTROL may be 'rest'.")]
    block: Annotated[Texts, repeated("Column of a factor to adjust for, such as donor or batch.")]
    covariate: Annotated[Texts, repeated("Column of a number to adjust for.")]
    where: Annotated[Texts, repeated("COLUMN=VALUE: keep only these samples.")]


class Matrix(TypedDict, total=False):
    scale: Annotated[
        Literal["counts", "linear", "log"] | None, Option("What the matrix holds; by default told from it.")
    ]
    lengths: Annotated[Source, Option("Table of gene lengths, for TPM.")]
    probes: Annotated[Source, repeated("Table from probes to genes.")]
    transcripts: Annotated[Source, Option("Table from transcripts to genes, for Salmon and kallisto.")]
    merge: Annotated[Source, repeated("A further study's matrix, to merge on shared genes.")]
    quantile: Annotated[bool, Option("Quantile-normalise the log values.", False)]
    strand: Annotated[
        Literal["unstranded", "forward", "reverse"] | None, Option("STAR's column; by default told from it.")
    ]
    sum_by: Annotated[Texts, repeated("AnnData column that names each cell's sample.")]


class Ranking(TypedDict, total=False):
    rank_by: Annotated[str | None, Option("What to rank by: stat, log2fc, signed_p, or a column of a DE table.")]
    engine: Annotated[Literal["limma", "edger"] | None, Option("Test for counts: limma's, or edgeR's (an extra).")]


class Sets(TypedDict, total=False):
    sets: Annotated[Source, repeated("Gene sets, as a file or a resource name; the built-in GO by default.")]
    min_size: Annotated[int | None, Option("Fewest measured genes in a tested set.", least=1)]
    max_size: Annotated[int | None, Option("Most measured genes in a tested set.", least=1)]
    skip_category: Annotated[Texts, repeated("KEGG BRITE category to leave out; with --paper, 09160, 09180 and 09190.")]


class Enrichment(TypedDict, total=False):
    exponent: Annotated[float, Option("Power of the scores in the running sum.", 1.0, least=0, most=1)]


class Targets(TypedDict, total=False):
    targets: Annotated[Source, repeated("miRNA targets, as a file or a resource name, and tables of miRNA names.")]


class Perturbation(TypedDict, total=False):
    perturbed: Annotated[str | None, Option("The miRNA that was changed; by default the top family.")]


class Network(TypedDict, total=False):
    network: Annotated[Source, repeated("Network, as a file or a resource name.")]
    min_score: Annotated[float, Option("Lowest STRING score to keep, of 1000.", 400.0, least=0, most=1000)]


class Chains(TypedDict, total=False):
    genes: Annotated[Source, Option("Genes to seek chains among, in place of the leading edges.")]
    chain_sets: Annotated[int, Option("Number of best sets whose leading edges are used.", 10, least=1)]
    max_length: Annotated[int, Option("Most genes in a path.", 4, least=2, most=8)]
    min_support: Annotated[int, Option("Fewest paths that must hold a chain.", 3, least=1)]


class DiseaseTables(TypedDict, total=False):
    keyword: Annotated[Texts, repeated("Words in the names of the diseases to take from a disease-gene table.")]
    min_evidence: Annotated[float | None, Option("Lowest score to take from a disease-gene table.")]


class Known(DiseaseTables, total=False):
    known: Annotated[Source, repeated("Known genes of the disease: a list or a disease-gene table.")]


class Mirna(TypedDict, total=False):
    weighted: Annotated[bool, Option("Weight each miRNA-gene pair by the target table's score.", False)]
    expressed: Annotated[Source, Option("Genes that are expressed; only these enter.")]
    gene_weights: Annotated[Source, Option("Table of genes and their weights in the model.")]
    gene_covariates: Annotated[Source, Option("Table of genes and numbers to adjust the model for.")]
    mirna_level: Annotated[bool, Option("Also fit the model on miRNAs in place of genes.", False)]
    type1_check: Annotated[int, Option("Runs of the paper's test on shuffled targets.", 0, least=0)]


class Nmf(TypedDict, total=False):
    ranks: Annotated[str | int | Sequence[int] | None, Option("Ranks to survey, such as 2-5 (the default) or 2,4.")]
    runs: Annotated[int | None, Option("Restarts per rank: 100, or 20 within run.", least=2)]
    rank: Annotated[int | None, Option("Rank to score genes at: 2 with a contrast, else the recommended one.")]
    replicate_in: Annotated[Source, Option("An independent study's matrix, to repeat the scoring in.")]


class Coexpression(TypedDict, total=False):
    gene: Annotated[Texts, repeated("Gene whose partners are listed in full.")]


class Terms(TypedDict, total=False):
    cutoff: Annotated[float, Option("Mutual information from which a term is selected.", 0.003, least=0)]
    mrmr: Annotated[int, Option("Number of terms to select by mRMR.", 0, least=0)]
    annotated_only: Annotated[bool, Option("Rank only the genes that are in some set, as the paper does.", False)]
    scores_for: Annotated[Texts, repeated("Term whose score for every gene is written.")]
    candidates: Annotated[bool, Option("Predict new candidate genes.", True)]


class DeOptions(Comparison, Matrix, Ranking, Identifiers, Common, total=False):
    pass


class GseaOptions(DeOptions, Sets, Enrichment, Targets, Perturbation, total=False):
    pass


class ChainsOptions(Network, Chains, DeOptions, Sets, Enrichment, total=False):
    pass


class OraOptions(Sets, DiseaseTables, Identifiers, Common, total=False):
    background: Annotated[Source, Option("Every gene that could have made the list. Required.")]


class MirnaOptions(Targets, Mirna, DeOptions, Sets, Known, total=False):
    mrna: Annotated[Source, Option("mRNA matrix or DE table of the same comparison, for the two-index model.")]
    two_index: Annotated[bool, Option("With two miRNA comparisons, also model both at once.", False)]


class NmfOptions(Nmf, Known, Comparison, Matrix, Sets, Identifiers, Common, total=False):
    pass


class DedcOptions(Coexpression, Comparison, Matrix, Sets, Identifiers, Common, total=False):
    pass


class TermsOptions(Network, Sets, Terms, DiseaseTables, Identifiers, Common, total=False):
    pass


class QpcrOptions(Comparison, Identifiers, Common, total=False):
    reference: Annotated[Texts, repeated("Reference gene. Required.")]
    sequencing: Annotated[Source, Option("DE table or result folder to compare the signs with.")]


class RunOptions(GseaOptions, Network, Chains, Known, Mirna, Nmf, Coexpression, Terms, total=False):
    mirna: Annotated[Source, Option("miRNA matrix or DE table of the same comparison.")]
    only: Annotated[Texts, repeated("Step to run, with what it needs.")]
    skip: Annotated[Texts, repeated("Step to leave out.")]
    top: Annotated[int, Option("Length of the list whose stability is measured.", 10, least=1)]
    resamples: Annotated[int, Option("Most leave-out resamples, for stability.", 10, least=0)]


@dataclass(frozen=True)
class Described:
    option: Option
    kind: Any  # bool, int, float, str, a Literal, or Any for a source
    group: str


GROUPS = {
    "Comparison": (Comparison,),
    "Gene sets": (Sets, Enrichment),
    "Networks and chains": (Network, Chains),
    "miRNAs": (Targets, Perturbation, Mirna),
    "Known genes and terms": (Known, Terms),
    "NMF and co-expression": (Nmf, Coexpression),
    "Matrix and ranking": (Matrix, Ranking),
    "Identifiers": (Identifiers,),
    "Running": (Common,),
}
OWN_GROUP = "Options"


@cache
def described(options: Any) -> dict[str, Described]:
    """The options of a TypedDict, by group."""
    groups = {name: title for title, members in GROUPS.items() for member in members for name in member.__annotations__}
    found = {}
    for name, hint in get_type_hints(options, include_extras=True).items():
        kind = hint.__origin__ if get_origin(hint.__origin__) is None else get_args(hint.__origin__)[0]
        found[name] = Described(hint.__metadata__[0], kind, groups.get(name, OWN_GROUP))
    return dict(sorted(found.items(), key=lambda item: [OWN_GROUP, *GROUPS].index(item[1].group)))


@cache
def every_option() -> dict[str, Described]:
    commands = (RunOptions, OraOptions, MirnaOptions, QpcrOptions)
    return {name: about for options in commands for name, about in described(options).items()}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _checked(name: str, value: Any) -> Any:
    about = every_option()[name]
    if value is None:
        return about.option.default
    if about.option.repeats:
        # In Python, a list of known genes is one source, and a list of paths several.
        is_genes = name == "known" and isinstance(value, list | tuple) and len(value) > 0 and all(map(_is_gene, value))
        values = tuple(value) if isinstance(value, list | tuple) and not is_genes else (value,)
        return tuple(map(str, values)) if about.kind is str else values
    if get_origin(about.kind) is Literal and value not in get_args(about.kind):
        raise InputError(f"{flag(name)} {value}: choose from {listing(get_args(about.kind))}.")
    expected = {bool: bool, int: Integral, float: Real}.get(about.kind)
    if expected and (not isinstance(value, expected) or value != value):
        wanted = {bool: "true or false", int: "a whole number", float: "a number"}[about.kind]
        raise InputError(f"{flag(name)} must be {wanted}, not {value!r}.")
    least, most = about.option.least, about.option.most
    if (least is not None and value < least) or (most is not None and value > most):
        raise InputError(
            f"{flag(name)} must be {f'at least {least}' if most is None else f'from {least} to {most}'}, not {value}."
        )
    if about.kind is str:
        return ",".join(map(str, value)) if isinstance(value, list | tuple | range) else str(value)
    return about.kind(value) if expected else value


def _is_gene(value: Any) -> bool:
    return isinstance(value, int) or (
        isinstance(value, str) and not re.search(r"[/\\]|\.[a-z]", value) and not Path(value).is_file()
    )


def settled(allowed: Any, given: Mapping[str, Any]) -> dict[str, Any]:
    """A value for every option of every command: checked where given, else the default."""
    for name in given.keys() - described(allowed).keys():
        close = get_close_matches(name, described(allowed), 1)
        raise InputError(f"This command has no option {name!r}." + (f" Did you mean {close[0]!r}?" if close else ""))
    values = {name: _checked(name, given.get(name)) for name in every_option()}
    if values["min_size"] and values["max_size"] and values["min_size"] > values["max_size"]:
        raise InputError("--min-size is larger than --max-size. Swap them.")
    return values
