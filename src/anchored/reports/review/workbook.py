"""A review as a workbook: the verdict, each company, and each event."""

from pathlib import Path

from anchored.reports.review import tables
from anchored.reports.review.events_page import events_page
from anchored.reports.review.result import Review
from anchored.sheets import theme
from anchored.sheets.charts import Chart
from anchored.sheets.pages import NOTE, Page, save_pages
from anchored.sheets.report_page import add_report_table, add_verdict, report_widths

_TITLE = "Earnings review"
_COLOURS = {"Street": theme.SILVER, "Model": theme.AMBER, "Anchored": theme.NAVY}


def write_review(review: Review, out: Path, *, overwrite: bool = False) -> None:
    pages = [_front_page(review)]
    if review.events:
        table = tables.company_table(review)
        pages.append(page := Page("Companies", report_widths([table])))
        page.heading_row = add_report_table(page, table).top
    if len(review._columns["subject"]):
        pages.append(events_page(review))
    save_pages(out, _TITLE, pages, overwrite=overwrite, inputs=review.files)


def _front_page(review: Review) -> Page:
    page = Page("Review", [24, *[13] * 6], one_page=True)
    scope = tables.describe_scope(review) if review.events else ""
    add_verdict(page, _TITLE, scope, review.summary)
    if review.events:
        add_report_table(page, tables.overall_table(review))
        table = add_report_table(page, tables.metric_table(review))
        bars = table.series(_COLOURS)
        page.add_charts(Chart("Mean error", table.labels, bars, y_limits=(0, None)))
    if review.notes:
        page.add_section("Notes")
    for paragraph in review.notes:
        page.add_paragraph(paragraph)
    page.add_paragraph(f"From {review.ledger.name}, with the digest {review.digest}.", NOTE)
    return page
