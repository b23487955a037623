"""What can be said, beyond chance, of a forecast against its rivals."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import stdtrit

from anchored.base.columns import Floats, Integers, Moments
from anchored.base.wording import counted
from anchored.research.history.events import quarter_of, surprise_of
from anchored.research.measures import abs_surprise_errors, superiority
from anchored.research.scoring.outcomes import Outcomes
from anchored.research.stats.clustered import Mean, clustered_mean

MIN_JUDGED = 30
# With fewer firms, quarters or years than this, an error that is clustered by them is mostly noise.
FIRMS_TO_JUDGE = 10
FEW_CLUSTERS = 8
# The forecasts that can get a verdict, the foremost first: what each is called, and its rivals.
JUDGED = {
    "anchored": ("The anchored estimate", ("consensus", "customary_beat", "model")),
    "posterior": ("The posterior", ("consensus", "customary_beat")),
    "customary_beat": ("Consensus plus the customary beat", ("consensus",)),
}

_FINDINGS = {
    "worse_than_consensus": "is worse than consensus.",
    "no_better_than_consensus": "is no better than consensus: the difference could be chance.",
    "better_than_consensus": "beats consensus.",
    "no_better_than_customary_beat": "beats consensus, but is no better than the customary beat.",
    "better_than_customary_beat": "beats both consensus and the customary beat.",
}


@dataclass(frozen=True)
class Gain:
    """A rival's mean error over |consensus| less the forecast's, with a 95% interval."""

    value: float
    standard_error: float
    low: float
    high: float


@dataclass(frozen=True)
class Verdict:
    code: str
    # The finding in one sentence, and then with its figures and its limits.
    finding: str
    text: str
    gain_over: dict[str, Gain]


def judge(outcomes: Outcomes, levels: Mapping[str, Floats], judged: str) -> Verdict:
    """One of the `levels` against its rivals, on the events that have them all."""
    subject, rivals = JUDGED[judged]
    errors = {
        name: abs_surprise_errors(outcomes.actual, levels[name], outcomes.consensus)
        for name in (judged, *rivals)
    }
    known = np.isfinite(sum(errors.values()))
    errors = {name: values[known] for name, values in errors.items()}
    firms, dates = outcomes.firm[known], outcomes.announced[known]
    gains = {
        rival: gain
        for rival in rivals
        if (gain := gain_of(errors[rival] - errors[judged], firms, dates))
    }
    if not gains:
        finding = "Too few events to judge."
        needs = (
            f"A verdict needs {MIN_JUDGED} events from {FIRMS_TO_JUDGE} firms, and this has "
            f"{len(firms):,} from {len(np.unique(firms)):,}."
        )
        return Verdict("too_few_events", finding, f"{finding} {needs}", {})

    mean = {name: float(values.mean()) for name, values in errors.items()}
    surprise = surprise_of(outcomes.actual, outcomes.consensus)[known]
    mean["best_constant"] = _error_of_best_constant(surprise, outcomes.metric[known])
    code = _code(gains)
    sentences = [f"{subject} {_FINDINGS[code]}", *_details(judged, mean, gains)]
    quarters = len(np.unique(quarter_of(dates)))
    if quarters < FEW_CLUSTERS:
        sentences.append(
            f"This rests on {counted(quarters, 'quarter')}, so it cannot see the risk that a whole "
            "season was lucky or unlucky."
        )
    return Verdict(code, sentences[0], " ".join(sentences), gains)


def gain_of(differences: Floats, firm: Integers, announced: Moments) -> Gain | None:
    """The mean of a rival's errors less a forecast's. None where they are too few to judge."""
    if len(firm) < MIN_JUDGED or len(np.unique(firm)) < FIRMS_TO_JUDGE:
        return None
    quarter = quarter_of(announced)
    season = quarter if len(np.unique(quarter)) >= FEW_CLUSTERS else np.zeros_like(quarter)
    gain, error, freedom = clustered_mean(differences, firm, season)
    margin = float(stdtrit(freedom, 0.975)) * error
    return Gain(gain, error, gain - margin, gain + margin)


def cautious_superiority(
    actual: Floats,
    forecast: Floats,
    consensus: Floats,
    price: Floats | float,
    *,
    firm: Integers,
    year: Integers,
    periods_per_year: Floats | float = 1,
) -> Mean:
    """A few years can agree by luck and give a tiny error. That by firm alone is then its floor."""
    values = actual, forecast, consensus, price
    measure = partial(superiority, *values, firm=firm, periods_per_year=periods_per_year)
    found = measure(year=year)
    if not 1 < len(np.unique(year)) < FEW_CLUSTERS:
        return found
    by_firm = measure(year=np.zeros_like(year))
    return found._replace(standard_error=max(found.standard_error, by_firm.standard_error))


def _error_of_best_constant(surprise: Floats, metric: Integers) -> float:
    """The mean error of one beat for each metric, chosen with hindsight."""
    groups = (surprise[metric == each] for each in np.unique(metric))
    return float(np.concatenate([np.abs(each - np.median(each)) for each in groups]).mean())


def _details(judged: str, mean: dict[str, float], gains: dict[str, Gain]) -> Iterator[str]:
    errors = (
        f"Its mean error is {mean[judged]:.2%} of consensus, against "
        f"{mean['consensus']:.2%} for consensus itself"
    )
    if "customary_beat" in gains:
        yield f"{errors} and {mean['customary_beat']:.2%} for consensus plus the customary beat."
        yield from _share_of_the_beat(mean, gains["consensus"], gains["customary_beat"])
    else:
        yield f"{errors}."
    if "model" in gains and gains["model"].high < 0:
        yield f"The model alone does better, at {mean['model']:.2%}."


def _share_of_the_beat(mean: dict[str, float], whole: Gain, beyond: Gain) -> Iterator[str]:
    if beyond.low > 0 and beyond.value < whole.value / 2:
        yield f"The customary beat alone gives {1 - beyond.value / whole.value:.0%} of the gain."
    # A model that holds the beat itself leaves the set a constant near 0, which is a weak rival.
    if beyond.low > 0 and mean["customary_beat"] - mean["best_constant"] > beyond.value / 2:
        yield (
            "But this set's constant is a weak rival: the best one in hindsight gives "
            f"{mean['best_constant']:.2%}."
        )
    if beyond.high < 0:
        yield "The customary beat alone does better."


def _code(gains: dict[str, Gain]) -> str:
    """Only a forecast that beats consensus is held against the customary beat."""
    if gains["consensus"].high < 0:
        return "worse_than_consensus"
    if not gains["consensus"].low > 0:
        return "no_better_than_consensus"
    if "customary_beat" not in gains:
        return "better_than_consensus"
    if not gains["customary_beat"].low > 0:
        return "no_better_than_customary_beat"
    return "better_than_customary_beat"
