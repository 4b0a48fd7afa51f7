"""tidy.py BUILD: runs clang-tidy on every C++ and CUDA source, with that build's flags."""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def flags_by_source(build: Path) -> dict[Path, list[str]]:
    """Kernels are read as the emulator compiles them, since clang 14 cannot parse CUDA 13."""
    flags = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        if "nvcc" not in words[0]:
            kept = words[1 : words.index("-o")]
            flags[Path(entry["file"])] = [word for word in kept if not word.startswith("-W")]
    return flags


def tidy(source: Path, flags: list[str]) -> bool:
    command = ["clang-tidy", "--quiet", str(source), "--", "-x", "c++", *flags]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout, result.stderr, flush=True)
    return result.returncode == 0


def main(build: Path) -> bool:
    flags = flags_by_source(build)
    listed = subprocess.check_output(
        ["git", "ls-files", "-co", "--exclude-standard", "*.cpp", "*.cu"], text=True
    )
    # A unity file stands for the sources that it includes, and reads their headers only once.
    unities = [source for source in flags if source.name.startswith("unity_")]
    united = "".join(unity.read_text() for unity in unities)
    alone = [Path(name).resolve() for name in listed.splitlines()]
    sources = unities + [source for source in alone if f'"{source}"' not in united]
    # A source that this build leaves out is read as a user's program would be.
    fallback = flags[Path("examples/quick_start.cpp").resolve()]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        passed = list(pool.map(lambda source: tidy(source, flags.get(source, fallback)), sources))
    print(f"{sum(passed)} of {len(sources)} sources are clean")
    return all(passed)


if __name__ == "__main__":
    sys.exit(0 if main(Path(sys.argv[1])) else 1)
