"""The backtest: history replayed through the gate and the rule, and then scored."""

import os
import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from anchored.base import progress
from anchored.base.columns import DAY, Column, Floats, Integers, Labels
from anchored.base.errors import AnchoredError
from anchored.base.files import check_not_an_input, user_path
from anchored.base.json_text import json_text
from anchored.base.wording import check_choice, option
from anchored.ledger.record import with_history
from anchored.panel.known.as_of import When
from anchored.panel.model import Panel, paths_of
from anchored.panel.read import PanelSource, read_with_options
from anchored.panel.settings.files import sets_for
from anchored.panel.write import write_table
from anchored.research.history.events import day_of, leads_of, span_of, year_of
from anchored.research.history.facts import FactsSource, read_facts
from anchored.research.history.pricing import size_quintile, with_prices
from anchored.research.history.units import describe_dominant_event
from anchored.research.scoring.calibration import Calibration, calibrate
from anchored.research.scoring.model_alone import ModelScore
from anchored.research.scoring.outcomes import FORECASTS, Outcomes
from anchored.research.scoring.replay import Coverage, Replay, replay
from anchored.research.scoring.run_record import Run
from anchored.research.scoring.scores import Score, score, score_twice, summarise
from anchored.research.scoring.uncertainty import ChanceBin, reliability
from anchored.research.scoring.walk_forward import REFIT_MONTHS, Refit
from anchored.rule.gate import REASON_NAMES
from anchored.rule.posterior.update import Posterior
from anchored.rule.sets.catalog import SetNames, choose_sets
from anchored.rule.sets.parameters import ParameterSet

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1


@dataclass(frozen=True, eq=False, repr=False)
class Backtest:
    # On the events that pass the gate, and on all, where consensus stands in for a refusal.
    overall: Score
    all_events: Score
    # By metric, year, size_quintile and lead_days, then by the group's name.
    by: dict[str, dict[str, Score]]
    # Where a model has no consensus or no set. It may be all that could be scored.
    model_alone: list[ModelScore]
    coverage: Coverage
    calibration: Calibration
    reliability: list[ChanceBin]
    # The first day and the last.
    announced: tuple[date, date]
    # Those that cover a scored event.
    sets: tuple[ParameterSet, ...]
    # Empty unless the sets were refitted as time advanced.
    refits: list[Refit]
    lead_days: list[float]
    min_price: float
    # Why prices cover fewer events than were scored. Empty without facts.
    unpriced: dict[str, int]
    # The verdicts and the cuts in error, in paragraphs.
    summary: list[str]
    run: Run
    # The events after the training window, refused ones too.
    outcomes: Outcomes
    panel: Panel
    files: list[Path]

    def __repr__(self) -> str:
        return "\n\n".join(textwrap.fill(each, 100) for each in self.summary)

    def to_json(self) -> str:
        document = {
            "format": FORMAT,
            **vars(self.overall),
            "summary": self.summary,
            "all_events": self.all_events,
            "model_alone": self.model_alone,
            "first_announced": self.announced[0],
            "last_announced": self.announced[1],
            "sets": {each.version: each.sha256 for each in self.sets},
            "coverage": self.coverage,
            "lead_days": self.lead_days,
            "min_price": self.min_price,
            "unpriced": self.unpriced,
            "calibration": self.calibration,
            "reliability": self.reliability,
            "run": self.run,
            "refits": self.refits,
            "by": self.by,
        }
        return json_text(document)

    def to_frame(self) -> "pd.DataFrame":
        """A row for each forecast, and a column for each measure."""
        import pandas as pd

        return pd.DataFrame.from_dict(self.overall.forecasts, orient="index")

    def event_table(self) -> "pd.DataFrame":
        """One row for each event and lead, from which every figure can be recomputed."""
        from anchored.panel.sources.frames import to_frame

        return to_frame(self._event_columns(), bool(self.panel.zoned))

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the scorecard."""
        from anchored.research.scorecard import write_scorecard

        write_scorecard(self, path, overwrite=overwrite)

    def save_events(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the event table as CSV, TSV or Parquet."""
        target = user_path(path)
        check_not_an_input(target, self.files)
        write_table(self._event_columns(), target, bool(self.panel.zoned), overwrite=overwrite)

    def _event_columns(self) -> dict[str, Column]:
        rows = self.outcomes
        rivals = [name for name in FORECASTS if name != "posterior"]
        named = ["actual", "expected_surprise", *rivals, "price", "market_cap", "periods_per_year"]
        return {
            **self.panel.keys.take(rows.key)._asdict(),
            "as_of": rows.as_of,
            "announced": rows.announced,
            "eligibility_reason": Labels(rows.reason, REASON_NAMES),
            **{name: getattr(rows, name) for name in (*named, *Posterior._fields)},
        }


