"""Measures `lanescope summary` on PyTorch traces of 1 and 10 million events, beside Python's json.load.

It also measures `lanescope analyze` on the capture of the larger one, beside its import.

`import_benchmark.py LANESCOPE [SMALL.json LARGE.json]` writes the two traces (2.3 GB) unless given them.
All take turns, so that they see the same drift. It fails if a target is missed.
"""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROUNDS = 5
MIB = 1 << 20
# It skips the freeing of the objects, which would only make Python look slower.
LOAD = "import json, os, sys; kept = json.load(open(sys.argv[1])); os._exit(0)"


@dataclass
class Cost:
    seconds: float
    peak_bytes: float


def write_trace(path: Path, events: int) -> None:
    """Five events for each launch: an operator, its call, the kernel, and the two ends of a flow."""
    chance = random.Random(events)
    kernels = [
        f"void at::native::tiled_kernel<{n}, Rule{n}<float>, 4ul>({'long const*, ' * 5}int)"
        for n in range(200)
    ]
    now_us = 4e12
    with path.open("w") as out:
        out.write('{"schemaVersion": 1, "deviceProperties": [], "traceEvents": [\n')
        for launch in range(1, events // 5 + 1):
            stream = chance.randint(7, 10)
            now_us += chance.uniform(13, 17)
            ids = {"External id": launch}
            host = {"pid": 1000, "tid": 1000, "ts": round(now_us, 3)}
            device = {"pid": 0, "tid": stream, "ts": round(now_us + 9, 3)}
            flow = {"id": launch, "cat": "ac2g", "name": "ac2g"}
            place = {"queued": 0, "device": 0, "context": 1, "stream": stream, "correlation": launch}
            size = {
                "registers per thread": 32,
                "shared memory": 0,
                "grid": [1024, 1, 1],
                "block": [128, 1, 1],
            }
            operator = {"cat": "cpu_op", "name": f"aten::op{launch % 50}", "dur": 12.5}
            call = {"cat": "cuda_runtime", "name": "cudaLaunchKernel", "dur": 5.25}
            kernel = {"cat": "kernel", "name": chance.choice(kernels), "dur": round(chance.uniform(1, 40), 3)}
            records = [
                {"ph": "X", **operator, **host, "args": {**ids, "Record function id": 0, "Ev Idx": launch}},
                {"ph": "X", **call, **host, "args": {**ids, "cbid": 211, "correlation": launch}},
                {"ph": "s", **flow, **host},
                {"ph": "X", **kernel, **device, "args": {**ids, **place, **size}},
                {"ph": "f", **flow, **device, "bp": "e"},
            ]
            out.write((",\n" if launch > 1 else "") + json.dumps(records)[1:-1])
        out.write("\n]}\n")


def measure(command: list[str]) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit(f"{command[0]} ended with status {process.returncode}.")
    return Cost(time.perf_counter() - start, usage.ru_maxrss * 1024)


def compare(lanescope: str, small: Path, large: Path, capture: Path) -> bool:
    measure([lanescope, "convert", str(large), "-o", str(capture)])
    commands = {
        "json.load, small": [sys.executable, "-c", LOAD, str(small)],
        "summary, small": [lanescope, "summary", str(small)],
        "summary, large": [lanescope, "summary", str(large)],
        "analyze, large": [lanescope, "analyze", str(capture)],
    }
    rounds = [[measure(command) for command in commands.values()] for _ in range(ROUNDS)]
    costs = []
    for name, runs in zip(commands, zip(*rounds, strict=True), strict=True):
        times = [run.seconds for run in runs]
        cost = Cost(statistics.median(times), max(run.peak_bytes for run in runs))
        spread = f"{min(times):.2f} to {max(times):.2f}"
        print(f"{name:18}{cost.seconds:7.2f} s ({spread}){cost.peak_bytes / MIB:7.0f} MiB")
        costs.append(cost)
    python, ours, ours_large, analysis = costs
    speed = python.seconds / ours.seconds
    memory = ours.peak_bytes / python.peak_bytes
    growth = (ours_large.seconds / large.stat().st_size) / (ours.seconds / small.stat().st_size)
    share = analysis.seconds / ours_large.seconds
    checks = [
        (f"{speed:.1f} times as fast as json.load; the target is 12", speed >= 12),
        (f"{memory:.3f} of its memory; the target is 0.2", memory <= 0.2),
        (f"a byte of the large trace takes {growth:.2f} times as long; linear is under 1.5", growth <= 1.5),
        ("the large trace takes under 1 GiB", ours_large.peak_bytes < 1024 * MIB),
        (f"its analysis takes {share:.2f} times as long as its import; the target is 1", share <= 1),
    ]
    for text, holds in checks:
        print("Met:   " if holds else "Missed:", text)
    return all(holds for _, holds in checks)


def main() -> int:
    if len(sys.argv) not in (2, 4):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        small, large = map(Path, sys.argv[2:] or [f"{folder}/small.json", f"{folder}/large.json"])
        if len(sys.argv) == 2:
            write_trace(small, 1_000_000)
            write_trace(large, 10_000_000)
        return 0 if compare(sys.argv[1], small, large, Path(folder, "large.lsc")) else 1


if __name__ == "__main__":
    sys.exit(main())
