"""Reading XML that may have been edited by hand. No odd form of it passes for a harmless one."""

import re
from functools import lru_cache
from xml.etree.ElementTree import Element


def tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def child(element: Element, name: str) -> Element:
    """An empty element where there is none."""
    found = element.find(f"{{*}}{name}")
    return Element(name) if found is None else found


def is_set(flag: str | None) -> bool:
    """Whatever is not plainly off, since programs differ over odd spellings."""
    return flag not in (None, "0", "false", "none", "baseline")


@lru_cache(maxsize=256)
def number(text: str | None) -> float:
    """-1 for what is no plain number, so that it is too small for any size or position."""
    return float(text) if text and re.fullmatch(r"[0-9]{1,9}(\.[0-9]*)?", text) else -1


def has_foreign_elements(part: Element) -> bool:
    """A spreadsheet passes over an element of another namespace, though we would read it."""
    own = part.tag.removesuffix(tag(part))
    inside = (each for top in part if tag(top) != "extLst" for each in top.iter())
    return any(each.tag != own + tag(each) for each in inside)
