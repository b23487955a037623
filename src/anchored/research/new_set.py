"""A new coefficient set from a panel: fitted, validated on later dates, and described."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import tomli_w

from anchored.base import progress
from anchored.base.errors import PanelError, ParameterError, listed
from anchored.base.files import cause_of, check_writable, replacing, user_path
from anchored.base.wording import option
from anchored.ledger.record import with_history
from anchored.panel.known.as_of import When
from anchored.panel.read import PanelSource, read_panel
from anchored.research.fitting import scoping
from anchored.research.fitting.coefficients import Fit, stands_alone
from anchored.research.fitting.provenance import Validation, provenance, validate
from anchored.research.fitting.shrinking import FEWEST_EVENTS
from anchored.research.fitting.starting import default_for, default_start, describe_start
from anchored.research.fitting.training import gated, train
from anchored.research.history.events import day_of, end_of, leads_of, read_events
from anchored.research.history.unusable import describe_gaps, describe_span
from anchored.rule.sets.catalog import SetName, choose_sets, find_version, load_parameters
from anchored.rule.sets.coverage import set_for_metric
from anchored.rule.sets.parameters import NO_SET, ParameterSet, metric_name
from anchored.rule.sets.plausible import check_fractions
from anchored.rule.sets.schema import validated_set
from anchored.rule.sets.scope import Scope
from anchored.rule.summary import describe_refused_events, refusals_by_reason

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class NewSet:
    parameters: ParameterSet
    fit: Fit
    # None where the events cannot be split by date.
    validation: Validation | None
    # The metrics that had events in the window, but that the set does not cover.
    other_metrics: tuple[str, ...]
    # Sentences on what the fit leant on, and on what it left out.
    notes: list[str]

    def __repr__(self) -> str:
        terms = self.parameters.coefficients._asdict().items()
        return f"<{self.parameters.version}: {', '.join(f'{n} {v:g}' for n, v in terms)}>"

    def to_frame(self) -> "pd.DataFrame":
        """A row for each coefficient."""
        import pandas as pd

        fit = self.fit
        columns = {"value": fit.coefficients._asdict(), "standard_error": fit.standard_errors}
        if fit.evidence_weights:
            columns["evidence_weight"] = fit.evidence_weights
        return pd.DataFrame(columns)

    def save(self, path: str | os.PathLike[str]) -> None:
        target = user_path(path)
        check_new_file(target)
        heading = "# A set is never edited. A retrained set is a new version.\n"
        with replacing(target, last_check=lambda: check_new_file(target)) as stream:
            stream.write((heading + tomli_w.dumps(self.parameters.to_document())).encode())


class NewSets(NamedTuple):
    by_metric: dict[str, NewSet]
    # Why each other metric has no set.
    skipped: dict[str, str]

    def save(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Write each set under the name of its version."""
        sets = list(self.by_metric.values())
        targets = [user_path(folder) / f"{each.parameters.version}.toml" for each in sets]
        try:
            user_path(folder).mkdir(exist_ok=True)
        except OSError as error:
            raise ParameterError(f"The folder {folder} was not made: {cause_of(error)}.") from error
        for target in targets:
            check_new_file(target)
        for each, target in zip(sets, targets, strict=True):
            each.save(target)
        return targets


class TooLittleHistoryError(PanelError):
    """One metric has too little to fit on. Others may have enough."""


def fit_set(
    panel: PanelSource,
    through: When,
    version: str,
    like: SetName | None = None,
    *,
    covers: Sequence[str] | None = None,
    lead_days: float | Iterable[float] | None = None,
    period: str | None = None,
    horizon: str | None = None,
    model_kind: str | None = None,
    **reading: Any,
) -> NewSet:
    """Fit on the events announced on or before the day `through`.

    `like` gives the limits, the metrics unless `covers` names them, and the start for a small
    sample. By default it is the default set for those events. `period`, `horizon` and `model_kind`
    choose the scope, by default that of most of the events. Further arguments are those of
    `read_panel`.
    """
    check_new_version(version)
    asked = scoping.asked_scope(period, horizon, model_kind)
    history = _History(panel, reading, through, lead_days, asked)
    return _fit(history, version, like, [covers] if isinstance(covers, str) else covers)


def fit_sets(
    panel: PanelSource,
    through: When,
    version: str,
    like: SetName | None = None,
    *,
    covers: Sequence[str] | None = None,
    lead_days: float | Iterable[float] | None = None,
    period: str | None = None,
    horizon: str | None = None,
    model_kind: str | None = None,
    **reading: Any,
) -> NewSets:
    """As `fit_set`, for each metric in `covers` or in the panel. Its name ends each version."""
    asked = scoping.asked_scope(period, horizon, model_kind)
    history = _History(panel, reading, through, lead_days, asked)
    covers = [covers] if isinstance(covers, str) else covers
    named = covers or history.window.keys.metric.compact().texts
    metrics = list(dict.fromkeys(map(metric_name, named)))
    found = NewSets({}, {})
    for metric in metrics:
        name = "-".join([version, *re.findall("[a-z0-9]+", metric)])
        if any(name == each.parameters.version for each in found.by_metric.values()):
            name += f"-{len(found.by_metric) + 1}"
        check_new_version(name)
        try:
            found.by_metric[metric] = _fit(history, name, like, [metric] if metric else None)
        except TooLittleHistoryError as error:
            found.skipped[metric] = str(error)
    if not found.by_metric:
        raise TooLittleHistoryError(found.skipped[metrics[0]])
    return found


