"""The data that methods take and give: validated where it is read, immutable afterwards."""

from genesift.model.design import Design
from genesift.model.expression import Expression, Genes, Ranking
from genesift.model.resources import GeneSets, Network, Targets
from genesift.model.result import Outcome, Result

__all__ = ["Design", "Expression", "GeneSets", "Genes", "Network", "Outcome", "Ranking", "Result", "Targets"]
