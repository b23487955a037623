"""Dates as people write them. A day and a month are never told apart by guess."""

import re
from datetime import UTC, timedelta, timezone
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from anchored.base.columns import MOMENT, NOT_A_TIME, Flags, Floats, Integers, Labels, Moments
from anchored.base.errors import quoted
from anchored.base.wording import option
from anchored.panel.parse.cells import NO_DATA, CellError, first_cell, shapes_of, unreadable
from anchored.xlsx.serials import from_serials

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
# From 1927 to 2173. A smaller number in a date column is more likely a year or a slip.
FIRST_SERIAL, LAST_SERIAL = 10_000, 100_000
WANTED_DATE = "a date, such as 2025-04-15 or 2025-04-15 16:30"
_MONTHS = {
    name[:length]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for length in (3, 4, len(name))
}
_TIME = (
    r"(?:(?:T|,?\s+)(?P<hour>00?)(?::(?P<minute>00)(?::(?P<second>00)(?:[.,](?P<part>0{1,9}))?)?"
    r"|(?=\s*[AP]\.?M))(?:\s*(?P<half>[AP])\.?M\.?)?)?"
)
_COMPACT_TIME = r"T?(?P<hour>00)(?P<minute>00)(?P<second>00)"
_ZONE = (
    r"(?(hour)\s*(?P<zone>Z|(?:UTC|GMT)?(?P<east>[+-])"
    r"(?P<zone_hours>00):?(?P<zone_minutes>00)?|UTC|GMT)?)"
)
_COMPACT_DAY = r"(?P<year>0000)(?P<month>00)(?P<day>00)"
_DAYS = (
    r"(?P<year>0000)[-/.年] ?(?P<month>00?)[-/.月] ?(?P<day>00?)[.日]?",
    _COMPACT_DAY,
    r"(?P<one>00?)[-/.] ?(?P<two>00?)[-/.] ?(?P<year>0000|00)",
    r"(?P<day>00?)(?:st|nd|rd|th|\.)?[-/ ]?(?P<name>[a-z]{3,9})[.,]?[-/ ]?(?P<year>0000|00)",
    r"(?P<name>[a-z]{3,9})\.?[-/ ](?P<day>00?)(?:st|nd|rd|th)?(?:, ?|[-/ ])(?P<year>0000|00)",
    r"(?P<year>0000)[-/ ](?P<name>[a-z]{3,9})[-/ ](?P<day>00?)",
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}[.,]?\s+)?"
_FORMS = [
    rf"(?i){_WEEKDAY}{form}{_ZONE}"
    for form in (*(day + _TIME for day in _DAYS), _COMPACT_DAY + _COMPACT_TIME)
]
_NUMBER = r"(?:0{5}|0{8}(?=[.,]))(?:[.,]0+)?"


class _Written(NamedTuple):
    """Texts of one form, with each numeric field of that form read off."""

    members: Integers
    form: re.Match[str]
    fields: dict[str, Integers]


def is_written_date(text: str) -> bool:
    """Whether a tidy text has the form of a day, with or without a time."""
    form = _form_of(re.sub("[0-9]", "0", text)) if len(text) < 60 else None
    if form and (name := form.groupdict().get("name")):
        return name.lower() in _MONTHS
    if form and text[:8].isdecimal():
        return bool(re.match("(?:19|20)..(?:0[1-9]|1[0-2])[0-3]", text))
    return form is not None


def month_number(text: str) -> int | None:
    """From a month's name or number."""
    return int(text) if re.fullmatch("0?[1-9]|1[0-2]", text) else _MONTHS.get(text.lower())


def written_zone(text: str) -> timezone:
    """The zone of one time that is known to have one."""
    east = re.search(r"([+-])([0-9]{2}):?([0-9]{2})?\W*$", text)
    if east is None:
        return UTC
    return timezone(int(east[1] + "1") * timedelta(hours=int(east[2]), minutes=int(east[3] or 0)))


def full_year(year: Integers | int) -> Integers:
    """A two-digit year lies between 1970 and 2069."""
    return np.asarray(year + np.where(year < 70, 2000, 1900))


