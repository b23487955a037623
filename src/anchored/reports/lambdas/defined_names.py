"""Every name of a portable workbook: its functions, and the parts that they are built on."""

from collections.abc import Sequence

from anchored.base.errors import ParameterError
from anchored.reports.lambdas.explain import anchored_explain, explain_parts
from anchored.reports.lambdas.per_row import Wanted, consensus_gap, over_rows, per_row, row_parts
from anchored.reports.lambdas.posterior import anchored_posterior, posterior_parts
from anchored.reports.lambdas.sets import anchored_params, set_parts
from anchored.rule.sets.parameters import ParameterSet
from anchored.sheets.pages import WorkbookName

MAX_FORMULA_LENGTH = 8192


def lambda_names(sets: Sequence[ParameterSet]) -> dict[str, WorkbookName]:
    """As a file stores them."""
    names = {
        "CONSENSUS_GAP": WorkbookName(consensus_gap(), "(model - consensus) / |consensus|."),
        "ELIGIBILITY": WorkbookName(
            per_row(over_rows(Wanted.ELIGIBILITY_REASON)),
            '"eligible", or the first reason for a refusal.',
        ),
        "ANCHORED_SURPRISE": WorkbookName(
            per_row(over_rows(Wanted.EXPECTED_SURPRISE)),
            "The expected surprise, or #N/A for a refusal.",
        ),
        "ANCHORED_LEVEL": WorkbookName(
            per_row(over_rows(Wanted.ANCHORED_LEVEL)),
            "Consensus moved by the surprise, or #N/A for a refusal.",
        ),
        "ANCHORED_EXPLAIN": WorkbookName(
            anchored_explain(),
            "Spills the parts of the surprise that come from the customary beat, the gap and the "
            "revision, then the set's version, then the cause of a refusal or an error.",
        ),
        "ANCHORED_POSTERIOR": WorkbookName(
            anchored_posterior(),
            "Spills the median result, its 10th and 90th percentiles and the chance of a beat, "
            "from one company's past actuals and consensus, oldest first.",
        ),
        "ANCHORED_PARAMS": WorkbookName(
            anchored_params(sets),
            "Spills a set's version, metrics, window, coefficients, limits, hash and scope.",
        ),
    }
    parts = row_parts() | explain_parts() | posterior_parts() | set_parts(sets)
    for part, text in parts.items():
        names[f"Anchored.{part}"] = WorkbookName(
            text, "A part of Anchored's functions. Do not edit it."
        )
    if any(len(name.formula) > MAX_FORMULA_LENGTH for name in names.values()):
        raise ParameterError(
            f"{len(sets)} sets pass Excel's limit of {MAX_FORMULA_LENGTH:,} characters for one "
            "name. Choose fewer."
        )
    return names
