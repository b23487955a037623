"""What a row's label says. A label is sure only where each of its words is a usual one."""

import re
from functools import lru_cache
from typing import NamedTuple

from anchored.panel.layouts.across.header.captions import FOOTNOTE
from anchored.panel.parse.units import without_units
from anchored.rule.sets.metric_names import ADJUSTED, GAAP

MAY_NAME_METRIC = re.compile(r"(?i)eps|e\.p\.s|share|rev|sales|turnover|dilut|basic|total|gaap|adj")
# Another's figure, or something worked out from the metric.
NOT_THE_METRIC = re.compile(
    r"(?i)%|\b(?:growth|[yqh] ?[/o] ?[yqh]|y-o-y|q-o-q|change|chg|cagr|margins?|ratios?|multiples?"
    r"|consensus|cons|street|guid\w+|prior|previous|old|bull|bear|upside|downside|surprise|beat|vs"
    r"|variance|[lnt]tm|ytd|trailing|common.size|percent\w*|peers?|comps|bloomberg|factset)\b"
)

BASIC_RANK = 4

_EPS = re.compile(
    r"\be\.?p\.?s\b\.?|\b(?:earnings?|income|profit|loss|ni)\b(?P<between>[a-z ]*?)"
    r"(?:per|/) ?(?P<kind>(?:(?:basic|and|fully|diluted|common|ordinary) )*)(?:share|sh)\b"
)
_REVENUE = re.compile(r"\b(?:revenues?|revs?|sales|turnover)\b")
# A model's labels have more words for a basis than a metric's name has.
_ADJUSTED = re.compile(
    r"\b(?:non ?(?:gaap|ifrs)|adj(?:usted)?|underlying|core|normali[sz]ed|pro ?forma|pf|recurring"
    r"|(?:ex|excl|excluding|before) (?:special items|one offs?|items|sbc|exceptionals?))\b"
)
_GAAP = re.compile(r"\b(?:(?:us )?gaap|ifrs|(?:as )?reported|statutory)\b")
_NEUTRAL = re.compile(
    r"\b(?:excl extra items|as stated|income statement"
    r"|from operations|from contracts with customers)\b"
)
_OWNERS = re.compile(
    r"\battributable to"
    r"(?: +(?!basic|diluted|non|minority|class|continuing|gaap|adj|cents|pence)\w+)+"
)
_SHARED_WORDS = {"total", "net", "consolidated", "group", "company", "model", "our", "estimate"}
_WORDS = {
    "revenue": _SHARED_WORDS | {"operating", "and", "other"},
    "eps": _SHARED_WORDS
    | {"diluted", "dil", "fully", "fd", "basic", "and", "loss", "income", "earnings", "per", "to"}
    | {"share", "common", "ordinary", "attributable", "available", "shareholders", "stockholders"}
    | {"continuing", "cont", "operations", "ops", "from"},
}
_OTHER_KINDS = {"cents", "c", "pence", "p", "gbx", "cash", "ads", "adr", "ex", "excl", "excluding"}
_NEVER = {
    "revenue": re.compile(r"\b(?:cost|costs|deferred|unearned|per|marketing|days|ev|tev|price)\b"),
    "eps": re.compile(r"\b(?:shares|discontinued|impact|effect|dividends?|p e|price|count)\b"),
}


class RowLabel(NamedTuple):
    metric: str
    basis: str
    # 0 for the metric itself, and more for what stands in for it, such as basic EPS.
    rank: int
    # Whether each word is a usual one.
    is_usual: bool = True
    # Whether it stands under a heading such as "Consensus", or names another unit, such as cents.
    is_doubted: bool = False

    @property
    def is_sure(self) -> bool:
        return self.is_usual and not self.is_doubted


@lru_cache(maxsize=1 << 14)
def read_label(label: str, heading: str, subject: str) -> RowLabel | None:
    """`heading` is the nearest label above that has no figures beside it."""
    if NOT_THE_METRIC.search(label):
        return None
    text, above = _plain(label), _plain(heading)
    rank = 0
    if not _EPS.search(text) and not _REVENUE.search(text):
        rest = set(_GAAP.sub("", _ADJUSTED.sub("", text)).split())
        if _EPS.search(above) and text and rest <= {"basic", "diluted", "and", "fully"}:
            text = f"{above} {text}"
        elif _REVENUE.search(above) and text == "total":
            text, rank = f"{above} {text}", 1
        else:
            return None
    metric = "eps" if _EPS.search(text) else "revenue"
    if _NEVER[metric].search(text):
        return None
    rest_of = (
        _EPS.sub(r" \g<between> \g<kind> ", text) if metric == "eps" else _REVENUE.sub("", text)
    )
    if metric == "eps":
        rest_of = _OWNERS.sub(" ", rest_of)
        if re.search("operating (?:eps|earnings)", text):
            rest_of = rest_of.replace("operating", "adjusted")
    basis = _basis(rest_of) or ("" if "reconcil" in above else _basis(above))
    words = set(
        _NEUTRAL.sub("", _GAAP.sub("", _ADJUSTED.sub("", rest_of))).replace("/", " ").split()
    )
    is_usual = words <= _WORDS[metric] | {subject.lower()}
    is_doubted = bool(words & _OTHER_KINDS or NOT_THE_METRIC.search(heading))
    if metric == "eps":
        is_diluted = bool(words & {"diluted", "dil", "fd"})
        rank = 0 if is_diluted else BASIC_RANK if "basic" in words else 2
        rank += bool(words & {"continuing", "cont"})
        return RowLabel(metric, basis, rank, is_usual, is_doubted)
    if "other" in words and not re.search(r"(?:revenues?|sales) and other", text):
        return None
    return RowLabel(metric, basis.replace(GAAP, ""), rank, is_usual, is_doubted)


def basis_in_label(label: str) -> str:
    return _basis(_plain(label))


def _basis(text: str) -> str:
    return ADJUSTED if _ADJUSTED.search(text) else GAAP if _GAAP.search(text) else ""


def _plain(label: str) -> str:
    text = re.sub(r"\([a-e]\)|\b[A-Z]+(?:_[A-Z0-9]+)+\b", " ", FOOTNOTE.sub(" ", label))
    text = re.sub(r"(?i)\(in \w+ per share\)", " ", text)
    text = without_units(text).lower().replace("&", " and ").replace("e.p.s", "eps")
    return " ".join(re.sub(r"[\d\W_](?<!/)", " ", text).split())
