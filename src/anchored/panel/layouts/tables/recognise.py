"""Finding a table's header row and its layout."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from anchored.base.errors import PanelError, listed, quoted
from anchored.base.wording import option
from anchored.panel.choices.options import ReadOptions
from anchored.panel.layouts.across.subject import subject_in_name
from anchored.panel.layouts.declared import (
    LONG,
    WIDE,
    DeclaredLayout,
    chosen_layout,
    shipped_layouts,
)
from anchored.panel.layouts.headers import (
    KEY_PARTS,
    QUALIFIERS,
    fold,
    has_all,
    named_columns,
    no_header,
)
from anchored.panel.layouts.tables.by_declaration import date_columns, plan_by_declaration
from anchored.panel.layouts.tables.by_meaning import plan_by_meaning
from anchored.panel.layouts.tables.headings import stacked_headings
from anchored.panel.layouts.tables.plan import ColumnSet, Plan
from anchored.panel.parse.cells import tidy
from anchored.panel.parse.listings import listing_of
from anchored.panel.sources.grid import Grid

_LONG_REQUIRED = ("subject", "source", "timestamp", "value")
_LONG_NAMES = (*_LONG_REQUIRED, *KEY_PARTS, *QUALIFIERS, "time", "live", "known_after", "analyst")
_NEEDS = (
    "subject (a ticker) and any of model, consensus and actual; or subject, source, date and "
    "value; or periods across its columns"
)
_TICKER = re.compile(r"(?!(?:DATA|DATES|EPS|FILE|SHEET|TABLE|TREND)$)[A-Z0-9&.-]{1,12}( [A-Z]{2})?")
# How far above a block's header its ticker may stand.
_TITLE_ROWS = 4


def recognise(grid: Grid, options: ReadOptions) -> Plan | None:
    """None where no row of the grid is a header that we know."""
    head = _Head(grid, options)
    unsure: Plan | PanelError | None = None
    for row in range(len(head.rows)):
        if plan := head.of_two_rows(row):
            return plan
        try:
            plan = head.of_one_row(row)
        except PanelError as error:
            # A title may look like a header, so a fault counts only if no later row will do.
            unsure = unsure or error
            continue
        if plan and plan.is_sure:
            return plan
        unsure = unsure or plan
    if isinstance(unsure, PanelError):
        raise unsure
    return unsure


def no_table(grid: Grid, options: ReadOptions) -> PanelError:
    """The error that says what a grid lacks."""
    if chosen := chosen_layout(options.layout):
        wanted = [headers[0] for headers in chosen.columns.values()]
        return PanelError(
            f"{grid.origin} is not in the layout {quoted(chosen.name)}, which has the columns "
            f"{listed(chosen.recognised_by or wanted)}."
        )
    choices: list[Sequence[str]] = [] if options.layout == WIDE else [_LONG_REQUIRED]
    if options.layout != LONG:
        choices += [("subject", name) for name in ("consensus", "model", "actual")]
    return no_header(grid.head(), choices, options.columns, grid.origin, _NEEDS)


class _Head:
    """A grid's first rows, any of which may be its header."""

    def __init__(self, grid: Grid, options: ReadOptions) -> None:
        self.rows, self.origin, self.options = grid.head(), grid.origin, options
        self.chosen = chosen_layout(options.layout)

    def of_one_row(self, row: int) -> Plan | None:
        if sum(map(bool, self.rows[row])) < 2:
            return None
        texts = self._without_ignored(self.rows[row])
        plan = self._in_blocks(row, texts) or self._plan(texts)
        return plan and plan._replace(row=row, texts=self.rows[row], titles=self._titles(row))

    def of_two_rows(self, row: int) -> Plan | None:
        """Such as EPS and Revenue, each over its periods, unless the lower is a whole header."""
        if self.chosen or row + 1 == len(self.rows):
            return None
        texts = stacked_headings(self.rows[row], self.rows[row + 1], self.options.columns)
        if texts is None:
            return None
        with suppress(PanelError):
            if (lower := self.of_one_row(row + 1)) and lower.is_sure:
                return None
        plan = self._plan(self._without_ignored(texts))
        titles = self._titles(row)
        return plan and plan._replace(row=row + 1, texts=texts, titles=titles, has_two_rows=True)

    def _without_ignored(self, texts: Sequence[str]) -> Sequence[str]:
        ignored = set(map(fold, self.options.ignore))
        return ["" if fold(text) in ignored else text for text in texts] if ignored else texts

    def _titles(self, row: int) -> list[str]:
        """The lines that stand alone above a header."""
        lines = [each for each in self.rows[:row] if sum(map(bool, each)) <= 2]
        return [text for each in lines for text in each if text]

    def _plan(self, texts: Sequence[str], subject: str | None = None) -> Plan | None:
        """`subject` is that of a block, which stands above its header."""
        given, asked = self.options.columns, self.options.layout
        if asked in (None, LONG) and has_all(texts, _LONG_REQUIRED, given):
            return Plan(LONG, [ColumnSet(named_columns(texts, _LONG_NAMES, given, self.origin))])
        for layout in [self.chosen] if self.chosen else [] if asked else _fitting(texts):
            if plan := plan_by_declaration(layout, texts, self.options, self.origin):
                return self._with_subject(plan, subject)
        if asked not in (None, WIDE):
            return None
        plan = plan_by_meaning(texts, self.options, self.origin, has_subject=bool(subject))
        return plan and self._with_subject(plan, subject)

    def _with_subject(self, plan: Plan, subject: str | None) -> Plan:
        if "subject" in plan.sets[0].columns:
            return plan
        assumed, path = list(plan.assumed), self.origin.path
        if not (subject := subject or self.options.subject):
            subject = subject_in_name(path.stem) if path else ""
            if not _TICKER.fullmatch(subject):
                raise PanelError(
                    f"{self.origin} does not say which company it is about. Name the file for its "
                    f"ticker, as in AAPL{path.suffix if path else '.csv'}, or give "
                    f"{option('subject', 'AAPL')}."
                )
            assumed.append(f"The ticker {subject} is taken from the file's name.")
        sets = [each._replace(subject=subject) for each in plan.sets]
        return plan._replace(sets=sets, assumed=assumed)

    def _in_blocks(self, row: int, texts: Sequence[str]) -> Plan | None:
        """A block of dates and values for each ticker, side by side, with the tickers above."""
        dates = date_columns(texts)
        if not dates or has_all(texts, ["subject"], self.options.columns):
            return None
        plans = []
        for subject, span in _blocks(self.rows[max(row - _TITLE_ROWS, 0) : row], dates, len(texts)):
            values = [at for at in span if texts[at] and at not in dates]
            date = max((at for at in dates if values and at < values[0]), default=None)
            own = [text if at in values else "" for at, text in enumerate(texts)]
            if date is not None:
                own[date] = "Date"
            if plan := self._plan(own, subject):
                plans.append(plan)
        return plans[0]._replace(sets=[e for plan in plans for e in plan.sets]) if plans else None


def _fitting(texts: Sequence[str]) -> list[DeclaredLayout]:
    """The shipped layouts whose headers are all here, the most particular first."""
    folded = set(map(fold, texts))
    fitting = [
        each
        for each in shipped_layouts().values()
        if all(fold(header) in folded for header in each.recognised_by)
    ]
    return sorted(fitting, key=lambda each: -len(each.recognised_by))


def _blocks(
    above: Sequence[Sequence[str]], dates: list[int], width: int
) -> Iterator[tuple[str, range]]:
    rows = [{at: tidy(text) for at, text in enumerate(row) if text.strip()} for row in above]
    listings = [row for row in rows if any(listing_of(each).country for each in row.values())]
    fitting = [row for row in rows if len(row) == len(dates) > 1]
    subjects = (listings or fitting or [{}])[-1]
    for start, end in pairwise([*subjects, width]):
        yield subjects[start], range(start, min(end, width))
