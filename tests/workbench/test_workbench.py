"""Follows docs/workbench.md in a copy of the project, and then tries the program that it built."""

import json
import os
import re
import shutil
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
STEPS = re.findall(r"(?ms)^```(\w+)\n(.*?)^```", (ROOT / "docs/workbench.md").read_text())
KERNELS = ["sparse-product", "sparse-gradient", "top-k", "score-search", "softmax", "lstm-step"]
BRIEFLY = "--repetitions 1 --min-time 0.001"
BANNER = "%%MatrixMarket matrix "

scratch = tempfile.TemporaryDirectory()
COPY = Path(scratch.name)
VARIANTS = COPY / "benchmarks/workbench/variants"
printed = []


def shell(script):
    """The release preset's -O3 is overruled, which halves the time to build."""
    launcher = 'sh;-c;exec "$@" -O1 -Werror;launcher'
    path = f"{COPY}/build/release/bin:{Path(os.environ.get('CMAKE', '')).parent}"
    more = {"CMAKE_CXX_COMPILER_LAUNCHER": launcher, "PATH": f"{path}:{os.environ['PATH']}"}
    command = ["bash", "-e", "-c", script]
    return subprocess.run(
        command, cwd=COPY, env=os.environ | more, capture_output=True, text=True, check=False
    )


def succeed(script):
    result = shell(script)
    assert result.returncode == 0, script + result.stdout[-4000:] + result.stderr[-4000:]
    return result.stdout


def add_pages_variant_without(name, line, new_name):
    (code,) = (code for _, code in STEPS if f'variant("{name}"' in code)
    assert line in code
    ending = Path(code.split()[1]).suffix
    (VARIANTS / new_name).with_suffix(ending).write_text(
        code.replace(line, "").replace(f'"{name}"', f'"{new_name}"')
    )


def setUpModule():
    unittest.addModuleCleanup(scratch.cleanup)
    folders = "cli", "cmake", "docs", "include", "kernels", "tests"
    for name in "CMakeLists.txt", "CMakePresets.json", "LICENSE", *folders:
        (COPY / name).symlink_to(ROOT / name)
    shutil.copytree(ROOT / "benchmarks", COPY / "benchmarks", ignore=lambda *_: ["variants"])
    VARIANTS.mkdir()
    for language, code in STEPS:
        if language == "sh":  # whoever runs the tests has installed the packages
            printed.append(succeed(re.sub(r"(?m)^scripts/install-packages .*", "", code)))
        else:
            (COPY / code.split()[1]).write_text(code)

    for source in HERE.glob("*.cpp"):
        shutil.copy(source, VARIANTS)
    add_pages_variant_without("row-by-row", "std::fill_n(sums, task.dense.cols, 0.0F);", "unfilled")
    add_pages_variant_without("staged", "__syncthreads();\n", "early-read")
    add_pages_variant_without(
        "staged", "__syncthreads();  // before the next round overwrites them", "early-write"
    )
    succeed("cmake --build --preset release --target topiccomment-bench --parallel 2")


def npy(name, rows):
    shape = len(rows), len(rows[0])
    header = str({"descr": "<f8", "fortran_order": False, "shape": shape}).ljust(118)
    values = struct.pack(f"<{shape[0] * shape[1]}d", *(value for row in rows for value in row))
    (COPY / name).write_bytes(b"\x93NUMPY\1\0v\0" + header.encode() + values)


class Case(unittest.TestCase):
    def lines(self, arguments, status=0):
        result = shell(f"topiccomment-bench {arguments} --format jsonl")
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return [json.loads(line) for line in result.stdout.splitlines()]

    def rungs(self, arguments, status=0):
        return {line["rung"]: line for line in self.lines(arguments, status)}

    def refuses(self, arguments, status, cause):
        result = shell(f"topiccomment-bench {arguments}")
        self.assertEqual((result.returncode, result.stdout), (status, ""), arguments)
        self.assertIn(cause, result.stderr)


class Page(Case):
    def test_each_step_prints_what_the_page_says(self):
        shape, on_cpu, emulated, compared = printed
        self.assertRegex(shape, r"\n  portable +right .*s .*% .*x eigen-")
        self.assertRegex(on_cpu, r"\n  row-by-row +right .*s .*% .*x eigen-")
        self.assertRegex(emulated, r"never timed\n(.*\n)*  staged +right\n")
        self.assertRegex(compared, r"\n  row-by-row .*s .*s +[\d.]+x")
        self.assertRegex(compared, r"\n  byte products +portable +\d")
        for name, marks in ("roofline.svg", 1), ("both.svg", 2):
            words = "".join(ElementTree.parse(COPY / name).getroot().itertext())
            self.assertEqual(words.count("row-by-row"), marks)

    def test_the_pages_mistakes_are_caught_and_not_timed(self):
        found = self.rungs(f"sparse-product --batches 1 --rungs unfilled,best {BRIEFLY}", 3)
        self.assertRegex(found.pop("unfilled")["message"], r"--batch 1 .*result\(0, 0\) is -?nan")
        self.assertEqual({line["status"] for line in found.values()}, {"right"})
        found = self.rungs("sparse-product --device emulator", 3)
        wrong = {name for name, line in found.items() if line["status"] == "wrong"}
        self.assertEqual(wrong, {"early-read", "early-write"})
        self.assertFalse(any("seconds" in line for line in found.values()))


