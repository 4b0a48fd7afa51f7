"""gather.py BUILD FOLDER: lays the pages out for Sphinx, in the same places as in the project.
It runs each lesson and solution from BUILD, for its output and its pictures."""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from posixpath import normpath

from lesson_page import lesson_page

ROOT = Path(__file__).resolve().parents[2]
LESSONS = sorted(path.stem for path in ROOT.glob("examples/[0-9]*.cpp"))
API = '# The API reference\n\n<a href="api/index.html">The reference</a> lists every public name.\n'
ORPHAN = "---\norphan: true\n---\n"


def contents() -> dict[str, list[str]]:
    """The sidebar follows the manual's contents page, where each group starts with bold words."""
    _, *pieces = re.split(r"\*\*(.+?)\*\*", (ROOT / "docs/README.md").read_text("utf-8"))
    groups = {
        caption: [normpath(f"docs/{page}") for page in re.findall(r"\]\((.+?)\.md\)", text)]
        for caption, text in zip(pieces[::2], pieces[1::2], strict=True)
    }
    groups["The tutorial"].insert(0, "docs/README")
    groups["The reference"].append("api")
    groups["The course"] += [f"examples/{name}" for name in LESSONS]
    return groups


def copy_pages(folder: Path) -> None:
    skipped = shutil.ignore_patterns("site", "reference", "course-output", "__pycache__")
    for name in "docs", "examples":
        shutil.copytree(ROOT / name, folder / name, ignore=skipped)
    shutil.copy(ROOT / "CHANGELOG.md", folder)
    (folder / "python").mkdir()
    for name in "python/NOTICE.md", "examples/sample/README.md":
        (folder / name).write_text(ORPHAN + (ROOT / name).read_text("utf-8"), "utf-8")
    (folder / "api.md").write_text(API, "utf-8")
    trees = "".join(
        f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n" + "\n".join(pages) + "\n```\n"
        for caption, pages in contents().items()
    )
    (folder / "index.md").write_text((ROOT / "README.md").read_text("utf-8") + trees, "utf-8")
    for page in folder.rglob("*.md"):  # a link to a lesson now leads to its page
        text = re.sub(r"(\b\d\d_\w+)\.cpp\)", r"\1.md)", page.read_text("utf-8"))
        page.write_text(text, "utf-8")


def results(program: Path, name: str, folder: Path) -> str:
    """What it prints and draws, when it is run in `folder`."""
    call = [str(program), name, str(ROOT / "examples/sample")]
    printed = subprocess.check_output(call, cwd=folder, encoding="utf-8")
    page = f"## What it prints\n\n```text\n{printed}```\n"
    for picture in re.findall(r"(?m)^Wrote (.*)", printed):
        if picture.endswith(".dot"):
            subprocess.check_call(["dot", "-Tsvg", "-O", picture], cwd=folder)
            picture += ".svg"
        subject = Path(picture).name.split(".")[0].split("_")[1]
        page += f"\n![The lesson's picture of the {subject}]({picture})\n"
    return page


def write_lessons(program: Path, folder: Path) -> None:
    for name in LESSONS:
        lesson, solution = folder / f"{name}.cpp", folder / f"solutions/{name}.cpp"
        page = lesson_page(lesson.read_text("utf-8")) + results(program, name, folder)
        page += f"\nThe exercises have [a solution](solutions/{name}.md).\n"
        lesson.with_suffix(".md").write_text(page, "utf-8")
        page = lesson_page(solution.read_text("utf-8"))
        page += results(program, f"{name}_solution", solution.parent)
        solution.with_suffix(".md").write_text(ORPHAN + page, "utf-8")


if __name__ == "__main__":
    build, site = (Path(name).resolve() for name in sys.argv[1:])
    copy_pages(site)
    write_lessons(build / "bin/all_examples", site / "examples")
