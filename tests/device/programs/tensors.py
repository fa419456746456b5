"""Works on large tensors of one pool.

With "nan", the third logarithm makes a NaN; with "graph", a graph does the work.
"""

import sys

import torch

torch.manual_seed(0)
mode = sys.argv[1]
x = torch.rand(1024, 1024, device="cuda") + 1


def step(floor):
    x.copy_(torch.log(x - floor) + 2)


if mode == "graph":
    step(0)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step(0)
    for _ in range(3):
        graph.replay()
else:
    for i in range(5):
        step(2.9 if mode == "nan" and i == 2 else 0)
print(x[0, :4].tolist())
