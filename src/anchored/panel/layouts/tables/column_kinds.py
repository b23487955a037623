"""What a column holds, judged by its cells. Its header only tips the balance."""

import re
from collections.abc import Callable

import numpy as np

from anchored.base.columns import Labels
from anchored.panel.layouts.body import Body
from anchored.panel.layouts.headers import fold
from anchored.panel.parse.cells import Cells
from anchored.panel.parse.date_texts import is_written_date
from anchored.panel.parse.listings import is_exchange
from anchored.panel.parse.names import is_date_format
from anchored.panel.parse.period_places import period_position
from anchored.panel.parse.periods import is_rolling, length_of, period_label
from anchored.panel.parse.units import is_currency, stated_scale
from anchored.rule.sets.metric_names import USUAL_METRICS, basis_of, usual_metric

PERIOD_HEADER = re.compile("period|quarter|qtr|fiscal|horizon|fyend|yearend|fpe|fpi")
_ANALYST_HEADER = re.compile("^(?:analy?st?|broker|estimator|contributor)(?:id|name|code)?$")
_NOTE_HEADER = re.compile(
    "note|comment|remark|memo|reason|status|rating|by$|user|author|file|url|id$|name|company"
    "|sector|industry|explanation|version"
)
_DATE_HEADER = re.compile("date|dt$|dats|asof|time|updated|revised")
# The serials of 2000 to 2049.
_SERIALS = range(36_526, 54_789)
# So many of a column's distinct texts are looked at to tell what it holds.
SAMPLE = 300


def has_fractions(cells: Cells) -> bool:
    """Measures such as prices, which name no series."""
    return cells.numbers is not None and bool(np.any(cells.numbers[:10_000] % 1 > 0))


def _most(sample: list[str], holds: Callable[[str], object]) -> bool:
    return 2 * sum(map(bool, map(holds, sample))) > len(sample)


def holds_dates(rows: Body, at: int, header: str, sample: list[str]) -> bool:
    if _most(sample, is_written_date):
        return True
    numbers, number_format = rows.cells[at].numbers, ""
    if numbers is None:
        serials = np.array([int(each) if re.fullmatch("[0-9]{5}", each) else 0 for each in sample])
    else:
        found = np.flatnonzero(~np.isnan(numbers))[:SAMPLE]
        serials = np.abs(numbers[found])
    if not len(serials) or serials.min() < _SERIALS.start or serials.max() >= _SERIALS.stop:
        return False
    if numbers is not None:
        number_format = rows.grid.number_formats(rows.numbers_in_file[found[:1]], at).at(0)
    if number_format:
        return is_date_format(number_format)
    return bool(_DATE_HEADER.search(fold(header))) or len(serials) >= 5


def kind_of(header: str, sample: list[str], is_dated: bool) -> str | None:
    """Our name for the column, where its cells or its header show what it is."""
    kinds: dict[str, Callable[[str], object]] = {
        "period": _is_period,
        "period_length": lambda text: len(text) > 1 and length_of(text),
        "metric": lambda text: usual_metric(text.lower()).family in (*USUAL_METRICS, "ebitda"),
        "basis": lambda text: len(text) < 20 and basis_of(text.lower()),
        "currency": is_currency,
        "units": lambda text: len(text) < 20 and stated_scale([text]),
        "apart": is_exchange,
    }
    if name := next((name for name, holds in kinds.items() if _most(sample, holds)), None):
        return name
    if is_dated and all(_is_month_end(each) for each in sample):
        return "period_end"
    may_be_labels = not _most(sample, str.isdecimal) or all(len(each) == 1 for each in sample)
    if PERIOD_HEADER.search(fold(header)) and (is_dated or may_be_labels):
        return "period_end" if is_dated else "period"
    return "analyst" if _ANALYST_HEADER.search(fold(header)) else None


def _is_period(text: str) -> bool:
    if re.fullmatch("(?i)[QH][1-4]|[1-4][QH]", text) or (is_rolling(text) and not length_of(text)):
        return True
    if text.isdecimal():
        return bool(re.fullmatch("(?:199|20[0-4])[0-9](?:0[1-9]|1[0-2])?", text))
    position = period_position(period_label(text))
    return position is not None and position.day is None


def _is_month_end(text: str) -> bool:
    return bool(re.search(r"(?<![0-9:])(?:28|29|30|31)(?![0-9:])|^[0-9]{6}(?:28|29|30|31)$", text))


def holds_labels(header: str, column: Labels) -> bool:
    """Short names on most rows, as against numbers, free notes and a different id on each row."""
    sample = [text for text in column.texts[:SAMPLE] if text]
    is_numbers = _most(sample, lambda text: not re.search(r"[^\W\d_]{2}|^[^\W\d_]", text))
    is_prose = sum(len(text.split()) for text in sample) > 3 * len(sample)
    is_sparse = 2 * np.count_nonzero(column.where(bool)) < len(column)
    is_ids = len(column.texts) > max(50, len(column) // 2)
    return not (_NOTE_HEADER.search(fold(header)) or is_numbers or is_prose or is_sparse or is_ids)
