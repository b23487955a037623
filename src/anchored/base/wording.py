"""Words that messages share: counts, and options named as their reader would give them."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from anchored.base.errors import AnchoredError, listed, quoted

# The flags that are not their argument's name with hyphens.
_FLAGS = {"columns": "--column", "start": "--from"}
_on_command_line = False


@contextmanager
def naming_flags() -> Iterator[None]:
    """While a command runs, `option` names flags and not Python's arguments."""
    global _on_command_line
    before, _on_command_line = _on_command_line, True
    try:
        yield
    finally:
        _on_command_line = before


def option(name: str, value: object = None) -> str:
    """`--date-order dmy` in a command's message, and `date_order="dmy"` in Python's."""
    if not _on_command_line:
        return name if value is None else f"{name}={value!r}".replace("'", '"')
    flag = _FLAGS.get(name, "--" + name.replace("_", "-"))
    if value is None or value is True:
        return flag
    if isinstance(value, dict):
        value = ",".join(f"{key}={each}" for key, each in value.items())
    elif isinstance(value, list):
        value = ",".join(map(str, value))
    return f'{flag} "{value}"' if " " in str(value) else f"{flag} {value}"


def check_choice(
    name: str, given: str, choices: Collection[str], error: type[AnchoredError] = AnchoredError
) -> None:
    if given not in choices:
        raise error(f"{option(name)} is one of {listed(choices)}, not {quoted(given)}.")


def counted(count: int, one: str, many: str | None = None) -> str:
    """Such as "1 row" and "2,000 rows"."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"
