"""torch's own samples of each operator, with and without a patch."""

import pytest
import torch
from torch.utils._pytree import tree_map_only

from ascend_scatter import patch, simulate

NAMES = [
    "index_put",
    "index_reduce",
    "_segment_reduce",
    "bincount",
    "__getitem__",
    "index_fill",
    "nn.functional.embedding_bag",
    "sparse.mm",
]


def outcome(operator, sample):
    input, args = tree_map_only(
        torch.Tensor,
        lambda one: one.detach().clone().requires_grad_(one.requires_grad),
        (sample.input, sample.args),
    )
    result = operator(input, *args, **sample.kwargs)
    leaves = [one for one in (input, *args) if getattr(one, "requires_grad", False)]
    leaves += [one for one in sample.kwargs.values() if getattr(one, "requires_grad", False)]
    if not leaves:
        return [result]
    weights = torch.arange(float(result.numel())).view(result.shape) % 5 - 2
    return [result, *torch.autograd.grad(result, leaves, weights, materialize_grads=True)]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", NAMES)
def test_samples(name):
    # This import takes seconds, so only the process that runs these tests pays for it.
    from torch.testing._internal.common_methods_invocations import op_db

    differentiable = name != "bincount"
    dtype, served = torch.float32 if differentiable else torch.int64, 0
    for operator in (one for one in op_db if one.name == name):
        for sample in operator.sample_inputs("cpu", dtype, requires_grad=differentiable):
            wanted = outcome(operator, sample)
            with patch(["cpu"]), simulate() as sim:
                actual = outcome(operator, sample)
            torch.testing.assert_close(actual, wanted, equal_nan=True)
            served += bool(sim.launches)
    assert served >= 3
