"""Our names for columns, and the headers that people give them."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from anchored.base.errors import PanelError, listed, quoted
from anchored.base.wording import option
from anchored.panel.sources.grid import Expected

# For each of our names, its synonyms from the surest to the loosest. The name itself beats all.
_SYNONYMS: dict[str, tuple[str, ...]] = {
    "subject": (
        "ticker symbol ticker_symbol",
        "company security firm stock entity company_name",
        "ric instrument bloomberg_ticker bbg_ticker",
    ),
    "metric": ("kpi measure metric_name", "item line_item"),
    "period": (
        "fiscal_period target_period forecast_period estimate_period reporting_period",
        "quarter qtr fiscal_quarter fiscal_qtr fq",
    ),
    "year": ("fiscal_year fy fyear period_year",),
    # With the year, the month in which the period ends.
    "month": (),
    "period_end": (
        "period_ending period_end_date fiscal_period_end fiscal_date_ending fpedats quarter_end "
        "quarter_ending fiscal_quarter_ending fiscal_quarter_end fiscal_end_date",
    ),
    "period_length": ("fiscalp periodicity period_type",),
    "source": ("source_type", "type kind series"),
    "timestamp": (
        "date datetime as_of as_of_date estimate_date observation_date snapshot_date",
        "time updated last_updated calc_date",
    ),
    "time": ("time_of_day",),
    "value": ("estimate amount", "est expected estimated forecast"),
    "model": ("model_estimate model_forecast model_value our_estimate my_estimate",),
    "consensus": (
        "street consensus_estimate consensus_value street_estimate",
        "cons consensus_mean mean_estimate",
    ),
    "prior_consensus": (
        "previous_consensus prev_consensus consensus_prior consensus_30_days_ago consensus_30d_ago "
        "consensus_30d consensus_1m_ago",
        "prior",
    ),
    "actual": ("actuals reported actual_value",),
    "model_date": ("model_timestamp model_as_of model_updated model_dt",),
    "consensus_date": (
        "consensus_timestamp consensus_as_of consensus_updated street_date cons_date consensus_dt",
    ),
    "prior_consensus_date": ("previous_consensus_date prior_date",),
    "actual_date": (),
    "report_date": (
        "announcement_date earnings_date reported_date date_reported announce_date announced "
        "release_date earnings_release_date reporting_date next_earnings_date rdq reports_at",
    ),
    "report_time": ("announcement_time earnings_time release_time",),
    # When a vendor took an analyst's estimate in. It was known at the later of this and its date.
    "entered": (),
    "entered_time": (),
    "analyst": (),
    "analyst_count": (),
    "analyst_stdev": (),
    "model_kind": (),
    "basis": (),
    "currency": ("ccy curcode", "crncy curr currency_code reporting_currency estimate_currency"),
    "units": ("unit scale",),
    "live": (),
    "known_after": (),
    # A column that says of each row whether it is an actual or an estimate.
    "mark": ("ae ea actual_estimate estimate_actual act_est est_act type status flag",),
    # The exchange's ticker, beside a vendor's own code for the company.
    "official_ticker": (),
    # A column whose cells keep rows of one ticker apart, such as its exchange.
    "apart": (),
    # Any number in it shows that the period has reported.
    "has_reported": (),
    "price": ("close closing_price share_price",),
    "market_cap": ("market_value market_capitalization market_capitalisation mcap mkt_cap",),
    "return": ("announcement_return ret",),
}
NAMES = tuple(_SYNONYMS)
VALUES = ("model", "consensus", "prior_consensus", "actual")
DATES = ("timestamp", *(f"{name}_date" for name in VALUES), "report_date", "entered")
KEY_PARTS = ("metric", "period", "year", "period_end", "period_length", "basis", "apart")
QUALIFIERS = ("report_date", "currency", "units", "model_kind", "analyst_count", "analyst_stdev")
# These belong to the tables beside a panel.
SIDE_NAMES = ("price", "market_cap", "return")
# From each date to the column that may hold its time of day.
TIMES = {"timestamp": "time", "report_date": "report_time", "entered": "entered_time"}
_WHO = ("subject", "official_ticker", "source", "analyst", "model_kind")
_TEXTS = (*_WHO, *KEY_PARTS, *TIMES.values(), "month", "currency", "units", "live", "mark")
# A column that is not named here holds numbers.
KINDS = dict.fromkeys(_TEXTS, Expected.NAME) | dict.fromkeys((*DATES, "known_after"), Expected.DATE)
# These mean too many things to be taken from a header. A layout or the user names them.
_ONLY_WHEN_NAMED = ("month", "entered", "entered_time", "apart", "has_reported", "official_ticker")


class Layout(NamedTuple):
    """The columns that a kind of table must have, and those that it may."""

    required: tuple[str, ...]
    optional: tuple[str, ...] = ()


class Header(NamedTuple):
    # Its position among the table's first rows.
    row: int
    texts: Sequence[str]
    # From each of our names that is present to its column's position.
    columns: dict[str, int]


@lru_cache(maxsize=1 << 12)
def fold(header: str) -> str:
    """Without letter case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", header[:200].casefold())


