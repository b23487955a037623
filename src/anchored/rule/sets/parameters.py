"""A coefficient set."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from anchored.base.columns import Integers
from anchored.base.errors import PanelError
from anchored.rule.posterior.constants import PosteriorConstants
from anchored.rule.sets.scope import Scope

NO_SET = -1
# Format 2 adds the scope and the posterior. A set with neither is still written in format 1.
FORMAT = 2

_Numbers = TypeVar("_Numbers", bound=tuple[float, ...])


class Coefficients(NamedTuple):
    customary_beat: float
    gap_weight: float
    revision_weight: float


class Limits(NamedTuple):
    max_model_age_days: float
    max_consensus_age_days: float
    max_gap: float
    max_revision: float


@dataclass(frozen=True)
class ParameterSet:
    """One version of the rule. Where `metrics` is None, it covers every metric."""

    version: str
    metrics: tuple[str, ...] | None
    fitted_through: date
    coefficients: Coefficients
    limits: Limits
    provenance: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    scope: Scope = field(default_factory=Scope)
    posterior: PosteriorConstants | None = None

    @classmethod
    def from_document(cls, document: Mapping[str, Any]) -> Self:
        """Build a set from a TOML document that is known to be valid."""
        metrics, posterior = document.get("metrics"), document.get("posterior")
        return cls(
            version=document["version"],
            metrics=tuple(sorted(set(map(metric_name, metrics)))) if metrics else None,
            fitted_through=document["fitted_through"],
            coefficients=Coefficients(**_floats(document["coefficients"])),
            limits=Limits(**_floats(document["limits"])),
            provenance=document.get("provenance", {}),
            scope=Scope(**_normal_scope(document.get("scope", {}))),
            posterior=PosteriorConstants(**_floats(posterior)) if posterior else None,
        )

    def listing(self) -> dict[str, str | float]:
        """The rows of ANCHORED_PARAMS. Formulas know them by position, so a new one goes last."""
        return {
            "version": self.version,
            "metrics": ", ".join(self.metrics or ["all"]),
            "fitted_through": self.fitted_through.isoformat(),
            **self.coefficients._asdict(),
            **self.limits._asdict(),
            "sha256": self.sha256,
            "scope": str(self.scope),
            **{name: getattr(self.posterior, name, "") for name in PosteriorConstants._fields},
        }

    def to_document(self) -> dict[str, Any]:
        """The set as its TOML file holds it."""
        added = self._tables_of_format_2()
        return {
            **({"format": FORMAT} if added else {}),
            "version": self.version,
            **({"metrics": list(self.metrics)} if self.metrics else {}),
            "fitted_through": self.fitted_through,
            "coefficients": self.coefficients._asdict(),
            "limits": self.limits._asdict(),
            **added,
            **({"provenance": dict(self.provenance)} if self.provenance else {}),
        }

    @cached_property
    def sha256(self) -> str:
        """A hash of all that decides a published row. Provenance only describes, so it is out."""
        meaning = {
            "version": self.version,
            "metrics": self.metrics,
            "fitted_through": self.fitted_through.isoformat(),
            "coefficients": _floats(self.coefficients._asdict()),
            "limits": _floats(self.limits._asdict()),
            **self._tables_of_format_2(),
        }
        canonical = json.dumps(meaning, sort_keys=True, separators=(",", ":"))
        return hashlib.sha256(canonical.encode()).hexdigest()

    def _tables_of_format_2(self) -> dict[str, Any]:
        """An empty table is left out, so that a set of format 1 keeps its hash."""
        tables = {
            "scope": _normal_scope(self.scope.stated()),
            "posterior": _floats(self.posterior._asdict()) if self.posterior else {},
        }
        return {name: table for name, table in tables.items() if table}

    def check_out_of_sample(self, day: date) -> None:
        if day <= self.fitted_through:
            raise PanelError(
                f"as_of {day} is inside the training window of {self.version}, which was fitted "
                f"through {self.fitted_through}. Choose a later date, or a set fitted earlier."
            )


def of_each_row(
    table: type[_Numbers], by_set: Sequence[_Numbers | None], chosen: Integers | int
) -> _Numbers:
    """One table of the sets, with an array of the rows' numbers in each field. NaN is no set."""
    absent = (np.nan,) * len(table.__annotations__)
    # NO_SET is -1, so it finds the entry added at the end.
    return table(*np.array([each or absent for each in (*by_set, None)]).T[:, chosen])


def metric_name(text: str) -> str:
    return " ".join(text.split()).lower()


def _normal_scope(scope: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: metric_name(part) if isinstance(part, str) else float(part)
        for name, part in scope.items()
    }


def _floats(numbers: Mapping[str, float]) -> dict[str, float]:
    # Adding 0.0 makes 0, 0.0 and -0.0 one number with one hash.
    return {name: float(number) + 0.0 for name, number in numbers.items()}
