"""Model formulas and arithmetic on levels. Both come in study files, so neither is ever evaluated as Python."""

import ast
import operator
import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from genesift.compute import Array
from genesift.io.levels import column_of, has_level
from genesift.messages import InputError, listing

REST = "rest"
FACTORS, CURVES = ("C", "factor"), ("bs", "cr", "ns", "poly")
FUNCTIONS: dict[str, Any] = {"log": np.log, "log2": np.log2, "log10": np.log10, "sqrt": np.sqrt}
_CALL = re.compile(r"(\w+)\((`[^`]+`|[\w.]+)(?:, ?(?:df=|degree=)?([1-9]\d?))?\)")
_OPERATOR = re.compile(r"(\s[-+*/]\s|(?<=\))\s*[-+*/]|[-+*](?=\s*\())")
_ARITHMETIC = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}


class Variable(NamedTuple):
    column: str
    transform: str = ""
    df: int = 3

    def __str__(self) -> str:
        if self.transform in CURVES:
            return f"{self.transform}({self.column}, {self.df})"
        return f"{self.transform}({self.column})" if self.transform in FUNCTIONS else self.column


Term = tuple[Variable, ...]


def _variable(sheet: pd.DataFrame, factor: Any, where: str) -> Variable:
    if factor.eval_method.value == "lookup":
        return Variable(str(column_of(sheet, factor.expr).name))
    call, allowed = _CALL.fullmatch(factor.expr), (*FACTORS, *CURVES, *FUNCTIONS)
    if not call or call[1] not in allowed or (call[3] and call[1] not in CURVES):
        raise InputError(
            f"{where}: {factor.expr} is not allowed. Use columns of the sheet, and {listing(allowed, 10)} of one "
            "column, as in bs(day, df=3)."
        )
    return Variable(str(column_of(sheet, call[2].strip("`")).name), call[1], int(call[3] or 3))


def parse_terms(sheet: pd.DataFrame, text: str, option: str) -> list[Term]:
    """The terms of a formula, without the intercept, which every model has."""
    names = [text] if text in sheet else [name.strip() for name in text.split(":")]
    if all(name in sheet or re.fullmatch(r"\w[\w. ]*", name) for name in names):
        return [tuple(dict.fromkeys(Variable(str(column_of(sheet, name).name)) for name in names))]
    from formulaic import Formula, SimpleFormula
    from formulaic.errors import FormulaicError

    where, bare = f"{option} {text!r}", re.sub("`[^`]*`", "x", text)
    if "|" in bare:
        raise InputError(f"{where}: random effects are not written in the formula. Name the column with --subject.")
    # A lone dot stands for all columns. Powers and long products expand without bound.
    if (
        re.search(r"\*\*|\^|(?<!\w)\.(?!\w)", bare)
        or len(bare) > 300
        or bare.count("*") > 6
        or len(re.findall(r"(?<!\w)\(", bare)) > 4
    ):
        raise InputError(f"{where}: write out the terms that you need, joined by + and :, and a curve as poly(x, 2).")
    try:
        parsed = Formula(text)
    except (FormulaicError, SyntaxError, ValueError) as error:
        cause = str(error).splitlines()[0].rstrip(".")
        raise InputError(f"{where} is no formula ({cause}). Write it like '~ sex + genotype * time'.") from None
    if not isinstance(parsed, SimpleFormula):
        raise InputError(f"{where}: nothing goes before the ~. Write it like '~ sex + genotype * time'.")
    return [tuple(_variable(sheet, f, where) for f in term.factors) for term in parsed if str(term) != "1"]


def curve(variable: Variable, numbers: Array) -> Array:
    """The columns of a spline or a polynomial. They may be more than the distinct numbers can support."""
    from formulaic.transforms import TRANSFORMS

    if variable.transform == "poly":
        return np.vander(numbers, variable.df + 1)
    if variable.transform == "bs":
        return np.column_stack(list(TRANSFORMS["bs"](numbers, df=variable.df, degree=min(3, variable.df)).values()))
    return np.column_stack(list(TRANSFORMS["cr"](np.asarray(numbers), df=variable.df + 1).values()))


def split_contrast(sheet: pd.DataFrame, contrast: str) -> tuple[str, str, str]:
    """Column, case and control. Each may hold colons of its own."""
    parts = contrast.split(":")
    if len(parts) < 3:
        raise InputError(
            f"--contrast {contrast}: write it as COLUMN:CASE:CONTROL, such as group:treated:control, or with spaces "
            "around each sign, as in 'group: (B + C) / 2 - A'."
        )
    cuts = [(i, j) for i in range(1, len(parts)) for j in range(i + 1, len(parts))]
    readings = [tuple(":".join(words).strip() for words in (parts[:i], parts[i:j], parts[j:])) for i, j in cuts]
    fitting = [(c, a, b) for c, a, b in readings if c in sheet and a in set(sheet[c]) and b in {*sheet[c], REST}]
    column, case, control = (fitting or readings)[0]
    return column, case, control


def is_arithmetic(sheet: pd.DataFrame, contrast: str) -> bool:
    """Levels may hold colons and dashes of their own, so COLUMN:CASE:CONTROL wins wherever it fits."""
    column, _, rest = contrast.partition(":")
    named = column in sheet and rest.rpartition(":")[0].strip() in set(sheet[column])
    return not named and _OPERATOR.search(rest) is not None and (":" not in rest or rest.startswith(" "))


def _value(node: ast.expr, operands: list[Any]) -> Any:
    if isinstance(node, ast.Constant):
        return operands[node.value]  # type: ignore[index]
    if not isinstance(node, ast.BinOp):
        raise SyntaxError
    left, right = _value(node.left, operands), _value(node.right, operands)
    sizes = (np.ndim(left), np.ndim(right))
    if sizes not in {ast.Mult: [(0, 0), (0, 1), (1, 0)], ast.Div: [(0, 0), (1, 0)]}.get(type(node.op), [(1, 1)]):
        raise SyntaxError
    return _ARITHMETIC[type(node.op)](left, right)


def level_weights(sheet: pd.DataFrame, contrast: str) -> tuple[str, Array]:
    """The column of `COLUMN: (D - C) - (B - A)`, and for each sample the weight of its level."""
    name, _, text = contrast.partition(":")
    column, pieces = column_of(sheet, name.strip()), [piece.strip() for piece in _OPERATOR.split(text.strip())]
    operands: list[Any] = []
    for place in range(0, len(pieces), 2):
        word = pieces[place].lstrip("( ")
        while word.endswith((")", " ")) and word.count(")") > word.count("(") - word.endswith(" "):
            word = word[:-1]
        before, after = "".join(pieces[place - 1 : place]), "".join(pieces[place + 1 : place + 2])
        scales = after == "*" or before == "/" or (before == "*" and np.ndim(operands[-1]) == 1)
        number = scales and re.fullmatch(r"\d*\.?\d+", word) and float(word)
        operands.append(number or has_level(sheet, column, word) * 1.0)
        pieces[place] = pieces[place].replace(word, str(len(operands) - 1), 1)
    try:
        weights = _value(ast.parse(" ".join(pieces), mode="eval").body, operands)
    except (SyntaxError, RecursionError):
        weights = 0.0
    if np.ndim(weights) == 0:
        raise InputError(
            f"--contrast {contrast!r}: add and subtract levels, and multiply or divide them by numbers, as in "
            "'group: (B + C) / 2 - A'."
        )
    return str(column.name), weights
