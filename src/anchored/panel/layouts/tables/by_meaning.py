"""A header row of no known vendor, read by what its headers mean."""

import re
from collections import defaultdict
from collections.abc import Sequence

from anchored.base.errors import PanelError, quoted
from anchored.base.wording import option
from anchored.panel.choices.options import ReadOptions
from anchored.panel.layouts.declared import WIDE
from anchored.panel.layouts.headers import (
    DATES,
    KEY_PARTS,
    QUALIFIERS,
    VALUES,
    fold,
    has_all,
    named_columns,
)
from anchored.panel.layouts.tables.headings import Heading, read_heading
from anchored.panel.layouts.tables.plan import ColumnSet, Plan
from anchored.panel.model import Origin
from anchored.rule.sets.metric_names import usual_metric

_SHARED = ("subject", *KEY_PARTS, *QUALIFIERS, *DATES, "time", "report_time", "has_reported")
_MAY_MEAN_OTHER_THINGS = ("house", "own", "act", "mean")
_FILE_NAMES = {
    "consensus": r"street|consensus",
    "model": r"models?|mine|my|ours?",
    "actual": r"actuals?",
}


def plan_by_meaning(
    texts: Sequence[str], options: ReadOptions, origin: Origin, *, has_subject: bool
) -> Plan | None:
    """The table's columns of values with those that go with them."""
    given = options.columns
    # One company's announcements may have its ticker in the file's name alone.
    says_who = has_subject or options.subject or has_all(texts, ["subject"], given)
    if not (says_who or has_all(texts, ["report_date"], given)):
        return None
    plain = named_columns(texts, VALUES, given, origin)
    if "consensus" not in plain or options.source or "value" in given:
        plain |= named_columns(texts, ["value"], given, origin)
    shared = named_columns(texts, _SHARED, given, origin)
    if "report_date" in shared and shared.get("timestamp", -1) == shared.get("time"):
        del shared["timestamp"]
    if "report_date" in shared and "timestamp" not in shared and "time" in shared:
        shared.setdefault("report_time", shared.pop("time"))
    # Type and Status mean many things, so two such columns are no fault.
    marks = [at for at, text in enumerate(texts) if has_all([text], ["mark"], given)]
    shared |= {"mark": marks[0]} if len(marks) == 1 else {}
    if options.source == "analyst" or "analyst" in given:
        shared |= named_columns(texts, ["analyst"], given, origin)

    sets, assumed = [], []
    for group in _groups(texts, plain, shared, options, origin):
        columns = shared | group.columns
        if "value" in columns:
            assumed += _settle_source(columns, texts, options, origin)
        sets.append(group._replace(columns=columns))
    return Plan(WIDE, _reported_with_eps(sets), assumed=assumed) if sets else None


def _reported_with_eps(sets: list[ColumnSet]) -> list[ColumnSet]:
    """Where a row has the actual EPS, the revenue beside it is out too."""
    actual_of = {
        each.period: each.columns["actual"]
        for each in sets
        if "actual" in each.columns and usual_metric(each.metric or "").family == "eps"
    }
    return [
        each._replace(columns={"has_reported": actual_of[each.period]} | each.columns)
        if each.period in actual_of and "actual" not in each.columns
        else each
        for each in sets
    ]


