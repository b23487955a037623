"""A folder in which to try everything: an invented desk, and what Anchored makes of it."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from anchored.base.errors import AnchoredError
from anchored.base.files import replacing
from anchored.ledger.record import record
from anchored.panel.read import read_panel
from anchored.panel.settings.named_cells import Settings
from anchored.panel.write import write_table
from anchored.publish import publish
from anchored.refresh.closed import refresh
from anchored.reports.audit.export import write_audit
from anchored.reports.invented import long_tables
from anchored.reports.invented.companies import SAMPLE_AS_OF, SAMPLE_NOTICE, covered_companies
from anchored.reports.invented.model_workbook import write_model
from anchored.reports.invented.street import forecasts_csv, street_csv
from anchored.reports.preview.coming import Preview, preview_with
from anchored.reports.preview.workbook import write_preview
from anchored.reports.template import write_template

FILES = {
    "preview.xlsx": "the coming reports, with a page on each company: open this first",
    "models": "an analyst's twelve company models",
    "street.csv": "consensus, report dates and past results, as a vendor exports them",
    "desk.ledger": "three months of weekly records: what was seen, and what was published",
    "desk.toml": "the desk file, which names those three",
    "panel.csv": "this season and seven years of history, to fit and backtest on",
    "publication.csv": "the season's anchored estimates",
    "season.xlsx": "the same in a workbook that refreshes",
    "audit.xlsx": "the same in a workbook that a client can check",
    "refusals.csv": "a sample of every reason for refusing a row",
    "facts.csv": "prices and market values",
    "returns.csv": "announcement returns",
}
NEXT_COMMANDS = (
    f"preview desk.toml --as-of {SAMPLE_AS_OF:%Y-%m-%d} --days 7 --out week.xlsx",
    "review desk.toml",
    "backtest panel.csv",
)

_README = "ABOUT-THIS-DEMO.txt"
_PREVIEW_DAYS, _WEEKS_RECORDED = 14, 13
_DESK_FILE = f"""\
# {SAMPLE_NOTICE}
ledger = "desk.ledger"

[[inputs]]
path = "models/*.xlsx"

[[inputs]]
path = "street.csv"
units = "millions"
currency = "USD"
"""


def write_demo(folder: Path) -> tuple[Preview, list[str]]:
    """Gives the preview, and the files that were there already. None is ever overwritten."""
    kept = [name for name in FILES if (folder / name).exists()]
    if kept and not (folder / _README).exists():
        raise AnchoredError(f"{folder} has a {kept[0]} of its own. Name another folder.")
    folder.mkdir(parents=True, exist_ok=True)

    def write(name: str, writer: Callable[[Path], object]) -> None:
        if not (folder / name).exists():
            writer(folder / name)

    write(_README, partial(_write_text, _readme()))
    (folder / "models").mkdir(exist_ok=True)
    for company in covered_companies():
        write(f"models/{company.ticker} model.xlsx", partial(write_model, company))
    write("street.csv", partial(_write_text, street_csv(SAMPLE_AS_OF)))
    write("desk.toml", partial(_write_text, _DESK_FILE))
    write("desk.ledger", _write_ledger)
    preview = preview_with(read_panel(folder / "desk.toml"), Settings(SAMPLE_AS_OF), _PREVIEW_DAYS)
    write("preview.xlsx", partial(write_preview, preview, notice=SAMPLE_NOTICE))

    write("panel.csv", lambda path: write_table(long_tables.sample_panel(), path))
    write("refusals.csv", lambda path: write_table(long_tables.refusals_panel(), path))
    write("facts.csv", lambda path: write_table(long_tables.sample_facts(), path))
    write("returns.csv", lambda path: write_table(long_tables.sample_returns(), path))
    publication = publish(read_panel(folder / "panel.csv"), SAMPLE_AS_OF)
    write("publication.csv", partial(write_table, publication.columns))
    write("season.xlsx", _write_season)
    write("audit.xlsx", partial(write_audit, publication))
    return preview, kept


def _readme() -> str:
    lines = [
        f"{SAMPLE_NOTICE} It is the morning of {SAMPLE_AS_OF:%Y-%m-%d}.",
        "",
        *(f"{name}: {what}" for name, what in FILES.items()),
        "",
        "In this folder, try:",
        *(f"anchored {command}" for command in NEXT_COMMANDS),
    ]
    return "\n".join(lines) + "\n"


def _write_text(text: str, path: Path) -> None:
    with replacing(path) as stream:
        stream.write(text.encode())


def _write_ledger(path: Path) -> None:
    """Made in a folder of its own, so that a run that is stopped leaves no short ledger."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        _write_text(_DESK_FILE.replace("models/*.xlsx", "models.csv"), folder / "desk.toml")
        for weeks in range(_WEEKS_RECORDED, 0, -1):
            morning = SAMPLE_AS_OF - timedelta(weeks=weeks)
            _write_text(forecasts_csv(morning), folder / "models.csv")
            _write_text(street_csv(morning), folder / "street.csv")
            record(folder / "desk.toml", as_of=morning)
        with replacing(path) as stream:
            stream.write((folder / path.name).read_bytes())


def _write_season(path: Path) -> None:
    panel = long_tables.sample_panel(history=False)
    write_template(path, panel, SAMPLE_AS_OF, SAMPLE_NOTICE, opens_on_results=True)
    refresh(path)
