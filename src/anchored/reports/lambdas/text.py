"""Writing a LAMBDA. In a formula, $x is a name that it binds, and $[x] an optional argument."""

import re
from collections.abc import Iterable, Mapping, Sequence

from anchored.xlsx.text import only_printable

_NEWER_FUNCTION = re.compile(
    r"\b(?=(?:LAMBDA|LET|MAP|ISOMITTED|IFNA|SWITCH|SEQUENCE|MAKEARRAY|TEXTJOIN|TEXTSPLIT)\()"
)
# Excel allows 255 characters between quotes, and counts some characters twice.
_LONGEST_TEXT = 120


def lambda_of(arguments: Sequence[str], body: str) -> str:
    """A whole name, with the prefixes by which a file marks new functions and bound names."""
    pieces = f"LAMBDA({name_list(arguments)},{body})".split('"')
    # Every second piece is between quotes, where a user's text stays as it is.
    pieces[::2] = map(_with_prefixes, pieces[::2])
    return '"'.join(pieces)


def _with_prefixes(text: str) -> str:
    text = _NEWER_FUNCTION.sub("_xlfn.", text)
    return re.sub(r"\$\[(\w+)\]", r"_xlop.\1", text).replace("$", "_xlpm.")


def arguments_of(formula: str) -> str:
    """Those of a `lambda_of`, as a user reads them."""
    start = formula.removeprefix("_xlfn.LAMBDA(").partition("(")[0]
    names = re.findall(r"_xl(op|pm)\.(\w+),", start)
    return ", ".join(f"[{name}]" if kind == "op" else name for kind, name in names)


def let(bound: Mapping[str, str], body: str) -> str:
    return f"LET({''.join(f'${name},{value},' for name, value in bound.items())}{body})"


def name_list(names: Iterable[str]) -> str:
    return ",".join(f"${name}" for name in names)


def literal(value: str | float) -> str:
    if not isinstance(value, str):
        return f"{value:.15G}"
    text = only_printable(value)
    pieces = (text[at : at + _LONGEST_TEXT] for at in range(0, len(text) or 1, _LONGEST_TEXT))
    return "&".join('"' + piece.replace('"', '""') + '"' for piece in pieces)


def sentence(template: str, *values: str) -> str:
    """A text in which each {} is the result of a formula."""
    first, *rest = map(literal, template.split("{}"))
    return first + "".join(f"&{value}&{text}" for value, text in zip(values, rest, strict=True))


def failure(cause: str) -> str:
    """What a function that spills gives when it fails as a whole: the error, and the cause."""
    return f"MAKEARRAY(1,2,LAMBDA($down,$across,IF($across=1,#VALUE!,{literal(cause)})))"


def as_given(arguments: Sequence[str]) -> dict[str, str]:
    """For `let`: each argument, or "" where it was left out."""
    return {f"{name}_given": f'IF(ISOMITTED(${name}),"",${name})' for name in arguments}
