"""The rows below a header, parsed a column at a time. Every error gains its cell's address."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from functools import partial
from typing import TypeVar

import numpy as np

from anchored.base.columns import Flags, Floats, Integers, Labels, Moments
from anchored.base.errors import PanelError
from anchored.panel.choices.options import ReadOptions
from anchored.panel.layouts.headers import KINDS, TIMES, Header
from anchored.panel.parse.cells import CellError, Cells, tidied, tidy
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

_Parsed = TypeVar("_Parsed")
_ALL = slice(None)
_NO_RULES = PeriodRules()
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
        return self.numbers_at([self.columns[name] for name in names])

    def numbers_at(self, positions: Sequence[int]) -> list[Floats]:
        """These columns settle their decimal mark together."""
        with self._located(*positions) as columns:
            return parse_number_columns(columns, self.options.decimal, self.grid.usual_decimal)

    def dates(
        self, names: Sequence[str], *, wall_clock: bool = False
    ) -> tuple[dict[str, Moments], bool | None]:
        """Those that the table has, each with the time of day from the column beside it."""
        names = [name for name in names if name in self]
        if not names:
            return {}, None
        with self._located(*(self.columns[name] for name in names)) as columns:
            parsed, zoned = parse_date_columns(
                columns, self.options.date_order, self.grid.date1904, wall_clock=wall_clock
            )
        dates = dict(zip(names, parsed, strict=True))
        for name, time in TIMES.items():
            if name in dates and time in self and self.columns[time] != self.columns[name]:
                times = self._parsed(time, parse_times_of_day)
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
        return self._parsed("subject", lambda cells: parse_subjects(self._as_shown(cells)))

    def sources(self) -> Integers:
        return self._parsed("source", parse_sources)

    def metrics(self, otherwise: str | None = None) -> Labels:
        if "metric" not in self:
            return Labels.repeat(metric_name(otherwise or ""), len(self))
        metrics = self._parsed("metric", parse_metrics)
        self._check_not_merged("metric", metrics)
        return metrics

    def periods(self, rules: PeriodRules = _NO_RULES, otherwise: str | None = None) -> Periods:
        """`otherwise` is the label that a heading gives to every row."""
        rules = rules._replace(length=rules.length or LENGTHS.get(self.options.period_length or ""))
        labels = partial(
            parse_period_labels, date_order=self.options.date_order, date1904=self.grid.date1904
        )
        names = [name for name in _PERIOD_PARTS if name in self]
        parts = dict.fromkeys(_PERIOD_PARTS, Labels.repeat("", len(self)))
        for name in names:
            is_label = name in ("period", "period_end")
            parts[name] = self._parsed(name, labels) if is_label else self.texts(name)
        if "month" in self:
            codes, pairs = Labels.distinct_rows([parts["year"], self.texts("month")])
            parts["period_end"] = Labels(codes, [as_month("M".join(each)) for each in pairs])
            parts["year"] = Labels.repeat("", len(self))
        if given := otherwise or (set(names) <= {"period_length"} and self.options.period):
            parts["period"] = Labels.repeat(labels(Cells.of([given])).at(0), len(self))
        with self._located(*(self.columns[name] for name in names[:1])):
            periods = combine_periods(rules, *parts.values())
        for name in names:
            self._check_not_merged(name, parts[name])
        return periods

    def refuse(self, name: str, rows: Flags, problem: str) -> None:
        """Stop at the first of these rows, if there is one."""
        if rows.any():
            raise self.error_at(int(rows.argmax()), self.columns[name], problem)

    def error_at(self, row: int, column: int, problem: str) -> PanelError:
        number, header = int(self.numbers_in_file[row]), tidy(self._texts[column])
        return PanelError(
            f"{self.grid.origin}, {self.grid.address(number, column, header)}: {problem}"
        )

    def _as_shown(self, subjects: Cells) -> Cells:
        if subjects.numbers is None or not len(at := np.flatnonzero(~np.isnan(subjects.numbers))):
            return subjects
        formats = self.grid.number_formats(self.numbers_in_file[at], self.columns["subject"])
        return as_shown(subjects, at, formats) if any(formats.texts) else subjects

    def _check_not_merged(self, name: str, labels: Labels) -> None:
        """A merged cell shows its text on every row, but holds it on the first alone."""
        if "" in labels.texts and (blank := labels.where("".__eq__)).any():
            first = int(self.numbers_in_file[blank.argmax()])
            if self.grid.is_merged(first, self.columns[name]):
                self.refuse(name, blank, f"the cell is merged. Give each row its own {name}.")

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

    def _parsed(self, name: str, parse: Callable[[Cells], _Parsed]) -> _Parsed:
        with self._located(self.columns[name]) as (cells,):
            return parse(cells)

    @contextmanager
    def _located(self, *columns: int) -> Iterator[list[Cells]]:
        """The cells of these columns. An error that counts cells across them gains its address."""
        try:
            yield [self.cells[at] for at in columns]
        except CellError as error:
            if not columns:
                raise PanelError(f"{self.grid.origin}: {error}") from None
            which, row = divmod(error.position, len(self))
            raise self.error_at(row, columns[which], str(error)) from None
