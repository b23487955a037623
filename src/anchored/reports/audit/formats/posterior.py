"""The posterior's steps in an audit: as formulas, and in Python.

Its sums over past reports need their levels. A file without levels states the results instead,
redoes the steps that need none, and checks that the results fit those.
"""

import numpy as np

from anchored.base.columns import Flags, Floats, Integers, any_in_group
from anchored.reports.audit.content import Evidence, NamedColumns
from anchored.reports.audit.formats.rounding import HALF_STEP
from anchored.reports.audit.reworking import TOLERANCE, nearest_lines, steps_for
from anchored.reports.audit.shape import LINE, STATED_POSTERIOR, Shape
from anchored.rule.estimate import Estimates
from anchored.rule.posterior.constants import MAX_REPORTS, PosteriorConstants
from anchored.rule.posterior.distribution import Prior, beat_threshold, sums
from anchored.rule.posterior.formulas import POSTERIOR_STEPS, REPORT_STEPS
from anchored.rule.posterior.past import PastReports, growth, weigh
from anchored.rule.posterior.update import posterior, prior_of
from anchored.rule.sets.parameters import of_each_row
from anchored.rule.signals import Inputs

# Without levels, these steps are shares of consensus, and so have other names.
_PARTS = {"from_customary_beat": "beat_part", "from_model": "model_part"}
_IN_TIME = (
    f"AND(N({{last_history_row}})-N({{first_history_row}})<{MAX_REPORTS},"
    "SUMPRODUCT(({announced}>={as_of})+({announced}>0)*({past_consensus_date}>={announced}))=0)"
)
_SLACK = f"({HALF_STEP}*{{step}}+tolerance*MAX(1,ABS(N({{surprise_high}}))))"
# The median is rounded once and the model's part twice, and each of the range's two sides twice.
_RESULTS_FIT = (
    "IF({has_posterior},AND(ISNUMBER({posterior_surprise}),"
    f"OR({{history_count}}>0,ABS({{record_part}})<=3*{_SLACK}),"
    "N({beat_probability})>=0,N({beat_probability})<=1,"
    "IF(ISNUMBER({surprise_low}),AND({surprise_low}<={posterior_surprise},"
    "ABS(({posterior_surprise}-{surprise_low})*{high_width}"
    "-(N({surprise_high})-{posterior_surprise})*{low_width})"
    f"<=2*{_SLACK}*({{low_width}}+{{high_width}})),TRUE)),TRUE)"
)


def report_steps(shape: Shape) -> dict[str, str]:
    if shape.has_levels:
        return REPORT_STEPS
    return {"past_weight": REPORT_STEPS["past_weight"].replace("{past_consensus}", "1")}


def posterior_steps(shape: Shape) -> dict[str, str]:
    steps = steps_for(shape, POSTERIOR_STEPS)
    # Without a set there are no constants to look up.
    steps["has_posterior"] = f"IF({{set}}=0,FALSE,{steps['has_posterior']})"
    if shape.has_levels:
        return {**steps, "history_in_time": _IN_TIME}
    kept = ("has_posterior", "history_count", "history_weight", "rule_share")
    remainder = "N({stated_median})-{beat_part}-{model_part}"
    return {
        **{name: steps[name] for name in kept},
        **{part: steps[name].replace("*ABS({consensus})", "") for name, part in _PARTS.items()},
        "record_part": f'IF({{has_posterior}},{remainder},"")',
        **{
            name: f'IF(AND({{has_posterior}},ISNUMBER({{{stated}}})),{{{stated}}},"")'
            for name, stated in STATED_POSTERIOR.items()
        },
        "history_in_time": _IN_TIME,
        "results_fit": _RESULTS_FIT if shape.rounded else _RESULTS_FIT.replace("{step}", "0"),
    }


