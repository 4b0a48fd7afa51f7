"""Turns a lesson's source into Markdown, with each outer comment beside the code below it."""

import re
from collections.abc import Iterator

GREEK = {"alpha", "beta", "epsilon", "lambda", "mu", "theta"}
FUNCTIONS = {"exp", "log", "sum", "tanh"}
SIGNS = {"<=": r"\le", " . ": r" \cdot ", "~": r"\sim", "|": r"\vert "}


def latex_of_word(match: re.Match[str]) -> str:
    word, index = match[1], f"_{{{match[2]}}}" if match[2] else ""
    if word in GREEK | FUNCTIONS:
        return rf"\{word}{index} "
    if len(word) > 2 or word == "KL":
        return rf"\,\mathrm{{{word}}}{index}\,"
    return word + index


def latex(line: str) -> str:
    """Lessons write equations in plain text. A wide gap parts two, and a remark ends the line."""
    parts = []
    for part in re.split(r" {3,}", line.strip()):
        if re.fullmatch(r"\([A-Za-z][\w .,-]{3,}\)", part):
            parts.append(rf"\text{{{part}}}")
            continue
        part = re.sub(r"\b([A-Za-z]+)(?:_(\w+))?", latex_of_word, part)
        part = re.sub(r"\\,\\mathrm\{sqrt\}\\,\(([^()]*)\)", r"\\sqrt{\1}", part)
        part = re.sub(r"(?<![\w^])(1|d)/(2|K\^2|K|dm)\b", r"\\frac{\1}{\2}", part)
        for plain, typeset in SIGNS.items():
            part = part.replace(plain, typeset)
        parts.append(part)
    return r" \qquad ".join(parts)


def notes(comment: str) -> str:
    lines = []
    for line in re.sub(r"(?m)^ *// ?", "", comment).splitlines():
        if line.startswith("    "):
            lines.append(f"```math\n{latex(line)}\n```")
        else:  # it is plain text, but for its backticks
            lines.append(re.sub(r"`[^`]*`|([*_<\[])|^(\d+)\.", escape, line))
    return re.sub(r"^Try:", "**Try:**", "\n".join(lines))


def escape(match: re.Match[str]) -> str:
    return rf"\{match[1]}" if match[1] else rf"{match[2]}\." if match[2] else match[0]


def steps(source: str) -> Iterator[tuple[str, str]]:
    """Each note with its code. A comment inside a function is a note if it has an equation."""
    pieces = re.split(r"(?m)((?:^//.*\n)+|(?:^ +//.*\n)*^ +//     .*\n(?: +//.*\n)*)", source)
    yield from zip(pieces[1::2], pieces[2::2], strict=True)


def lesson_page(source: str) -> str:
    title, source = source.split("\n//\n", 1)
    page = f"# {title.removeprefix('// ').removesuffix('.')}\n\n"
    for comment, code in steps(source):
        listing = f"```cpp\n{code.strip(chr(10))}\n```\n" if code.strip() else ""
        page += f"::::{{container}} step\n:::{{container}} notes\n{notes(comment)}\n:::\n"
        page += f"{listing}::::\n\n"
    return page
