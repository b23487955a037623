"""What a preview says of one metric: the publication's row, the record and consensus' path."""

import math
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np

from anchored.base.columns import Floats
from anchored.panel.known.as_of import on_clock
from anchored.panel.known.point_in_time import NO_OBSERVATION
from anchored.panel.known.track_record import track_record
from anchored.publish import Publication
from anchored.reports.preview.looking_back import consensus_paths, earlier_results
from anchored.reports.words import Precision, metric_title
from anchored.rule.gate import REASON_NAMES, Reason
from anchored.rule.posterior.constants import FLOOR_TICKS, PosteriorConstants
from anchored.rule.posterior.past import PastReports, at_todays_size, record_facts
from anchored.rule.sets.metric_names import usual_metric
from anchored.rule.sets.parameters import of_each_row

# With fewer, a company's usual surprise is the starting spread of its set.
MIN_REPORTS = 4
# A wider gap is a slip of units or a consensus near zero, and says nothing as a percentage.
WIDEST_GAP = 9.995
NOT_MEANINGFUL = "n.m."

_SCALES = {1e3: "k", 1e6: "m", 1e9: "bn"}
_COMPARABLE = (REASON_NAMES[Reason.ELIGIBLE], REASON_NAMES[Reason.NO_PARAMETERS])


class PublishedRow(NamedTuple):
    """Fields of the publication, under their own names. An empty number is NaN."""

    subject: str
    metric: str
    period: str
    consensus: float
    model: float
    consensus_gap: float
    revision: float
    anchored_level: float
    posterior_level: float
    level_low: float
    level_high: float
    beat_probability: float
    eligible: bool
    eligibility_reason: str
    explanation: str
    parameters_version: str

    @property
    def title(self) -> str:
        return metric_title(self.metric)

    @property
    def is_per_share(self) -> bool:
        return usual_metric(self.metric).family == "eps"

    def precision_of(self, level: float) -> Precision:
        """That of consensus, unless the level is of quite another size."""
        is_near = abs(self.consensus) / 30 <= abs(level) <= max(abs(self.consensus) * 30, 1)
        return Precision.of(self.consensus if is_near else level)

    def level_text(self, level: float) -> str:
        return "" if math.isnan(level) else self.precision_of(level).text(level)


class PastReport(NamedTuple):
    period: str
    consensus: float
    actual: float


class MetricPreview(NamedTuple):
    row: PublishedRow
    # Such as "USD m", as far as the files state it.
    unit: str
    # The last few periods and their actuals, whether or not a consensus is on file.
    results: list[tuple[str, float]]
    # The reports that the posterior weighs. Here and above, the oldest is first.
    past: list[PastReport]
    beats: int
    misses: int
    # In the metric's unit, at today's size: the median surprise, and the median of its size.
    median_surprise: float
    usual_surprise: float
    # Consensus every few days, up to the publication's own.
    path: list[tuple[datetime, float]]

    @property
    def title(self) -> str:
        """Such as "Revenue (USD m)"."""
        return f"{self.row.title} ({self.unit})" if self.unit else self.row.title

    @property
    def has_record(self) -> bool:
        return len(self.past) >= MIN_REPORTS

    @property
    def needs_explaining(self) -> bool:
        """A missing model or consensus shows in its own empty cell."""
        return not self.row.eligible and not np.isnan([self.row.model, self.row.consensus]).any()

    @property
    def times_usual(self) -> float:
        """Model less consensus, in usual surprises. NaN where the gate doubts either."""
        if self.row.eligibility_reason not in _COMPARABLE or not self.usual_surprise > 0:
            return np.nan
        return (self.row.model - self.row.consensus) / self.usual_surprise

    @property
    def boldness(self) -> tuple[bool, float, float]:
        """To sort by. A gap that passed the gate outranks any that did not, and NaN comes last."""
        times, gap = abs(self.times_usual), abs(self.row.consensus_gap)
        return self.row.eligible, times if times >= 0 else -1, gap if gap >= 0 else -1


def published_rows(publication: Publication, positions: Sequence[int]) -> dict[int, PublishedRow]:
    """Some rows of the publication, by their positions in it."""
    columns, rows = publication.all_columns, np.array(positions, np.intp)
    values: list[list[Any]] = [
        columns[name][rows].tolist() if name in columns else [np.nan] * len(rows)
        for name in PublishedRow._fields
    ]
    return dict(zip(positions, map(PublishedRow, *values), strict=True))


def metric_previews(publication: Publication, positions: Sequence[int]) -> dict[int, MetricPreview]:
    """One for each of some rows of the publication, by their positions in it."""
    if not positions:
        return {}
    panel, rows = publication.panel, np.array(positions, np.intp)
    keys, moment = publication.row_keys[rows], on_clock(publication.as_of)
    record = publication.record or track_record(panel, publication.row_keys, moment)
    past, reports = record.past.take(rows), record.reports
    consensus = publication.reads.consensus.value[keys]
    by_set = [each.posterior for each in publication.sets]
    constants = of_each_row(PosteriorConstants, by_set, publication.chosen[rows])
    tick = np.nan_to_num(constants.tick)
    with np.errstate(all="ignore"):
        facts = record_facts(past, consensus, tick)
        usual = _usual_surprises(past, consensus, tick, constants.prior_spread)
    paths, results = consensus_paths(publication, keys), earlier_results(publication, keys)
    return {
        position: MetricPreview(
            row=row,
            unit=_unit(publication, int(keys[at])),
            results=results[at],
            past=[
                PastReport(
                    period=panel.keys.period.at(reports.key[each]),
                    consensus=float(reports.consensus[each]),
                    actual=float(reports.actual[each]),
                )
                for each in record.report[position, : facts.reports[at]][::-1]
            ],
            beats=int(facts.beats[at]),
            misses=int(facts.misses[at]),
            median_surprise=float(facts.usual_surprise[at]),
            usual_surprise=float(usual[at]),
            path=paths[at],
        )
        for at, (position, row) in enumerate(published_rows(publication, positions).items())
    }


def _unit(publication: Publication, key: int) -> str:
    """Joining has put model and consensus in one unit, so either may state it."""
    panel, reads = publication.panel, publication.reads
    observations = np.array([reads.consensus.observation[key], reads.model.observation[key]])
    observations = observations[observations != NO_OBSERVATION]
    currencies, scales = panel.texts("currency"), panel.array("scale")
    stated = (
        [] if currencies is None else currencies[observations].tolist(),
        [] if scales is None else [_SCALES.get(each) for each in scales[observations].tolist()],
    )
    currency, scale = (next(filter(None, each), "") for each in stated)
    return f"{currency}{' ' * currency.isalpha()}{scale}".strip()


def _usual_surprises(
    past: PastReports, consensus: Floats, tick: Floats, prior_spread: Floats | float
) -> Floats:
    usual = np.array(prior_spread * (np.abs(consensus) + FLOOR_TICKS * tick))
    sizes = np.abs(at_todays_size(past, consensus, tick))
    has_record = (~np.isnan(sizes)).sum(axis=1) >= MIN_REPORTS
    if has_record.any():
        usual[has_record] = np.nanmedian(sizes[has_record], axis=1)
    # A company that mostly meets consensus would otherwise make any gap look endless.
    return np.asarray(np.maximum(usual, tick))
