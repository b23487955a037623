"""Which sources each key has, and the keys of those subjects that need a closer look."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from anchored.base.columns import Flags, Integers, any_in_group
from anchored.panel.model import Panel, Source

HOLDINGS = HAS_MODEL, HAS_CONSENSUS, HAS_ACTUAL = 1, 2, 4
_BITS = {
    HAS_MODEL: (Source.MODEL,),
    HAS_CONSENSUS: (Source.CONSENSUS, Source.ANALYST),
    HAS_ACTUAL: (Source.ACTUAL, Source.REPORTED),
}


def holdings(panel: Panel) -> Integers:
    """For each key, the sum of the flags above."""
    seen = np.zeros((panel.key_count, len(Source)), np.bool_)
    seen[panel.key, panel.source] = True
    return np.asarray(sum(bit * seen[:, list(each)].any(axis=1) for bit, each in _BITS.items()))


def with_any(panel: Panel, flags: Flags | Integers) -> Flags:
    """For each subject's code, whether any of its keys has its flag set."""
    subject = panel.keys.subject
    return any_in_group(subject.codes, flags, len(subject.texts))


def with_several(panel: Panel, kind: Integers) -> Flags:
    """For each subject's code, whether its keys are of more than one kind."""
    subject = panel.keys.subject
    some = np.zeros(len(subject.texts), kind.dtype)
    some[subject.codes] = kind
    return with_any(panel, kind != some[subject.codes])


def keys_by_subject(panel: Panel, wanted: Flags) -> Iterator[tuple[int, range]]:
    """Each wanted subject's code and keys, which lie together."""
    starts = np.searchsorted(panel.keys.subject.codes, np.arange(len(wanted) + 1)).tolist()
    for code, (start, end) in enumerate(pairwise(starts)):
        if wanted[code] and end > start:
            yield code, range(start, end)
