"""Finds the code in the README and the manual."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *ROOT.glob("docs/internals/*.md")]
PAGES += [ROOT / "examples/README.md"]
# tests/workbench follows this page in a copy of the project, since its blocks are source files.
WORKBENCH = ROOT / "docs/workbench.md"
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
NEEDS_MORE = re.compile(r"# Needs a (GPU|corpus|download)\b")


def blocks(page, language):
    """Each block in that language that can run here, as (its first line number, its text)."""
    text = page.read_text()
    for match in FENCE.finditer(text):
        if match[1] == language and not NEEDS_MORE.match(match[2]) and page != WORKBENCH:
            yield text.count("\n", 0, match.start(2)) + 1, match[2]


def pages_with(language):
    return [page for page in PAGES if any(blocks(page, language))]
