"""The column types that every layer shares. Text is factorised, so work on it is done once."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from anchored.base.blocks import blocks, each_block, look_up

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.integer[Any]]
Flags: TypeAlias = NDArray[np.bool_]
Moments: TypeAlias = NDArray[np.datetime64]

MOMENT = np.dtype("datetime64[us]")
NOT_A_TIME = np.datetime64("NaT", "us")
DAY = np.timedelta64(1, "D")
# As many as a 64-bit integer can number.
MOST_COMBINATIONS = 2**63


@dataclass(frozen=True, eq=False)
class Labels:
    """A column of text: row `i` holds `texts[codes[i]]`. An empty text is an empty cell."""

    codes: Integers
    texts: Sequence[str]

    @classmethod
    def of(cls, values: Iterable[str]) -> Self:
        rows = values if isinstance(values, list) else list(values)
        distinct = dict.fromkeys(rows)
        code_of = dict(zip(distinct, range(len(distinct)), strict=True))
        return cls(np.fromiter(map(code_of.__getitem__, rows), np.int32, len(rows)), list(distinct))

    @classmethod
    def repeat(cls, text: str, count: int) -> Self:
        return cls(np.zeros(count, np.int8), [text])

    @classmethod
    def join(cls, parts: Sequence["Labels"]) -> "Labels":
        """The parts end to end."""
        if len(parts) == 1:
            return parts[0]
        merged = cls.of([text for part in parts for text in part.texts])
        starts = accumulate((len(part.texts) for part in parts), initial=0)
        codes = [
            look_up(merged.codes[start:], part.codes)
            for part, start in zip(parts, starts, strict=False)
        ]
        return cls(np.concatenate([merged.codes[:0], *codes]), merged.texts)

    @classmethod
    def number_rows(cls, columns: Sequence["Labels"]) -> tuple[Integers, int]:
        """A number for each row, shared by rows that are alike in every column, and how many."""
        distinct = [cls.of(column.texts) for column in columns]
        if math.prod(len(each.texts) for each in distinct) >= MOST_COMBINATIONS:
            number, count = cls.number_rows(columns[:2])
            return cls.number_rows([cls(number, list(map(str, range(count)))), *columns[2:]])
        number, found = number_combinations(columns, distinct)
        return number, len(found)

    @classmethod
    def distinct_rows(cls, columns: Sequence["Labels"]) -> tuple[Integers, list[tuple[str, ...]]]:
        """Each row's place in a short list that holds the texts of every row."""
        varying = [each for each in columns if len(each.texts) != 1]
        if len(varying) < 2:
            one = (varying or columns)[0]
            texts = [e.texts if e is one else [e.texts[0]] * len(one.texts) for e in columns]
            return one.codes, list(zip(*texts, strict=True))
        number, count = cls.number_rows(varying)
        example = np.empty(count, np.intp)
        example[number] = np.arange(len(number))
        return number, list(zip(*(each[example].tolist() for each in columns), strict=True))

    def mapped(self, change: Callable[[str], str]) -> "Labels":
        return Labels(self.codes, list(map(change, self.texts)))

    def where(self, holds: Callable[[str], object]) -> Flags:
        """Whether each row's text passes a test."""
        passes = np.fromiter(map(bool, map(holds, self.texts)), np.bool_, len(self.texts))
        return passes[self.codes] if passes.any() else np.zeros(len(self), np.bool_)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Integers | Flags | slice) -> "Labels":
        return Labels(self.codes[rows], self.texts)

    def at(self, row: int) -> str:
        return self.texts[int(self.codes[row])]

    def tolist(self) -> list[str]:
        return list(map(self.texts.__getitem__, self.codes.tolist()))

    def compact(self) -> "Labels":
        """The same rows, without the texts that none of them holds."""
        used = np.zeros(len(self.texts), np.bool_)
        for block in blocks(len(self)):
            used[self.codes[block]] = True
            if used.all():
                return self
        kept = [self.texts[code] for code in np.flatnonzero(used).tolist()]
        return Labels(look_up(np.cumsum(used, dtype=np.int32) - 1, self.codes), kept)


# Text, or an array of floats (NaN is empty), integers, flags or moments (NaT is empty).
Column: TypeAlias = Labels | NDArray[Any]
Table: TypeAlias = Mapping[str, Column]


def number_combinations(
    columns: Sequence[Labels], ranks: Sequence[Labels]
) -> tuple[Integers, Integers]:
    """Each row's number among the combinations of texts that occur, and those combinations.

    Each of `ranks` gives a code to each text of its column. Rows are numbered in the order of those
    codes, and a combination is a flat index into the ranks' texts.
    """
    shape = [max(len(each.texts), 1) for each in ranks]
    possible, length = math.prod(shape), len(columns[0])
    combined: NDArray[Any] = np.zeros(length, np.int32 if possible < 2**31 else np.int64)
    is_dense = possible <= 8 * length
    occurs = np.zeros(possible if is_dense else 0, np.bool_)

    def combine(block: slice) -> None:
        for column, rank, size in zip(columns, ranks, shape, strict=True):
            if size > 1:
                combined[block] = combined[block] * size + rank.codes.take(column.codes[block])
        if is_dense:
            occurs[combined[block]] = True

    each_block(length, combine)
    if is_dense:
        return look_up(np.cumsum(occurs, dtype=np.int32) - 1, combined), np.flatnonzero(occurs)
    found, number = np.unique(combined, return_inverse=True)
    return number, found


def any_in_group(group: Integers, flags: Flags | Integers, count: int) -> Flags:
    """For each of `count` groups, whether any of its rows has its flag set."""
    found = np.zeros(count, np.bool_)
    found[group[flags.astype(np.bool_, copy=False)]] = True
    return found


def starts_run(*columns: NDArray[Any]) -> Flags:
    """Where a row differs from the one before it in any column. The first row does."""
    differs = np.ones(len(columns[0]), np.bool_)
    differs[1:] = np.logical_or.reduce([each[1:] != each[:-1] for each in columns])
    return differs


def row_count(table: Table) -> int:
    return len(next(iter(table.values())))


def stacked(tables: Sequence[Table]) -> dict[str, Column]:
    """End to end. A column that a table lacks is empty in its rows."""
    filled = [each for each in tables if each]
    examples = {name: column for each in filled for name, column in each.items()}
    whole: dict[str, Column] = {}
    for name, like in examples.items():
        pieces: list[Any] = [e[name] if name in e else _blank(like, row_count(e)) for e in filled]
        whole[name] = Labels.join(pieces) if isinstance(like, Labels) else np.concatenate(pieces)
    return whole


def _blank(like: Column, count: int) -> Column:
    if isinstance(like, Labels):
        return Labels.repeat("", count)
    return np.full(count, "NaT" if like.dtype.kind == "M" else np.nan, like.dtype)
