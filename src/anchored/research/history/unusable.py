"""Why a history has nothing to fit on or to score, and what to do about it."""

from collections.abc import Mapping

import numpy as np

from anchored.base.columns import Flags, Integers, any_in_group
from anchored.base.wording import option
from anchored.panel.known.track_record import first_actuals
from anchored.panel.model import LIVE, Panel, Source
from anchored.panel.recorded.as_observations import UNDATED_FROM
from anchored.research.history.events import Events, span_of


def count_undated_actuals(panel: Panel, dated_keys: Integers) -> int:
    reported = _keys_with(panel, panel.is_from(Source.ACTUAL))
    if (in_ledger := panel.array(UNDATED_FROM)) is not None:
        reported |= _keys_with(panel, ~np.isnan(in_ledger))
    reported[dated_keys] = False
    return int(reported.sum())


def count_restatements(panel: Panel) -> int:
    rows = panel.is_from(Source.ACTUAL) & (panel.timestamp != LIVE)
    return int((panel.timestamp[rows] > first_actuals(panel).announced[panel.key[rows]]).sum())


def sift(usable: Flags, causes: Mapping[str, Flags]) -> tuple[Flags, dict[str, int]]:
    """The events to which no cause applies, and how many each cause is the first to leave out."""
    counts = {}
    for cause, applies in causes.items():
        counts[cause] = int((usable & applies).sum())
        usable = usable & ~applies
    return usable, counts


def describe_undated_actuals(count: int) -> list[str]:
    sentence = (
        f"An actual without a date is unusable, and your data has {count:,}. Add the day of each "
        "announcement, in a column such as actual_date."
    )
    return [sentence] if count else []


def describe_span(events: Events) -> list[str]:
    if not len(events):
        return []
    first, last = span_of(events.announced)
    span = f"run from {first} to {last}" if first < last else f"are dated {first}"
    return [f"The actuals {span}."]


def describe_gaps(panel: Panel, events: Events) -> list[str]:
    """Sentences on what the history lacks, if anything. `events` are all the panel's."""
    sentences = describe_undated_actuals(count_undated_actuals(panel, events.key))
    if not len(events):
        return sentences or ["Your data holds no actuals. Add them, with the day of each."]

    is_undated = panel.timestamp == LIVE
    lacking = {"consensus": events.inputs.consensus, "model": events.inputs.model}
    undated_sources = []
    for name, values in lacking.items():
        of_source = panel.is_from(Source[name.upper()])
        if (_keys_with(panel, of_source & is_undated)[events.key] & np.isnan(values)).any():
            undated_sources.append(name)
        elif np.isnan(values).all() and _keys_with(panel, of_source)[events.key].any():
            sentences.append(
                f"No {name} value is dated before its event is read, which is just before the "
                f"actual or {option('lead_days')} earlier."
            )
        elif np.isnan(values).all():
            sentences.append(_none_of(name))
    if undated_sources:
        columns = " and ".join(f"{name}_date" for name in undated_sources)
        sentences.append(
            f"Values of {' and '.join(undated_sources)} are undated, and are not used, as they may "
            f"have been written after the actual. Add the day on which each was known, as in "
            f"{columns}."
        )
    return sentences


def _none_of(source: str) -> str:
    if source == "consensus":
        return "No reported period has a consensus. Add the consensus from before each actual."
    return (
        f"No reported period has a model forecast. Give your own with {option('model')}, or make "
        "one with `anchored forecast`."
    )


def _keys_with(panel: Panel, observations: Flags) -> Flags:
    return any_in_group(panel.key, observations, panel.key_count)
