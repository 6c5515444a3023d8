"""The compile options of every kernel, and the bit counts that numba lacks."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit, types
from numba.core import event
from numba.extending import intrinsic

from genesift.messages import logger

Function = TypeVar("Function", bound=Callable[..., Any])


# Inside a kernel, every kind of whole number is one type.
Whole = Any


def _compiled(function: Function, **options: Any) -> Function:
    options |= {"nogil": True, "error_model": "numpy"}
    try:
        return cast(Function, njit(function, cache=True, **options))
    except RuntimeError:  # neither the package folder nor the user's cache can be written
        return cast(Function, njit(function, **options))


def kernel(function: Function) -> Function:
    """Compile with exact floating-point semantics."""
    return _compiled(function)


def vector_kernel(function: Function) -> Function:
    """Compile with reordered sums, for SIMD. The function must never meet NaN or infinity."""
    return _compiled(function, fastmath=True)


def inner_loop(function: Function) -> Function:
    """A vector kernel that creates no arrays, and so is spared the atomic counting of references to them."""
    return _compiled(function, fastmath=True, _nrt=False)


@intrinsic
def count_ones(_context: Any, _word: Any) -> Any:
    return types.int64(types.uint64), lambda _c, builder, _s, arguments: builder.ctpop(arguments[0])


@kernel
def lowest_one(word: Any) -> int:
    """The place of the lowest set bit of an unsigned 64-bit word."""
    return count_ones(~word & (word - types.uint64(1)))  # type: ignore[call-arg]


class _CompileNotice(event.Listener):
    told = False

    def on_start(self, started: Any) -> None:
        if not self.told and started.data["dispatcher"].py_func.__module__.startswith("genesift"):
            self.told = True
            logger.info("Compiling for this machine. It takes a few seconds, and happens once.")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
