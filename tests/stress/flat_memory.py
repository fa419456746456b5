#!/usr/bin/env python3
"""Records 10 and then 100 million calls. It fails if a call is lost, or if the longer run takes over
1.5 times the memory, in the program or in the collector."""

import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BUILD = Path(__file__).resolve().parents[2] / "build"


def peak_of(process: int | str) -> int:
    """In KiB; 0 once it has ended."""
    try:
        found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())
    except OSError:
        return 0
    return int(found[1]) if found else 0


def record(calls: int, folder: Path) -> tuple[int, int]:
    lanescope, capture = BUILD / "bin/lanescope", folder / "run.lsc"
    storm = [BUILD / "tests/programs/opencl_storm", "call", str(calls)]
    process = subprocess.Popen([lanescope, "record", "-o", capture, "--", *storm], stdout=subprocess.DEVNULL)
    program = collector = 0
    while process.poll() is None:
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        program = max([program, *map(peak_of, children)])
        collector = max(collector, peak_of(process.pid))
        time.sleep(0.02)
    summary = json.loads(subprocess.check_output([lanescope, "summary", "--json", capture]))
    if summary["lost"] != 0 or summary["calls"]["clSetKernelArg"] != calls + 2:
        sys.exit(f"Of {calls:,} calls, the capture has {summary['calls']['clSetKernelArg']:,}.")
    print(
        f"{calls:,} calls: the program's peak is {program >> 10} MiB, the collector's {collector >> 10} MiB"
    )
    return program, collector


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        # The driver's cache is filled first, since compiling takes more memory than all the rest.
        subprocess.run(
            [BUILD / "tests/programs/opencl_storm", "call", "1"], stdout=subprocess.DEVNULL, check=True
        )
        short, long = (record(calls, Path(folder)) for calls in (10_000_000, 100_000_000))
    return int(any(after > 1.5 * before for before, after in zip(short, long, strict=True)))


if __name__ == "__main__":
    sys.exit(main())
