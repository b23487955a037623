"""Plain sentences, made from a preview's numbers."""

import math
import re
from collections.abc import Iterable

from anchored.base.wording import counted
from anchored.reports.preview.figures import WIDEST_GAP, MetricPreview, PublishedRow
from anchored.reports.words import Precision
from anchored.rule.gate import REASON_NAMES, Reason
from anchored.rule.signals import LOOKBACK_DAYS

# A smaller ratio shows as 0.0%.
_NEGLIGIBLE = 0.0005


def refusal(row: PublishedRow) -> str:
    return f"{row.title} is not anchored: {_why_refused(row)}."


def headline(metric: MetricPreview) -> str:
    row, name = metric.row, _in_a_sentence(metric.row)
    if math.isnan(row.model) and not math.isnan(row.beat_probability):
        return f"The chance of a beat on {name} is {row.beat_probability:.0%}."
    if math.isnan(metric.times_usual) and not row.eligible:
        return f"There is no anchored {name}: {_why_refused(row)}."
    if not abs(row.consensus_gap) >= _NEGLIGIBLE:
        return f"The model is in line with the Street on {name}."
    sentence = f"The model is {_distance(row)} the Street on {name}"
    if metric.has_record and not math.isnan(metric.times_usual):
        sentence += f", {abs(metric.times_usual):.1f} times the usual surprise"
    return f"{sentence}."


def account(metric: MetricPreview) -> str:
    """A few sentences on one metric."""
    row = metric.row
    sentences = [
        _estimates(row),
        _revision(row),
        _record(metric),
        _outlook(row),
        _disagreement(metric),
    ]
    if metric.needs_explaining:
        sentences.insert(1, f"It is not anchored: {_why_refused(row)}.")
    # A line could break between a hyphen and its digits.
    return re.sub(r"(?<= )-(?=[0-9])", "\N{MINUS SIGN}", " ".join(filter(None, sentences)))


def _why_refused(row: PublishedRow) -> str:
    """The publication's explanation, without its advice on fitting a set."""
    if row.eligibility_reason == REASON_NAMES[Reason.NO_PARAMETERS]:
        return row.explanation.partition(";")[0]
    return row.explanation


def _in_a_sentence(row: PublishedRow) -> str:
    name = row.title
    return name if name[:2].isupper() else name[:1].lower() + name[1:]


def _distance(row: PublishedRow) -> str:
    size = abs(row.consensus_gap)
    side = "above" if row.consensus_gap > 0 else "below"
    return f"{size:.1%} {side}" if size < WIDEST_GAP else f"far {side}"


def _estimates(row: PublishedRow) -> str:
    def said(level: float) -> str:
        is_loss = level < 0 and row.is_per_share
        return f"a loss of {row.level_text(-level)}" if is_loss else row.level_text(level)

    name = _in_a_sentence(row)
    if math.isnan(row.consensus) and math.isnan(row.model):
        return f"There is no model and no consensus for {name}."
    if math.isnan(row.model):
        return f"For {name}, the Street expects {said(row.consensus)}, and there is no model."
    if math.isnan(row.consensus):
        return f"For {name}, the model has {said(row.model)}, and there is no consensus."
    return f"For {name}, the Street expects {said(row.consensus)} and the model {said(row.model)}."


def _revision(row: PublishedRow) -> str:
    if not abs(row.revision) < WIDEST_GAP:
        return ""
    if abs(row.revision) < _NEGLIGIBLE:
        return f"Consensus is where it was {LOOKBACK_DAYS} days ago."
    words = ("improved", "worsened") if row.consensus < 0 else ("risen", "fallen")
    moved = words[row.revision < 0]
    return f"Consensus has {moved} by {abs(row.revision):.1%} in {LOOKBACK_DAYS} days."


def _record(metric: MetricPreview) -> str:
    row, count = metric.row, len(metric.past)
    if count == 0:
        return ""
    if count == 1:
        did = "beat" if metric.beats else "missed" if metric.misses else "met"
        return f"The company {did} consensus in its one report on record."
    beats = "all" if metric.beats == count else metric.beats or "none"
    sentence = f"The company beat in {beats} of its last {count} reports"
    if metric.misses:
        sentence += f" and missed in {metric.misses}"
    if not metric.has_record:
        return f"{sentence}."
    median, usual = _amount(metric.median_surprise, row), _amount(metric.usual_surprise, row)
    if median:
        sentence += (
            f", with a median {'beat' if metric.median_surprise > 0 else 'miss'} of {median}"
        )
    if usual and usual != median:
        sentence += f". Its usual surprise, either way, is {usual}"
    return f"{sentence}."


def _amount(surprise: float, row: PublishedRow) -> str:
    """Per share it is an amount, and otherwise a share of consensus. Empty if it shows as zero."""
    if math.isnan(surprise) or not row.consensus:
        return ""
    if row.is_per_share:
        text = Precision.of(row.consensus).text(abs(surprise))
    else:
        text = f"{abs(surprise / row.consensus):.1%}"
    return text if text.strip("0.%") else ""


def _outlook(row: PublishedRow) -> str:
    if math.isnan(row.beat_probability):
        return ""
    low, high = row.level_text(row.level_low), row.level_text(row.level_high)
    return (
        f"The chance of a beat is {row.beat_probability:.0%}, and four results in five should "
        f"fall between {low} and {high}."
    )


def _disagreement(metric: MetricPreview) -> str:
    """Anchored can lie below the Street while a beat is likely, and a reader would ask why."""
    row = metric.row
    opposed = (row.anchored_level - row.consensus) * (row.posterior_level - row.consensus) < 0
    outside = row.anchored_level < row.level_low or row.anchored_level > row.level_high
    median = row.level_text(row.posterior_level)
    if not metric.past or not (opposed or outside) or median == row.level_text(row.anchored_level):
        return ""
    side = "above" if row.posterior_level > row.anchored_level else "below"
    return f"The company's record pulls the median to {median}, {side} the anchored figure."


def without_record(metric: MetricPreview) -> str:
    """What a reader must know of a range that rests on little or nothing."""
    if metric.has_record or math.isnan(metric.row.beat_probability):
        return ""
    reports = f"only {counted(len(metric.past), 'past report')}" if metric.past else "no history"
    mostly = "mostly " * bool(metric.past)
    return f"With {reports} on file, the ranges are {mostly}those of a typical company."


def method_note(metrics: Iterable[MetricPreview]) -> str:
    sets = ", ".join(sorted({each.row.parameters_version for each in metrics} - {""}))
    return (
        "Anchored is the Street, moved by a customary beat and by part of the gap to the model"
        + f" ({sets})" * bool(sets)
        + ". The range and the chance of a beat also weigh the company's own record, so they "
        "can lean the other way."
    )
