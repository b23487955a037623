"""Rows in the plain form that spreadsheets write, read with array operations and no XML parser.

A large sheet reads many times as fast this way. Any other form is left to `parse_any_rows`, and
tests hold the two equal. A "word" is the eight bytes at a position, as one little-endian integer.
"""

import re
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from anchored.base.columns import Flags, Floats, Integers, Labels
from anchored.xlsx.read.stored import HOLDS_BY_TYPE, UNCALCULATED, Holds, StoredCells
from anchored.xlsx.text import unescape

Words: TypeAlias = NDArray[np.uint64]

_TYPES = list(HOLDS_BY_TYPE)
_HOLDS = np.array(list(HOLDS_BY_TYPE.values()), np.int8)
_KEEP_SPACE = b' xml:space="preserve">'
_LONGEST_NUMBER = 32
# Lets every look-ahead stay inside the bytes and the list of tags.
_PADDING = b"<.>" * 8 + b" " * _LONGEST_NUMBER
# The last three mark arrays, rich values and phonetics.
_ATTRIBUTES = (b' r="', b' s="', b' t="', b' cm="', b' vm="', b' ph="')
_ROW_NUMBER = re.compile(rb"""\sr\s*=\s*["']([0-9]{1,9})""")
_RUNS = re.compile(rb"<is>\s*<r>.*?</is>", re.DOTALL)
_RUN_TEXT = re.compile(rb"<t(?: [^>]*)?(?<!/)>([^<]*)</t>")
_EACH_BYTE = 0x0101010101010101


class NotPlainError(Exception):
    pass


def parse_plain_rows(rows: bytes, with_blanks: bool = False) -> StoredCells:
    try:
        return _parse(rows + _PADDING, with_blanks)
    except NotPlainError:
        return _parse(_RUNS.sub(_as_one_text, rows) + _PADDING, with_blanks)


def _parse(data: bytes, with_blanks: bool) -> StoredCells:
    words: Words = np.ndarray(len(data) - 7, "<u8", data, strides=1)
    tags = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("<"))
    heads = words[tags]
    cells, row_tags = np.flatnonzero(_begin(heads, b"<c")), np.flatnonzero(_begin(heads, b"<row"))
    _require(len(row_tags) > 0)

    row, column, style, kind, is_open = _attributes(words, tags[cells] + 2)
    is_counted = not (len(row) and row.all())
    numbered = tags[row_tags if is_counted else row_tags[-1:]]
    row_numbers = _row_numbers(data, words, numbered)
    is_unnumbered = not row_numbers.any()
    _require((is_counted and not row.any()) if is_unnumbered else row_numbers.all())
    if is_unnumbered:
        row_numbers = np.arange(1, len(row_tags) + 1, dtype=np.int32)
    if is_counted:
        row, column = _counted(row, column, np.searchsorted(row_tags, cells) - 1, row_numbers)
    formula = is_open & _begin(heads[cells + 1], b"<f")
    child = cells + 1 + formula
    child += formula & _begin(heads[child], b"</f>")
    start, end, has_value, after = _values(words, tags, heads, child, is_open)
    _require(~is_open | _begin(heads[after], b"</c>"))

    # Every tag must be accounted for, so that nothing unknown is passed over.
    explained = np.where(is_open, after - cells + 1, 1).sum() + len(row_tags)
    explained += _begin(heads, b"</row>").sum() + _PADDING.count(b"<")
    _require(explained == len(tags))

    holds = _HOLDS[kind]
    is_empty = ~has_value | (start == end)
    uncalculated = formula & is_empty & ~(has_value & (kind == _TYPES.index("str")))
    holds[is_empty] = Holds.TEXT
    kept = formula | ~is_empty | with_blanks
    number = _numbers(data, words, holds, start, end)
    is_text = np.flatnonzero(kept & (holds == Holds.TEXT.value))
    text = _texts(data, start[is_text], np.where(is_empty, start, end)[is_text])
    text.codes[uncalculated[is_text]] = len(text.texts)
    which = slice(None) if kept.all() else kept
    return StoredCells(
        row=row[which],
        column=column[which],
        style=style[which],
        formula=formula[which],
        holds=holds[which],
        number=number[which],
        text=Labels(text.codes, [*text.texts, UNCALCULATED]),
        last_row=int(row_numbers[-1]),
        is_unnumbered=is_unnumbered,
    )


