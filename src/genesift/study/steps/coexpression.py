"""Differential expression with co-expression."""

from genesift.messages import InputError, listing, note
from genesift.methods import dedc as method
from genesift.model import Outcome
from genesift.model.expression import texts
from genesift.study.data import dataset, design, normalized
from genesift.study.engine import Study, step
from genesift.study.resources import catalog, sets_for

SMALLEST_SET = 3
DEFAULT_LARGEST_SET = 500


@step
def dedc(study: Study) -> Outcome:
    method.require_correlatable(design(study))
    data, universe, asked = normalized(study), dataset(study).universe, texts(study["gene"])
    places = catalog(study).locate(asked, *universe, "--gene")
    if (places < 0).any():
        raise InputError(f"--gene {listing(asked[places < 0])}: not in the matrix. Check the spelling.")
    try:
        sets = sets_for(
            study, universe, data.genes.labels, SMALLEST_SET, None if study["paper"] else DEFAULT_LARGEST_SET
        )
    except InputError:
        if study["sets"]:
            raise
        note("The built-in GO does not fit these genes, so no best sets were sought. Give your own with --sets.")
        sets = None
    return method.dedc(
        data, design(study), sets, show=list(universe.genes.labels[places]), paper=study["paper"], seed=study["seed"]
    )
