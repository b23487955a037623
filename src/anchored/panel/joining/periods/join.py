"""One period under several names: a fiscal label, the day or month of its end, or its report."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from anchored.base.columns import Labels
from anchored.panel.joining.assemble import renamed
from anchored.panel.joining.holdings import HAS_ACTUAL, holdings, keys_by_subject, with_several
from anchored.panel.joining.periods.company import FISCAL, REPORT, CompanyPeriods, form_of
from anchored.panel.joining.periods.near_misses import period_misses
from anchored.panel.joining.periods.year_ends import year_offsets
from anchored.panel.model import NearMiss, Panel
from anchored.panel.parse.period_places import shown_period
from anchored.rule.sets.metric_names import usual_metric


def join_periods(panel: Panel) -> Panel:
    panel = _with_aliases(panel)
    period = panel.keys.period
    forms = Labels.of(map(form_of, period.texts))
    offsets = year_offsets(panel) if FISCAL in forms.texts else None
    may_have_moved = REPORT in forms.texts and panel.is_of_several_tables
    if len(set(forms.texts) - {""}) < 2 and not may_have_moved:
        shown = period.mapped(shown_period)
        if offsets is None and list(shown.texts) == list(period.texts):
            return panel
        return renamed(replace(panel, year_offset=offsets), period=shown)

    joiner = _Joiner(replace(panel, year_offset=offsets))
    kind = forms.codes[period.codes].astype(np.int64)
    if may_have_moved:
        kind[(kind == forms.texts.index(REPORT)) & (joiner.held & HAS_ACTUAL > 0)] = -1
    for subject, keys in keys_by_subject(panel, with_several(panel, kind)):
        joiner.join(subject, keys)
    return joiner.joined()


def _with_aliases(panel: Panel) -> Panel:
    """The desk file's [periods], each of which names a ticker and one of its labels."""
    aliases, subjects = panel.desk.periods, panel.keys.subject.texts
    if not aliases:
        return panel
    first_words = {name.split()[0] for name in aliases}
    wanted = np.array([each.upper().split()[0] in first_words for each in subjects], np.bool_)
    labels = panel.keys.period.tolist()
    for code, keys in keys_by_subject(panel, wanted):
        written = {shown_period(labels[key]).upper(): labels[key] for key in keys}
        for key in keys:
            if target := aliases.get(_alias_name(subjects[code], labels[key])):
                labels[key] = written.get(target.upper(), target)
    return renamed(panel, period=Labels.of(labels))


def _alias_name(subject: str, label: str) -> str:
    return f"{subject} {shown_period(label)}".upper()


class _Joiner:
    def __init__(self, panel: Panel) -> None:
        self.panel, self.held = panel, holdings(panel)
        self.written = panel.keys.period.tolist()
        self.labels = panel.keys.period.mapped(shown_period).tolist()
        # A result on any basis shows that the period has reported.
        self.families = panel.keys.metric.mapped(lambda name: usual_metric(name).family).tolist()
        self.held_back = np.zeros(panel.key_count, np.bool_)
        self.near_misses: list[NearMiss] = []
        self.joins: list[str] = []

    def join(self, subject_code: int, keys: range) -> None:
        offsets, subject = self.panel.year_offset, self.panel.keys.subject.texts[subject_code]
        offset = np.nan if offsets is None else offsets[subject_code]
        company = CompanyPeriods(
            subject, self.written[keys.start : keys.stop], None if np.isnan(offset) else int(offset)
        )
        name_of = company.joined_names({self.written[k] for k in keys if self.held[k] & HAS_ACTUAL})
        names = {key: name_of[self.written[key]] for key in keys}
        for key, name in names.items():
            self.labels[key] = shown_period(name)
        self._find_misses(company, names)
        self._describe(subject, name_of)

    def joined(self) -> Panel:
        panel = self.panel.noting(self.joins, self.near_misses, self.held_back)
        return renamed(panel, period=Labels.of(self.labels))

    def _find_misses(self, company: CompanyPeriods, names: dict[int, str]) -> None:
        settled = self.panel.desk.periods
        sources: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
        for key, name in names.items():
            if not settled or _alias_name(company.subject, name) not in settled:
                sources[self.families[key]][name] |= int(self.held[key])
        misses = {
            (family, label): miss
            for family, of_family in sources.items()
            for label, miss in period_misses(company, of_family)
        }
        for key, name in names.items():
            miss = misses.get((self.families[key], name))
            self.held_back[key] = miss is not None and miss.holds_back
        # One is enough, since its line mostly settles the company's others too.
        self.near_misses += sorted(misses.values(), key=lambda each: not each.holds_back)[:1]

    def _describe(self, subject: str, name_of: dict[str, str]) -> None:
        shown = [
            (shown_period(label), shown_period(name)) for label, name in sorted(name_of.items())
        ]
        if pairs := [(label, name) for label, name in shown if label != name]:
            label, name = pairs[-1]
            more = f", and {len(pairs) - 1:,} more likewise" if len(pairs) > 1 else ""
            self.joins.append(f"{subject}: {label} joined {name}{more}.")
