"""Trains a small transformer. With "profile", prints how many kernels torch.profiler saw in one step."""

import sys

import torch

torch.manual_seed(0)
model = torch.nn.TransformerEncoderLayer(64, 4, 128, dropout=0.0, batch_first=True).cuda()
optimizer = torch.optim.Adam(model.parameters())
batch = torch.randn(8, 16, 64, device="cuda")


def step():
    optimizer.zero_grad()
    model(batch).square().mean().backward()
    optimizer.step()
    torch.cuda.synchronize()


step()
if sys.argv[1:] == ["profile"]:
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        step()
    work = [event.name for event in profile.events() if event.device_type == torch.autograd.DeviceType.CUDA]
    print("kernels", sum(not name.startswith(("Memcpy", "Memset")) for name in work))
else:
    with torch.cuda.nvtx.range("step"):
        step()
