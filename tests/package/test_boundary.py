"""The library knows nothing of the program and Python, and they use only what is public."""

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


LIBRARY = sources("include", "kernels", "src")
PROGRAM = sources("cli", "python")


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

    def test_each_shell_has_its_own_name_for_each_option_that_the_library_names(self):
        code = "".join(LIBRARY.values())
        named = set(re.findall(r'Option\{\s*"([^"]+)"', code))
        described = set(re.findall(r'option\(\s*options\.\w+,\s*\{"([^"]+)"', code))
        self.assertIn("TrainOptions::epochs", named & described)
        for shell in ("cli/messages.cpp", "python/bindings/calls.cpp"):
            known = re.findall(r'\{"([^"=]+)", R?"', PROGRAM[Path(shell)])
            self.assertEqual(named - described, set(known), shell)

    def test_each_line_of_a_table_of_options_names_its_own_member(self):
        lines = re.findall(
            r'option\(\s*options\.(\w+),\s*\{"\w+::(\w+)"', "".join(LIBRARY.values())
        )
        self.assertGreater(len(lines), 70)
        self.assertEqual([line for line in lines if line[0] != line[1]], [])

    def test_the_program_names_nothing_of_detail(self):
        for path, code in PROGRAM.items():
            self.assertNotRegex(re.sub(COMMENT, "", code), r"\bdetail\b", path)

    def test_the_program_calls_no_member_that_is_internal_or_returns_a_detail_type(self):
        marked = r"/// Internal.*\n(?:  (?:///|template).*\n)*  .*?(\w+)\("
        returning = r"\n  (?:const )?detail::\S+ (\w+)\("
        code = "".join(text.split("\n private:")[0] for text in LIBRARY.values())
        hidden = {*re.findall(marked, code), *re.findall(returning, code)}
        self.assertLessEqual({"set_steps", "network"}, hidden)
        hidden.discard("run")  # the program's Commands has one of its own
        for path, text in PROGRAM.items():
            self.assertEqual(set(re.findall(r"(?:\.|->)(\w+)\(", text)) & hidden, set(), path)


if __name__ == "__main__":
    unittest.main()
