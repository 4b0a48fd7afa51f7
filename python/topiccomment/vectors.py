"""Exact search over any vectors."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import Floats, borrow, float_rows
from ._options import encode, takes
from ._reporter import Progress, Reporter
from .errors import ArgumentError
from .keywords import DeviceOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack


class VectorIndex:
    """Exact top-k inner product search. It is safe from many threads."""

    @takes("DeviceOptions")
    def __init__(
        self, pool: ArrayLike, *, copy: bool = False, **options: Unpack[DeviceOptions]
    ) -> None:
        """`pool` has one vector a row. A C-ordered float32 array is not copied unless `copy` is
        set, and is read-only while the index lives."""
        rows = float_rows(pool, "the pool")
        rows = rows.copy() if copy else rows
        self.shape: tuple[int, int] = rows.shape[0], rows.shape[1]
        self._loan = _Loan()
        try:
            self._index = _core.VectorIndex(borrow(rows, self._loan), encode(options))
        except BaseException:
            del self._loan  # a traceback would keep it, and so keep the pool read-only
            raise

    def __len__(self) -> int:
        return self.shape[0]

    def search(
        self, queries: ArrayLike, k: int = 10, *, progress: Progress = None
    ) -> tuple[Floats, NDArray[np.int64]]:
        """The scores and the row numbers of each query's best `k` rows, best first, or of all the
        rows if there are fewer. Ties go to the lower row. One vector gets one list of each."""
        if isinstance(k, bool) or not hasattr(k, "__index__") or k < 1:
            raise ArgumentError(f"k must be a whole number of at least 1, not {k!r}")
        rows = float_rows(queries, "the queries", lone_row=True)
        with Reporter(progress) as reporter:
            most = min(operator.index(k), len(self))
            scores, ids = self._index.search(np.atleast_2d(rows), most, reporter)
        return (scores, ids) if rows.ndim == 2 else (scores[0], ids[0])


class _Loan:
    """The pool is lent for as long as this lives."""
