"""NEON under qemu-user, and AVX-512 VNNI through SIMDe: `scripts/install-packages cross`."""

import os
import platform
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
VNNI, NEON = "3\n", "4\n"


class OtherProcessors(unittest.TestCase):
    def run_kernels(self, present, compiler, emulator=()):
        if not present and not os.environ.get("CI"):
            self.skipTest("the cross compiler, qemu-user or SIMDe is missing")
        with tempfile.TemporaryDirectory() as folder:
            program = Path(folder, "kernels")
            flags = ["-std=c++20", "-pthread", f"-I{HERE.parents[1] / 'include'}", "-o", program]
            subprocess.check_call([*compiler, *flags, HERE / "other_processor.cpp"])
            return subprocess.check_output([*emulator, program], text=True)

    def test_neon_with_and_without_the_dot_product(self):
        tools = "aarch64-linux-gnu-g++", "qemu-aarch64"
        for version, processor in (("armv8-a", "cortex-a53"), ("armv8.2-a+dotprod", "neoverse-n1")):
            compiler = [
                tools[0],
                "-static",
                "-Wall",
                "-Wconversion",
                "-Werror",
                f"-march={version}",
            ]
            printed = self.run_kernels(
                all(map(shutil.which, tools)), compiler, [tools[1], "-cpu", processor]
            )
            self.assertEqual(printed, NEON)

    @unittest.skipUnless(platform.machine() == "x86_64", "SIMDe stands in for x86 on x86")
    def test_avx512_vnni(self):
        compiler = [os.environ["CXX"], "-DEMULATE_X86", "-Wno-psabi"]
        self.assertEqual(self.run_kernels(Path("/usr/include/simde").is_dir(), compiler), VNNI)


if __name__ == "__main__":
    unittest.main()
