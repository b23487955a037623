"""The sets, written into names and not into cells. So the names need no sheet to travel with."""

from collections.abc import Mapping, Sequence

from anchored.reports.lambdas.text import failure, lambda_of, let, literal
from anchored.rule.posterior.constants import PosteriorConstants
from anchored.rule.sets.parameters import Coefficients, Limits, ParameterSet

_NUMBERS = ("fitted_through", *Coefficients._fields, *Limits._fields)
_TEXTS = ("version", "metrics", "fitted_through", "sha256", "scope")
UNKNOWN_SET = "params names a set that is not in this workbook"

# The version that the argument params names, or "".
VERSION = 'TRIM(IFNA($params,"")&"")'
# What stands for each number of the set that a formula has bound to $version.
SET_TERMS = {name: f"Anchored.Set($version,{at})" for at, name in enumerate(_NUMBERS, 1)} | {
    name: f"Anchored.SetPosterior($version,{at})"
    for at, name in enumerate(PosteriorConstants._fields, 1)
}


def set_parts(sets: Sequence[ParameterSet]) -> dict[str, str]:
    numbers, texts, constants = {}, {}, {}
    for each in sets:
        # DATE gives the right serial in a 1904 workbook too.
        day = f"DATE({each.fitted_through:%Y,%m,%d})".replace(",0", ",")
        numbers[each.version] = [day, *map(literal, (*each.coefficients, *each.limits))]
        listing = each.listing()
        texts[each.version] = [literal(listing[name]) for name in _TEXTS]
        constants[each.version] = [literal(listing[name]) for name in PosteriorConstants._fields]
    return {
        "Set": _by_version(numbers),
        "SetText": _by_version(texts),
        "SetPosterior": _by_version(constants),
    }


def _by_version(items: Mapping[str, Sequence[str]]) -> str:
    """A name that gives one item of a set: 0 for no set, and #VALUE! for an unknown one."""
    choices = ",".join(f'"{name}",CHOOSE($item,{",".join(each)})' for name, each in items.items())
    return lambda_of(["version", "item"], f'SWITCH($version,"",0,{choices},#VALUE!)')


def anchored_params(sets: Sequence[ParameterSet]) -> str:
    """A column of names, and a column for each set in some cells or between commas."""
    names = list(sets[0].listing())
    terms = SET_TERMS | {
        name: f"Anchored.SetText($version,{at})" for at, name in enumerate(_TEXTS, 1)
    }
    item = let(
        {"version": "TRIM(INDEX($versions,$across-1,1))"},
        f"CHOOSE($down,{','.join(terms[name] for name in names)})",
    )
    cell = f"IF($across=1,CHOOSE($down,{','.join(map(literal, names))}),{item})"
    named = 'SUBSTITUTE(SUBSTITUTE(TEXTJOIN(",",TRUE,$params),";",",")," ","")'
    bound = {
        "versions": f'TEXTSPLIT({named},"|",",",TRUE)',
        "listing": f"MAKEARRAY({len(names)},ROWS($versions)+1,LAMBDA($down,$across,{cell}))",
    }
    body = f'IF(OR({named}="",ISERROR(SUM($listing))),{failure(UNKNOWN_SET)},$listing)'
    return lambda_of(["params"], let(bound, body))
