"""The headers keep to their layers, compile alone, and link from two files."""

import json
import os
import re
import shlex
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"
HEADERS = sorted(path.relative_to(INCLUDE) for path in INCLUDE.rglob("*.hpp"))
LAYERS = [
    "core",
    "cpu cuda",
    "autograd",
    "ops",
    "nn optim search",
    "text",
    "models",
    "eval",
    "io mpi",
    "commenter",
    "topiccomment.hpp",
]
LAYER_OF = {folder: row for row, folders in enumerate(LAYERS) for folder in folders.split()}


def compile_source(source, *flags, path="-"):
    """Compiles as the program is, unoptimised."""
    commands = json.loads((Path(os.environ["BUILD_DIR"]) / "compile_commands.json").read_text())
    words = shlex.split(
        next(c["command"] for c in commands if c["file"].endswith("cli/on_cpu.cpp"))
    )
    command = [*words[: words.index("-o")], "-O0", "-x", "c++", *flags, path]
    return subprocess.run(command, input=source, capture_output=True, text=True, check=False)


@cache
def reach(header):
    """The project's headers that it includes, at any depth."""
    direct = set(map(Path, re.findall(r'#include "(.+)"', (INCLUDE / header).read_text())))
    return direct.union(*map(reach, direct))


def chains():
    """Every header, in lists where each includes all before it. So it sees nothing that it would
    not see alone, and one compilation checks a whole list."""
    left = sorted(HEADERS, key=lambda header: -len(reach(header)))
    while left:
        chain = [left.pop(0)]
        for header in list(left):
            if header in reach(chain[0]):
                chain.insert(0, header)
                left.remove(header)
        yield chain


class Headers(unittest.TestCase):
    def test_a_folder_includes_only_folders_above_it(self):
        for header in HEADERS:
            folder, text = header.parts[1], (INCLUDE / header).read_text()
            for used in set(re.findall(r'#include "topiccomment/(\w+)/', text)) - {folder}:
                self.assertLess(LAYER_OF[used], LAYER_OF[folder], f"{header} includes {used}")
            self.assertTrue(folder == "cpu" or "Eigen" not in text, f"{header} sees Eigen")

    def test_each_header_compiles_alone(self):
        # Parsing other people's headers again and again would take most of the time.
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        others = Path(folder.name) / "others.hpp"
        used = {
            name
            for h in HEADERS
            for name in re.findall(r"#include (<.+>)", (INCLUDE / h).read_text())
        }
        others.write_text(
            "".join(
                f"#include {name}\n" for name in sorted(used) if "." not in name or "json" in name
            )
        )
        result = compile_source("", "-c", "-x", "c++-header", "-o", f"{others}.gch", path=others)
        self.assertEqual(result.returncode, 0, result.stderr)

        def alone(chain):
            source = "".join(f'#include "{header}"\n' for header in chain)
            return compile_source(source, "-fsyntax-only", "-include", others)

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            failures = [result.stderr for result in pool.map(alone, chains()) if result.returncode]
        self.assertFalse(failures, "".join(failures))

    def test_two_files_that_include_everything_link(self):
        everything = "".join(f'#include "{header}"\n' for header in HEADERS)
        with tempfile.TemporaryDirectory() as folder:
            result = compile_source(everything, "-c", "-o", f"{folder}/all.o")
            self.assertEqual(result.returncode, 0, result.stderr)
            Path(folder, "main.cpp").write_text("int main() {}")
            subprocess.run(
                [os.environ["CXX"], "main.cpp", "all.o", "all.o"], cwd=folder, check=True
            )


if __name__ == "__main__":
    unittest.main()
