"""Earnings one to five years ahead, from a return on equity and a growth that revert to a mean."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from anchored.base import progress
from anchored.base.columns import DAY, Flags, Floats, Integers, Moments
from anchored.base.errors import PanelError, listed
from anchored.base.wording import option
from anchored.panel.known.timeline import NONE, pick
from anchored.panel.layouts.headers import fold
from anchored.panel.parse.period_places import YEAR, period_position
from anchored.research.forecast.calendar import ONE_YEAR, a_year_later, day_text, last_anniversary
from anchored.research.forecast.card import escaped, markdown_table
from anchored.research.forecast.history import History
from anchored.research.forecast.method import EXPANDING, TRAINING_YEARS, Made, Request
from anchored.research.forecast.occasions import (
    MAX_OVERDUE_DAYS,
    Occasions,
    beside_consensus,
    for_keys,
)
from anchored.research.forecast.ratios.reversion import MAX_PERSISTENCE, Ratios, Reversion

YEARS_AHEAD = range(1, 6)
FEWEST_YEARS = 100
# Beyond these, book value is too small or too changed for a ratio to it to mean much.
MAX_RETURN, MAX_GROWTH_FACTOR = 1, 5
# Each kind of earnings, and the names of the book value that goes with it.
_BOOK_VALUES = {
    "eps": ("bvps", "bps", "bookvaluepershare"),
    "netincome": ("bookvalue", "equity", "shareholdersequity"),
}
_NEEDS = (
    "The ratios forecast needs annual actuals of eps and bvps, or of net_income and book_value, "
    "with periods such as FY2025."
)
_SPECIFICATION = {
    "Return on equity": "`roe[t] = earnings[t] / book[t-1] = gamma + rho * roe[t-1] + e`",
    "Growth": "`g[t] = log(book[t] / book[t-1]) = alpha + beta * g[t-1] + u`",
    "Shocks": "normal, with standard deviations theta and sigma, and covariance psi",
    "Forecast": "the expected value of `roe[t+k] * book[t+k-1]`, for k from 1 to 5",
    "Fitting": f"least squares, with rho and beta kept from 0 to {MAX_PERSISTENCE}",
    "Refits": f"on the first day and on its anniversaries, for each industry with {FEWEST_YEARS} "
    "firm-years; the other firms take the fit to all",
    "Left out": f"years with a book value at or below zero, a return beyond {MAX_RETURN:.0%} "
    f"either way, or a book value that changed more than {MAX_GROWTH_FACTOR} times over",
    "Actuals": "as known before each refit or forecast, with the restatements made by then",
}


class _Accounts(NamedTuple):
    """One metric of earnings, with its book values."""

    history: History
    metric: str
    # The keys of annual earnings that have been reported.
    reported: Integers
    # For each of the panel's keys, that of its book value, or NONE.
    book_key: Integers

    def year_before(self, key: Integers, moment: Moments) -> Integers:
        month = pick(self.history.month, key) - YEAR
        return self.history.ending_in(self.history.series[key], month, moment)

    def book(self, key: Integers, moment: Moments) -> Floats:
        value = self.history.restated.before(np.append(self.book_key, NONE)[key], moment)
        return np.where(value > 0, value, np.nan)

    def ratios(self, key: Integers, moment: Moments) -> Ratios:
        opening = self.book(self.year_before(key, moment), moment)
        with np.errstate(all="ignore"):
            roe = self.history.restated.before(key, moment) / opening
            growth = np.log(self.book(key, moment) / opening)
        usable = (np.abs(roe) <= MAX_RETURN) & (np.abs(growth) <= np.log(MAX_GROWTH_FACTOR))
        return Ratios(np.where(usable, roe, np.nan), np.where(usable, growth, np.nan))


def ratios(request: Request) -> Made:
    if request.facts and "industry" not in request.facts.names:
        raise PanelError(
            f"{request.facts.origin} has no column of numbers named 'industry', such as two-digit "
            f"SIC codes. Add one, or leave out {option('facts')} to fit all firms together."
        )
    progress.report("Fitting return on equity and growth in book value")
    rows, sections, notes = [], [], []
    for accounts in _accounts(request.history):
        at = _occasions(accounts, request.start)
        value, fits = _forecast(request, accounts, at)
        rows.append(at.rows(value))
        if fits:
            sections += [f"## Fits: {escaped(accounts.metric)}", markdown_table(fits)]
        firm = request.history.firm
        firms = set(firm[accounts.reported])
        if lacking := firms - set(firm[at.latest[np.isfinite(rows[-1].value)]]):
            notes.append(
                f"There is no forecast of {accounts.metric} for {len(lacking):,} of {len(firms):,} "
                "firms, for want of two recent years with usable book values."
            )
    if not rows:
        raise PanelError(f"{_NEEDS} Your file has {listed(request.panel.keys.metric.texts)}.")
    if not any(np.isfinite(each.value).any() for each in rows):
        raise PanelError(
            f"There is too little history for a forecast from {day_text(request.start)} on. It "
            f"takes {FEWEST_YEARS} firm-years that each follow two others with a book value."
        )
    span = "all years" if request.window == EXPANDING else f"the last {TRAINING_YEARS} years"
    return Made(rows, _SPECIFICATION | {"Training": f"{span} before the refit"}, sections, notes)


def _accounts(history: History) -> Iterator[_Accounts]:
    subject, metric, period = history.keys
    names = [fold(text) for text in metric.texts]
    is_annual = period.where(lambda text: bool((at := period_position(text)) and at.months == YEAR))
    place = subject.codes.astype(np.int64) * len(period.texts) + period.codes
    for code, name in enumerate(names):
        books = [names.index(each) for each in _BOOK_VALUES.get(name, ()) if each in names]
        reported = np.flatnonzero((metric.codes == code) & is_annual & ~np.isnat(history.announced))
        if books and len(reported):
            keys = np.flatnonzero(metric.codes == books[0])
            _, ours, theirs = np.intersect1d(place[reported], place[keys], return_indices=True)
            book_key = np.full(len(place), NONE)
            book_key[reported[ours]] = keys[theirs]
            yield _Accounts(history, metric.texts[code], reported, book_key)


def _occasions(accounts: _Accounts, start: np.datetime64) -> Occasions:
    """Five years on the first day and once a year's figures are out, and any beside consensus."""
    history = accounts.history
    key = accounts.reported[accounts.book_key[accounts.reported] != NONE]
    complete = np.maximum(history.announced[key], history.announced[accounts.book_key[key]])
    key, complete = key[~np.isnat(complete)], complete[~np.isnat(complete)]
    now = for_keys(history, key, np.maximum(complete + DAY, start))
    now = now.take(now.latest == key)

    observed = beside_consensus(history, start)
    parts, labels = [observed.take(np.isin(observed.latest, accounts.reported))], now.period
    for years in YEARS_AHEAD:
        labels = labels.mapped(a_year_later)
        parts.append(now._replace(month=now.month + YEAR * years, period=labels))
    at = Occasions.join(parts)
    is_recent = at.moment - history.announced[at.latest] <= ONE_YEAR + MAX_OVERDUE_DAYS * DAY
    return at.take(is_recent & np.isin((at.month - at.latest_month) / YEAR, YEARS_AHEAD))


