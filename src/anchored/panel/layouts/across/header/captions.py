"""What one cell of a header says: a period, a part of a year, a date, a length or a mark."""

import re
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

from anchored.base.columns import Labels
from anchored.panel.parse.cells import CellError, Cells, tidy
from anchored.panel.parse.date_texts import full_year
from anchored.panel.parse.dates import parse_dates
from anchored.panel.parse.period_places import last_day, period_position
from anchored.panel.parse.periods import canonical_period

ACTUAL, ESTIMATE = "A", "E"
MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
MONTH = (
    r"(?:JAN(?:UARY)?|FEB(?:RUARY)?|MAR(?:CH)?|APR(?:IL)?|MAY|JUNE?|JULY?|AUG(?:UST)?"
    r"|SEP(?:T|TEMBER)?|OCT(?:OBER)?|NOV(?:EMBER)?|DEC(?:EMBER)?)"
)
FOOTNOTE = re.compile(r"[*†‡¹²³⁴⁵⁶⁷⁸⁹]|\(\d(?:, ?\d)*\)|\[\w\]")
# From 1990 to 2099, as years and as Excel's serial dates.
YEARS, SERIALS = range(1990, 2100), range(32_874, 73_051)

_NOT_THE_PERIOD = re.compile(
    r"\b(?:[LNT]TM|YTD|9M\w*|CONS(?:ENSUS)?|STREET|GUID\w*|PRIOR|PREV(?:IOUS)?|OLD|BULL|BEAR|CAGR"
    r"|Y[/O]Y|Q[/O]Q|GROWTH|CHANGE|CHG|VAR(?:IANCE)?|DIFF\w*|DELTA|COMMON.SIZE|TERMINAL"
    r"|CALENDARI[SZ]ED)\b|%"
)
_ACTUAL_WORDS = r"ACTUALS?|ACT\.?|HISTORIC(?:ALS?)?|HISTORY|HIST\.?|REPORTED|(?:UN)?AUDITED"
_ESTIMATE_WORDS = r"ESTIMATE[SD]?|EST\.?|FORECAST(?:S|ED)?|FCST|PROJECT(?:ED|IONS?)|PROJ\.?|BUDGET"
_MARK = re.compile(
    rf"(?:^|(?<=[\d Q)]))[-(]?(?:(?P<actual>{_ACTUAL_WORDS}|A)|{_ESTIMATE_WORDS}|[EFPB])\)?$"
    rf"|^(?:(?P<first>{_ACTUAL_WORDS})|{_ESTIMATE_WORDS})\b"
)
_LENGTHS = {
    months: re.compile(rf"(?:FOR THE )?(?:FISCAL )?\b(?:{words})(?: END(?:ED|ING|S)?)?\b[:,]?")
    for months, words in {
        3: r"(?:3|THREE)[- ]MONTHS?|1[34] WEEKS|QUARTER(?:LY|S)?",
        6: r"(?:6|SIX)[- ]MONTHS?|2[67] WEEKS|HALF[- ]YEARS?",
        9: r"(?:9|NINE)[- ]MONTHS?|39 WEEKS",
        12: r"(?:12|TWELVE)[- ]MONTHS?|5[23] WEEKS|(?:FULL[- ])?YEAR(?:LY|S)?|ANNUAL|FYE|TOTAL",
    }.items()
}
_NOISE = re.compile(r"\b(?:RESTATED|RECLASSIFIED|PRESS RELEASE|PERIODS?|RESULTS)\b")
_DAY = re.compile(
    rf"\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d{{4}}|\d\d)"
    rf"|{MONTH}\.?[-/ ]\d\d?(?:, ?|[-/ ])(?:\d{{4}}|\d\d)|\d\d?[- ]{MONTH}[- ](?:\d{{4}}|\d\d)"
)
_MONTH_OF_YEAR = re.compile(
    rf"\b(?P<name>{MONTH})[-./' ]{{0,2}}(?P<year>(?:19|20)\d\d|\d\d)\b"
    r"|^(?:FY ?)?(?P<number>0?[1-9]|1[0-2])/(?P<of>(?:19|20)\d\d|\d\d)$"
)
_SPLIT_YEAR = re.compile(r"(FY ?|20)(?:20)?(\d\d)[-/](?:20)?(\d\d)")
_PART = re.compile(r"F?(?:([QH]) ?([1-4])|([1-4]) ?F?([QH]))")


