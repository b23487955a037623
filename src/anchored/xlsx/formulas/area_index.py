"""Finding the areas that hold a cell, at a cost that does not grow with their number."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from anchored.xlsx.addresses import Area

# Past this many cells, one look at every area costs less than a look-up of each cell.
_MOST_CELLS = 4096


class AreaIndex:
    """Numbers filed under areas of one sheet. Each is given out once, and then forgotten.

    An area is cut into aligned tiles whose sides are powers of two, so that a cell lies in just
    one tile of each shape.
    """

    def __init__(self) -> None:
        self._numbers: dict[Area, list[int]] = {}
        self._tiles: dict[tuple[int, int], dict[tuple[int, int], list[Area]]] = defaultdict(dict)

    def add(self, area: Area, number: int) -> None:
        if area not in self._numbers:
            self._numbers[area] = []
            runs = product(
                _aligned_runs(area.top, area.bottom), _aligned_runs(area.left, area.right)
            )
            for (height, row), (width, column) in runs:
                self._tiles[height, width].setdefault((row, column), []).append(area)
        self._numbers[area].append(number)

    def take(self, area: Area) -> list[int]:
        """The numbers of every area that overlaps this one."""
        rows, columns = range(area.top - 1, area.bottom), range(area.left - 1, area.right)
        if len(rows) * len(columns) > _MOST_CELLS:
            found = [each for each in self._numbers if each.overlaps(area)]
        else:
            found = [
                each
                for (height, width), tiles in self._tiles.items()
                for row in rows
                for column in columns
                for each in tiles.pop((row >> height, column >> width), ())
            ]
        return [number for each in found for number in self._numbers.pop(each, ())]


def _aligned_runs(first: int, last: int) -> Iterator[tuple[int, int]]:
    """Cut rows or columns into runs: each one's size as a power of two, and its place."""
    start, end, power = first - 1, last, 0
    while start < end:
        if start & 1:
            yield power, start
        if end & 1:
            yield power, end - 1
        start, end, power = (start + 1) >> 1, end >> 1, power + 1
