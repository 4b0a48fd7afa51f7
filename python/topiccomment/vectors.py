"""Exact search over any vectors."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import Floats, borrow, float_rows
from ._options import encode, takes, whole_number
from ._reporter import Progress, Reporter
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
        if type(k) is not int or not 0 < k <= self.shape[0]:
            k = min(whole_number(k, "k"), self.shape[0])
        rows = float_rows(queries, "the queries", True)
        if rows.ndim == 1:
            scores, ids = self._index.search(rows[None], k, None)
            return scores[0], ids[0]
        if len(rows) <= _core.queries_a_run:
            return self._index.search(rows, k, None)
        with Reporter(progress) as reporter:
            return self._index.search(rows, k, reporter)


class _Loan:
    """The pool is lent for as long as this lives."""
