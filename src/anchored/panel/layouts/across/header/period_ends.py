"""What a row of dates tells of its periods."""

from datetime import date, timedelta
from itertools import pairwise

from anchored.panel.parse.period_places import month_ending


def lengths_by_spacing(days: dict[int, date]) -> dict[int, int]:
    """Each date's length of period, by the distance from the date before it."""
    ordered = list(days.items())
    if sum((b > a) - (b < a) for a, b in pairwise(days.values())) < 0:
        ordered.reverse()
    gaps = [round((b - a).days / 30.44) for (_, a), (_, b) in pairwise(ordered)]
    gaps = [3 if gap == 4 else gap for gap in gaps]  # Some quarters have 16 weeks.
    if sum(gap in (0, 3, 6, 12) for gap in gaps) * 2 <= len(gaps) - (len(gaps) > 2):
        return {}
    # A year's column repeats the date of its last quarter.
    year_ends = {month_ending(ordered[index][1]) % 12 for index, gap in enumerate(gaps) if gap == 0}
    lengths = {}
    for index, (at, day) in enumerate(ordered):
        before = gaps[index - 1] if index else None
        after = gaps[index] if index < len(gaps) else None
        follows_last_quarter = before == 0 and (3 in gaps or 6 in gaps)
        stands_alone = before in (None, 12) and after != 0 and month_ending(day) % 12 in year_ends
        if follows_last_quarter or stands_alone:
            lengths[at] = 12
        elif before == 12 and after == 3 and index > 1 and gaps[index - 2] == 3:
            continue  # Either a year, or a quarter after three that are missing.
        elif gap := next((each for each in (before, after) if each in (3, 6, 12)), None):
            lengths[at] = 3 if gap == 6 and 3 in gaps else gap
    return lengths


def may_end_period(day: date) -> bool:
    """At a month's end or, for a year of 52 weeks, on a Friday to Sunday near one."""
    if (day + timedelta(1)).day == 1 or day.day == 30:
        return True
    return day.weekday() >= 4 and not 7 < day.day < 22
