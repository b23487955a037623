"""The worksheet functions. One entry in `FUNCTIONS` makes a function's VBA, its help in the
Function Wizard, its entry in the manual and its check in the doctor."""

from collections.abc import Callable
from typing import NamedTuple

from anchored.excel.caller import Caller
from anchored.excel.functions import per_row, spills
from anchored.excel.functions.get import anchored_get
from anchored.excel.functions.posterior import anchored_posterior
from anchored.excel.wire import Value


class Argument(NamedTuple):
    name: str
    help: str
    optional: bool = False
    # Only the part of the range that is in use is read.
    is_table: bool = False
    # Without it the result depends on a file's latest state, which Excel cannot watch.
    volatile_if_omitted: bool = False


# In a proof, the doctor puts the path of a small ledger of its own in place of this.
PROOF_LEDGER = "doctor.ledger"


class Proof(NamedTuple):
    """A formula that needs no cells, and its result as worked by hand."""

    formula: str
    gives: float | str


class Function(NamedTuple):
    name: str
    help: str
    arguments: tuple[Argument, ...]
    # It takes the arguments by name. Excel may call it early or twice, so it must change nothing.
    body: Callable[[dict[str, Value], Caller], Value]
    example: str
    proof: Proof
    # A function that spills a table has room to say why it failed, beside the error value.
    spills: bool = False


_PARAMS = Argument(
    "params",
    'The coefficient set: a version such as "eps-v2", or the path of a .toml file. '
    "Choose one that was fitted for this metric and period.",
)
_CONSENSUS = Argument("consensus", "The analysts' consensus for the same metric and period.")
_FORECASTS = (Argument("model", "Your forecast."), _CONSENSUS)
_PER_ROW = (
    *_FORECASTS,
    Argument(
        "prior_consensus",
        "Consensus as it stood 30 days earlier. Where it is blank, the revision contributes 0.",
    ),
    _PARAMS,
    Argument(
        "as_of",
        "The moment of the estimate. It must fall after the set's training window.",
        optional=True,
    ),
    Argument(
        "model_date",
        "When the forecast was made. It needs as_of. Leave it out for a live value.",
        optional=True,
    ),
    Argument(
        "consensus_date",
        "When consensus was read. It needs as_of. Leave it out for a live value.",
        optional=True,
    ),
)

