"""Run this to rewrite the list of fields in reference/method.md."""

from pathlib import Path

from anchored.rule.fields import FIELDS

PAGE = Path(__file__).parents[1] / "reference" / "method.md"
MARK = "<!-- docs/scripts/build_fields.py writes the rest. -->\n"


def current_page():
    rows = "".join(
        f"- `{field.name}` ({field.kind.name.lower()}): {field.description}\n"
        for field in FIELDS.values()
    )
    written_by_hand = PAGE.read_text("utf-8").partition(MARK)[0]
    return f"{written_by_hand}{MARK}\n{rows}"


if __name__ == "__main__":
    PAGE.write_text(current_page(), "utf-8", newline="\n")
