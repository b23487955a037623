"""The unit and the currency that a sheet states."""

import re
from collections.abc import Iterable
from functools import lru_cache

_CODES = (
    "USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|HKD|CNY|KRW|INR|SEK|NOK|DKK|TWD|SGD|BRL|MXN|ZAR|PLN|ILS|IDR"
    "|THB|MYR|SAR|AED"
)
# The longer of two that begin alike comes first.
_NAMES = {
    "US$": "USD", "HK$": "HKD", "NZ$": "NZD", "NT$": "TWD", "A$": "AUD", "C$": "CAD", "R$": "BRL",
    "S$": "SGD", "$": "USD", "€": "EUR", "£": "GBP", "¥": "JPY", "₩": "KRW", "₹": "INR",
    "RMB": "CNY", "YEN": "JPY", "EUROS": "EUR", "EURO": "EUR", "WON": "KRW", "RS": "INR",
}  # fmt: skip
_SHARED_SIGNS = {"$": "..D|MXN|BRL|CLP|COP|ARS", "¥": "JPY|CNY"}
_SIGN = r"(?:\b(?:US|HK|NZ|NT|[ACRS]))?\$|[€£¥₩₹]"
_CURRENCY_WORD = rf"\b(?:{_CODES}|RMB|YEN|EUROS?|WON|RS)"
_CURRENCY = f"{_SIGN}|{_CURRENCY_WORD}"
# These are slow to compile, and a plain table needs none, so they stay text until they are used.
_SCALES = {
    scale: (
        rf"(?i)\b(?:{word})\b|(?:{_CURRENCY}|\bin |\()\s?(?:{short})(?:'?s)?\b(?!/)"
        rf"|\b(?:{short})\s?(?:{_CURRENCY})"
    )
    for scale, word, short in (
        (1e3, r"thousands?|(?<![\d,.])'?000'?s", "k|'?000"),
        (1e5, "lakhs?", "lacs"),
        (1e6, "millions?|mm|mn|mln", "m|mm|mn|mil|mill|mio|mln"),
        (1e7, "crores?", "cr"),
        (1e9, "billions?|bn|bln", "b|bn|bil|bln"),
    )
}
_STATED_CURRENCY = rf"(?i){_SIGN}|{_CURRENCY_WORD}(?=(?:mm?|[mb]n|k)?\b)"
# What follows or is set apart is the unit of something else.
_OTHER_UNIT = (
    r"(?i)[,;(]?[^,;(]*\b(?:shares?|price|cap|units|volumes?|target)\b[^,;)]*"
    r"|\S*\d[\d,.]*(?<!000)\s?(?:[kmb]|mm|bn|[mb]illion)\b|\b[A-Z]{3}/[A-Z]{3}\b"
)


def stated_scale(texts: Iterable[str]) -> float | None:
    """None where they state none, or several."""
    found = {scale for text in texts for scale in _stated(text)[0]}
    return found.pop() if len(found) == 1 else None


def stated_currency(texts: Iterable[str], subject: str = "") -> str | None:
    # The $ before a ticker is no currency.
    plain = [text.replace(f"${subject}", "") for text in texts] if subject else texts
    found = {name for text in plain for name in _stated(text)[1]}
    # A sign that several currencies share yields to a code.
    codes = set(map(currency_code, found - _SHARED_SIGNS.keys() or found))
    return codes.pop() if len(codes) == 1 else None


def currency_code(text: str) -> str:
    """USD for US$ and the like. A sign that several currencies share stays as it is."""
    if text in ("GBp", "p") or text.upper() == "GBX":
        return "GBX"  # Pence
    return text if text in _SHARED_SIGNS else _NAMES.get(text.upper(), text.upper())


def is_currency(text: str) -> bool:
    return bool(re.fullmatch(f"{_SIGN}|{_CODES}|GBX", currency_code(text)))


def may_be_one_currency(names: set[str]) -> bool:
    """As $ and CAD may, and $ and EUR may not."""
    codes, signs = names - _SHARED_SIGNS.keys(), names & _SHARED_SIGNS.keys()
    fits = all(re.fullmatch(_SHARED_SIGNS[sign], code) for sign in signs for code in codes)
    return fits and len(codes) < 2 and len(signs) < 2


def without_units(label: str) -> str:
    for pattern in (*_SCALES.values(), _STATED_CURRENCY):
        label = re.sub(pattern, " ", label)
    return re.sub(r"(?i)\b(?:in|dollars)\b", " ", label)


@lru_cache(maxsize=1 << 12)
def _stated(text: str) -> tuple[list[float], list[str]]:
    if len(text) > 150:
        return [], []
    text = re.sub(r"(?i)\bexcept\b.*", "", text)
    text = re.sub(_OTHER_UNIT, " ", re.sub(r"(?i)(?:and|&) shares\b", "", text))
    scales = [scale for scale, pattern in _SCALES.items() if re.search(pattern, text)]
    return scales, [each.upper() for each in re.findall(_STATED_CURRENCY, text)]
