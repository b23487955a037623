"""The rows that may hold a metric, each with its figures by period."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from statistics import median
from typing import NamedTuple

from anchored.base.errors import quoted
from anchored.panel.layouts.across import row_labels
from anchored.panel.layouts.across.header.captions import ACTUAL, text_caption
from anchored.panel.layouts.across.header.columns import (
    Period,
    PeriodColumn,
    PeriodHeader,
    find_headers,
)
from anchored.panel.layouts.across.model_book import ModelSheet
from anchored.panel.parse.cells import EXCEL_ERRORS, NO_DATA, is_loading, tidy
from anchored.xlsx.read.stored import UNCALCULATED

_PROFIT = re.compile(r"(?i)income|profit|earnings|loss|\bni\b")
_SHARES = re.compile(r"(?i)share|dilut|basic|s/o|\bwaso\b")
_EMPTY_RATIO = re.compile(r"(?i)%|(?:revenue|sales)\b.*(?:growth|[yq]/[yq])")
_LONGEST_SECTION = 40


class Entry(NamedTuple):
    """One figure of a line."""

    line: "Line"
    column: int
    value: float

    @property
    def head(self) -> PeriodColumn:
        return self.line.header.columns[self.column]

    @property
    def is_formula(self) -> bool:
        return self.line.sheet.is_formula(self.line.row, self.column)

    @property
    def number_format(self) -> str:
        return self.line.sheet.number_format(self.line.row, self.column)

    @property
    def may_be_worked_out(self) -> bool:
        """A CSV or .xls file does not tell which of its figures were formulas."""
        return self.is_formula or not self.line.sheet.has_formulas

    def leave_out(self, reason: str) -> None:
        self.line.leave_out(self.column, reason)


@dataclass(eq=False)
class Line:
    header: PeriodHeader
    row: int
    label_column: int
    label: str
    heading: str
    meaning: row_labels.RowLabel
    # By reason, the addresses of the cells that are not read.
    left_out: dict[str, list[str]] = field(default_factory=dict)

    @property
    def sheet(self) -> ModelSheet:
        return self.header.sheet

    @property
    def metric(self) -> str:
        return self.meaning.metric

    @property
    def is_filled(self) -> bool:
        return bool(self.entries) or self.is_unsaved

    @property
    def address(self) -> str:
        return self.sheet.address(self.row, self.label_column)

    def __str__(self) -> str:
        return f"{self.address} ({quoted(self.label)})"

    def leave_out(self, column: int, reason: str) -> None:
        self.left_out.setdefault(reason, []).append(self.sheet.address(self.row, column))

    def doubt(self) -> None:
        self.meaning = self.meaning._replace(is_doubted=True)

    @cached_property
    def entries(self) -> dict[Period, Entry]:
        numbers, texts = self.sheet.numbers(self.row), self.sheet.texts_in(self.row)
        notes = {at for at in texts if at in self.header.columns and at not in numbers}
        notes = {at for at in notes if tidy(texts[at]).upper() not in NO_DATA}
        for at in sorted(notes):
            if texts[at].strip() not in EXCEL_ERRORS and not numbers.get(at + 1):
                self.leave_out(at, "as text")
        # A number beside a word belongs to a side calculation, such as a discount rate.
        beside = {at + 1 for at in notes if re.fullmatch(r"[A-Za-z][^\d]{2,}", texts[at])}
        found: dict[Period, list[Entry]] = {}
        for at, value in numbers.items():
            if at in self.header.mistyped and value:
                self.leave_out(at, "since the column's period is out of order")
            elif at in self.header.columns and at not in beside and self._is_figure(at, value):
                found.setdefault(self.header.columns[at].period, []).append(Entry(self, at, value))
        entries = {}
        for period, repeats in found.items():
            # An estimate that is kept beside its actual is history.
            repeats = [each for each in repeats if each.head.mark == ACTUAL] or repeats
            if all(are_close(each.value, repeats[0].value) for each in repeats[1:]):
                entries[period] = repeats[0]
            else:
                for each in repeats:
                    each.leave_out("since two columns have the same period")
        return entries

    @cached_property
    def is_unsaved(self) -> bool:
        """Whether a figure is a formula without a saved value, or is still loading."""
        texts = self.sheet.texts_in(self.row)
        return any(
            text == UNCALCULATED or is_loading(text)
            for at, text in texts.items()
            if at >= self.header.first_column
        )

    @cached_property
    def size(self) -> float:
        return median(abs(each.value) for each in self.entries.values()) if self.entries else 0.0

    def is_profit_per_share(self) -> bool:
        """Whether the figures are a nearby profit over a nearby count of shares."""
        near = [row for row in range(self.row - 10, self.row + 7) if row != self.row]
        labels = {row: label_of(self.header, row)[1] for row in near}
        return any(
            self._is_ratio(self.sheet.numbers(profit), self.sheet.numbers(shares))
            for profit in near
            if _PROFIT.search(labels[profit])
            for shares in near
            if _SHARES.search(labels[shares])
        )

    def _is_ratio(self, profits: dict[int, float], shares: dict[int, float]) -> bool:
        fitting = sum(
            any(
                are_close(profits[each.column] / shares[each.column] * unit, each.value)
                for unit in (1, 1e3, 1e-3)
            )
            for each in self.entries.values()
            if each.column in profits and shares.get(each.column)
        )
        return fitting * 3 >= len(self.entries) * 2

    def _is_figure(self, column: int, value: float) -> bool:
        if self.metric not in ("eps", "revenue"):
            return value != 0
        if "%" in re.sub(r'"[^"]*"|[_\\].', "", self.sheet.number_format(self.row, column)):
            return False
        if value or self.metric == "revenue":
            return value != 0
        # A typed zero between two figures is a real EPS. Any other stands for an empty period.
        numbers = self.sheet.numbers(self.row)
        is_between = bool(numbers.get(column - 1) and numbers.get(column + 1))
        return is_between and not self.sheet.is_formula(self.row, column)


def are_close(one: float, other: float) -> bool:
    """Equal but for rounding to cents."""
    return abs(one - other) <= max(0.00501, 0.0005 * abs(other))


def find_lines(sheet: ModelSheet, subject: str) -> list[Line]:
    lines = list(_named_lines(sheet, subject))
    for before, line in zip([None, *lines], lines, strict=False):
        # A figure or two under a long header belong to a side table, such as a price target's.
        fullest = max(len(each.entries) for each in lines if each.header is line.header)
        is_sparse = len(line.entries) <= 3 and len(line.entries) * 3 < fullest
        if not line.is_unsaved and (
            is_sparse or _is_under_other_columns(line) or _follows_others_revenue(line, before)
        ):
            line.doubt()
    return lines


def _follows_others_revenue(line: Line, before: Line | None) -> bool:
    """Whether it is the EPS of a section such as "Consensus", though a blank row sets it apart."""
    if before is None or line.heading or not row_labels.NOT_THE_METRIC.search(before.heading):
        return False
    is_pair = (before.metric, line.metric) == ("revenue", "eps")
    return is_pair and not line.is_profit_per_share()


def _is_under_other_columns(line: Line) -> bool:
    """Whether its section starts with words in place of periods, as in Bear, Base and Bull."""
    sheet = line.sheet
    for row in range(line.row - 1, max(line.header.bottom + 2, line.row - _LONGEST_SECTION), -1):
        texts = [text for at, text in sheet.texts_in(row).items() if at in line.header.columns]
        words = {each for each in texts if each[0].isalpha() and each.upper() not in NO_DATA}
        if len(words) > 1 and not sheet.numbers(row):
            return not all(map(_is_mark, words))
        if not line.header.has_cells_in(row):
            break
    return False


def _is_mark(text: str) -> bool:
    caption = text_caption(text)
    return caption is not None and bool(caption.mark)


def _named_lines(sheet: ModelSheet, subject: str) -> Iterator[Line]:
    headers = find_headers(sheet)
    for row, texts in sheet.texts.items():
        header = header_over(headers, row)
        if header is None or not any(map(row_labels.MAY_NAME_METRIC.search, texts.values())):
            continue
        column, label = label_of(header, row)
        heading = _heading(header, row, column) if label else ""
        if meaning := row_labels.read_label(label, heading, subject):
            yield Line(header, row, column, label, heading, meaning)


def header_over(headers: list[PeriodHeader], row: int) -> PeriodHeader | None:
    return next((each for each in reversed(headers) if each.bottom < row), None)


def label_of(header: PeriodHeader, row: int) -> tuple[int, str]:
    """The column in which a row's label starts, and all its text left of the periods."""
    texts = {
        at: text
        for at, text in header.sheet.texts_in(row).items()
        # A lone letter is a bookmark, as the x beside a section is.
        if at < header.first_column and len(text.strip()) > 1 and not text.startswith(("\0", "#"))
    }
    return min(texts, default=1), tidy(" ".join(texts.values()))[:200]


def _heading(header: PeriodHeader, row: int, column: int) -> str:
    """The label that opens the row's section: it has no figures, and no blank row cuts it off."""
    sheet = header.sheet
    for above in range(row - 1, max(header.bottom, row - _LONGEST_SECTION), -1):
        start, label = label_of(header, above)
        if header.has_cells_in(above):
            # Sections may be named in a column of their own, left of the labels.
            if label and start < column and column in sheet.texts[above]:
                return sheet.texts[above][start]
            continue
        follows_figures = header.has_cells_in(above - 1)
        if follows_figures and _EMPTY_RATIO.match(label):
            continue
        # One blank row may follow a heading.
        if not label and not follows_figures and above - 1 > header.bottom:
            return label_of(header, above - 1)[1]
        return label
    start, label = label_of(header, header.bottom)
    is_near = row - header.bottom <= _LONGEST_SECTION
    return sheet.texts[header.bottom][start] if label and is_near else ""
