"""Compares the gradients of two functions."""

import torch

# A short axis is worked on whole. From a long one, the touched elements are gathered first.
LENGTHS = [3, 40]


def gradients(function, *operands, order=1):
    """Of a fixed random weighting of the result. `function` gets tensors that it may write."""
    leaves = [operand.clone().requires_grad_() for operand in operands]
    outputs = [function(*(leaf * 1 for leaf in leaves))]
    generator = torch.Generator().manual_seed(0)
    for _ in range(order):
        weights = [torch.randint(1, 9, out.shape, generator=generator) for out in outputs]
        loss = sum((out * weight).sum() for out, weight in zip(outputs, weights, strict=True))
        outputs = torch.autograd.grad(loss, leaves, create_graph=True, materialize_grads=True)
    return outputs


def assert_same_gradients(mine, theirs, *operands, **options):
    actual, wanted = gradients(mine, *operands, **options), gradients(theirs, *operands, **options)
    torch.testing.assert_close(actual, wanted)