def _forecast(
    request: Request, accounts: _Accounts, at: Occasions
) -> tuple[Floats, list[dict[str, str]]]:
    """The forecasts, and a row of the card for each fit."""
    now, book = accounts.ratios(at.latest, at.moment), accounts.book(at.latest, at.moment)
    years = ((at.month - at.latest_month) // YEAR).astype(np.int64)
    industry = _industry(request, at.latest, at.moment)
    value, fits = np.full(len(years), np.nan), []
    refit_of = last_anniversary(at.moment, request.start)
    for refit in np.unique(refit_of):
        # The fit to all firms comes first, and an industry's then takes its own firms.
        for code, firm_years, fit in _fits(request, accounts, refit):
            rows = (refit_of == refit) & (code is None or industry == code)
            value[rows] = book[rows] * fit.earnings_over_book(now.take(rows), years[rows])
            fits.append(
                {
                    "Used from": day_text(refit),
                    "Industry": "all" if code is None else f"{code:.15g}",
                    "Firm-years": f"{firm_years:,}",
                    **{symbol: f"{each:z.3f}" for symbol, each in fit.by_symbol.items()},
                }
            )
    return value, fits


def _fits(
    request: Request, accounts: _Accounts, refit: np.datetime64
) -> Iterator[tuple[float | None, int, Reversion]]:
    """Each industry's code, count of firm-years and fit. None stands for all firms."""
    key = accounts.reported
    if request.window != EXPANDING:
        key = key[accounts.history.announced[key] >= refit - TRAINING_YEARS * ONE_YEAR]
    moment = np.full(len(key), refit)
    later = accounts.ratios(key, moment)
    earlier = accounts.ratios(accounts.year_before(key, moment), moment)
    usable, industry = ~np.isnan(later.roe + earlier.roe), _industry(request, key, moment)
    groups: dict[float | None, Flags] = {None: usable}
    for code in np.unique(industry[~np.isnan(industry)]).tolist():
        groups[code] = usable & (industry == code)
    for code, rows in groups.items():
        if rows.sum() >= FEWEST_YEARS:
            yield code, int(rows.sum()), Reversion.fit(earlier.take(rows), later.take(rows))


def _industry(request: Request, key: Integers, moment: Moments) -> Floats:
    if request.facts is None:
        return np.full(len(key), np.nan)
    return request.facts.before("industry", request.history.firm[key], moment)
