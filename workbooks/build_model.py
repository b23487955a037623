"""Write model.xlsx beside this file: python workbooks/build_model.py

It takes XlsxWriter, from the test extra, which can write a formula that spills and its result.
"""

from datetime import datetime
from pathlib import Path

import numpy as np
from xlsxwriter import Workbook

from anchored.excel.caller import Caller
from anchored.excel.functions.call import answer
from anchored.excel.wire import WireCells, plain_cell
from anchored.sheets import theme
from anchored.xlsx.serials import to_serials

MODEL = Path(__file__).with_name("model.xlsx")

QUARTERS = ("2026Q1", "2026Q2", "2026Q3", "2026Q4")
UNITS = np.array([12.4, 13.1, 13.6, 15.2])
PRICE = np.array([98.0, 98.0, 101.0, 101.0])
MARGIN = np.array([0.142, 0.138, 0.150, 0.152])
TAX, SHARES = 0.21, 118.0
REVENUE = UNITS * PRICE
EPS = REVENUE * MARGIN * (1 - TAX) / SHARES
STREET_REVENUE = (1190.0, 1296.0, 1342.0, 1478.0)
STREET_EPS = (1.08, 1.25, 1.31, 1.52)
EARLIER_REVENUE = (1182.0, 1299.0, 1342.0, 1470.0)
EARLIER_EPS = (1.05, 1.27, 1.31, 1.50)
SETS = ("revenue-v2", "eps-v2")
AS_OF, MODEL_DATE, STREET_DATE = to_serials(
    np.array(["2026-04-15", "2026-04-08", "2026-04-13"], "datetime64[us]")
).tolist()

DAY, MONEY = "yyyy-mm-dd", "#,##0.0"
LEVEL = "[>=100]#,##0.0;0.000"
TERMS = ("Customary beat", "From the gap", "From the revision", "Set", "Cause of a refusal")


class Page:
    def __init__(self, book, name):
        self.book, self.sheet = book, book.add_worksheet(name)
        self.sheet.hide_gridlines(2)
        self.sheet.set_column("A:A", 2)
        self.sheet.set_column("B:B", 32)
        self.sheet.fit_to_pages(1, 1)

    def style(self, code="General", **more):
        return self.book.add_format({"num_format": code, "align": "right", **more})

    def title(self, text, note):
        bold = self.style(align="left", bold=True, font_size=18, font_color=f"#{theme.NAVY}")
        self.sheet.write("B2", text, bold)
        self.sheet.write("B3", note, self.style(align="left", font_color=f"#{theme.GREY}"))

    def heading(self, row, text, columns):
        look = {"bold": True, "font_color": f"#{theme.WHITE}", "bg_color": f"#{theme.NAVY}"}
        self.sheet.write(f"B{row}", text, self.style(align="left", **look))
        self.sheet.write_row(f"C{row}", columns, self.style(**look))

    def inputs(self, row, label, values, code="General"):
        look = {"font_color": f"#{theme.INPUT_BLUE}", "bg_color": f"#{theme.PALE_YELLOW}"}
        self.sheet.write(f"B{row}", label)
        self.sheet.write_row(f"C{row}", values, self.style(code, **look))

    def formulas(self, row, label, formula, values, code):
        self.sheet.write(f"B{row}", label)
        for letter, value in zip("CDEF", values, strict=True):
            cell, text = f"{letter}{row}", formula.replace("#", letter)
            self.sheet.write_formula(cell, text, self.style(code, top=1), float(value))

    def spill(self, row, column, formula, rows, style):
        """Rows and columns count from 0 here, as they do in XlsxWriter."""
        corner = row + len(rows) - 1, column + len(rows[0]) - 1
        self.sheet.write_dynamic_array_formula(row, column, *corner, formula, style, rows[0][0])
        for (down, across), value in np.ndenumerate(np.array(rows, object)):
            if down or across:
                self.sheet.write(row + down, column + across, value, style)

    def anchored(self, row, labels, function, cells, calls, code="General", **look):
        """One formula for every column. Its saved result is the add-in's own."""
        self.sheet.write_column(f"B{row}", labels)
        results = [np.ravel(result_of(function, each)) for each in calls]
        rows = np.array(results, object).T.tolist()
        self.spill(row - 1, 2, f"={function}({cells})", rows, self.style(code, **look))


def result_of(function, arguments):
    result = answer(function, arguments, Caller())
    return np.array(result.rows() if isinstance(result, WireCells) else plain_cell(result), object)


