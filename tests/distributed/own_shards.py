"""Run by every rank at once: a target that is sharded on the scatter axis stays so."""

import pytest
import torch
from torch.distributed.tensor import Shard
from torch.distributed.tensor.debug import CommDebugMode

import ascend_scatter as ours
from distributed.ranks import R, check, spread, with_gradients
from support.versions import IS_OLDEST_TORCH

# For a target of [rows, 3, 5], an index of shape [4], and updates of [4, 3, 5].
ALONG_THE_SHARDS = {
    "index_add_": lambda x, i, u, **options: ours.index_add_(x, 0, i, u, **options),
    "index_reduce": lambda x, i, u, **options: ours.index_reduce(
        x, 0, i, u, "mean", include_self=False, **options
    ),
    "index_fill_": lambda x, i, u, **options: ours.index_fill_(x, 0, i, 2.0, **options),
    "index_put": lambda x, i, u, **options: ours.index_put(x, [i], u, True, **options),
    "two coordinates": lambda x, i, u, **options: ours.index_put_(
        x, [i, i % 3], u.sum(1), **options
    ),
    "elements": lambda x, i, u, **options: ours.scatter_reduce_(
        x, 0, i[:, None, None].expand(u.shape), u, "amax", **options
    ),
    "gather_scatter": lambda x, i, u, **options: ours.gather_scatter(
        x, i, u, i % 4, weights=u.sum(2), reduce="mean", **options
    ),
    "gather_scatter_": lambda x, i, u, **options: ours.gather_scatter_(
        x, i, u, i % 4, reduce="amin", **options
    ),
}


@pytest.mark.parametrize(
    ("rows", "index", "bad_indices"),
    [
        (5, [4, 0, 2, 4], "auto"),
        (1, [0] * 4, "raise"),
        (5, [-1, 3, -5, 2], "wrap"),
        (5, [5, 1, -9, 3], "skip"),
    ],
)
@pytest.mark.parametrize("form", ALONG_THE_SHARDS)
def test_each_rank_applies_the_updates_of_its_own_shard(mesh, form, rows, index, bad_indices):
    def function(*operands):
        return ALONG_THE_SHARDS[form](*operands, bad_indices=bad_indices)

    tensors = torch.randn(rows, 3, 5), torch.tensor(index), torch.randn(4, 3, 5)
    check(mesh, function, tensors, [Shard(0), R, R])
    operands = spread(mesh, tensors, [Shard(0), R, R])
    with CommDebugMode() as communication:
        function(*operands)
    assert communication.get_total_counts() == 0


@pytest.mark.parametrize("form", ["index_add_", "gather_scatter", "product"])
def test_second_derivatives_with_an_empty_shard(mesh, form):
    function = ALONG_THE_SHARDS.get(form, lambda x, i, u: ours.index_reduce(x, 0, i, u, "prod"))

    def second(x, i, u):
        leaves = (x.requires_grad_(), u.requires_grad_())
        result = function(x * 1, i, u)
        (first,) = torch.autograd.grad(result, u, result, create_graph=True)
        return torch.autograd.grad(first, leaves, first)

    tensors = torch.randn(1, 3, 5), torch.zeros(4, dtype=torch.int64), torch.randn(4, 3, 5)
    if IS_OLDEST_TORCH and form == "gather_scatter":
        with pytest.raises(NotImplementedError, match="on DTensors has no second derivative"):
            second(*spread(mesh, tensors, [Shard(0), R, R]))
        return
    found = second(*spread(mesh, tensors, [Shard(0), R, R]))
    torch.testing.assert_close([one.full_tensor() for one in found], list(second(*tensors)))


@pytest.mark.parametrize("form", ALONG_THE_SHARDS)
def test_every_rank_reports_a_bad_index(mesh, form):
    tensors = torch.randn(5, 3, 5), torch.tensor([0, 4, 5, 1]), torch.randn(4, 3, 5)
    x, i, u = spread(mesh, tensors, [Shard(0), R, R])
    with pytest.raises(IndexError, match="is 5, out of range"):
        ALONG_THE_SHARDS[form](x, i, u)
    assert torch.equal(x.full_tensor(), tensors[0])


@pytest.mark.parametrize("form", ALONG_THE_SHARDS)
def test_no_rank_ever_holds_the_whole_target(mesh, form):
    """The largest tensor that any step makes is a shard, in the backward pass too."""
    tensors = torch.randn(20000, 3, 5), torch.randint(20000, (4,)), torch.randn(4, 3, 5)
    operands = spread(mesh, tensors, [Shard(0), R, Shard(0)])
    with torch.autograd.profiler.profile(profile_memory=True) as profile:
        with_gradients(ALONG_THE_SHARDS[form], *operands)
    sizes = [
        event.nbytes() for event in profile.kineto_results.events() if event.name() == "[memory]"
    ]
    assert max(sizes) == tensors[0].nbytes // 2


@pytest.mark.parametrize("form", ["index_add_", "gather_scatter"])
def test_the_gradient_of_partial_updates_is_summed(mesh, form):
    def function(x, i, u):
        return ALONG_THE_SHARDS[form](x, i, u.sum(3))

    tensors = torch.randn(5, 3, 5), torch.tensor([4, 0, 2, 4]), torch.randn(4, 3, 5, 2)
    check(mesh, function, tensors, [Shard(0), R, Shard(3)])
