"""Makes the packages, and runs the consumer projects against them outside the checkout."""

import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import unittest
from functools import cache
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ["BUILD_DIR"])
CMAKE = os.environ["CMAKE"]
# clang compiles a consumer sooner, and the other tests cover the build's own compiler.
CXX = shutil.which("clang++") or os.environ["CXX"]
CPACK = Path(CMAKE).with_name("cpack")
SETTINGS = (BUILD / "CMakeCache.txt").read_text()
VERSION = re.search(r"CMAKE_PROJECT_VERSION:STATIC=(.+)", SETTINGS)[1]
HAS_UNICODE = "TOPICCOMMENT_UNICODE:BOOL=ON" in SETTINGS
HAS_PRECOMPILED = "TOPICCOMMENT_PRECOMPILED:BOOL=ON" in SETTINGS
HAS_MPI = "TOPICCOMMENT_MPI:BOOL=ON" in SETTINGS
QUICK_START = HERE.parents[1] / "examples/quick_start.cpp"
SUGGESTION = "knead the dough for bread\n"

scratch = tempfile.TemporaryDirectory()
unittest.addModuleCleanup(scratch.cleanup)
SCRATCH = Path(scratch.name)
LAUNCHER = [sys.executable, str(HERE / "compile_once.py"), str(SCRATCH)]


def run(*command, folder=SCRATCH, **environment):
    result = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=False,
    )
    if result.returncode != 0:
        raise AssertionError(f"{command}\n{result.stdout}{result.stderr}")
    return result.stdout


def without(*packages):
    return [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in packages]


def pack(config, pattern, *options):
    run(CPACK, "--config", BUILD / config, "-B", SCRATCH, *options)
    return next(SCRATCH.glob(pattern))


@cache
def moved_install():
    run(CMAKE, "--install", BUILD, "--component", "library", "--prefix", SCRATCH / "first")
    return (SCRATCH / "first").rename(SCRATCH / "moved")


@cache
def source_archive():
    return pack("CPackSourceConfig.cmake", f"topiccomment-{VERSION}.tar.gz")


@cache
def git_url():
    """A repository made from the source archive, which so has to be whole."""
    run(CMAKE, "-E", "tar", "xf", source_archive())
    repository = SCRATCH / f"topiccomment-{VERSION}"
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for step in ("init -b main", "add .", "commit --no-gpg-sign -m All"):
        run(*git, *step.split(), folder=repository)
    return repository.as_uri()


def pkg_config(prefix, package, part):
    path = str(next(prefix.rglob("pkgconfig")))
    return run("pkg-config", part, package, PKG_CONFIG_PATH=path).split()


def configure(project, *options, compiler=CXX):
    """Returns the build folder."""
    folder = Path(tempfile.mkdtemp(dir=SCRATCH))
    shutil.copytree(HERE / project, folder, dirs_exist_ok=True)
    shutil.copy(HERE / "consumer.cpp", folder)
    launcher = "-DCMAKE_CXX_COMPILER_LAUNCHER=" + ";".join(LAUNCHER)
    options = launcher, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *options
    run(CMAKE, "-Bbuild", *options, folder=folder, CXX=compiler)
    return folder / "build"