def write_forecast(page):
    page.title("Alder Instruments", "An invented company. Change the yellow cells.")
    page.sheet.set_column("C:F", 16)
    page.inputs(5, "As of", [AS_OF], DAY)
    page.inputs(6, "Model last updated", [MODEL_DATE], DAY)
    page.inputs(7, "Consensus read", [STREET_DATE], DAY)
    page.inputs(8, "Next report", QUARTERS[:1])

    page.heading(10, "Our model", QUARTERS)
    page.inputs(11, "Units, millions", UNITS, "0.0")
    page.inputs(12, "Price per unit", PRICE, "0.00")
    page.formulas(13, "Revenue, millions", "=#11*#12", REVENUE, MONEY)
    page.inputs(14, "Pre-tax margin", MARGIN, "0.0%")
    page.inputs(15, "Tax rate", [TAX] * 4, "0.0%")
    page.inputs(16, "Shares, millions", [SHARES] * 4, "0.0")
    page.formulas(17, "EPS", "=#13*#14*(1-#15)/#16", EPS, "0.00")

    page.heading(19, "Consensus", QUARTERS)
    page.inputs(20, "Revenue, millions", STREET_REVENUE, MONEY)
    page.inputs(21, "Revenue, 30 days earlier", EARLIER_REVENUE, MONEY)
    page.inputs(22, "EPS", STREET_EPS, "0.00")
    page.inputs(23, "EPS, 30 days earlier", EARLIER_EPS, "0.00")


def write_gaps(page):
    page.heading(25, "Our gap to consensus", QUARTERS)
    for row, label, cells, ours, theirs in (
        (26, "Revenue", "C13:F13,C20:F20", REVENUE, STREET_REVENUE),
        (27, "EPS", "C17:F17,C22:F22", EPS, STREET_EPS),
    ):
        pairs = list(zip(ours.tolist(), theirs, strict=True))
        page.anchored(row, [label], "CONSENSUS_GAP", cells, pairs, theme.PERCENT)


def write_next_report(page):
    """The shipped sets cover the next report alone, so no later quarter is anchored."""
    page.heading(29, "The next report", ("Revenue", "EPS"))
    revenue = (float(REVENUE[0]), STREET_REVENUE[0], EARLIER_REVENUE[0])
    eps = (float(EPS[0]), STREET_EPS[0], EARLIER_EPS[0])
    page.sheet.write_column("B30", ("Our model", "Consensus", "Consensus, 30 days earlier"))
    for letter, rows, values in (("C", (13, 20, 21), revenue), ("D", (17, 22, 23), eps)):
        for row, (source, value) in enumerate(zip(rows, values, strict=True), 30):
            formula = f"=INDEX(C{source}:F{source},MATCH(C8,C10:F10,0))"
            page.sheet.write_formula(f"{letter}{row}", formula, page.style(LEVEL), value)
    page.inputs(33, "Set", SETS)

    cells = "C30:D30,C31:D31,C32:D32,C33:D33,C5,C6,C7"
    dates = (AS_OF, MODEL_DATE, STREET_DATE)
    calls = [(*levels, name, *dates) for levels, name in zip((revenue, eps), SETS, strict=True)]
    page.anchored(34, ["Eligibility"], "ELIGIBILITY", cells, calls)
    page.anchored(35, ["Expected surprise"], "ANCHORED_SURPRISE", cells, calls, theme.PERCENT)
    page.anchored(36, ["Anchored estimate"], "ANCHORED_LEVEL", cells, calls, LEVEL, bold=True)

    page.heading(38, "The surprise, explained", ("Revenue", "EPS"))
    page.anchored(39, TERMS, "ANCHORED_EXPLAIN", cells, calls, theme.PERCENT, text_wrap=True)
    note = "These sets were fitted for the next report, so later quarters show only their gap."
    page.sheet.write("B45", note, page.style(align="left", font_color=f"#{theme.GREY}"))


def write_sets(page):
    page.title("The sets", "One formula spills this table.")
    page.sheet.set_column("C:D", 36)
    rows = result_of("ANCHORED_PARAMS", [",".join(SETS)]).tolist()
    look = page.style(align="left", valign="top", text_wrap=True)
    page.spill(4, 1, "=ANCHORED_PARAMS(Model!C33:D33)", rows, look)


def build(path):
    with Workbook(path) as book:
        book.set_properties({"author": "Anchored", "created": datetime(2026, 4, 15)})
        page = Page(book, "Model")
        write_forecast(page)
        write_gaps(page)
        write_next_report(page)
        write_sets(Page(book, "Sets"))


if __name__ == "__main__":
    build(MODEL)
