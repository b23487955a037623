"""What an audit adds to the house theme. `verify` holds old files to both."""

import numpy as np

from anchored.base.columns import Column, Labels
from anchored.sheets import theme
from anchored.sheets.pages import Look
from anchored.xlsx.edit.styles import Style

DAY_FORMAT = "yyyy-mm-dd"


PASSED = Style(bold=True, colour=theme.GREEN, fill=theme.PALE_GREEN)
FAILED = theme.REFUSED._replace(bold=True)


def moment(zoned: bool, time: str = "hh:mm") -> str:
    return f"{DAY_FORMAT} {time}" + (' "UTC"' if zoned else "")


def longest(values: Column, look: Look) -> float:
    """About how many digits wide the widest of the values is shown."""
    if isinstance(values, Labels):
        return theme.widest_text(values.compact().texts)
    if look.number_format == theme.FLAG:
        return len("FALSE")
    if look.number_format.startswith(DAY_FORMAT):
        return len(look.number_format.replace('"', ""))
    largest = float(np.abs(values[np.isfinite(values)]).max(initial=0))
    if look.number_format == "General":
        return len(f"-{largest:.15g}")
    decimals = look.number_format.partition(".")[2].count("0")
    return len(f"-{largest:,.{decimals}{'%' if '%' in look.number_format else 'f'}}")
