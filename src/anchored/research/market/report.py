"""A market test in words and tables."""

from typing import TYPE_CHECKING

from anchored.base.wording import counted
from anchored.research.market.drift_report import drift_tables, drift_verdict
from anchored.research.market.weights import Interaction, Slope, Weight, Weights
from anchored.rule.summary import describe_refusals
from anchored.sheets.report_table import COUNT, POINTS, Figure, ReportTable, Row

if TYPE_CHECKING:
    from anchored.research.market.result import MarketTest

_RIVALS = {"model": "the model", "anchored": "the anchored estimate"}
_WEIGHT_NOTE = (
    "At a weight of 1, prices expect consensus, and at 0 they expect the forecast. Brackets hold "
    "95% intervals."
)
_RETURNS = {
    "returns": "as given in the file of returns",
    "daily": "the sum of the daily returns from day -1 to day 1",
}


def summary(test: "MarketTest") -> list[str]:
    return [weight_verdict(test), *([drift_verdict(test.drift.overall)] if test.drift else [])]


def weight_verdict(test: "MarketTest") -> str:
    weight, corrected = test.overall.weight_on_consensus, test.overall.corrected_weight
    if weight.not_identified:
        return f"The market's weight on consensus is not identified: {weight.not_identified}."
    rival = _RIVALS[test.forecast]
    if weight.low <= 1 <= weight.high:
        meaning = f"The data do not show that prices allow for {rival} at all."
    elif weight.low <= 0 <= weight.high:
        meaning = f"Prices may already hold all that {rival} adds."
    elif 0 < weight.value < 1:
        meaning = f"Prices hold part of what {rival} adds, but not all."
    else:
        meaning = f"That lies outside 0 to 1, so prices do not expect a mix of it and {rival}."
    correction = (
        f"The corrected weight is not identified: {corrected.not_identified}."
        if corrected.not_identified
        else f"Corrected for the calibration slope, the weight is {_with_interval(corrected)}."
    )
    return f"The market's weight on consensus is {_with_interval(weight)}. {meaning} {correction}"


def describe_scope(test: "MarketTest") -> str:
    found = test.overall
    under = f" under {', '.join(test.sets)}" if test.sets else ""
    return (
        f"{found.events:,} announcements{f' of {test.metric}' if test.metric else ''} from "
        f"{found.firms:,} firms in {found.quarters:,} quarters. The forecast is "
        f"{_RIVALS[test.forecast]}{under}. Left out: {describe_refusals(test.left_out)}."
    )


def report_tables(test: "MarketTest") -> dict[str, ReportTable]:
    found = test.overall
    slopes = {
        "Return on consensus' surprise": found.response_to_consensus_surprise,
        "Return on the forecast's surprise": found.response_to_forecast_surprise,
        "Return on both: the forecast's surprise": found.joint_response_to_surprise,
        "Return on both: the gap": found.joint_response_to_gap,
        "Calibration: consensus' error on the gap": found.calibration_slope,
    }
    tables = {
        "slopes": _slopes_table(
            "Slopes",
            "Regression",
            slopes,
            f"Surprises and the gap are annualised and divided by {test.deflator}. Errors are "
            "clustered by firm and quarter.",
        ),
        "weights": ReportTable(
            "Weight on consensus",
            ["Sample", "Events", "Response", "Weight", "Calibration", "Corrected"],
            [_row(name, weights) for name, weights in test.samples.items()],
            " ".join([_WEIGHT_NOTE, *_reasons(test.samples)]),
        ),
    }
    for fact, each in test.interactions.items():
        tables[f"rank of {fact}"] = _interaction_table(fact, each)
    return tables | (drift_tables(test.drift) if test.drift else {})


def specification(test: "MarketTest") -> dict[str, str]:
    lead = f"{test.lead_days:g} {'day' if test.lead_days == 1 else 'days'}"
    return {
        "Files": ", ".join(each.without_folder for each in test.origins),
        "Forecast": ", ".join([_RIVALS[test.forecast], *test.sets]),
        "Read": f"{lead if test.lead_days else 'just'} before each first actual",
        "Announcement return": _RETURNS[test.returns_from],
        "Regressions": "least squares, with errors clustered by firm and by calendar quarter",
        "Trimming": f"{test.trim * 100:g}% of each tail in each quarter: of the return and both "
        "surprises or, for the calibration, of the gap and the distance from its median line",
        "Intervals of weights": "Fieller's at 95%, and no narrower than if clustered by firm alone",
    }


def _interaction_table(fact: str, found: Interaction) -> ReportTable:
    slopes = {
        "The forecast's surprise": found.surprise,
        "The gap": found.gap,
        "The forecast's surprise times rank": found.surprise_by_rank,
        "The gap times rank": found.gap_by_rank,
    }

    def weight_at(end: str, weight: Weight) -> str:
        reason = f": {weight.not_identified}" if weight.not_identified else ""
        return f"At the {end} rank, the weight on consensus is {_with_interval(weight)}{reason}."

    return _slopes_table(
        f"Slopes by the rank of {fact}",
        "Return on",
        slopes,
        f"{weight_at('lowest', found.weight_at_lowest)} "
        f"{weight_at('highest', found.weight_at_highest)} Ranks run from 0 to 1 within each "
        f"quarter, over {counted(found.events, 'announcement')}.",
    )


def _row(name: str, found: Weights) -> Row:
    return [
        name,
        Figure(found.events, COUNT),
        Figure(found.joint_response_to_surprise.value, POINTS),
        _with_interval(found.weight_on_consensus),
        Figure(found.calibration_slope.value, POINTS),
        _with_interval(found.corrected_weight),
    ]


def _reasons(samples: dict[str, Weights]) -> list[str]:
    names_by_reason: dict[str, list[str]] = {}
    for name, found in samples.items():
        if reason := found.corrected_weight.not_identified:
            names_by_reason.setdefault(reason, []).append(repr(name))
    return [
        f"Not identified for {', '.join(names)}: {reason}."
        for reason, names in names_by_reason.items()
    ]


def _slopes_table(title: str, header: str, slopes: dict[str, Slope], note: str) -> ReportTable:
    rows: list[Row] = [
        [name, Figure(slope.value, POINTS), Figure(slope.standard_error, POINTS)]
        for name, slope in slopes.items()
    ]
    return ReportTable(title, [header, "Slope", "Standard error"], rows, note)


def _with_interval(weight: Weight) -> str:
    if weight.not_identified:
        return "not identified"
    return f"{weight.value:z.3f} ({weight.low:z.2f} to {weight.high:z.2f})"
