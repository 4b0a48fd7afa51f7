"""Writes the sample as a WordPress export, for a notebook to start from.

python examples/sample_export.py site.xml
"""

import json
import sys
from pathlib import Path
from xml.etree import ElementTree

SAMPLE = Path(__file__).parent / "sample"
NAMESPACES = {
    "xmlns:content": "http://purl.org/rss/1.0/modules/content/",
    "xmlns:wp": "http://wordpress.org/export/1.2/",
}


def records(name: str) -> list[dict[str, str]]:
    return [json.loads(line) for line in (SAMPLE / name).read_text("utf-8").splitlines()]


def add(parent: ElementTree.Element, tag: str, fields: dict[str, str]) -> ElementTree.Element:
    element = ElementTree.SubElement(parent, tag)
    for name, text in fields.items():
        ElementTree.SubElement(element, name).text = text
    return element


def write_export(path: str | Path) -> None:
    """Each post gets a tenth of the comments on its subject."""
    comments = records("comments.jsonl")
    feed = ElementTree.Element("rss", {"version": "2.0", **NAMESPACES})
    channel = add(feed, "channel", {"title": "The sample", "wp:wxr_version": "1.2"})
    for article in records("articles.jsonl"):
        post = {
            "title": article["title"],
            "content:encoded": f"<p>{article['body']}</p>",
            "wp:post_id": article["id"],
            "wp:status": "publish",
            "wp:post_type": "post",
        }
        item = add(channel, "item", post)
        subject, number = article["id"].split("-")
        on_subject = [comment for comment in comments if comment["id"].startswith(f"{subject}-")]
        for comment in on_subject[int(number) - 1 :: 10]:
            said = {"wp:comment_id": comment["id"], "wp:comment_content": comment["text"]}
            add(item, "wp:comment", {**said, "wp:comment_approved": "1"})
    ElementTree.ElementTree(feed).write(path, encoding="UTF-8", xml_declaration=True)


if __name__ == "__main__":
    write_export(sys.argv[1])
