"""A panel in, model rows and their card out."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from anchored.base.columns import Column, row_count
from anchored.base.errors import AnchoredError, PanelError
from anchored.base.files import user_path
from anchored.base.wording import check_choice, counted, option
from anchored.panel.known.as_of import When
from anchored.panel.read import PanelSource, read_with_options
from anchored.panel.write import write_table
from anchored.research.forecast.analysts import analysts
from anchored.research.forecast.card import model_card
from anchored.research.forecast.history import History
from anchored.research.forecast.learned.methods import direct, learned
from anchored.research.forecast.method import (
    AUDITED,
    FIRST_REPORTED,
    ROLLING,
    TARGETS,
    WINDOW_KINDS,
    Method,
    Request,
)
from anchored.research.forecast.model_rows import model_table
from anchored.research.forecast.ratios.earnings import ratios
from anchored.research.forecast.seasonal import seasonal
from anchored.research.history.events import day_of
from anchored.research.history.facts import FactsSource, read_facts
from anchored.research.history.unusable import count_undated_actuals, describe_undated_actuals
from anchored.rule.sets.catalog import choose_sets
from anchored.saving.guard import check_target, saving

if TYPE_CHECKING:
    import pandas as pd

_TRAINING_OPTIONS = ("facts", "window", "target")
METHODS = {
    "seasonal": Method(seasonal, "needs only past actuals"),
    "direct": Method(direct, "learns from past actuals and facts", _TRAINING_OPTIONS),
    "learned": Method(learned, "corrects consensus", _TRAINING_OPTIONS),
    "analysts": Method(analysts, "weights single analysts' estimates"),
    "ratios": Method(ratios, "projects annual earnings from book value", ("facts", "window")),
}
MAX_SEED = 2**32 - 1


@dataclass(frozen=True, eq=False, repr=False)
class Forecasts:
    _columns: dict[str, Column]
    _zoned: bool
    _inputs: list[Path]
    # What the rows say in `model_kind`.
    kind: str
    # The model card, in Markdown.
    card: str
    # What was left without a forecast, and why.
    notes: list[str]

    def __len__(self) -> int:
        return row_count(self._columns)

    def __repr__(self) -> str:
        return " ".join([f"<{counted(len(self), 'forecast')}>", *self.notes])

    @property
    def metrics_without_a_set(self) -> list[str]:
        """Those for which no default set takes this kind of model."""
        sets = [each for each in choose_sets() if each.scope.model in (None, self.kind)]
        covered = {metric for each in sets for metric in each.metrics or ()}
        return sorted(set(self._columns["metric"].tolist()) - covered)

    def to_frame(self) -> "pd.DataFrame":
        from anchored.panel.sources.frames import to_frame

        return to_frame(self._columns, self._zoned)

    def save(self, path: Path | str, *, overwrite: bool = False) -> None:
        """Write the rows as CSV, TSV or Parquet, and the card beside them."""
        rows = user_path(path)
        for target in (rows, card_path(rows)):
            check_target(target, self._inputs, overwrite=overwrite)
        # The card goes to disk first, and takes its place only once the rows have taken theirs.
        with saving(card_path(rows), overwrite=True) as card:
            card.write(self.card.encode(errors="replace"))
            card.flush()
            write_table(self._columns, rows, self._zoned, overwrite=overwrite)


def card_path(forecasts: Path) -> Path:
    return forecasts.with_name(f"{forecasts.name}.card.md")


def forecast(
    panel: PanelSource,
    method: str,
    start: When,
    *,
    facts: "FactsSource | None" = None,
    seed: int = 0,
    window: str = ROLLING,
    target: str = FIRST_REPORTED,
    **reading: Any,
) -> Forecasts:
    """Forecasts stamped from the day `start` on, each made from what was known by its stamp.

    A method that trains does so on a "rolling" or an "expanding" `window`, and its `target` is
    the "first-reported" or the "audited" actual. Further arguments are those of `read_panel`.
    """
    check_choice("method", method, METHODS)
    check_choice("window", window, WINDOW_KINDS)
    check_choice("target", target, TARGETS)
    given = {"facts": facts is not None, "window": window != ROLLING, "target": target == AUDITED}
    for name in _TRAINING_OPTIONS:
        if given[name] and name not in METHODS[method].options:
            raise AnchoredError(
                f"The {method} forecast has no use for {option(name)}. Leave that out."
            )
    request = request_of(panel, start, facts, seed, **reading)
    request = request._replace(window=window, target=target)
    count = count_undated_actuals(request.panel, request.history.reported)
    undated = describe_undated_actuals(count)
    try:
        made = METHODS[method].make(request)
    except PanelError as error:
        raise PanelError(" ".join([*undated, str(error)])) from error
    made = made._replace(notes=[*made.notes, *undated])
    # A set that was fitted to first reports must not pass for one that suits audited figures.
    kind = f"{method}_{AUDITED}" if target == AUDITED else method
    table = model_table(request.panel, made.rows, kind)
    card = model_card(kind, request, made, row_count(table))
    return Forecasts(table, bool(request.panel.zoned), request.files, kind, card, list(made.notes))


def request_of(
    panel: PanelSource,
    start: When,
    facts: "FactsSource | None",
    seed: int,
    **reading: Any,
) -> Request:
    if not 0 <= seed <= MAX_SEED:
        raise AnchoredError(f"The seed is from 0 to {MAX_SEED:,}, not {seed}.")
    moment = np.datetime64(day_of(start, "start"), "us")
    whole, options = read_with_options(panel, **reading)
    known = None if facts is None else read_facts(facts, whole, options)
    return Request(History(whole), moment, known, seed)
