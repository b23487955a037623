"""What the model card says of a method that trains trees."""

from importlib.metadata import version

import numpy as np

from anchored.base.columns import Floats
from anchored.research.forecast.calendar import day_text
from anchored.research.forecast.card import escaped, markdown_table
from anchored.research.forecast.history import AUDIT_DAYS
from anchored.research.forecast.learned import blend, trees
from anchored.research.forecast.learned.examples import Baseline, Examples
from anchored.research.forecast.method import AUDITED, ROLLING, TRAINING_YEARS, Request
from anchored.research.history.events import count_firms


def specification(request: Request, baseline: Baseline) -> dict[str, str]:
    actual = "the first-reported actual"
    if request.target == AUDITED:
        actual = (
            "the audited actual (the second one dated, or the first once it has stood for "
            f"{AUDIT_DAYS} days)"
        )
    years = f"the last {TRAINING_YEARS} years of" if request.window == ROLLING else "all"
    scales = ", ".join(
        f"{scale} ({leaves} leaves a tree)" for scale, leaves in trees.LEAVES.items()
    )
    settings = ", ".join(f"`{name}={value}`" for name, value in trees.SETTINGS.items())
    return {
        "Library": f"scikit-learn {version('scikit-learn')}",
        "Seed": str(request.seed),
        "Target": f"{actual} less {baseline.name}, to which the prediction is added",
        "Loss": "absolute error",
        "Algorithm": "a lasso median regression, then gradient-boosted trees on what it leaves",
        "Scaling": f"one model for each scale of the error that the data allow: {scales}",
        "Trees": f"{settings}, about {trees.KEYS_IN_A_LEAF} reports or more in a leaf",
        "Window": f"{request.window}: {years} actuals known before the refit",
        "Training rows": baseline.training_rows,
        "Refits": "on the first day and on its anniversaries, for each metric",
        "Tuning": f"at each refit, a blend in {blend.PARTS} parts of {baseline.name}, the "
        "customary beat, the regression and each model at "
        f"{', '.join(map(str, trees.TREE_COUNTS))} trees",
        "Validation": f"up to {blend.VALIDATION_YEARS} years of actuals before the refit, each "
        "predicted by a model trained only on earlier ones",
        "Rounding": "to whole cents, for a firm whose last four actuals were in whole cents",
    }


def metric_sections(
    metric: str, examples: Examples, windows: list[dict[str, str]], importance: dict[str, float]
) -> list[str]:
    of_metric = f": {escaped(metric)}" if metric else ""
    families = [
        {
            "Family": escaped(family),
            "Rise in error when shuffled": f"{rise:z.2%}",
            "Features": escaped(", ".join(e.feature for e in examples.names if e.family == family)),
        }
        for family, rise in importance.items()
    ]
    return [
        f"## Training windows{of_metric}",
        markdown_table(windows),
        f"The three errors are means on the validation reports, over {examples.baseline.level}. "
        "Those reports chose the blend, so its error is a little flattering. `anchored backtest` "
        "scores the forecasts themselves.",
        f"## Feature importance{of_metric}",
        markdown_table(families),
        "Measured on the latest validation reports. Families overlap, so the rises do not add up.",
    ]


def describe_refit(
    training: Examples, validation: Examples, corrections: Floats, weights: Floats
) -> dict[str, str]:
    """`corrections` has a column for each candidate, on the validation reports."""
    rivals = np.column_stack([corrections[:, :2], blend.mixed(corrections, weights)])
    uncorrected, customary, blended = blend.losses(validation, rivals)
    parts = zip(blend.CANDIDATES, weights, strict=True)
    return {
        "Trained on": _span(training),
        "Validated on": _span(validation),
        training.baseline.name.capitalize(): f"{uncorrected:.2%}",
        "With its customary beat": f"{customary:.2%}",
        "Learned": f"{blended:.2%}",
        "Blend": "; ".join(f"{weight:.0%} {name}" for name, weight in parts if weight),
    }


def _span(examples: Examples) -> str:
    days = f"{day_text(examples.announced.min())} to {day_text(examples.announced.max())}"
    return f"{days}: {examples.final.sum():,} reports, {count_firms(examples.firm):,} firms"
