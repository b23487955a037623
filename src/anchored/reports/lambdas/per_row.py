"""The functions that answer row by row: reading their arguments, the gate and the rule."""

from collections.abc import Sequence
from enum import IntEnum, auto

from anchored.panel.parse.cells import NO_DATA
from anchored.panel.parse.date_texts import FIRST_SERIAL, LAST_SERIAL
from anchored.reports.lambdas.sets import SET_TERMS, VERSION
from anchored.reports.lambdas.text import as_given, lambda_of, let, name_list
from anchored.rule.formulas import STEPS, formula
from anchored.xlsx.addresses import MAX_COLUMNS

_DATED = ("model", "consensus")
_LEVELS = (*_DATED, "prior_consensus")
_REQUIRED, _DATES = (*_LEVELS, "params"), ("as_of", "model_date", "consensus_date")
ROW = (*_REQUIRED, *_DATES)
_LIVE = ("live_model", "live_consensus")
_CALL = ("wanted", *_LIVE, *ROW)
_NO_CONFLICTS = {f"{name}_conflict": "FALSE" for name in _LEVELS}
# The arguments of Anchored.Cause, and the term of the rule that each is given.
CAUSE = {
    "reason": "eligibility_reason",
    "gap": "consensus_gap",
    **{name: name for name in ("revision", *_DATED, "model_age", "consensus_age", "version")},
}


class Wanted(IntEnum):
    """What a call asks of a row. Those before CAUSE are steps of the rule."""

    ELIGIBILITY_REASON = auto()
    EXPECTED_SURPRISE = auto()
    ANCHORED_LEVEL = auto()
    CONTRIBUTION_CUSTOMARY_BEAT = auto()
    CONTRIBUTION_GAP = auto()
    CONTRIBUTION_REVISION = auto()
    CAUSE = auto()
    VERSION = auto()


def row_parts() -> dict[str, str]:
    return {
        "Shape": _shape(),
        "Spread": _spread(),
        "Number": _number(),
        "Date": _date(),
        "Gap": _gap(),
        "Rule": _rule(),
        "Row": _row(),
        "Cell": _cell(),
        "Rows": _rows(),
    }


def consensus_gap() -> str:
    return lambda_of(_DATED, _over_ranges(_DATED, "Anchored.Gap({})"))


def per_row(body: str) -> str:
    """A function with the arguments of ANCHORED_SURPRISE."""
    arguments = [*_REQUIRED, *(f"[{name}]" for name in _DATES)]
    # Only here can an argument that was left out be told from a blank cell.
    given = as_given(ROW) | {f"live_{name}": f"ISOMITTED(${name}_date)" for name in _DATED}
    return lambda_of(arguments, f"IF(ISOMITTED($params),#VALUE!,{let(given, body)})")


def over_rows(wanted: Wanted) -> str:
    """One result for each row, inside `per_row`."""
    given = name_list([*_LIVE, *(f"{name}_given" for name in ROW)])
    return f"Anchored.Rows({wanted.value},{given})"


def _cell() -> str:
    """A row that gives an error value still has a version and a cause."""
    version = 'IFERROR(IF(TRIM($params&"")="","",Anchored.SetText(TRIM($params),1)),"")'
    result = f"Anchored.Row({name_list(_CALL)})"
    cause = f"IFERROR({result},Anchored.Fault({name_list(ROW)}))"
    choices = f"{Wanted.VERSION.value},{version},{Wanted.CAUSE.value},{cause}"
    return lambda_of(_CALL, f"SWITCH($wanted,{choices},{result})")


def _rows() -> str:
    body = _over_ranges(ROW, "Anchored.Cell($wanted,$live_model,$live_consensus,{})")
    return lambda_of(_CALL, body)


def _over_ranges(arguments: Sequence[str], call: str) -> str:
    """Make the call once or, where arguments are ranges of one shape, once for each cell."""
    shapes = {f"{name}_shape": f"Anchored.Shape(${name})" for name in arguments}
    each = [f"${name}" for name in shapes]
    agree = ",".join(f"OR({shape}=0,{shape}=$shape)" for shape in each)
    spread = ",".join(f"Anchored.Spread(${name},$shape)" for name in arguments)
    cells = name_list([f"{name}_cell" for name in arguments])
    mapped = f"MAP({spread},LAMBDA({cells},{call.format(cells)}))"
    return let(
        {**shapes, "shape": f"MAX({','.join(each)})"},
        f"IF($shape=0,{call.format(name_list(arguments))},IF(AND({agree}),{mapped},#VALUE!))",
    )


