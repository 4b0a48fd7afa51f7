"""Writes reference.json: values and gradients of single operations, as PyTorch computes them in
double. It also writes from_pytorch.safetensors, for load_parameters."""

import json
from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors.torch import save_file

HERE = Path(__file__).parent
ROWS, COLS = 5, 19  # more columns than one vector of running sums
torch.set_default_dtype(torch.float64)
torch.manual_seed(0)
LABELS, MASK = torch.randint(COLS, (ROWS,)), torch.randint(2, (ROWS, COLS))
X, ROW = (ROWS, COLS), (1, COLS)
OPERATIONS = {
    "cross_entropy": ([X], lambda x: F.cross_entropy(x, LABELS, reduction="none")[:, None]),
    "transpose": ([X], lambda x: x.T),
    "linear_transposed": ([X, (3, COLS)], lambda a, b: a @ b.T),
    "multiply": ([X, X], lambda a, b: a * b),
    "masked_fill": ([X], lambda x: x.masked_fill(MASK.bool(), -7)),
    "masked_fill by column": ([X], lambda x: x.masked_fill(MASK[0].bool(), -torch.inf).softmax(1)),
    "layer_norm": ([X, ROW, ROW], lambda x, g, b: F.layer_norm(x, (COLS,), g[0], b[0])),
    "exp": ([X], torch.exp),
    "sigmoid": ([X], torch.sigmoid),
}


def case(shapes, operation):
    inputs = [(2 * torch.randn(shape)).round(decimals=2).requires_grad_() for shape in shapes]
    value = operation(*inputs)
    upstream = torch.randn(value.shape).round(decimals=2)
    value.backward(upstream)
    return {
        "inputs": [x.tolist() for x in inputs],
        "upstream": upstream.tolist(),
        "results": [result.flatten().tolist() for result in (value, *(x.grad for x in inputs))],
    }


cases = {name: case(*entry) for name, entry in OPERATIONS.items()}
reference = {"labels": LABELS.tolist(), "mask": MASK.flatten().tolist(), "cases": cases}
(HERE / "reference.json").write_text(json.dumps(reference) + "\n")
tensors = {"layer.weight": torch.arange(6.0).reshape(2, 3), "layer.bias": torch.arange(3.0).float()}
save_file(tensors, HERE.parent / "io/from_pytorch.safetensors", metadata={"format": "pt"})
