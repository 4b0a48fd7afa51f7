"""Shows a long call's progress, and passes on its warnings."""

import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path

from .errors import ArgumentError, InputWarning
from .results import Epoch

Progress = bool | Callable[[str, int, int], object] | None
"""Whether to show a bar, or a function of the stage, the work done and the total, which is 0 if it
is not known. With None, a call that takes over a second shows one in a terminal or a notebook."""


def warn(message: str) -> None:
    """It points at the user's line."""
    level, frame = 1, sys._getframe()
    while frame.f_back and Path(frame.f_code.co_filename).parent == Path(__file__).parent:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, InputWarning, stacklevel=level)


class Reporter:
    """What the library calls back. As a context, it erases its bar at the end."""

    def __init__(self, progress: Progress = None) -> None:
        if not (progress is None or isinstance(progress, bool) or callable(progress)):
            raise ArgumentError("progress must be True, False or a function")
        self.epochs: list[Epoch] = []
        self._progress = progress
        self._start = time.monotonic()
        self._width = 0

    def __enter__(self) -> "Reporter":
        return self

    def __exit__(self, *_: object) -> None:
        self._erase()

    def progress(self, stage: str, done: int, total: int) -> None:
        if callable(self._progress):
            self._progress(stage, done, total)
        elif self._progress or (self._progress is None and self._is_awaited()):
            line = f"{stage} {done}"
            if total:
                line = f"{stage} [{'#' * (30 * done // total):.<30}] {100 * done // total}%"
            self._width = max(self._width, len(line))
            print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)

    def epoch(self, epoch: int, loss: float, kl: float, validation_loss: float | None) -> None:
        self.epochs.append(Epoch(epoch, loss, kl, validation_loss))

    def warn(self, message: str) -> None:
        self._erase()
        warn(message)

    def _is_awaited(self) -> bool:
        if time.monotonic() - self._start < 1 or sys.stderr is None:
            return False
        return "ipykernel" in sys.modules or sys.stderr.isatty()

    def _erase(self) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)
        self._width = 0
