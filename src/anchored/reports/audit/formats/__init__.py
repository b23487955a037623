"""Every format that `verify` reads. `export` writes the last.

They take their formulas from `rule` and their looks from `sheets`. Before one changes there, copy
it here as it stands, and give the new one to a new format. The tests' pinned files hold to that.
"""

from anchored.reports.audit.formats.format_1 import FORMAT_1
from anchored.reports.audit.formats.format_2 import FORMAT_2

FORMATS = {each.number: each for each in (FORMAT_1, FORMAT_2)}
