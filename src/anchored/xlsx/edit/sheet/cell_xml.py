"""Columns as the cells of a sheet. Text is inline, and a number is its shortest exact form."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import orjson

from anchored.base.columns import Column, Labels
from anchored.base.errors import WorkbookError, quoted
from anchored.xlsx.addresses import MAX_COLUMNS, MAX_ROWS, Area, column_letters
from anchored.xlsx.serials import to_serials
from anchored.xlsx.text import escape

MAX_TEXT_LENGTH = 32_767

_ROWS_AT_ONCE = 4096


class SheetColumn(NamedTuple):
    """Cells one above another. With a formula, `values` are its saved results.

    The formula is that of the first row, without "=", and is filled down as Excel would fill it.
    An empty result is saved as "".
    A filled formula must reach other sheets through names: Excel misreads a sheet's name in one.
    """

    values: Column
    style: int = 0
    formula: str | None = None


class Block(NamedTuple):
    """Columns of one length, side by side from a top left cell."""

    top: int
    left: int
    columns: Sequence[SheetColumn]

    @property
    def area(self) -> Area:
        height, width = len(self.columns[0].values), len(self.columns)
        return Area(self.top, self.left, self.top + height - 1, self.left + width - 1)


def one_row(top: int, left: int, texts: Sequence[str], styles: Sequence[int]) -> Block:
    cells = zip(texts, styles, strict=True)
    return Block(top, left, [SheetColumn(Labels.of([text]), style) for text, style in cells])


def check_fits(area: Area) -> None:
    if area.bottom > MAX_ROWS or area.right > MAX_COLUMNS:
        raise WorkbookError(
            f"The result needs {area.bottom:,} rows and {area.right:,} columns, past Excel's limit "
            f"of {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns. Write CSV or Parquet instead."
        )


def cells_by_row(block: Block, date1904: bool, shared_ids: Iterator[int]) -> Iterator[str]:
    """The `c` elements of each row. `shared_ids` numbers the filled formulas of one sheet."""
    area = block.area
    check_fits(area)
    formulas = [
        _formula_elements(column.formula, area._replace(left=at, right=at), shared_ids)
        for at, column in enumerate(block.columns, area.left)
    ]
    openings = [f'<c r="{column_letters(at)}' for at in area.columns] + [""]
    for start in range(0, len(area.rows), _ROWS_AT_ONCE):
        rows = area.rows[start : start + _ROWS_AT_ONCE]
        # Each piece runs from one cell's row number to the next cell's, so one join makes a row.
        pieces = [[openings[0]] * len(rows)]
        for column, (first, rest), opening in zip(
            block.columns, formulas, openings[1:], strict=True
        ):
            values = column.values[start : start + _ROWS_AT_ONCE]
            pieces.append(_pieces(values, column.style, rest, opening, date1904))
            if start == 0 and first:
                pieces[-1][:1] = _pieces(values[:1], column.style, first, opening, date1904)
        yield from map(str.join, map(str, rows), zip(*pieces, strict=True))


def _formula_elements(formula: str | None, area: Area, ids: Iterator[int]) -> tuple[str, str]:
    """The `f` of a column's first cell, and that of the others."""
    if formula is None:
        return "", ""
    if area.top >= area.bottom:
        return f"<f>{escape(formula)}</f>", ""
    shared = next(ids)
    return (
        f'<f t="shared" ref="{area}" si="{shared}">{escape(formula)}</f>',
        f'<f t="shared" si="{shared}"/>',
    )


def _pieces(values: Column, style: int, formula: str, following: str, date1904: bool) -> list[str]:
    """What follows the row number in each cell. Each distinct value is written out once."""
    head = f'" s="{style}"' if style else '"'
    tail = f"</v></c>{following}"
    empty = f'{head} t="str">{formula}<v>{tail}' if formula else f"{head}/>{following}"
    if isinstance(values, Labels):
        used, codes = np.unique(values.codes, return_inverse=True)
        texts = list(map(values.texts.__getitem__, used.tolist()))
        before, after = f'{head} t="inlineStr"><is><t', f"</t></is></c>{following}"
        if formula:
            before, after = f'{head} t="str">{formula}<v', tail
        contents = zip(texts, _contents(texts), strict=True)
        written = [f"{before}{content}{after}" if text else empty for text, content in contents]
    elif values.dtype.kind == "b":
        codes = values.astype(np.intp)
        written = [f'{head} t="b">{formula}<v>{flag}{tail}' for flag in (0, 1)]
    else:
        numbers = to_serials(values, date1904) if values.dtype.kind == "M" else values
        distinct, codes = np.unique(numbers + 0, return_inverse=True)  # -0.0 + 0 is 0.0.
        before = f"{head}>{formula}<v>"
        # orjson finds the shortest exact digits six times as fast as repr.
        digits = orjson.dumps(distinct.tolist())[1:-1].decode().split(",")
        written = [f"{before}{each}{tail}" for each in digits]
        for at in np.flatnonzero(~np.isfinite(distinct)).tolist():
            written[at] = (
                empty if np.isnan(distinct[at]) else f'{head} t="e">{formula}<v>#NUM!{tail}'
            )
    return list(map(written.__getitem__, codes.tolist()))


def _contents(texts: list[str]) -> list[str]:
    """The end of each text's start tag, and the text. One look shows that most need no care."""
    if "".join(texts).isalnum() and max(map(len, texts)) * 2 <= MAX_TEXT_LENGTH:
        return [f">{text}" for text in texts]
    return list(map(_content, texts))


def _content(text: str) -> str:
    # Excel counts in UTF-16, where some characters take two places.
    if len(text) * 2 > MAX_TEXT_LENGTH < len(text.encode("utf-16-le", "surrogatepass")) // 2:
        raise WorkbookError(
            f"The text {quoted(text)} is past Excel's limit of {MAX_TEXT_LENGTH:,} characters."
        )
    space = ' xml:space="preserve"' if text != text.strip() else ""
    return f"{space}>{escape(text)}"