def check_new_version(version: str) -> None:
    _checked(replace(choose_sets()[0], version=version))
    if find_version(version) is not None:
        raise ParameterError(
            f"The version {version} is already known, and a version is never reused. "
            "Give the new set a new name."
        )


def check_new_file(target: Path) -> None:
    if os.path.lexists(target):
        raise ParameterError(f"{target} exists, and a set is never overwritten. Name a new file.")
    if target.suffix.lower() != ".toml":
        raise ParameterError(f"{target} was not written: a set's file name ends in .toml.")
    check_writable(target)


class _History:
    """A panel's events, read once for any number of fits."""

    def __init__(
        self,
        source: PanelSource,
        reading: dict[str, Any],
        through: When,
        lead_days: float | Iterable[float] | None,
        asked: Scope,
    ) -> None:
        self.asked, self.last_day = asked, day_of(through, "through")
        self.panel = with_history(read_panel(source, **reading))
        self.leads = leads_of(scoping.usual_leads(asked) if lead_days is None else lead_days)
        self.reported = read_events(self.panel, self.leads)
        self.window = self.reported[self.reported.announced < end_of(self.last_day)]
        if not len(self.window):
            raise self.too_little(0)

    def too_little(self, found: int, *causes: str) -> TooLittleHistoryError:
        sentences = [
            f"There is too little to fit on. A fit needs {FEWEST_EVENTS} usable events, and "
            f"through {self.last_day} there are {found:,}.",
            *causes,
            *describe_span(self.reported),
            *describe_gaps(self.panel, self.reported),
        ]
        if found and list(self.window.keys.period.texts) == [""]:
            sentences.append("No periods are named, so only each firm's first actual is an event.")
        return TooLittleHistoryError(" ".join(sentences))


def _fit(
    history: _History, version: str, like: SetName | None, covers: Sequence[str] | None
) -> NewSet:
    window = history.window
    pattern = default_for(window, covers) if like is None else load_parameters(like)
    draft = _checked(replace(pattern, metrics=tuple(covers))) if covers else pattern
    of_metric = set_for_metric(window.keys.metric, [draft]) != NO_SET
    other_metrics = tuple(window.keys.metric[~of_metric].compact().texts)
    if not of_metric.any():
        raise PanelError(
            f"The new set would cover {listed(draft.metrics or ())}, but the events are of "
            f"{listed(other_metrics)}. Choose another set with {option('like')}, or a metric with "
            f"{option('covers')}."
        )
    events, scope, notes = scoping.choose_events(window[of_metric], draft, history.asked)
    if like is None:
        pattern = default_start(events, pattern)
    draft = replace(pattern, metrics=draft.metrics, scope=scope)

    passing = gated(events, draft)
    if events.has_model and (refused := refusals_by_reason(events.estimate([draft]).reason)):
        notes.append(describe_refused_events(refused))
    if passing.reports < FEWEST_EVENTS:
        raise history.too_little(passing.reports, *notes)
    shrink = not stands_alone(passing)
    if not events.has_model:
        notes.append("With no model, the gap weight was not fitted.")
    notes += describe_gaps(history.panel, history.reported)
    if shrink:
        notes += describe_start(draft, history.last_day)

    progress.report(f"Fitting {version} on {len(passing):,} events")
    trained, fit = train(events, draft, shrink=shrink)
    progress.report(f"Validating {version} on later dates")
    validation = validate(events, draft, shrink=shrink)
    parameters = replace(
        trained,
        version=version,
        # A set that leans on another knows all that the other knew.
        fitted_through=max(history.last_day, draft.fitted_through if shrink else date.min),
        provenance=provenance(events, fit, validation, pattern.version, history.leads),
    )
    _check_plausible(parameters)
    return NewSet(_checked(parameters), fit, validation, other_metrics, notes)


def _check_plausible(fitted: ParameterSet) -> None:
    try:
        check_fractions(fitted, fitted.version)
    except ParameterError:
        found = fitted.coefficients
        raise PanelError(
            f"No set was written: the fit gives a customary beat of {found.customary_beat:.1%} and "
            f"a gap weight of {found.gap_weight:.2f}, which is not credible. Check that actuals "
            "and consensus are in one unit and currency, and on one basis, such as adjusted."
        ) from None


def _checked(draft: ParameterSet) -> ParameterSet:
    return validated_set(draft.to_document(), "The new set")
