"""Pathways across several contrasts."""

from collections.abc import Mapping

import numpy as np
import pandas as pd


def pathways_by_contrast(results: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """A row per set, with its NES, padj and tier in each contrast, ordered by its best place in any of them."""
    by_set = {name: table.set_index("set") for name, table in results.items()}
    places = pd.DataFrame({name: pd.Series(np.arange(len(table)), table.index) for name, table in by_set.items()})
    names = pd.concat(results.values()).drop_duplicates("set").set_index("set")["name"]
    columns = {
        f"{column}:{name}": table[column] for name, table in by_set.items() for column in ("nes", "padj", "tier")
    }
    order = places.min(axis=1).sort_values(kind="stable").index
    return pd.DataFrame({"name": names, **columns}).loc[order].reset_index(names="set")
