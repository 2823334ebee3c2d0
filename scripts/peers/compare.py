#!/usr/bin/env python3
"""Times Clove and its peers in one run, and prints one table with ratios.

Each peer is timed as `clove bench` times Clove: random data already on the device, a wall clock around the call and
a wait, the median of 11 after one warm-up. Its results are checked against NumPy's on a small input first.

    go build ./cmd/clove && python3 scripts/peers/compare.py --clove ./clove
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from libraries import LIBRARIES, Data, Library

Times = dict[str, float]
PLAIN = "Go"
RANDOM_MEANS = {"uniform": 0.5, "normal": 0.0}


def check(peer: str, device: str, names: list[str]) -> None:
    data = Data.random(16)
    library, reference = LIBRARIES[peer](data, device), LIBRARIES["NumPy"](data, device).workloads
    for name in (name for name in names if name in library.workloads):
        got = library.to_numpy(library.workloads[name]())
        if name in RANDOM_MEANS:
            np.testing.assert_allclose(got.mean(), RANDOM_MEANS[name], atol=0.03, err_msg=f"{peer}: {name}")
        else:
            want = reference.get(name, data.x.copy)()
            np.testing.assert_allclose(got, want, rtol=1e-4, atol=1e-5, err_msg=f"{peer}: {name}")


def median_ms(library: Library, name: str) -> float:
    times = []
    for _ in range(12):
        start = time.perf_counter()
        result = library.workloads[name]()
        library.wait()
        times.append(time.perf_counter() - start)
        del result
    return 1e3 * statistics.median(times[1:])


def time_peer(peer: str, device: str, log2n: int, names: list[str]) -> Times:
    # torch.compile specialises on the first size that it sees, so the timed one comes first.
    library = LIBRARIES[peer](Data.random(log2n), device)
    times = {name: median_ms(library, name) for name in names if name in library.workloads}
    check(peer, device, names)
    return times


def time_clove(command: list[str]) -> tuple[Times, str]:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(done.stderr.strip())
    return {row["name"]: row["ms"] for row in json.loads(done.stdout)}, done.stderr.strip()


def table(ours: Times, peers: dict[str, Times]) -> str:
    lines = ["| workload | Clove | " + " | ".join(peers) + " |", "|---" + "|--:" * (1 + len(peers)) + "|"]
    for name, ms in ours.items():
        cells = [f"{times[name]:.4g} ({times[name] / ms:.2f}×)" if name in times else "" for times in peers.values()]
        lines.append(f"| {name} | {ms:.4g} | " + " | ".join(cells) + " |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--clove", default="clove", help="the path of the command")
    parser.add_argument("--device", default="", help="Clove's selector; PyOpenCL gets the same device")
    parser.add_argument("--log2n", type=int, default=0, help="work on 2^N elements; the default is Clove's")
    parser.add_argument("--peer", action="append", choices=[*LIBRARIES, PLAIN], help="may be repeated")
    parser.add_argument("--json", type=Path, help="also write all times to this file")
    parser.add_argument("workloads", nargs="*")
    args = parser.parse_args()

    command = [args.clove, "bench", "--json", f"--device={args.device}", f"--log2n={args.log2n}", *args.workloads]
    ours, device = time_clove(command)
    log2n = int(re.findall(r"n = 2\^(\d+)", device)[0])
    if device.startswith("device: host"):
        usual = [PLAIN, "NumPy"]
    elif "cpu kernels" in device:
        usual = ["PyOpenCL", "NumPy"]
    else:
        usual = ["PyOpenCL", "CuPy", "PyTorch", "torch.compile"]

    peers: dict[str, Times] = {}
    for peer in args.peer or usual:
        print(f"timing {peer}", file=sys.stderr, flush=True)
        if peer == PLAIN:
            peers[peer], _ = time_clove([*command, "--plain"])
            continue
        # A process for each peer returns its device memory before the next begins.
        with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as process:
            try:
                peers[peer] = process.submit(time_peer, peer, device, log2n, list(ours)).result()
            except ModuleNotFoundError as error:
                print(f"left out {peer}: {error}", file=sys.stderr)

    print(f"{device}\nMilliseconds, and in brackets the peer's time over Clove's.\n\n{table(ours, peers)}")
    if args.json:
        args.json.write_text(json.dumps({"device": device, "ms": {"Clove": ours, **peers}}, indent=1) + "\n")


if __name__ == "__main__":
    main()
