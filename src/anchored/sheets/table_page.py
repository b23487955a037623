"""A page that is one long table, under its fields' own names."""

from collections.abc import Sequence

from anchored.base.columns import Table
from anchored.sheets import theme
from anchored.sheets.pages import Look, Page, PageCells
from anchored.xlsx.addresses import Area
from anchored.xlsx.edit.sheet.cell_xml import check_fits

# What a reader looks for first, where the user has chosen no fields.
MAIN_FIELDS = ("anchored_level", "consensus", "expected_surprise", "model", "consensus_gap")

_KEYS = ("subject", "metric", "period")
# Longer texts wrap, so that the page prints large enough to read.
_WIDEST = 42
_REASON, _EXPLANATION = "eligibility_reason", "explanation"


def in_reading_order(columns: Table, results: Sequence[str]) -> tuple[Table, range]:
    """A publication with its results first and its refusals last, and the columns in between."""
    last = [name for name in (_REASON, _EXPLANATION) if name in columns]
    first = [*_KEYS, *(name for name in results if name not in last)]
    details = [name for name in columns if name not in first + last]
    ordered = {name: columns[name] for name in first + details + last}
    return ordered, range(len(first) + 1, len(first) + len(details) + 1)


def table_page(name: str, table: Table, zoned: bool = False) -> Page:
    """`zoned` says that the moments are UTC instants. A refused row is shown in red."""
    layouts = theme.lay_out(table, zoned)
    page = Page(name, [min(each.width, _WIDEST) for each in layouts], key_columns=theme.KEY_COLUMNS)
    looks = {e.header: Look.of(e.style)._replace(wrap=e.width > _WIDEST) for e in layouts}
    page.add_columns({header: PageCells(table[header], look) for header, look in looks.items()})
    check_fits(page.area)
    if _REASON in table:
        rows = Area(2, 1, max(page.area.bottom, 2), len(table))
        test = theme.refusal_test(list(table).index(_REASON) + 1, rows.top)
        page.highlights.append((rows, test, theme.REFUSED))
    return page
