"""unite.py OUTPUT FILE...: writes one C++ source that holds each program, and each Markdown page's
C++ snippets. Its first argument is the stem of the file to run, plus _solution for a solution."""

import re
import sys
from pathlib import Path

from markdown_blocks import blocks

INCLUDE = re.compile(r'^#include ["<](.+)[">]', re.MULTILINE)


def program_of_page(page):
    """A page's snippets run in order, and each sees the names of those before it."""
    statements = "".join(
        f'#line {line} "{page}"\n{INCLUDE.sub("", code)}' for line, code in blocks(page, "cpp")
    )
    return (
        "struct Page : snippets::Givens {\nusing Givens::Givens;\n"
        f"void run() {{\n{statements}}}\n}};\n"
        "int main(int, char** argv) {\nPage page(argv[1]);\npage.run();\n"
        "return page.exit_status();\n}\n"
    )


def headers_of(file, code):
    for match in INCLUDE.finditer(code):
        beside = file.parent / match[1]
        if beside.suffix != ".cpp":  # a solution includes its lesson, in its own namespace
            yield f'#include "{beside.resolve()}"' if beside.is_file() else match[0]


def unite(files):
    # Every header comes first, so that `#pragma once` keeps it out of the namespaces below.
    headers = ['#include "run_example.hpp"', '#include "snippet_givens.hpp"']
    bodies, calls = [], []
    for number, file in enumerate(files):
        is_page = file.suffix == ".md"
        code = "".join(code for _, code in blocks(file, "cpp")) if is_page else file.read_text()
        headers += headers_of(file, code)
        body = program_of_page(file) if is_page else f'#include "{file}"\n'
        bodies.append(f"namespace example_{number} {{\n{body}}}")
        name = file.stem + "_solution" * (file.parent.name == "solutions")
        calls.append(f'if (name == "{name}") return run(example_{number}::main, argc, argv);')
    main = [
        "int main(int argc, char** argv) {",
        'const std::string name = argc > 1 ? argv[1] : "";',
    ]
    return "\n".join([*dict.fromkeys(headers), *bodies, *main, *calls, "return 2;", "}", ""])


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(unite([Path(name) for name in sys.argv[2:]]))
