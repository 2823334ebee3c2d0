#!/usr/bin/env python3
"""Compiles every skeleton for AMD's and Intel's GPUs, with no GPU, and prints what each kernel takes.

The programs are those of internal/engine/opencl/offline_test.go, in their portable and sub-group
forms. The exit status is 1 if a kernel spills, keeps an array in scratch memory, or takes more
than 32 KiB of local memory.

AMD needs clang and ROCm's device libraries (Debian 13: clang-19, rocm-device-libs-17). Intel
needs ocloc (Debian 12: intel-opencl-icd).
"""

import argparse
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

DEVICES = ("gfx90a", "gfx1100", "tgllp")
# Two work-groups then share the 64 KiB of one of AMD's compute units.
LOCAL_LIMIT = 32 << 10


@dataclass
class Kernel:
    """The needs of one kernel. Intel's registers are a thread's, which runs `width` work-items."""

    name: str
    registers: int
    width: int
    spilled: int  # bytes of scratch memory, and of registers that AMD spills to other vector registers
    local: int


def number(key: str, text: str) -> int:
    """Adds up the values of a key in YAML, which leaves out those that are 0."""
    return sum(int(value) for value in re.findall(rf"(?m)^[ -]*{re.escape(key)}: +(\d+)$", text))


def amd_kernels(assembly: str) -> list[Kernel]:
    return [
        Kernel(
            re.findall(r"(?m)^    \.name: +(\w+)", text)[0],
            number(".vgpr_count", text),
            number(".wavefront_size", text),
            max(number(".private_segment_fixed_size", text), 4 * number(".vgpr_spill_count", text)),
            number(".group_segment_fixed_size", text),
        )
        for text in re.split(r"(?m)^  - ", assembly.partition("amdhsa.kernels:")[2].partition("amdhsa.target")[0])[1:]
    ]


def intel_kernels(binary: str) -> list[Kernel]:
    """Reads the section .ze_info, which is text."""
    listing = re.findall(r"\nkernels:\n((?: .*\n)+)", binary)[0]
    return [
        Kernel(
            text.split()[0],
            number("grf_count", text),
            number("simd_size", text),
            number("size", "".join(re.findall(r"per_thread_memory_buffers:\n((?:      .*\n)+)", text))),
            number("slm_size", text),
        )
        for text in re.split(r"(?m)^  - name:", listing)[1:]
    ]


def compile_program(source: Path, options: argparse.Namespace, folder: Path) -> list[Kernel]:
    device, text = source.name.split("-")[0], source.read_text()
    amd = device.startswith("gfx")
    standard = "CL1.2" if "#define CLOVE_SUB_GROUP" not in text else "CL2.0" if amd else "CL3.0"
    stem = hashlib.sha256((device + text).encode()).hexdigest()[:16]
    output = folder / f"{stem}.{'s' if amd else 'bin'}"
    if amd:
        command = [options.clang, "-x", "cl", f"-cl-std={standard}", "-target", "amdgcn-amd-amdhsa", f"-mcpu={device}"]
        command += [f"--rocm-device-lib-path={options.bitcode}", "-cl-fp32-correctly-rounded-divide-sqrt"]
        command += ["-O3", "-S", "-o", str(output), str(source)]
    else:
        command = [options.ocloc, "compile", "-file", str(source), "-device", device, "--format", "zebin"]
        command += ["-options", f"-cl-std={standard}", "-out_dir", str(folder), "-output", stem]
    pattern = f"{stem}*{output.suffix}"
    if not any(folder.glob(pattern)):
        done = subprocess.run(command, capture_output=True, text=True, check=False, cwd=folder)
        if done.returncode != 0:
            sys.exit(f"{source.name} ({text.splitlines()[0]}) does not compile:\n{done.stdout}{done.stderr}")
    kernels = (amd_kernels if amd else intel_kernels)(next(folder.glob(pattern)).read_text("latin-1"))
    if not kernels or any(kernel.width == 0 for kernel in kernels):
        sys.exit(f"the output of {command[0]} for {source.name} is in a form that this script does not know")
    return kernels


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--device", action="append", choices=DEVICES, help="only this GPU")
    parser.add_argument("--only", default="", help="only the skeletons that match this regular expression")
    parser.add_argument("--clang", default="clang-19")
    parser.add_argument("--ocloc", default="ocloc")
    parser.add_argument("--bitcode", type=Path, default="/usr/lib/llvm-17/lib/clang/17/amdgcn/bitcode")
    parser.add_argument("--keep", type=Path, help="a folder for the compilers' output, which later runs use again")
    options = parser.parse_args()
    options.device, options.bitcode = options.device or DEVICES, options.bitcode.resolve()
    for device in options.device:
        amd = device.startswith("gfx")
        if not shutil.which(options.clang if amd else options.ocloc):
            parser.error(f"{device} needs {options.clang if amd else options.ocloc}; see --help")
        if amd and not (options.bitcode / "ockl.bc").exists():
            parser.error(f"ROCm's device libraries are not in {options.bitcode}; give their folder with --bitcode")
    return options


def main() -> int:
    options = parse_options()
    found: dict[tuple[str, str], list[Kernel]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        write = ["go", "test", "-vet=off", "./internal/engine/opencl", "-run", "OfflineFormulas", "-sources", scratch]
        subprocess.run(write, check=True, cwd=Path(__file__).resolve().parent.parent, stdout=sys.stderr)
        sources = [
            source
            for device in options.device
            for source in sorted(Path(scratch).glob(f"{device}-*.cl"))
            if re.search(options.only, source.name.split("-")[1])
        ]
        print(f"{'GPU':8}{'kernel':24}{'registers':>10}{'width':>6}{'spilled':>8}{'local':>7}  program")
        for source, kernels in zip(sources, pool.map(lambda s: compile_program(s, options, folder), sources)):
            (device, skeleton, _), text = source.name.split("-"), source.read_text()
            program = text.splitlines()[0][3:] + (", with sub-groups" if "#define CLOVE_SUB_GROUP" in text else "")
            found[skeleton, device] += kernels
            for k in kernels:
                print(
                    f"{device:8}{k.name:24}{k.registers:10}{k.width:6}{k.spilled:8}{k.local:7}  {program}", flush=True
                )

    print("\nThe most that a kernel takes: registers / bytes spilled / KiB of local memory\n")
    print("| skeleton |", " | ".join(options.device), "|")
    for skeleton in sorted({skeleton for skeleton, _ in found}):
        cells = [
            f"{max(k.registers for k in ks)} / {max(k.spilled for k in ks)} / {max(k.local for k in ks) / 1024:.0f}"
            for ks in (found[skeleton, device] for device in options.device)
        ]
        print(f"| {skeleton} |", " | ".join(cells), "|")
    return int(any(k.spilled > 0 or k.local > LOCAL_LIMIT for kernels in found.values() for k in kernels))


if __name__ == "__main__":
    sys.exit(main())
