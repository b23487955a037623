"""Write template.xlsx beside this file: python workbooks/build_template.py"""

from pathlib import Path

from anchored.reports.invented.companies import SAMPLE_AS_OF, SAMPLE_NOTICE
from anchored.reports.invented.long_tables import sample_panel
from anchored.reports.template import write_template

TEMPLATE = Path(__file__).with_name("template.xlsx")


def build(path: Path) -> None:
    write_template(path, sample_panel(history=False), SAMPLE_AS_OF, SAMPLE_NOTICE)


if __name__ == "__main__":
    build(TEMPLATE)
