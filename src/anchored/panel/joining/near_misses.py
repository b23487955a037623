"""Subjects and metrics that may mean the same, and were not joined."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations

import numpy as np

from anchored.panel.joining.holdings import HAS_ACTUAL, holdings, keys_by_subject, with_several
from anchored.panel.joining.subjects import spelling_groups
from anchored.panel.model import NearMiss, Panel, alias_remedy

_LIKE = {"eps": re.compile(r"\beps\b|earnings"), "revenue": re.compile(r"revenue|\bsales\b")}

# An open key, another that may complete it, and which part of their names differs.
_Pair = tuple[int, int, str]


def with_near_misses(panel: Panel) -> Panel:
    subjects, metrics = _like_subjects(panel), _like_metrics(panel)
    if not subjects and not metrics:
        return panel
    held = holdings(panel)
    held_back = np.zeros(panel.key_count, np.bool_)
    misses: dict[tuple[str, str], NearMiss] = {}
    for key, other, part in (*_subject_pairs(panel, subjects), *_metric_pairs(panel, metrics)):
        if held[key] & HAS_ACTUAL or not held[other] or held[key] & held[other]:
            continue
        held_back[key] |= (holds_back := bool(held[other] & HAS_ACTUAL))
        names = [getattr(panel.keys, part).at(each) for each in (key, other)]
        # The vaguer subject joins the more exact, and the odder metric joins the usual one.
        name, target = sorted(names, key=len if part == "subject" else _LIKE.__contains__)
        if holds_back or (name, target) not in misses:
            misses[name, target] = NearMiss(
                f"{panel.keys.name(key)} may be the same as {panel.keys.name(other)}",
                _remedy(part, name, target),
                holds_back,
            )
    return panel.noting(near_misses=misses.values(), held_back=held_back)


def _remedy(part: str, name: str, target: str) -> str:
    if not name:
        return f'Give that input its metric in a desk file, as in: metric = "{target}"'
    return alias_remedy(f"{part}s", name, name, target)


def _like_subjects(panel: Panel) -> list[tuple[str, str]]:
    """Pairs of a bare name and a longer one that starts with it."""
    texts = panel.keys.subject.texts
    pairs = [
        (bare, other)
        for group in spelling_groups(texts)
        for bare, other in permutations(group, 2)
        if not group[bare].country
    ]
    if " " in (every := "\n".join(texts)):
        names = set(texts)
        longer = re.findall(r"(?m)^(([^\n ]+) .*)$", every)
        pairs += [(first, whole) for whole, first in longer if first in names]
    settled = panel.desk.subjects
    return [pair for pair in dict.fromkeys(pairs) if not any(e.upper() in settled for e in pair)]


def _like_metrics(panel: Panel) -> dict[str, str]:
    """From each odd name to the usual metric that it is like."""
    texts = panel.keys.metric.texts
    return {
        name: usual
        for name in texts
        for usual, pattern in _LIKE.items()
        if name != usual and usual in texts and (not name or pattern.search(name))
        if name not in panel.desk.metrics
    }


def _subject_pairs(panel: Panel, pairs: list[tuple[str, str]]) -> Iterator[_Pair]:
    keys, names = panel.keys, {name for pair in pairs for name in pair}
    wanted = np.array([name in names for name in keys.subject.texts], np.bool_)
    keys_of: dict[str, dict[tuple[str, str], int]] = defaultdict(dict)
    for code, own in keys_by_subject(panel, wanted):
        keys_of[keys.subject.texts[code]] = {(keys.metric.at(k), keys.period.at(k)): k for k in own}
    for one, other in pairs:
        for shared in sorted(keys_of[one].keys() & keys_of[other].keys()):
            for key, like in permutations((keys_of[one][shared], keys_of[other][shared])):
                yield key, like, "subject"


def _metric_pairs(panel: Panel, like: dict[str, str]) -> Iterator[_Pair]:
    if not like:
        return
    keys = panel.keys
    is_odd = keys.metric.where(like.__contains__).astype(np.int8)
    for _, own in keys_by_subject(panel, with_several(panel, is_odd)):
        key_of = {(keys.metric.at(key), keys.period.at(key)): key for key in own}
        for (metric, period), odd in key_of.items():
            if (usual := key_of.get((like.get(metric, "\0"), period))) is not None:
                yield from ((usual, odd, "metric"), (odd, usual, "metric"))
