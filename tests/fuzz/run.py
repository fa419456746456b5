#!/usr/bin/env python3
"""Fuzzes each target, or those named. run.sh builds the fuzzer and starts this.

What fails is left in build-fuzz/findings/TARGET, and the search goes on. The status is 1 if there is any.
"""

import argparse
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from seeds import LARGEST, ROOT, write_seeds

TREE = ROOT / "build-fuzz"
TARGETS = re.findall(r'\{"(\w+)", feed', (ROOT / "tests/fuzz/targets.cpp").read_text())
LONGEST = {"interpreter": 256, "console": 512, "expression": 256, "mi": 4096, "symbol": 1024, "opencl": 8192}


def fuzz(target: str, seconds: int) -> int:
    findings = TREE / "findings" / target
    findings.mkdir(parents=True, exist_ok=True)
    # LLVM's own libraries are not instrumented, and so do not undo the poisoning that its headers do.
    environment = os.environ | {
        "FUZZ_TARGET": target,
        "ASAN_OPTIONS": "allow_user_poisoning=0:malloc_context_size=6",
    }
    environment["UBSAN_OPTIONS"] = "print_stacktrace=1"
    if Path("/dev/shm").is_dir():
        environment["TMPDIR"] = "/dev/shm"
    end = time.monotonic() + seconds
    runs, edges, causes = 0, 0, set()
    while (left := round(end - time.monotonic())) > 0:
        limits = [f"-max_total_time={left}", f"-max_len={LONGEST.get(target, LARGEST)}", "-timeout=20"]
        limits.append("-entropic_scale_per_exec_time=1")
        command = [
            TREE / "tests/bin/fuzzer",
            *limits,
            "-print_final_stats=1",
            f"-artifact_prefix={findings}/",
        ]
        result = subprocess.run([*command, TREE / "corpora" / target], env=environment, capture_output=True)
        log = result.stderr.decode(errors="replace")
        runs += sum(map(int, re.findall(r"number_of_executed_units: (\d+)", log)))
        edges = max([edges, *map(int, re.findall(r" cov: (\d+)", log))])
        if result.returncode == 0:
            break
        written = re.search(r"Test unit written to (.*)", log)
        if not written:
            raise RuntimeError(log[-2000:])
        Path(written[1] + ".log").write_text(log[-20000:])
        causes.update(re.findall(r"SUMMARY: (.*)", log))
        # It would stop every later start.
        (TREE / "corpora" / target / written[1].rsplit("-", 1)[1]).unlink(missing_ok=True)
    print(
        f"{target}: {runs:,} inputs, {edges:,} edges, {len(causes)} findings",
        *causes,
        sep="\n    ",
        flush=True,
    )
    return len(causes)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=600, help="for each target")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(TARGETS))
    options = parser.parse_args()
    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"there is no target {', '.join(unknown)}")
    if not (TREE / "corpora").exists():
        write_seeds(TREE / "corpora")
    with ThreadPoolExecutor(options.jobs) as pool:
        return int(
            sum(pool.map(lambda target: fuzz(target, options.seconds), options.targets or TARGETS)) > 0
        )


if __name__ == "__main__":
    sys.exit(main())