# Under eps-v1, a gap of 0.1 gives a surprise of 0.0319 + 0.0976 * 0.1 = 0.04166.
FUNCTIONS = (
    Function(
        name="CONSENSUS_GAP",
        help="How far the model lies from consensus: (model - consensus) / |consensus|.",
        arguments=_FORECASTS,
        body=per_row.consensus_gap,
        example="=CONSENSUS_GAP(B2, C2)",
        proof=Proof("=CONSENSUS_GAP(3,2)", 0.5),
    ),
    Function(
        name="ANCHORED_SURPRISE",
        help="The expected surprise as a share of |consensus|, or #N/A where the gate refuses.",
        arguments=_PER_ROW,
        body=per_row.anchored_surprise,
        example='=ANCHORED_SURPRISE(B2:B501, C2:C501, D2:D501, "eps-v2")',
        proof=Proof('=ANCHORED_SURPRISE(9,1,,"eps-v1")', "#N/A"),
    ),
    Function(
        name="ELIGIBILITY",
        help='"eligible", or the first reason for which the gate refuses.',
        arguments=_PER_ROW,
        body=per_row.eligibility,
        example='=ELIGIBILITY(B2, C2, D2, "eps-v2", $H$1, E2, F2)',
        proof=Proof('=ELIGIBILITY(9,1,,"eps-v1")', "gap_too_wide"),
    ),
    Function(
        name="ANCHORED_LEVEL",
        help="Consensus moved by the expected surprise, or #N/A where the gate refuses.",
        arguments=_PER_ROW,
        body=per_row.anchored_level,
        example='=ANCHORED_LEVEL(B2, C2, , "eps-v2")',
        proof=Proof('=ANCHORED_LEVEL(1.1,1,,"eps-v1")', 1.04166),
    ),
    Function(
        name="ANCHORED_EXPLAIN",
        help="Spills the contributions of the customary beat, the gap and the revision, then the "
        "set's version, then the cause of a refusal or an error.",
        arguments=_PER_ROW,
        body=per_row.anchored_explain,
        example='=ANCHORED_EXPLAIN(B2, C2, D2, "eps-v2")',
        proof=Proof('=INDEX(ANCHORED_EXPLAIN(1.1,1,,"eps-v1"),1,2)', 0.00976),
        spills=True,
    ),
    Function(
        name="ANCHORED_POSTERIOR",
        help="Spills four cells across: the estimate given the company's own record, the low and "
        "the high of its 80% range, and the chance of a beat.",
        arguments=(
            Argument("model", "Your forecast. It may be blank."),
            _CONSENSUS,
            Argument(
                "past_actuals",
                "The company's reported figures, in one row or column, oldest first. "
                "Leave out the quarter that you are estimating.",
            ),
            Argument("past_consensus", "The consensus just before each of those reports."),
            _PARAMS,
        ),
        body=anchored_posterior,
        example='=ANCHORED_POSTERIOR(N5, N6, B7:M7, B6:M6, "eps-v2")',
        # With no past report it is the rule: 1 + 0.0318 + 0.5 * 0.1.
        proof=Proof('=INDEX(ANCHORED_POSTERIOR(1.1,1,,,"eps-v2"),1,1)', 1.0818),
        spills=True,
    ),
    Function(
        name="ANCHORED_PUBLISH",
        help="Spills the whole publication of a table of estimates, with a header row.",
        arguments=(
            Argument("panel_range", "Your table of estimates, with its header row.", is_table=True),
            Argument("as_of", "Only values stamped strictly before this moment are read."),
            Argument(
                "params",
                "One or more coefficient sets, in cells or separated by commas. "
                "Leave it out for the default sets.",
                optional=True,
            ),
            Argument(
                "fields",
                "The fields to show, in cells or separated by commas. "
                'Leave it out for the usual ones. "posterior" stands for all of the posterior\'s.',
                optional=True,
            ),
        ),
        body=spills.anchored_publish,
        example='=ANCHORED_PUBLISH(Panel!A:F, DATE(2026, 4, 15), , "expected_surprise")',
        proof=Proof(
            '=INDEX(ANCHORED_PUBLISH({"subject","model","consensus";"A",1.1,1},"2026-04-15",'
            '"eps-v1","expected_surprise"),2,8)',
            0.04166,
        ),
        spills=True,
    ),
    Function(
        name="ANCHORED_GET",
        help="A field as your ledger last published it, or #N/A where it has none.",
        arguments=(
            Argument("ledger", "The path of a .ledger file, or of a desk file that names one."),
            Argument("subject", "The company's ticker."),
            Argument("metric", 'Such as "eps" or "revenue".'),
            Argument(
                "period",
                'A label such as "2026Q1" or "FY2026", or the date on which the period ends. '
                "Leave it blank for the next report.",
            ),
            Argument(
                "field",
                'Any field of a publication, such as "consensus", "prior_consensus" or '
                '"anchored_level". "explanation" says why there is no number.',
            ),
            Argument(
                "as_of",
                "The last record at or before this moment is read. Leave it out for the latest.",
                optional=True,
                volatile_if_omitted=True,
            ),
        ),
        body=anchored_get,
        example='=ANCHORED_GET("..\\desk.toml", $B$1, "eps", F4:M4, "consensus")',
        proof=Proof(f'=ANCHORED_GET("{PROOF_LEDGER}","0700","eps",,"anchored_level")', 1.04166),
    ),
    Function(
        name="ANCHORED_PARAMS",
        help="Spills a set's version, metrics, training window, coefficients, limits, hash and "
        "scope, and the posterior's constants.",
        arguments=(_PARAMS,),
        body=spills.anchored_params,
        example='=ANCHORED_PARAMS("eps-v2")',
        proof=Proof('=VLOOKUP("customary_beat",ANCHORED_PARAMS("eps-v1"),2,FALSE)', 0.0319),
        spills=True,
    ),
)
