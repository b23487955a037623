"""The manual's examples run, page by page, in the folder that `anchored demo` writes."""

import re
import shlex
from pathlib import Path

import pytest

import anchored
from docs.scripts import build_fields

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def examples(page):
    """Each Python block, and each `anchored` line of a shell block, in order."""
    for language, block in re.findall(r"(?ms)^```(sh|python)\n(.*?)^```", page.read_text("utf-8")):
        if language == "python":
            yield block
        else:
            lines = block.replace("\\\n", " ").splitlines()
            yield from (
                shlex.split(line, comments=True) for line in lines if line[:9] == "anchored "
            )


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name
)
def test_the_examples_run(page, demo, anchored_cli):
    names = {}
    for example in examples(page):
        if isinstance(example, str):
            exec(example, names)
        else:
            status, _, messages = anchored_cli(*example[1:])
            assert status == 0, f"{shlex.join(example)}: {messages}"


def test_the_table_of_fields_is_current():
    written = build_fields.PAGE.read_text("utf-8")
    assert written == build_fields.current_page(), "run docs/scripts/build_fields.py"


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor, if any, of each link within the repository."""
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        yield (page.parent / file).resolve() if file else page, anchor


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in links(page):
        assert file.exists()
        assert not anchor or anchor in anchors(file), f"{file.name} has no #{anchor}"


def test_the_readme_leads_to_every_page():
    readme, *manual = PAGES
    assert {page.resolve() for page in manual} <= {file for file, _ in links(readme)}


@pytest.mark.parametrize("page", ["README.md", "docs/analyst.md"])
def test_the_paste_that_is_shown_joins_a_model(page, demo, tmp_path):
    (paste,) = re.findall(r"(?ms)^```text\n(Ticker,.*?)^```", (ROOT / page).read_text("utf-8"))
    (street := tmp_path / "street.csv").write_text(paste)
    table = anchored.publish_anchored([demo / "models", street], "2026-04-15")
    # The model has 2.42 and 5,310: consensus, plus the customary beat, plus half the gap.
    expected = [2.20 * 1.0318 + 0.11, 5150 * 1.0021 + 80]
    assert table[table.eligible].anchored_level.tolist() == pytest.approx(expected)
