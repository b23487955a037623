"""Text as a workbook stores it. Characters that XML forbids are written as _xHHHH_."""

import re

_ENTITIES = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}
_ENTITY = re.compile(r"&(?:#x([0-9A-Fa-f]+)|#([0-9]+)|(amp|lt|gt|quot|apos));")
_CONTROL = re.compile(r"_x(?![Dd][89A-Fa-f])([0-9A-Fa-f]{4})_")
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def escape(text: str) -> str:
    """For the content of an element, or an attribute in double quotes."""
    text = _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
    return (
        text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace('"', "&quot;")
    )


def unescape(raw: str) -> str:
    """The text that raw XML content stands for."""
    return unescape_controls(_ENTITY.sub(_character, raw) if "&" in raw else raw)


def unescape_controls(text: str) -> str:
    """For text that an XML parser has already read."""
    return _CONTROL.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text


def only_printable(text: str) -> str:
    """For a place that cannot hold an escaped character, such as a chart or a sheet's name."""
    return "".join(filter(str.isprintable, text))


def _character(entity: re.Match[str]) -> str:
    hexadecimal, decimal, name = entity.groups()
    return _ENTITIES[name] if name else chr(int(hexadecimal, 16) if hexadecimal else int(decimal))
