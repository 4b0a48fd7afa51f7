"""tidy.py BUILD JOBS: runs clang-tidy on every C++ and CUDA source, with that build's flags."""

import json
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SHELLS = ["cli_common.dir", "topiccomment_handles.dir", "topiccomment_python.dir"]
WARNINGS = ["-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Wno-unknown-pragmas"]


def flags_by_source(build: Path) -> dict[Path, list[str]]:
    """Kernels are read as the emulator compiles them, since clang 14 cannot parse CUDA 13."""
    flags = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        if "nvcc" not in words[0]:
            kept = words[1 : words.index("-o")]
            flags[Path(entry["file"])] = [
                word for word in kept if not word.startswith(("-W", "-DEigen"))
            ]
    return flags


def unite_programs(programs: list[Path], parts: list[Path], united: Path) -> None:
    """Writes one source that holds them all, so that the library's headers are checked once and
    not once for each. A namespace round each program keeps their names apart."""
    headers = [f'#include "{part}"' for part in parts]
    for program in programs:
        for line in re.findall(r"^#include .+", program.read_text(), re.MULTILINE):
            beside = program.parent / line.split()[1].strip('"')
            if beside.suffix != ".cpp":  # a solution includes its lesson, in its own namespace
                headers.append(f'#include "{beside}"' if beside.is_file() else line)
    bodies = [f'namespace p{n} {{\n#include "{path}"\n}}' for n, path in enumerate(programs)]
    main_needs_no_return = '#pragma clang diagnostic ignored "-Wreturn-type"'
    united.write_text("\n".join([*headers, main_needs_no_return, *bodies, ""]))


def tidy(source: Path, flags: list[str]) -> bool:
    command = ["clang-tidy", "--quiet", str(source), "--", "-x", "c++", *WARNINGS, *flags]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout, result.stderr, flush=True)
    return result.returncode == 0


def main(build: Path, jobs: int) -> bool:
    flags = flags_by_source(build)
    listed = subprocess.check_output(
        ["git", "ls-files", "-co", "--exclude-standard", "*.cpp", "*.cu"], text=True
    )
    # A unity file stands for the sources that it includes, and reads their headers only once.
    unities = [source for source in flags if source.name.startswith("unity_")]
    united = "".join(unity.read_text() for unity in unities)
    alone = [Path(name).resolve() for name in listed.splitlines()]
    sources = unities + [source for source in alone if f'"{source}"' not in united]
    programs = [s for s in sources if re.search(r"^int main\(|FuzzTargets", s.read_text(), re.M)]
    for_gpu = [s for s in programs if "cuda" in s.name + s.parent.name]
    for_cpu = [s for s in programs if s not in for_gpu]
    command_line = [Path("src/templates.cpp"), Path("src/on_cuda.cpp")]
    command_line += sorted(Path("cli").glob("on_*.cpp"))
    command_line += [Path("cli/with_mpi.cpp")]
    command_line += [unity for unity in unities if unity.parents[1].name in SHELLS]
    device_tests = [
        *sorted(Path("tests/cuda").glob("*_test.cpp")),
        Path("tests/cuda/on_emulator.cpp"),
    ]
    # A source that this build leaves out is read as a test would be.
    fallback = [*flags[Path("tests/support/allocations.cpp").resolve()], "-Ibenchmarks/workbench"]
    for name, group, parts in (("gpu", for_gpu, device_tests), ("cpu", for_cpu, command_line)):
        together, parts = build / f"{name}_programs.cpp", [part.resolve() for part in parts]
        unite_programs(group, parts, together)
        needed = [flag for s in parts + group for flag in flags.get(s, [])]
        flags[together] = fallback + needed
        sources = [together] + [source for source in sources if source not in parts + group]
    with ThreadPoolExecutor(jobs) as pool:
        passed = list(pool.map(lambda source: tidy(source, flags.get(source, fallback)), sources))
    print(f"{sum(passed)} of {len(sources)} sources are clean")
    return all(passed)


if __name__ == "__main__":
    sys.exit(0 if main(Path(sys.argv[1]), int(sys.argv[2])) else 1)
