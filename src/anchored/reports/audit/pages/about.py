"""The first sheet: the verdict, what the file is, and where its numbers came from."""

from anchored import __version__
from anchored.reports.audit.content import Content
from anchored.reports.audit.pages import looks
from anchored.reports.audit.pages.checks import verdict
from anchored.reports.audit.pages.looks import FAILED, PASSED
from anchored.reports.audit.shape import ABOUT, SEAL
from anchored.rule.signals import LOOKBACK_DAYS, MAX_REVISION_AGE_DAYS
from anchored.sheets import theme
from anchored.sheets.pages import CODE, LABEL, PROSE, Look, Page, PageCells, cell, one_paragraph
from anchored.xlsx.addresses import Area

TITLE = "Anchored estimates: audit"
FILE = "File"
# Each is in column B.
VERDICT_ROW, AS_OF_ROW, DIGEST_ROW = 4, 7, 11

_RULE = {
    "Gap": "(model - consensus) / |consensus|",
    "Revision": "(consensus - prior consensus) / |prior consensus|",
    "Expected surprise": "customary_beat + gap_weight * gap + revision_weight * revision",
    "Anchored level": "consensus + |consensus| * expected surprise",
}
_READING = (
    "Each value is the latest one from strictly before as_of, and one without a date is live. The "
    f"prior consensus is read {LOOKBACK_DAYS} days earlier. The revision counts as 0 if that is "
    f"absent or zero, or if either consensus is over {MAX_REVISION_AGE_DAYS} days old when read."
)
_NO_LEVELS = (
    "Left out. No model, consensus or anchored level is in this file, so the checks that need "
    "levels are left out too: the gap and the revision are taken as stated, and are empty "
    "where they decide nothing."
)
_ROUNDED = (
    " Each ratio is rounded to its set's rounding_step, so that its digits give no level away, "
    "and the rule is checked to within that. The gate moves a ratio half a step toward the "
    "side of its limit that Inputs states."
)
_SEAL = (
    'A checksum of each cell. The command "anchored verify" uses it to name an edited cell. '
    "To know that the file is the one that was sent, ask the sender for the digest."
)


def about_page(content: Content) -> Page:
    shape, evidence, account = content.shape, content.evidence, content.account
    subtitle = "Analyst consensus, moved by a fixed rule, with workings that you can check."
    page = Page(ABOUT, [20, 92])
    page.add_title(TITLE, subtitle)
    large = Look(bold=True, size=14, colour=theme.NAVY)
    page.add(cell("Verdict", large), verdict(shape, large))
    banner = Area(VERDICT_ROW, 1, VERDICT_ROW, 2)
    passed = f'IFERROR(LEFT($B${VERDICT_ROW},4),"")'
    page.highlights += [(banner, f'{passed}="PASS"', PASSED), (banner, f'{passed}<>"PASS"', FAILED)]

    moment = PROSE._replace(number_format=looks.moment(shape.zoned, "hh:mm:ss"))
    described = {name: each.description for name, each in shape.sheets.items() if each.description}
    sections: dict[str, dict[str, str | PageCells]] = {
        "This publication": {
            "As of": cell(evidence.as_of, moment),
            "Rows": account.outcome,
            "Coefficient sets": _sets_used(content),
            "Made by": f"Anchored {__version__}, audit format {shape.format.number}",
            "Content digest": cell(account.digest, CODE),
            "Levels": "Included." if shape.has_levels else _NO_LEVELS + _ROUNDED * shape.rounded,
        },
        "The rule": {
            **{name: cell(text, CODE) for name, text in _RULE.items()},
            "Reads": f"{_READING} {account.reading}".strip(),
            **shape.format.notes(shape),
        },
        "Sheets": {**described, f"{SEAL} (hidden)": _SEAL},
    }
    for heading, entries in sections.items():
        page.add()
        page.add_heading(heading)
        for label, value in entries.items():
            page.add(cell(label, LABEL), cell(value) if isinstance(value, str) else value)

    page.add()
    page.add_heading("Input files", "Name and SHA-256")
    for number, (name, sha256) in enumerate(account.files, 1):
        page.add(cell(f"{FILE} {number}", LABEL), cell(one_paragraph(name)))
        page.add(cell(""), cell(sha256, CODE))
    return page


def _sets_used(content: Content) -> str:
    used = set(content.reworked["parameters_version"].tolist())
    versions = [each.version for each in content.evidence.sets]
    unused = ", ".join(each for each in versions if each not in used)
    said = ", ".join(each for each in versions if each in used) or "None"
    return f"{said}. Chosen, but covering no row: {unused}." if unused else said
