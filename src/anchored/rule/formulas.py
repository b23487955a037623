"""The rule and the gate as Excel formulas. The audit's workings and the LAMBDA names both use them.

A missing value is any cell that holds no number, and a missing result is "". Only functions that
Excel 2007 has are used, and none of them reads wildcards or depends on the locale.
"""

import re
from collections.abc import Mapping

from anchored.rule.gate import RATIO_DECIMALS, REASON_NAMES, Reason
from anchored.rule.posterior.formulas import POSTERIOR_STEPS, REPORT_STEPS
from anchored.rule.signals import LOOKBACK_DAYS, MAX_REVISION_AGE_DAYS
from anchored.xlsx.serials import MILLISECONDS_A_DAY

ELIGIBLE = f'"{REASON_NAMES[Reason.ELIGIBLE]}"'

_TERM = re.compile(r"\{(\w+)\}")


def _age(date: str, read_at: str) -> str:
    # A serial date is a little off at most times of day, so that a value exactly at its age limit
    # would often seem past it. Whole milliseconds, as Excel keeps time, give the exact age.
    elapsed = f"ROUND(({read_at}-{date})*{MILLISECONDS_A_DAY},0)/{MILLISECONDS_A_DAY}"
    return f'IF(ISNUMBER({date}),{elapsed},"")'


def _relative_change(value: str, base: str, unless: str) -> str:
    usable = f"AND(ISNUMBER({value}),ISNUMBER({base}),{base}<>0,NOT(OR({unless})))"
    return f'IF({usable},({value}-{base})/ABS({base}),"")'


def _wider(ratio: str, limit: str) -> str:
    return f"ROUND(ABS(N({ratio})),{RATIO_DECIMALS})>{limit}"


def first_that_applies(results: Mapping[str, str], otherwise: str) -> str:
    """`results` has each test with what it gives."""
    tests = "".join(f"IF({test},{result}," for test, result in results.items())
    return tests + otherwise + ")" * len(results)


def _first_failure(failures: Mapping[Reason, str]) -> str:
    names = {failures[each]: f'"{REASON_NAMES[each]}"' for each in sorted(failures)}
    return first_that_applies(names, ELIGIBLE)


def _if_eligible(result: str) -> str:
    return f'IF({{eligibility_reason}}={ELIGIBLE},{result},"")'


# Each step uses only inputs, coefficients and earlier steps.
STEPS = {
    "model_age": _age("{model_date}", "{as_of}"),
    "consensus_age": _age("{consensus_date}", "{as_of}"),
    "prior_consensus_age": _age("{prior_consensus_date}", f"{{as_of}}-{LOOKBACK_DAYS}"),
    "consensus_gap": _relative_change(
        "{model}", "{consensus}", unless="{model_conflict},{consensus_conflict}"
    ),
    "revision": _relative_change(
        "{consensus}",
        "{prior_consensus}",
        unless="{consensus_conflict},{prior_consensus_conflict},"
        f"N({{consensus_age}})>{MAX_REVISION_AGE_DAYS},"
        f"N({{prior_consensus_age}})>{MAX_REVISION_AGE_DAYS}",
    ),
    "eligibility_reason": _first_failure(
        {
            Reason.NO_PARAMETERS: "{set}=0",
            Reason.MISSING_INPUT: "NOT(AND({has_model},{has_consensus}))",
            Reason.CONFLICTING_INPUT: (
                "OR({model_conflict},{consensus_conflict},{prior_consensus_conflict})"
            ),
            Reason.ZERO_CONSENSUS: "{consensus_is_zero}",
            Reason.STALE_MODEL: "N({model_age})>{max_model_age_days}",
            Reason.STALE_CONSENSUS: "N({consensus_age})>{max_consensus_age_days}",
            Reason.GAP_TOO_WIDE: _wider("{consensus_gap}", "{max_gap}"),
            Reason.REVISION_TOO_WIDE: _wider("{revision}", "{max_revision}"),
        }
    ),
    "contribution_customary_beat": _if_eligible("{customary_beat}"),
    "contribution_gap": _if_eligible("{gap_weight}*{consensus_gap}"),
    "contribution_revision": _if_eligible("{revision_weight}*N({revision})"),
    "expected_surprise": _if_eligible(
        "{contribution_customary_beat}+{contribution_gap}+{contribution_revision}"
    ),
    "anchored_level": _if_eligible("{consensus}+ABS({consensus})*{expected_surprise}"),
}

# What the gate asks about the levels. A file that holds no level states the answers instead.
LEVEL_TESTS = {
    "has_model": "ISNUMBER({model})",
    "has_consensus": "ISNUMBER({consensus})",
    "consensus_is_zero": "{consensus}=0",
}

_TEMPLATES = STEPS | LEVEL_TESTS | REPORT_STEPS | POSTERIOR_STEPS


def formula(step: str, terms: Mapping[str, str]) -> str:
    """A step without "=". `terms` gives the cell, name or expression that stands for each term."""
    return _TERM.sub(lambda term: terms.get(term[1]) or formula(term[1], terms), _TEMPLATES[step])
