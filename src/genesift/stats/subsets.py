"""Random subsets inside kernels. A stream is one unsigned 64-bit word (SplitMix64), passed along by value."""

from typing import Any

import numpy as np

from genesift.compute import Array
from genesift.jit import Whole, inner_loop, kernel, lowest_one


def stream(seed: int, *piece: int) -> np.uint64:
    return np.random.SeedSequence([seed, *piece]).generate_state(1, np.uint64)[0]


@kernel
def uniform(state: Any) -> tuple[Any, float]:
    state = np.uint64(state) + np.uint64(0x9E3779B97F4A7C15)
    bits = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state, np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@inner_loop
def mark(marks: Array, place: Whole) -> bool:
    """Set one bit of a bitset, and say whether it was clear."""
    word, bit = np.uint64(place) >> np.uint64(6), np.uint64(1) << (np.uint64(place) & np.uint64(63))
    was_clear = (marks[word] & bit) == 0
    marks[word] |= bit
    return was_clear


@inner_loop
def mark_subset(marks: Array, start: int, size: int, count: int, state: Any) -> Any:
    """Mark a uniform subset of an unmarked range, by Floyd's algorithm."""
    for top in range(size - count, size):
        state, u = uniform(state)
        if not mark(marks, start + int(u * (top + 1))):
            mark(marks, start + top)
    return state


@inner_loop
def take_marked(marks: Array, places: Array) -> None:
    """Write the marked places in rising order, and clear them."""
    filled = 0
    for index in range(len(marks)):
        word = marks[index]
        marks[index] = 0
        while word:
            places[np.uint64(filled)] = 64 * index + lowest_one(word)
            word &= word - np.uint64(1)
            filled += 1