def _as_one_text(runs: re.Match[bytes]) -> bytes:
    """A text whose parts have their own formats. A phonetic guide is no part of it."""
    texts = _RUN_TEXT.findall(runs[0].partition(b"<rPh")[0])
    return runs[0] if b"<!" in runs[0] else b"<is><t>%b</t></is>" % b"".join(texts)


def _row_numbers(data: bytes, words: Words, starts: Integers) -> Integers:
    """0 for a row that has none."""
    numbers = _integers(words[starts + 8])[0]
    for at in np.flatnonzero(~_begin(words[starts], b'<row r="')).tolist():
        start = int(starts[at])
        found = _ROW_NUMBER.search(data, start, data.index(b"<", start + 1))
        numbers[at] = int(found[1]) if found else 0
    return numbers


def _counted(
    row: Integers, column: Integers, in_row: Integers, row_numbers: Integers
) -> tuple[Integers, Integers]:
    """A cell without an address follows the one before it, or is the first of its row."""
    _require((in_row >= 0) & ((row == 0) | (row == row_numbers[in_row])))
    positions = np.arange(len(row), dtype=np.int32)
    is_known = (column > 0) | (np.diff(in_row, prepend=-1) > 0)
    known = np.maximum.accumulate(positions * is_known)
    return row_numbers[in_row], np.maximum(column, 1)[known] + positions - known


def _addresses(words: Words, position: Integers) -> tuple[Integers, Integers, Integers]:
    """The row and column of each `A1"`, and the position after its quote."""
    letters = words[position].view(np.uint8).reshape(-1, 8)
    column = np.zeros(len(position), np.int32)
    in_letters = np.ones(len(position), np.bool_)
    for place in range(3):
        letter = letters[:, place] - np.uint8(ord("A"))
        in_letters &= letter < 26
        if not in_letters.any():
            break
        column = np.where(in_letters, column * 26 + letter + 1, column)
        position = position + in_letters
    row, digits = _integers(words[position])
    _require(_begin(words[position + digits], b'"') & (row > 0) & (column > 0))
    return row, column, position + digits + 1


class _Attributes(NamedTuple):
    # 0 for a cell without an address.
    row: Integers
    column: Integers
    style: Integers
    # A position in _TYPES.
    kind: Integers
    has_end_tag: Flags


def _attributes(words: Words, position: Integers) -> _Attributes:
    """`position` is just after each "<c". In the schema's order, one round reads them all."""
    row, column, style, kind = (np.zeros(len(position), np.int32) for _ in range(4))
    ahead = words[position]
    for _ in _ATTRIBUTES:
        for name in _ATTRIBUTES:
            is_here = _begin(ahead, name)
            if not is_here.any():
                continue
            cells = slice(None) if is_here.all() else np.flatnonzero(is_here)
            value_at = position[cells] + len(name)
            if name == b' r="':
                row[cells], column[cells], position[cells] = _addresses(words, value_at)
            else:
                value, length = (_types if name == b' t="' else _integers)(words[value_at])
                if name in (b' s="', b' t="'):
                    (style if name == b' s="' else kind)[cells] = value
                _require((length > 0) & _begin(words[value_at + length], b'"'))
                position[cells] = value_at + length + 1
            ahead[cells] = words[position[cells]]
        is_open = _begin(ahead, b">")
        if (is_open | _begin(ahead, b"/>") | _begin(ahead, b" />")).all():
            return _Attributes(row, column, style, kind, is_open)
    raise NotPlainError


def _types(words: Words) -> tuple[Integers, Integers]:
    """The position in _TYPES of the type that each word begins with, and its length."""
    kind, length = np.zeros((2, len(words)), np.intp)
    for code, text in enumerate(_TYPES):
        is_type = _begin(words, f'{text}"'.encode())
        kind[is_type], length[is_type] = code, len(text)
        if length.all():
            break
    return kind, length


