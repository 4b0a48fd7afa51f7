#!/usr/bin/env python3
"""Rewrites the threads, registers, shared memory and occupancy in the manual's table of kernels.
It needs nvcc, but no GPU."""

import math
import re
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
NVCC = ["nvcc", "-std=c++20", "-arch=sm_90", f"-I{ROOT / 'include'}", f"-I{ROOT / 'kernels'}"]


class Kernel(NamedTuple):
    """Threads and shared memory are chosen at launch, so they are given here, in C++."""

    pattern: str  # a compiled kernel belongs to the first row that matches its name
    threads: str
    shared_bytes: str = "0"


ROW_SPACE = "sizeof(BlockLanes::Shared)"
KERNELS = {
    "vectors: `scan`": Kernel("::scan_kernel", "tile_rows"),
    **{
        f"vectors: `screened`, {count} at once": Kernel(
            f"::screen_kernel<{count}u>", "screen_warps * warp_size", "sizeof(Survivors)"
        )
        for count in (1, 4, 16)
    },
    **{
        f"vectors: `tensor`, {rows} rows": Kernel(
            f"tensor_kernel<{rows}u>", "tile_rows", f"TensorSpace::bytes({dimensions})"
        )
        for rows, dimensions in ((128, 100), (64, 384), (32, 1024))
    },
    "vectors: `mma`": Kernel("mma_kernel", "mma_threads", "sizeof(MmaSpace)"),
    "score: `scan`": Kernel("score_scan_kernel", "slice_threads"),
    "score: `terms`": Kernel("score_screen_kernel<false>", "slice_threads", "sizeof(SliceSpace)"),
    "score: `coded`": Kernel("score_screen_kernel<true>", "slice_threads", "sizeof(SliceSpace)"),
    "selection": Kernel("select_kernel", "512", "sizeof(SortSpace)"),
    "sparse: `plain`": Kernel("sparse_plain_kernel", "128"),
    "sparse: `warp`": Kernel("sparse_warp_kernel", "128"),
    "sparse: `split`": Kernel("sparse_split", "split_warps * warp_size", "sizeof(SplitSums<4>)"),
    **{
        f"batch norm, {way}": Kernel(
            f"batch_norm_{way}", "norm_geometry(1).threads", "norm_geometry(1).shared_bytes"
        )
        for way in ("forward", "backward")
    },
    "vocabulary softmax, each way": Kernel("Decoder(Loss|Gradient)Row", "1024", ROW_SPACE),
    "Adam, dense": Kernel("AdamDense", "256"),
    "Adam, by rows": Kernel("adam_rows_kernel", "256"),
    "column sums": Kernel("SumRuns", "256", ROW_SPACE),
    "choice of words": Kernel("AnswerInFloat", "1024", ROW_SPACE),
    "other `for_each_row` bodies": Kernel("for_each_row_kernel", "256", ROW_SPACE),
    "other `for_each` bodies": Kernel("for_each_kernel", "256"),
}


def output_of(*command: str | Path, given: str = "") -> str:
    return subprocess.check_output(command, input=given, stderr=subprocess.STDOUT, text=True)


def registers_by_row(folder: Path) -> dict[str, int]:
    """The most that ptxas gives any kernel of the row."""
    report = "".join(
        output_of(*NVCC, "-cubin", "-Xptxas=-v", source, "-o", folder / "kernels.cubin")
        for source in (ROOT / "kernels/device").glob("*.cu")
    )
    compiled = re.findall(
        r"entry function '(.*?)'.*?Used (\d+) registers", output_of("c++filt", given=report), re.S
    )
    most: dict[str, int] = {}
    for name, registers in compiled:
        rows = [row for row, kernel in KERNELS.items() if re.search(kernel.pattern, name)]
        if rows:
            most[rows[0]] = max(most.get(rows[0], 0), int(registers))
        elif "empty_kernel" not in name:
            raise SystemExit(f"{name} has no row in the table")
    return most


def launch_shapes(folder: Path) -> list[list[int]]:
    """Each row's threads and shared bytes, from a program that prints them."""
    includes = "".join(f'#include "{header.name}"\n' for header in (ROOT / "kernels").glob("*.cuh"))
    prints = "".join(
        f'std::cout << {kernel.threads} << " " << {kernel.shared_bytes} << "\\n";'
        for kernel in KERNELS.values()
    )
    (folder / "shapes.cu").write_text(
        f"#include <iostream>\n{includes}"
        f"int main() {{ using namespace topiccomment::detail::cuda; {prints} }}"
    )
    output_of(*NVCC, folder / "shapes.cu", "-o", folder / "shapes")
    return [list(map(int, line.split())) for line in output_of(folder / "shapes").splitlines()]


def occupancy(threads: int, registers: int, shared_bytes: int) -> float:
    """The share of an H100 multiprocessor's 64 warps that can be resident."""
    warps = threads // 32
    # Each quarter of it has 16,384 registers, and a warp gets them 256 at a time.
    by_registers = 4 * (16_384 // (256 * math.ceil(registers / 8))) // warps
    # CUDA keeps 1 KiB for each block, and hands out 128 bytes at a time.
    by_shared = 228 * 1024 // (1024 + 128 * math.ceil(shared_bytes / 128))
    return min(32, 64 // warps, by_registers, by_shared) * warps / 64


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        registers, shapes = registers_by_row(Path(folder)), launch_shapes(Path(folder))
    page = ROOT / "docs/internals/cuda.md"
    text = page.read_text()
    for row, (threads, shared_bytes) in zip(KERNELS, shapes, strict=True):
        share = occupancy(threads, registers[row], shared_bytes)
        cells = f"| {row} | {threads:,} | {registers[row]} | {shared_bytes:,} | {share:.0%} |"
        text, found = re.subn(rf"^\| {re.escape(row)} \|(?:[^|]*\|){{4}}", cells, text, flags=re.M)
        if found != 1:
            raise SystemExit(f"{page} needs one row that starts with: | {row} |")
    page.write_text(text)


if __name__ == "__main__":
    main()
