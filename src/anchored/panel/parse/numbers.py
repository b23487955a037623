"""Numbers as people type them and as spreadsheets print them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from anchored.base.columns import Floats, Integers, Labels
from anchored.base.errors import quoted
from anchored.base.wording import option
from anchored.panel.parse.cells import (
    NO_DATA,
    CellError,
    Cells,
    first_cell,
    shapes_of,
    tidied,
    unreadable,
)
from anchored.panel.parse.units import currency_code

# Far past any real figure, and low enough that the rule's arithmetic cannot overflow.
LARGEST = 1e100

# Bloomberg's interface gives this for "no value". Excel keeps its first 15 digits.
_BLOOMBERG_NONE = -2.4245362661989844e-14
_POWERS = {"": 0, "%": -2, "K": 3, "M": 6, "MM": 6, "MN": 6, "B": 9, "BN": 9, "T": 12, "TN": 12}
_SUFFIX = re.compile(r"(?i)^ ?(?:%|(?:K|M[MN]?|[BT]N?)(?![A-Z]))|%")

_MINUS = "-\N{MINUS SIGN}\N{EN DASH}\N{NON-BREAKING HYPHEN}"
_SPACERS = " '\N{RIGHT SINGLE QUOTATION MARK}"
_CURRENCY = r"(?:US|HK|NZ|NT|[ACRS])?\$|[€£¥￥₹₩]|USD|EUR|GBP|JPY|CHF|CAD|AUD|HKD|CNY|KRW|INR|SEK"
_PARTS = re.compile(rf"([^0.,]*)([0.,](?:[0.,{_SPACERS}]*[0.,])?)([eE][+-]?0{{1,3}})?([^0]*)")
_DECORATION = re.compile(f" |{_CURRENCY}")
# By what stands around the digits, which the bar stands for.
_SIGN_OF = {"|": 1, "+|": 1, "(|)": -1} | {
    around: -1 for minus in _MINUS for around in (f"{minus}|", f"|{minus}")
}


class _Mark(NamedTuple):
    digits: re.Pattern[str]
    to_plain: dict[int, int | None]


def _mark(decimal: str, group: str) -> _Mark:
    whole = (
        rf"0*|0{{1,3}}([{group}{_SPACERS}])000(?:(?:\1)000)*|0{{1,2}}(?:[{group}]00)+[{group}]000"
    )
    digits = re.compile(rf"(?=.*0)(?:{whole})(?:[{decimal}]0*)?")
    return _Mark(digits, str.maketrans(decimal, ".", group + _SPACERS))


_MARKS = {"point": _mark(".", ","), "comma": _mark(",", ".")}


class _Form(NamedTuple):
    """Texts that are written alike."""

    members: Integers
    sign: int
    digits: slice
    # Of ten: -2 after a percent sign, and 9 after a B.
    power: int
    # The decimal marks under which they can be read.
    marks: tuple[str, ...]
    # False where both marks give the same number.
    mark_matters: bool


def parse_numbers(cells: Cells, decimal: str | None = None, usual: str | None = "point") -> Floats:
    """Each cell's number, or NaN for a blank or a vendor's "no data".

    `decimal` is the mark that the user gave. Without it the column decides, and `usual` is the
    mark to assume where it holds only the likes of 1.234. The likes of 1,234 are never guessed.
    """
    return parse_number_columns([cells], decimal, usual)[0]


def parse_number_columns(
    columns: Sequence[Cells], decimal: str | None, usual: str | None
) -> list[Floats]:
    """Columns of one table, which share a decimal mark. Errors count cells across the columns."""
    parsed = [np.full(len(c), np.nan) if c.numbers is None else c.numbers for c in columns]
    if any(cells.text is not None or cells.moments is not None for cells in columns):
        text = Labels.join([c.text_part() if c.moments is None else c.as_text() for c in columns])
        written = np.split(_parse_text(tidied(text), decimal, usual), len(columns))
        parsed = [np.where(np.isnan(a), b, a) for a, b in zip(parsed, written, strict=True)]
    for index, numbers in enumerate(parsed):
        lowest, highest = np.fmin.reduce(numbers, initial=0), np.fmax.reduce(numbers, initial=0)
        if lowest < 0 and (near := np.flatnonzero((numbers < 0) & (numbers > -1e-13))).size:
            parsed[index] = numbers.copy()
            parsed[index][near[np.isclose(numbers[near], _BLOOMBERG_NONE, 1e-3, 0)]] = np.nan
        if highest > LARGEST or lowest < -LARGEST:
            position = int((np.abs(numbers) > LARGEST).argmax())
            problem = f"{numbers[position]} is not a usable number; the limit is {LARGEST:g}."
            raise CellError(index * len(numbers) + position, problem)
    return parsed


def currency_signs(cells: Cells) -> Labels:
    """The currency that is written in each cell, as in €2.20, if any."""
    if cells.text is None or not re.search("[$€£¥￥₹₩]|[A-Z]{3}", "".join(cells.text.texts)):
        return Labels.repeat("", len(cells))
    signs = cells.text.mapped(lambda text: "".join(re.findall(_CURRENCY, text)[:1]))
    return signs.mapped(lambda sign: currency_code(sign.replace("￥", "¥")))


def share_of_numbers(cells: Cells) -> float:
    """Among the cells that hold data. It is 0 for an empty column."""
    numbers = 0 if cells.numbers is None else int(np.count_nonzero(~np.isnan(cells.numbers)))
    others = 0
    text = tidied(cells.text_part())
    counts = np.bincount(text.codes)
    for shape, members in shapes_of(text.texts):
        if _forms(shape, members, text.texts):
            numbers += int(counts[members].sum())
        elif shape.upper() not in NO_DATA:
            others += int(counts[members].sum())
    return numbers / max(numbers + others, 1)


def _parse_text(text: Labels, decimal: str | None, usual: str | None) -> Floats:
    forms: list[_Form] = []
    bad: list[int] = []
    for shape, members in shapes_of(text.texts):
        if shape.upper() not in NO_DATA:
            found = _forms(shape, members, text.texts)
            forms += found
            bad += [] if found else members.tolist()
    if bad:
        raise unreadable(text, bad, "a number")
    mark = decimal or _decimal_mark(text, forms, usual)
    numbers = np.full(len(text.texts), np.nan)
    for form in forms:
        if mark not in form.marks:
            raise unreadable(text, form.members, f"a number with a decimal {mark}")
        digits = "\n".join([text.texts[each][form.digits] for each in form.members.tolist()])
        plain = digits.translate(_MARKS[mark].to_plain).split("\n")
        # As an exponent, so that 7.1% is exactly 0.071.
        plain = [f"{each}e{form.power}" for each in plain] if form.power else plain
        numbers[form.members] = np.fromiter(map(float, plain), np.float64) * form.sign
    return numbers[text.codes]


def _forms(shape: str, members: Integers, texts: Sequence[str]) -> list[_Form]:
    parts = _PARTS.fullmatch(shape)
    if parts is None:
        return []
    before, digits, exponent, after = parts.groups("")
    suffix = "" if exponent else "".join(_SUFFIX.findall(after)[:1])
    around = _DECORATION.sub("", f"{before}|{after.replace(suffix, '', 1)}")
    marks = tuple(name for name, mark in _MARKS.items() if mark.digits.fullmatch(digits))
    if around not in _SIGN_OF or not marks:
        return []
    span = slice(len(before), len(shape) - len(after))
    power = _POWERS[suffix.strip().upper()]
    form = _Form(members, _SIGN_OF[around], span, power, marks, bool(set(digits) & {".", ","}))
    if len(marks) == 1 or not form.mark_matters:
        return [form]
    # Thousands are never counted from 0, and never come with an exponent.
    fraction = np.array(
        [bool(exponent) or texts[each][span.start] == "0" for each in members.tolist()]
    )
    settled = form._replace(
        members=members[fraction], marks=("point" if "." in digits else "comma",)
    )
    unsettled = form._replace(members=members[~fraction])
    return [each for each in (settled, unsettled) if len(each.members)]


def _decimal_mark(text: Labels, forms: list[_Form], usual: str | None) -> str:
    def first_of(chosen: list[_Form]) -> int:
        return first_cell(text, np.concatenate([form.members for form in chosen]))

    proofs = {mark: [form for form in forms if form.marks == (mark,)] for mark in _MARKS}
    proven = sorted((first_of(found), mark) for mark, found in proofs.items() if found)
    if len(proven) == 2:
        (earlier, earlier_mark), (later, later_mark) = proven
        raise CellError(
            later,
            f"{quoted(text.at(later))} has a decimal {later_mark}, but {quoted(text.at(earlier))} "
            f"has a decimal {earlier_mark}. Write all numbers one way.",
        )
    if proven:
        return proven[0][1]
    open_forms = [form for form in forms if form.mark_matters]
    if usual == "point":
        open_forms = [form for form in open_forms if "," in text.texts[form.members[0]]]
    if open_forms:
        position = first_of(open_forms)
        raise CellError(
            position,
            f"{quoted(text.at(position))} could have a decimal point or a decimal comma, and no "
            f"other number settles it. Give {option('decimal', 'point')} or "
            f"{option('decimal', 'comma')}, or store the numbers as numbers.",
        )
    return "point"
