"""Which of the rows that name a metric is the company's own. Rivals are never picked by guess."""

import math
import re
from dataclasses import dataclass, field
from statistics import median
from typing import Self

from anchored.panel.layouts.across.header.columns import Period
from anchored.panel.layouts.across.lines import Entry, Line, are_close, label_of
from anchored.panel.layouts.across.row_labels import BASIC_RANK
from anchored.rule.sets.metric_names import ADJUSTED, GAAP

# Rounded EPS and a changing count of shares keep a year from equalling its quarters.
_SUM_TOLERANCE = 0.1
_TOTAL = re.compile(
    r"(?i)total\W*|total\b(?!.*(?:cost|adj|gaap|gross|system)).*\b(?:revenues?|sales)\b.*"
)
_COSTS = re.compile(r"(?i)cost|cogs|expense|gross")


@dataclass(eq=False)
class Series:
    """Rows that agree, such as a block of quarters and the block of years below it."""

    lines: list[Line]
    entries: dict[Period, Entry]
    basis: str

    @classmethod
    def of(cls, line: Line) -> Self:
        return cls([line], dict(line.entries), line.meaning.basis)

    @property
    def metric(self) -> str:
        return self.lines[0].metric

    def size_against(self, other: "Series") -> float:
        shared = self.entries.keys() & other.entries.keys()
        ratios = [self.entries[each].value / other.entries[each].value for each in shared]
        if ratios:
            return median(ratios)
        # A row of unsaved formulas has no size. It may be the largest, so it is taken to be.
        return self.lines[0].size / (other.lines[0].size or math.inf)


@dataclass
class Choice:
    series: list[Series] = field(default_factory=list)
    # Rows that could be the metric, where none was picked for their basis.
    rivals: list[Line] = field(default_factory=list)


def choose_eps(lines: list[Line]) -> Choice:
    filled = [each for each in lines if each.metric == "eps" and each.is_filled]
    sure = [each for each in filled if each.meaning.is_sure]
    if all(each.meaning.rank >= BASIC_RANK for each in sure):
        # An unusual label, as in "EPS (Acme)", passes where the arithmetic is that of EPS.
        unusual = [e for e in filled if not e.meaning.is_usual and not e.meaning.is_doubted]
        proved_lines = [each for each in unusual if each.is_profit_per_share()]
        has_better = any(each.meaning.rank == 0 for each in unusual)
        sure = sure + proved_lines if proved_lines or not has_better else []
    choice = Choice(rivals=[] if sure else filled)
    for basis in ("", GAAP, ADJUSTED):
        rivals = _agreeing([each for each in sure if each.meaning.basis == basis])
        if len(rivals) > 1:
            proved = [e for e in rivals if any(line.is_profit_per_share() for line in e.lines)]
            rivals = proved if len(proved) == 1 else rivals
        _settle(choice, rivals)
    return _with_bases_told_apart(choice)


def choose_revenue(lines: list[Line], eps: list[Series]) -> Choice:
    filled = [each for each in lines if each.metric == "revenue" and each.is_filled]
    # Growth rates repeat the label of the row that they are worked out from.
    largest = max((each.size for each in filled), default=0)
    filled = [e for e in filled if e.is_unsaved or e.size >= 1 or e.size * 20 >= largest]
    sure = [each for each in filled if each.meaning.is_sure]
    choice = Choice(rivals=[] if sure else filled)
    for basis in ("", ADJUSTED):
        rivals = _agreeing([each for each in sure if each.meaning.basis == basis])
        rivals = _top_line(rivals, eps) if len(rivals) > 1 else rivals
        if len(rivals) == 1 and (total := _larger_total(rivals[0].lines[0])):
            choice.rivals += [rivals[0].lines[0], total]
        else:
            _settle(choice, rivals)
    return choice


def _settle(choice: Choice, rivals: list[Series]) -> None:
    if len(rivals) == 1:
        choice.series += rivals
    else:
        choice.rivals += [each.lines[0] for each in rivals]