def count_known(headers: Sequence[str]) -> int:
    return len(_known().intersection(map(fold, headers)))


def has_all(texts: Sequence[str], names: Iterable[str], given: Mapping[str, str]) -> bool:
    folded = list(map(fold, texts))
    if not given:
        return all(not _headers_of(name).isdisjoint(folded) for name in names)
    return all(_candidates(name, folded, given) for name in names)


def named_columns(
    texts: Sequence[str],
    names: Iterable[str],
    given: Mapping[str, str],
    origin: object,
    passed_over: Collection[int] = (),
) -> dict[str, int]:
    """The position of each of these names that a row has. `given` maps names to headers."""
    folded = ["" if at in passed_over else fold(text) for at, text in enumerate(texts)]
    found = {name: _candidates(name, folded, given) for name in names}
    for name, columns in found.items():
        if len(columns) > 1:
            raise PanelError(
                f"{origin} has more than one column that could be the {name}: "
                f"{listed(texts[at] for at in columns)}. Rename one, or give "
                f"{option('columns', {name: 'HEADER'})}."
            )
    return {name: columns[0] for name, columns in found.items() if columns}


def find_header(
    head: Sequence[Sequence[str]], layout: Layout, given: Mapping[str, str], origin: object
) -> Header:
    """The first row that holds a whole layout."""
    for row, texts in enumerate(head):
        if has_all(texts, layout.required, given):
            names = layout.required + layout.optional
            return Header(row, texts, named_columns(texts, names, given, origin))
    raise no_header(head, [layout.required], given, origin, ", ".join(layout.required))


def no_header(
    head: Sequence[Sequence[str]],
    choices: Sequence[Sequence[str]],
    given: Mapping[str, str],
    origin: object,
    needs: str,
) -> PanelError:
    """The error that names what the likeliest row lacks of the names in any one choice."""
    near = [
        (texts, required, [name for name in required if not has_all(texts, [name], given)])
        for texts in head
        for required in choices
        if any(map(fold, texts))
    ]
    if not near:
        return PanelError(f"{origin} is empty.")
    texts, _, missing = min(
        near, key=lambda each: (len(each[2]) / len(each[1]), -sum(map(bool, each[0])))
    )
    if not missing:
        return PanelError(f"{origin} has no table that can be read. It needs {needs}.")
    wanted = " or ".join(quoted(given.get(name, name)) for name in missing)
    return PanelError(
        f"{origin} has no column {wanted}. Its headers are {listed(filter(None, texts))}. It needs "
        f"{needs}. To name a column, give {option('columns', {missing[0]: 'HEADER'})}."
    )


def check_column_names(given: Mapping[str, str]) -> None:
    for name in given:
        if name not in _SYNONYMS:
            raise PanelError(
                f"{option('columns')} has no name {quoted(name)}. Choose from {', '.join(NAMES)}."
            )


@cache
def _ranks(name: str) -> list[list[str]]:
    ranks = () if name in _ONLY_WHEN_NAMED else (name, *_SYNONYMS.get(name, ()))
    return [rank.replace("_", "").split() for rank in ranks]


@cache
def _headers_of(name: str) -> set[str]:
    return {each for rank in _ranks(name) for each in rank}


@cache
def _known() -> set[str]:
    return {each for name in _SYNONYMS for each in _headers_of(name)}


def _candidates(name: str, folded: list[str], given: Mapping[str, str]) -> list[int]:
    # Several files are read as one, and only some of them may have the header that was given.
    if name in given and (found := [at for at, e in enumerate(folded) if e == fold(given[name])]):
        return found
    taken = {fold(header) for other, header in given.items() if other != name}
    for rank in _ranks(name):
        if found := [at for at, text in enumerate(folded) if text in rank and text not in taken]:
            return found
    return []
