"""Names for sheets, made from a user's texts."""

import re
from collections.abc import Iterable
from itertools import count

from anchored.xlsx.text import only_printable

# Excel refuses these in a sheet's name, and reads _x0041_ as a letter.
_NOT_IN_A_SHEET_NAME = re.compile(r"[][:*?/\\]|_(?=x[0-9a-fA-F]{4}_)")
_LONGEST_SHEET_NAME = 31


def sheet_names(texts: Iterable[str], taken: Iterable[str] = ()) -> dict[str, str]:
    """For each text, the nearest name that Excel allows and that no other sheet has."""
    names, used = {}, {name.casefold() for name in (*taken, "History")}
    for text in texts:
        legal = " ".join(_NOT_IN_A_SHEET_NAME.sub(" ", text).split())
        stem = only_printable(legal).strip("' ") or "Sheet"
        for number in count(1):
            suffix = f" ({number})" * (number > 1)
            # Excel counts a character such as an emoji as two.
            cut = stem.encode("utf-16-le")[: 2 * (_LONGEST_SHEET_NAME - len(suffix))]
            name = cut.decode("utf-16-le", "ignore").rstrip("' ") + suffix
            if name.casefold() not in used:
                break
        names[text] = name
        used.add(name.casefold())
    return names
