"""What a table says of each row besides its values: its key, its unit and the like."""

import re
from typing import NamedTuple

import numpy as np

from anchored.base.columns import Column, Flags, Floats, Integers, Labels
from anchored.panel.choices.options import SCALES
from anchored.panel.layouts.body import Body
from anchored.panel.layouts.declared import SNAPSHOTS, DeclaredLayout
from anchored.panel.layouts.tables.plan import ColumnSet
from anchored.panel.parse.cells import NO_DATA, Cells
from anchored.panel.parse.names import subject_identity
from anchored.panel.parse.numbers import currency_signs
from anchored.panel.parse.period_columns import PeriodRules
from anchored.panel.parse.units import currency_code, stated_currency, stated_scale, without_units
from anchored.rule.sets.metric_names import USUAL_METRICS, basis_of, usual_metric
from anchored.rule.sets.parameters import metric_name

# No unit such as millions applies to these. "Operations" and "corporate" are no ratio or rate.
_PER_SHARE_OR_RATIO = re.compile(
    r"\b[a-z]*ps\b|share|margin|ratio(?!n)|(?<!corpo)rate(?![dg])|growth|yield|%|^$"
)
_FURTHER_TEXTS = ("analyst", "model_kind", "official_ticker")


class RowFacts(NamedTuple):
    subject: Labels
    metric: Labels
    period: Labels
    # See `Panel.further`.
    further: dict[str, Column]

    def numbered(self) -> tuple[Integers, int]:
        """A number for each row's key, and how many keys there are."""
        return Labels.number_rows([self.subject.mapped(subject_identity), self.metric, self.period])


def row_facts(rows: Body, columns: ColumnSet, layout: DeclaredLayout | None) -> RowFacts:
    """A column such as Basis or Unit that holds something else counts as unused."""
    subject = rows.subjects() if "subject" in rows else rows.texts("subject", columns.subject)
    if "apart" in rows:
        subject = _with_suffix(subject, rows.texts("apart"))
    metric = rows.metrics(columns.metric or rows.options.metric or (layout and layout.metric))
    if layout and layout.metrics:
        metric = metric.mapped(lambda name: metric_name(layout.metrics.get(name, name)))
    stated_in_name = metric
    metric = _with_basis(rows, metric.mapped(_without_units))

    rules = PeriodRules(
        lengths=layout.lengths if layout else {},
        length=columns.period_length,
        is_snapshot=bool(layout and layout.shape == SNAPSHOTS and "period_end" not in rows),
    )
    period, ends = rows.periods(rules, columns.period)
    further: dict[str, Column] = {} if ends is None else {"period_end": ends}
    further |= _scale(rows, metric, stated_in_name) | _currency(rows, stated_in_name)
    further |= {name: rows.texts(name) for name in _FURTHER_TEXTS if name in rows}
    for name in ("analyst_count", "analyst_stdev"):
        if name in rows and rows.holds_numbers(name):
            further[name] = rows.numbers([name])[0]
    return RowFacts(subject, metric, period, further)


def _with_suffix(names: Labels, suffixes: Labels) -> Labels:
    codes, pairs = Labels.distinct_rows([names, suffixes])
    return Labels(codes, [f"{name} ({suffix})" if suffix else name for name, suffix in pairs])


def _without_units(metric: str) -> str:
    """The name in "revenue ($m)". One that we do not know stays whole."""
    if usual_metric(metric).family in USUAL_METRICS:
        return metric
    name = " ".join(re.sub(r"\(\W*\)", " ", without_units(metric)).split()).strip(" ,")
    return name if usual_metric(name).family in USUAL_METRICS else metric


def _with_basis(rows: Body, metric: Labels) -> Labels:
    if "basis" not in rows:
        return metric
    written = rows.texts("basis")
    bases = written.mapped(lambda text: basis_of(text.lower()))
    if any(text and not basis for text, basis in zip(written.texts, bases.texts, strict=True)):
        rows.give_back("basis")
        return metric
    codes, pairs = Labels.distinct_rows([metric, bases])
    names = [
        f"{name} ({basis})" if name and basis and basis != usual_metric(name).basis else name
        for name, basis in pairs
    ]
    if "" in metric.texts:
        rows.give_back("basis")
    return Labels(codes, names)


def _scale(rows: Body, metric: Labels, stated_in_name: Labels) -> dict[str, Column]:
    def scales(texts: Labels) -> Floats:
        each = [SCALES.get(text) or stated_scale([text]) or np.nan for text in texts.texts]
        return np.array(each, np.float64)[texts.codes]

    with_unit = stated_in_name.mapped(lambda name: "" if _without_units(name) == name else name)
    if not ("units" in rows or rows.options.units or any(with_unit.texts)):
        return {}
    scale = scales(rows.texts("units"))
    if "units" in rows and np.isnan(scale).all():
        rows.give_back("units")
    scale = np.where(np.isnan(scale), scales(with_unit), scale)
    scale[np.isnan(scale)] = SCALES.get(rows.options.units or "", np.nan)
    scale[metric.where(_PER_SHARE_OR_RATIO.search)] = np.nan
    return {} if np.isnan(scale).all() else {"scale": scale}


def _currency(rows: Body, stated_in_name: Labels) -> dict[str, Column]:
    if rows.options.currency:
        return {"currency": Labels.repeat(currency_code(rows.options.currency), len(rows))}
    if "currency" in rows:
        written = rows.texts("currency")
        codes = written.mapped(lambda text: "" if text.upper() in NO_DATA else currency_code(text))
        return {"currency": codes}
    for texts in (rows.texts("units"), stated_in_name):
        stated = texts.mapped(lambda text: stated_currency([text]) or "")
        if any(stated.texts):
            return {"currency": stated}
    return {}


def with_signs(further: dict[str, Column], values: Cells) -> dict[str, Column]:
    """With the currencies that are written in the cells of the values, where no column says."""
    if "currency" not in further and any((signs := currency_signs(values)).texts):
        return further | {"currency": signs}
    return further


def check_analysts_are_named(rows: Body, column: str, is_analysts: Flags) -> None:
    unnamed = is_analysts & rows.texts("analyst").where("".__eq__)
    rows.refuse(column, unnamed, "an analyst's estimate needs a name under analyst.")
