"""What an audit states about the inputs of a publication."""

import numpy as np

from anchored.base.columns import Floats, Integers, Labels, Moments
from anchored.panel.known.as_of import on_clock
from anchored.panel.known.point_in_time import NO_OBSERVATION
from anchored.panel.known.track_record import Reports
from anchored.panel.model import Panel
from anchored.publish import Publication
from anchored.reports.audit.content import Evidence, NamedColumns
from anchored.reports.audit.shape import KEY, LINE, READS, ROUNDED_TERMS, STATED_POSTERIOR, TOO_WIDE
from anchored.rule.fields import has_levels
from anchored.rule.gate import Reason
from anchored.rule.posterior.past import surprise_sign
from anchored.rule.sets.coverage import as_listed
from anchored.rule.sets.parameters import Coefficients, of_each_row
from anchored.sheets.pages import all_typed, typed
from anchored.xlsx.serials import to_serials

_LIMITED = {"consensus_gap": Reason.GAP_TOO_WIDE, "revision": Reason.REVISION_TOO_WIDE}
_MILLISECOND = np.timedelta64(1, "ms")


def evidence_of(publication: Publication) -> Evidence:
    columns: NamedColumns = publication.all_columns
    facts, keys, as_of = publication.facts, publication.row_keys, on_clock(publication.as_of)
    inputs = {
        LINE: np.arange(1.0, len(publication) + 1),
        **{name: columns[name] for name in KEY},
        "listed_metric": as_listed(facts.metric, publication.sets),
        "period_length": facts.period,
        "horizon": facts.horizon,
        "least_days_ahead": np.maximum(facts.days_ahead, 0),
        "model_kind": facts.model,
    }
    for name in READS:
        read = getattr(publication.reads, name)
        inputs[f"{name}_date"] = all_typed(_serials(read.stamp[keys], as_of))
        inputs[f"{name}_conflict"] = read.conflict[keys]
        inputs |= _source(name, publication.panel, read.observation[keys])
    if has_levels(publication.fields):
        inputs |= {name: all_typed(columns[name]) for name in READS}
    else:
        inputs |= _in_place_of_levels(publication)
    moment = typed(float(_serials(np.asarray(as_of), as_of)))
    return Evidence(moment, publication.sets, inputs, _history(publication))


def _in_place_of_levels(publication: Publication) -> NamedColumns:
    """What the workings would have found from the levels."""
    columns: NamedColumns = publication.all_columns
    stated = {
        "has_model": ~np.isnan(columns["model"]),
        "has_consensus": ~np.isnan(columns["consensus"]),
        "consensus_is_zero": columns["consensus"] == 0,
    }
    reasons = columns["eligibility_reason"].codes
    by_set = [each.coefficients for each in publication.sets]
    coefficients = of_each_row(Coefficients, by_set, publication.chosen)
    counts = {"consensus_gap": True, "revision": coefficients.revision_weight != 0}
    for name, refusal in _LIMITED.items():
        # A ratio that is not published is shown only where it refuses a row or enters its number.
        refuses = reasons == refusal.value
        moves = (reasons == Reason.ELIGIBLE.value) & counts[name]
        is_needed = refuses | moves | (name in publication.fields)
        stated[name] = np.where(is_needed, all_typed(columns[name]), np.nan)
        if publication.rounding is not None:
            stated[TOO_WIDE[name]] = refuses
    if publication.rounding is not None:
        stated |= {term: all_typed(columns[name]) for name, term in ROUNDED_TERMS.items()}
    if publication.record is not None:
        # The checks need the median, and one end of the range to check the other.
        needed = {"posterior_surprise", *publication.fields}
        ends = {"surprise_low", "surprise_high"}
        needed |= ends if needed & ends else set()
        for name, column in STATED_POSTERIOR.items():
            stated[column] = np.where(name in needed, all_typed(columns[name]), np.nan)
    return stated


def _history(publication: Publication) -> NamedColumns:
    """A row for each report that some line's posterior used."""
    record, panel = publication.record, publication.panel
    if record is None:
        return {}
    has_posterior = ~np.isnan(np.asarray(publication.all_columns["history_count"]))
    used = record.past.present & has_posterior[:, np.newaxis]
    reports = Reports._make(column[record.report[used]] for column in record.reports)
    announced = _to_milliseconds(reports.announced, on_clock(publication.as_of))
    waited = reports.announced - reports.consensus_date
    history = {
        LINE: np.nonzero(used)[0] + 1.0,
        "past_period": panel.keys.period[reports.key],
        "announced": all_typed(to_serials(announced)),
        "past_consensus_date": all_typed(_serials(announced - waited, announced)),
        **_source("past_actual", panel, reports.actual_observation),
        **_source("past_consensus", panel, reports.consensus_observation),
    }
    if has_levels(publication.fields):
        history["past_actual"] = all_typed(reports.actual)
        history["past_consensus"] = all_typed(reports.consensus)
    else:
        # Actuals are public, so even a rounded surprise would give a past consensus away.
        sign = surprise_sign(reports.actual, reports.consensus).astype(np.int8)
        history["outcome"] = Labels(sign + 1, ("miss", "tie", "beat"))
    return history


def _source(name: str, panel: Panel, observations: Integers) -> NamedColumns:
    """Where each value was read. All three columns are empty for a value that is missing."""
    is_found = observations != NO_OBSERVATION
    found = observations[is_found]
    file, row = np.full((2, len(observations)), np.nan)
    file[is_found], row[is_found] = panel.origin_of(found) + 1, panel.row[found]
    addresses = panel.cells(found)
    codes = np.full(len(observations), len(addresses.texts))
    codes[is_found] = addresses.codes
    cells = Labels(codes, [*addresses.texts, ""])
    return {f"{name}_file": file, f"{name}_row": row, f"{name}_cell": cells}


def _serials(stamps: Moments, as_of: np.datetime64 | Moments) -> Floats:
    return to_serials(_to_milliseconds(stamps, as_of))


def _to_milliseconds(stamps: Moments, as_of: np.datetime64 | Moments) -> Moments:
    """Excel keeps whole milliseconds. An age is rounded up, so it stays on its side of a limit."""
    milliseconds = np.ceil((as_of - stamps) / _MILLISECOND).astype("timedelta64[ms]")
    return np.asarray(as_of.astype("datetime64[ms]") - milliseconds)
