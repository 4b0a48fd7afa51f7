"""Python values as JSON, which is how records and keywords reach the library's own readers."""

import datetime
import json
import math
import sys
from collections.abc import Iterable, Mapping, Set

import numpy as np

from .errors import ArgumentError


def is_frame(value: object) -> bool:
    """Whoever has a pandas frame has imported pandas, so we need not."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.DataFrame)


def is_row(value: object) -> bool:
    """Whether it is one record of a frame, and not a column."""
    pandas = sys.modules.get("pandas")
    if pandas is None or not isinstance(value, pandas.Series):
        return False
    return any(name in value.index for name in ("text", "title", "body", "prompt"))


def is_missing(value: object) -> bool:
    pandas = sys.modules.get("pandas")
    if pandas is not None and (value is pandas.NA or value is pandas.NaT):
        return True
    return value is None or (isinstance(value, float) and math.isnan(value))


def _plain(value: object) -> object:
    if is_missing(value):
        return None
    if isinstance(value, np.datetime64):
        return value.astype("datetime64[s]").item()
    if isinstance(value, np.floating):
        return float(value)
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Set):
        return sorted(value)
    if not isinstance(value, bytes | bytearray):
        if isinstance(value, Iterable):
            return list(value)
        # Such as a Decimal, a UUID or a span of time. Any other text would only name its type.
        if type(value).__str__ is not object.__str__:
            return str(value)
    raise TypeError(f"a value of type {type(value).__name__} cannot be used")


_encode = json.JSONEncoder(default=_plain, separators=(",", ":")).encode


def to_json(value: object, place: str) -> str:
    try:
        return _encode(value)
    except (TypeError, ValueError, RecursionError) as error:
        # Once more a field at a time, to name the one at fault.
        if isinstance(value, Mapping) and isinstance(error, TypeError):
            for name, field in value.items():
                to_json(field, f"{place}: {name}")
        raise ArgumentError(f"{place}: {error}") from None
