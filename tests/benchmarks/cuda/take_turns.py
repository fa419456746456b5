"""Compares what Lanescope and torch.profiler add to a training step, on a machine whose speed drifts.

`take_turns.py LANESCOPE [ROUNDS]` starts training_step.py three times in each way. The processes stay alive,
and run ten steps at a time in a shuffled order, so that all see the same drift.
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

COPIES = 3
STEPS_PER_TURN = 10


class Trainer:
    def __init__(self, way: str, prefix: list[str]) -> None:
        script = Path(__file__).with_name("training_step.py")
        self.way = way
        self.process = subprocess.Popen(
            [*prefix, sys.executable, str(script), str(STEPS_PER_TURN)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "TAKE_TURNS": "1"},
            text=True,
        )

    def take_turn(self) -> float:
        """Returns the milliseconds of one step."""
        assert self.process.stdin and self.process.stdout
        print(file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        if not answer:
            sys.exit(f"The {self.way} process has ended.")
        return float(answer.removeprefix("ns_per_op=")) / 1e6


def measure(trainers: list[Trainer], rounds: int) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {trainer.way: [] for trainer in trainers}
    # The first turn waits for a process to start.
    for trainer in trainers:
        trainer.take_turn()
    for _ in range(rounds):
        for trainer in random.sample(trainers, len(trainers)):
            times[trainer.way].append(trainer.take_turn())
    return times


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        ways = {
            "bare": [],
            "lanescope": [sys.argv[1], "record", "-o", f"{folder}/%p.lsc", "--"],
            "torch.profiler": ["env", "TORCH_PROFILE=1"],
        }
        trainers = [Trainer(way, prefix) for way, prefix in ways.items() for _ in range(COPIES)]
        times = measure(trainers, int(sys.argv[2]) if len(sys.argv) > 2 else 15)
        for trainer in trainers:
            trainer.process.communicate()

    medians = {way: statistics.median(values) for way, values in times.items()}
    for way, values in times.items():
        low, _, high = statistics.quantiles(values)
        print(f"{way:15} {medians[way]:6.2f} ms a step; the middle half from {low:.2f} to {high:.2f}")
    ratio = (medians["lanescope"] - medians["bare"]) / (medians["torch.profiler"] - medians["bare"])
    print(f"Lanescope adds {ratio:.2f} times what torch.profiler adds.")


if __name__ == "__main__":
    main()