def _shape() -> str:
    """A height and a width as one number, which is 0 for a single value."""
    return lambda_of(["x"], f"IFERROR((ROWS($x)-1)*{MAX_COLUMNS}+COLUMNS($x)-1,0)")


def _spread() -> str:
    """An argument in the shape of the result. An array would turn a blank into 0, so it is ""."""
    grid = f"SEQUENCE(INT($shape/{MAX_COLUMNS})+1,MOD($shape,{MAX_COLUMNS})+1)"
    repeated = f'IF({grid},IF(ISBLANK($x),"",$x))'
    kept = 'MAP($x,LAMBDA($y,IF(ISBLANK($y),"",$y)))'
    return lambda_of(["x", "shape"], f"IF(Anchored.Shape($x)=0,{repeated},{kept})")


def _number() -> str:
    """A number, "" for one that is missing, or #VALUE!."""
    no_data = ",".join(f'"{text}"' for text in sorted(NO_DATA))
    missing = f'OR(TRIM(IFNA($x,"")&"")={{{no_data}}})'
    return lambda_of(["x"], f'IF(ISNUMBER($x),$x,IF({missing},"",#VALUE!))')


def _date() -> str:
    """The same for a date. 20250415 is a number, but counting days from it would go wrong."""
    is_serial = f"AND($x>={FIRST_SERIAL},$x<{LAST_SERIAL})"
    return lambda_of(["x"], f"IF(ISNUMBER($x),IF({is_serial},$x,#VALUE!),Anchored.Number($x))")


def _gap() -> str:
    read = {"m": "Anchored.Number($model)", "base": "Anchored.Number($consensus)"}
    terms = {"model": "$m", "consensus": "$base", **_NO_CONFLICTS}
    gap = let({"gap": formula("consensus_gap", terms)}, "IF(ISNUMBER($gap),$gap,NA())")
    checked = let(read, f"IF(ISERROR($m&$base),#VALUE!,{gap})")
    return lambda_of(_DATED, _passing_errors(_DATED, checked))


def _row() -> str:
    """Check one row's arguments, and drop a value whose date is blank or not before as_of."""
    read = {f"{name}_read": f"Anchored.Number(${name})" for name in _LEVELS}
    read |= {f"{name}_read": f"Anchored.Date(${name})" for name in _DATES}
    read["version"] = VERSION
    read["trained_to"] = SET_TERMS["fitted_through"]
    ages = {
        f"{name}_age": formula(
            f"{name}_age", {"as_of": "$as_of_read", f"{name}_date": f"${name}_date_read"}
        )
        for name in _DATED
    }
    known = [f'IF(OR($live_{name},N(${name}_age)>0),${name}_read,"")' for name in _DATED]
    call = f"Anchored.Rule($wanted,{','.join(known)},$prior_consensus_read,$version,"
    call += f"{name_list(ages)})"
    in_order = (
        "IF(ISNUMBER($as_of_read),$as_of_read>=$trained_to+1,AND($live_model,$live_consensus))"
    )
    any_fault = f"ISERROR({'&'.join(f'${name}' for name in read)})"
    body = let(read, f"IF({any_fault},#VALUE!,IF({in_order},{let(ages, call)},#VALUE!))")
    return lambda_of(_CALL, _passing_errors(ROW, body))


def _rule() -> str:
    arguments = ["wanted", *_LEVELS, "version", "model_age", "consensus_age"]
    # The prefix keeps the step consensus_gap apart from the function of that name.
    steps = {step: f"its_{step}" for step in STEPS if not step.endswith("_age")}
    terms = {
        **{name: f"${name}" for name in arguments},
        **{step: f"${name}" for step, name in steps.items()},
        **SET_TERMS,
        **_NO_CONFLICTS,
        "set": "LEN($version)",
        "prior_consensus_age": "0",
    }
    bound = {name: formula(step, terms) for step, name in steps.items()}
    results = [terms[each.name.lower()] for each in Wanted if each < Wanted.CAUSE]
    answer = let({"answer": f"CHOOSE($wanted,{','.join(results)})"}, 'IF($answer="",NA(),$answer)')
    cause = f"Anchored.Cause({','.join(terms[term] for term in CAUSE.values())})"
    return lambda_of(arguments, let(bound, f"IF($wanted={Wanted.CAUSE.value},{cause},{answer})"))


def _passing_errors(arguments: Sequence[str], body: str) -> str:
    # Joining the arguments gives the first error among them. #N/A only means "missing".
    joined = "&".join(f'IFNA(${name},"")' for name in arguments)
    return let({"joined": joined}, f"IF(ISERROR($joined),$joined,{body})")
