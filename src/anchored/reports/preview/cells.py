"""The cells that the list and the companies' pages share."""

import math

from anchored.reports.preview.figures import NOT_MEANINGFUL, WIDEST_GAP, MetricPreview, PublishedRow
from anchored.sheets import theme
from anchored.sheets.pages import LABEL, Look, PageCells, cell

GAP_HEADERS = ("Street", "Model", "Gap")
OUTLOOK_HEADERS = (
    "Anchored",
    "80% range, low",
    "80% range, high",
    "Chance of a beat",
    "Past beats",
)

TEXT = Look(align="left", wrap=True, middle=True)
NAME = LABEL._replace(wrap=True, middle=True)
NUMBER = Look(align="right", middle=True)

ABSENT = cell("\N{EN DASH}", NUMBER._replace(colour=theme.SILVER))


def number_cell(number: float, number_format: str, look: Look = NUMBER) -> PageCells:
    if not math.isfinite(number):
        return ABSENT
    return cell(number, look._replace(number_format=number_format))


def level_cell(level: float, row: PublishedRow, *, bold: bool = False) -> PageCells:
    return number_cell(level, row.precision_of(level).number_format, NUMBER._replace(bold=bold))


def ratio_cell(ratio: float) -> PageCells:
    """Green above zero, and red below."""
    if abs(ratio) >= WIDEST_GAP:
        return cell(NOT_MEANINGFUL, NUMBER._replace(colour=theme.GREY))
    colour = theme.GREEN if ratio > 0 else theme.RED if ratio < 0 else None
    return number_cell(ratio, theme.SIGNED_PERCENT, NUMBER._replace(colour=colour))


def outlook_cells(metric: MetricPreview) -> list[PageCells]:
    """Under OUTLOOK_HEADERS."""
    row = metric.row
    beats = f"{metric.beats} of {len(metric.past)}"
    return [
        level_cell(row.anchored_level, row, bold=True),
        level_cell(row.level_low, row),
        level_cell(row.level_high, row),
        number_cell(row.beat_probability, "0%", NUMBER._replace(bold=True)),
        cell(beats, NUMBER._replace(colour=theme.GREY)) if metric.past else ABSENT,
    ]


def gap_cells(row: PublishedRow) -> list[PageCells]:
    """Under GAP_HEADERS."""
    levels = [level_cell(level, row) for level in (row.consensus, row.model)]
    return [*levels, ratio_cell(row.consensus_gap)]
