"""A whole backtest as tables, which the terminal and the scorecard both show."""

from anchored.base.wording import counted
from anchored.research.backtest import Backtest
from anchored.research.history.pricing import MAX_PRICE_AGE_DAYS
from anchored.research.scoring import score_tables
from anchored.research.scoring.model_alone import model_alone_table
from anchored.rule.sets.parameters import Coefficients
from anchored.sheets.report_table import COUNT, NUMBER, SHARE, Figure, ReportTable, Row, label

_UNPRICED = {
    "not_per_share": "not per share",
    "no_recent_price": f"with no price from the last {MAX_PRICE_AGE_DAYS} days",
    "below_min_price": "priced below the minimum",
}


def describe_scope(result: Backtest) -> str:
    scored, (first, last) = result.overall, result.announced
    if not scored.events:
        return f"The events were announced from {first} to {last}."
    leads = ", ".join(result.by["lead_days"])
    versions = ", ".join(each.version for each in result.sets)
    sentences = [
        f"{counted(scored.events, 'event')} from {counted(scored.firms, 'firm')}, announced from",
        f"{first} to {last} and read {'just' if leads == '0' else f'{leads} days'} before.",
        f"Refitted as time advances, like {versions}." if result.refits else f"Sets: {versions}.",
    ]
    if kinds := result.run.model_kinds:
        sentences.append(f"Kind of model: {', '.join(kinds)}.")
    sentences += [
        f"Nothing could be scored {lead:g} days before."
        for lead in result.lead_days
        if f"{lead:g}" not in result.by["lead_days"]
    ]
    return " ".join(sentences)


def report_tables(result: Backtest) -> dict[str, ReportTable]:
    """The tables that have something to show, in the order in which to read them."""
    overall, alone = result.overall, model_alone_table(result.model_alone)
    if not overall.events:
        return {"model_alone": alone, "run": _run_table(result)}
    unpriced = ", ".join(
        f"{count:,} {_UNPRICED[cause]}" for cause, count in result.unpriced.items() if count
    )
    tables = {
        "headline": score_tables.headline_table(overall, result.all_events),
        "model_alone": alone,
        "gain": score_tables.gain_table(overall),
        "uncertainty": score_tables.uncertainty_table(overall, result.all_events),
        "accuracy": score_tables.accuracy_table(overall, result.by["metric"]),
        "direction": score_tables.direction_table(overall),
        "price": score_tables.price_table(overall, f"Left out: {unpriced}." if unpriced else ""),
        **{
            way: score_tables.breakdown_table(way, groups, overall)
            for way, groups in result.by.items()
        },
        "calibration": score_tables.calibration_table(result.calibration, overall.judged),
        "reliability": score_tables.reliability_table(result.reliability),
        "coverage": _coverage_table(result),
        "sets": _refits_table(result) if result.refits else _sets_table(result),
        "run": _run_table(result),
    }
    return {name: table for name, table in tables.items() if table.rows}


def _coverage_table(result: Backtest) -> ReportTable:
    coverage = result.coverage
    open_to_scoring = coverage.scored + sum(coverage.refused.values())

    def row(name: str, count: int, of: int = open_to_scoring) -> Row:
        return [name, Figure(count, COUNT), Figure(count / of, SHARE)]

    rows = [
        row("Scored", coverage.scored),
        *(
            row(f"  Of those, {_UNPRICED[cause]}", count, coverage.scored)
            for cause, count in result.unpriced.items()
            if count
        ),
        *(row(f"Refused: {reason}", count) for reason, count in coverage.refused.items()),
    ]
    left_out = {
        "Left out as inside a training window": coverage.in_training_window,
        "Left out as in another unit": coverage.in_another_unit,
        "Actuals that are unusable, as they have no date": coverage.undated_actuals,
        "Later actuals, ignored as restatements": coverage.restatements,
    }
    note = " ".join(f"{what}: {count:,}." for what, count in left_out.items() if count)
    return ReportTable("Coverage", ["Outcome", "Events", "Share"], rows, note)


def _sets_table(result: Backtest) -> ReportTable:
    rows: list[Row] = [
        [
            each.version,
            *(Figure(value, NUMBER) for value in each.coefficients),
            str(each.fitted_through),
            str(each.scope),
        ]
        for each in result.sets
    ]
    headers = ["Version", *map(label, Coefficients._fields), "Fitted through", "Scope"]
    return ReportTable("Sets", headers, rows)


def _refits_table(result: Backtest) -> ReportTable:
    rows: list[Row] = [
        [
            str(refit.fitted_through),
            Figure(refit.lead_days, COUNT),
            Figure(refit.events, COUNT),
            *(Figure(value, NUMBER) for value in refit.coefficients.values()),
            refit.like,
        ]
        for refit in result.refits
    ]
    headers = ["Fitted through", "Lead", "Events", *map(label, Coefficients._fields), "Like"]
    return ReportTable("Refits", headers, rows)


def _run_table(result: Backtest) -> ReportTable:
    run = result.run
    items = [
        ("Software", run.software),
        ("Kind of model", ", ".join(run.model_kinds) or "none"),
        *((f"Option: {name}", str(value)) for name, value in run.options.items()),
        *((f"Input: {each.name}", each.sha256 or "not a file") for each in run.inputs),
        *((f"Set: {each.version}", each.sha256) for each in result.sets),
        ("Events as they were read", run.events_sha256),
    ]
    rows: list[Row] = [[item, value] for item, value in items]
    note = "Each hash is a SHA-256: of a file's bytes, of a set's numbers, or of the events."
    return ReportTable("To repeat this backtest", ["Item", "Value"], rows, note)
