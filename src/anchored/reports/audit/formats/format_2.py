"""Format 1 with scopes, cell addresses, rounded ratios and the posterior."""

from dataclasses import replace

import numpy as np

from anchored.reports.audit.content import Evidence, NamedColumns
from anchored.reports.audit.formats import posterior_pages
from anchored.reports.audit.formats.coverage import coverage_steps, rework_coverage, scope_facts
from anchored.reports.audit.formats.format_1 import FORMAT_1
from anchored.reports.audit.formats.posterior import rework_posterior
from anchored.reports.audit.formats.rounding import FOR_GATE, rework_rounded, rounded_steps
from anchored.reports.audit.reworking import rework_rule, steps_for
from anchored.reports.audit.shape import (
    CHECKS,
    HISTORY,
    INPUTS,
    KEY,
    LINE,
    POSTERIOR,
    READS,
    ROUNDED_TERMS,
    ROW_CHECKS,
    SIGNALS,
    STATED_POSTERIOR,
    TOO_WIDE,
    WORKINGS,
    AuditSheet,
    RowCheck,
    Shape,
)
from anchored.rule.fields import FieldKind
from anchored.rule.formulas import LEVEL_TESTS, STEPS

_SCOPE = (
    "A row gets the first set that covers its metric, its length of period, its horizon and its "
    "kind of model. Inputs states these, with the name under which the sets list its metric. "
    "The horizon is next only for a company's next report."
)
_POSTERIOR = (
    "A second estimate, beside the rule. It updates the rule with up to 12 of the company's own "
    "past surprises, the newest counting most. It gives a median, a range from the 10th to the "
    "90th percentile, and the chance of a beat."
)
_POSTERIOR_WITHOUT_LEVELS = (
    " Its sums over past reports need levels, so here its results are taken as stated, and only "
    "their count, their parts and the shape of the range are checked."
)
_POSTERIOR_FIELDS = {
    **dict.fromkeys(("posterior_surprise", "surprise_low", "surprise_high"), FieldKind.RATIO),
    **dict.fromkeys(("posterior_level", "level_low", "level_high"), FieldKind.LEVEL),
    "beat_probability": FieldKind.PROBABILITY,
    "history_count": FieldKind.COUNT,
}
_SOURCED = (*READS, "past_actual", "past_consensus")
# Those that format 1 lacks, and that are no field.
_NEW_COLUMNS = {
    FieldKind.TEXT: (
        *("listed_metric", "period_length", "horizon", "model_kind", "coverage"),
        *("past_period", "outcome"),
        *(f"{name}_cell" for name in _SOURCED),
    ),
    FieldKind.FLAG: (
        *TOO_WIDE.values(),
        *("within_rounding", "has_posterior", "history_in_time", "results_fit"),
    ),
    FieldKind.MOMENT: ("announced", "past_consensus_date"),
    FieldKind.COUNT: ("least_days_ahead", "past_age"),
    FieldKind.PROBABILITY: ("stated_chance", "rule_share"),
    FieldKind.RATIO: (
        *(*ROUNDED_TERMS.values(), *FOR_GATE.values(), "step", "surprise_by_rule"),
        *("stated_median", "stated_low", "stated_high", "beat_part", "model_part", "record_part"),
    ),
    FieldKind.LEVEL: (
        *("past_actual", "past_consensus", "past_surprise", "starting_spread", "usual_size"),
        *("from_customary_beat", "from_record", "from_model", "spread", "beat_margin"),
    ),
}


def _input_columns(shape: Shape) -> tuple[str, ...]:
    parts = ["_date", "_file", "_row", *["_cell"] * shape.has_cells, "_conflict"]
    stated: list[str] = []
    if shape.has_levels:
        parts.insert(0, "")
    else:
        stated += [*LEVEL_TESTS, *SIGNALS]
    if shape.rounded:
        stated += [*TOO_WIDE.values(), *ROUNDED_TERMS.values()]
    if shape.has_posterior and not shape.has_levels:
        stated += STATED_POSTERIOR.values()
    return (
        LINE,
        *KEY,
        *stated,
        *(read + part for read in READS for part in parts),
        *scope_facts(shape),
    )


def _steps(shape: Shape) -> dict[str, str]:
    rule = steps_for(shape, STEPS)
    return coverage_steps(shape) | (rounded_steps(rule) if shape.rounded else rule)