def rework_posterior(evidence: Evidence, rule: NamedColumns, chosen: Integers) -> NamedColumns:
    """`rule` holds the rule's steps. Those whose names begin with past_ have an entry a report."""
    history = _History(evidence.history, len(chosen))
    if evidence.has_levels:
        consensus = rule["consensus"]
        past = PastReports(history.by_line("past_actual"), history.by_line("past_consensus"))
    else:
        consensus = np.where(rule["has_consensus"], 1.0 - rule["consensus_is_zero"], np.nan)
        past = PastReports(actual=history.by_line(LINE), consensus=history.by_line(LINE))
    inputs = Inputs(
        model=np.full(len(chosen), np.nan),
        consensus=consensus,
        prior_consensus=np.full(len(chosen), np.nan),
        consensus_age=np.nan_to_num(rule["consensus_age"]),
        consensus_conflict=rule["consensus_conflict"],
    )
    estimates = Estimates._make(rule.get(name) for name in Estimates._fields)
    constants = of_each_row(PosteriorConstants, [each.posterior for each in evidence.sets], chosen)
    prior = prior_of(inputs, estimates, evidence.sets, chosen)
    weighed = weigh(past, consensus, constants.tick)
    results = posterior(inputs, estimates, past, evidence.sets, chosen)._asdict()
    is_sound = ~np.isnan(results["history_count"])
    steps = sums(prior, weighed, constants)._asdict()
    steps = {name: np.where(is_sound, values, np.nan) for name, values in steps.items()}
    if evidence.has_levels:
        steps |= results | _beat_steps(prior, results, steps["spread"], constants)
        steps["past_growth"] = history.by_report(growth(past, consensus, constants.tick))
        steps["past_surprise"] = history.by_report(weighed.amounts)
    else:
        steps["history_count"] = results["history_count"]
        steps |= _stated_steps(rule, steps, constants)
    return {
        **steps,
        "has_posterior": is_sound,
        "first_history_row": history.first_row,
        "last_history_row": history.last_row,
        "history_in_time": history.is_in_time(evidence.as_of),
        "past_age": history.age.astype(np.float64),
        "past_weight": history.by_report(weighed.weights),
    }


def _beat_steps(
    prior: Prior, results: dict[str, Floats], spread: Floats, constants: PosteriorConstants
) -> dict[str, Floats]:
    rounds_up_at = prior.consensus + beat_threshold(prior.consensus, constants.tick)
    margin = results["posterior_level"] - rounds_up_at
    width = np.where(margin > 0, constants.low_width, constants.high_width)
    return {"beat_margin": margin, "beat_widths": margin / (spread * width)}


def _stated_steps(
    rule: NamedColumns, steps: NamedColumns, constants: PosteriorConstants
) -> NamedColumns:
    is_sound = ~np.isnan(steps["history_count"])
    stated = {
        name: np.where(is_sound, rule[column], np.nan) for name, column in STATED_POSTERIOR.items()
    }
    median, low = stated["posterior_surprise"], stated["surprise_low"]
    high, chance = np.nan_to_num(stated["surprise_high"]), np.nan_to_num(stated["beat_probability"])
    record_part = np.nan_to_num(median) - steps["from_customary_beat"] - steps["from_model"]
    slack = HALF_STEP * rule.get("step", 0.0) + TOLERANCE * np.maximum(1, np.abs(high))
    lopsided = (median - low) * constants.high_width - (high - median) * constants.low_width
    range_fits = np.abs(lopsided) <= 2 * slack * (constants.low_width + constants.high_width)
    tests = (
        ~np.isnan(median),
        (steps["history_count"] > 0) | (np.abs(record_part) <= 3 * slack),
        (chance >= 0) & (chance <= 1),
        np.isnan(low) | ((low <= median) & range_fits),
    )
    return {
        **stated,
        **{part: steps[name] for name, part in _PARTS.items()},
        "record_part": record_part,
        "results_fit": ~is_sound | np.logical_and.reduce(tests),
    }


class _History:
    """History has a row for each report, by line and newest first. The posterior has one a line."""

    def __init__(self, table: NamedColumns, lines: int) -> None:
        self.table, self.lines, stated = table, lines, table[LINE]
        # An edited line reads as the nearest that keeps the rows in order.
        self.line = np.maximum.accumulate(nearest_lines(stated, lines)) - 1
        self.is_in_order = np.array_equal(self.line + 1, stated)
        counts = np.bincount(self.line, minlength=lines)
        first = np.cumsum(counts) - counts
        self.age = np.arange(len(stated)) - first[self.line]
        self.first_row = np.where(counts, first + 2.0, np.nan)
        self.last_row = self.first_row + counts - 1
        self._place = self.line, np.minimum(self.age, MAX_REPORTS - 1)

    def by_line(self, column: str) -> Floats:
        values = np.full((self.lines, MAX_REPORTS), np.nan)
        values[self._place] = self.table[column]
        return values

    def by_report(self, values: Floats) -> Floats:
        return np.asarray(values[self._place])

    def is_in_time(self, as_of: float) -> Flags:
        announced, read = self.table["announced"], self.table["past_consensus_date"]
        is_good = (read < announced) & (announced < as_of) & (self.age < MAX_REPORTS)
        return ~any_in_group(self.line, ~is_good, self.lines) & self.is_in_order
