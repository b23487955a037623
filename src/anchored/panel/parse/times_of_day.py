"""Times of day, in a column of their own beside a column of dates."""

import re

import numpy as np
from numpy.typing import NDArray

from anchored.base.columns import Labels
from anchored.panel.parse.cells import NO_DATA, CellError, Cells, tidied, unreadable
from anchored.panel.parse.dates import parse_dates

_WANTED_TIME = "a time of day without a zone, such as 16:30"
_FRACTION = r"0|0\.[0-9]+|[0-9](\.[0-9]+)?e-0[5-9]"
# When in the day a company reports, as calendars put it. Midnight stands for "not known".
_TIME_WORDS = {
    "07:00": "bmo|befmkt|premarket|before(?:market|the)?open|beforemarket|timepremarket",
    "12:00": "dmh|dmt|durmkt|duringmarket(?:hours)?",
    "16:00": "amc|aftmkt|postmarket|after(?:market|the)?close|aftermarket|(?:time)?afterhours",
    "": "tns|tas|timenotsupplied|unknown",
}


def parse_times_of_day(cells: Cells) -> NDArray[np.timedelta64]:
    """A column of times beside a column of dates. A blank is midnight."""
    text = tidied(cells.as_text()).mapped(_as_clock_time)
    day = "1970-01-01"
    stamps = [
        # Excel keeps a time as a fraction of a day, and 25569 is its serial for that day.
        f"{25569 + float(each):.10f}" if re.fullmatch(_FRACTION, each) else f"{day} {each}"
        for each in (re.sub(r"^1899-12-3[01]T?", "", each) for each in text.texts)
    ]
    try:
        moments, zoned = parse_dates(Cells(Labels(text.codes, stamps)))
    except CellError as error:
        raise unreadable(text, [int(text.codes[error.position])], _WANTED_TIME) from None
    if zoned:
        raise unreadable(text, [int(text.codes[0])], _WANTED_TIME)
    return np.asarray(moments - np.datetime64(day, "us"))


def _as_clock_time(text: str) -> str:
    words = re.sub("[^a-z]", "", text.lower())
    known = (time for time, each in _TIME_WORDS.items() if re.fullmatch(each, words))
    return "" if text.upper() in NO_DATA else next(known, text)
