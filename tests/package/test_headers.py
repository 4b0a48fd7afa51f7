"""The headers keep to their layers, stand alone, and link from two files."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"
HEADERS = sorted(path.relative_to(INCLUDE) for path in INCLUDE.rglob("*.hpp"))
WITHOUT_MPI = [header for header in HEADERS if header.parts[1] != "mpi"]
LAYERS = [
    "core",
    "distributed",
    "cpu cuda",
    "autograd",
    "ops",
    "nn optim search",
    "text",
    "storage",
    "index",
    "models",
    "eval",
    "io mpi",
    "commenter",
    "options",
    "precompiled",
    "topiccomment.hpp all.hpp autograd.hpp compiled.hpp",
]
LAYER_OF = {folder: row for row, folders in enumerate(LAYERS) for folder in folders.split()}


# What a folder may include besides the standard library and the system's headers.
LIBRARIES = {
    "cpu": r"Eigen/|arm_neon\.h",
    "text": r"unicode/|libstemmer\.h|libxml/|md4c",
    "mpi": r"mpi\.h",
    "storage": r"nlohmann/|xxhash\.h",
    "io": r"nlohmann/|(csv|zlib|zstd\w*|expat|yaml|iconv)\.h",
}
STANDARD = r"\w+$|sys/|(fcntl|sched|unistd|\w+intrin)\.h"
CLANG = shutil.which("clang++")


def text_of(header):
    return (INCLUDE / header).read_text()


def outside_headers(header):
    return re.findall(r"#include <(.+)>", text_of(header))


def program_flags():
    """The include paths, macros and language standard that the program is built with, but
    header-only."""
    commands = json.loads((Path(os.environ["BUILD_DIR"]) / "compile_commands.json").read_text())
    command = next(c["command"] for c in commands if c["file"].endswith("cli/on_cpu.cpp"))
    words = shlex.split(command.replace("-isystem ", "-isystem"))
    kept = [word for word in words if word.startswith(("-I", "-isystem", "-D", "-std"))]
    return [word for word in kept if word != "-DTOPICCOMMENT_PRECOMPILED"]


def including(names):
    return "".join(f"#include <{name}>\n" for name in names)


class Headers(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def run_here(self, *command):
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)

    def compile_apart(self, headers, *flags):
        """Each header is a clang module that sees only what it includes, so one run over all of
        them finds what a run for each would. The standard library and JSON come first and are seen
        by all, or each module would parse them again."""
        modules = "".join(
            f'module m{n} {{ header "{header}" export * }}\n' for n, header in enumerate(headers)
        )
        (self.folder / "module.modulemap").write_text(f"module all {{\n{modules}}}\n")
        used = {name for header in headers for name in outside_headers(header)}
        shared = sorted(name for name in used if re.match(rf"{STANDARD}|nlohmann/", name))
        (self.folder / "all.cpp").write_text(including([*shared, *headers]))
        apart = "-fmodule-name=all -fmodule-map-file=module.modulemap -Xclang"
        apart += " -fmodules-local-submodule-visibility"
        return self.run_here(CLANG, *apart.split(), *flags, "-c", "all.cpp")

    def check_that_it_links_twice(self, compiled):
        self.assertEqual(compiled.returncode, 0, compiled.stderr)
        (self.folder / "main.cpp").write_text("int main() {}")
        linked = self.run_here(os.environ["CXX"], "main.cpp", "all.o", "all.o")
        self.assertEqual(linked.returncode, 0, linked.stderr)

    def test_a_folder_includes_only_folders_above_it_and_its_own_libraries(self):
        for header in HEADERS:
            folder, text = header.parts[1], text_of(header)
            for used in set(re.findall(r'#include ["<]topiccomment/(\w+)/', text)) - {folder}:
                self.assertLess(LAYER_OF[used], LAYER_OF[folder], f"{header} includes {used}")
            for name in outside_headers(header):
                self.assertRegex(name, f"^({STANDARD}|{LIBRARIES.get(folder, '$')})", header)
            self.assertTrue(folder == "cpu" or "Eigen" not in text, f"{header} sees Eigen")

    @unittest.skipUnless(CLANG, "needs clang")
    def test_each_header_stands_alone_and_links_from_two_files(self):
        headers = [INCLUDE / header for header in WITHOUT_MPI]
        self.check_that_it_links_twice(self.compile_apart(headers, *program_flags()))

    @unittest.skipUnless(CLANG, "needs clang")
    def test_that_check_catches_a_missing_include(self):
        first, second = self.folder / "first.hpp", self.folder / "second.hpp"
        first.write_text("#pragma once\nstruct Given {};\n")
        for include, status in (('#include "first.hpp"', 0), ("", 1)):
            second.write_text(f"#pragma once\n{include}\nstruct User : Given {{}};\n")
            self.assertEqual(self.compile_apart([first, second]).returncode, status)

    def test_they_compile_and_link_with_no_optional_component(self):
        (self.folder / "all.cpp").write_text(including(WITHOUT_MPI))
        flags = [flag for flag in program_flags() if not flag.startswith("-DTOPICCOMMENT_HAS_")]
        self.check_that_it_links_twice(self.run_here(os.environ["CXX"], *flags, "-c", "all.cpp"))


if __name__ == "__main__":
    unittest.main()
