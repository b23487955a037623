"""The audit of release 0.1. Files of it are in clients' hands, so nothing here may change.

It spells out its own fields, so that it stays the same when the product gains one.
"""

import numpy as np

from anchored.reports.audit.content import Evidence, NamedColumns
from anchored.reports.audit.pages import key_sheets
from anchored.reports.audit.pages.about import about_page
from anchored.reports.audit.pages.checks import checks_page, row_check_columns, row_checks_page
from anchored.reports.audit.pages.coefficients import coefficients_page
from anchored.reports.audit.pages.largest import largest_page
from anchored.reports.audit.reworking import rework_rule, steps_for
from anchored.reports.audit.shape import (
    ABOUT,
    CHECKS,
    COEFFICIENTS,
    INPUTS,
    KEY,
    LARGEST,
    LINE,
    PUBLICATION,
    READS,
    ROW_CHECKS,
    SIGNALS,
    WORKINGS,
    AuditSheet,
    Format,
    RowCheck,
    Shape,
)
from anchored.rule.fields import FieldKind
from anchored.rule.formulas import LEVEL_TESTS, STEPS
from anchored.rule.rounding import CONTRIBUTIONS
from anchored.rule.sets.parameters import NO_SET


def _steps(shape: Shape) -> dict[str, str]:
    # MATCH would read * and ? in a metric as wildcards, and = takes some other letters as equal.
    listed = "SUMPRODUCT(EXACT(covered_metrics,{metric})*set_number)"
    if len(shape.set_numbers) == 1:
        covering = f'IF(OR({{metric}}="",COUNTA(covered_metrics)=0),1,{listed})'
    else:
        covering = f'IF({{metric}}="",0,{listed})'
    choice = {"set": covering, "parameters_version": 'IF({set}=0,"",{set_version})'}
    return choice | steps_for(shape, STEPS)


@np.errstate(all="ignore")  # An edited file can hold any number.
def _rework(evidence: Evidence) -> NamedColumns:
    def covering(metric: str) -> int:
        if not metric and len(evidence.sets) == 1:
            return 0
        covers = [each.metrics is None or metric in each.metrics for each in evidence.sets]
        return covers.index(True) if any(covers) else NO_SET

    metric = evidence.inputs["metric"]
    return rework_rule(evidence, np.array([*map(covering, metric.texts)], np.int32)[metric.codes])


def _input_columns(shape: Shape) -> tuple[str, ...]:
    parts = ("_date", "_file", "_row", "_conflict")
    if shape.has_levels:
        return (LINE, *KEY, *(read + part for read in READS for part in ("", *parts)))
    return (LINE, *KEY, *LEVEL_TESTS, *SIGNALS, *(read + part for read in READS for part in parts))


_DATES = tuple(f"{name}_date" for name in READS)

FORMAT_1 = Format(
    number=1,
    sheets={
        ABOUT: AuditSheet(about_page),
        LARGEST: AuditSheet(
            largest_page, "A chart of the largest expected beats and misses, by contribution."
        ),
        PUBLICATION: AuditSheet(
            key_sheets.publication_page,
            "The estimates. A refused row keeps its reason, and has no anchored number.",
            key_sheets.publication_columns,
            sortable=True,
        ),
        INPUTS: AuditSheet(
            key_sheets.inputs_page,
            "The three values behind each row, with the date, file and row of each.",
            _input_columns,
            sortable=True,
        ),
        COEFFICIENTS: AuditSheet(
            coefficients_page, "The frozen sets of coefficients, with their limits and provenance."
        ),
        WORKINGS: AuditSheet(
            key_sheets.workings_page,
            "The gate and the rule again, in plain formulas. Ages are in days.",
            key_sheets.working_columns,
        ),
        CHECKS: AuditSheet(
            checks_page,
            f"The workings against the publication, to about ten digits. {ROW_CHECKS} has each "
            "row. You may sort and filter Publication and Inputs.",
        ),
        ROW_CHECKS: AuditSheet(row_checks_page, columns=row_check_columns),
    },
    fields={
        **dict.fromkeys((*KEY, "eligibility_reason", "parameters_version"), FieldKind.TEXT),
        **dict.fromkeys(("expected_surprise", *CONTRIBUTIONS, *SIGNALS), FieldKind.RATIO),
        **dict.fromkeys(("anchored_level", *READS), FieldKind.LEVEL),
        **dict.fromkeys(("as_of", *_DATES), FieldKind.MOMENT),
        "eligible": FieldKind.FLAG,
        "explanation": FieldKind.TEXT,
    },
    other_columns=dict.fromkeys(
        (*LEVEL_TESTS, *(f"{name}_conflict" for name in READS)), FieldKind.FLAG
    ),
    set_width=64,
    set_rows={
        "set_number": "How the workings refer to the set",
        "sha256": "Hash of all that decides a row",
        "fitted_through": "Last day of the training window",
        "customary_beat": "Surprise expected with no signal",
        "gap_weight": "Weight on the gap to consensus",
        "revision_weight": "Weight on the 30-day revision",
        "max_model_age_days": "Oldest model forecast that passes",
        "max_consensus_age_days": "Oldest consensus that passes",
        "max_gap": "Widest gap that passes",
        "max_revision": "Widest revision that passes",
        "covered_metrics": "With none, it covers every metric",
    },
    steps=_steps,
    rework=_rework,
    notes=lambda shape: {},
    reasons={
        "no_parameters": "No chosen set covers the metric.",
        "missing_input": "There is no model forecast, or no consensus.",
        "conflicting_input": "Two different values were given under one timestamp.",
        "zero_consensus": "Consensus is zero, so the gap has no meaning.",
        "stale_model": "The model forecast is older than max_model_age_days.",
        "stale_consensus": "Consensus is older than max_consensus_age_days.",
        "gap_too_wide": "The gap, up or down, is wider than max_gap.",
        "revision_too_wide": (
            "The revision, up or down, is wider than max_revision, as after a share split."
        ),
        "eligible": "None of these. A value exactly at its limit passes.",
    },
    row_checks={
        "key": RowCheck(
            "Subject, metric, period and as_of are those of the inputs.", (*KEY, "as_of")
        ),
        "no_look_ahead": RowCheck(
            "Each dated value is from strictly before as_of, and the prior consensus from "
            "strictly before 30 days earlier."
        ),
        "gate": RowCheck(
            "The reason, the eligible flag and the set's version are those of the workings.",
            ("eligibility_reason", "eligible", "parameters_version"),
        ),
        "surprise": RowCheck(
            "The expected surprise is that of the workings, and is empty for a refusal.",
            ("expected_surprise",),
        ),
        "level": RowCheck("So is the anchored level.", ("anchored_level",)),
        "contributions": RowCheck("So are the contributions.", CONTRIBUTIONS),
        "signals": RowCheck("The gap and the revision are those that the rule used.", SIGNALS),
        "values": RowCheck("The published inputs are those on the Inputs sheet.", READS),
        "dates": RowCheck("The published dates are those on the Inputs sheet.", _DATES),
    },
)
