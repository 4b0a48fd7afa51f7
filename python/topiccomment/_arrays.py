"""NumPy arrays as the library reads them: rows of float32, one after another."""

import threading
import weakref
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from .errors import ArgumentError

Floats = NDArray[np.float32]


def float_rows(values: object, name: str, lone_row: bool = False) -> Floats:
    """It copies only what has another type or layout."""
    if type(values) is np.ndarray and values.ndim == 2 and values.dtype == np.float32:
        flags = values.flags
        if flags.c_contiguous and flags.aligned:
            return values  # the checks below take longer than a search of a small pool
    try:
        array = np.asarray(values)
    except (TypeError, ValueError) as error:
        raise ArgumentError(f"{name} must be an array of numbers: {error}") from None
    if array.dtype.kind not in "fiub" or np.ma.is_masked(values):
        raise ArgumentError(f"{name} must hold real numbers and no mask, not {array.dtype}")
    if array.ndim != 2 and not (lone_row and array.ndim == 1):
        raise ArgumentError(f"{name} must have one vector a row, not the shape {array.shape}")
    with np.errstate(over="ignore"):  # the library names the row of an infinite value
        return np.require(array, np.float32, ["C_CONTIGUOUS", "ALIGNED"])


_mutex = threading.RLock()  # a finaliser may run while it is held
_borrowers: Counter[int] = Counter()


def _unlock(arrays: list[Floats], _pins: object) -> None:
    with _mutex:
        for array in arrays:
            _borrowers[id(array)] -= 1
            if not _borrowers[id(array)]:
                del _borrowers[id(array)]
                array.flags.writeable = True


def borrow(array: Floats, borrower: object) -> Floats:
    """The array's own memory, kept in place and read-only for as long as `borrower` lives. If it
    belongs to something that could change it all the same, this gives a copy."""
    chain = [array]
    while isinstance(chain[0].base, np.ndarray):
        chain.insert(0, chain[0].base)
    # NumPy resizes no array that has a weak reference, and Python closes no map that has a view.
    pins: list[object] = [weakref.ref(chain[0])]
    if not chain[0].flags.owndata:
        try:
            view = memoryview(chain[0].base)  # type: ignore[arg-type]
        except TypeError:
            return array.copy()
        if not view.readonly:
            return array.copy()
        pins.append(view)
    with _mutex:
        locked = [link for link in chain if link.flags.writeable or id(link) in _borrowers]
        for link in locked:
            _borrowers[id(link)] += 1
            link.flags.writeable = False
    weakref.finalize(borrower, _unlock, locked, [chain, pins]).atexit = False
    return array
