"""The rows below a header, parsed a column at a time. Every error gains its cell's address."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy

import numpy as np

from anchored.base.columns import Flags, Floats, Integers, Labels, Moments
from anchored.base.errors import PanelError
from anchored.panel.choices.options import ReadOptions
from anchored.panel.layouts.headers import KINDS, Header
from anchored.panel.parse.cells import CellError, Cells, first_cell, tidied, tidy
from anchored.panel.parse.dates import parse_date_columns
from anchored.panel.parse.names import (
    as_shown,
    parse_metrics,
    parse_sources,
    parse_subjects,
    whole_number,
)
from anchored.panel.parse.numbers import parse_number_columns, share_of_numbers
from anchored.panel.parse.period_columns import (
    PeriodRules,
    Periods,
    combine_periods,
    parse_period_labels,
)
from anchored.panel.parse.periods import LENGTHS, as_month
from anchored.panel.parse.times_of_day import parse_times_of_day
from anchored.panel.sources.grid import Expected, Grid
from anchored.rule.sets.parameters import metric_name

_ALL = slice(None)
# From each date to the column that may hold its time of day.
_TIMES = {"timestamp": "time", "report_date": "report_time", "entered": "entered_time"}
_PERIOD_PARTS = ("period", "year", "period_end", "period_length")


class Body:
    """`wanted` are the columns to fetch, by position. By default they are the header's."""

    def __init__(
        self,
        grid: Grid,
        header: Header,
        options: ReadOptions,
        wanted: Mapping[int, Expected] | None = None,
    ) -> None:
        self.grid, self.options, self._texts = grid, options, header.texts
        self.columns = dict(header.columns)
        # The positions of columns that turned out not to hold what their headers promised.
        self.given_back: set[int] = set()
        wanted = wanted or {at: KINDS.get(n, Expected.NUMBER) for n, at in self.columns.items()}
        self.numbers_in_file, self.cells = grid.body(header.row, wanted)
        self._drop_repeated_headers([at for at in wanted if wanted[at] == Expected.NUMBER])

    def __contains__(self, name: str) -> bool:
        return name in self.columns

    def __len__(self) -> int:
        return len(self.numbers_in_file)

    def named(self, columns: Mapping[str, int]) -> "Body":
        """The same rows, with these columns alone."""
        other = copy(self)
        other.columns = dict(columns)
        other.cells = {at: self.cells[at] for at in columns.values()}
        return other

    def keep(self, rows: Flags) -> None:
        if not rows.all():
            self.numbers_in_file = self.numbers_in_file[rows]
            self.cells = {at: cells[rows] for at, cells in self.cells.items()}

    def give_back(self, name: str) -> None:
        self.given_back.add(self.columns[name])

    def header(self, name: str) -> str:
        return tidy(self._texts[self.columns[name]])

    def cells_of(self, name: str) -> Cells:
        return self.cells[self.columns[name]]

    def texts(self, name: str, otherwise: str | None = None) -> Labels:
        if name not in self:
            return Labels.repeat(otherwise or "", len(self))
        return tidied(self.cells_of(name).as_text()).mapped(whole_number)

    def reads(self, name: str, texts: Collection[str], rows: Flags | slice = _ALL) -> Flags:
        """Whether each of these rows has one of these lower-case texts in a column."""
        return tidied(self.cells_of(name)[rows].as_text()).where(lambda each: each.lower() in texts)

    def holds_numbers(self, name: str) -> bool:
        """Whether most of a column's filled cells are numbers, so that any other is a fault."""
        return share_of_numbers(self.cells_of(name)) > 0.5

    def numbers(self, names: Sequence[str]) -> list[Floats]:
        with self._located(names):
            columns = [self.cells_of(name) for name in names]
            return parse_number_columns(columns, self.options.decimal, self.grid.usual_decimal)

    def dates(
        self, names: Sequence[str], *, wall_clock: bool = False
    ) -> tuple[dict[str, Moments], bool | None]:
        """Those that the table has, each with the time of day from the column beside it."""
        names = [name for name in names if name in self]
        if not names:
            return {}, None
        with self._located(names):
            parsed, zoned = parse_date_columns(
                [self.cells_of(name) for name in names],
                self.options.date_order,
                self.grid.date1904,
                wall_clock=wall_clock,
            )
        dates = dict(zip(names, parsed, strict=True))
        for name, time in _TIMES.items():
            if name in dates and time in self and self.columns[time] != self.columns[name]:
                with self._located([time]):
                    times = parse_times_of_day(self.cells_of(time))
                is_midnight = dates[name] == dates[name].astype("datetime64[D]")
                dates[name] = np.where(is_midnight, dates[name] + times, dates[name])
        return dates, zoned

    def expected_reports(self) -> dict[str, Moments]:
        """The column report_date where it dates no value, and so may hold "TBD" or the like."""
        try:
            return self.dates(["report_date"], wall_clock=True)[0]
        except PanelError:
            self.give_back("report_date")
            return {}

    def subjects(self) -> Labels:
        cells, column = self.cells_of("subject"), self.columns["subject"]
        with self._located(["subject"]):
            if cells.numbers is not None and len(at := np.flatnonzero(~np.isnan(cells.numbers))):
                formats = self.grid.number_formats(self.numbers_in_file[at], column)
                cells = as_shown(cells, at, formats) if any(formats.texts) else cells
            return parse_subjects(cells)

    def sources(self) -> Integers:
        with self._located(["source"]):
            return parse_sources(self.cells_of("source"))

    def refuse(self, name: str, rows: Flags, problem: str) -> None:
        """Stop at the first of these rows, if there is one."""
        if rows.any():
            with self._located([name]):
                raise CellError(int(rows.argmax()), problem)

    def metrics(self, otherwise: str | None = None) -> Labels:
        if "metric" not in self:
            return Labels.repeat(metric_name(otherwise or self.options.metric or ""), len(self))
        with self._located(["metric"]):
            return self._unmerged("metric", parse_metrics(self.cells_of("metric")))

    def periods(self, rules: PeriodRules | None = None, otherwise: str | None = None) -> Periods:
        rules = (rules or PeriodRules())._replace(
            date_order=self.options.date_order, date1904=self.grid.date1904
        )
        rules = rules._replace(length=rules.length or LENGTHS.get(self.options.period_length or ""))
        names = [name for name in _PERIOD_PARTS if name in self]
        parts = {name: self.texts(name) for name in ("year", "period_length")}
        for name in ("period", "period_end"):
            parts[name] = Labels.repeat("", len(self))
            if name in self:
                with self._located([name]):
                    parts[name] = parse_period_labels(self.cells_of(name), rules)
        if "month" in self:
            codes, pairs = Labels.distinct_rows([parts["year"], self.texts("month")])
            parts["period_end"] = Labels(codes, [as_month("M".join(each)) for each in pairs])
            parts["year"] = Labels.repeat("", len(self))
        otherwise = otherwise or (None if set(names) - {"period_length"} else self.options.period)
        if otherwise:
            given = parse_period_labels(Cells.of([otherwise]), rules)
            parts["period"] = Labels.repeat(given.at(0), len(self))
        with self._located(names[:1]):
            periods = combine_periods(rules, *(parts[name] for name in _PERIOD_PARTS))
            for name in names:
                self._unmerged(name, parts[name])
        return periods

    def _unmerged(self, name: str, labels: Labels) -> Labels:
        """A merged cell shows its text on every row, but holds it on the first alone."""
        blanks = [code for code, text in enumerate(labels.texts) if not text]
        if blanks and len(labels):
            first = first_cell(labels, blanks)
            if self.grid.is_merged(int(self.numbers_in_file[first]), self.columns[name]):
                with self._located([name]):
                    raise CellError(first, f"the cell is merged. Give each row its own {name}.")
        return labels

    def _drop_repeated_headers(self, number_columns: list[int]) -> None:
        """Files that were pasted end to end repeat their header."""
        repeated = np.full(len(self), bool(number_columns))
        # The numbers first: most hold no text at all, which spares a search of every subject.
        for at in (*number_columns[:1], next(iter(self.columns.values()))):
            text, header = self.cells[at].text, self._texts[at]
            if text is None or header not in text.texts:
                return
            repeated &= text.where(header.__eq__)
        self.keep(~repeated)

    @contextmanager
    def _located(self, names: Sequence[str]) -> Iterator[None]:
        try:
            yield
        except CellError as error:
            if not names:
                raise PanelError(f"{self.grid.origin}: {error}") from None
            which, row = divmod(error.position, len(self))
            column, header = self.columns[names[which]], self.header(names[which])
            address = self.grid.address(int(self.numbers_in_file[row]), column, header)
            raise PanelError(f"{self.grid.origin}, {address}: {error}") from None
