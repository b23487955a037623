"""Columns that were not read. Most can be passed over, but not one that matters.

One that splits a key's rows into series would merge them. One that dates values would, if unread,
let the future in. One of actuals would let a reported period be published.
"""

import re
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from anchored.base.columns import Flags, Integers, Labels
from anchored.base.errors import PanelError, listed, quoted
from anchored.base.wording import option
from anchored.panel.layouts.body import Body
from anchored.panel.layouts.headers import fold
from anchored.panel.layouts.observations import Observations
from anchored.panel.layouts.tables.column_kinds import (
    PERIOD_HEADER,
    SAMPLE,
    has_fractions,
    holds_dates,
    holds_labels,
    kind_of,
)
from anchored.panel.model import LIVE, Keys, Source
from anchored.panel.parse.cells import NO_DATA, tidied, tidy
from anchored.panel.parse.names import SOURCE_NAMES, subject_identity
from anchored.panel.parse.numbers import share_of_numbers
from anchored.panel.parse.units import without_units
from anchored.rule.sets.metric_names import USUAL_METRICS, usual_metric

_OF_SOMETHING_ELSE = re.compile("div|ipo|listing|found|incorp|expir|matur|price|call|meet|initiat")
_ACTUAL_HEADER = re.compile(r"\b(?:actuals?|act|reported)\b")


def check_unused_columns(
    rows: Body, unused: Mapping[int, str], found: Observations, *, reads_actuals: bool
) -> None:
    """`unused` has the header of each by its position."""
    table = _Table(rows, found)
    for at, header in unused.items():
        cells = rows.cells[at]
        if _names_actuals(header) and not reads_actuals and share_of_numbers(cells) > 0.5:
            raise PanelError(
                f"{found.origin}: the column {quoted(header)} looks like the actual, and without "
                f"it a reported period would be published. {_ways_on(header, 'actual')}"
            )
        if not len(found) or (has_fractions(cells) and not holds_dates(rows, at, header, [])):
            continue
        column = tidied(cells.as_text())[table.row].compact()
        column = column.mapped(lambda text: "" if text.upper() in NO_DATA | {"\0"} else text)
        sample = [text for text in column.texts[:SAMPLE] if text and text.isprintable()]
        if not sample:
            continue
        _check_decimal_comma(rows, at, header, sample)
        is_dated = holds_dates(rows, at, header, sample)
        name = kind_of(header, sample, is_dated)
        table.check_not_split(column, name, header, is_dated)
        if is_dated and table.has_live and not _OF_SOMETHING_ELSE.search(fold(header)):
            raise _dates(found, header)


class _Table:
    def __init__(self, rows: Body, found: Observations) -> None:
        self.rows, self.found = rows, found

    @cached_property
    def row(self) -> Integers:
        return np.searchsorted(self.rows.numbers_in_file, self.found.row)

    @cached_property
    def key_parts(self) -> list[Labels]:
        return [self.found.subject.mapped(subject_identity), self.found.metric, self.found.period]

    @cached_property
    def key(self) -> Integers:
        return Labels.number_rows(self.key_parts)[0]

    @cached_property
    def series(self) -> Integers:
        """A key's rows of one source, and of one analyst."""
        parts = [*self.key_parts, Labels(self.found.source, SOURCE_NAMES)]
        analyst = self.found.further.get("analyst")
        return Labels.number_rows([*parts, analyst] if isinstance(analyst, Labels) else parts)[0]

    @cached_property
    def has_live(self) -> bool:
        is_estimate = np.isin(self.found.source, [Source.MODEL, Source.CONSENSUS, Source.ANALYST])
        return bool((is_estimate & (self.found.timestamp == LIVE)).any())

    def check_not_split(
        self, column: Labels, name: str | None, header: str, is_dated: bool
    ) -> None:
        """`name` is ours for what the column seems to hold."""
        if len(set(column.texts)) < 2:
            return
        if name and name != "analyst":
            filled = column.where(bool) if name != "basis" else np.ones(len(column), np.bool_)
            differs = _differs(self.key, column, filled)
        elif name or (not is_dated and holds_labels(header, column)):
            differs = _differs(self.series, column, self.found.source != Source.ACTUAL.value)
        else:
            return
        if differs.any():
            at = int(differs.argmax())
            key = Keys(self.found.subject, self.found.metric, self.found.period).name(at)
            cells = listed(column[self.key == self.key[at]].compact().texts, 3)
            looks = f" looks like the {'listing' if name == 'apart' else name}, and" if name else ""
            raise PanelError(
                f"{self.found.origin}: the column {quoted(header)}{looks} tells apart rows of "
                f"{key} that would otherwise be merged ({cells}). "
                f"{_ways_on(header, name or 'apart')}"
            )


def _names_actuals(header: str) -> bool:
    """As "Actual (adj)" does, and "Last year's actual" does not."""
    words = re.sub(r"[\W_]+", " ", without_units(header)).lower()
    rest = " ".join(_ACTUAL_HEADER.sub("", words).split())
    families = {usual_metric(name).family for name in (rest, f"{rest} eps")}
    return bool(_ACTUAL_HEADER.search(words)) and not families.isdisjoint(USUAL_METRICS)


def _differs(group: Integers, column: Labels, among: Flags) -> Flags:
    codes = Labels.of(each.casefold() for each in column.texts).codes[column.codes]
    some = np.zeros(group.max() + 1, codes.dtype)
    some[group[among]] = codes[among]
    return np.asarray(among & (codes != some[group]))


def _check_decimal_comma(rows: Body, at: int, header: str, sample: list[str]) -> None:
    """Without quotes, 2,42 puts its 42 into the next column."""
    values = [rows.columns.get(name) for name in ("value", "model", "consensus")]
    if not rows.grid.has_commas_between_cells or at - 1 not in values:
        return
    is_digits = tidied(rows.cells[at].as_text()).where(str.isdecimal)
    is_counts = all(re.fullmatch(r"0|[1-9][0-9]*|.*[.,].*", text) for text in sample)
    if not is_digits.any() or (is_counts and not re.search("note|comment|remark", fold(header))):
        return
    is_whole = tidied(rows.cells[at - 1].as_text()).where(lambda e: e.lstrip("-").isdecimal())
    if (is_cut := is_whole & is_digits).any():
        raise rows.error_at(
            int(is_cut.argmax()),
            at - 1,
            f"this number seems to go on in the column {quoted(header)}. Write its decimal comma "
            f"as a point or, if it does not, give {option('ignore', tidy(header))}.",
        )


def _ways_on(header: str, name: str) -> str:
    use = "keep them apart" if name == "apart" else "use it"
    return (
        f"To {use}, give {option('columns', {name: tidy(header)})}. If it does not matter, give "
        f"{option('ignore', tidy(header))}."
    )


def _dates(found: Observations, header: str) -> PanelError:
    folded = fold(header)
    whose = "model_date" if "model" in folded else "consensus_date" if "cons" in folded else None
    name = whose or ("period_end" if PERIOD_HEADER.search(folded) else "timestamp")
    return PanelError(
        f"{found.origin}: the column {quoted(header)} looks like the {name}, and without it values "
        f"of any age would count as live. {_ways_on(header, name)}"
    )
