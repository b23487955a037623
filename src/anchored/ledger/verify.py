"""Checking that no record of a ledger has been changed, added in the middle or taken out."""

import re
from os import PathLike
from typing import NamedTuple

from anchored.base.errors import AnchoredError, quoted
from anchored.base.files import user_path
from anchored.base.wording import counted, option
from anchored.panel.recorded.database import reading


class LedgerCheck(NamedTuple):
    passed: bool
    lines: list[str]

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return "\n".join(self.lines)


def checked_digest(given: str | None) -> str | None:
    digest = given and given.strip().lower()
    if digest is not None and not re.fullmatch("[0-9a-f]{64}", digest):
        raise AnchoredError(f"{quoted(digest)} is not a digest, which has 64 of 0-9 and a-f.")
    return digest


def verify_ledger(ledger: str | PathLike[str], digest: str | None = None) -> LedgerCheck:
    """`digest` is one that a recording printed. It vouches for that record and all before it."""
    path, digest, chain = user_path(ledger), checked_digest(digest), []
    with reading(path) as database:
        for number, (stored, computed) in enumerate(database.digests(), start=1):
            if stored != computed:
                return LedgerCheck(False, [f"FAIL: record {number:,} of {path} has been changed."])
            chain.append(computed)
        records = database.records()
    if not chain or digest not in (None, *chain):
        problem = "Records were changed or taken out, or the digest is another ledger's."
        return LedgerCheck(False, [f"FAIL: no record of {path} has that digest. {problem}"])

    back_dated = sum(each.back_dated for each in records)
    withdrawn = sum(each.withdraws is not None for each in records)
    lines = [
        f"PASS: {path} has an unbroken chain of {counted(len(chain), 'record')}, with "
        f"{back_dated:,} back-dated and {withdrawn:,} withdrawn."
    ]
    if digest is None:
        lines.append(f"Its digest is {chain[-1]}.")
        lines.append(
            f"Only a digest that was kept elsewhere, given as {option('digest')}, shows that the "
            "whole ledger was not made anew."
        )
    else:
        number = chain.index(digest) + 1
        lines.append(
            f"The digest given is that of record {number:,}, and vouches for all up to it."
        )
    return LedgerCheck(True, lines)
