"""Run this to rewrite the list of functions in reference/functions.md."""

from pathlib import Path

from anchored.excel.functions.signatures import FUNCTIONS

PAGE = Path(__file__).parents[1] / "reference" / "functions.md"
MARK = "<!-- docs/scripts/build_functions.py writes the rest. -->\n"


def section(function, earlier_functions):
    """An argument is described under the first function that takes it."""
    described = {argument for each in earlier_functions for argument in each.arguments}
    arguments = "".join(
        f"- `{each.name}`: {each.help}\n" for each in function.arguments if each not in described
    )
    names = (f"[{each.name}]" if each.optional else each.name for each in function.arguments)
    parts = (
        f"### {function.name}\n",
        f"`{function.name}({', '.join(names)})`\n",
        f"{function.help}\n",
        arguments,
        f"Example: `{function.example}`\n",
    )
    return "".join(f"\n{part}" for part in parts if part)


def current_page():
    sections = (section(each, FUNCTIONS[:place]) for place, each in enumerate(FUNCTIONS))
    return PAGE.read_text("utf-8").partition(MARK)[0] + MARK + "".join(sections)


if __name__ == "__main__":
    PAGE.write_text(current_page(), "utf-8", newline="\n")
