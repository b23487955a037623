"""ANCHORED_EXPLAIN, and the names that put a refusal or an error into words."""

from anchored.reports.lambdas.per_row import CAUSE, ROW, Wanted, over_rows, per_row
from anchored.reports.lambdas.sets import SET_TERMS, UNKNOWN_SET, VERSION
from anchored.reports.lambdas.text import failure, lambda_of, let, literal, name_list, sentence
from anchored.rule import explain as words
from anchored.rule.formulas import first_that_applies
from anchored.rule.gate import RATIO_DECIMALS, REASON_NAMES, Reason

_COLUMNS = (
    Wanted.CONTRIBUTION_CUSTOMARY_BEAT,
    Wanted.CONTRIBUTION_GAP,
    Wanted.CONTRIBUTION_REVISION,
    Wanted.VERSION,
    Wanted.CAUSE,
)
_SHAPES_DIFFER = "the ranges differ in shape"


def anchored_explain() -> str:
    """Five cells for each row: across, or downwards where the rows run across."""
    bound = {f"all_{wanted.name.lower()}": over_rows(wanted) for wanted in _COLUMNS}
    cell = f"Anchored.Nth(CHOOSE($wanted,{name_list(bound)}),$position)"
    bound["size"] = "ROWS($all_cause)*COLUMNS($all_cause)"
    across = f"MAKEARRAY($size,{len(_COLUMNS)},LAMBDA($position,$wanted,{cell}))"
    down = f"MAKEARRAY({len(_COLUMNS)},$size,LAMBDA($wanted,$position,{cell}))"
    results = {
        "ISERROR(Anchored.Nth($all_cause,1))": failure(_SHAPES_DIFFER),
        "AND(ROWS($all_cause)=1,$size>1)": down,
    }
    return per_row(let(bound, first_that_applies(results, across)))


def explain_parts() -> dict[str, str]:
    return {"Nth": _nth(), "Cause": _cause(), "Past": _past(), "Fault": _fault()}


def _nth() -> str:
    """One cell of a result, counting down each column as the add-in does."""
    place = "MOD($position-1,ROWS($x))+1,INT(($position-1)/ROWS($x))+1"
    return lambda_of(["x", "position"], f"IF(Anchored.Shape($x)=0,$x,INDEX($x,{place}))")


def _cause() -> str:
    """The words of `rule.explain`, for each refusal that one row can have."""

    def past(template: str, value: str, limit: str) -> str:
        limit = f"ROUND({limit},{RATIO_DECIMALS})"
        return sentence(template, f"Anchored.Past({value},{limit},1)", limit)

    def too_old(name: str) -> str:
        return past(f"{name} {words.OLD}", f"${name}_age", SET_TERMS[f"max_{name}_age_days"])

    def too_wide(name: str) -> str:
        return past(f"{name} {words.WIDE}", f"100*${name}", f"100*{SET_TERMS[f'max_{name}']}")

    slips = {
        f"ABS($powers-{power})<{words.NEAR_A_FACTOR}": literal(factor)
        for power, factor in words.SLIPS.items()
    }
    slip = {
        "powers": "IFERROR(ABS(LOG10($model/$consensus)),0)",
        "factor": first_that_applies(slips, '""'),
    }
    absent = '1+($model="")+2*($consensus="")'
    causes = {
        Reason.NO_PARAMETERS: literal(words.NO_SET_NAMED),
        Reason.MISSING_INPUT: f"CHOOSE({absent},{','.join(map(literal, words.MISSING))})",
        Reason.ZERO_CONSENSUS: literal(words.ZERO),
        Reason.STALE_MODEL: too_old("model"),
        Reason.STALE_CONSENSUS: too_old("consensus"),
        Reason.GAP_TOO_WIDE: let(
            slip, f'IF($factor="",{too_wide("gap")},{sentence(words.UNIT_SLIP, "$factor")})'
        ),
        Reason.REVISION_TOO_WIDE: too_wide("revision"),
    }
    choices = ",".join(f'"{REASON_NAMES[reason]}",{text}' for reason, text in causes.items())
    return lambda_of(list(CAUSE), f'SWITCH($reason,{choices},"")')


def _past() -> str:
    """A value with just enough decimals to show that it is past its limit."""
    rounded = "ROUND($value,$decimals)"
    is_enough = f"OR($decimals>={RATIO_DECIMALS},ABS({rounded})>$limit)"
    body = f"IF({is_enough},{rounded},Anchored.Past($value,$limit,$decimals+1))"
    return lambda_of(["value", "limit", "decimals"], body)


def _fault() -> str:
    """Why a row gives an error value."""
    causes = {}
    for name in ROW:
        if name == "params":
            causes[f"ISERROR(Anchored.Set({VERSION},1))"] = UNKNOWN_SET
        elif name == "as_of" or name.endswith("_date"):
            causes[f"ISERROR(Anchored.Date(${name}))"] = f"{name} is not a date"
        else:
            causes[f"ISERROR(Anchored.Number(${name}))"] = f"{name} is not a number"
    causes["ISNUMBER($as_of)"] = "as_of is inside the set's training window"
    texts = {test: literal(cause) for test, cause in causes.items()}
    return lambda_of(ROW, first_that_applies(texts, literal("a date needs as_of")))
