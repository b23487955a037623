"""One company under several spellings, where the inputs hold one listing of it."""

import re
from collections import defaultdict
from collections.abc import Sequence

from anchored.base.errors import listed
from anchored.panel.joining.assemble import renamed
from anchored.panel.model import Panel
from anchored.panel.parse.listings import MARKS, Listing, listing_of


def join_subjects(panel: Panel) -> Panel:
    groups = spelling_groups(panel.keys.subject.texts)
    if not groups:
        return panel
    name_of: dict[str, str] = {}
    joins = []
    for group in groups:
        for spellings in _listings(group):
            name = min(spellings, key=lambda each: (group[each].country != "", "$" in each, each))
            name_of |= dict.fromkeys(spellings, name)
            if others := [each for each in spellings if each.upper() != name.upper()]:
                joins.append(f"{listed(others)} joined {name}.")
    subject = panel.keys.subject.mapped(lambda name: name_of.get(name, name))
    return renamed(panel, subject=subject).noting(joins)


def spelling_groups(subjects: Sequence[str]) -> list[dict[str, Listing]]:
    """The subjects that share their ticker with another."""
    every = "\n".join(subjects)
    if every == every.upper():
        if not any(mark in every for mark in MARKS):
            return []
        odd = re.findall(f"(?m)^[^\\n{MARKS}]*[{MARKS}].*$", every)
    else:
        odd = [e for e in subjects if e != e.upper() or re.search(f"[{MARKS}]", e)]
    plain = set(subjects).difference(odd)
    groups: dict[str, dict[str, Listing]] = defaultdict(dict)
    for subject in odd:
        listing = listing_of(subject)
        groups[listing.ticker][subject] = listing
        if listing.ticker in plain:
            groups[listing.ticker][listing.ticker] = Listing(listing.ticker)
    return [group for group in groups.values() if len(group) > 1]


def matching_subjects(names: Sequence[str], subjects: Sequence[str]) -> list[int | None]:
    """For each name in a table beside the panel, the position of its subject, if it has one."""
    position = {subject.upper(): at for at, subject in enumerate(subjects)}
    for group in spelling_groups(list(dict.fromkeys([*position, *map(str.upper, names)]))):
        for spellings in _listings(group):
            if len(found := {position[each] for each in spellings if each in position}) == 1:
                position |= dict.fromkeys(spellings, found.pop())
    return [position.get(name.upper()) for name in names]


def _listings(group: dict[str, Listing]) -> list[list[str]]:
    """The spellings of each. A bare ticker goes with a listing only where there is just one."""
    by_country = defaultdict(list)
    for spelling, listing in group.items():
        by_country[listing.country].append(spelling)
    return [list(group)] if len(by_country.keys() - {""}) < 2 else list(by_country.values())
