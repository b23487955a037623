"""Time one call on data that is already in memory, and print it: calls.py NAME IN AS_OF."""

import statistics
import sys
import time
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

REPEATS = 5


def anchored_frame(source: str, as_of: str) -> Callable[[], object]:
    import pandas as pd

    import anchored

    frame = pd.read_parquet(source)
    return lambda: anchored.publish_anchored(frame, as_of)


def polars_frame(source: str, as_of: str) -> Callable[[], object]:
    import polars as pl
    from peer_polars import publish

    frame = pl.read_parquet(source)
    return lambda: publish(frame.lazy(), datetime.fromisoformat(as_of))


def refresh_button(source: str, as_of: str) -> Callable[[], object]:
    """All that the button does in Python, between Excel's bulk read and its bulk write."""
    from anchored.panel.model import Origin
    from anchored.panel.read import read_panel
    from anchored.panel.sources.grid import RangeGrid
    from anchored.publish import publish
    from anchored.refresh.carrying.surroundings import Surroundings
    from anchored.refresh.contents import refreshed_contents
    from anchored.xlsx.read.book import Book

    book = Book.open(Path(source))
    cells = book.cells(book.sheets[0])
    values = list(map(cells.value, range(len(cells))))
    rows = [values[start : start + 6] for start in range(0, len(values), 6)]

    def refresh() -> object:
        publication = publish(read_panel(RangeGrid(rows, Origin("Book"))), as_of)
        return refreshed_contents(publication, {}, [], Surroundings({}, [], {}, {}))

    return refresh


def main(name: str, source: str, as_of: str) -> None:
    call, seconds = globals()[name](source, as_of), []
    for _ in range(REPEATS):
        start = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - start)
    print("seconds", statistics.median(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
