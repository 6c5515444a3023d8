"""GMT: a line for each set, with its name, a description and its genes. GMX has a column for each."""

import re
from itertools import zip_longest

import numpy as np
import pandas as pd

from genesift.io.layout import split, unquote
from genesift.io.source import Text, stem
from genesift.messages import InputError
from genesift.model import GeneSets
from genesift.model.expression import texts
from genesift.model.memberships import JOINT


def _name(first: str, second: str) -> str:
    """The description is a name only where the first field is a bare id."""
    if "%" in first:  # WikiPathways and EnrichmentMap
        return first.split("%")[0]
    bare = re.fullmatch(r"[A-Za-z-]*[:_-]?\d{3,}", first) and re.search(r"[A-Za-z]{3}", second)
    return second if bare and not second.startswith("http") else first


def read_gmt(text: Text, separator: str = "\t") -> GeneSets:
    lines = [line for line in text.read().split("\n") if line.strip() and not line.startswith("#")]
    if ".gmx" in text.path.suffixes:
        rows = list(map(list, zip_longest(*(split(line, separator) for line in lines), fillvalue="")))
    else:  # splitting is most of the time, so the genes of a plain line stay joined
        rows = [split(one, separator) if '"' in one else one.replace(separator, JOINT).split(JOINT, 2) for one in lines]
    if not (rows := [row for row in rows if len(row) > 2 and unquote(row[0])]):
        raise InputError(f"{text.path}: no line has a set name, a description and genes, separated by tabs.")
    ids, seconds = ([unquote(row[place]) for row in rows] for place in (0, 1))
    sets = GeneSets.from_joined(ids, list(map(_name, ids, seconds)), [JOINT.join(r[2:]) for r in rows], stem(text.path))
    others = {second for first, second in zip(ids, seconds) if second != first}
    if 2 * len(others.intersection(sets.genes)) > len(others) > 1:  # ChEA3's files have no descriptions
        sets = GeneSets.from_joined(ids, ids, [JOINT.join(row[1:]) for row in rows], stem(text.path))
    genes = texts(re.sub(r",[\d.]+$", "", unquote(gene)) for gene in sets.genes)  # Enrichr writes a weight behind each
    if all(genes) and np.array_equal(genes, sets.genes):
        return sets
    places, unique = pd.factorize(texts(gene or None for gene in genes))
    return sets.on(unique, places)