class Consumers(unittest.TestCase):
    def build(self, project, *options, compiler=CXX):
        folder = configure(project, *options, compiler=compiler)
        run(CMAKE, "--build", folder)
        flags = (folder / "compile_commands.json").read_text()
        self.assertNotRegex(flags, r" -(march|W|ffast-math)")
        return folder, flags

    def check_find_package(self, prefix):
        folder, flags = self.build("find_package", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.assertIn(f"{prefix}/include", flags)
        self.assertEqual("TOPICCOMMENT_HAS_UNICODE" in flags, HAS_UNICODE)
        self.assertNotIn("TOPICCOMMENT_PRECOMPILED", flags)
        self.assertEqual(run(folder / "consumer"), SUGGESTION)
        if "cuda_consumer" in flags:
            self.assertRegex(run(folder / "cuda_consumer"), "^best row 1|use the CPU")
        if HAS_MPI:
            ranks = (
                "mpirun --allow-run-as-root --oversubscribe --mca btl self,vader --timeout 60 -n 2"
            )
            self.assertEqual(run(*ranks.split(), folder / "mpi_consumer"), "best row 1\n")
        if HAS_PRECOMPILED:
            self.check_precompiled(prefix)
            self.check_small_header(prefix)

    def check_precompiled(self, prefix):
        options = f"-DCMAKE_PREFIX_PATH={prefix}", f"-DSOURCE={QUICK_START}"
        folder, _ = self.build("precompiled", *options, compiler=os.environ["CXX"])
        if HAS_UNICODE:
            printed = run(folder / "consumer", QUICK_START.with_name("sample"))
            self.assertRegex(printed, r"^.*\n *0[.0-9]+  baking-")
        compiled = next(folder.rglob("quick_start.cpp.o"))
        own = run("nm", "--demangle", "--defined-only", compiled)
        self.assertIn(" main\n", own)
        for part in ("::Trainer<", "Selection<", "RecordReader::"):
            self.assertNotIn(part, own)
        if shutil.which("pkg-config"):
            libs = pkg_config(prefix, "topiccomment-precompiled", "--libs")
            run(os.environ["CXX"], compiled, "-o", "linked", *libs)

    def check_small_header(self, prefix):
        """The quick start needs only another include line, and may have other -m flags."""
        source = SCRATCH / "small.cpp"
        source.write_text(QUICK_START.read_text().replace("/topiccomment.hpp>", "/compiled.hpp>"))
        has_avx2 = "avx2" in Path("/proc/cpuinfo").read_text().split()
        options = f"-DCMAKE_PREFIX_PATH={prefix}", f"-DSOURCE={source}"
        flags = "-DCMAKE_CXX_FLAGS=-O2" + " -mavx2 -mfma" * has_avx2
        folder, _ = self.build("precompiled", *options, flags, compiler=os.environ["CXX"])
        if HAS_UNICODE:
            printed = run(folder / "consumer", QUICK_START.with_name("sample"))
            self.assertRegex(printed, r"^.*\n *0[.0-9]+  baking-")
        read = run(CXX, "-std=c++20", f"-I{prefix}/include", "-M", source)
        self.assertNotRegex(read, "Eigen|unicode/|nlohmann|intrin|topiccomment/(cpu|index)/")
        if shutil.which("pkg-config"):
            libs = pkg_config(prefix, "topiccomment-precompiled", "--libs")
            run(os.environ["CXX"], next(folder.rglob("small.cpp.o")), "-o", "linked", *libs)
        library = next(prefix.rglob("libtopiccomment.a"))
        self.assertNotIn("N5Eigen", run("nm", library))

    def test_find_package_from_the_deb_or_else_from_an_install(self):
        if not (shutil.which("dpkg-shlibdeps") and shutil.which("file")):
            return self.check_find_package(moved_install())
        deb = pack("CPackConfig.cmake", f"topiccomment_{VERSION}_*.deb")
        run("dpkg-deb", "--extract", deb, "root")
        prefix = SCRATCH / "root/usr"
        self.check_find_package(prefix)
        self.assertEqual(run(prefix / "bin/topiccomment", "--version"), f"topiccomment {VERSION}\n")
        program, sample = (
            prefix / "bin/topiccomment",
            prefix / "share/doc/topiccomment/examples/sample",
        )
        run(program, "train", sample / "articles.jsonl", sample / "comments.jsonl", "-o", "model")
        run(program, "index", "model", sample / "comments.jsonl", "-o", "index")
        self.assertIn(
            "baking-c", run(program, "comment", "model", "index", sample / "unseen.jsonl")
        )
        self.assertIn(f"## {VERSION}", (prefix / "share/doc/topiccomment/CHANGELOG.md").read_text())

        depends = set(
            re.findall(r"\blib[\w+.-]+|[\w-]+-dev", run("dpkg-deb", "-f", deb, "Depends"))
        )
        wanted = {"libc6", "libstdc++6", "libeigen3-dev", "nlohmann-json3-dev", "libxxhash-dev"}
        wanted |= {"libicu-dev", "libstemmer-dev"} if HAS_UNICODE else set()
        self.assertLessEqual(wanted, depends)

    def test_fetch_content_from_a_git_url(self):
        folder, _ = self.build("fetch_content", f"-DURL={git_url()}")
        self.assertEqual(run(folder / "consumer"), SUGGESTION)

    def test_the_manuals_cmake_lines(self):
        page = (HERE.parents[1] / "docs/library.md").read_text()
        installed, fetched = re.findall(r"(?ms)^```cmake\n(.*?)^```", page)
        start = "cmake_minimum_required(VERSION 3.22)\nproject(app CXX)\n"
        start += "add_executable(app consumer.cpp)\n"
        for lines in installed, fetched + installed.split("\n", 1)[1]:
            project = Path(tempfile.mkdtemp(dir=SCRATCH))
            (project / "CMakeLists.txt").write_text(start + lines)
            origins = f"-DCMAKE_PREFIX_PATH={moved_install()}", f"-DURL={git_url()}"
            self.assertEqual(run(self.build(project, *origins)[0] / "app"), SUGGESTION)

    @unittest.skipUnless(shutil.which("pkg-config"), "needs pkg-config")
    def test_pkg_config_after_an_install_that_was_moved(self):
        cflags = pkg_config(moved_install(), "topiccomment", "--cflags")
        libs = pkg_config(moved_install(), "topiccomment", "--libs")
        self.assertIn(f"-I{moved_install()}", " ".join(cflags))
        compiler = CXX, "-std=gnu++20"
        run(*LAUNCHER, *compiler, *cflags, "-o", "consumer.o", "-c", HERE / "consumer.cpp")
        run(*compiler, "consumer.o", "-o", "consumer", *libs)
        self.assertEqual(run("./consumer"), SUGGESTION)

    @unittest.skipUnless(
        HAS_PRECOMPILED and platform.machine() == "x86_64" and shutil.which("pkg-config"),
        "needs the precompiled library for x86, and pkg-config",
    )
    def test_the_precompiled_library_refuses_other_m_flags(self):
        source = SCRATCH / "flags.cpp"
        source.write_text("#include <topiccomment/precompiled/same_flags.hpp>\nint main() {}\n")
        cflags = pkg_config(moved_install(), "topiccomment-precompiled", "--cflags")
        libs = pkg_config(moved_install(), "topiccomment-precompiled", "--libs")
        with self.assertRaisesRegex(AssertionError, "build_with_the_m_flags_of_the_precompiled"):
            run(os.environ["CXX"], "-std=c++20", "-mavx2", *cflags, source, *libs)

    def test_the_core_needs_eigen_alone(self):
        only_eigen = without("nlohmann_json", "Iconv", "ICU", "ZLIB", "CLI11", "CUDAToolkit")
        for origin in (f"-DCMAKE_PREFIX_PATH={moved_install()}", f"-DURL={git_url()}"):
            folder, _ = self.build("core", origin, *only_eigen)
            self.assertEqual(run(folder / "consumer"), "best row 1\n")
            looked_for = (folder / "CMakeCache.txt").read_text()
            self.assertNotRegex(looked_for, "XXHASH|SNOWBALL|TOPICCOMMENT_CSV")

    def test_the_optional_components_can_be_left_out(self):
        off = ["-DTOPICCOMMENT_UNICODE=OFF", "-DTOPICCOMMENT_READERS=OFF", *without("ICU", "ZLIB")]
        folder = configure("fetch_content", f"-DURL={git_url()}", *off)
        self.assertNotIn("TOPICCOMMENT_HAS_", (folder / "compile_commands.json").read_text())

    def test_a_missing_dependency_is_named(self):
        with self.assertRaisesRegex(AssertionError, r"needs\s+nlohmann/json"):
            configure(
                "find_package", f"-DCMAKE_PREFIX_PATH={moved_install()}", *without("nlohmann_json")
            )

    def test_the_library_component_holds_no_program_and_no_path_of_this_machine(self):
        self.assertFalse((moved_install() / "bin").exists())
        for file in [*moved_install().rglob("*.cmake"), *moved_install().rglob("*.pc")]:
            for path in (SCRATCH, BUILD, HERE.parents[1]):
                self.assertNotIn(f"{path}/", file.read_text(), file)

    def test_the_source_archive_holds_no_build_and_no_history(self):
        with tarfile.open(source_archive()) as archive:
            parts = {part for name in archive.getnames() for part in Path(name).parts}
        self.assertIn(".clang-format", parts)
        self.assertFalse(parts & {".git", "build", "CMakeCache.txt", "__pycache__"})


if __name__ == "__main__":
    unittest.main()
