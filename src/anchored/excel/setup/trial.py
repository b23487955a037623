"""The doctor's checks in an Excel of its own. The user's workbooks are not touched."""

import math
import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from anchored.base.errors import AnchoredError
from anchored.excel.addin import ADDIN_NAME, REINSTALL
from anchored.excel.automation import quit_excel, run_macro, xlwings
from anchored.excel.functions.signatures import PROOF_LEDGER, Proof
from anchored.excel.log import log_path
from anchored.excel.ribbon.live import LiveBook
from anchored.excel.ribbon.outcome import DONE, FAILED
from anchored.excel.setup import install
from anchored.ledger.record import record
from anchored.xlsx.addresses import WHOLE_SHEET, Area, Place, cell_name
from anchored.xlsx.read.book import Book

# A wheel carries the example model beside this module. A checkout keeps it in `workbooks/`.
_PACKAGED = Path(__file__).with_name("model.xlsx")
EXAMPLE_MODEL = (
    _PACKAGED if _PACKAGED.exists() else Path(__file__).parents[4] / "workbooks" / "model.xlsx"
)

# A program's Excel runs all macros until it is told to obey the Trust Center
# (Microsoft's VBA reference, Application.AutomationSecurity).
_OBEY_THE_TRUST_CENTER = 2
_POLL_SECONDS = 0.5
_RIBBON_SECONDS, _PYTHON_SECONDS = 10, 120
_DEFENDER = (
    "If the Python step passed, ask IT whether Microsoft Defender's rules 'Block all Office "
    "applications from creating child processes' or 'Block Win32 API calls from Office macros' "
    "are on."
)
_SEND_REPORT = "Run `anchored addin doctor --report report.txt`, and send us that file."

_PANEL = [
    ["subject", "metric", "model", "consensus"],
    ["'0700", "eps", 1.1, 1],
    ["WIDE", "eps", 9, 1],
]
# By hand from eps-v1: a gap of 0.1 gives a surprise of 0.0319 + 0.0976 * 0.1 = 0.04166.
_PUBLISHED = {"subject": "0700", "eligibility_reason": "eligible", "expected_surprise": 0.04166}


