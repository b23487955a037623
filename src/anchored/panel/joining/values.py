"""Values join in one unit, and never across currencies."""

from dataclasses import replace

import numpy as np

from anchored.base.columns import Floats, Integers, Labels, any_in_group
from anchored.base.errors import listed
from anchored.panel.joining.assemble import number_keys
from anchored.panel.joining.holdings import HAS_ACTUAL, holdings
from anchored.panel.model import NearMiss, Panel, Source
from anchored.panel.parse.units import may_be_one_currency

# Sizes within this many powers of ten of each other are in one unit.
_SAME_UNIT = 1.5


def with_currencies_apart(panel: Panel) -> Panel:
    """In a key with two currencies, each gets a metric of its own, such as "eps (eur)"."""
    currency = panel.texts("currency")
    if currency is None or len(set(currency.texts) - {""}) < 2:
        return panel
    codes = Labels.of(currency.texts).codes[currency.codes]
    stated = currency.where(bool) & ~panel.is_from(Source.REPORTED)
    some = np.zeros(panel.key_count, codes.dtype)
    some[panel.key[stated]] = codes[stated]
    is_mixed = any_in_group(panel.key, stated & (codes != some[panel.key]), panel.key_count)
    rows = np.flatnonzero(is_mixed[panel.key] & stated)
    found: dict[int, set[str]] = {}
    for key, name in zip(panel.key[rows].tolist(), currency[rows].tolist(), strict=True):
        found.setdefault(key, set()).add(name)
    found = {key: names for key, names in found.items() if not may_be_one_currency(names)}
    if not found:
        return replace(panel)

    names, held = panel.keys.take(panel.key), holdings(panel)
    is_apart = np.isin(panel.key, list(found)) & stated
    suffix = Labels(np.where(is_apart, currency.codes + 1, 0), ["", *currency.texts])
    metric_codes, pairs = Labels.distinct_rows([names.metric, suffix])
    texts = [f"{name} ({code.lower()})".strip() if code else name for name, code in pairs]
    key, keys = number_keys(names._replace(metric=Labels(metric_codes, texts)))
    is_held = (held & HAS_ACTUAL > 0) | (False if panel.held_back is None else panel.held_back)
    misses = {
        panel.keys.subject.at(each): NearMiss(
            f"{panel.keys.name(each)} has values in {listed(sorted(codes))}, which stay apart",
            'If one is misread, give that input its currency in a desk file: currency = "USD"',
            holds_back=bool(held[each] & HAS_ACTUAL),
        )
        for each, codes in found.items()
    }
    held_back = any_in_group(key, is_held[panel.key], len(keys.subject))
    apart = replace(panel, key=key, keys=keys, held_back=held_back)
    return apart.noting(near_misses=misses.values())


def in_one_unit(panel: Panel) -> Panel:
    """Each company's metric takes the unit of its consensus, so that levels read as the Street's.

    Values that state no unit are never changed. They are taken to be in the others' unit where
    they are of that size as typed, and in ones otherwise.
    """
    scale = panel.array("scale")
    if scale is None:
        return panel
    series, count = Labels.number_rows([panel.keys.subject, panel.keys.metric])
    group, stated = series[panel.key], ~np.isnan(scale)
    unit = np.zeros(count)
    np.fmax.at(unit, group, scale)
    street = np.zeros(count)
    is_street = panel.is_from(Source.CONSENSUS, Source.ANALYST)
    np.fmax.at(street, group[is_street], scale[is_street])
    unit = np.where(street > 0, street, unit)

    with np.errstate(divide="ignore", invalid="ignore"):
        size = np.log10(np.abs(panel.value) * np.where(stated, scale / unit[group], 1))
        apart = _mean(group, np.where(stated, np.nan, size), count)
        apart -= _mean(group, np.where(stated, size, np.nan), count)
    unit[np.abs(apart) > _SAME_UNIT] = 1
    target = unit[group]
    # A division by 1,000 is exact where a multiplication by 0.001 is not.
    value = np.where(
        scale >= target, panel.value * (scale / target), panel.value / (target / scale)
    )
    further = {**panel.further, "scale": np.where(stated, target, np.nan)}
    return replace(panel, value=np.where(stated, value, panel.value), further=further)


def _mean(group: Integers, values: Floats, count: int) -> Floats:
    found = np.isfinite(values)
    return np.bincount(group[found], values[found], count) / np.bincount(group[found], None, count)
