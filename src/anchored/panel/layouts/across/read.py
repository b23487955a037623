"""Reading a file with periods across its columns."""

import json
import re
from dataclasses import replace
from pathlib import Path

from anchored.base.errors import PanelError
from anchored.panel.choices.options import ReadOptions
from anchored.panel.layouts.across.choose import Choice, Series, choose_eps, choose_revenue
from anchored.panel.layouts.across.lines import Line
from anchored.panel.layouts.across.model_book import ModelBook
from anchored.panel.layouts.across.observations import metric_in_words, tables_by_sheet
from anchored.panel.layouts.across.search import candidate_lines, picked_line
from anchored.panel.layouts.across.subject import subject_in_name, subject_in_titles
from anchored.panel.layouts.declared import (
    ACROSS,
    MODEL,
    DeclaredLayout,
    load_layout,
    shipped_layouts,
)
from anchored.panel.layouts.observations import Observations
from anchored.panel.model import Reading
from anchored.xlsx.read.book import Book

_CONSENSUS_FILE = re.compile(r"(?i)^(?!.*(?:model|(?<![a-z])vs(?![a-z]))).*consensus")
_TITLE_ROWS = 12


def across_tables(path: Path, options: ReadOptions, opened: Book | None) -> list[Observations]:
    """One table for each sheet that gave figures. `opened` is the file, if it is open already."""
    book = ModelBook(path, options, opened)
    vendor, titled = _vendor_and_subject(book, options.layout)
    if vendor:
        options = replace(
            options, sheet=options.sheet or vendor.sheet, source=options.source or "consensus"
        )
    subject = options.subject or titled or subject_in_name(path.stem)
    every, unsure = _chosen_series(book, options, subject)
    if not every:
        return []
    if not options.subject and not vendor:
        header = every[0].lines[0].header
        titles = [header.sheet.texts_in(row).values() for row in range(header.bottom + 1)]
        subject = subject_in_titles([text for row in titles for text in row], named=subject)
    if not subject:
        raise PanelError(
            f"{path} has no ticker in its name. Name the file for its ticker, "
            'or give it a line such as subject = "AAPL" in the desk file.'
        )
    if options.source == "analyst":
        raise PanelError(f"{path} has periods across its columns, and so names no analysts.")
    reading = Reading(vendor.name if vendor else MODEL, unread=tuple(unsure))
    named = None if options.source else _source_in_name(path.stem)
    if named:
        reading = reading._replace(
            assumed=(f"The figures are taken as {named}, by the file's name.",)
        )
    return tables_by_sheet(every, subject, options.source or named or "model", reading)


def _vendor_and_subject(book: ModelBook, layout: str | None) -> tuple[DeclaredLayout | None, str]:
    """A vendor's layout applies where the file has its sheet, with a title that fits."""
    if layout == MODEL:
        return None, ""
    for vendor in shipped_layouts().values() if layout is None else [load_layout(layout)]:
        if vendor.shape == ACROSS and (subject := _titled_subject(book, vendor)):
            return vendor, subject
    return None, ""


def _titled_subject(book: ModelBook, vendor: DeclaredLayout) -> str:
    name = book.find(vendor.sheet or "")
    if name is None or vendor.subject_pattern is None:
        return ""
    for row in range(_TITLE_ROWS):
        for text in book.sheet(name).texts_in(row).values():
            if title := re.search(vendor.subject_pattern, text):
                return title[1]
    return ""


def _source_in_name(stem: str) -> str | None:
    """Stricter than a table's rule, since a model's name often has such words in another sense."""
    if _CONSENSUS_FILE.search(stem):
        return "consensus"
    # Only straight after a ticker, since State Street is a company.
    named = re.fullmatch(r"\$?[A-Z0-9.]+[ _-]+(?i:(street)|actuals)", stem)
    if named is None:
        return None
    return "consensus" if named[1] else "actuals"


def _chosen_series(
    book: ModelBook, options: ReadOptions, subject: str
) -> tuple[list[Series], list[str]]:
    """The rows to read, and a sentence on each metric in doubt. None, where it is no model."""
    picked = {
        metric.lower(): picked_line(book, metric.lower(), address, options.sheet)
        for metric, address in options.cells.items()
    }
    lines = candidate_lines(book, subject, options.sheet, list(picked.values()))
    if not lines and not picked:
        return [], []
    chosen = {metric: Choice([Series.of(line)]) for metric, line in picked.items()}
    if "eps" not in chosen:
        chosen["eps"] = choose_eps(lines)
    if "revenue" not in chosen:
        chosen["revenue"] = choose_revenue(lines, chosen["eps"].series)
    every = [series for choice in chosen.values() for series in choice.series]
    if unsaved := [line for series in every for line in series.lines if line.is_unsaved]:
        raise PanelError(
            f"{book.path}: the row at {unsaved[0]} has formulas without a saved value. "
            "Open the workbook, recalculate and save it."
        )
    unsure = [
        _doubt(metric, choice, [each for each in lines if each.metric == metric])
        for metric, choice in chosen.items()
        if choice.rivals or not any(each.entries for each in choice.series)
    ]
    if not any(each.entries for each in every):
        raise PanelError(
            f"{book.path} has periods across its columns, but gives no figures. " + " ".join(unsure)
        )
    return every, unsure


def _doubt(metric: str, choice: Choice, lines: list[Line]) -> str:
    name = metric_in_words(metric)
    empty = [line for each in choice.series for line in each.lines] or lines
    if choice.rivals:
        which = f"A further {name}" if choice.series else name[0].upper() + name[1:]
        problem = f"{which} was not read. It may be at {' or '.join(map(str, choice.rivals[:8]))}."
        example = choice.rivals[0].address
    elif empty and not empty[0].header.columns:
        return f"The periods above {empty[0]} were not understood. Head them as 1Q25 or FY25."
    elif empty:
        return f"The {name} row at {empty[0]} has no figures."
    else:
        problem, example = f"No {name} row was found.", "Model!B32"
    line = f"cells = {{ {metric} = {json.dumps(example, ensure_ascii=False)} }}"
    return f"{problem} To pick a row, give its label's cell in the desk file: {line}"
