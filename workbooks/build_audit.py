"""Write audit.xlsx, the audit of the synthetic sample season."""

from pathlib import Path
from tempfile import TemporaryDirectory

from anchored.panel.read import read_panel
from anchored.panel.write import write_table
from anchored.publish import publish
from anchored.reports.audit.export import write_audit
from anchored.reports.invented.companies import SAMPLE_AS_OF
from anchored.reports.invented.long_tables import sample_panel

TARGET = Path(__file__).with_name("audit.xlsx")


def build(target: Path) -> None:
    with TemporaryDirectory() as folder:
        # About shows this name, which tells a reader that no figure is real.
        panel = Path(folder, "synthetic sample.csv")
        write_table(sample_panel(), panel, zoned=False)
        write_audit(publish(read_panel(panel), SAMPLE_AS_OF), target)


if __name__ == "__main__":
    build(TARGET)
