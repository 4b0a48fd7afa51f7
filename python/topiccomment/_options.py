"""Keywords. The library describes each option once, and checks it; this passes them on."""

import inspect
import keyword
import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

import numpy as np

from . import _core
from ._json import to_json
from .errors import ArgumentError

Function = TypeVar("Function", bound=Callable[..., Any])


class Option(NamedTuple):
    name: str
    type: str
    shape: str
    choices: list[str]
    default: str
    least: float
    most: float
    help: str

    @property
    def keyword(self) -> str:
        return self.name + "_" * keyword.iskeyword(self.name)

    def describe(self) -> str:
        facts = [", ".join(self.choices)] if self.choices else []
        if math.isfinite(self.most):
            facts.append(f"{self.least:.10g} to {self.most:.10g}")
        if self.default:
            facts.append(
                f"default {self.default.title() if self.type == 'boolean' else self.default}"
            )
        return f"{self.help} ({'; '.join(facts)})." if facts else f"{self.help}."


TABLES = {name: [Option(*row) for row in rows] for name, rows in _core.option_tables().items()}


def takes(*tables: str) -> Callable[[Function], Function]:
    """Lists the keywords of these tables in a function's help."""

    def document(function: Function) -> Function:
        lines = [f"{row.keyword}: {row.describe()}" for name in tables for row in TABLES[name]]
        function.__doc__ = "\n".join([inspect.getdoc(function) or "", "", *lines])
        return function

    return document


def encode(keywords: Mapping[str, object]) -> str:
    if not keywords:
        return "{}"
    for name, value in keywords.items():
        # JSON has no such numbers.
        if isinstance(value, float | np.floating) and not math.isfinite(value):
            raise ArgumentError(f"{name} must be finite, not {value}")
    return to_json({name.rstrip("_"): value for name, value in keywords.items()}, "keywords")


def whole_number(value: object, name: str) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < 1:
        raise ArgumentError(f"{name} must be a whole number of at least 1, not {value!r:.100}")
    return int(value)