class Caption(NamedTuple):
    # A canonical label.
    period: str = ""
    # Q1 to Q4, H1, H2 or FY, without a year.
    part: str = ""
    day: date | None = None
    # A date that is still text, since its row settles the order of day and month.
    written_day: str = ""
    months: int = 0
    mark: str = ""
    # Over a column that is not the period's own figure, such as LTM or Consensus.
    is_other: bool = False
    # A text that was not understood, in a row of periods.
    is_unknown: bool = False

    @property
    def names_time(self) -> bool:
        return bool(self.period or self.part or self.day or self.written_day)


@lru_cache(maxsize=1 << 14)
def text_caption(written: str) -> Caption | None:
    if len(written) > 60:
        return None
    text = tidy(FOOTNOTE.sub(" ", written)).upper().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    if _NOT_THE_PERIOD.search(text):
        return Caption(is_other=True)
    caption = Caption()
    text = re.sub(r"^([1-4]Q|Q[1-4])([AE])[- ]?('?\d{2,4})$", r"\1 \3\2", text)
    if mark := _MARK.search(text):
        caption = Caption(mark=ACTUAL if mark["actual"] or mark["first"] else ESTIMATE)
        text = _without(mark)
    for months, pattern in _LENGTHS.items():
        if length := pattern.search(text):
            caption, text = caption._replace(months=months), _without(length)
    text = _NOISE.sub("", text).removesuffix("T00:00:00").removesuffix(" 00:00:00").strip()
    if day := _DAY.search(text):
        caption, text = caption._replace(written_day=day[0]), _without(day)
    elif re.fullmatch(rf"{MONTH}\.? \d\d?,?", text) and (caption.months or text.endswith(",")):
        text = ""
    elif month := _MONTH_OF_YEAR.search(text):
        number = MONTHS.index(month["name"][:3]) + 1 if month["name"] else int(month["number"])
        day_of = last_day(_year(month["year"] or month["of"]) * 12 + number - 1)
        caption, text = caption._replace(day=day_of), _without(month)
    text = re.sub(rf"\(?\b{MONTH}\b\)?|\(\s*\)", "", text).strip(" -:,")
    if not text:
        return caption if caption != Caption() else None
    return _with_period(caption, text)


@lru_cache(maxsize=1 << 14)
def number_caption(number: float, number_format: str, date1904: bool) -> Caption | None:
    """A format such as 0"E" shows a mark that the cell's value lacks."""
    shown = re.sub(r"_.|\*.|\[[^]]*\]", "", number_format.partition(";")[0])
    letters = re.search(r'(?:"\s*\(?([AEFPaefp])\)?\s*"|\\([AEFPaefp])|([AFP]))[\\ ]*$', shown)
    letter = "".join(letters.groups("")).upper() if letters else ""
    mark = letter and (ACTUAL if letter == "A" else ESTIMATE)
    if int(number) in YEARS and number.is_integer():
        return Caption(period=str(int(number)), mark=mark)
    codes = re.sub(r'"[^"]*"|\\.', "", shown).lower()
    if int(number) not in SERIALS or not re.search("[dmy]", codes):
        return None
    day = (date(1904, 1, 1) if date1904 else date(1899, 12, 30)) + timedelta(int(number))
    if "d" not in codes and day.day == 1 and "m" in codes:
        # Excel stores a typed Mar-2025 as the first of March.
        day = last_day(day.year * 12 + day.month - 1)
    return Caption(day=day, mark=mark)


@lru_cache(maxsize=1 << 10)
def written_days(texts: tuple[str, ...], date_order: str | None) -> list[date | None]:
    """The dates of one row. Where one is mistyped, each of the others must speak for itself."""
    try:
        moments = parse_dates(Cells(Labels.of(texts)), date_order).moments
    except CellError:
        if len(texts) == 1:
            return [None]
        return [written_days((each,), date_order)[0] for each in texts]
    return list(moments.astype("datetime64[D]").tolist())


def _with_period(caption: Caption, text: str) -> Caption | None:
    if text == "FY":
        return caption._replace(part="FY")
    if part := _PART.fullmatch(text):
        return caption._replace(part=(part[1] or part[4]) + (part[2] or part[3]))
    split = _SPLIT_YEAR.fullmatch(text)
    if split and int(split[3]) == int(split[2]) + 1:
        text = f"FY{split[3]}"
    elif re.fullmatch(r"'\d\d", text) or (caption.mark and re.fullmatch(r"\d\d", text)):
        text = f"FY{text}"
    period = canonical_period(text)
    position = period_position(period)
    if position is None or position.months is None or position.end_month // 12 not in YEARS:
        return None
    return caption._replace(period=period)


def _without(match: re.Match[str]) -> str:
    return f"{match.string[: match.start()]} {match.string[match.end() :]}".strip()


def _year(digits: str) -> int:
    return int(digits) if len(digits) == 4 else int(full_year(int(digits)))
