"""A backward pass that captures the wrong thing fails to compile with one error, which says why."""

import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"
PASSES = {
    "[=](const D&) { x.gradient[0] += 1; }": None,
    "[&](const D&) { x.gradient[0] += 1; }": "captures a reference",
    "[=](const D&) { x.gradient[0] += factors[0]; }": "captures something that owns memory",
    "[=] { x.gradient[0] += 1; }": "write the backward pass as",
    "[=](const D&) mutable { x = {}; }": "write the backward pass as",
}
SOURCE = """
#include <topiccomment/autograd/tape.hpp>
#include <topiccomment/cuda/cuda.hpp>
using D = topiccomment::Cuda;  // it needs no Eigen, and so is quick to compile
void f(topiccomment::Tape<D>& tape, topiccomment::Variable<float> x, std::vector<float> factors) {
"""


class CompileErrors(unittest.TestCase):
    def test_each_mistake_gets_one_error(self):
        source = SOURCE + "".join(f"tape.record({code});\n" for code in PASSES) + "}\n"
        expected = [message for message in PASSES.values() if message]
        for compiler in {os.environ["CXX"], shutil.which("clang++")} - {None}:
            command = [compiler, "-std=c++20", f"-I{INCLUDE}", "-fsyntax-only", "-xc++", "-"]
            done = subprocess.run(
                command, input=source, capture_output=True, text=True, check=False
            )
            errors = re.findall(r"error: (.*)", done.stderr)
            self.assertEqual(len(errors), len(expected), done.stderr)
            for error, message in zip(errors, expected):
                self.assertIn(message, error)


if __name__ == "__main__":
    unittest.main()
