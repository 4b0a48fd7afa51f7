"""Installs a wheel and a git URL with pip, each into a fresh environment outside the checkout, and
uses the shared library from C++. It also follows the manual's pages that build or install. All
these builds share their objects, and take some minutes."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
sys.path.append(str(ROOT / "tests/examples"))
from commands import BUILDS, RUN_BY_CI, run_page  # noqa: E402
from markdown_blocks import blocks, pages_with  # noqa: E402

SAMPLE = ROOT / "examples/sample"
scratch = tempfile.TemporaryDirectory()
unittest.addModuleCleanup(scratch.cleanup)
SCRATCH = Path(scratch.name)
SOURCE = SCRATCH / "source"
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | {
    "CMAKE_CXX_COMPILER_LAUNCHER": f"{sys.executable};{HERE / 'compile_once.py'};{SCRATCH}",
    "CMAKE_BUILD_PARALLEL_LEVEL": str(os.cpu_count()),
}
MAIN_JOB = f"""
import topiccomment as tc
commenter = tc.Commenter.train("{SAMPLE}/articles.jsonl", "{SAMPLE}/comments.jsonl", topics=16)
print(commenter.suggest({{"title": "Kneading <b>bread</b> dough"}})[0].id)
commenter.save("index")
commenter.model.save("model")
print(open("/proc/self/maps").read())
"""
BUNDLED = r"/\S*/lib(?:icu|xml2|stemmer|csv|md4c|yaml|topiccomment)\S*"


def run(*command, folder=SCRATCH):
    done = subprocess.run(
        command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        raise AssertionError(f"{command}\n{done.stdout[-4000:]}{done.stderr[-4000:]}")
    return done.stdout


def setUpModule():
    """A repository of the files as they are now."""
    for name in run("git", "ls-files", "-co", "--exclude-standard", folder=ROOT).splitlines():
        if (ROOT / name).is_file():
            (SOURCE / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, SOURCE / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for step in ("init -b main", "add .", "commit --no-gpg-sign -m All"):
        run(*git, *step.split(), folder=SOURCE)


class Packages(unittest.TestCase):
    def check_install(self, requirement):
        folder = Path(tempfile.mkdtemp(dir=SCRATCH))
        run(sys.executable, "-m", "venv", folder / "env")
        programs = folder / "env/bin"
        run(programs / "pip", "install", "--no-cache-dir", requirement)
        printed = run(programs / "python", "-c", MAIN_JOB, folder=folder)
        self.assertRegex(printed, "^baking-c")
        call = programs / "topiccomment", "comment", "model", "index", SAMPLE / "unseen.jsonl"
        self.assertIn("baking-c", run(*call, folder=folder))

        package = next(folder.glob("env/lib/*/site-packages/topiccomment"))
        for listing in (printed, run("ldd", package / "bin/topiccomment")):
            libraries = re.findall(BUNDLED, listing)
            self.assertTrue(any("libicudata" in path for path in libraries))
            self.assertEqual([path for path in libraries if not path.startswith(str(package))], [])
        self.assertTrue((package / "py.typed").exists() and (package / "_core.pyi").exists())

    def test_a_wheel(self):
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", "dist", SOURCE)
        self.check_install(next(SCRATCH.glob("dist/topiccomment-*.whl")))

    def test_a_git_url(self):
        self.check_install(f"git+{SOURCE.as_uri()}")

    def test_the_shared_library_needs_none_of_the_templates_dependencies(self):
        options = "-DBUILD_SHARED_LIBS=ON", "-DTOPICCOMMENT_PRECOMPILED=ON"
        run("cmake", "-S", SOURCE, "-B", "shared", *options)
        run("cmake", "--build", "shared")
        run("cmake", "--install", "shared", "--prefix", "prefix")
        self.assertIn("topiccomment", run("prefix/bin/topiccomment", "--version"))

        source = SCRATCH / "small.cpp"
        quick_start = (ROOT / "examples/quick_start.cpp").read_text()
        source.write_text(quick_start.replace("/topiccomment.hpp>", "/compiled.hpp>"))
        options = [f"-DCMAKE_PREFIX_PATH={SCRATCH / 'prefix'}", f"-DSOURCE={source}"]
        options += [
            f"-DCMAKE_DISABLE_FIND_PACKAGE_{n}=ON" for n in ("Eigen3", "ICU", "nlohmann_json")
        ]
        run(
            "cmake",
            "-S",
            HERE / "precompiled",
            "-B",
            "app",
            *options,
            "-DCMAKE_CXX_FLAGS=-march=native",
        )
        run("cmake", "--build", "app")
        self.assertRegex(run("app/consumer", SAMPLE), r"^.*\n *0[.0-9]+  baking-")


class Manual(unittest.TestCase):
    def test_the_pages_that_build_or_install_run_in_a_fresh_checkout(self):
        home, checkout = SCRATCH / "home", SCRATCH / "checkout"
        run("git", "clone", SOURCE, checkout)
        run(sys.executable, "-m", "venv", home / "env")
        environment = ENVIRONMENT | {
            "HOME": str(home),
            "PATH": f"{home}/env/bin:{os.environ['PATH']}",
        }
        environment["XDG_CONFIG_HOME"] = os.environ.get(
            "XDG_CONFIG_HOME", str(Path.home() / ".config")
        )  # for pip
        environment["PATH"] = f"{checkout}/build/release/bin:{environment['PATH']}"
        for page in pages_with("sh"):
            if any(
                BUILDS.match(line) for _, code in blocks(page, "sh") for line in code.splitlines()
            ):
                with self.subTest(page.name):
                    run("git", "clean", "-fdx", "-e", "build", folder=checkout)
                    run_page(page, checkout, environment, RUN_BY_CI)
        self.assertTrue(any(checkout.glob("build/package/topiccomment_*.deb")))
        self.assertTrue((checkout / "build/demo/report.html").exists())


if __name__ == "__main__":
    unittest.main()
