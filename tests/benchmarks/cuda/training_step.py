"""What recording costs a training step of a four-layer transformer.

`training_step.py [STEPS]` prints the time of one step. With TORCH_PROFILE=1 the steps run under
torch.profiler, which records CUDA activity only. With TAKE_TURNS=1 it times STEPS more steps for each line
of its input, as take_turns.py needs.
"""

import contextlib
import os
import sys
import time

import torch

WARM_UP_STEPS = 10


def train(model: torch.nn.Module, optimizer: torch.optim.Optimizer, batch: torch.Tensor, steps: int) -> None:
    for _ in range(steps):
        optimizer.zero_grad()
        model(batch).square().mean().backward()
        optimizer.step()
    torch.cuda.synchronize()


def main() -> None:
    steps = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    torch.manual_seed(0)
    layer = torch.nn.TransformerEncoderLayer(512, 8, 2048, batch_first=True)
    model = torch.nn.TransformerEncoder(layer, 4).cuda()
    optimizer = torch.optim.AdamW(model.parameters())
    batch = torch.randn(16, 128, 512, device="cuda")
    train(model, optimizer, batch, WARM_UP_STEPS)

    profiler = torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA])
    with profiler if os.environ.get("TORCH_PROFILE") else contextlib.nullcontext():
        # With `lanescope record --paused`, these two calls leave just the timed steps in the capture.
        torch.cuda.profiler.start()
        for _ in sys.stdin if os.environ.get("TAKE_TURNS") else range(1):
            # After a rest, the caches are cold.
            train(model, optimizer, batch, 1)
            start = time.perf_counter_ns()
            train(model, optimizer, batch, steps)
            print(f"ns_per_op={(time.perf_counter_ns() - start) / steps:.0f}", flush=True)
        torch.cuda.profiler.stop()


if __name__ == "__main__":
    main()
