"""The model card: what made a file of forecasts, in Markdown."""

import re
from collections.abc import Mapping, Sequence

from anchored import __version__
from anchored.research.forecast.calendar import day_text
from anchored.research.forecast.method import Made, Request


def model_card(kind: str, request: Request, made: Made, forecasts: int) -> str:
    panel, facts = request.panel, request.facts
    files = ", ".join(escaped(each.without_folder) for each in panel.origins)
    specification = {
        "Made by": f"Anchored {__version__}",
        "Data": f"{files}: {len(panel):,} observations",
        **({"Facts": escaped(facts.origin.without_folder)} if facts else {}),
        "Forecasts": f"{forecasts:,}, from {day_text(request.start)} on",
        "Kind of model": f"`{kind}`",
        **made.specification,
    }
    blocks = [
        f"# Model card: {kind} forecasts",
        "## Specification",
        markdown_table([{"Item": item, "Choice": text} for item, text in specification.items()]),
        *made.sections,
    ]
    if made.notes:
        blocks += ["## Left out", "\n".join(f"- {escaped(note)}" for note in made.notes)]
    return "\n\n".join(blocks) + "\n"


def markdown_table(rows: Sequence[Mapping[str, str]]) -> str:
    """Each row has its cells by header."""
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(list(row.values()) for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def escaped(text: str) -> str:
    """A user's text, so that no viewer takes it for a link, a tag or a table's edge."""
    return re.sub(r"[\\`*\[\]<>|&]|(?<!\w)_|_(?!\w)", r"\\\g<0>", " ".join(text.split()))
