"""Runs the program under test on several ranks of this machine, with Open MPI's mpirun."""

import os
import subprocess
from pathlib import Path

from program import PROGRAM, ProgramTest

# A job that hangs fails its test, and mpirun ends its ranks.
PATIENCE = 60
MPIRUN = [
    os.environ.get("MPIEXEC", "mpirun"),
    *f"--allow-run-as-root --oversubscribe --bind-to none --timeout {PATIENCE}".split(),
    *["--mca", "pml", "ob1", "--mca", "btl", "self,vader", "--mca", "mpi_yield_when_idle", "1"],
    # Otherwise a failed job waits seconds between its signals to the ranks.
    *["--mca", "odls_base_sigkill_timeout", "0"],
]


def command_on(ranks, *arguments):
    return [*MPIRUN, "-n", str(ranks), str(PROGRAM), *map(str, arguments)]


def run_on(ranks, *arguments, stdin=""):
    command = command_on(ranks, *arguments)
    return subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", check=False)


def start_on(ranks, *arguments):
    """A running job, with a pipe for each stream."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(command_on(ranks, *arguments), encoding="utf-8", **pipes)


def process_of(job, rank):
    """The process id of one of a job's ranks, or None if it has not started."""
    for children in Path(f"/proc/{job.pid}/task").glob("*/children"):
        for child in children.read_text().split():
            variables = Path(f"/proc/{child}/environ").read_bytes().split(b"\0")
            if f"PMIX_RANK={rank}".encode() in variables:
                return int(child)
    return None


class RanksTest(ProgramTest):
    def succeeds_on(self, ranks, *arguments, **options):
        result = run_on(ranks, *arguments, **options)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def fails_on(self, ranks, status, cause, *arguments, **options):
        result = run_on(ranks, *arguments, **options)
        self.assertEqual(result.returncode, status, result.stderr)
        self.assertIn(cause, result.stderr)
