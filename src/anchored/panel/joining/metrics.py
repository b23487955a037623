"""EPS and revenue under their usual names. Two bases of one metric stay apart."""

from collections import defaultdict

from anchored.base.columns import Labels
from anchored.base.errors import listed
from anchored.panel.joining.assemble import renamed
from anchored.panel.joining.holdings import (
    HOLDINGS,
    holdings,
    keys_by_subject,
    with_any,
    with_several,
)
from anchored.panel.model import Panel
from anchored.rule.sets.metric_names import ADJUSTED, GAAP, USUAL_METRICS, usual_metric


def with_usual_names(panel: Panel) -> Panel:
    """Where no name states a basis, each name alone decides what it joins."""
    names = panel.keys.metric.texts
    if any(map(_basis, names)) or all(_family(name) == name for name in names):
        return panel
    return _described(panel, panel.keys.metric.mapped(_family))


def join_metrics(panel: Panel) -> Panel:
    metric = panel.keys.metric
    if not any(map(_basis, metric.texts)):
        return panel
    names = metric.mapped(_family).tolist()
    wanted = with_any(panel, metric.where(_basis))
    held, written, periods = holdings(panel).tolist(), metric.tolist(), panel.keys.period.codes
    for _, keys in keys_by_subject(panel, wanted & with_several(panel, metric.codes)):
        for family in USUAL_METRICS:
            own = [key for key in keys if names[key] == family]
            figures: dict[str, set[tuple[int, int]]] = defaultdict(set)
            for key in own:
                figures[written[key]] |= {
                    (periods[key], bit) for bit in HOLDINGS if held[key] & bit
                }
            name_of = _names(family, figures)
            for key in own:
                names[key] = name_of[written[key]]
    return _described(panel, Labels.of(names))


def _names(family: str, figures: dict[str, set[tuple[int, int]]]) -> dict[str, str]:
    """The name that each of one company's labels gets, given its periods and sources."""
    bases = {label: _basis(label) for label in figures}
    beside_plain = set()
    for label in [label for label, basis in bases.items() if not basis]:
        # A source that gives two figures for one period means two things by them.
        others = {_basis(e) for e in figures if _basis(e) and figures[e] & figures[label]}
        if label != family and len(others) == 1:
            bases[label] = GAAP if ADJUSTED in others else ADJUSTED
        else:
            beside_plain |= others
    # The Street's figure is as a rule the adjusted one, so a name without a basis joins that.
    plain = {"", ADJUSTED} - beside_plain if set(bases.values()) != {GAAP} else {GAAP}
    return {e: family if basis in plain else f"{family} ({basis})" for e, basis in bases.items()}


def _described(panel: Panel, metric: Labels) -> Panel:
    joined: dict[str, list[str]] = defaultdict(list)
    for written, name in Labels.distinct_rows([panel.keys.metric, metric])[1]:
        if written != name:
            joined[name].append(written)
    joins = [f"{listed(each)} joined {name}." for name, each in joined.items()]
    return renamed(panel, metric=metric).noting(joins)


def _family(name: str) -> str:
    family = usual_metric(name).family
    return family if family in USUAL_METRICS else name


def _basis(name: str) -> str:
    return usual_metric(name).basis if _family(name) in USUAL_METRICS else ""
