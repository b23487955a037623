"""ANCHORED_POSTERIOR, around the same formula text as the audit's."""

import re
from collections.abc import Mapping, Sequence

from anchored.reports.lambdas.per_row import Wanted
from anchored.reports.lambdas.sets import SET_TERMS, UNKNOWN_SET, VERSION
from anchored.reports.lambdas.text import as_given, failure, lambda_of, let, name_list
from anchored.rule.formulas import first_that_applies, formula
from anchored.rule.posterior.constants import MAX_REPORTS
from anchored.rule.posterior.formulas import POSTERIOR_STEPS, REPORT_STEPS

_LEVELS, _RANGES = ("model", "consensus"), ("past_actuals", "past_consensus")
_ARGUMENTS = (*_LEVELS, *_RANGES, "params")
_RESULTS = ("posterior_level", "level_low", "level_high", "beat_probability")

_GIVEN = ("consensus", "contribution_gap", "past_actual", "past_consensus", "version")
_STEPS = [step for step in REPORT_STEPS | POSTERIOR_STEPS if step != "has_posterior"]
# The Name Manager shows only about 2,000 characters, so the steps are shared among names.
# Each name begins at the step beside it.
_STAGES = {"Record": "past_weight", "Median": "rule_share", "Range": "posterior_surprise"}
_TERMS = {
    **{name: f"${name}" for name in (*_GIVEN, *_STEPS)},
    **SET_TERMS,
    "past_age": f"(SEQUENCE({MAX_REPORTS})-1)",
    "consensus_age": "0",
    "consensus_conflict": "FALSE",
    "contribution_revision": "0",
}


def anchored_posterior() -> str:
    given = as_given(_ARGUMENTS)
    single = "+".join(f"Anchored.Shape(${name}_given)" for name in (*_LEVELS, "params"))
    oblong = ",".join(f"MIN(ROWS(${name}_given),COLUMNS(${name}_given))>1" for name in _RANGES)
    faults = {
        "ISOMITTED($params)": "params names no set",
        f"{single}>0": "model, consensus and params are one cell each",
        f"IFERROR(OR({oblong}),FALSE)": "a past range is one row or one column",
    }
    call = f"Anchored.Company({name_list(given)})"
    return lambda_of(_ARGUMENTS, let(given, _unless(faults, call)))


def posterior_parts() -> dict[str, str]:
    return {
        "Company": _company(),
        "Series": _series(),
        "Latest": _latest(),
        "Posterior": _posterior(),
        **_stages(),
    }


def _company() -> str:
    """Read and check one company's arguments."""
    read = {
        **{f"{name}_read": f"Anchored.Number(${name})" for name in _LEVELS},
        **{f"{name}_read": f"Anchored.Series(${name})" for name in _RANGES},
        "version": VERSION,
    }
    faults = {
        **{f"ISERROR(${name}_read)": f"{name} is not a number" for name in _LEVELS},
        "ROWS($past_actuals_read)<>ROWS($past_consensus_read)": "the past ranges differ in length",
        **{
            f"ISERROR(SUM(${name}_read))": f"{name} holds a cell that is not a number"
            for name in _RANGES
        },
        f"ISERROR({SET_TERMS['fitted_through']})": UNKNOWN_SET,
        f'{SET_TERMS["tick"]}=""': "params names a set without a posterior",
    }
    call = f"Anchored.Posterior({name_list(read)})"
    return lambda_of(_ARGUMENTS, let(read, _unless(faults, call)))


def _unless(faults: Mapping[str, str], result: str) -> str:
    return first_that_applies({test: failure(why) for test, why in faults.items()}, result)


def _series() -> str:
    """A row or a column of cells as a column of what Anchored.Number makes of each."""
    # A blank at the end keeps it from being an array of one cell, which engines differ over.
    each = 'LAMBDA($down,$across,IF($down>$size,"",Anchored.Number(Anchored.Nth($x,$down))))'
    size = {"size": "IFERROR(ROWS($x)*COLUMNS($x),1)"}
    return lambda_of(["x"], let(size, f"MAKEARRAY($size+1,1,{each})"))


def _latest() -> str:
    """The entries of a series at the largest positions. 0 stands for no report, in both."""
    position = "IF($down>ROWS($x),0,LARGE($positions,$down))"
    value = let({"at": position}, "IF($at=0,0,INDEX($x,$at,1))")
    return lambda_of(
        ["x", "positions"], f"MAKEARRAY({MAX_REPORTS},1,LAMBDA($down,$across,{value}))"
    )


def _posterior() -> str:
    """Pick the reports, ask the rule what the model adds, and start on the sums."""
    actual, estimate = "INDEX($actuals,$down,1)", "INDEX($estimates,$down,1)"
    position = f"IF(AND(ISNUMBER({actual}),N({estimate})<>0),$down,0)"
    gap = f'Anchored.Rule({Wanted.CONTRIBUTION_GAP.value},$model,$consensus,"",$version,0,0)'
    bound = {
        "positions": f"MAKEARRAY(ROWS($actuals),1,LAMBDA($down,$across,{position}))",
        "past_actual": "Anchored.Latest($actuals,$positions)",
        "past_consensus": "Anchored.Latest($estimates,$positions)",
        "contribution_gap": f"IFNA({gap},0)",
    }
    sound = formula("has_posterior", _TERMS)
    results = f"Anchored.{next(iter(_STAGES))}({name_list(_GIVEN)})"
    nothing = _across(["NA()"] * len(_RESULTS))
    body = f'IF(IF($version="",FALSE,{sound}),{let(bound, results)},{nothing})'
    return lambda_of([*_LEVELS, "actuals", "estimates", "version"], body)


def _stages() -> dict[str, str]:
    """Each name works out some steps, and hands those still needed to the next."""
    terms = _TERMS | {"has_posterior": "TRUE"}
    body = _across([f"IFERROR(${name},NA())" for name in _RESULTS])
    stages, stop = {}, len(_STEPS)
    for name, first_step in reversed(_STAGES.items()):
        start = _STEPS.index(first_step)
        body = let({step: formula(step, terms) for step in _STEPS[start:stop]}, body)
        used = set(re.findall(r"\$(\w+)", body))
        arguments = [each for each in (*_GIVEN, *_STEPS[:start]) if each in used]
        stages[name] = lambda_of(arguments, body)
        body, stop = f"Anchored.{name}({name_list(arguments)})", start
    return stages


def _across(cells: Sequence[str]) -> str:
    return f"MAKEARRAY(1,{len(cells)},LAMBDA($down,$across,CHOOSE($across,{','.join(cells)})))"
