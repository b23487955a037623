"""Every format that `verify` reads. `export` writes the last.

They take their formulas from `anchored.rule`. Before one changes there, copy it here as it stands,
and give the new one to a new format. The pinned files of the tests hold to that.
"""

from anchored.reports.audit.formats.format_1 import FORMAT_1
from anchored.reports.audit.formats.format_2 import FORMAT_2

FORMATS = {each.number: each for each in (FORMAT_1, FORMAT_2)}