class Trial:
    def __init__(self, platform: str, closing: ExitStack) -> None:
        self._platform, self._closing = platform, closing
        # Made first and so removed last, once Excel has let go of what is in it.
        self._folder = closing.enter_context(
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        )

    def start(self) -> str:
        try:
            # In view, so that it has a ribbon, and so that no question of Excel's waits unseen.
            self._app = xlwings.App(visible=True, add_book=False)
        except Exception as error:
            raise AnchoredError(f"it did not start ({error}). Install desktop Excel.") from error
        self._closing.callback(quit_excel, self._app, on_mac=self._platform == install.MAC)
        self._book = self._app.books.add()
        self._book.sheets[0].name = "Panel"
        self._book.sheets[0].range("A1").value = _PANEL
        return f"version {self._app.version} started"

    def load_from_startup_folder(self) -> str:
        """An Excel for Windows that a program starts skips the folder, so this does its part."""
        addin = Path(self._app.startup_path, ADDIN_NAME)
        if not (addin.exists() and install.is_current(addin, self._platform)):
            raise AnchoredError(
                f"Excel starts add-ins from another folder. Close Excel, and run: "
                f'anchored addin build --overwrite --out "{addin}"'
            )
        self._app.api.AutomationSecurity = _OBEY_THE_TRUST_CENTER
        self._app.books.open(str(addin), read_only=True)
        return f"Excel loads {addin}"

    def macros(self) -> str:
        try:
            run_macro(self._app, "AnchoredOutcome")
        except Exception as error:
            where = "Excel > Settings > Security, allow macros."
            if self._platform == install.WINDOWS:
                where = (
                    "the Trust Center, allow trusted locations, and allow add-ins that are not "
                    f"signed. {_DEFENDER}"
                )
            raise AnchoredError(f"Excel does not run the add-in's macros. In {where}") from error
        return "they run"

    def ribbon(self) -> str:
        if not _awaited(lambda: run_macro(self._app, "AnchoredHasRibbon"), _RIBBON_SECONDS):
            raise AnchoredError(
                "Excel did not load the Anchored tab. Until it does, press Alt+F8 and type "
                f"AnchoredRefresh. {_SEND_REPORT}"
            )
        return "Excel accepted the Anchored tab"

    def connection(self) -> str:
        remedy = _DEFENDER
        if self._platform == install.MAC:
            remedy = "Allow control of Excel in System Settings > Privacy & Security > Automation."
        return self._act("about", remedy).partition("\n")[0] + " answers"

    def function(self, proof: Proof) -> str:
        (found,) = self._results(self._with_ledger(proof.formula), rows=1)
        return f"{proof.formula} gives {_matching(found, proof.gives)}"

    def spill(self) -> str:
        if self._results("=C2:C3", rows=2)[1] is None:
            return "this Excel has none, so enter a formula on ranges with Ctrl+Shift+Enter"
        found = self._results("=CONSENSUS_GAP(C2:C3,D2:D3)", rows=2)
        return "one formula gives " + " and ".join(map(_matching, found, (0.1, 8.0)))

    def refresh(self) -> str:
        book = LiveBook(self._book)
        book.step("add sheet", "Settings")
        chosen_set = self._book.sheets["Settings"].range("A1")
        chosen_set.value, chosen_set.name = "eps-v1", "Anchored_Params"
        self._act("refresh", _SEND_REPORT)
        published = book.used("Publication")
        assert published is not None
        headers, first, *_ = book.read(published)
        row = dict(zip(headers, first, strict=True))
        return ", ".join(_matching(row[name], wanted) for name, wanted in _PUBLISHED.items())

    def model(self) -> str:
        """The example workbook, calculated afresh, must show what it was saved with."""
        copy = shutil.copyfile(EXAMPLE_MODEL, Path(self._folder, "Anchored model.xlsx"))
        opened = LiveBook(self._app.books.open(str(copy)))
        self._app.api.CalculateFull()
        saved = Book.open(EXAMPLE_MODEL)
        count = 0
        for sheet in saved.sheets:
            wanted = saved.cells(sheet).values(WHOLE_SHEET)
            rows, columns = zip(*wanted, strict=True)
            shown = opened.read(Place(sheet.name, Area(1, 1, max(rows), max(columns))))
            for (row, column), value in wanted.items():
                found = shown[row - 1][column - 1]
                where = f" in {sheet.name}!{cell_name(row, column)}"
                _matching("" if found is None else found, value, where)
            count += len(wanted)
        return f"all {count} cells of {EXAMPLE_MODEL.name} are right"

    def _with_ledger(self, formula: str) -> str:
        if PROOF_LEDGER not in formula:
            return formula
        panel, ledger = Path(self._folder, "panel.csv"), Path(self._folder, PROOF_LEDGER)
        panel.write_text("subject,metric,model,consensus\n0700,eps,1.1,1\n")
        record(panel, ledger, params="eps-v1")
        return formula.replace(PROOF_LEDGER, str(ledger))

    def _results(self, formula: str, rows: int) -> list[Any]:
        book, place = LiveBook(self._book), Place("Panel", Area(2, 8, 1 + rows, 8))
        book.step("enter formula", place.sheet, f"{cell_name(2, 8)}/{formula}")
        self._app.calculate()
        found = [cell for (cell,) in book.read(place)]
        book.cells(place).clear_contents()
        return found

    def _act(self, action: str, remedy: str) -> str:
        run_macro(self._app, "AnchoredStart", action)
        outcome = _awaited(lambda: run_macro(self._app, "AnchoredOutcome"), _PYTHON_SECONDS)
        if not outcome:
            raise AnchoredError(f"Python gave no answer. See {log_path()}. {remedy}")
        if not outcome.startswith(DONE):
            raise AnchoredError(
                f'Excel says "{outcome.removeprefix(FAILED)}" See {log_path()}. {remedy}'
            )
        return str(outcome.removeprefix(DONE))


def _awaited(ask: Callable[[], Any], seconds: float) -> Any:
    for _ in range(round(seconds / _POLL_SECONDS)):
        if answer := ask():
            return answer
        time.sleep(_POLL_SECONDS)
    return None


def _matching(found: Any, wanted: object, where: str = "") -> str:
    is_close = type(found) is type(wanted) is float and math.isclose(
        found, wanted, rel_tol=1e-9, abs_tol=1e-12
    )
    if not (is_close or found == wanted):
        raise AnchoredError(
            f"Excel gave {found!r}{where}, not {wanted!r}. {REINSTALL} If that does not help: "
            f"{_SEND_REPORT}"
        )
    return str(wanted)