def _values(
    words: Words, tags: Integers, heads: Words, child: Integers, is_open: Flags
) -> tuple[Integers, Integers, Flags, Integers]:
    """Where each value starts and ends, whether there is one, and the tag that follows it."""
    inline = is_open & _begin(heads[child], b"<is>")
    child = child + inline
    head = heads[child]
    has_value = np.where(inline, _begin(head, b"<t"), is_open & _begin(head, b"<v"))
    head >>= np.uint64(16)
    start, end = tags[child] + 3, tags[child + 1]
    closed = has_value & (_begin(head, b"/>") | _begin(head, b" />"))
    spaced = np.flatnonzero(has_value & ~closed & ~_begin(head, b">"))
    for offset in range(0, len(_KEEP_SPACE), 8):
        _require(_begin(words[start[spaced] - 1 + offset], _KEEP_SPACE[offset:]))
    start[spaced] += len(_KEEP_SPACE) - 1
    _require(~has_value | closed | _begin(heads[child + 1], b"</"))
    after = child + has_value + (has_value & ~closed) + inline
    return start, np.where(closed, start, end), has_value, after


def _numbers(data: bytes, words: Words, holds: Integers, start: Integers, end: Integers) -> Floats:
    whole, digits = _integers(words[start])
    number = whole.astype(np.float64)
    is_stored = holds != Holds.TEXT.value
    number[~is_stored] = 0
    others = np.flatnonzero(is_stored & (digits != end - start))
    length = (end - start)[others]
    _require(length <= _LONGEST_NUMBER)
    windows: NDArray[np.bytes_] = np.ndarray(
        len(data) - _LONGEST_NUMBER, f"S{_LONGEST_NUMBER}", data, strides=1
    )
    written = windows[start[others]]
    characters = written.view(np.uint8).reshape(-1, _LONGEST_NUMBER)
    characters *= np.arange(_LONGEST_NUMBER, dtype=np.uint8) < length.astype(np.uint8)[:, None]
    try:
        number[others] = np.fromiter(map(float, written.tolist()), np.float64, len(others))
    except ValueError as error:
        raise NotPlainError from error
    return number


def _texts(data: bytes, start: Integers, end: Integers) -> Labels:
    if not len(start):
        return Labels.of([])
    pieces = map(data.__getitem__, map(slice, start.tolist(), end.tolist()))
    # No content holds a "<". XML reads each kind of line end as a line feed.
    joined = b"<".join(pieces).decode().replace("\r\n", "\n").replace("\r", "\n")
    raw = Labels.of(joined.split("<"))
    has_escapes = "&" in joined or "_x" in joined
    return Labels(raw.codes, list(map(unescape, raw.texts))) if has_escapes else raw


def _integers(words: Words) -> tuple[Integers, Integers]:
    """The number that each word begins with, and the count of its digits."""
    digits = words ^ np.uint64(ord("0") * _EACH_BYTE)
    # A byte's top bit ends up set unless the byte is 0 to 9.
    others = (digits + np.uint64(0x76 * _EACH_BYTE) | digits) & np.uint64(0x80 * _EACH_BYTE)
    count = np.bitwise_count((others - np.uint64(1)) & ~others) >> 3
    digits <<= (np.uint8(8) - count) << 3
    # Join neighbours: single digits to pairs, pairs to fours, fours to eight.
    for bits, mask in ((8, 0x00FF00FF00FF00FF), (16, 0x0000FFFF0000FFFF), (32, 0xFFFFFFFF)):
        digits *= np.uint64((10 ** (bits // 8) << bits) + 1)
        digits >>= np.uint64(bits)
        digits &= np.uint64(mask)
    return digits.astype(np.int32), count.astype(np.intp)


def _begin(words: Words, prefix: bytes) -> Flags:
    """Whether each word begins with the prefix, of which the first eight bytes count."""
    mask = np.uint64((1 << 8 * len(prefix[:8])) - 1)
    return np.asarray(words & mask == np.uint64(int.from_bytes(prefix[:8], "little")))


def _require(condition: Flags | np.bool_ | bool) -> None:
    if not np.all(condition):
        raise NotPlainError