def _groups(
    texts: Sequence[str],
    plain: dict[str, int],
    shared: dict[str, int],
    options: ReadOptions,
    origin: Origin,
) -> list[ColumnSet]:
    """`plain` are the columns of values under our own names, and the others have headings."""
    taken = {*plain.values(), *shared.values()}
    headings = {
        at: heading
        for at, text in enumerate(texts)
        if at not in taken and (heading := read_heading(text))
        if not (heading.metric and "metric" in shared)
    }
    for at, each in headings.items() if "subject" in shared else ():
        says_only_whose = not each.metric and not each.period and each.whose != "value"
        if says_only_whose and fold(texts[at]) not in _MAY_MEAN_OTHER_THINGS:
            plain = {each.whose: at} | plain
    groups = [ColumnSet(plain)] if plain else []
    if {"model", "consensus"} <= plain.keys():
        return groups
    of_metric = {at: each for at, each in headings.items() if each.metric and not each.period}
    stated = {*plain, *(each.whose for each in of_metric.values())}
    if stated & {"consensus", "value"} and not options.source:
        own = _source_in_name(origin)
        if own in ("model", "actual") and own not in stated:
            of_metric = {at: e._replace(whose=e.whose or own) for at, e in of_metric.items()}
        elif "report_date" in shared:
            of_metric = _with_bare_actuals(of_metric)
        # Beside an estimate, any other plain EPS may be last year's or anything else.
        of_metric = {at: each for at, each in of_metric.items() if each.whose}
    named = _grouped(of_metric, texts, origin)
    if len(named) == 1 and not plain.keys() & named[0].columns.keys():
        return [named[0]._replace(columns=named[0].columns | plain)]
    if groups or named or "subject" not in shared:
        return groups + named
    metric = "" if "metric" in shared or options.metric else _metric_in_name(origin)
    of_period = {
        at: each._replace(metric=each.metric or metric)
        for at, each in headings.items()
        if each.period
    }
    return _grouped(of_period, texts, origin)


def _with_bare_actuals(headings: dict[int, Heading]) -> dict[int, Heading]:
    """Beside a report's date and an estimate of EPS, a plain EPS is the result."""
    family = {at: usual_metric(each.metric).family for at, each in headings.items()}
    reported = {family[at] for at, each in headings.items() if each.whose == "actual"}
    awaited = {
        family[at]: each.metric
        for at, each in headings.items()
        if each.whose in ("consensus", "value") and family[at] not in reported
    }
    return headings | {
        at: Heading("actual", awaited[family[at]], "")
        for at, each in headings.items()
        if not each.whose and family[at] in awaited
    }


def _grouped(headings: dict[int, Heading], texts: Sequence[str], origin: Origin) -> list[ColumnSet]:
    """A set for each metric and period."""
    found: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    for at, each in headings.items():
        first = found[each.metric, each.period].setdefault(each.whose or "value", at)
        if first != at:
            raise PanelError(
                f"{origin} has two columns that seem to hold the same figure: "
                f"{quoted(texts[first])} and {quoted(texts[at])}. Head each with its metric and "
                "its period, as in EPS 1Q26, or remove one."
            )
    return [
        ColumnSet(columns, metric=metric or None, period=period or None)
        for (metric, period), columns in found.items()
    ]


def _settle_source(
    columns: dict[str, int], texts: Sequence[str], options: ReadOptions, origin: Origin
) -> list[str]:
    """Rename the column `value` for whose it is, and say what was assumed. Analysts' keep it."""
    source = options.source or ("analyst" if "analyst" in columns else None)
    if source == "analyst":
        return []
    at = columns.pop("value")
    if source:
        columns.setdefault(source, at)
    if source or "consensus" in columns:
        return []
    header, heading = quoted(texts[at]), read_heading(texts[at])
    is_estimate = heading is None or heading.whose == "value"
    if is_estimate and columns.keys() & {"model", "actual"}:
        source, why = "consensus", ""
    elif source := _source_in_name(origin):
        why = ", from the file's name"
    else:
        raise PanelError(
            f"{origin} does not say whose numbers the column {header} holds. Give "
            f"{option('source', 'consensus')}, or model, actual or analyst."
        )
    if source in columns:
        return []
    columns[source] = at
    return [f"The column {header} is taken as {source}{why}."]


def _names_of(origin: Origin) -> tuple[str, str]:
    """The sheet's name outranks the file's."""
    return origin.sheet or "", origin.path.stem if origin.path else ""


def _metric_in_name(origin: Origin) -> str:
    headings = filter(None, map(read_heading, _names_of(origin)))
    return next((each.metric for each in headings if each.metric), "")


def _source_in_name(origin: Origin) -> str | None:
    for name in _names_of(origin):
        words = " ".join(re.findall("[a-z]+", name.lower()))
        found = [source for source, e in _FILE_NAMES.items() if re.search(rf"\b(?:{e})\b", words)]
        if len(found) == 1:
            return found[0]
    return None
