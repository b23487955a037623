"""What a column's heading says of its values: whose they are, their metric and their period."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from anchored.panel.layouts.headers import has_all
from anchored.panel.parse.period_places import is_snapshot_label, period_position
from anchored.panel.parse.periods import counted_from_today, is_marked_actual, period_label
from anchored.panel.parse.units import without_units
from anchored.rule.sets.metric_names import USUAL_METRICS, usual_metric

# "value" is an estimate that does not say whose it is.
_WHOSE = {
    "prior_consensus": r"(?:prior|previous|prev) (?:consensus|street|cons)"
    r"|(?:consensus |street )?(?:30 ?d(?:ays?)?|1 ?m(?:onth)?) ago",
    "model": r"model|ours?|my|mine|own|house",
    "consensus": r"consensus|cons|street|wall ?street|mean",
    "actual": r"actuals?|act|reported",
    "value": r"estimate[sd]?|est|expected|forecast",
}
_ANY_SOURCE = re.compile(rf"\b(?:{'|'.join(_WHOSE.values())})\b")
_LONGEST = 100
# As in "Q1 FY 2026".
_MOST_WORDS_IN_A_PERIOD = 3


class Heading(NamedTuple):
    """Each part is empty where the heading does not say."""

    whose: str
    metric: str
    period: str


@lru_cache(maxsize=1 << 12)
def read_heading(text: str) -> Heading | None:
    """From "EPS Estimate", "1Q26E" or "Street sales ($m) FY26". None if it says anything else."""
    if "#" in text or len(text) > _LONGEST:
        return None
    period, rest = _split_off_period(text)
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[_.]", " ", rest).lower()
    whose = next((name for name, e in _WHOSE.items() if re.search(rf"\b(?:{e})\b", words)), "")
    metric = " ".join(re.sub(r"\(\s*\)", " ", _ANY_SOURCE.sub(" ", words)).split()).strip(" -:")
    metric = "eps" if metric == "earnings" and whose else metric
    if metric and usual_metric(" ".join(without_units(metric).split())).family not in USUAL_METRICS:
        return None
    if not whose and is_marked_actual(period):
        whose = "actual"
    heading = Heading(whose, metric, _period_named(period) or "")
    return heading if any(heading) else None


def stacked_headings(
    upper: Sequence[str], lower: Sequence[str], given: Mapping[str, str]
) -> list[str] | None:
    """Two rows as one, where they are a header such as EPS over 1Q26 and 2Q26.

    An upper heading spans the blank cells to its right, as a merged cell does.
    """
    if not any(upper) or sum(map(bool, lower)) < 2:
        return None
    width = max(len(upper), len(lower))
    upper, lower = ([e.strip() for e in row] + [""] * (width - len(row)) for row in (upper, lower))
    texts = [below or above for above, below in zip(upper, lower, strict=True)]
    if not has_all(texts, ["subject"], given):
        return None
    spanning, is_header = "", False
    for at, (above, below) in enumerate(zip(upper, lower, strict=True)):
        own = read_heading(below)
        if above:
            spanning = above if own else ""
        shared = read_heading(spanning)
        if own and spanning and not (shared and _both_say_one_part(shared, own)):
            texts[at] = f"{spanning} {below}"
            is_header |= shared is not None
    return texts if is_header else None


def _both_say_one_part(one: Heading, other: Heading) -> bool:
    both_say_whose = not {one.whose, other.whose} & {"", "value"}
    return both_say_whose or bool((one.metric and other.metric) or (one.period and other.period))


def _split_off_period(text: str) -> tuple[str, str]:
    """The words that name a period, and the others."""
    words = text.replace("_", " ").split()
    for count in range(min(len(words), _MOST_WORDS_IN_A_PERIOD), 0, -1):
        for start in range(len(words) - count + 1):
            written = " ".join(words[start : start + count]).strip(",:")
            written = written[1:-1] if written[:1] + written[-1:] == "()" else written
            if _period_named(written):
                return written, " ".join(words[:start] + words[start + count :])
    return "", text


def _period_named(written: str) -> str | None:
    label = period_label(written)
    if period_position(label):
        return label
    label = counted_from_today(written) if written else ""
    return label if is_snapshot_label(label) else None
