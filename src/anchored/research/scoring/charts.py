"""The scorecard's native charts. Each draws on cells of the workbook's own tables."""

from collections.abc import Iterator, Mapping

from anchored.sheets.charts import CellRange, Chart, Series
from anchored.sheets.pages import Placed
from anchored.sheets.theme import AMBER, NAVY, SILVER

_BREAKDOWNS = {
    "year": "Mean error by year",
    "size_quintile": "Mean error by size, 1 the smallest",
    "metric": "Mean error by metric",
    "lead_days": "Mean error by lead in days",
}
_FROM_ZERO = (0, None)
_TEAL = "2A9D8F"
_COLOURS = {"Consensus": SILVER, "Customary beat": AMBER, "Anchored": NAVY, "Posterior": _TEAL}


def front_page_charts(tables: Mapping[str, Placed]) -> Iterator[Chart]:
    if "headline" not in tables:
        return
    names, mean, median = (tables["headline"].row(row) for row in (0, 2, 3))
    bars = [Series("Mean", mean), Series("Median", median, SILVER)]
    yield Chart("Error on the events scored", names, bars, y_limits=_FROM_ZERO)

    calibration = tables["calibration"]
    expected = calibration.column("Expected")
    points = _against_ideal(expected, calibration.column("Realised"), "Median of each bin")
    yield Chart("Realised against expected surprise", expected, points, x_format="0.0%")

    if reliability := tables.get("reliability"):
        chance = reliability.column("Chance given")
        points = _against_ideal(chance, reliability.column("Beat"), "Share that beat")
        title = "Beats against the chance given"
        yield Chart(title, chance, points, "0%", "0%", x_limits=(0, 1), y_limits=(0, 1))

    for way, title in _BREAKDOWNS.items():
        if (table := tables.get(way)) and table.rows > 1:
            yield Chart(title, table.labels, table.series(_COLOURS), y_limits=_FROM_ZERO)


def _against_ideal(said: CellRange, happened: CellRange, name: str) -> list[Series]:
    return [Series("Ideal", said, SILVER, mark="line"), Series(name, happened, mark="dots")]
