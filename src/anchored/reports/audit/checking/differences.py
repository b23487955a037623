"""What `verify` found and where, for a person to read and for a program to test."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from anchored.base.errors import quoted
from anchored.base.wording import counted, option
from anchored.xlsx.addresses import Area

if TYPE_CHECKING:
    import pandas as pd

_MOST_IN_BRIEF = 10


class Difference(NamedTuple):
    # A cell, an area, a row, a sheet or a name.
    place: str
    problem: str

    def __str__(self) -> str:
        # A name from the file must not be able to pass for a line of the report.
        return f"{self.place if self.place.isprintable() else quoted(self.place)}: {self.problem}"


class CellDifference(NamedTuple):
    row: int
    column: int
    problem: str
    # Said only of a cell that stands alone.
    detail: str = ""


@dataclass(frozen=True)
class Verification:
    """True where the audit passed."""

    path: Path
    findings: Sequence[Difference]
    rows: int = 0
    digest: str = ""
    digest_was_given: bool = False
    # Versions that were held against a known hash, and those that are not known here.
    known_sets: tuple[str, ...] = ()
    unknown_sets: tuple[str, ...] = ()
    # What is no edit but still worth knowing, such as a filter that is on.
    remarks: Sequence[str] = ()

    @property
    def passed(self) -> bool:
        return not self.findings

    @property
    def differences(self) -> "pd.DataFrame":
        """A row for each, with its place and its problem."""
        import pandas as pd

        return pd.DataFrame(list(self.findings), columns=list(Difference._fields))

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return "\n".join(self.lines(_MOST_IN_BRIEF))

    def lines(self, most: int | None = None) -> Iterator[str]:
        """The report, with at most so many of the differences."""
        if self.findings:
            yield from self.remarks
            yield from map(str, self.findings[:most])
            if left_out := len(self.findings) - len(self.findings[:most]):
                yield f"... and {left_out:,} more, in .differences"
            yield f"FAIL: {self.path} has {counted(len(self.findings), 'difference')}."
            return
        rows = counted(self.rows, "row follows", "rows follow")
        yield f"PASS: {self.path} has no edit, and its {rows} from its inputs."
        yield from self.remarks
        for version in self.known_sets:
            yield f"The set {version} has its known hash."
        for version in self.unknown_sets:
            yield (
                f"The set {quoted(version, 64)} is not known here, so only the hash in the file "
                "was checked. `anchored params add` makes it known."
            )
        if self.digest_was_given:
            yield "Its digest is the one given."
        else:
            yield f"Its digest is {self.digest}."
            yield (
                f"Only the sender's digest, given as {option('digest')}, shows that this is the "
                "file they sent."
            )


def by_area(sheet: str, cells: Iterable[CellDifference]) -> Iterator[Difference]:
    """Each cell once, with its first problem. Neighbours with one problem make one area."""
    # By column and row.
    first: dict[int, dict[int, CellDifference]] = defaultdict(dict)
    for each in cells:
        first[each.column].setdefault(each.row, each)
    # By the rows and problem of an area and the column just right of it, its left column.
    lefts: dict[tuple[range, str, int], int] = {}
    for column, by_row in sorted(first.items()):
        for rows, problem in runs_alike((row, by_row[row].problem) for row in sorted(by_row)):
            lefts[rows, problem, column + 1] = lefts.pop((rows, problem, column), column)
    found = [
        (Area(rows[0], left, rows[-1], past - 1), problem)
        for (rows, problem, past), left in lefts.items()
    ]
    for area, problem in sorted(found):
        if area.is_one_cell:
            detail = first[area.left][area.top].detail
            place = f"{sheet}!{area.first_cell}"
            yield Difference(place, f"{problem} ({detail})" if detail else problem)
        else:
            yield Difference(f"{sheet}!{area}", problem)


def runs_alike(problems: Iterable[tuple[int, str]]) -> list[tuple[range, str]]:
    """Rows or columns in the order given, with neighbours that have one problem joined."""
    found: list[tuple[range, str]] = []
    for number, problem in problems:
        goes_on = found and (found[-1][0].stop, found[-1][1]) == (number, problem)
        start = found.pop()[0].start if goes_on else number
        found.append((range(start, number + 1), problem))
    return found
