"""How a panel was read and joined, in sentences."""

from difflib import get_close_matches

import numpy as np

from anchored.base.errors import listed
from anchored.base.wording import counted
from anchored.panel.joining.holdings import HAS_CONSENSUS, HAS_MODEL, holdings, with_any
from anchored.panel.layouts.declared import MODEL
from anchored.panel.model import LIVE, NearMiss, Panel, Source, toml_line

_SOURCE_WORDS = {
    Source.MODEL: ("model value", None),
    Source.CONSENSUS: ("consensus value", None),
    Source.ANALYST: ("analyst's estimate", "analysts' estimates"),
    Source.ACTUAL: ("actual", None),
}
_HELD_BACK = "It is not published until that is settled. "
# A search for like names takes the product of these two.
_MOST_LONELY, _MOST_CANDIDATES = 100, 20_000


def describe_tables(panel: Panel) -> list[str]:
    """For each table, a line and then indented ones."""
    lines = []
    for origin, reading, rows in zip(panel.origins, panel.readings, panel.origin_rows, strict=True):
        counts = np.bincount(panel.source[rows], minlength=len(Source)).tolist()
        found = [counted(counts[e], *words) for e, words in _SOURCE_WORDS.items() if counts[e]]
        subjects = panel.keys.subject[panel.key[rows]].compact().texts
        whose = subjects[0] if len(subjects) == 1 else counted(len(subjects), "ticker")
        holds = f"{', '.join(found)} for {whose}" if found else "no values"
        lines.append(f"{origin} ({reading.layout} layout): {holds}.")
        notes = [*reading.assumed, *reading.unread]
        if live := int(np.count_nonzero(panel.timestamp[rows] == LIVE)):
            notes.append(
                f"{counted(live, 'value has', 'values have')} no date: an estimate then counts as "
                "live, and an actual as reported."
            )
        if reading.unused_columns:
            notes.append(f"Columns left unused: {listed(reading.unused_columns, 30)}.")
        lines += [f"  {note}" for note in notes]
    return lines


def what_did_not_join(panel: Panel, most: int) -> list[str]:
    """Of near misses, the first `most`, with those that hold a row back first."""
    lonely, alike = _models_without_consensus(panel)
    misses = sorted((*panel.near_misses, *alike), key=lambda each: not each.holds_back)
    lines = [
        f"{each.what}. {_HELD_BACK if each.holds_back else ''}{each.remedy}"
        for each in misses[:most]
    ]
    if len(misses) > most:
        more = counted(len(misses) - most, "more near miss", "more near misses")
        lines.append(f"The command anchored panel lists {more}.")
    if lonely:
        lines.append(f"No consensus was found for {listed(lonely, 30)}.")
    return lines


def unread_notes(panel: Panel) -> list[str]:
    return _models_without_forecasts(panel) + [
        note if note.startswith(origin.name) else f"{origin.name}: {note}"
        for origin, reading in zip(panel.origins, panel.readings, strict=True)
        for note in reading.unread
    ]


def _models_without_forecasts(panel: Panel) -> list[str]:
    has_forecast: dict[str, bool] = {}
    for origin, reading, rows in zip(panel.origins, panel.readings, panel.origin_rows, strict=True):
        if reading.layout == MODEL and rows.stop > rows.start:
            name = origin._replace(sheet=None).without_folder
            found = bool((panel.source[rows] != Source.ACTUAL.value).any())
            has_forecast[name] = has_forecast.get(name, False) or found
    names = [name for name, found in has_forecast.items() if not found]
    return [f"Only past results were found in {listed(names, 30)}."] if names else []


def _models_without_consensus(panel: Panel) -> tuple[list[str], list[NearMiss]]:
    """Their subjects, and any like names among those with consensus alone."""
    if not panel.is_of_several_tables:
        return [], []
    subject, held = panel.keys.subject, holdings(panel)
    has_model, has_consensus = (with_any(panel, held & bit) for bit in (HAS_MODEL, HAS_CONSENSUS))
    lonely = [subject.texts[code] for code in np.flatnonzero(has_model & ~has_consensus).tolist()]
    others = [subject.texts[code] for code in np.flatnonzero(has_consensus & ~has_model).tolist()]
    named = " ".join(each.remedy for each in panel.near_misses)
    alike = [
        NearMiss(
            f"{name} has a model and {match} has consensus, and they may be one company",
            f"If so, write under [subjects] in a desk file: {toml_line(name, match)}",
        )
        for name in lonely[:_MOST_LONELY]
        for match in get_close_matches(name, others[:_MOST_CANDIDATES], 1, 0.87)
        if f'"{name}"' not in named
    ]
    return lonely if has_consensus.any() else [], alike
