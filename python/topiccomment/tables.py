"""Lists of results, which a notebook shows as tables."""

import dataclasses
import html
from typing import Any, TypeVar

Row = TypeVar("Row")
MOST_ROWS = 200


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    if isinstance(value, list):
        return ", ".join(map(_cell, value))
    return "" if value is None else html.escape(str(value))


def _line(tag: str, cells: list[str]) -> str:
    return "".join(f'<{tag} style="text-align: left">{cell}</{tag}>' for cell in cells)


class Table(list[Row]):
    """A list of dataclasses. `pandas.DataFrame(table)` makes a frame of it."""

    def _caption(self) -> str:
        return ""

    def _columns(self, row: Any) -> dict[str, object]:
        return {field.name: getattr(row, field.name) for field in dataclasses.fields(row)}

    def _repr_html_(self) -> str:
        rows = [self._columns(row) for row in self[:MOST_ROWS]]
        cells = {name: [_cell(row[name]) for row in rows] for name in (rows[0] if rows else ())}
        cells = {name: column for name, column in cells.items() if any(column)}
        lines = [_line("td", list(row)) for row in zip(*cells.values(), strict=True)]
        more = f"The first {MOST_ROWS} of {len(self)} rows." if len(self) > MOST_ROWS else ""
        caption = f"{self._caption()} {more}".strip()
        # The classes keep a notebook from typesetting a comment's dollar signs as mathematics.
        return (
            f'<table class="tex2jax_ignore mathjax_ignore"><caption>{caption}</caption>'
            + "".join(f"<tr>{line}</tr>" for line in [_line("th", list(cells)), *lines])
            + "</table>"
        )
