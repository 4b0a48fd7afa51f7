"""NEON under qemu-user, and AVX-512 through SIMDe: `scripts/install-packages cross`."""

import os
import platform
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
AVX512, NEON = "2\n", "3\n"


class OtherProcessors(unittest.TestCase):
    def run_kernels(self, present, compiler, emulator=()):
        if not present and not os.environ.get("CI"):
            self.skipTest("the cross compiler, qemu-user or SIMDe is missing")
        with tempfile.TemporaryDirectory() as folder:
            program = Path(folder, "kernels")
            flags = ["-std=c++20", "-pthread", f"-I{HERE.parents[1] / 'include'}", "-o", program]
            subprocess.check_call([*compiler, *flags, HERE / "other_processor.cpp"])
            return subprocess.check_output([*emulator, program], text=True)

    def test_neon(self):
        tools = "aarch64-linux-gnu-g++", "qemu-aarch64"
        compiler = [tools[0], "-static", "-Wall", "-Wconversion", "-Werror"]
        emulator = [tools[1], "-cpu", "cortex-a53"]
        self.assertEqual(self.run_kernels(all(map(shutil.which, tools)), compiler, emulator), NEON)

    @unittest.skipUnless(platform.machine() == "x86_64", "SIMDe stands in for x86 on x86")
    def test_avx512(self):
        compiler = [os.environ["CXX"], "-DEMULATE_X86", "-Wno-psabi"]
        self.assertEqual(self.run_kernels(Path("/usr/include/simde").is_dir(), compiler), AVX512)


if __name__ == "__main__":
    unittest.main()
