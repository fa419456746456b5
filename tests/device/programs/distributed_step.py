"""Trains a small model on the ranks that torchrun starts: distributed_step.py SCENARIO FOLDER."""

import os
import sys
import time
from pathlib import Path

import torch
import torch.distributed as dist

RANK = int(os.environ["RANK"])
SCENARIO = sys.argv[1]
# NCCL lets two ranks share a GPU only if it takes them for two hosts.
os.environ["NCCL_HOSTID"] = str(RANK)


def stall():
    """Tells whoever waits to end the job that this rank has made its last call."""
    Path(sys.argv[2], f"stuck-{RANK}").touch()
    time.sleep(600)


def step(number, model, optimizer):
    if SCENARIO == "straggler" and RANK == 1:
        with torch.cuda.nvtx.range("load_batch"):
            time.sleep(0.05)
    optimizer.zero_grad()
    loss = model(torch.ones(64, 512, device="cuda")).square().mean()
    loss.backward()
    optimizer.step()

    if SCENARIO == "missing" and RANK == 1 and number == 3:
        torch.cuda.synchronize()
        with torch.cuda.nvtx.range("save_checkpoint"):
            stall()
    is_wrong = SCENARIO == "wrong-count" and RANK == 1 and number == 3
    dist.all_reduce(torch.zeros(24 if is_wrong else 16, device="cuda"))
    if SCENARIO in ("missing", "wrong-count") and number == 3:
        stall()
    torch.cuda.synchronize()


def use_every_kind():
    data = torch.ones(1024, device="cuda")
    whole = torch.ones(2048, device="cuda")
    dist.broadcast(data, 1)
    dist.reduce(data, 1, dist.ReduceOp.MAX)
    dist.all_gather_into_tensor(whole, data)
    dist.reduce_scatter_tensor(data, whole)
    dist.all_to_all_single(torch.empty_like(whole), whole)
    uneven = torch.empty(3 if RANK == 0 else 7, 8, device="cuda")
    taken, given = [[1, 2], [4, 3]][RANK], [[1, 4], [2, 3]][RANK]
    dist.all_to_all_single(uneven, torch.ones(5, 8, device="cuda"), taken, given)
    (dist.send if RANK == 0 else dist.recv)(data, 1 - RANK)
    exchange = [dist.P2POp(dist.isend, data, 1 - RANK), dist.P2POp(dist.irecv, whole[:1024], 1 - RANK)]
    for work in dist.batch_isend_irecv(exchange):
        work.wait()
    dist.all_reduce(data, group=dist.new_group([0, 1]))
    dist.barrier()
    torch.cuda.synchronize()


def main():
    dist.init_process_group("nccl", device_id=torch.device("cuda:0"))
    layers = torch.nn.Sequential(torch.nn.Linear(512, 1024), torch.nn.ReLU(), torch.nn.Linear(1024, 512))
    model = torch.nn.parallel.DistributedDataParallel(layers.cuda())
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    for number in range(2):
        step(number, model, optimizer)
    if SCENARIO == "profiled":
        with torch.profiler.profile() as profile:
            step(2, model, optimizer)
            use_every_kind()
        profile.export_chrome_trace(f"{sys.argv[2]}/pytorch-{RANK}.json")
    else:
        with torch.cuda.nvtx.range("steps"):
            for number in range(2, 8):
                step(number, model, optimizer)
    if SCENARIO == "kinds":
        use_every_kind()
    dist.destroy_process_group()


main()