def _larger_total(line: Line) -> Line | None:
    """A total just below, under a label that is not sure, of which the row may be only a part."""
    for row in range(line.row + 2, line.row + 7):
        column, label = label_of(line.header, row)
        if _TOTAL.fullmatch(label):
            total = Line(line.header, row, column, label, line.heading, line.meaning)
            return total if total.size > line.size * 1.001 else None
        if _COSTS.search(label):
            break
    return None


def _agreeing(lines: list[Line]) -> list[Series]:
    """The best-named rows of each block, gathered where they agree."""
    groups: list[Series] = []
    for line in sorted(lines, key=lambda each: (each.meaning.rank, -len(each.entries))):
        rivals = [each for group in groups for each in group.lines]
        is_outranked = any(each.meaning.rank < line.meaning.rank for each in rivals)
        home = next((each for each in groups if _agrees(line, each)), None)
        if is_outranked and any(each.header is line.header for each in rivals):
            continue
        if home is not None:
            home.lines.append(line)
            home.entries = line.entries | home.entries
        elif not is_outranked:
            groups.append(Series.of(line))
    return groups


def _agrees(line: Line, series: Series) -> bool:
    shared = line.entries.keys() & series.entries.keys()
    if shared:
        return all(are_close(line.entries[at].value, series.entries[at].value) for at in shared)
    if any(each.header is line.header for each in series.lines):
        return False
    both = series.entries | line.entries
    sums = []
    for year, entry in both.items():
        parts = (
            [at for at in both if at.months == 3 and year.holds(at)] if year.months == 12 else []
        )
        if len(parts) == 4:
            total = sum(both[at].value for at in parts)
            tolerance = _SUM_TOLERANCE if series.metric == "eps" else _SUM_TOLERANCE / 10
            sums.append(abs(total - entry.value) <= tolerance * abs(entry.value))
    if sums:
        return sum(sums) * 2 > len(sums)
    # With nothing to add up, years go with quarters that are about a quarter of their size.
    sizes = {
        frozenset(at.months for at in each.entries): each.size for each in (line, series.lines[0])
    }
    year_size, quarter_size = sizes.get(frozenset({12})), sizes.get(frozenset({3}))
    return bool(year_size and quarter_size and 2 <= year_size / quarter_size <= 8)


def _top_line(rivals: list[Series], eps: list[Series]) -> list[Series]:
    """The revenue of the statement that ends in EPS, or else a total that exceeds all others."""
    for bottom in (line for each in eps for line in each.lines):
        above = {
            line.row: each
            for each in rivals
            for line in each.lines
            if line.header is bottom.header and line.row < bottom.row
        }
        if above:
            nearest = above[max(above)]
            # Further down, a rival of much the same size is a prior estimate or the consensus.
            limits = {each: 1.001 if each in above.values() else 1.1 for each in rivals}
            is_top = all(each.size_against(nearest) <= limits[each] for each in rivals)
            if is_top or re.search(r"(?i)\b(?:net|total)\b", nearest.lines[0].label):
                return [nearest] if is_top else rivals
            break
    totals = [
        each
        for each in rivals
        if any("total" in line.label.lower() for line in each.lines)
        and all(other is each or other.size_against(each) < 1 for other in rivals)
    ]
    return totals or rivals


def _with_bases_told_apart(choice: Choice) -> Choice:
    """Beside an adjusted EPS, a plain one is either the same row again or the GAAP one."""
    by_basis = {each.basis: each for each in choice.series}
    plain = by_basis.get("")
    if plain is None or len(by_basis) == 1:
        return choice
    for other in choice.series:
        if other is not plain and _agrees(plain.lines[0], other):
            other.entries = plain.entries | other.entries
            other.lines += plain.lines
            choice.series.remove(plain)
            return choice
    if len(by_basis) == 3:
        choice.series.remove(plain)
    elif ADJUSTED in by_basis:
        plain.basis = GAAP
    return choice
