"""Periods in words. Every spelling of a quarter, half, year or month becomes one label."""

import re
from collections.abc import Mapping
from functools import lru_cache

from anchored.panel.parse.date_texts import full_year, month_number
from anchored.panel.parse.period_places import HALF, NEXT_REPORT, NEXT_YEAR, QUARTER, YEAR

LENGTHS = {"quarter": QUARTER, "half": HALF, "year": YEAR}

_YEAR = r"'?(?P<year>(?:19|20)[0-9]{2}|[0-9]{2})"
_LONG_YEAR = r"(?P<year>(?:19|20)[0-9]{2})"
_GAP = r"[-_/:., ]{0,3}"
_BASIS = r"(?P<basis>FY|CY|F|C|FISCAL)"
_PART = r"(?P<lead>[FC])?(?:(?P<unit>[QH])(?P<number>[1-4])|(?P<count>[1-4])(?P<of>F?[QH]))"
# E and A mark an estimate and an actual of the same period.
_STATUS = r"(?:[ :]?\(?(?:[EAF]|EST\.?|ESTIMATE|FORECAST|ACT\.?|ACTUAL)\)?)?"
_SPELLINGS = [
    rf"{_PART}{_GAP}{_BASIS}?{_GAP}{_YEAR}{_STATUS}",
    rf"{_BASIS}?{_GAP}{_YEAR}{_GAP}{_PART}{_STATUS}",
    rf"{_LONG_YEAR}/(?P<count>[1-4])(?P<basis>[FC])",
    rf"{_BASIS}{_GAP}{_YEAR}{_STATUS}",
    rf"{_LONG_YEAR}{_GAP}{_BASIS}?{_STATUS}",
]
_ROLLING = (
    r"[FC][YQH] ?(?:[+-]?[0-9]|\+[0-9]{2})|[+-]?[0-9]{1,2} ?(?:B?F[YQH]?|C[YQH])"
    r"|(?:[+-][0-9]|0)[YQ]|[YQ](?:[+-][0-9]|0)|[NLTS]TMA?|[NLT]12M|MRQ"
    r"|(?:CURRENT|NEXT|THIS|LAST) (?:FISCAL )?(?:QUARTER|QTR\.?|YEAR|FY|FQ)"
)
_MONTH_FORMS = (
    rf"{_LONG_YEAR}(?:[-/. ](?=[0-9]{{2}})|M|(?=[0-9]{{2}}))(?P<month>[0-9]{{1,2}})",
    rf"(?P<month>[0-9]{{2}})[-/. ]{_LONG_YEAR}",
    r"(?P<month>[A-Z]{3,9})\.?[-/ ]?'?(?P<year>(?:19|20)?[0-9]{2}) ?[AE]?",
    rf"{_LONG_YEAR}[-/ ](?P<month>[A-Z]{{3,9}})",
)
_WHICH = r"(?:(?:CURRENT|NEXT|THIS|LAST) )?(?:FISCAL )?"
_LENGTH_WORDS = {
    QUARTER: rf"{_WHICH}(?:QUARTER(?:LY)?|QTR\.?)|3M|F?Q|FQ ?[+-]?[0-9]+|[+-]?[0-9]FQ"
    r"|(?:[+-][0-9]|0)Q|Q[1-4]|[1-4]Q",
    HALF: r"SEMI-?(?:ANNUAL)?|HALF(?:[- ]YEAR(?:LY)?)?|SAN|6M|H[12]|[12]H",
    YEAR: rf"{_WHICH}(?:YEAR(?:LY)?|ANNUAL|FULL[- ]YEAR)|ANN|12M|[AY]|FY ?[+-]?[0-9]?|[+-]?[0-9]FY"
    r"|(?:[+-][0-9]|0)Y",
}


def period_label(text: str) -> str:
    """A fiscal period or a month in its one spelling. Any other text is kept."""
    return as_month(canonical_period(text))


def is_rolling(label: str) -> bool:
    """Whether the label counts from today, as FY1 and NTM do."""
    return re.fullmatch(_ROLLING, label.upper()) is not None


def is_marked_actual(label: str) -> bool:
    """As 1Q26A and FY25 (A) are. Bloomberg's 2025:A is a year, and says nothing."""
    return re.search(r"[0-9] ?\(?(?:A|(?i:act\.?|actual))\)?$", label) is not None


@lru_cache(maxsize=1 << 14)
def canonical_period(label: str) -> str:
    """2025Q1, 2025H1 or 2025, with CY before a calendar period. Any other label is kept."""
    written = label.upper().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    written = re.sub(r"(?<=[0-9]):S(?=[12]$)", ":H", written)  # Bloomberg's halves
    match = next(filter(None, (re.fullmatch(each, written) for each in _SPELLINGS)), None)
    if match is None:
        return label
    found = match.groupdict("")
    number = found.get("number") or found.get("count", "")
    unit = (found.get("unit") or found.get("of") or "Q")[-1] if number else ""
    if unit == "H" and number > "2":
        return label
    year = found["year"] if len(found["year"]) == 4 else full_year(int(found["year"]))
    is_calendar = "C" in (found["basis"][:1], found.get("lead"))
    return f"{'CY' if is_calendar else ''}{year}{unit}{number}"


def length_of(text: str, codes: Mapping[str, int] | None = None) -> int | None:
    """The months in a period that is called Annual, QTR, Next Quarter and the like."""
    word = text.upper()
    usual = (months for months, each in _LENGTH_WORDS.items() if re.fullmatch(each, word))
    return (codes or {}).get(word) or next(usual, None)


def as_month(label: str) -> str:
    """2026-03 for Mar-26, 202603 and the like. Any other label is kept."""
    for form in _MONTH_FORMS:
        if (match := re.fullmatch(form, label.upper())) and (month := month_number(match["month"])):
            year = match["year"] if len(match["year"]) == 4 else full_year(int(match["year"]))
            return f"{year}-{month:02}"
    return label


def counted_from_today(label: str, months: int | None = None) -> str:
    """A label such as "next report +1" for FQ2. Any other label is kept."""
    months = months or length_of(label)
    if label and not (is_rolling(label) and months in (QUARTER, YEAR)):
        return label
    digits = re.search("[+-]?[0-9]+", label)
    # FQ1 and FY1 are the first to come, as 0q and 0y are.
    ahead = int(digits[0]) - ("F" in label.upper()) if digits else int("NEXT" in label.upper())
    if ahead < 0 or "LAST" in label.upper():
        return label
    return (NEXT_YEAR if months == YEAR else NEXT_REPORT) + (f" +{ahead}" if ahead else "")
