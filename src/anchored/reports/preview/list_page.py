"""The preview's first sheet: the coming reports, day by day."""

from collections.abc import Iterator, Mapping
from itertools import groupby

from anchored.base.wording import counted
from anchored.reports.preview import cells, sentences
from anchored.reports.preview.coming import ComingReport, Preview
from anchored.reports.preview.figures import MIN_REPORTS, MetricPreview, PublishedRow
from anchored.reports.words import as_of_title, period_title, weekday_title
from anchored.sheets import theme
from anchored.sheets.pages import CALLOUT, LABEL, NOTE, Page, PageCells, cell

LIST_SHEET = "Coming reports"

_NAME_HEADERS = ("Company", "Period", "Metric")
_NUMBER_HEADERS = (*cells.GAP_HEADERS, "Times usual surprise", *cells.OUTLOOK_HEADERS)
_NAME_WIDTH, _NUMBER_WIDTH = 19, 13.5
# In characters of a company's name, which are wider than the digits that a width counts.
_LONGEST_NAME, _BOLD_CAPITALS = 30, 1.25
_DAY = LABEL._replace(fill=theme.PALE, middle=True)
_REFUSAL = NOTE._replace(colour=theme.RED, wrap=True, middle=True)
# A gap of this many usual surprises is shaded, and may be named at the top.
_STANDS_OUT, _MOST_NAMED = 2, 3


def list_page(preview: Preview, sheet_of: Mapping[str, str], notice: str) -> Page:
    """`sheet_of` has the sheet of each company that has one."""
    longest = max((len(report.subject) for report in preview.reports), default=0)
    first = max(min(longest, _LONGEST_NAME) * _BOLD_CAPITALS + 3, _NUMBER_WIDTH)
    page = Page(LIST_SHEET, [first, *[_NAME_WIDTH] * 2, *[_NUMBER_WIDTH] * len(_NUMBER_HEADERS)])
    within = "to come" if preview.days is None else f"within {counted(preview.days, 'day')}"
    count, as_of = counted(len(preview.reports), "report"), preview.publication.as_of
    subtitle = f"{count} {within}, as of {as_of_title(as_of)}. {notice}"
    page.add_title("Earnings preview", subtitle.strip())
    if not preview.reports:
        return page
    page.add_paragraph(_standing_out(preview), CALLOUT)
    page.add()
    page.heading_row = page.next_row
    page.add_heading(*_NAME_HEADERS, *_NUMBER_HEADERS, numeric=_NUMBER_HEADERS)
    is_any_dated = any(report.day for report in preview.reports)
    for day, reports in groupby(preview.reports, lambda report: report.day):
        if is_any_dated:
            page.add_paragraph(weekday_title(day) if day else "No date yet", _DAY)
        for report in reports:
            if report.subject in sheet_of:
                # LibreOffice does not wrap a link, so a long name leaves its link to the period.
                column = 1 + (len(report.subject) > _LONGEST_NAME)
                page.links[page.next_row, column] = sheet_of[report.subject]
            _add_report(page, report)
    page.add()
    for note in _footnotes(preview, len(sheet_of)):
        page.add_paragraph(note, NOTE)
    return page


def _add_report(page: Page, report: ComingReport) -> None:
    blank, metrics = cell(""), report.listed_metrics
    rows = [[blank, blank, *_figures(metric)] for metric in metrics]
    rows[0][:2] = cell(report.subject, cells.NAME), cell(period_title(report.period), cells.TEXT)
    refusals = [sentences.refusal(each.row) for each in metrics if each.needs_explaining]
    if refusals:
        note = cell(" ".join(refusals), _REFUSAL)
        page.spans[page.next_row + len(rows)] = len(_NAME_HEADERS)
        rows.append([blank, blank, note, *[blank] * len(_NUMBER_HEADERS)])
    rows[-1] = [each._replace(look=each.look._replace(ruled=True)) for each in rows[-1]]
    for row in rows:
        page.add(*row)


def _figures(metric: MetricPreview) -> list[PageCells]:
    row, times = metric.row, metric.times_usual
    look = cells.NUMBER
    if row.eligible and abs(times) >= _STANDS_OUT:
        colour, fill = (theme.GREEN, theme.PALE_GREEN) if times > 0 else (theme.RED, theme.PALE_RED)
        look = cells.NUMBER._replace(bold=True, colour=colour, fill=fill)
    mark = '"\N{MULTIPLICATION SIGN}' + ('"_*' if metric.has_record else '*"')
    return [
        cell(metric.title, cells.TEXT),
        *cells.gap_cells(row),
        cells.number_cell(times, f"+0.0{mark};-0.0{mark};0.0{mark}", look),
        *cells.outlook_cells(metric),
    ]


def _standing_out(preview: Preview) -> str:
    boldest = (report.boldest.row for report in preview.boldest_first)
    rows = [row for row in boldest if row.eligible and row.consensus_gap]
    if not rows:
        return _likeliest_to_beat([report.metrics[0].row for report in preview.reports])
    named = [f"{row.subject} ({row.title} {row.consensus_gap:+.1%})" for row in rows[:_MOST_NAMED]]
    return f"Furthest from the Street, against the usual surprise: {', '.join(named)}."


def _likeliest_to_beat(rows: list[PublishedRow]) -> str:
    rows = sorted((e for e in rows if e.beat_probability >= 0), key=lambda e: -e.beat_probability)
    named = [
        f"{row.subject} ({row.title}, {row.beat_probability:.0%})" for row in rows[:_MOST_NAMED]
    ]
    return f"Likeliest to beat: {', '.join(named)}." if named else "No report could be anchored."


def _footnotes(preview: Preview, pages: int) -> Iterator[str]:
    metrics = preview.listed_metrics
    usual = (
        "Reports are ranked by their widest gap between model and Street, in usual surprises: "
        "the median size of the company's last twelve, beats and misses alike."
    )
    if not all(each.has_record for each in metrics):
        usual += f" * With fewer than {MIN_REPORTS} on file, a wide default stands in."
    yield usual
    yield sentences.method_note(metrics)
    if pages < len(preview.reports):
        yield f"The {pages:,} companies that are furthest from the Street have a page each."
