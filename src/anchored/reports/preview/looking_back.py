"""What the charts show of the time before the as-of: consensus' path, and the last results."""

from collections import defaultdict
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np

from anchored.base.columns import DAY, Integers
from anchored.panel.known.as_of import on_clock
from anchored.panel.known.point_in_time import read_at
from anchored.panel.known.track_record import series_of
from anchored.panel.model import LIVE, Source
from anchored.panel.parse.period_places import is_snapshot_label, period_position
from anchored.publish import Publication
from anchored.rule.signals import LOOKBACK_DAYS

PATH_DAYS = 90

_DAYS_BACK = range(PATH_DAYS, -1, -5)
_RESULTS_SHOWN = 4


def consensus_paths(publication: Publication, keys: Integers) -> list[list[tuple[datetime, float]]]:
    panel, reads = publication.panel, publication.reads
    wanted = np.zeros(panel.key_count, np.bool_)
    wanted[keys] = True
    # An earlier value of "the next report" may have been for another report.
    wanted &= ~panel.keys.period.where(is_snapshot_label)
    kept = wanted[panel.key] & panel.is_from(Source.CONSENSUS, Source.ANALYST)
    kept &= panel.timestamp != LIVE
    if (rolls := panel.array("rolls")) is not None:
        kept &= ~rolls
    analysts = {name: column for name, column in panel.further.items() if name == "analyst"}
    dated, moment = replace(panel, further=analysts).only(kept), on_clock(publication.as_of)
    published = {0: reads.consensus, LOOKBACK_DAYS: reads.prior_consensus}

    paths: list[list[tuple[datetime, float]]] = [[] for _ in keys]
    for back in _DAYS_BACK:
        read = published.get(back) or read_at(dated, moment - back * DAY).consensus
        when = publication.as_of.replace(tzinfo=None) - timedelta(back)
        values = np.where(read.conflict, np.nan, read.value)[keys]
        for at in np.flatnonzero(~np.isnan(values)).tolist():
            paths[at].append((when, float(values[at])))
    return paths


def earlier_results(publication: Publication, keys: Integers) -> list[list[tuple[str, float]]]:
    """For each key, the periods just before it with their actuals as first reported."""
    panel = publication.panel
    series = series_of(panel.keys)
    rows = np.flatnonzero(
        panel.is_from(Source.ACTUAL)
        & panel.known_at(on_clock(publication.as_of))
        & np.isin(series, series[keys])[panel.key]
    )
    rows = rows[np.lexsort((panel.value[rows], panel.timestamp[rows]))]
    reported, first = np.unique(panel.key[rows], return_index=True)
    found = defaultdict(list)
    for key, actual in zip(reported.tolist(), panel.value[rows[first]].tolist(), strict=True):
        if place := period_position(period := panel.keys.period.at(key)):
            found[int(series[key]), place.kind].append((place.end_month, period, actual))

    def before(key: int) -> list[tuple[str, float]]:
        if not (place := period_position(panel.keys.period.at(key))):
            return []
        results = sorted(found[int(series[key]), place.kind])
        earlier = [(period, actual) for month, period, actual in results if month < place.end_month]
        return earlier[-_RESULTS_SHOWN:]

    return list(map(before, keys.tolist()))
