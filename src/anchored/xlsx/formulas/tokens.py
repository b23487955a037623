"""The one tokeniser of formulas. It reads any text, and passes over nothing but spaces."""

import re
from collections.abc import Callable, Iterator
from typing import TypeAlias

from anchored.xlsx.addresses import unquoted

_COLUMN, _ROW = r"\$?[A-Za-z]{1,3}", r"\$?[0-9]{1,7}"
# What a name may hold: that is any character past ASCII too, such as a currency sign.
LETTER = r"""[^\x00-\x20!"#$%&'()*+,\-/:;<=>@\[\]^`{|}~]"""
IN_BRACKETS = r"(?:[^\[\]']|'.)"
_TOKEN = re.compile(
    rf"""
    "(?P<literal>(?:[^"]|"")*+)"
    | (?:(?P<sheet>'(?:[^']|'')++'|(?:\[[0-9]+\])?(?:{LETTER}++(?::{LETTER}++)?)?)!)?
      (?: (?P<range>{_COLUMN}{_ROW}(?::{_COLUMN}{_ROW})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW})
          (?!{LETTER}|[(\[!])
        | (?P<table>{LETTER}*+)(?P<columns>\[(?:{IN_BRACKETS}|\[{IN_BRACKETS}*+\])*+\])
        | (?P<number>(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[Ee][+-]?[0-9]++)?)(?!{LETTER})
        | (?P<word>{LETTER}++)(?P<call>\()? )
    | (?P<sign>\S)
    """,
    re.VERBOSE,
)

# Its `lastgroup` is its kind: literal, range, columns (of a `table`), number, word, call (of a
# `word`, with the opening bracket) or sign. A reference may have a `sheet` too.
Token: TypeAlias = re.Match[str]


def tokens(formula: str) -> Iterator[Token]:
    return _TOKEN.finditer(formula)


def with_tokens(formula: str, text_for: Callable[[Token], str]) -> str:
    """The formula with each token replaced, and its spaces as they were."""
    return _TOKEN.sub(text_for, formula)


def sheet_prefix(token: Token) -> str:
    """What a range has before its address, such as "Model!"."""
    return token[0].removesuffix(token["range"])


def sheet_of(token: Token) -> str | None:
    """In lower case. That of another workbook begins with "["."""
    name = unquoted(token["sheet"] or "")
    return name.removeprefix("[0]").lower() or None  # Workbook 0 is this one.


def function_of(token: Token) -> str | None:
    """The function that a token calls, in lower case and without a prefix such as _xlfn."""
    return re.sub(r"_xl\w+\.", "", token["word"].lower()) if token["call"] else None
