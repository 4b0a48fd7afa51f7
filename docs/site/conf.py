"""Sphinx's settings. Equations become MathML as the site is built, and so need no script."""

import re
from pathlib import Path

from docutils import nodes
from latex2mathml.converter import convert
from sphinx.application import Sphinx
from sphinx.writers.html5 import HTML5Translator

project = html_title = "topiccomment"
extensions = ["myst_parser"]
myst_heading_anchors = 4
myst_fence_as_directive = ["math"]
myst_enable_extensions = ["colon_fence"]
html_theme = "furo"
# Not every reader has a font that can stretch brackets and sums, so the site carries one.
fonts = Path("/usr/share/texmf/fonts").rglob("latinmodern-math.otf")
html_static_path = ["site.css", *map(str, fonts)]
html_css_files = ["site.css"]
html_math_renderer = "mathml"
html_copy_source = html_show_copyright = False


def write_mathml(writer: HTML5Translator, node: nodes.Element) -> None:
    latex = node.astext().replace("{aligned}", "{align*}")
    latex = re.sub(r"\\(log|sim)\b", r"\\,\\\1\\,", latex)  # the converter leaves them no room
    parts = (convert(part, display="block") for part in latex.split(r"\qquad"))  # these may wrap
    writer.body.append(f'<div class="equation">{"".join(parts)}</div>')
    raise nodes.SkipNode


def setup(app: Sphinx) -> None:
    app.add_html_math_renderer("mathml", (write_mathml, None), (write_mathml, None))
