"""The library knows nothing of the program, and the program uses only what is public."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COMMENT = r"//[^\n]*"
LITERAL = r'''R"\(.*?\)"|'(?:[^'\\]|\\.)'|"(?:[^"\\]|\\.)*"'''


def sources(*folders):
    found = [path for folder in folders for path in sorted((ROOT / folder).rglob("*"))]
    code = [path for path in found if path.suffix in (".hpp", ".cpp", ".cuh", ".cu")]
    return {path.relative_to(ROOT): path.read_text() for path in code}


LIBRARY = sources("include", "kernels")
PROGRAM = sources("cli")


def literals(code):
    pieces = re.findall(f"{COMMENT}|{LITERAL}", code, re.DOTALL)
    return [piece for piece in pieces if not piece.startswith("//")]


def flags(code):
    return [text for text in literals(code) if re.search(r"--[a-z]", text)]


class Boundary(unittest.TestCase):
    def test_no_string_of_the_library_names_a_flag(self):
        self.assertEqual(flags('f(--i, \'"\', "raise --epochs"); // --k'), ['"raise --epochs"'])
        for path, code in LIBRARY.items():
            self.assertEqual(flags(code), [], f"{path}: name an Option")

    def test_the_program_has_its_own_name_for_each_option_that_the_library_names(self):
        named = set(re.findall(r'Option\{\s*"([^"]+)"', "".join(LIBRARY.values())))
        known = re.findall(r'\{"([^"=]+?)(?: = \w+)?", "', PROGRAM[Path("cli/messages.cpp")])
        self.assertIn("TrainOptions::epochs", named)
        self.assertEqual(named, set(known))


if __name__ == "__main__":
    unittest.main()
