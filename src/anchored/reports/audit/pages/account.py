"""What About tells of a publication in words: its counts, and the files that it was read from."""

from anchored.base.errors import PanelError
from anchored.base.wording import counted
from anchored.panel.model import Origin, Panel, Source
from anchored.publish import Publication
from anchored.reports.audit.content import Account
from anchored.rule.summary import Summary


def account_of(publication: Publication) -> Account:
    panel = publication.panel
    desk = [Origin(str(panel.desk.path), path=panel.desk.path)] if panel.desk.path else []
    files = [(origin.without_folder, _hash(origin)) for origin in (*panel.origins, *desk)]
    return Account(outcome=_outcome(publication.summary), reading=_reading(panel), files=files)


def _outcome(summary: Summary) -> str:
    refused = sum(summary.refused.values())
    sentences = [
        f"{summary.published:,} published and {refused:,} refused (see Checks).",
        f"Left out as already reported: {summary.already_reported:,}.",
    ]
    if summary.held_back:
        sentences.append(f"Held back, as they may have been reported: {summary.held_back:,}.")
    if summary.ranges_withheld:
        rows = counted(summary.ranges_withheld, "row")
        sentences.append(f"The range is left out of {rows}, where it would give consensus away.")
    return " ".join(sentences)


def _reading(panel: Panel) -> str:
    sentences = []
    if panel.is_from(Source.ANALYST).any():
        sentences.append(
            "Where consensus is the mean of single analysts, its row is that of the newest of them."
        )
    if "scale" in panel.further:
        sentences.append("Figures stated in thousands or millions were brought to one unit.")
    return " ".join(sentences)


def _hash(origin: Origin) -> str:
    """It must be that of the content that was read."""
    if not (origin.path and (sha256 := origin.sha256)):
        return "No hash: it was not read from a saved file."
    now = origin.path.stat()
    if origin.stamp not in (None, (now.st_mtime_ns, now.st_size)):
        raise PanelError(f"{origin.path} changed after it was read. Read it and export again.")
    return sha256
