"""Ranks on this machine, each on a core of its own."""

from contextlib import suppress
from pathlib import Path

MPIRUN = ["mpirun", "--allow-run-as-root", "--bind-to", "core", "--mca", "btl", "self,vader"]


def peak_megabytes(launcher: int) -> float:
    """Of the launcher's children that are still running."""
    peaks = [0.0]
    with suppress(OSError):
        for children in Path(f"/proc/{launcher}/task").glob("*/children"):
            for child in children.read_text().split():
                status = Path(f"/proc/{child}/status").read_text().splitlines()
                peaks += [int(line.split()[1]) / 1024 for line in status if "VmHWM" in line]
    return max(peaks)