def backtest(
    panel: PanelSource,
    params: SetNames = None,
    *,
    facts: "FactsSource | None" = None,
    lead_days: float | Iterable[float] = 0,
    walk_forward: str | bool = False,
    start: When | None = None,
    through: When | None = None,
    min_price: float = 0,
    priced: str | Sequence[str] | None = None,
    **reading: Any,
) -> Backtest:
    """Score each set on the events after its training window, against its rivals.

    `walk_forward` refits each "month", "quarter" (as does True) or "year", and the sets then give
    only their metrics and limits. `start` and `through` bound the days of announcement. `priced`
    names the metrics that price deflates, by default those that are per share. Further
    arguments are those of `read_panel`, and hold for the facts too.
    """
    named = sets_for(panel, params)
    priced = [priced] if isinstance(priced, str) else priced
    months, leads = _refit_months(walk_forward), leads_of(lead_days)
    first = date.min if start is None else day_of(start, "start")
    last = date.max if through is None else day_of(through, "through")
    if facts is None and (min_price or priced):
        raise AnchoredError(
            f"A minimum price and priced metrics need prices. Give {option('facts')} too."
        )
    read, read_options = read_with_options(panel, **reading)
    whole = with_history(read)
    sets, origins = choose_sets(named or whole.desk.params), list(whole.origins)

    replayed = replay(whole, sets, leads, months, first, last)
    outcomes, unpriced = replayed.outcomes, dict[str, int]()
    if facts is not None:
        known = read_facts(facts, whole, read_options)
        origins.append(known.origin)
        outcomes, unpriced = with_prices(outcomes, known, whole, min_price, priced)

    progress.report(f"Scoring {replayed.coverage.scored:,} events")
    scored = outcomes.take(outcomes.scored)
    overall, all_events = score_twice(outcomes)
    days = span_of(scored.announced) if overall.events else replayed.model_alone[0].announced
    options = {
        "walk_forward": months and walk_forward,
        "lead_days": any(leads) and ",".join(f"{each:g}" for each in leads),
        "start": start is not None and first,
        "through": through is not None and last,
        "min_price": min_price,
        "priced": priced and ",".join(priced),
    }
    return Backtest(
        overall=overall,
        all_events=all_events,
        by=_breakdowns(scored, overall, whole.keys.metric.texts),
        model_alone=replayed.model_alone,
        coverage=replayed.coverage,
        calibration=calibrate(scored.actual, scored.forecast(overall.judged), scored.consensus),
        reliability=reliability(scored.actual, scored.beat_probability, scored.consensus),
        announced=days,
        sets=replayed.sets,
        refits=replayed.refits,
        lead_days=leads,
        min_price=min_price,
        unpriced=unpriced,
        summary=_summary(overall, all_events, replayed),
        run=Run.of(replayed, origins, options),
        outcomes=outcomes,
        panel=whole,
        files=paths_of(origins),
    )


def _refit_months(walk_forward: str | bool) -> int:
    if isinstance(walk_forward, bool):
        return REFIT_MONTHS["quarter"] * walk_forward
    check_choice("walk_forward", walk_forward, REFIT_MONTHS)
    return REFIT_MONTHS[walk_forward]


def _summary(overall: Score, all_events: Score, replayed: Replay) -> list[str]:
    notes, paragraphs = list(replayed.notes), []
    if overall.events:
        notes += describe_dominant_event(replayed.events)
        paragraphs = summarise(overall, all_events)
    paragraphs += [str(each) for each in replayed.model_alone if each.gain or not overall.events]
    over_the_beat = overall.verdict.gain_over.get("customary_beat")
    loses_to_the_beat = overall.judged == "anchored" and over_the_beat and over_the_beat.high < 0
    if loses_to_the_beat and not replayed.refits:
        notes.append("The set's weights do not suit this model. `anchored fit` fits some that do.")
    return [*paragraphs, " ".join(notes)] if notes else paragraphs


def _breakdowns(
    scored: Outcomes, overall: Score, metrics: Sequence[str]
) -> dict[str, dict[str, Score]]:
    def by(labels: Integers | Floats, name: Callable[[float], str]) -> dict[str, Score]:
        if len(labels) and (labels == labels[0]).all():
            return {name(labels[0]): overall}
        return {name(label): score(group) for label, group in scored.split(labels)}

    number = "{:g}".format
    return {
        "metric": by(scored.metric, lambda code: metrics[int(code)]),
        "year": by(year_of(scored.announced), number),
        "size_quintile": by(size_quintile(scored), number),
        "lead_days": by((scored.announced - scored.as_of) / DAY, number),
    }
