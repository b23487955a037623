"""Analyst consensus, moved by a fixed and versioned rule."""

from importlib import import_module
from typing import TYPE_CHECKING

from anchored.base.errors import AnchoredError, PanelError, ParameterError

if TYPE_CHECKING:
    from anchored.ledger.record import record
    from anchored.ledger.verify import verify_ledger
    from anchored.panel.read import read_panel
    from anchored.publish import publish_anchored
    from anchored.refresh.closed import refresh_workbook
    from anchored.reports.audit.export import export_audit
    from anchored.reports.audit.verify import verify_audit
    from anchored.reports.preview.workbook import preview
    from anchored.reports.review.run import review
    from anchored.research.backtest import backtest
    from anchored.research.estimators import AnchoredEstimate, ConsensusGap
    from anchored.research.forecast.compare.run import compare_forecasts
    from anchored.research.forecast.run import forecast
    from anchored.research.market.run import market_test
    from anchored.research.new_set import fit_set, fit_sets
    from anchored.rule.sets.catalog import load_parameters

__version__ = "0.2.0"
__all__ = [
    "AnchoredError",
    "AnchoredEstimate",
    "ConsensusGap",
    "PanelError",
    "ParameterError",
    "backtest",
    "compare_forecasts",
    "export_audit",
    "fit_set",
    "fit_sets",
    "forecast",
    "load_parameters",
    "market_test",
    "preview",
    "publish_anchored",
    "read_panel",
    "record",
    "refresh_workbook",
    "review",
    "verify_audit",
    "verify_ledger",
]

# Imported on first use, so that a command pays only for the libraries that it needs.
_HOMES = {
    "AnchoredEstimate": "anchored.research.estimators",
    "ConsensusGap": "anchored.research.estimators",
    "backtest": "anchored.research.backtest",
    "compare_forecasts": "anchored.research.forecast.compare.run",
    "export_audit": "anchored.reports.audit.export",
    "fit_set": "anchored.research.new_set",
    "fit_sets": "anchored.research.new_set",
    "forecast": "anchored.research.forecast.run",
    "load_parameters": "anchored.rule.sets.catalog",
    "market_test": "anchored.research.market.run",
    "preview": "anchored.reports.preview.workbook",
    "publish_anchored": "anchored.publish",
    "read_panel": "anchored.panel.read",
    "record": "anchored.ledger.record",
    "refresh_workbook": "anchored.refresh.closed",
    "review": "anchored.reports.review.run",
    "verify_audit": "anchored.reports.audit.verify",
    "verify_ledger": "anchored.ledger.verify",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'anchored' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