class Checks(Case):
    def test_our_rungs_pass_the_awkward_shapes_and_each_flaw_is_named(self):
        causes = {
            "nan": "is nan",
            "overrun": "wrote outside",
            "tail": "is 0, not",
            "last-tie": "--edge-cases: hits(0, 0) is row",
            "misses": "is row 0 with",
            "refusal": "a score overflowed",
            "no-bias": "the score",
            "rough-loss": "loss(",
            "rough-gradient": "weight_gradient(",
            "unfilled": "nan",
            "early-read": "",
            "early-write": "result(",
        }
        found = self.lines(f"check {' '.join(KERNELS[:-1])}", 3)
        found += self.lines("check lstm-step --rungs best,portable")
        wrong = {line["rung"]: line["message"] for line in found if line["status"] == "wrong"}
        self.assertEqual(wrong.keys(), causes.keys())
        for name, cause in causes.items():
            self.assertIn(cause, wrong[name], name)
        ours = {(line["kernel"], line["device"]) for line in found if line["role"] == "ours"}
        self.assertEqual(len(ours), 2 * len(KERNELS))

    def test_a_variant_that_is_wrong_only_on_awkward_shapes_is_not_timed(self):
        for call in (
            "sparse-gradient --batches 1 --rungs tail",
            "lstm-step --units 8 --rungs rough-hidden",
        ):
            (line,) = self.lines(f"{call} --no-peers", 3)
            self.assertNotIn("seconds", line)

    def test_a_crash_names_its_variant_and_shape(self):
        self.refuses("check lstm-step --rungs crash", 3, "crash crashed on lstm-step --batch 1")

    def test_declining_is_no_failure(self):
        call = f"sparse-product --batches 1 --rungs only-wide --no-peers {BRIEFLY} --dim"
        self.assertEqual(self.lines(f"{call} 9")[0]["status"], "declined")
        self.assertIn("seconds", self.lines(f"{call} 8")[0])


class Figures(Case):
    def test_each_kernel_is_timed_beside_eigen(self):
        shapes = {
            "sparse-gradient": "--words 99 --batches 3",
            "top-k": "--rows 999 --data wide",
            "score-search": "--rows 17000 --dim 5 --batch 2 --segments 2",
            "softmax": "--words 999",
            "lstm-step": "--units 99 --batch 3",
        }
        for kernel, shape in shapes.items():
            ours, *peers = self.lines(f"{kernel} {shape} --rungs best --threads 3 {BRIEFLY}")
            quickest = min(peer["seconds"] for peer in peers)
            self.assertAlmostEqual(ours["ratio"], quickest / ours["seconds"])
            self.assertAlmostEqual(ours["share"], ours["floor_seconds"] / ours["seconds"])

    def test_bytes_and_operations_are_counted_by_what_a_method_reads(self):
        call = "top-k --rows 1000 --dim 100 --batch 2 -k 1 --screened-dim 72"
        found = self.rungs(f"{call} --rungs portable,unspoiled {BRIEFLY}")
        queries_and_hits = 2 * (400 + 16)
        for rung, row_bytes, products in ("portable", 72, 72), ("unspoiled", 400, 100):
            self.assertEqual(found[rung]["bytes"], 1000 * row_bytes + queries_and_hits)
            self.assertEqual(found[rung]["operations"], 2 * 2 * 1000 * products)

    def test_saved_runs_are_paired_and_their_text_stays_text(self):
        line = json.loads((COPY / "before.jsonl").read_text().splitlines()[0])
        line |= {"rung": "<b>&\x1b[2J", "spread": 0.1, "seconds": 1e-9}
        (COPY / "one.json").write_text(json.dumps([line, line | {"rung": "gone"}]))
        (COPY / "two.json").write_text(json.dumps(line | {"seconds": 4e-9}))
        slower, gone = self.lines("compare one.json two.json")
        self.assertEqual((slower["speed_up"], slower["within_spread"]), (0.25, False))
        self.assertEqual((gone["after"], gone["note"]), (None, "only in the first run"))
        self.assertIn("<b>&\\u001b[2J", succeed("topiccomment-bench compare one.json two.json"))
        succeed("topiccomment-bench plot two.json -o text.svg")
        self.assertIn("<b>&", "".join(ElementTree.parse(COPY / "text.svg").getroot().itertext()))
        self.refuses("compare two.json before.jsonl", 1, "no timing of the same")
        self.refuses("compare two.json LICENSE", 1, "LICENSE: is not a run")


