"""What the notes above a row state: its unit, its currency and when the fiscal year ends."""

import re

from anchored.panel.layouts.across.header.captions import MONTH, MONTHS
from anchored.panel.layouts.across.lines import Line, label_of
from anchored.panel.parse.units import stated_currency, stated_scale

_YEAR_END = re.compile(
    r"\b(?:FYE|Y/?E|(?:FY|YEARS?)[- ](?:END(?:S|ED|ING)?|TO))\W+(?:IN |ON )?(?:\d\d?\w*\W)?"
    rf"({MONTH})\b"
)


class NotesAbove:
    def __init__(self, line: Line) -> None:
        self._line, header = line, line.header
        self._titles = _cells(line, range(1, min(header.bottom, 12) + 1))
        self._nearest_first = [
            [line.label],
            [line.heading],
            _bare_rows(line, range(header.bottom + 1, min(header.bottom + 3, line.row))),
            _cells(line, range(header.top - 3, header.bottom + 1)),
            self._titles,
        ]

    def scale(self) -> float | None:
        """A format such as #,##0,, shows whole units in millions, and a note is of what shows."""
        stated = next(filter(None, map(stated_scale, self._nearest_first)), None)
        first = next(iter(self._line.entries.values()))
        commas = re.search(r"[0#](,+)(?![0#,])", first.number_format)
        return stated / 1000 ** len(commas[1]) if stated and commas else stated

    def currency(self, subject: str) -> str | None:
        stated = (stated_currency(texts, subject) for texts in self._nearest_first)
        return next(filter(None, stated), None)

    def shift(self) -> int | None:
        """As `PeriodHeader.shift`, or else from years that are headed by a date, or a title."""
        header = self._line.header
        if header.shift is not None:
            return header.shift
        periods = [each.period for each in header.columns.values()]
        months = {at.end % 12 + 1 for at in periods if at.family == "date" and at.months == 12}
        if not months and (stated := _YEAR_END.search(" ".join(self._titles).upper())):
            months = {MONTHS.index(stated[1][:3]) + 1}
        return months.pop() - 12 if len(months) == 1 else None


def _bare_rows(line: Line, rows: range) -> list[str]:
    """The text of each row that has no figures, or that names each column's currency."""
    return [
        " ".join(line.sheet.texts_in(row).values())
        for row in rows
        if not line.header.has_cells_in(row) or label_of(line.header, row)[1].lower() == "currency"
    ]


def _cells(line: Line, rows: range) -> list[str]:
    return [
        text
        for row in rows
        for at, text in line.sheet.texts_in(row).items()
        # A word beside a number is that number's label, as in "Market cap ($bn)".
        if row >= line.header.top or at + 1 not in line.sheet.stored_numbers(row)
    ]
