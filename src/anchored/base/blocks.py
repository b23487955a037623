"""Long arrays worked on in blocks that fit the processor's cache, on several cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

BLOCK_ROWS = 1 << 16
THREADS = min(os.cpu_count() or 1, 4)
_READ_AHEAD = 8

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_Scalar = TypeVar("_Scalar", bound=np.generic)


def blocks(length: int) -> list[slice]:
    return [slice(start, start + BLOCK_ROWS) for start in range(0, max(length, 1), BLOCK_ROWS)]


def each_block(length: int, work: Callable[[slice], _Result]) -> list[_Result]:
    """The results in order. There is always one block, if only an empty one."""
    return shared_out(work, blocks(length), length)


def shared_out(
    work: Callable[[_Item], _Result], items: Iterable[_Item], rows: int
) -> list[_Result]:
    """The results in order, on several threads where the job has enough rows to repay them."""
    if rows <= 2 * BLOCK_ROWS:
        return list(map(work, items))
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(work, items))


def read_ahead(items: Iterator[_Result]) -> Iterator[_Result]:
    """The same items, which another thread makes while these are used. None may be None."""
    with ThreadPoolExecutor(1) as pool:
        coming = deque(pool.submit(next, items, None) for _ in range(_READ_AHEAD))
        while (item := coming.popleft().result()) is not None:
            coming.append(pool.submit(next, items, None))
            yield item


def look_up(table: NDArray[_Scalar], codes: NDArray[np.integer[Any]]) -> NDArray[_Scalar]:
    """`table[codes]`, without numpy's whole-length copy of the codes as 64-bit integers."""
    found = np.empty(len(codes), table.dtype)
    each_block(len(codes), lambda block: table.take(codes[block], out=found[block], mode="wrap"))
    return found
