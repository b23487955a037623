"""What a user can say about a file where it does not speak for itself."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

from anchored.base.errors import PanelError, quoted
from anchored.base.files import user_path
from anchored.base.wording import option

SCALES = {
    "ones": 1.0,
    "thousands": 1e3,
    "lakhs": 1e5,
    "millions": 1e6,
    "crores": 1e7,
    "billions": 1e9,
}
CHOICES = {
    "source": ("model", "consensus", "actual", "analyst"),
    "period_length": ("quarter", "half", "year"),
    "units": tuple(SCALES),
    "date_order": ("dmy", "mdy", "ymd"),
    "decimal": ("point", "comma"),
}


@dataclass(frozen=True)
class ReadOptions:
    # From our name for a column to the user's header.
    columns: Mapping[str, str] = field(default_factory=dict)
    metric: str | None = None
    sheet: str | None = None
    date_order: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    # A shipped layout's name, or the path of the user's own.
    layout: str | None = None
    # The headers of columns that do not matter.
    ignore: Sequence[str] = ()
    # Each of these is for a table that does not state it.
    subject: str | None = None
    period: str | None = None
    period_length: str | None = None
    source: str | None = None
    units: str | None = None
    currency: str | None = None
    model_kind: str | None = None
    # In a model, from a metric to the cell that holds its row's label.
    cells: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if (given := getattr(self, name)) not in (None, *choices):
                raise PanelError(f"{option(name)} is {' or '.join(choices)}, not {quoted(given)}.")

    @classmethod
    def of(cls, **arguments: Any) -> "ReadOptions":
        """From the arguments of a Python function. None says nothing."""
        given = {name: value for name, value in arguments.items() if value is not None}
        if not isinstance(given.get("sheet", ""), str):
            raise PanelError(f"sheet is a sheet's name, not {given['sheet']!r}.")
        if isinstance(given.get("ignore"), str):
            given["ignore"] = [given["ignore"]]
        if "layout" in given:
            given["layout"] = os.fspath(user_path(given["layout"]))
        return cls(**given)

    def over(self, others: "ReadOptions") -> "ReadOptions":
        """These options, with the others wherever these are silent."""
        given = {each.name: value for each in fields(self) if (value := getattr(self, each.name))}
        given["columns"] = {**others.columns, **self.columns}
        given["ignore"] = (*others.ignore, *self.ignore)
        return replace(others, **given)
