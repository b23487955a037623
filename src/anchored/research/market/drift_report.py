"""The drift test in words and tables."""

import math

from anchored.base.wording import counted
from anchored.research.market.announcements import by_full_name
from anchored.research.market.daily import FEWEST_FOR_SIZE_GROUPS, SHARE_OF_LIMIT
from anchored.research.market.drift import (
    FEWEST_HELD,
    FEWEST_TO_SET_QUINTILES,
    SPANS,
    Drift,
    DriftTest,
    Spread,
)
from anchored.sheets.report_table import COUNT, PERCENT, Figure, ReportTable, Row

DRIFT_SPECIFICATION = {
    "Daily returns": "less that day's mean of the companies in the same fifth by market "
    f"value, or of all where fewer than {FEWEST_FOR_SIZE_GROUPS} have one",
    "Quintiles": "of the gap, cut where the last earlier quarter with "
    f"{FEWEST_TO_SET_QUINTILES} announcements cut them",
    "Drift": "the sum of each day's mean return, highest quintile less lowest, before costs",
    "Intervals of the drift": "95%, clustered by firm or by calendar week, whichever is wider",
    "Price limits": f"where one is given and day 1 moves by {SHARE_OF_LIMIT:.0%} of it or more, "
    "day 1 runs on through the first day that does not",
}
_QUINTILE_NAMES = ("1, lowest", "2", "3", "4", "5, highest")


def span_name(span: str) -> str:
    first, last = SPANS[span]
    return f"Days {first} to {last}"


def longest_span_after(drift: Drift) -> str:
    """The longest span after the announcement that the returns reach."""
    return "next_quarter" if math.isnan(drift.spans["next_year"].value) else "next_year"


def drift_verdict(drift: Drift) -> str:
    span = longest_span_after(drift)
    spread, (first, last) = drift.spans[span], SPANS[span]
    if math.isnan(spread.value):
        return (
            f"The drift cannot be measured. It needs a quarter of {FEWEST_TO_SET_QUINTILES} "
            f"announcements to set the quintiles, and then {FEWEST_HELD} in both the highest and "
            f"the lowest with returns through day {last}."
        )
    if spread.low > 0:
        meaning = "Prices go on moving toward the forecast after the news is out."
    elif spread.high < 0:
        meaning = "Prices move away from the forecast after the news is out."
    else:
        meaning = "The data do not show a drift."
    return (
        f"From day {first} to day {last} after the announcement, the highest quintile by gap "
        f"less the lowest returned {_with_interval(spread)}. {meaning}"
    )


def drift_tables(test: DriftTest) -> dict[str, ReportTable]:
    overall = test.overall
    extended = (
        f" Day 1 ran on past a price limit for {counted(test.extended, 'announcement')}."
        if test.extended
        else ""
    )
    samples = {"All": overall, **by_full_name(test.by)}
    shown = ("announcement", "next_quarter", "next_year")
    by_quintile: list[Row] = [
        [
            name,
            Figure(overall.events[at], COUNT),
            *(Figure(overall.quintiles[span][at], PERCENT) for span in SPANS),
        ]
        for at, name in enumerate(_QUINTILE_NAMES)
    ]
    spreads: Row = [
        "Highest less lowest",
        Figure(overall.events[0] + overall.events[-1], COUNT),
        *(Figure(overall.spans[span].value, PERCENT) for span in SPANS),
    ]
    return {
        "quintiles": ReportTable(
            "Return by quintile of the gap",
            ["Quintile", "Events", *map(span_name, SPANS)],
            [*by_quintile, spreads],
            "Days are trading days from the announcement. Nobody could have earned the returns "
            f"from before the gap was read.{extended}",
        ),
        "drift": ReportTable(
            "Drift: highest less lowest quintile of the gap",
            ["Sample", "Events", *map(span_name, shown)],
            [
                [
                    name,
                    Figure(drift.events[0] + drift.events[-1], COUNT),
                    *(_with_interval(drift.spans[span]) for span in shown),
                ]
                for name, drift in samples.items()
            ],
            "The gap is the forecast less consensus, over price. Days are trading days from the "
            "announcement. Each group has quintiles of its own. Brackets hold 95% intervals.",
        ),
    }


def _with_interval(spread: Spread) -> str:
    if math.isnan(spread.value):
        return "too few returns"
    return f"{spread.value:z.1%} ({spread.low:z.1%} to {spread.high:z.1%})"
