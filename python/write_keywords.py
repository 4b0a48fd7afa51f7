"""Prints topiccomment/keywords.py, from the library's tables of options. With a build of the tests:

PYTHONPATH=build/test/python python -P python/write_keywords.py
"""

import textwrap

from topiccomment._options import TABLES, Option

HEAD = '''"""The keywords, for editors and type checkers. write_keywords.py writes this."""

import datetime
from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict'''
TYPES = {
    "boolean": "bool",
    "count": "int",
    "number": "float",
    "text": "str",
    "date": "datetime.date | str",
}
SHAPES = {"one": "{0}", "list": "{0} | Sequence[{0}]", "map": "Mapping[str, {0}]"}


def field(option: Option) -> str:
    one = f"Literal{option.choices}" if option.choices else TYPES[option.type]
    described = textwrap.fill(f'"""{option.describe()}"""', 96)
    text = f"{option.keyword}: {SHAPES[option.shape].format(one)} | None\n{described}"
    return textwrap.indent(text, "    ")


def source() -> str:
    classes = [HEAD]
    for name, options in TABLES.items():
        base = "DeviceOptions" if name == "TrainOptions" else "TypedDict"
        classes.append("\n".join([f"class {name}({base}, total=False):", *map(field, options)]))
    return "\n\n\n".join(classes)


if __name__ == "__main__":
    print(source())
