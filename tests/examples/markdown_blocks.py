"""Finds the code in a page of the manual."""

import re


def blocks(page, language):
    """Each fenced block in that language, as (its first line's number, its text)."""
    text = page.read_text()
    for match in re.finditer(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        yield text.count("\n", 0, match.start(1)) + 1, match[1]