@np.errstate(all="ignore")  # An edited file can hold any number.
def _rework(evidence: Evidence) -> NamedColumns:
    chosen, coverage = rework_coverage(evidence)
    is_rounded = TOO_WIDE["revision"] in evidence.inputs
    rule = (rework_rounded if is_rounded else rework_rule)(evidence, chosen)
    posterior = rework_posterior(evidence, rule, chosen) if evidence.history else {}
    return {**rule, "coverage": coverage, **posterior}


def _notes(shape: Shape) -> dict[str, str]:
    notes = {"Scope": _SCOPE}
    if shape.has_posterior:
        notes["The posterior"] = _POSTERIOR + _POSTERIOR_WITHOUT_LEVELS * (not shape.has_levels)
    return notes


_SHEETS = FORMAT_1.sheets
_RULE_ROWS = {name: text for name, text in FORMAT_1.set_rows.items() if name != "covered_metrics"}

FORMAT_2 = replace(
    FORMAT_1,
    number=2,
    sheets={
        **{name: each for name, each in _SHEETS.items() if name not in (CHECKS, ROW_CHECKS)},
        INPUTS: _SHEETS[INPUTS]._replace(
            columns=_input_columns,
            description="What lies behind each row, with the date and the source of each value.",
        ),
        WORKINGS: _SHEETS[WORKINGS]._replace(
            description="Each row's set, the gate and the rule, in formulas. Ages are in days."
        ),
        HISTORY: AuditSheet(
            posterior_pages.history_page,
            "The past reports behind each line's posterior, newest first. Age counts reports back. "
            "A surprise is actual less consensus, rescaled where consensus has since grown or "
            "shrunk. Do not sort this sheet.",
            posterior_pages.history_columns,
            only_with_posterior=True,
        ),
        POSTERIOR: AuditSheet(
            posterior_pages.posterior_page,
            "The posterior again, step by step. The median is the sum of three parts, from the "
            "customary beat, the record and the model. The range reaches low_width spreads below "
            "it and high_width above.",
            posterior_pages.posterior_columns,
            only_with_posterior=True,
        ),
        CHECKS: _SHEETS[CHECKS],
        ROW_CHECKS: _SHEETS[ROW_CHECKS],
    },
    fields={**FORMAT_1.fields, **_POSTERIOR_FIELDS},
    other_columns={
        **FORMAT_1.other_columns,
        **{name: kind for kind, names in _NEW_COLUMNS.items() for name in names},
    },
    set_width=46,
    set_rows={
        **_RULE_ROWS,
        "rounding_step": "Of ratios, in a file without levels",
        "scope_period": "Length of period. Empty for any",
        "scope_horizon": "Next report, or later. Empty for any",
        "scope_days_ahead": "Most days to the period's end",
        "scope_model": "Kind of model. Empty for any",
        "tick": "Posterior: how actuals are rounded",
        "prior_reports": "The rule counts as so many reports",
        "prior_spread": "Spread with no history",
        "record_weight": "Weight on past surprises",
        "record_lean": "Weight on their usual size",
        "model_share": "What a long record leaves the model",
        "low_width": "Spreads down to the 10th percentile",
        "high_width": "Spreads up to the 90th percentile",
        "takes_unnamed": "1 if a row need not name its metric",
        "metric_count": "How many metrics are listed below",
        "covered_metrics": FORMAT_1.set_rows["covered_metrics"],
    },
    steps=_steps,
    rework=_rework,
    notes=_notes,
    reasons={
        **FORMAT_1.reasons,
        "no_parameters": "No chosen set covers the metric, or the row is outside each one's scope.",
    },
    row_checks={
        **FORMAT_1.row_checks,
        "rounding": RowCheck(
            "The rounded terms and their sum are the rule's, to within the rounding.",
            flag="within_rounding",
        ),
        "posterior": RowCheck(
            "The posterior's fields are those of the Posterior sheet.", tuple(_POSTERIOR_FIELDS)
        ),
        "history": RowCheck(
            "Each past report is from strictly before as_of, and its consensus from strictly "
            "before that report.",
            flag="history_in_time",
        ),
        "posterior_fits": RowCheck(
            "With no history the stated median is the rule's, and its range has the set's shape.",
            flag="results_fit",
        ),
    },
)
