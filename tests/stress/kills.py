#!/usr/bin/env python3
"""Sends SIGKILL to a recorded program, its collector or both at random moments, and checks that the capture
has every call that had returned."""

import argparse
import contextlib
import json
import os
import random
import signal
import struct
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

WAYS = ("the program", "both at once", "the collector, then the program", "the program, then the collector")


def kill(process: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.kill(process, signal.SIGKILL)


def is_running(process: int) -> bool:
    try:
        return (
            len(os.listdir(f"/proc/{process}/task")) > 1
            or ") Z" not in Path(f"/proc/{process}/stat").read_text()
        )
    except OSError:
        return False


def play(build: Path, seed: int, folder: Path) -> tuple[int, str]:
    """Returns how many calls had returned, and what is wrong."""
    chance = random.Random(seed)
    lanescope, counts, capture = build / "bin/lanescope", folder / "counts", folder / "run.lsc"
    counts.write_bytes(bytes(24))
    record = [lanescope, "record", "--all-calls", "--spool-dir", folder, "-o", capture, "--"]
    command = [*record, build / "tests/programs/counted_calls", counts]
    collector = subprocess.Popen(command, stderr=subprocess.DEVNULL, start_new_session=True)
    while not (program := struct.unpack("3Q", counts.read_bytes())[0]):
        if collector.poll() is not None:
            return 0, "the program did not start"
        time.sleep(0.002)
    # One round in ten lasts past the collector's first checkpoint.
    time.sleep(chance.uniform(1.8, 2.6) if chance.random() < 0.1 else chance.uniform(0, 0.3))
    way = WAYS[seed % len(WAYS)]
    victims = {0: [program], 1: [-collector.pid], 2: [collector.pid, program], 3: [program, collector.pid]}
    for victim in victims[seed % len(WAYS)]:
        kill(victim)
        time.sleep(chance.uniform(0, 0.08))
    collector.wait()
    kill(program)
    while is_running(program):
        time.sleep(0.002)

    returned = sum(struct.unpack("3Q", counts.read_bytes())[1:])
    file = capture if capture.exists() else folder / "run.lsc.partial"
    result = subprocess.run([lanescope, "summary", "--json", file], capture_output=True, text=True)
    if result.returncode != 0:
        return returned, f"after killing {way}: {result.stderr}"
    summary = json.loads(result.stdout)
    recorded = summary["calls"].get("clRetainContext", 0)
    # Each thread may have been within a call.
    if summary["lost"] == 0 and returned <= recorded <= returned + 2:
        return returned, ""
    return (
        returned,
        f"after killing {way}: {recorded} of {returned} calls; {summary['warnings']} {result.stderr}",
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[2] / "build")
    parser.add_argument("--rounds", type=int, default=1000)
    options = parser.parse_args()

    def play_round(seed: int) -> tuple[int, str]:
        with tempfile.TemporaryDirectory() as folder:
            return play(options.build, seed, Path(folder))

    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(play_round, range(options.rounds)))
    problems = [f"Round {seed}, {problem}" for seed, (_, problem) in enumerate(results) if problem]
    calls = sum(returned for returned, _ in results)
    print(*problems, f"{options.rounds:,} kills after {calls:,} calls; {len(problems)} went wrong.", sep="\n")
    return int(bool(problems) or calls == 0)


if __name__ == "__main__":
    sys.exit(main())
