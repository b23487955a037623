"""Analyst consensus, moved by a fixed and versioned rule."""

from importlib import import_module
from typing import TYPE_CHECKING

from anchored.base.errors import AnchoredError, PanelError, ParameterError

if TYPE_CHECKING:
    from anchored.ledger.record import record as record
    from anchored.ledger.verify import verify_ledger as verify_ledger
    from anchored.panel.read import read_panel as read_panel
    from anchored.publish import publish_anchored as publish_anchored
    from anchored.refresh.closed import refresh_workbook as refresh_workbook
    from anchored.reports.audit.export import export_audit as export_audit
    from anchored.reports.audit.verify import verify_audit as verify_audit
    from anchored.reports.preview.workbook import preview as preview
    from anchored.reports.review.run import review as review
    from anchored.research.backtest import backtest as backtest
    from anchored.research.estimators import AnchoredEstimate as AnchoredEstimate
    from anchored.research.estimators import ConsensusGap as ConsensusGap
    from anchored.research.forecast.compare.run import compare_forecasts as compare_forecasts
    from anchored.research.forecast.run import forecast as forecast
    from anchored.research.market.run import market_test as market_test
    from anchored.research.new_set import fit_set as fit_set
    from anchored.research.new_set import fit_sets as fit_sets
    from anchored.rule.sets.catalog import load_parameters as load_parameters

__version__ = "0.2.0"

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

__all__ = ["AnchoredError", "PanelError", "ParameterError", *_HOMES]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'anchored' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
