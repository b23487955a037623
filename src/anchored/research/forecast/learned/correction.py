"""Learning as time advances: each forecast is its baseline, corrected by a model from before it."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from anchored.base import progress
from anchored.base.columns import DAY, Flags, Floats
from anchored.base.errors import PanelError
from anchored.base.wording import counted, option
from anchored.research.fitting.coefficients import MIN_FIRMS
from anchored.research.forecast.calendar import ONE_YEAR, day_text, last_anniversary
from anchored.research.forecast.learned import blend, card
from anchored.research.forecast.learned.examples import Examples
from anchored.research.forecast.learned.trees import MIN_TRAINING_KEYS, Model
from anchored.research.forecast.method import ROLLING, TRAINING_YEARS, Request
from anchored.research.history.events import count_firms

MIN_VALIDATION_KEYS = 100
_EARLIER_ROWS = 25_000
_IMPORTANCE_ROWS = 3000


class CannotLearnError(PanelError):
    """One metric has too little to learn from, or nothing to forecast. Others may have enough."""


def learn(examples: Examples, request: Request, metric: str) -> tuple[Floats, list[str]]:
    """A forecast for each example from the start on, or else NaN, and blocks for the model card.

    Each model is scored on the actuals that follow its window. Those scores choose the blend for
    the next model, so tuning costs no further training.
    """
    name = metric or "your data"
    answered = examples[np.isfinite(examples.error) & np.isfinite(examples.spread)]
    split, announced = _first_split(answered, request, name), answered.announced
    refit = last_anniversary(examples.stamp, request.start)
    starts = np.unique(refit[examples.stamp >= request.start])

    progress.report(f"Training on {name} before {day_text(split)}, to tune on later dates")
    model, _ = _trained(answered, split, request)
    unseen = np.empty((len(answered), len(blend.CANDIDATES)))
    value, windows = np.full(len(examples), np.nan), []
    for count, (previous, moment) in enumerate(pairwise([split, *starts]), 1):
        progress.report(f"Training on {name} before {day_text(moment)}: {count} of {len(starts)}")
        if (fresh := (announced >= previous) & (announced < moment)).any():
            scored_model, scored_on = model, answered[fresh]
            unseen[fresh] = blend.candidates(scored_model, scored_on)
        model, training = _trained(answered, moment, request)
        is_scored = (announced >= split) & (announced < moment)
        tuning = _latest(answered, is_scored, blend.VALIDATION_YEARS, MIN_VALIDATION_KEYS)
        validation, tried = answered[tuning], unseen[tuning]
        weights = blend.best_weights(validation, tried)
        due = refit == moment
        value[due] = _forecast(model, weights, examples[due])
        use = {"Used from": day_text(moment), "Forecasts": f"{due.sum():,}"}
        windows.append(use | card.describe_refit(answered[training], validation, tried, weights))
    progress.report(f"Weighing the features of {name}")
    importance = _importance(scored_model, weights, scored_on, request.seed)
    return value, card.metric_sections(metric, examples, windows, importance)


def _trained(answered: Examples, moment: np.datetime64, request: Request) -> tuple[Model, Flags]:
    """A model from the actuals before a moment, and the rows of its window."""
    window = answered.announced < moment
    if request.window == ROLLING:
        window = _latest(answered, window, TRAINING_YEARS, MIN_TRAINING_KEYS)
    # It takes every key's last row, and a sample of the earlier ones where those are very many.
    earlier = np.flatnonzero(window & ~answered.final)
    room = max(_EARLIER_ROWS, int((window & answered.final).sum()) // 2)
    kept = window.copy()
    kept[np.random.default_rng(request.seed).permutation(earlier)[room:]] = False
    return Model.fit(answered[kept], request.seed), window


def _latest(answered: Examples, known: Flags, years: int, fewest_keys: int) -> Flags:
    """The known rows of the last few years, or of more where those have too few keys."""
    dates = np.sort(answered.announced[known & answered.final])
    earliest = min(dates[-1] - years * ONE_YEAR, dates[-fewest_keys])
    return np.asarray(known & (answered.announced >= earliest))


def _forecast(model: Model, weights: Floats, examples: Examples) -> Floats:
    value = examples.base + blend.mixed(blend.candidates(model, examples), weights)
    # The median of figures that come in whole cents is itself in whole cents.
    return np.where(examples.in_cents, value.round(2), value)


def _importance(model: Model, weights: Floats, unseen: Examples, seed: int) -> dict[str, float]:
    """For each family of features, the share by which the loss rises when it is shuffled."""
    sample = unseen[np.random.default_rng(seed).permutation(len(unseen))[:_IMPORTANCE_ROWS]]
    families = np.array([name.family for name in sample.names])
    present = list(dict.fromkeys(families[~np.isnan(sample.features).all(axis=0)].tolist()))
    shuffled = np.roll(sample.features, 1, axis=0)
    # One copy of the sample for each family, after an intact one.
    copies = [np.where(families == each, shuffled, sample.features) for each in ["", *present]]
    stacked = sample[np.tile(np.arange(len(sample)), len(copies))]
    candidates = blend.candidates(model, replace(stacked, features=np.vstack(copies)))
    corrections = blend.mixed(candidates, weights).reshape(len(copies), -1).T
    intact, *losses = blend.losses(sample, corrections).tolist()
    rises = {
        family: (loss - intact) / (intact or 1)
        for family, loss in zip(present, losses, strict=True)
    }
    return dict(sorted(rises.items(), key=lambda pair: -pair[1]))


def _first_split(answered: Examples, request: Request, name: str) -> np.datetime64:
    """The moment that divides the history before the start into training and later validation."""
    events, start = answered[answered.final], request.start
    order = np.argsort(events.announced, kind="stable")
    dates, firm = events.announced[order], events.firm[order]
    known = int(dates.searchsorted(start))
    # Actuals that share a timestamp stay on one side of the split.
    trained = dates.searchsorted(dates[:MIN_TRAINING_KEYS][-1:], side="right").sum()
    newcomers = np.sort(np.unique(firm, return_index=True)[1])
    needed = len(dates) + 1
    if len(newcomers) >= MIN_FIRMS:
        needed = max(trained + MIN_VALIDATION_KEYS, newcomers[MIN_FIRMS - 1] + 1)
    if known < needed:
        remedy = (
            f"The earliest {option('start')} that works is {day_text(dates[needed - 1] + DAY)}."
            if needed <= len(dates)
            else f"Bring more history, or use {option('method', 'seasonal')}."
        )
        raise CannotLearnError(
            f"There is too little history to learn {name}: "
            f"{counted(known, 'period')} from {counted(count_firms(firm[:known]), 'firm')} had "
            f"{answered.baseline.needs} and their {request.target} actual before "
            f"{day_text(start)}. It takes {MIN_TRAINING_KEYS} to train on and "
            f"{MIN_VALIDATION_KEYS} later ones to tune on, from {MIN_FIRMS} firms. {remedy}"
        )
    preferred = max(dates[known * 7 // 10], dates[known - 1] - ONE_YEAR)
    split: np.datetime64 = min(max(preferred, dates[trained]), dates[known - MIN_VALIDATION_KEYS])
    return split