class Input(Case):
    READ = "sparse-product --sparse a.mtx --rungs show --no-peers"

    def test_matrix_market_files_are_read_as_meant(self):
        for text, entries in {
            "coordinate real general\n%\n\n2 3 3\n2 1 -1.5E0\n1 3 +2\n1 3 .5": "1,3=2.5 2,1=-1.5",
            "coordinate pattern symmetric\r\n3 3 2\r\n1 1\r\n3\t2\r\n": "1,1=1 2,3=1 3,2=1",
            "Coordinate Integer Skew-Symmetric\n2 2 1\n 2  1  4\n": "1,2=-4 2,1=4",
            "array real general\n2 2\n1\n2\n0\n4\n": "1,1=1 2,1=2 2,2=4",
            "array real symmetric\n2 2\n1\n2\n3\n": "1,1=1 1,2=2 2,1=2 2,2=3",
            "array real skew-symmetric\n3 3\n1\n0\n3\n": "1,2=-1 2,1=1 2,3=-3 3,2=3",
        }.items():
            (COPY / "a.mtx").write_bytes(("\ufeff" + BANNER + text).encode())
            self.assertEqual(self.lines(self.READ)[0]["message"].strip(), entries)

    def test_a_bad_matrix_market_file_is_refused_with_its_line_and_cause(self):
        for text, cause in {
            "coordinate complex general\n1 1 1\n1 1 1 0": "line 1: the field is 'complex'",
            "coordinate real general\n2 2 1\n0 1 1": "line 3: the row is '0'",
            "coordinate real general\n2 2 1\n1 1 1,5": "the value is '1,5'",
            "coordinate real general\n2 2 1\n1\xa01 1": r"the row is '1\xc2\xa01'",
            "coordinate real general\n2 2 1\n1 1 nan": "the value is 'nan'",
            "coordinate pattern general\n2 2 1\n1 1 5": "'5' is a field too many",
            "coordinate real general\n2 2 1\n1 1 1\n2 2 1": "more than the 1 entries",
            "coordinate real symmetric\n2 2 2\n1 2 1\n2 1 1": "both sides of the diagonal",
            "coordinate real symmetric\n2 3 1\n1 3 1": "must be square",
            "coordinate real general\n9999999999 2 1\n1 1 1": "number of rows is '9999999999'",
            "array real general\n200000000 200000000\n1": "ends after 1 of its",
        }.items():
            (COPY / "a.mtx").write_bytes((BANNER + text).encode())
            self.refuses(self.READ, 1, cause)

    def test_files_set_the_shape_and_must_agree(self):
        npy("pool.npy", [[1, 2], [3, 4], [5, -6]])
        npy("long.npy", [[1, 2, 3]])
        npy("nan.npy", [[1], [float("nan")]])
        call = "top-k --device emulator --rungs best --pool pool.npy"
        (line,) = self.lines(f"{call} --queries pool.npy --batch 2")
        self.assertIn("--rows 3 --dim 2 --batch 2", line["shape"])
        self.refuses(
            f"{call} --queries long.npy", 1, "has 3 columns, but --dim is 2, from pool.npy"
        )
        self.refuses(f"{call} --rows 4", 1, "has 3 rows, but --rows is 4")
        self.refuses("top-k --pool nan.npy", 1, "row 1 holds a NaN")

    def test_wrong_calls_name_the_cause(self):
        for number in "0", "-1", "1e6", "4294967297":
            self.refuses(f"top-k --rows {number}", 2, f"--rows is '{number}'")
        self.refuses("top-k --rows 2000000000 --dim 2000000000", 1, "GB of memory")
        self.refuses("top-k --rungs warp", 2, "portable")
        self.refuses("top-k --device cuda", 1, "--device emulator")
        self.refuses("top-k --device emulator --plot p.svg", 2, "never timed")
        self.refuses("roof --device emulator", 2, "never timed")

    def test_an_output_never_replaces_an_input(self):
        npy("kept.npy", [[1]])
        self.refuses("top-k --pool kept.npy --save kept.npy", 1, "another kind of file")
        self.refuses("plot before.jsonl -o before.jsonl", 1, "another kind of file")
        self.refuses("top-k --save same --plot ./same", 2, "the same file")

    def test_without_google_benchmark_only_the_workbench_is_left_out(self):
        result = shell(
            "cmake --preset release -B bare -DCMAKE_DISABLE_FIND_PACKAGE_benchmark=ON\n"
            "cmake --build bare --target topiccomment-bench || echo refused"
        )
        self.assertRegex(result.stdout, r"left out: install .*libbenchmark-dev(.*\n)+refused")


if __name__ == "__main__":
    unittest.main()