def from_numbers(numbers: Floats, date1904: bool) -> Moments:
    """Serials, and numbers such as 20250415. NaT for any other."""
    is_serial = (numbers >= FIRST_SERIAL) & (numbers < LAST_SERIAL)
    moments = from_serials(np.where(is_serial, numbers, np.nan), date1904)
    compact = np.flatnonzero((numbers >= 1e7) & (numbers < 1e8) & (numbers == np.floor(numbers)))
    digits = numbers[compact].astype(np.int64)
    moments[compact] = midnight(digits // 10_000, digits // 100 % 100, digits % 100)
    return moments


def parse_date_texts(
    text: Labels, date_order: str | None, date1904: bool, wall_clock: bool
) -> tuple[Moments, Flags]:
    """The moment of each distinct text, and whether it has a zone."""
    wanted = WANTED_DATE + (f", read as {date_order}" if date_order else "")
    moments = np.full(len(text.texts), NOT_A_TIME)
    has_zone = np.zeros(len(text.texts), np.bool_)
    is_blank = has_zone.copy()
    forms = []
    for shape, members in shapes_of(text.texts):
        texts = [text.texts[each] for each in members.tolist()]
        if shape.upper() in NO_DATA:
            is_blank[members] = True
        elif re.fullmatch(_NUMBER, shape):
            numbers = np.array([float(each.replace(",", ".")) for each in texts])
            moments[members] = from_numbers(numbers, date1904)
        elif form := _form_of(shape):
            forms.append(_Written(members, form, _fields(form, texts, wall_clock)))
            has_zone[members] = bool(form["zone"]) and not wall_clock
        else:
            raise unreadable(text, members, wanted)
    order = date_order or _order_shown(text, [each for each in forms if "one" in each.fields])
    for written in forms:
        moments[written.members] = _moments(written, order)
    if len(impossible := np.flatnonzero(np.isnat(moments) & ~is_blank)):
        raise unreadable(text, impossible, wanted)
    return moments, has_zone


def _fields(form: re.Match[str], texts: list[str], wall_clock: bool) -> dict[str, Integers]:
    # Texts of one form have one length, so their characters make a matrix.
    joined = "".join(texts).encode("ascii", "replace")
    characters = np.frombuffer(joined, np.uint8).reshape(len(texts), -1)
    return {
        name: (characters[:, slice(*form.span(name))] - ord("0"))
        @ 10 ** np.arange(len(found))[::-1]
        for name, found in form.groupdict().items()
        if found and found.isdigit() and not (wall_clock and name.startswith("zone"))
    }


def _order_shown(text: Labels, forms: list[_Written]) -> str:
    """Of dates in figures alone. Where no order is proven, none makes a difference."""
    if not forms:
        return "dmy"
    members = np.concatenate([each.members for each in forms])
    one, two = (np.concatenate([each.fields[name] for each in forms]) for name in ("one", "two"))
    proofs = {"dmy": members[(one > 12) & (two <= 12)], "mdy": members[(two > 12) & (one <= 12)]}
    proven = sorted(
        (first_cell(text, found), order) for order, found in proofs.items() if len(found)
    )
    if len(proven) == 2:
        (earlier, _), (later, _) = proven
        raise CellError(
            later,
            f"{quoted(text.at(later))} and {quoted(text.at(earlier))} put the day and the month "
            "in different orders. Write all dates one way.",
        )
    if not proven and (either := (one != two) & (one <= 12) & (one * two > 0)).any():
        position = first_cell(text, members[either])
        raise CellError(
            position,
            f"{quoted(text.at(position))} could be day-first or month-first, and no other date "
            f"settles it. Give {option('date_order', 'dmy')} or {option('date_order', 'mdy')}, "
            "or write dates as 2025-04-15.",
        )
    order = proven[0][1] if proven else "dmy"
    if _may_have_year_first(forms, order):
        position = first_cell(text, members)
        raise CellError(
            position,
            f"{quoted(text.at(position))} could have its year first or last. Give "
            f"{option('date_order', 'ymd')} or {option('date_order', order)}, or write dates as "
            "2025-04-15.",
        )
    return order


def _may_have_year_first(forms: list[_Written], order: str) -> bool:
    """26/03/26 and 26/04/09 lie two weeks apart with the year first, and 17 years with it last."""
    if any(len(each.form["year"]) == 4 for each in forms):
        return False
    last, first = (np.concatenate([_moments(e, each) for e in forms]) for each in (order, "ymd"))
    is_closer = np.ptp(first.view(np.int64)) < np.ptp(last.view(np.int64))
    return bool(is_closer and not np.isnat(first).any())


def _moments(written: _Written, order: str) -> Moments:
    fields, form = dict(written.fields), written.form.groupdict()
    if "one" in fields:
        parts = fields["one"], fields["two"], fields["year"]
        order = order if len(form["year"]) == 2 or order != "ymd" else "???"
        fields |= {
            name: parts[order.index(name[0])] if name[0] in order else 0 * parts[0]
            for name in ("day", "month", "year")
        }
    if name := form.get("name"):
        fields["month"] = np.full(len(written.members), _MONTHS.get(name.lower(), 0))
    year = fields["year"] if len(form["year"]) == 4 else full_year(fields["year"])
    hour, minute, second, part, hours, minutes = (
        fields.get(each, np.zeros(1, np.int64))
        for each in ("hour", "minute", "second", "part", "zone_hours", "zone_minutes")
    )
    is_time = (hour < 24) & (minute < 60) & (second < 60) & (hours < 15) & (minutes < 60)
    if half := form.get("half"):
        is_time = is_time & (hour <= 12)
        hour = hour % 12 + 12 * (half.upper() == "P")
    east = (hours * 60 + minutes) * (-1 if form["east"] == "-" else 1)
    seconds = (hour * 60 + minute - east) * 60 + second
    micro = seconds * 10**6 + part * 10**6 // 10 ** len(form.get("part") or "")
    moments = midnight(year, fields["month"], fields["day"]) + micro.astype("timedelta64[us]")
    return np.where(is_time, moments, NOT_A_TIME)


def midnight(year: Integers, month: Integers, day: Integers) -> Moments:
    """NaT where the calendar has no such day."""
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    is_day = (year >= 1900) & (month >= 1) & (month <= 12) & (days.astype(months.dtype) == months)
    return np.where(is_day, days.astype(MOMENT), NOT_A_TIME)


@lru_cache(maxsize=1 << 10)
def _form_of(shape: str) -> re.Match[str] | None:
    if "0" not in shape:
        return None
    return next(filter(None, (re.fullmatch(each, shape) for each in _FORMS)), None)
